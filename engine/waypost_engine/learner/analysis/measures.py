"""What a learner's timeline shows at one moment, as numbers. Habits, groups and risk all start here.

Only events up to that moment are read, and final results never are.
"""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from waypost_engine import events
from waypost_engine.domain import NEVER, Domain, Run
from waypost_engine.events import EMPTY, WHOLE, Timeline
from waypost_engine.learner import outcomes
from waypost_schemas.clock import DAY
from waypost_schemas.record import Action

Column = NDArray[np.float64]

SLOW, FAST = 21, 5
"""The half-lives, in days, of the two views of recent activity."""
FORTNIGHT = 14
ENOUGH = 5
"""A habit is judged from at least this many visits."""
NEARBY = 3
"""A resource is opened in order if one of this many before it is open already."""
WEEKS = 12
"""Cramming is judged over this many weeks at most, and over three at least."""
_CHUNK = 256
PRESENT = events.is_activity(np.array([(action,) for action in range(256)], [("action", "u1")]))


class Measures(NamedTuple):
    """One value for each learner in each field; NaN where too little is known."""

    tenure: Column  # days since they enrolled, or since the course began
    last_seen: Column  # ms
    active_days: Column
    recent_days: Column  # active days in the last fortnight
    activity: Column  # the share of their days on which they came, halving every SLOW days
    lately: Column  # the same, halving every FAST days
    opened: Column
    visits: Column
    doing: Column
    jumping: Column
    cramming: Column
    social: Column
    media: Column
    due: Column
    missed: Column
    overdue: Column  # handed in or graded more than a day after the deadline
    late: Column  # of those, handed in by the learner; a late grade may be the teacher's doing
    delay: Column  # days from deadlines to hand-ins (or to now), each within -7 to 14, summed
    mark: Column  # the mean of their marks
    last_mark: Column
    attainment: Column  # the mean mark with missed work as 0
    unseen_work: Column  # marks earned without a visit, on the scale of `lately`

    def only(self, rows: NDArray[np.bool_]) -> "Measures":
        return Measures(*(column[rows] for column in self))

    @property
    def missed_share(self) -> Column:
        return self.missed / np.maximum(self.due, 1)

    @property
    def trend(self) -> Column:
        """From 0, gone quiet, through 0.5, as active as before, towards 1."""
        return (self.lately + 0.01) / (self.lately + self.activity + 0.02)


_PRESENCE_FIELDS = Measures._fields.index("due")


class Cells(NamedTuple):
    """The known values of a table of learners by resources, learner by learner."""

    learner: NDArray[np.intp]
    resource: NDArray[np.intp]
    value: Column


class Survey(NamedTuple):
    """A class at one moment."""

    measures: Measures
    openings: Cells  # how many days ago each resource was first opened
    marks: Cells


def class_at(run: Run, at: int) -> list[str]:
    """The sorted keys of the class at that moment: those enrolled, or without a list, those seen so far."""
    domain = run.domain
    if domain.members:
        return sorted(key for key in domain.members if domain.is_enrolled(key, at))
    seen = (key for key, timeline in run.timelines.items() if len(timeline) and timeline["time"][0] <= at)
    return sorted(key for key in seen if domain.is_enrolled(key, at))


