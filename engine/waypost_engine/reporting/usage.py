"""Who has done what with each resource. All of it is worked out on the class's events laid end to end."""

from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numba import njit

from waypost_engine.arrays import Bools, Floats, Ints
from waypost_engine.domain import NEVER, Domain
from waypost_engine.events import WHOLE, Timeline, Timelines, flatten, is_activity
from waypost_engine.learner.outcomes import attainment, is_handed_in, is_result, passed
from waypost_schemas.clock import DAY
from waypost_schemas.record import Action

STOPPED = 14 * DAY
"""A learner who has been away this long has stopped."""
UNFINISHED = 7 * DAY
"""Work with no deadline is stalled this long after it was opened."""
_POSITION_BITS = 30
_VIEWED = Action.VIEWED.value


class State(IntEnum):
    """Where one learner stands with one resource. Of two that hold, the higher is shown."""

    UNOPENED = 0
    OPENED = 1
    OVERDUE = 2
    DONE = 3
    FAILED = 4
    PASSED = 5


class Pairs(NamedTuple):
    """For each pair of a learner and a resource, in order, one of the events between them."""

    codes: Ints  # learner * len(domain) + resource
    events: Ints


class Stalls(NamedTuple):
    """Counts of learners, by resource."""

    failed: Ints  # their latest result is a fail
    missing: Ints  # not handed in, though past their deadline or long since opened
    stopped: Ints  # it is the last new thing that they opened before they stopped coming
    stalled: Ints  # any of these


@njit(cache=True)
def _telling(timeline: Timeline, resources: int, at: int) -> Bools:
    """All events but repeated views: of those, the first of each resource and the last of each week say everything."""
    kept, seen = np.empty(len(timeline), np.bool_), np.zeros(resources + 1, np.bool_)
    last_view, last_week = -1, -1
    for place, event in enumerate(timeline):
        kept[place] = True
        if event["action"] == _VIEWED:
            kept[place], seen[event["resource"]] = not seen[event["resource"]], True
            week = (at - event["time"]) // (7 * DAY)
            if last_view >= 0 and week != last_week:
                kept[last_view] = True
            last_view, last_week = place, week
    if last_view >= 0:
        kept[last_view] = True
    return kept


