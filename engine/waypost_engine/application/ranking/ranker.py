"""The ranker that serves: a class's live state, a model, and the scores and reasons that they give."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from waypost_engine.application.text import TextIndex
from waypost_engine.arrays import Bools, Floats, Ints
from waypost_engine.domain import Domain
from waypost_engine.events import Timeline, Timelines
from waypost_engine.learner.analysis import ClassAnalysis, Opinions
from waypost_schemas.reasons import Reason

from .hints import SUCCESS_BONUS, HintSources
from .model import RankerModel, default, kept
from .reasons import Explanation
from .signals import Reading, Signals
from .state import ClassState, History

_ORDER_OUTWEIGHS = 3
"""The number of first openings in a class at which the learned score and plain course order count alike."""
_ORDER_BESIDE_PRECEDENT = 0.2
_USUAL_START = 4
"""Logits for a newcomer, on a resource that the whole class began with, however busy the class is elsewhere now."""


@dataclass(frozen=True)
class Ranking:
    """Ask for its reasons before the next refold."""

    scores: Floats
    """One for each candidate, as a logit: a difference of one is about 2.7 times the chance."""
    reason: Callable[[int, Bools], Reason]
    """For a resource's index, and the resources that this learner may see named."""


class Ranker:
    """Without a model it ranks by the default weights. It is not safe to use from two threads at once."""

    def __init__(
        self,
        domain: Domain,
        timelines: Timelines,
        model: RankerModel | None = None,
        analysis: ClassAnalysis | None = None,
        text: TextIndex | None = None,
    ) -> None:
        model = model or RankerModel()
        self._domain, self._state = domain, ClassState(len(domain), timelines)
        self._signals = Signals(domain, self._state, text)
        self._opinions = Opinions(len(domain), timelines)
        analysis = analysis or ClassAnalysis(domain, {}, None)
        self._hints = HintSources(domain, self._opinions, analysis, analysis.paths, text, model.earlier)
        self._scorer, self._hint_weights = model.scorer(), model.hint_weights()
        self._features, self._contexts = (
            kept(default().features, model.without),
            kept(default().contexts, model.without),
        )
        self._usual_start = 0 if "trend" in model.without else _USUAL_START
        self._success_bonus = 0 if "pattern" in model.without else SUCCESS_BONUS

    def refold(self, learner: str, timeline: Timeline) -> None:
        """Replace all that is known of a learner. An empty timeline removes them."""
        self._state.refold(learner, timeline)
        self._opinions.refold(learner, timeline)

    def rank(self, learner: str, timeline: Timeline, at: int, candidates: Ints) -> Ranking:
        """Score resources that the learner has not opened. All that is known of the learner is `timeline`."""
        state = self._state
        if not state.size:
            return Ranking(np.zeros(0, np.float32), lambda resource, nameable: Reason("not_opened"))
        candidates = np.asarray(candidates, np.int64)
        reading = self._signals.read(state.slots.get(learner, -1), History.of(timeline, state.size), at)
        hints = self._hints.read(learner, timeline, reading, state)

        features = reading.features(candidates) * self._features
        scores = self._scorer.score(features[None], (reading.context * self._contexts)[None])[0]
        # No weights were learned on a class that has done next to nothing. The teacher's order is all there is.
        openings = float(reading.sheet.masses["trend.ever"].sum())
        doubt = 1 / (1 + (openings / _ORDER_OUTWEIGHS) ** 2)
        order = _ORDER_BESIDE_PRECEDENT if hints.earlier.any() else 1
        scores = (1 - doubt) * scores + doubt * order * _by_order(reading)[candidates]
        if not len(reading.query.openings.time):
            scores += self._usual_start * reading.share("trend.first_ever")[candidates] ** 2
        added = self._hint_weights @ hints.values + self._success_bonus * hints.path.merit * hints.path.successful

        def reason(resource: int, nameable: Bools) -> Reason:
            return Explanation(self._domain, self._signals, reading, hints, int(resource), nameable).best()

        return Ranking((scores + added[candidates]).astype(np.float32), reason)


def _by_order(reading: Reading) -> Floats:
    """Onward from the learner's place, and otherwise from the start."""
    masses = reading.sheet.masses
    logits: Floats = np.log(masses["order.after_openings"] + 0.1 * np.sqrt(masses["order.from_start"]))
    return logits
