"""The risk of failing or withdrawing, and its causes.

It is a logistic model over a few warning signs, each measured against the learner's own class so
that what one course teaches carries over to another. No weight may be negative, so every sign can
be named as a cause. Nothing about who a learner is enters it.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from waypost_engine.learner.analysis.measures import FORTNIGHT, Column, Measures, Survey, percentile
from waypost_engine.learner.analysis.model import RiskModel
from waypost_engine.learner.analysis.phrases import Phrase, phrase
from waypost_schemas.clock import DAY

Causes = tuple[Phrase, ...]


class Sign(NamedTuple):
    """A warning sign: its weight before the site has finished a course, and the cause it counts towards."""

    weight: float
    cause: str
    typical: float = 0.0


SIGNS = {
    "missed": Sign(1.9, "work", typical=0.1),
    "delay": Sign(1.0, "work"),
    "late": Sign(0.5, "work", typical=0.1),
    "marks": Sign(2.4, "marks"),
    "lowest_marks": Sign(1.0, "marks", typical=0.05),
    "last_mark": Sign(1.7, "marks", typical=0.05),
    "quiet": Sign(0.4, "activity", typical=1.2),
    "inactive": Sign(0.0, "activity"),
    "cramming": Sign(0.1, "activity"),
    "bursts": Sign(0.3, "activity"),
    "struggling": Sign(0.1, "activity"),
    "uncovered": Sign(1.0, "material", typical=0.5),
    "behind": Sign(0.4, "material"),
}
DEFAULT = RiskModel([sign.weight for sign in SIGNS.values()], intercept=-0.4, boundary=[], examples=0)
HABITS = ("activity", "lately", "opened", "doing", "jumping", "cramming", "social")
"""The measures on which the ETSVM separates those who do well from those who struggle."""

IMAGINED_CLASSMATES = 10
"""Typical learners added to the class's average, so that a tiny class is not measured against itself alone."""
FRESH_DAYS, NEWEST_DAYS = 14, 4
"""The half-lives of material, from when the class opened it: for "uncovered", and for "behind"."""
TELLING_SPREAD = 0.08
"""Where marks have a smaller standard deviation than this, coming last in the class means less."""
NOTABLE = 0.15
"""A cause is named if it adds at least this much to the log-odds."""


def habit_table(measures: Measures) -> NDArray[np.float64]:
    """Each learner's HABITS as percentiles of the class, centred on 0."""
    return np.column_stack([percentile(getattr(measures, name)) - 0.5 for name in HABITS])


def signs(survey: Survey, boundary: list[float]) -> NDArray[np.float64]:
    """Each learner's SIGNS, less the class's average; higher is worse."""
    m = survey.measures
    uncovered, behind = _against_the_material(survey)
    marks = m.mark[~np.isnan(m.mark)]
    spread = min(marks.std() / TELLING_SPREAD, 1) if len(marks) else 0
    columns = {
        "missed": m.missed_share,
        "delay": percentile(m.delay) - 0.5,
        "late": m.overdue / np.maximum(m.due, 1),
        "marks": spread * _against_the_marks(survey),
        "lowest_marks": spread * np.maximum(0.3 - percentile(m.mark), 0),
        "last_mark": spread * np.maximum(0.3 - percentile(m.last_mark), 0),
        "quiet": -np.log(np.minimum(m.lately + m.unseen_work, 1) + 0.02),
        "inactive": 0.5 - percentile(m.activity),
        "cramming": percentile(m.cramming) - 0.5,
        "bursts": percentile(m.visits / np.where(m.active_days > 0, m.active_days, np.nan)) - 0.5,
        "struggling": 0.5 - percentile(habit_table(m) @ boundary) if boundary else np.zeros(len(m.due)),
        "uncovered": uncovered,
        "behind": behind,
    }
    table = np.column_stack([columns[name] for name in SIGNS])
    typical = np.array([sign.typical for sign in SIGNS.values()])
    table -= (table.sum(axis=0) + IMAGINED_CLASSMATES * typical) / (len(table) + IMAGINED_CLASSMATES)
    # A newcomer has had no time to show their habits or to catch up, so those signs are eased in.
    settled = np.minimum((m.tenure + 1) / min(m.tenure.max(initial=0) + 1, FORTNIGHT), 1)
    table[:, [sign.cause in ("activity", "material") for sign in SIGNS.values()]] *= settled[:, None]
    return table


