"""The class as the ranker sees it: what each learner visited and first opened, and when.

The state holds no sums. It is one row a learner, so replacing a row is the whole of a refold, and
the signals read the rows in an order that depends on their content and the learners' keys alone.
That is why a refolded state gives bit for bit the scores of a rebuilt one.
"""

from __future__ import annotations

from hashlib import blake2b
from typing import NamedTuple

import numpy as np
from numba import njit

from waypost_engine.arrays import Bools
from waypost_engine.events import Timeline, Timelines, is_visit
from waypost_schemas.clock import MINUTE

from .units import LONG_AGO, Bits, Indices, Longs

TAG_BITS = 40
"""Width of the hash of a learner's key that breaks ties between learners."""

_SAME_VISIT = 10 * MINUTE


class Trail(NamedTuple):
    """Resources in order of time. Entries with one time are a *moment*: an unordered set."""

    time: Longs
    resource: Indices

    def before(self, at: int) -> Trail:
        """The entries earlier than `at`."""
        end = np.searchsorted(self.time, at)
        return Trail(self.time[:end], self.resource[:end])


class History(NamedTuple):
    """One learner's visits, and those among them that opened a resource for the first time."""

    visits: Trail
    openings: Trail

    @classmethod
    def of(cls, timeline: Timeline, size: int) -> History:
        """Read a timeline of a course with `size` resources."""
        present = is_visit(timeline)
        time, resource = timeline["time"][present], timeline["resource"][present]
        visit, first = _find_visits(time, resource, size)
        return cls(Trail(time[visit], resource[visit]), Trail(time[first], resource[first]))

    def before(self, at: int) -> History:
        """The history as it stood just before `at`."""
        return History(self.visits.before(at), self.openings.before(at))


@njit(cache=True)
def _find_visits(time: Longs, resource: Indices, size: int) -> tuple[Longs, Longs]:
    """Positions of the visits and first openings. Staying on a resource is one visit."""
    visit = np.empty(len(time), np.int64)
    first = np.empty(len(time), np.int64)
    visited = np.full(size, LONG_AGO, np.int64)
    visits = firsts = 0
    latest = previous = LONG_AGO  # the times of the last visit, and of the last before this moment
    for i in range(len(time)):
        r = resource[i]
        if time[i] > latest:
            previous = latest
        if visited[r] == time[i]:
            continue
        if visited[r] == LONG_AGO:
            first[firsts] = i
            firsts += 1
        elif visited[r] == previous and time[i] - previous < _SAME_VISIT:
            continue
        visit[visits] = i
        visits += 1
        visited[r] = latest = time[i]
    return visit[:visits], first[:firsts]


Rows = tuple[Longs, Indices, Longs, Longs]
"""A shelf as the compiled loops take it: time, resource, and each slot's start and end."""


class Shelf:
    """Every learner's trail in two flat arrays. A replaced trail is reclaimed when room runs out."""

    def __init__(self, trails: list[Trail]) -> None:
        lengths = np.array([len(trail.time) for trail in trails], np.int64)
        self.end = np.cumsum(lengths)
        self.start = self.end - lengths
        self._used = int(lengths.sum())
        self.time, self.resource = _room_for(self._used)
        if trails:
            np.concatenate([trail.time for trail in trails], out=self.time[: self._used])
            np.concatenate([trail.resource for trail in trails], out=self.resource[: self._used])

    @property
    def rows(self) -> Rows:
        """The arrays, for a compiled loop."""
        return self.time, self.resource, self.start, self.end

    def trail(self, slot: int) -> Trail:
        """As views that hold until the next `put`."""
        entries = slice(self.start[slot], self.end[slot])
        return Trail(self.time[entries], self.resource[entries])

    def put(self, slot: int, trail: Trail) -> bool:
        """Replace the trail in a slot, or fill the slot after the last. True if that changed anything."""
        if slot == len(self.start):
            self.start, self.end = np.append(self.start, 0), np.append(self.end, 0)
        old = self.trail(slot)
        if np.array_equal(old.time, trail.time) and np.array_equal(old.resource, trail.resource):
            return False
        if self._used + len(trail.time) > len(self.time):
            self._compact(len(trail.time))
        start, self._used = self._used, self._used + len(trail.time)
        self.time[start : self._used], self.resource[start : self._used] = trail
        self.start[slot], self.end[slot] = start, self._used
        return True

    def _compact(self, needed: int) -> None:
        lengths = self.end - self.start
        end = np.cumsum(lengths)
        self._used = int(lengths.sum())
        kept = np.repeat(self.end - end, lengths) + np.arange(self._used)
        time, resource = _room_for(self._used + needed)
        time[: self._used], resource[: self._used] = self.time[kept], self.resource[kept]
        self.time, self.resource, self.start, self.end = time, resource, end - lengths, end