def beginning(run: Run, at: int = NEVER) -> int:
    """When the course began: as declared, or else when a quarter of those seen by `at` had come."""
    if run.domain.start is not None:
        return int(run.domain.start)
    firsts = sorted(first for line in run.timelines.values() if len(line) and (first := line["time"][0]) <= at)
    return int(firsts[len(firsts) // 4]) if firsts else at


def latest(timeline: Timeline, at: int) -> int:
    """The time of the last event up to `at`, or -NEVER."""
    times = timeline["time"]
    count = len(times) if not len(times) or times[-1] <= at else bisect_right(times, at)
    return int(times[count - 1]) if count else -NEVER


def measure(run: Run, learners: Sequence[str], moments: Sequence[int], began: int) -> Measures:
    """Measure each learner at their moment, from their own enrolment or from `began`, by their own deadlines."""
    chunks = [_tables(run, learners[rows], moments[rows], began)[0] for rows in _chunks(len(learners))]
    return Measures(*np.concatenate(chunks).T)


def survey(run: Run, learners: Sequence[str], at: int, began: int) -> Survey:
    """Measure learners at one moment, and note what each has opened and how it was marked."""
    tables, openings, marks = [], [], []
    for rows in _chunks(len(learners)):
        table, opened, marked = _tables(run, learners[rows], [at] * len(learners[rows]), began)
        tables.append(table)
        openings.append(_cells(opened, rows.start))
        marks.append(_cells(marked, rows.start))
    whole = (Cells(*map(np.concatenate, zip(*parts, strict=True))) for parts in (openings, marks))
    return Survey(Measures(*np.concatenate(tables).T.copy()), *whole)


def _chunks(count: int) -> list[slice]:
    """A few learners at a time keep the tables of learners by resources small."""
    return [slice(first, first + _CHUNK) for first in range(0, max(count, 1), _CHUNK)]


def _cells(table: NDArray[np.float64], first: int) -> Cells:
    known = np.flatnonzero(~np.isnan(table))
    learner, resource = np.divmod(known, max(table.shape[1], 1))
    return Cells(learner + first, resource, table.take(known))


def _tables(
    run: Run, learners: Sequence[str], moments: Sequence[int], began: int
) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.float64]]:
    """By learner: their measures; the age of each opening; and each mark."""
    domain, lines, at = run.domain, [run.timelines.get(key, EMPTY) for key in learners], np.array(moments, np.int64)
    rows = np.empty((len(learners), len(Measures._fields)))
    opened, marks = np.full((2, len(learners), len(domain)), np.nan)
    bounds = np.array([0, *accumulate(map(len, lines))])
    joined = lines[0] if len(lines) == 1 else events.join(lines)
    time, resource, action = joined["time"].copy(), joined["resource"].copy(), joined["action"].copy()
    since = np.array([max(began, _enrolled(domain, key)) for key in learners], np.int64)
    _presence(time, resource, action, bounds, since, at, domain.doing, domain.social, domain.media, opened, rows)

    due = np.array([domain.due_for(key) for key in learners], np.int64).reshape(opened.shape)
    where = np.flatnonzero(action != Action.VIEWED.value)
    work = joined.take(where)
    results, handed_in = np.full(len(work), np.nan), np.zeros(len(work), np.bool_)
    if len(work) and len(domain):
        handed_in = outcomes.is_handed_in(work)
        results = np.where(outcomes.is_result(work), outcomes.attainment(domain, work), results)
    columns = time[where], resource[where], action[where], work["part"] == WHOLE, handed_in, results
    _work(
        *columns,
        where.searchsorted(bounds),
        at,
        np.where(domain.listed, due, NEVER),
        domain.graded,
        opened,
        marks,
        rows,
    )
    return rows, opened, marks


def _enrolled(domain: Domain, learner: str) -> int:
    enrolment = domain.members.get(learner) if domain.members else None
    return enrolment.since if enrolment else -NEVER


