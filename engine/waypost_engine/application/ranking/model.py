"""What is stored of a trained ranker, and the default that serves a course without one."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from hashlib import blake2b
from importlib.resources import files

import msgspec
import numpy as np
from msgspec import Struct

from waypost_engine.arrays import Floats, Packed

from .earlier import EarlierRun
from .hints import GUESSES
from .scorer import Scorer

SIGNALS = {
    "trend": "What the class opened, from the last minutes to the whole course",
    "hazard": "The same as a rate among the active learners who had not yet opened it",
    "revisit": "What the class visited lately, returns included",
    "lag": "What the class opened while the learner was away, and what they passed over",
    "alike": "What the most similar learners opened",
    "readiness": "How like the learner's present the moments were at which others opened it",
    "sequence": "Where others went from the learner's latest resources",
    "traffic": "What the class visits before, after and beside the learner's latest resources, returns included",
    "order": "Distance in course order from the learner's latest resources",
    "frontier": "The class's use of the neighbours in course order",
    "taste": "The learner's use of the resource's type and series, against the class's",
    "title": "Titles that share words or numbers with the learner's latest",
    "habit": "The learner's progress, idle time and way of moving through the course",
    "preference": "The learner's preference score for the type",
    "trust": "The trust-weighted rating",
    "pattern": "The patterns of the learner's group",
    "network": "The text network's score",
    "dates": "Due dates and opening dates",
    "section": "The section of the learner's latest resources",
    "earlier": "When an earlier run opened it",
}
"""The families of signals. Any of them can be left out of a ranker, to measure what it adds."""

DEFAULT_FILE = "default.msgpack"


def kept(names: list[str], without: frozenset[str]) -> Floats:
    """One for each signal that stays, zero for each of a family that is left out."""
    return np.array([name.partition(".")[0] not in without for name in names], np.float32)


class DefaultWeights(Struct, frozen=True):
    """The file that `benchmarks.ranking_default` writes."""

    features: list[str]
    contexts: list[str]
    weights: Packed


@dataclass(frozen=True)
class Default:
    features: list[str]
    contexts: list[str]
    scorer: Scorer
    digest: str


@cache
def default() -> Default:
    """The ranker that comes with Waypost, and from which every course's starts."""
    body = files(__package__).joinpath(DEFAULT_FILE).read_bytes()
    stored = msgspec.msgpack.decode(body, type=DefaultWeights)
    scorer = Scorer(len(stored.features), len(stored.contexts), stored.weights.array())
    return Default(stored.features, stored.contexts, scorer, blake2b(body, digest_size=8).hexdigest())


class RankerModel(Struct, frozen=True):
    """Its weights name no resource and no learner, so they outlast any change to the course."""

    weights: Packed | None = None
    """None while there is too little to learn from."""
    basis: str = ""
    """The digest of the default that the weights grew from. With another default they mean nothing."""
    hints: dict[str, float] = {}
    earlier: EarlierRun | None = None
    without: frozenset[str] = frozenset()
    moments: int = 0
    """How many moments of first opening it learned from."""

    @property
    def has_own_weights(self) -> bool:
        return self.weights is not None and self.basis == default().digest

    def scorer(self) -> Scorer:
        if self.weights is None or not self.has_own_weights:
            return default().scorer
        return default().scorer.with_weights(self.weights.array())

    def hint_weights(self) -> Floats:
        weights = np.array([self.hints.get(name, guess) for name, guess in GUESSES.items()], np.float32)
        return weights * kept(list(GUESSES), self.without)
