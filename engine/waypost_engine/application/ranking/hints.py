"""Signals that a course may or may not have: the papers' methods, dates, sections and an earlier run.

The default ranker cannot have learned them, so each adds to the score by a weight of its own. That
weight starts at a modest guess and is fitted on moments that none of these sources has seen.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from waypost_engine.application.text import TextIndex
from waypost_engine.arrays import Floats, Ints
from waypost_engine.domain import Domain
from waypost_engine.events import Timeline
from waypost_engine.learner.analysis import ClassAnalysis, Opinions, PathAdvice, PathIndex, Trusted, preference
from waypost_schemas.clock import DAY

from .earlier import EarlierRun, Precedent
from .signals import Reading
from .state import ClassState

GUESSES = {
    "preference.type": 0.1,
    "trust.rating": 0.05,
    "pattern.common": 0.1,
    "network.affinity": 0.0,
    "dates.due": 1.0,
    "dates.released": 1.0,
    "section.recent": 0.4,
    "earlier.opened": 1.0,
}
SUCCESS_BONUS = 1.5
"""Logits for a step of a pattern that only those who do well follow. Clicks cannot teach this, so it is set."""


@dataclass(frozen=True)
class Hints:
    """For one learner at one moment, by resource."""

    values: Floats
    """One row for each of `GUESSES`."""
    type_preference: Floats
    """By type: the sum of the learner's preference (Eq. 15)."""
    trusted: Trusted
    path: PathAdvice
    in_group: bool
    """Whether `path` is of the learner's group, rather than of the whole class."""
    until_due: Ints
    earlier: Floats


class HintSources:
    """`analysis` places a learner in a group, and `paths` holds the groups' patterns."""

    def __init__(
        self,
        domain: Domain,
        opinions: Opinions,
        analysis: ClassAnalysis,
        paths: PathIndex,
        text: TextIndex | None,
        earlier: EarlierRun | None,
    ) -> None:
        self._domain, self._opinions, self._analysis, self._paths = domain, opinions, analysis, paths
        self._network = text if text and text.has_network else None
        self._earlier = Precedent(earlier, domain) if earlier else None

    def read(self, learner: str, timeline: Timeline, reading: Reading, state: ClassState) -> Hints:
        domain, query = self._domain, reading.query
        at, nothing = query.at, np.zeros(query.size, np.float32)
        liked = np.bincount(domain.types, preference(timeline, query.size))
        opened = np.bincount(domain.types, query.opened)
        mean_liking = (liked.sum() + 1) / (opened.sum() + 1)
        group = self._analysis.group_of(learner, timeline, at)
        trusted, path = self._opinions.predict(learner, timeline), self._paths.advise(group, timeline)
        until_due, since_release = domain.due_for(learner) - at, at - domain.opens
        earlier = self._earlier.now(state, at, query.unopened) if self._earlier else nothing
        # Dates and an earlier class foretell what this class's own openings will show, and give way to them.
        untried = 1 / (1 + reading.sheet.masses["trend.ever"] / 3)
        in_section = np.bincount(domain.sections + 1, query.recent_visits)
        in_section[0] = 0
        values = {
            "preference.type": np.log((liked + mean_liking) / (opened + 1) / mean_liking)[domain.types],
            "trust.rating": np.where(trusted.raters > 0, trusted.rating - 3, 0) * trusted.raters / (trusted.raters + 3),
            "pattern.common": path.common,
            "network.affinity": self._network.affinity(query.openings.resource) if self._network else nothing,
            "dates.due": (until_due >= 0) / (1 + (until_due / (3 * DAY)) ** 2),
            "dates.released": np.where(since_release < 0, -3, 2 * untried / (1 + (since_release / (4 * DAY)) ** 2)),
            "section.recent": in_section[domain.sections + 1],
            "earlier.opened": np.log1p(50 * earlier) * untried,
        }
        rows = np.array([values[name] for name in GUESSES], np.float32)
        return Hints(rows, liked.astype(np.float32), trusted, path, group is not None, until_due, earlier)
