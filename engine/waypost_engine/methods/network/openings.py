"""Training examples for the network: who first opened what, after which other resources."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from waypost_engine.methods.network.head import RECENT


@dataclass(frozen=True)
class Batch:
    """Examples whose first candidate is the resource that was opened."""

    recent: NDArray[np.intp]
    candidates: NDArray[np.intp]
    counted: NDArray[np.bool_]
    """False for a drawn candidate that the learner had opened by then, which is no fair negative."""


class Openings:
    """First openings. Those of one moment are an unordered set: none is history for another."""

    def __init__(self, learner: NDArray[np.intp], resource: NDArray[np.intp], time: NDArray[np.int64]) -> None:
        order = np.lexsort((resource, time, learner))
        self.learner, self.resource, self.time = learner[order], resource[order], time[order]
        rows = np.arange(len(order))
        new_learner = np.diff(self.learner, prepend=-1) != 0
        new_moment = new_learner | (np.diff(self.time, prepend=0) != 0)
        self._learner_start = np.maximum.accumulate(rows * new_learner)
        self._moment_start = np.maximum.accumulate(rows * new_moment)
        keys = self._key(self.learner, self.resource)
        by_key = np.argsort(keys)
        self._keys, self._key_times = keys[by_key], self.time[by_key]

    @staticmethod
    def _key(learner: NDArray[np.intp], resource: NDArray[np.intp]) -> NDArray[np.int64]:
        return learner.astype(np.int64) << 32 | resource

    def among(self, resources: NDArray[np.bool_]) -> "Openings":
        """The openings as they would be if only these resources existed."""
        kept = resources[self.resource]
        return Openings(self.learner[kept], self.resource[kept], self.time[kept])

    def examples(self, of: NDArray[np.bool_] | None = None) -> NDArray[np.intp]:
        """The rows that have a history to predict from; with `of`, only the openings of those resources."""
        return np.flatnonzero((self._moment_start > self._learner_start) & (of is None or of[self.resource]))

    def recent(self, rows: NDArray[np.intp]) -> NDArray[np.intp]:
        """What the learner had opened before each row, oldest first, padded in front with -1."""
        earlier = self._moment_start[rows, None] + np.arange(-RECENT, 0)
        return np.where(earlier >= self._learner_start[rows, None], self.resource[earlier.clip(0)], -1)

    def opened(self, rows: NDArray[np.intp], resources: NDArray[np.intp]) -> NDArray[np.bool_]:
        """Whether each row's learner had opened each of these resources by that moment, or at it."""
        keys = self._key(self.learner[rows, None], resources)
        found = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        return np.asarray((self._keys[found] == keys) & (self._key_times[found] <= self.time[rows, None]))

    def batch(self, rows: NDArray[np.intp], negatives: NDArray[np.intp]) -> Batch:
        """Set each row's resource against its row of `negatives`."""
        candidates = np.column_stack([self.resource[rows], negatives])
        counted = ~self.opened(rows, candidates)
        counted[:, 0] = True
        return Batch(self.recent(rows), candidates, counted)

    def batches(self, size: int, negatives: int, rng: np.random.Generator) -> Iterator[Batch]:
        """Random batches without end, whose negatives are the batch's other positives.

        A resource is then as often wrong as right, so the network cannot gain by learning which ones are popular,
        which counts know better and which says nothing of a new one. Popular ones are also drawn less often.
        """
        examples = self.examples()
        chances = np.cumsum(np.bincount(self.resource[examples])[self.resource[examples]] ** -0.5)
        while True:
            rows = examples[np.searchsorted(chances, rng.random(min(size, len(examples))) * chances[-1])]
            yield self.batch(rows, rng.choice(self.resource[rows], (len(rows), negatives)))
