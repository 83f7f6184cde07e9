"""Training examples: the moments at which learners opened something new, each seen from just before."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from waypost_engine.arrays import Floats
from waypost_engine.domain import Run

from .scorer import Lists
from .signals import Reading, Signals
from .state import ClassState, Replay
from .units import GAIN, Longs

WIDTH = 48
"""Candidates in a list."""
_MOST_OPENED = 16
_PADDING = -1e4


@dataclass(frozen=True)
class Moment:
    """A learner's signals from all that came before a time, and what they opened at that time."""

    learner: str
    reading: Reading
    opened: Longs


class Moments:
    """A run's moments of first opening, in order of time. It can be replayed once."""

    def __init__(self, run: Run) -> None:
        self.state = state = ClassState(len(run.domain), run.timelines)
        self._signals = Signals(run.domain, state)
        self._learners = list(state.slots)
        time, self._resource, starts, ends = state.openings.rows
        owners = np.repeat(np.arange(len(starts)), ends - starts)
        time = time[: len(owners)]
        firsts = np.flatnonzero((np.diff(owners, prepend=-1) != 0) | (np.diff(time, prepend=time[:1]) != 0))
        order = np.argsort(time[firsts], kind="stable")
        self._starts, self._ends = firsts[order], np.append(firsts[1:], len(owners))[order]
        self._slots = owners[self._starts]
        self.times: Longs = time[self._starts]

    def __len__(self) -> int:
        return len(self.times)

    def replay(self, chosen: Longs) -> Iterator[Moment]:
        """The chosen moments, whose numbers ascend. No moment sees another of the same time."""
        replay = Replay(self.state)
        for number in chosen.tolist():
            slot, at = int(self._slots[number]), int(self.times[number])
            replay.advance(at)
            reading = self._signals.read(slot, self.state.history(slot), at)
            opened = self._resource[self._starts[number] : self._ends[number]]
            yield Moment(self._learners[slot], reading, opened.astype(np.int64))


class ListWriter:
    """Collects moments as lists of a fixed width, the likelier candidates sampled more often.

    This is priority sampling (Duffield, Lund and Thorup 2007): each list's offsets undo the
    sampling, so that its softmax estimates the one over all candidates. Without a `width`, the lists of
    a course with few resources are narrower.
    """

    def __init__(self, count: int, random: np.random.Generator, width: int | None = None) -> None:
        self._count, self._random, self._width, self._written = count, random, width or WIDTH, 0
        self._padded = width is not None
        self.lists: Lists

    def add(self, moment: Moment) -> Longs:
        """Write the next list, and return its resources."""
        reading, opened = moment.reading, moment.opened
        worth = GAIN[min(len(opened), 5)] * min(1, 5 / len(opened)) ** 0.5 * max(1, len(opened) / _MOST_OPENED)
        appeal = (reading.shares.mean(axis=0) + 0.3 / reading.query.size) * reading.query.unopened
        appeal[opened] = 0
        if len(opened) > _MOST_OPENED:
            opened = self._random.choice(opened, _MOST_OPENED, replace=False)
        priority = appeal / (1 - self._random.random(len(appeal)))
        order = np.argsort(-priority)[: np.count_nonzero(appeal)]
        room = self._width - len(opened)
        others, threshold = order[:room], priority[order[room]] if len(order) > room else 0
        resources = np.concatenate([opened, others])
        features = reading.features(resources)

        if not self._written:
            self._allocate(
                self._width if self._padded else min(self._width, reading.query.size),
                features.shape[1],
                len(reading.context),
            )
        row, lists = self._written, self.lists
        lists.features[row, : len(resources)], lists.context[row] = features, reading.context
        lists.offset[row, : len(opened)] = 0
        lists.offset[row, len(opened) : len(resources)] = np.log(np.maximum(threshold / appeal[others], 1))
        lists.target[row, : len(opened)] = worth
        self._written += 1
        return resources

    def _allocate(self, width: int, features: int, contexts: int) -> None:
        def zeros(*shape: int) -> Floats:
            return np.zeros((self._count, *shape), np.float32)

        self.lists = Lists(zeros(width, features), zeros(contexts), zeros(width) + _PADDING, zeros(width))
