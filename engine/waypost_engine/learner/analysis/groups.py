"""Finding a class's groups, keeping their identities from one training to the next, and naming them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from waypost_engine.arrays import Packed
from waypost_engine.domain import Run
from waypost_engine.learner.analysis import class_map
from waypost_engine.learner.analysis.measures import Measures, class_at, measure, percentile
from waypost_engine.learner.analysis.model import Group, GroupIdentities, Grouping, SecondAxis
from waypost_engine.learner.analysis.phrases import Phrase, phrase
from waypost_engine.methods import density_groups
from waypost_engine.methods.dbscan import NOISE
from waypost_schemas.clock import DAY
from waypost_schemas.reasons import MIN_CROWD

FEWEST_LEARNERS = density_groups.FEWEST * MIN_CROWD
STABLE = 0.7
"""The agreement with searches on subsamples from which groups count as stable."""
SAME_GROUP = 0.3
"""A group keeps an id if it shares this much of its members (Jaccard) with that id's part of the map."""

Ids = NDArray[np.int64]


def fit_groups(
    run: Run, at: int, began: int, previous: Grouping | None, identities: GroupIdentities, *, plain: bool = False
) -> tuple[Grouping | Phrase, GroupIdentities]:
    """The groups at `at`, or why there are none; and the identities to keep for next time."""
    measures = _of_those_who_came(run, at, began)
    if (count := len(measures.activity)) < FEWEST_LEARNERS:
        return phrase("too_few_learners", learners=count, needed=FEWEST_LEARNERS), identities
    week_before = _of_those_who_came(run, at - 7 * DAY, began)
    if not len(week_before.activity):
        return phrase("too_new"), identities

    axis = class_map.second_axis(measures)
    scales = [class_map.scale_of(measures, axis, at), class_map.scale_of(week_before, axis, at - 7 * DAY)]
    places = class_map.places(measures, axis, scales[0])
    occupied, mass = np.unique(cells := places.cells(), return_counts=True)
    points = class_map.grid_points()[occupied]
    if plain:
        found = density_groups.plain_groups(points, mass, smallest=MIN_CROWD)
    else:
        last = None
        if identities.cells and identities.axis == axis:
            last = np.unique(np.array(identities.cells).take(occupied), return_inverse=True)[1]
        start = [np.array(previous.setting)] if previous else []
        found = density_groups.find_groups(points, mass, smallest=MIN_CROWD, last_labels=last, start=start)

    grid = found.place(class_map.grid_points(), points)
    labels, sizes = np.unique(grid[cells], return_counts=True)
    labels = labels[(labels != NOISE) & (sizes >= MIN_CROWD)]
    members = grid[cells] == labels[:, None]
    if len(labels) < 2 or members.sum() < count / 2:
        return phrase("no_distinct_groups"), identities

    ids, next_id = _identify(members, _last_ids(measures, identities), identities.next_id)
    table = ids @ (grid == labels[:, None])
    groups = _named(ids, members, places, measures, axis)
    grouping = Grouping(groups, axis, scales, Packed.of(table), found.setting.tolist(), found.stability >= STABLE)
    return grouping, GroupIdentities(axis, table.tolist(), next_id)


def _of_those_who_came(run: Run, at: int, began: int) -> Measures:
    learners = class_at(run, at)
    measures = measure(run, learners, [at] * len(learners), began)
    return measures.only(measures.active_days > 0)


def _last_ids(measures: Measures, identities: GroupIdentities) -> Ids:
    """The group that each learner would be in, had the map not been drawn anew."""
    if not identities.cells:
        return np.zeros(len(measures.activity), np.int64)
    places = class_map.places(measures, identities.axis, class_map.scale_of(measures, identities.axis, 0))
    return np.array(identities.cells).take(places.cells())


def _identify(members: NDArray[np.bool_], last_ids: Ids, next_id: int) -> tuple[Ids, int]:
    """Match groups to old ids one to one, by shared members. The rest get ids never used before."""
    old = np.unique(last_ids[last_ids > 0])
    was = last_ids == old[:, None]
    shared = members.astype(np.float64) @ was.T
    overlap = shared / (members.sum(axis=1)[:, None] + was.sum(axis=1) - shared)
    ids = np.zeros(len(members), np.int64)
    for new, match in zip(*linear_sum_assignment(overlap, maximize=True), strict=True):
        if overlap[new, match] >= SAME_GROUP:
            ids[new] = old[match]
    fresh = int((ids == 0).sum())
    ids[ids == 0] = next_id + np.arange(fresh)
    return ids, next_id + fresh


class _Typical(NamedTuple):
    """A group's median member."""

    x: float
    y: float
    missed: float
    trend: float
    marks: float  # the percentile of their marks, whatever was missed; NaN if most have none


def _named(
    ids: Ids, members: NDArray[np.bool_], places: class_map.Places, measures: Measures, axis: SecondAxis
) -> list[Group]:
    """Name each group by its median member, and add what tells it from any namesake."""
    table, marks = np.column_stack([*places, measures.trend]), percentile(measures.mark)
    typical = {}
    for number, rows in zip(ids.tolist(), members, strict=True):
        marked = rows & ~np.isnan(measures.mark)
        usual_marks = np.median(marks[marked]) if 2 * marked.sum() > rows.sum() else np.nan
        typical[number] = _Typical(*np.append(np.median(table[rows], axis=0), usual_marks).tolist())
    traits, groups = {number: _traits(middle, axis) for number, middle in typical.items()}, []
    for number, middle in sorted(typical.items()):
        said = [phrase(code) for code in traits[number]]
        if namesakes := [typical[other] for other in traits if other != number and traits[other] == traits[number]]:
            code = _against(middle, namesakes[0]) if len(namesakes) == 1 else None
            said.append(phrase(code) if code else phrase("variant", number=number))
        groups.append(Group(number, ", ".join(part.text for part in said), tuple(said), (middle.x, middle.y)))
    return groups


def _traits(middle: _Typical, axis: SecondAxis) -> tuple[str, ...]:
    activity = "activity_" + _level(middle.x)
    if middle.missed == 1 and np.isnan(middle.marks):
        return activity, "work_all_open"
    if middle.missed > 0.1:
        return activity, "work_most_open" if middle.missed > 0.5 else "work_some_open"
    if axis == "trend":  # By the trend itself: in a holiday even the top percentile is quieter.
        return activity, "trend_up" if middle.trend > 0.53 else "trend_down" if middle.trend < 0.45 else "trend_level"
    return (activity,) if np.isnan(middle.marks) else (activity, "marks_" + _level(middle.marks))


def _level(share_below: float) -> str:
    return "high" if share_below > 0.62 else "low" if share_below < 0.38 else "middle"


def _against(middle: _Typical, twin: _Typical) -> str | None:
    """What most sets a group apart from its namesake, if anything does."""
    gaps = {
        ("more_active", "less_active"): middle.x - twin.x,
        ("more_open", "less_open"): middle.missed - twin.missed,
        ("higher_marks", "lower_marks"): float(np.nan_to_num(middle.marks - twin.marks)),
    }
    (more, less), gap = max(gaps.items(), key=lambda item: abs(item[1]))
    return more if gap >= 0.1 else less if gap <= -0.1 else None
