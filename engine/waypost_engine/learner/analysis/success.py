"""Who does well and who struggles, as the ETSVM tells them apart from this run's marks so far."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from waypost_engine.learner.analysis.measures import Column, percentile
from waypost_engine.methods.etsvm import fit_etsvm

CLEAR = 1 / 3
"""Learners in this share at either end of the class have a clear result, and so a label."""
FEWEST_LABELS = 3
MOST_ROWS = 400
"""The solver's time grows with the square of its rows, so a large class is sampled."""
C, C_STAR = 0.3, 0.1


class Separation(NamedTuple):
    """Who does well, and the direction in feature space that points towards them."""

    well: NDArray[np.bool_]
    direction: Column


def separate(features: NDArray[np.float64], attainment: Column, *, plain: bool = False) -> Separation | None:
    """Extend the clear results to the whole class. None unless there are enough of both kinds.

    The unlabelled are those with middling results or none. `plain` leaves them out of the fit.
    """
    standing = percentile(attainment)
    labelled, well = np.abs(standing - 0.5) >= 0.5 - CLEAR, standing > 0.5
    if min((labelled & well).sum(), (labelled & ~well).sum()) < FEWEST_LABELS:
        # Many equal marks, as when most get full marks, leave one end empty: split at the median instead.
        labelled = standing != 0.5
    ends = [np.flatnonzero(rows) for rows in (labelled & well, labelled & ~well, ~labelled)]
    if min(len(ends[0]), len(ends[1])) < FEWEST_LABELS:
        return None
    random = np.random.default_rng(0)
    good, poor, rest = (random.permutation(rows)[: MOST_ROWS // 3] for rows in ends)
    known = np.concatenate([good, poor])
    machine = fit_etsvm(features[known], well[known], features[rest], c=C, c_star=0 if plain else C_STAR).machine
    direction = machine.coef_[0]
    return Separation(np.where(labelled, well, features @ direction + machine.intercept_[0] > 0), direction)
