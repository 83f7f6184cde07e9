"""Modified Anarchic Society Optimization (Bhaskaran and Marappan 2021, Eqs. 2 to 9).

A society searches the unit cube for the minimum of a positive fitness. A content member moves
towards a good position; a discontented one towards somebody at random, which keeps the search
from settling early. It needs no gradient, so it suits the steps and plateaus of a clustering score.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Position = NDArray[np.float64]

ALPHA = 0.5
"""Weighs the society's best against a member's own in Eq. 3, and is the threshold of Eq. 4."""
RATE = 1.0
"""Theta and beta of Eqs. 5 and 8."""
THRESHOLD = 0.5
"""The irregularity above which a member moves at random (Eqs. 7 and 9)."""


class Optimum(NamedTuple):
    """The best position seen, and its fitness."""

    position: Position
    fitness: float


def fickleness(fitness: float, best: float, own_best: float, alpha: float = ALPHA) -> float:
    """Eqs. 2 and 3: 0 for a member at the best position, towards 1 for one far worse off.

    `best` is the best of this round for Eq. 2, whose printed form has lost its last ratio, and the
    best so far for Eq. 3.
    """
    return 1 - alpha * best / fitness - (1 - alpha) * own_best / fitness


def irregularity(gap: float, rate: float = RATE) -> float:
    """Eqs. 5, 6 and 8: how unruly a gap in fitness, or the society's spread, makes a member."""
    return 1 - float(np.exp(-rate * gap))


def minimise(
    fitness: Callable[[Position], float],
    dimensions: int,
    *,
    budget: int,
    members: int = 8,
    start: Sequence[Position] = (),
    seed: int = 0,
) -> Optimum:
    """Search [0, 1]^dimensions with at most `budget` calls of `fitness`, which must be positive.

    The society is the best of the `start` positions and of random ones, on which a quarter of the
    budget is spent. Each member then tries its three moves and takes the best.
    """
    if budget < members:
        raise ValueError(f"a budget of {budget} cannot place {members} members")
    random = np.random.default_rng(seed)
    places = random.random((max(members, budget // 4), dimensions))
    for i, position in enumerate(start[: len(places)]):
        places[i] = position
    scores = np.array([fitness(place) for place in places])
    moves = (budget - len(places)) // 3
    chosen = np.argsort(scores, kind="stable")[:members]
    now, now_score = places[chosen], scores[chosen]
    own, own_score = now.copy(), now_score.copy()

    for move in range(moves):
        i = move % members
        best, score = own_score.argmin(), now_score[i]
        spread = now_score.std() / now_score.mean()
        external = max(irregularity(score - own_score[best]), irregularity(spread))
        policies = (
            (now[now_score.argmin()], fickleness(score, own_score[best], own_score[i]) <= ALPHA),  # Eq. 4
            (own[best], external <= THRESHOLD),  # Eq. 7
            (own[i], irregularity(score - own_score[i]) <= THRESHOLD),  # Eq. 9
        )
        unrest = 0.15 * (1 - move / moves) + 0.01
        tried = [
            _towards(now[i], goal if content else now[random.integers(members)], unrest, random)
            for goal, content in policies
        ]
        results = [fitness(position) for position in tried]
        now[i], now_score[i] = tried[int(np.argmin(results))], min(results)
        if now_score[i] < own_score[i]:
            own[i], own_score[i] = now[i], now_score[i]

    best = own_score.argmin()
    return Optimum(own[best], float(own_score[best]))


def _towards(here: Position, goal: Position, unrest: float, random: np.random.Generator) -> Position:
    """Step a random way to the goal, or past it. The unrest moves a member who is already there."""
    step = random.uniform(0, 1.5, len(here)) * (goal - here)
    return np.clip(here + step + random.normal(0, unrest, len(here)), 0, 1)
