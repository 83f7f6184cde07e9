"""Bayesian knowledge tracing (Corbett and Anderson, 1995), fitted by expectation maximisation.

Each skill is a hidden Markov model with two states, known or not. Two things are added to the original: a chance
of forgetting, and pseudo-counts that draw a skill's parameters towards the defaults, so a class of five can be fitted.
"""

import numba
import numpy as np

from waypost_engine.arrays import Bools, Floats, Ints

PRIOR, LEARN, FORGET, GUESS, SLIP = range(5)
DEFAULTS = np.array([0.4, 0.15, 0.02, 0.2, 0.1])
# Beyond these a right answer would stop being evidence of knowing.
_CEILINGS = np.array([0.99, 0.8, 0.2, 0.45, 0.35])
_FLOOR = 1e-3
_PSEUDO_COUNT = 4.0
_ROUNDS = 100
_TOLERANCE = 1e-4


def fit(learners: Ints, skills: Ints, correct: Bools, skill_count: int) -> Floats:
    """One row of parameters for each skill, from answers that are in time order for each learner."""
    order, fresh = _sequences(learners, skills)
    bounds = np.searchsorted(skills[order], np.arange(skill_count + 1))
    answers = correct[order]
    parameters = np.tile(DEFAULTS, (skill_count, 1))
    for skill in np.flatnonzero(np.diff(bounds)):
        rows = slice(bounds[skill], bounds[skill + 1])
        for _ in range(_ROUNDS):
            hits, chances = _expectations(parameters[skill], answers[rows], fresh[rows])
            better = ((hits + _PSEUDO_COUNT * DEFAULTS) / (chances + _PSEUDO_COUNT)).clip(_FLOOR, _CEILINGS)
            step = np.abs(better - parameters[skill]).max()
            parameters[skill] = better
            if step < _TOLERANCE:
                break
    return parameters


def trace(parameters: Floats, learners: Ints, skills: Ints, correct: Bools) -> tuple[Floats, Floats]:
    """For each answer: the chance given beforehand that it is right, and the chance, given it, of knowing the skill."""
    order, fresh = _sequences(learners, skills)
    expected, known = np.empty((2, len(order)))
    expected[order], known[order] = _trace(parameters, skills[order].astype(np.int64), correct[order], fresh)
    return expected, known


def _sequences(learners: Ints, skills: Ints) -> tuple[Ints, Bools]:
    """The order that groups answers by skill and then learner, and where in it each sequence starts."""
    order = np.lexsort((learners, skills))
    fresh = np.ones(len(order), np.bool_)
    fresh[1:] = (np.diff(learners[order]) != 0) | (np.diff(skills[order]) != 0)
    return order, fresh


@numba.njit(cache=True, inline="always")
def _step(row: Floats, belief: float, correct: bool) -> tuple[float, float, float]:
    """The chance of a right answer, the belief given the answer, and the belief after the practice."""
    right = belief * (1 - row[SLIP]) + (1 - belief) * row[GUESS]
    given = belief * (1 - row[SLIP]) / right if correct else belief * row[SLIP] / (1 - right)
    return right, given, given * (1 - row[FORGET]) + (1 - given) * row[LEARN]


@numba.njit(cache=True)
def _trace(parameters: Floats, skills: Ints, correct: Bools, fresh: Bools) -> tuple[Floats, Floats]:
    expected, known = np.empty(len(skills)), np.empty(len(skills))
    belief = 0.0
    for i in range(len(skills)):
        row = parameters[skills[i]]
        expected[i], known[i], belief = _step(row, row[PRIOR] if fresh[i] else belief, correct[i])
    return expected, known


@numba.njit(cache=True)
def _expectations(row: Floats, correct: Bools, fresh: Bools) -> tuple[Floats, Floats]:
    """For each parameter, how often its event is expected to have happened, and how often it could have."""
    count = len(correct)
    given, after = np.empty(count), np.empty(count)
    for i in range(count):
        _, given[i], after[i] = _step(row, row[PRIOR] if fresh[i] else after[i - 1], correct[i])
    hits, chances = np.zeros(5), np.zeros(5)
    known = 0.0  # the chance, given the whole sequence, of knowing at the answer in hand
    for i in range(count - 1, -1, -1):
        if i == count - 1 or fresh[i + 1]:
            known = given[i]
        else:
            forgot = given[i] * row[FORGET] * (1 - known) / (1 - after[i])
            kept = given[i] * (1 - row[FORGET]) * known / after[i]
            hits[LEARN] += known - kept
            hits[FORGET] += forgot
            known = kept + forgot
            chances[LEARN] += 1 - known
            chances[FORGET] += known
        chances[GUESS] += 1 - known
        chances[SLIP] += known
        if correct[i]:
            hits[GUESS] += 1 - known
        else:
            hits[SLIP] += known
        if fresh[i]:
            hits[PRIOR] += known
            chances[PRIOR] += 1
    return hits, chances
