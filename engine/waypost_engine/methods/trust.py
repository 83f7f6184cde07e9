"""The trust-weighted mean of Bhaskaran and Marappan (2021, Eq. 14).

Courses have no stated trust, so it is derived: a learner trusts a neighbour as far as the
neighbour's ratings have matched their own.
"""

from typing import Any

import numpy as np
from numba import njit
from numba.extending import register_jitable
from numpy.typing import NDArray

Stars = NDArray[np.int8]
"""Ratings as small whole numbers, with 0 for none. At one byte each, a whole class is scanned at once."""

_UNRATED = 127
SHRINKAGE = 5.0
"""Trust starts from this many imagined disagreements, so that little overlap earns little of it."""


@register_jitable
def derived_trust(agreed: NDArray[Any], shared: NDArray[Any]) -> NDArray[np.float64]:
    """The share of the `shared` items on which a neighbour `agreed` within the tolerance, shrunk."""
    trust: NDArray[np.float64] = agreed / (shared + SHRINKAGE)
    return trust


def agreement(own: Stars, ratings: Stars, tolerance: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """For each row of `ratings`, count the items on which it agrees with `own`, and those both rated."""
    agreed, shared = np.empty((2, len(ratings)))
    _count(np.where(own > 0, np.maximum(own - tolerance, 1), _UNRATED), own + tolerance, ratings, agreed, shared)
    return agreed, shared


@njit(cache=True)
def _count(low: Stars, high: Stars, ratings: Stars, agreed: NDArray[np.float64], shared: NDArray[np.float64]) -> None:
    for u in range(len(ratings)):
        row, near, both = ratings[u], np.uint16(0), np.uint16(0)  # Narrow sums let the loop run many items at once.
        for i in range(len(row)):
            near = np.uint16(near + ((row[i] >= low[i]) & (row[i] <= high[i])))
            both = np.uint16(both + ((row[i] > 0) & (low[i] != _UNRATED)))
        agreed[u], shared[u] = near, both


def weighted_mean(weighted_sum: NDArray[np.float64], total_trust: NDArray[np.float64]) -> NDArray[np.float64]:
    """Eq. 14 from its numerator and denominator; NaN where nobody trusted has rated the item."""
    return weighted_sum / np.where(total_trust > 0, total_trust, np.nan)


def trusted_rating(trust: NDArray[np.float64], ratings: Stars) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Eq. 14 for every item, from the trust in each neighbour and their row of ratings; and its denominator."""
    total_trust = trust @ (ratings > 0).astype(np.float64)
    return weighted_mean(trust @ ratings.astype(np.float64), total_trust), total_trust
