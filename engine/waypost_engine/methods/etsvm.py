"""The transductive SVM of Bhaskaran and Marappan (2021, Eqs. 10 to 13).

Few learners have a result, but all show where the class is dense, and a boundary is better drawn
through the gaps. Eq. 10 is minimised by label switching, with scikit-learn's solver inside.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.svm import SVC

STEPS = 4
"""C* is reached in this many steps, each three times the last."""
ROUNDS = 4
"""The most rounds of swaps at one value of C*, which bounds the time."""


class Transduction(NamedTuple):
    """The fitted machine, whose `predict` is Eq. 13, and the classes it gave the unlabelled."""

    machine: SVC
    guessed: NDArray[np.bool_]


def fit_etsvm(
    labelled: NDArray[np.float64],
    labels: NDArray[np.bool_],
    unlabelled: NDArray[np.float64],
    *,
    c: float = 1.0,
    c_star: float = 0.5,
    positive_share: float | None = None,
    kernel: str = "linear",
) -> Transduction:
    """Minimise Eq. 10 over the boundary and the classes of the unlabelled rows.

    `positive_share` of the unlabelled are called positive, by default as many as of the labelled;
    without that constraint the cheapest answer is to put them all on one side. At `c_star` = 0
    this is a plain SVM.
    """
    if labels.all() or not labels.any():
        raise ValueError("the labelled rows must hold both classes")
    machine = SVC(C=c, kernel=kernel).fit(labelled, labels)
    if not len(unlabelled):
        return Transduction(machine, np.zeros(0, np.bool_))
    if c_star == 0:
        return Transduction(machine, machine.predict(unlabelled))

    share = labels.mean() if positive_share is None else positive_share
    guessed = np.zeros(len(unlabelled), np.bool_)
    guessed[np.argsort(-machine.decision_function(unlabelled))[: round(share * len(guessed))]] = True
    rows = np.vstack([labelled, unlabelled])
    for penalty in c_star / 3.0 ** np.arange(STEPS)[::-1]:
        weights = np.concatenate([np.ones(len(labels)), np.full(len(guessed), penalty / c)])
        for swaps_left in range(ROUNDS, -1, -1):
            machine.fit(rows, np.concatenate([labels, guessed]), sample_weight=weights)
            if not swaps_left or not _swap(guessed, machine.decision_function(unlabelled)):
                break
    return Transduction(machine, guessed)


def _swap(guessed: NDArray[np.bool_], decision: NDArray[np.float64]) -> bool:
    """Exchange the classes of each opposite pair whose slacks (Eq. 12) sum to more than 2.

    Each such swap lowers Eq. 10 and keeps the balance. Returns whether there was one.
    """
    slack = np.maximum(0, 1 - np.where(guessed, decision, -decision))
    worst = np.argsort(-slack, kind="stable")
    positive, negative = worst[guessed[worst]], worst[~guessed[worst]]
    pairs = min(len(positive), len(negative))
    positive, negative = positive[:pairs], negative[:pairs]
    violating = (slack[positive] > 0) & (slack[negative] > 0) & (slack[positive] + slack[negative] > 2)
    guessed[positive[violating]], guessed[negative[violating]] = False, True
    return bool(violating.any())