def _against_the_marks(survey: Survey) -> Column:
    """How far below the class each learner's marks lie, work by work, since some work is harder."""
    learner, resource, mark = survey.marks
    count = len(survey.measures.due)
    sizes = np.bincount(resource)
    earlier = (np.cumsum(sizes) - sizes)[resource]
    below = (percentile(2.0 * resource + mark) * len(mark) - earlier) / sizes[resource]
    return np.bincount(learner, 0.5 - below, count) / (np.bincount(learner, minlength=count) + 0.5)


def _against_the_material(survey: Survey) -> tuple[Column, Column]:
    """The share of what the class opened lately that each has not; and how old their newest material is."""
    learner, resource, age = survey.openings
    count = len(survey.measures.due)
    if not len(age):
        return np.full(count, SIGNS["uncovered"].typical), np.zeros(count)
    openers = np.bincount(resource)
    mean_age = np.bincount(resource, age) / np.maximum(openers, 1)
    mean_age = np.maximum(mean_age - mean_age[resource].min(), 0)
    weight = openers * 0.5 ** (mean_age / FRESH_DAYS)
    newest = np.bincount(learner, (0.5 ** (mean_age / NEWEST_DAYS))[resource], count).astype(np.float64)
    return 1 - np.bincount(learner, weight[resource], count) / weight.sum(), 0.5 - percentile(newest)


def assess(survey: Survey, model: RiskModel, at: int, explained: Iterable[int]) -> tuple[list[float], list[Causes]]:
    """Each learner's risk from 0 to 1; and for the rows `explained`, up to three causes, the strongest first."""
    m = survey.measures
    parts = signs(survey, model.boundary) * model.weights
    risk = 1 / (1 + np.exp(-(parts.sum(axis=1) + model.intercept)))

    kinds = ("work", "marks", "activity", "material")
    strength = np.maximum(parts, 0) @ np.array(
        [[sign.cause == kind for kind in kinds] for sign in SIGNS.values()], np.float64
    )
    # Missed work and never coming are worth saying even where the whole class is alike.
    strength[:, 0] = np.maximum(strength[:, 0], (m.missed > 0) * (NOTABLE + m.missed_share))
    strength[np.isnan(m.last_seen), 2] = np.inf
    facts = _Facts(m, at)
    orders, notable = np.argsort(-strength).tolist(), (strength >= NOTABLE).tolist()
    causes: list[Causes] = [()] * len(risk)
    for row in explained:
        said = [facts.about(kinds[kind], row) for kind in orders[row] if notable[row][kind]]
        causes[row] = tuple(filter(None, said))[:3]
    return risk.tolist(), causes


class _Facts:
    """Puts a cause into words, and only where the words are plainly true of the learner."""

    def __init__(self, measures: Measures, at: int) -> None:
        self._measures = Measures._make(column.tolist() for column in measures)  # far quicker to read one by one
        self._at = at
        self._low_marks = percentile(measures.mark) < 0.35
        self._seldom = percentile(measures.recent_days / np.minimum(measures.tenure + 1, FORTNIGHT)) < 0.4
        self._falling = measures.trend < 0.4
        self._typical = float(np.sort(measures.opened)[(len(measures.opened) - 1) // 2])

    def about(self, kind: str, row: int) -> Phrase | None:
        m = self._measures
        if kind == "work" and m.missed[row]:
            return phrase("missed_work", missed=m.missed[row], due=m.due[row])
        if kind == "work" and m.late[row]:
            return phrase("late_work", late=m.late[row])
        if kind == "marks" and self._low_marks[row]:
            return phrase("low_marks", percent=100 * m.mark[row])
        if kind == "material" and 0 < m.opened[row] < 0.8 * self._typical:
            return phrase("little_material", opened=m.opened[row], typical=self._typical)
        return self._about_activity(row) if kind == "activity" else None

    def _about_activity(self, row: int) -> Phrase | None:
        m = self._measures
        if not m.active_days[row]:
            return phrase("never_came", days=m.tenure[row])
        if (idle := (self._at - m.last_seen[row]) // DAY) >= 7:
            return phrase("idle", days=idle)
        if self._seldom[row] and m.tenure[row] + 1 >= FORTNIGHT:
            return phrase("low_activity", days=m.recent_days[row], of=FORTNIGHT)
        return phrase("falling_activity") if self._falling[row] else None
