"""Modified One Source Denoising (Bhaskaran and Marappan 2021).

It cleans a copy of what one learner did before preferences are drawn from it. It applies to clicks
and opinions only: a better mark at a second attempt is learning, not noise.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

MIDDLE = 3.0
"""The middle of the scale from one star to five."""
STRONG_DISAGREEMENT = 2.0
"""Ratings of one resource that lie further apart than this cancel out."""


@njit(cache=True)
def is_repeat(last: NDArray[np.int64], slot: int, what: int, time: int, window: int) -> bool:
    """Whether an event repeats the one before it in its slot within `window`; and note it for the next.

    Events must come in order of time. `last` has a row of two for each slot, and starts as -1.
    """
    repeat = last[slot, 0] == what and time - last[slot, 1] < window
    last[slot, 0], last[slot, 1] = what, time
    return bool(repeat)


def reconcile(item: NDArray[np.int64], rating: NDArray[np.float64], items: int) -> NDArray[np.float64]:
    """Reduce one learner's ratings, oldest first, to one for each item; NaN where there is none.

    Ratings that agree stand. In strong disagreement all are dropped. In mild disagreement the one
    nearest the middle of the scale stands, and of two equally near, the later.
    """
    low, high, mildest = np.full(items, np.inf), np.full(items, -np.inf), np.full(items, np.nan)
    np.minimum.at(low, item, rating)
    np.maximum.at(high, item, rating)
    for index in np.argsort(-np.abs(rating - MIDDLE), kind="stable"):
        mildest[item[index]] = rating[index]
    mildest[high - low > STRONG_DISAGREEMENT] = np.nan
    return mildest