def _room_for(entries: int) -> tuple[Longs, Indices]:
    room = 2 * entries + 1024
    return np.empty(room, np.int64), np.empty(room, np.int32)


def pack(resources: Indices, size: int) -> Bits:
    """A set of resources as 64-bit words."""
    member = np.zeros(-(-size // 64) * 64, np.bool_)
    member[resources] = True
    return np.packbits(member, bitorder="little").view(np.uint64)


def _tag(learner: str) -> int:
    return int.from_bytes(blake2b(learner.encode(), digest_size=TAG_BITS // 8).digest())


class ClassState:
    """All learners' histories, laid out for the signals. Each learner has a slot."""

    def __init__(self, size: int, timelines: Timelines) -> None:
        self.size = size
        self.slots = {learner: slot for slot, learner in enumerate(sorted(timelines))}
        histories = [History.of(timelines[learner], size) for learner in self.slots]
        self.visits = Shelf([history.visits for history in histories])
        self.openings = Shelf([history.openings for history in histories])
        self.tags = np.array([_tag(learner) for learner in self.slots], np.int64)
        self.opened = np.zeros((-(-size // 64), len(histories)), np.uint64)
        """Word by slot: the resources that each learner has opened."""
        self.latest = np.full(len(histories), LONG_AGO, np.int64)
        """By slot: the time of the latest first opening."""
        self.visits_version = self.openings_version = 0
        """They rise with each change, for whoever keeps something computed from the rows."""
        for slot, history in enumerate(histories):
            self._index(slot, history.openings)

    def refold(self, learner: str, timeline: Timeline) -> None:
        """Replace all that is known of one learner."""
        slot = self.slots.setdefault(learner, len(self.slots))
        if slot == len(self.tags):
            self.tags = np.append(self.tags, _tag(learner))
            self.latest = np.append(self.latest, LONG_AGO)
            self.opened = np.pad(self.opened, ((0, 0), (0, 1)))
        history = History.of(timeline, self.size)
        self.visits_version += self.visits.put(slot, history.visits)
        if self.openings.put(slot, history.openings):
            self._index(slot, history.openings)
            self.openings_version += 1

    def best(self, merit: Longs, count: int) -> Longs:
        """The slots of the highest positive merits (below 2**22), best first, whatever the order of arrival."""
        keys = -(merit << TAG_BITS | self.tags)
        slots = keys.argpartition(count)[:count] if count < len(keys) else np.arange(len(keys))
        slots = slots[keys[slots].argsort()]
        return slots[merit[slots] > 0]

    def have_opened(self, resource: int) -> Bools:
        """By slot."""
        have: Bools = self.opened[resource >> 6] & np.uint64(1 << (resource & 63)) != 0
        return have

    def history(self, slot: int) -> History:
        """The history in a slot, as views that hold until the next refold."""
        return History(self.visits.trail(slot), self.openings.trail(slot))

    def _index(self, slot: int, openings: Trail) -> None:
        self.opened[:, slot] = pack(openings.resource, self.size)
        self.latest[slot] = openings.time[-1] if len(openings.time) else LONG_AGO


class Replay:
    """Empties a state and gives it back its history in order of time, for training."""

    def __init__(self, state: ClassState) -> None:
        self._state = state
        self._ends = state.visits.end, state.openings.end
        state.visits.end, state.openings.end = state.visits.start.copy(), state.openings.start.copy()
        state.opened[:] = 0
        state.latest[:] = LONG_AGO
        self._until = LONG_AGO

    def advance(self, until: int) -> None:
        """Reveal everything earlier than `until`, which never goes back."""
        if until > self._until:
            state, self._until = self._state, until
            rows = state.visits.rows, state.openings.rows
            _reveal(*rows, *self._ends, state.opened, state.latest, until)
            state.visits_version += 1
            state.openings_version += 1


@njit(cache=True)
def _reveal(
    visits: Rows,
    openings: Rows,
    visit_ends: Longs,
    opening_ends: Longs,
    opened: Bits,
    latest: Longs,
    until: int,
) -> None:
    visit_time, _, _, visit_end = visits
    time, resource, _, end = openings
    for slot in range(len(end)):
        while visit_end[slot] < visit_ends[slot] and visit_time[visit_end[slot]] < until:
            visit_end[slot] += 1
        while end[slot] < opening_ends[slot] and time[end[slot]] < until:
            r = resource[end[slot]]
            opened[r >> 6, slot] |= np.uint64(1) << np.uint64(r & 63)
            latest[slot] = time[end[slot]]
            end[slot] += 1
