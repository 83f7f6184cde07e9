"""The methods that an evaluation compares: Waypost as it serves, each paper's method alone, and the baselines."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar, cast

import numpy as np
from msgspec.structs import replace

from waypost_engine.application.ranking import SIGNALS, RankerModel, Ranking, fit_rankers
from waypost_engine.application.text import TextIndex, TextModel, fit_text_model
from waypost_engine.arrays import Floats, Ints
from waypost_engine.evaluation.replay import Fit, Past, Query, first_openings
from waypost_engine.evaluation.results import ABLATION, REFERENCE
from waypost_engine.events import Timeline, join
from waypost_engine.learner.analysis import ClassAnalysis, Opinions, fit_class_model
from waypost_engine.methods.baselines import simple
from waypost_engine.methods.baselines.diffusion import TunedDiffusion
from waypost_engine.methods.baselines.neighbours import UserCF
from waypost_engine.methods.network.types import Branches, Settings
from waypost_engine.model import CourseModel
from waypost_engine.state import CourseState
from waypost_engine.training import fit_course, latest_activity
from waypost_schemas.agent import agent_of
from waypost_schemas.clock import DAY
from waypost_schemas.reasons import Reason
from waypost_schemas.recommendation import RecommendationRequest

T = TypeVar("T")

NETWORK, CNN_ALONE, TF_IDF = "Network alone", "FCNN-CF", "TF-IDF"
SERVED = 25
"""The length of the list asked of Waypost."""
TRENDING_HALF_LIFE = 4 * DAY
UPOD_CLUSTERS = 4


@dataclass
class Frozen:
    """A method that hears nothing after its fit, apart from the history in each query."""

    score: Callable[[Query], Floats]

    def refold(self, learner: str, timeline: Timeline) -> None:
        """It does not listen."""

    def scores(self, query: Query) -> Floats:
        return self.score(query)


class _Terse(CourseState):
    """The same lists at half the cost: without reasons, and with one ranking for a question that is put twice."""

    _last: tuple[object, Ranking] | None = None

    def rank(self, learner: str, timeline: Timeline, at: int, candidates: Ints) -> Ranking:
        question = learner, len(timeline), at, candidates.tolist()
        if self._last is None or self._last[0] != question:
            scores = super().rank(learner, timeline, at, candidates).scores
            self._last = question, Ranking(scores, lambda *_: Reason("not_opened"))
        return self._last[1]


class Served:
    """The `next` list exactly as the API would give it, and after it the other candidates in the ranker's order."""

    def __init__(self, past: Past, model: CourseModel, *, terse: bool = False) -> None:
        self._state = (_Terse if terse else CourseState)(past.run.domain, past.run.timelines, model)

    def refold(self, learner: str, timeline: Timeline) -> None:
        self._state.monitor.replace(learner, timeline)

    def scores(self, query: Query) -> Floats:
        state, domain = self._state, self._state.domain
        request = RecommendationRequest(course=domain.course, learner=agent_of(query.learner), limit=SERVED)
        answer = state.recommend(request, query.at)
        ranked = state.rank(query.learner, query.timeline, query.at, query.candidates).scores
        order: list[int] = query.candidates[np.argsort(-ranked, kind="stable")].tolist()
        shown = [domain.index[item.id] for item in answer.next]
        # Unopened work that is due is shown too, but under `review`, so it keeps the place that the ranker gives it.
        for resource in sorted({domain.index[item.id] for item in answer.review} & set(order), key=order.index):
            shown.insert(order.index(resource), resource)
        scores = np.zeros(len(domain))
        scores[order] = -np.arange(len(order))
        scores[shown] = np.arange(len(shown), 0, -1)
        return scores


