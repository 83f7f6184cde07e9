"""Modified One Source Denoising (Bhaskaran and Marappan 2021).

It cleans a copy of what one learner did before preferences are drawn from it. It applies to clicks
and opinions only: a better mark at a second attempt is learning, not noise.
"""

import numpy as np
from numpy.typing import NDArray

MIDDLE = 3.0
"""The middle of the scale from one star to five."""
STRONG_DISAGREEMENT = 2.0
"""Ratings of one resource that lie further apart than this cancel out."""


def without_repeats(time: NDArray[np.int64], what: NDArray[np.int64], window: int) -> NDArray[np.bool_]:
    """Mark the events to keep: of a run of the same `what`, each within `window` of the last, only the first.

    `time` must be sorted.
    """
    order = what.argsort(kind="stable")
    time, what, keep = time[order], what[order], np.ones(len(order), np.bool_)
    keep[order[1:]] = (what[1:] != what[:-1]) | (time[1:] - time[:-1] >= window)
    return keep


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
