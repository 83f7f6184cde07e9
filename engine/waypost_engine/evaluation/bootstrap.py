"""Bootstrap intervals. Learners are drawn, not cases, since one learner's cases are not independent."""

from collections.abc import Mapping

import numpy as np

from waypost_engine.arrays import Floats, Ints
from waypost_engine.evaluation.results import Estimate

DRAWS = 1_000
MAX_UNITS = 5_000
"""More learners than this are drawn in so many fixed groups, which gives the same spread in bounded memory."""

Draws = Floats
"""A figure on the data as they are, then on each resample. Sums and differences of these stay paired."""


class Bootstrap:
    """One set of resamples, shared by every method and measure."""

    def __init__(self, learners: Ints, seed: int = 0) -> None:
        self._owners = np.unique(learners, return_inverse=True)[1] % MAX_UNITS
        size, rng = int(self._owners.max()) + 1, np.random.default_rng(seed)
        self._weights = np.ones((1 + DRAWS, size), np.float32)
        for row in self._weights[1:]:
            row[:] = np.bincount(rng.integers(size, size=size), minlength=size)
        self._cases = self._weights @ np.bincount(self._owners).astype(np.float32)

    def mean(self, values: Floats) -> Draws:
        """Of one value a case."""
        sums = np.bincount(self._owners, values).astype(np.float32)
        return np.asarray(self._weights @ sums / self._cases, np.float64)

    def distinct(self, lists: Ints) -> Draws:
        """How many different things are in the cases' lists, which are padded with -1.

        A resample can only lose some, so the resamples give the spread and are centred on the true count.
        """
        cases, places = np.nonzero(lists >= 0)
        things, columns = np.unique(lists[cases, places], return_inverse=True)
        listed = np.zeros((self._weights.shape[1], len(things)), np.float32)
        listed[self._owners[cases], columns] = 1
        counts: Draws = (self._weights @ listed > 0).sum(axis=1).astype(np.float64)
        counts[1:] += counts[0] - np.median(counts[1:])
        return counts


def estimate(draws: Draws) -> Estimate:
    low, high = np.quantile(draws[1:], [0.025, 0.975])
    return Estimate(*(round(float(figure), 5) for figure in (draws[0], low, high)))


def estimates(methods: Mapping[str, Mapping[str, Draws]]) -> dict[str, dict[str, Estimate]]:
    return {name: {measure: estimate(draws) for measure, draws in each.items()} for name, each in methods.items()}
