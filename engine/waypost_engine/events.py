"""Behaviour records as the engine computes on them: one structured array for each learner."""

from collections.abc import Callable, Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from waypost_engine.arrays import Bools, Ints
from waypost_schemas.record import Action

EVENT = np.dtype(
    [
        ("time", "<i8"),
        ("resource", "<i4"),  # an index into the Domain, or COURSE
        ("part", "<i4"),  # an index into Domain.parts, or WHOLE
        ("score", "<f4"),  # this and the next two are NaN where unknown
        ("duration", "<f4"),
        ("progress", "<f4"),
        ("action", "u1"),
        ("success", "i1"),  # 1, 0 or UNKNOWN
    ],
    align=True,
)
COURSE = WHOLE = UNKNOWN = -1

Timeline = NDArray[np.void]
"""One learner's events in canonical order. Treat it as read-only."""

Timelines = Mapping[str, Timeline]
"""A class's timelines by learner key. The mapping's own order means nothing."""

EMPTY: Timeline = np.empty(0, EVENT)


def new_events(count: int) -> Timeline:
    """Views of the course with nothing else known, to be filled in."""
    events = np.zeros(count, EVENT)
    events["resource"], events["part"], events["success"] = COURSE, WHOLE, UNKNOWN
    events["score"] = events["duration"] = events["progress"] = np.nan
    events["action"] = Action.VIEWED
    return events


def canonical(events: Timeline) -> Timeline:
    """Sorted by time, and ties by content, so that the order of arrival leaves no trace."""
    names = ("progress", "duration", "success", "score", "part", "action", "resource", "time")
    return events.take(np.lexsort([events[name] for name in names]))


def join(timelines: Iterable[Timeline]) -> Timeline:
    """One after the other. Joining them as opaque items is many times faster than field by field."""
    opaque = np.dtype((np.void, EVENT.itemsize))
    return np.concatenate([EMPTY.view(opaque), *(timeline.view(opaque) for timeline in timelines)]).view(EVENT)


def flatten(timelines: Timelines, keep: Callable[[Timeline], Bools] | None = None) -> tuple[list[str], Ints, Timeline]:
    """The sorted learner keys; for each event the index of its learner; and the events, learner by learner.

    `keep` picks from each timeline, which spares a copy of all the class's events.
    """
    if keep:
        timelines = {key: timeline.compress(keep(timeline)) for key, timeline in timelines.items()}
    learners = sorted(timelines)
    owners = np.repeat(np.arange(len(learners), dtype=np.int32), [len(timelines[key]) for key in learners])
    return learners, owners, join(timelines[key] for key in learners)


def before(timeline: Timeline, at: int) -> Timeline:
    return timeline[: np.searchsorted(timeline["time"], at)]


def action_table(*actions: Action) -> Bools:
    """Index it with the `action` column to find those actions."""
    table = np.zeros(256, np.bool_)
    table[list(actions)] = True
    return table


# A grade, a verdict or an undone completion is the teacher's or the system's doing, and a rating needs no visit.
_ACTIVE = ~action_table(Action.SCORED, Action.UNCOMPLETED, Action.PASSED, Action.FAILED, Action.RATED)


def is_activity(events: Timeline) -> Bools:
    """The events that show the learner present in the course."""
    active: Bools = _ACTIVE[events["action"]]
    return active


def is_visit(events: Timeline) -> Bools:
    """The events that show the learner at a resource. The first of them opens it."""
    visits: Bools = is_activity(events) & (events["resource"] >= 0)
    return visits
