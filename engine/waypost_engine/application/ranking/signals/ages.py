"""Ages in bins, so that decaying an event costs a look-up and not an exponential."""

import numpy as np
from numba import njit

from waypost_engine.arrays import Floats
from waypost_schemas.clock import DAY, HOUR, MINUTE

_MINUTES = [1.5, 2.5, 4, 6, 10, 16, 25, 40, 60, 100, 160, 240, 360, 540, 780, 1080]
_DAYS = [*np.arange(1.5, 15), 17.5, 21.5, 28.5, 35.5, 49.5, 70.5, 100.5, 150.5, 230.5, 365.5, 730.5]
_EDGES = np.concatenate([np.multiply(_MINUTES, MINUTE), np.multiply(_DAYS, DAY)])

BINS = len(_EDGES) + 1
AGES = np.sqrt(np.append(MINUTE / 2, _EDGES) * np.append(_EDGES, 2000 * DAY))
"""The typical age in each bin."""

_BY_MINUTE = np.searchsorted(_EDGES, np.arange(1440) * MINUTE, "right").astype(np.uint8)
_BY_HALF_DAY = np.searchsorted(_EDGES, np.arange(1464) * 12 * HOUR, "right").astype(np.uint8)
_LAST_AGE = (len(_BY_HALF_DAY) - 1) * 12 * HOUR


@njit(cache=True, inline="always")
def bin_of(age: int) -> np.uint8:
    """The bin of an age in milliseconds. What lies ahead of the clock counts as just now."""
    if age < DAY:
        return np.uint8(_BY_MINUTE[np.uint64(max(age, 0)) // np.uint64(MINUTE)])
    return np.uint8(_BY_HALF_DAY[np.uint64(min(age, _LAST_AGE)) // np.uint64(12 * HOUR)])


def halving(*half_lives: float) -> Floats:
    """Half-life by bin: exponential decay, cut to zero before it reaches the slow denormals."""
    weights = 0.5 ** (AGES / np.array(half_lives)[:, None])
    return np.where(weights > 1e-9, weights, 0).astype(np.float32)


def fading(scale: float) -> Floats:
    """By bin: a decay with a long tail, under which old evidence counts when there is no new."""
    return np.asarray(scale / (scale + AGES), np.float32)
