"""The preference score of Bhaskaran and Marappan (2021, Eq. 15), and ratings on a scale of five."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

CLICK, SELECTION, LEARNING = range(3)
"""The rows of the counts that Eq. 15 sums."""

_GRADE_BOUNDS = np.array([0.5, 0.6, 0.7, 0.8]) - 1e-6  # Marks are stored in single precision.


@njit(cache=True)
def preference_score(counts: NDArray[np.float64]) -> NDArray[np.float64]:
    """Eq. 15: from one learner's counts as [kind, resource], a score from 0 to 3 for each resource.

    The paper divides by zero where a kind's counts are all equal. That term is then 1 for the
    resources that have the action and 0 for the rest.
    """
    score = np.zeros(counts.shape[1])
    for row in counts:
        low, high = np.inf, 0.0
        for count in row:
            low, high = min(low, count), max(high, count)
        for j in range(len(row)):
            score[j] += (row[j] - low) / (high - low) if high > low else 1.0 * (high > 0)
    return score


def rating_of_mark(mark: NDArray[np.float64]) -> NDArray[np.int64]:
    """5 from 80%, 4 from 70%, 3 from 60%, 2 from 50%, and otherwise 1."""
    return 1 + np.searchsorted(_GRADE_BOUNDS, mark, side="right")


def rating_of_preference(score: NDArray[np.float64]) -> NDArray[np.float64]:
    """Spread one learner's scores over 1 to 5, with 5 for their favourite and 0 for what they never used.

    Use is very uneven, so the square root is taken; without it all but a few resources would get 1.
    """
    best = score.max(initial=0) or 1.0
    stars: NDArray[np.float64] = np.ceil(5 * np.sqrt(score / best))
    return stars