class Usage:
    """`timelines` end at `at`, and hold every learner counted, also those who never came."""

    def __init__(self, domain: Domain, timelines: Timelines, at: int) -> None:
        self.domain, self.at, self.width = domain, at, max(len(domain), 1)
        self.learners, self.owners, self.events = flatten(timelines, lambda line: _telling(line, len(domain), at))
        self.times: Ints = np.ascontiguousarray(self.events["time"])
        self.resources: Ints = np.ascontiguousarray(self.events["resource"])
        self.present: Bools = is_activity(self.events)

    @cached_property
    def visits(self) -> Ints:
        return np.flatnonzero(self.present & (self.resources >= 0))

    def codes(self, events: Ints) -> Ints:
        return self.owners[events].astype(np.int64) * self.width + self.resources[events]

    @cached_property
    def openings(self) -> Pairs:
        return self._pairs(self.visits, latest=False)

    @cached_property
    def opened(self) -> Ints:
        """How many have opened each resource."""
        return self._count(self.openings.codes)

    @cached_property
    def marks(self) -> Floats:
        """Each resource's mean latest result; NaN without one."""
        codes, events = self._results
        total = np.bincount(codes % self.width, attainment(self.domain, self.events[events]), len(self.domain))
        counts = self._count(codes)
        return np.where(counts > 0, total / np.maximum(counts, 1), np.nan)

    @cached_property
    def stalls(self) -> Stalls:
        causes = self._failed, self._missing, self._stopped()
        return Stalls._make(map(self._count, (*causes, np.unique(np.concatenate(causes)))))

    def states(self) -> Ints:
        """A State for each learner and resource. It is for small classes."""
        states = np.zeros(len(self.learners) * self.width, np.int8)
        states[self.openings.codes] = State.OPENED
        states[self._overdue] = State.OVERDUE
        states[self._handed_in] = State.DONE
        states[self._results.codes] = State.PASSED
        states[self._failed] = State.FAILED
        return states.reshape(-1, self.width)

    @cached_property
    def front(self) -> int:
        """The class's place in course order: the middle of its latest first openings."""
        events = self.openings.events[self.domain.listed[self.resources[self.openings.events]]]
        latest = events[self.times[events] >= self.times[events].max(initial=0) - STOPPED]
        return int(np.median(self.resources[latest])) if len(latest) else 0

    def active_by_week(self, weeks: int) -> list[int]:
        """How many came in each of the weeks that end at `at`, the earliest first."""
        ago = (self.at - self.times) // (7 * DAY)
        counted = self.present & (ago < weeks)
        came = np.zeros((weeks, len(self.learners)), np.bool_)
        came[ago[counted], self.owners[counted]] = True
        return [int(count) for count in came.sum(axis=1)[::-1]]

    def _pairs(self, events: Ints, latest: bool) -> Pairs:
        """A learner's events are in time order, so one sort of code and position finds each pair's first or last."""
        packed = np.sort(self.codes(events) << _POSITION_BITS | events)
        codes = packed >> _POSITION_BITS
        chosen = np.flatnonzero(np.diff(codes, append=-1) if latest else np.diff(codes, prepend=-1))
        return Pairs(codes[chosen], packed[chosen] & (1 << _POSITION_BITS) - 1)

    def _count(self, codes: Ints) -> Ints:
        return np.bincount(codes % self.width, minlength=len(self.domain))

    @cached_property
    def _work(self) -> Ints:
        """The few events that are more than a view, and are about a whole resource."""
        events = np.flatnonzero(self.events["action"] != _VIEWED)
        whole: Bools = (self.events["part"][events] == WHOLE) & (self.resources[events] >= 0)
        return events[whole]

    @cached_property
    def _results(self) -> Pairs:
        return self._pairs(self._work[is_result(self.events[self._work])], latest=True)

    @cached_property
    def _failed(self) -> Ints:
        return self._results.codes[~passed(self.domain, self.events[self._results.events])]

    @cached_property
    def _handed_in(self) -> Ints:
        return np.unique(self.codes(self._work[is_handed_in(self.events[self._work])]))

    @cached_property
    def _collected(self) -> Bools:
        """Graded work that somebody has handed in. Work that nobody has is probably collected elsewhere."""
        return self.domain.graded & (self._count(self._handed_in) > 0)

    @cached_property
    def _deadlines(self) -> tuple[Ints, Ints]:
        """The code of each learner with each collected piece of work, and their own deadline for it."""
        work = np.flatnonzero(self._collected)
        due = np.array([self.domain.due_for(key)[work] for key in self.learners], np.int64).ravel()
        return (np.arange(len(self.learners))[:, None] * self.width + work).ravel(), due

    @cached_property
    def _overdue(self) -> Ints:
        codes, due = self._deadlines
        return np.setdiff1d(codes[due <= self.at], self._handed_in, assume_unique=True)

    @cached_property
    def _missing(self) -> Ints:
        codes, due = self._deadlines
        old = self.openings.codes[self.times[self.openings.events] <= self.at - UNFINISHED]
        begun = np.intersect1d(codes[due == NEVER], old, assume_unique=True)
        return np.concatenate([self._overdue, np.setdiff1d(begun, self._handed_in, assume_unique=True)])

    def _stopped(self) -> Ints:
        if not len(self.visits):
            return self.visits
        last_seen, last_opening = np.full((2, len(self.learners)), -1)
        np.maximum.at(last_seen, self.owners[self.present], self.times[self.present])
        np.maximum.at(last_opening, self.owners[self.openings.events], self.openings.events)
        # Counted from the class's own last sign of life, so that a holiday stops nobody.
        return self.codes(last_opening[(last_opening >= 0) & (last_seen <= last_seen.max() - STOPPED)])