@njit(cache=True)
def _presence(
    time: NDArray[np.int64],
    resource: NDArray[np.int32],
    action: NDArray[np.uint8],
    bounds: NDArray[np.int64],
    since: NDArray[np.int64],
    moments: NDArray[np.int64],
    is_doing: NDArray[np.bool_],
    is_social: NDArray[np.bool_],
    is_media: NDArray[np.bool_],
    opened_ago: NDArray[np.float64],
    out: NDArray[np.float64],
) -> None:
    """Fill the first fields of Measures, and `opened_ago`. A resource counts as one visit a day."""
    offers_media = is_media.any()
    for learner, at in enumerate(moments):
        seen, visited_on, weekly = opened_ago[learner], np.full(len(is_doing), -1), np.zeros(WEEKS)
        tenure = max(at // DAY - since[learner] // DAY, 0)
        last_seen, last_age = np.nan, -1
        days = recent = slow = fast = opened = jumps = visits = doing = social = media = 0.0
        for e in range(bounds[learner], bounds[learner + 1]):
            if time[e] > at:
                break
            if not PRESENT[action[e]]:
                continue
            last_seen, age, r = time[e], at // DAY - time[e] // DAY, resource[e]
            if age != last_age:
                last_age, days, recent = age, days + 1, recent + (age < FORTNIGHT)
                slow, fast = slow + 0.5 ** (age / SLOW), fast + 0.5 ** (age / FAST)
            if r < 0 or visited_on[r] == age:
                continue
            if visited_on[r] < 0:
                in_order = r < NEARBY
                for earlier in range(max(r - NEARBY, 0), r):
                    in_order |= visited_on[earlier] >= 0
                seen[r], opened, jumps = age, opened + 1, jumps + (not in_order)
            visited_on[r], visits = age, visits + 1
            social, doing = social + is_social[r], doing + (is_doing[r] and not is_social[r])
            media += is_media[r]
            if age < 7 * WEEKS:
                weekly[age // 7] += 1
        values = (
            float(tenure),
            last_seen,
            days,
            recent,
            slow / _decayed_days(tenure, SLOW),
            fast / _decayed_days(tenure, FAST),
            opened,
            visits,
            doing / (visits - social) if visits - social >= ENOUGH else np.nan,
            jumps / opened if opened >= ENOUGH else np.nan,
            _unevenness(weekly[: (tenure + 1) // 7]),
            social / visits if visits >= ENOUGH else np.nan,
            media / visits if visits >= ENOUGH and offers_media else np.nan,
        )
        for field, value in enumerate(values):
            out[learner, field] = value


@njit(cache=True)
def _decayed_days(tenure: int, half_life: int) -> float:
    """What coming every day would have scored."""
    return float((1 - 0.5 ** ((tenure + 1) / half_life)) / (1 - 0.5 ** (1 / half_life)))


@njit(cache=True)
def _unevenness(weekly: Column) -> float:
    """0 if the visits are spread evenly over the weeks, 1 if they all fall in one."""
    total = weekly.sum()
    if len(weekly) < 3 or total < ENOUGH:
        return np.nan
    weeks_used = total * total / (weekly * weekly).sum()
    return float(max(len(weekly) - weeks_used, 0.0) / (len(weekly) - 1))


@njit(cache=True)
def _work(
    time: NDArray[np.int64],
    resource: NDArray[np.int32],
    action: NDArray[np.uint8],
    whole: NDArray[np.bool_],
    handed_in: NDArray[np.bool_],
    results: Column,
    bounds: NDArray[np.int64],
    moments: NDArray[np.int64],
    deadlines: NDArray[np.int64],
    is_graded: NDArray[np.bool_],
    opened_ago: NDArray[np.float64],
    marks: NDArray[np.float64],
    out: NDArray[np.float64],
) -> None:
    """Fill the other fields, and `marks`: a resource's latest mark, or failing that the mean of its questions.

    Some senders report only the grade, so work that is done counts as opened.
    """
    count = deadlines.shape[1]
    for learner, at in enumerate(moments):
        mark, deadline, done_at = marks[learner], deadlines[learner], np.full(count, NEVER)
        points, answers = np.zeros(count), np.zeros(count)
        last_mark, overdue, late, unseen = np.nan, 0.0, 0.0, 0.0
        for e in range(bounds[learner], bounds[learner + 1]):
            r = resource[e]
            if time[e] > at or r < 0:
                continue
            if handed_in[e] and done_at[r] == NEVER:
                done_at[r] = time[e]
                if time[e] > deadline[r] + DAY:
                    overdue, late = overdue + 1, late + PRESENT[action[e]]
                if np.isnan(opened_ago[learner, r]):
                    opened_ago[learner, r] = age = at // DAY - time[e] // DAY
                    unseen += (results[e] > 0) * 0.5 ** (age / FAST) * (1 - 0.5 ** (1 / FAST))
            if not np.isnan(results[e]) and whole[e]:
                mark[r] = last_mark = results[e]
            elif not np.isnan(results[e]):
                points[r], answers[r] = points[r] + results[e], answers[r] + 1
        due = missed = delay = total = marked = 0.0
        for r in range(count):
            done = done_at[r] != NEVER
            read = not (is_graded[r] or np.isnan(opened_ago[learner, r]))
            is_missed = deadline[r] <= at and not (done or answers[r] or read)
            due, missed = due + (deadline[r] <= at), missed + is_missed
            if is_missed or (done and deadline[r] != NEVER):
                delay += min(max((min(done_at[r], at) - deadline[r]) / DAY, -7.0), 14.0)
            if np.isnan(mark[r]) and answers[r]:
                mark[r] = points[r] / answers[r]
            if not np.isnan(mark[r]):
                total, marked = total + mark[r], marked + 1
        mean = total / marked if marked else np.nan
        attainment = total / (marked + missed) if marked + missed else np.nan
        for field, value in enumerate((due, missed, overdue, late, delay, mean, last_mark, attainment, unseen)):
            out[learner, _PRESENCE_FIELDS + field] = value


def percentile(values: Column, reference: Column | None = None) -> Column:
    """The share of the sorted `reference` (by default the values themselves) below each, ties counting half.

    What is unknown counts as typical: 0.5.
    """
    if reference is None:
        reference = np.sort(values[~np.isnan(values)])
    if not len(reference):
        return np.full(len(values), 0.5)
    ranks = reference.searchsorted(values, "left") + reference.searchsorted(values, "right")
    return np.where(np.isnan(values), 0.5, ranks / (2 * len(reference)))
