"""Learning risk from finished courses, each seen as it stood at the stage that this one has reached."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from waypost_engine.domain import NEVER, Domain, Run
from waypost_engine.events import EMPTY
from waypost_engine.learner.analysis import risk
from waypost_engine.learner.analysis.measures import Measures, beginning, class_at, measure, survey
from waypost_engine.learner.analysis.model import RiskModel
from waypost_engine.learner.analysis.success import separate
from waypost_engine.learner.outcomes import final_result
from waypost_schemas.clock import DAY

MOST_RUNS, ENOUGH_RESULTS = 6, 1_500
"""Finished runs are read until either is reached."""
FEWEST_OF_EACH = 10
"""With fewer passes or failures than this, the default weights stay."""
PULL = 30.0
"""How firmly the weights are held to the defaults. Some hundreds of results outweigh it."""


class Examples(NamedTuple):
    """Learners' warning signs at one moment, and whether they went on to fail or withdraw."""

    signs: NDArray[np.float64]
    failed: NDArray[np.bool_]


def fit_risk(run: Run, at: int, began: int, past: Iterable[Run], *, plain: bool = False) -> RiskModel:
    """Fit the ETSVM to this run's marks so far, and the weights to the `past` runs' final results."""
    learners = class_at(run, at)
    boundary = _boundary(measure(run, learners, [at] * len(learners), began), plain)
    parts = list(_lessons(run, at, past))
    failures, results = sum(int(part.failed.sum()) for part in parts), sum(len(part.failed) for part in parts)
    if min(failures, results - failures) < FEWEST_OF_EACH:
        return RiskModel(risk.DEFAULT.weights, risk.DEFAULT.intercept, boundary, examples=0)
    weights, intercept = regress(Examples(*map(np.concatenate, zip(*parts, strict=True))), PULL)
    return RiskModel(weights, intercept, boundary, results)


def _lessons(run: Run, at: int, past: Iterable[Run]) -> Iterator[Examples]:
    results = 0
    for earlier in islice(past, MOST_RUNS):
        found = examples(earlier, _same_stage(run, at, earlier))
        yield found
        if (results := results + len(found.failed)) >= ENOUGH_RESULTS:
            return


def _same_stage(run: Run, at: int, earlier: Run) -> int:
    """As far through the earlier run as `at` is through this one: by share if its length is known, else by days."""
    began, then = beginning(run, at), beginning(earlier)
    last = max((int(line["time"][-1]) for line in earlier.timelines.values() if len(line)), default=then)
    length, elapsed = max((earlier.domain.end or last) - then, 0), at - began
    if run.domain.end is not None and earlier.domain.end is not None and run.domain.end > began:
        elapsed = elapsed * length // (run.domain.end - began)
    return then + min(max(elapsed, 7 * DAY), length * 9 // 10)


def examples(run: Run, at: int) -> Examples:
    """The class of a finished run as it stood at `at`, less those whose outcome was known by then or never."""
    learners = class_at(run, at)
    seen = survey(run, learners, at, beginning(run))
    failed = [_fails_later(run, learner, at) for learner in learners]
    known = np.array([outcome is not None for outcome in failed], np.bool_)
    table = risk.signs(seen, _boundary(seen.measures, plain=False))
    return Examples(table[known], np.array(failed, np.bool_)[known])


def _fails_later(run: Run, learner: str, at: int) -> bool | None:
    timeline = run.timelines.get(learner, EMPTY)
    later = timeline[timeline["time"].searchsorted(at, "right") :]
    if (passed := final_result(later)) is not None:
        return not passed
    return True if _left_early(run.domain, learner) and final_result(timeline) is None else None


def _left_early(domain: Domain, learner: str) -> bool:
    until = domain.members[learner].until if domain.members else NEVER
    return domain.end is not None and until < domain.end


def _boundary(measures: Measures, plain: bool) -> list[float]:
    separation = separate(risk.habit_table(measures), measures.attainment, plain=plain)
    return [] if separation is None else list(separation.direction.tolist())


def regress(found: Examples, pull: float) -> tuple[list[float], float]:
    """Logistic regression whose weights are not negative and are drawn towards the defaults.

    scikit-learn offers neither constraint.
    """
    table = np.column_stack([found.signs, np.ones(len(found.signs))])
    start = np.array([*risk.DEFAULT.weights, risk.DEFAULT.intercept])
    pulls = np.array([*[pull] * len(risk.SIGNS), 1.0])

    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        odds, shift = table @ weights, weights - start
        value = (np.logaddexp(0, odds) - odds * found.failed).sum() + pulls @ shift**2 / 2
        return value, table.T @ (expit(odds) - found.failed) + pulls * shift

    bounds = [*[(0, None)] * len(risk.SIGNS), (None, None)]
    *weights, intercept = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x.tolist()
    return weights, intercept