class Hybrid:
    """The hybrid paper alone: the group's patterns as the SVM rates them, and then the trust-weighted rating."""

    def __init__(self, past: Past, *, patterns: bool = True, trust: bool = True, plain: bool = False) -> None:
        run = past.run
        self._size = len(run.domain)
        self._opinions = Opinions(self._size, run.timelines) if trust else None
        self._analysis = None
        if patterns:
            model, _ = fit_class_model(run, latest_activity(run), None, None, (), plain=plain)
            self._analysis = ClassAnalysis(run.domain, run.timelines, model)

    def refold(self, learner: str, timeline: Timeline) -> None:
        if self._opinions:
            self._opinions.refold(learner, timeline)
        if self._analysis:
            self._analysis.refold(learner, timeline)

    def scores(self, query: Query) -> Floats:
        scores = np.zeros(self._size)
        if self._analysis:
            group = self._analysis.group_of(query.learner, query.timeline, query.at)
            advice = self._analysis.paths.advise(group, query.timeline)
            scores += advice.common * (1 + advice.merit)
        if self._opinions:
            trusted = self._opinions.predict(query.learner, query.timeline)
            scores += np.nan_to_num(trusted.rating) * trusted.weight / 5
        return scores


class Trending:
    """First openings by the whole class, halving every four days, kept up to date."""

    def __init__(self, past: Past) -> None:
        self._size, self._at = len(past.run.domain), past.at
        self._known = {learner: len(opened) for learner, opened in past.openings.items()}
        self._heat = self._of(join(past.openings.values()))

    def _of(self, opened: Timeline) -> Floats:
        return simple.trending(opened["resource"], (self._at - opened["time"]) / TRENDING_HALF_LIFE, self._size)

    def refold(self, learner: str, timeline: Timeline) -> None:
        opened = first_openings(timeline)
        self._heat = self._heat + self._of(opened[self._known.get(learner, 0) :])
        self._known[learner] = len(opened)

    def scores(self, query: Query) -> Floats:
        return self._heat


def _once(past: Past, name: str, make: Callable[[], T]) -> T:
    if name not in past.shared:
        past.shared[name] = make()
    return cast(T, past.shared[name])


def _course_model(past: Past) -> CourseModel:
    return _once(past, REFERENCE, lambda: fit_course(past.run)[0])


def _without(signal: str, past: Past) -> Served:
    model = _course_model(past)

    def fit() -> dict[str, RankerModel]:
        withouts = [frozenset([each]) for each in SIGNALS]
        rankers = fit_rankers(past.run, class_model=model.classes, text=model.text, withouts=withouts)
        return dict(zip(SIGNALS, rankers, strict=True))

    return Served(past, replace(model, ranker=_once(past, ABLATION, fit)[signal]), terse=True)


def trained_network(past: Past) -> TextModel | None:
    """The network that a method has fitted before this window, if any."""
    model = cast(CourseModel | None, past.shared.get(REFERENCE))
    return model.text if model else cast(TextModel | None, past.shared.get("fusion"))


def _text(branches: Branches | None, past: Past) -> Frozen:
    model = _once(past, branches, lambda: fit_text_model(past.run, Settings(branches=branches))) if branches else None
    index = TextIndex(past.run.domain, model)
    return Frozen(lambda query: index.affinity(query.history))


def _by_history(kind: Callable[..., UserCF | TunedDiffusion], setting: int, past: Past) -> Frozen:
    model = kind(past.histories, len(past.run.domain), setting)
    return Frozen(lambda query: model.scores(query.history))


def _course_order(past: Past) -> Frozen:
    size = len(past.run.domain)
    return Frozen(lambda query: simple.course_order(query.history[-1] if len(query.history) else -1, size))


METHODS: dict[str, Fit] = {
    REFERENCE: lambda past: Served(past, _course_model(past)),
    "Hybrid alone": Hybrid,
    NETWORK: partial(_text, "fusion"),
    "User-CF": partial(_by_history, UserCF, 1),
    "Gram-CF": partial(_by_history, UserCF, 2),
    CNN_ALONE: partial(_text, "cnn"),
    "MDHS": partial(_by_history, TunedDiffusion, 1),
    "UPOD": partial(_by_history, TunedDiffusion, UPOD_CLUSTERS),
    "TBHR": partial(Hybrid, patterns=False),
    "DSHR": partial(Hybrid, trust=False, plain=True),
    TF_IDF: partial(_text, None),
    "Trending": Trending,
    "Course order": _course_order,
}

ABLATIONS: dict[str, Fit] = {ABLATION + signal: partial(_without, signal) for signal in SIGNALS}
