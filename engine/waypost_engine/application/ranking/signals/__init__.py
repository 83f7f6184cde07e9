"""The signals of one learner at one moment. Training and serving both get them from `Signals.read`."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from waypost_engine.application.text import TextIndex
from waypost_engine.arrays import Floats
from waypost_engine.domain import Domain

from ..state import ClassState, History
from ..units import Longs
from .habits import write_habits
from .layout import Layout
from .peers import write_peers
from .sheet import Query, Sheet
from .traffic import write_traffic
from .trends import Trends

__all__ = ["Query", "Reading", "Sheet", "Signals"]

_SHARE_RESOLUTION = 500
_SHRINKAGE = 0.01
_CLOCK_STEP = 20_000
"""Milliseconds. The class's trends are aged in such steps, so that close requests share them."""


@dataclass(frozen=True)
class Reading:
    """The signals as the scorer takes them, and what they were made from."""

    query: Query
    sheet: Sheet
    alike: Longs
    """The slots of the most similar learners, best first."""
    shares: Floats
    """Mass by resource: its share among what the learner has not opened."""
    context: Floats

    def share(self, mass: str) -> Floats:
        shares: Floats = self.shares[list(self.sheet.masses).index(mass)]
        return shares

    def features(self, resources: Longs) -> Floats:
        """Resource by signal."""
        masses = np.log1p(self.shares.take(resources, axis=1) * _SHARE_RESOLUTION) / 3
        traits = np.array(list(self.sheet.traits.values()), np.float32).take(resources, axis=1)
        return np.concatenate([masses, traits]).T

    @property
    def feature_names(self) -> list[str]:
        return [*(f"{name}.share" for name in self.sheet.masses), *self.sheet.traits]

    @property
    def context_names(self) -> list[str]:
        return [*(f"{name}.total" for name in self.sheet.masses), *self.sheet.context]


class Signals:
    """Reads a class's state. It sees what the state holds and the history that it is handed, no more."""

    def __init__(self, domain: Domain, state: ClassState, text: TextIndex | None = None) -> None:
        self.state, self.layout = state, Layout(domain, text or TextIndex(domain))
        self._trends: Trends | None = None

    def read(self, slot: int, history: History, at: int) -> Reading:
        """The signals for the learner in a slot, which is -1 for one whom the state does not know."""
        clock = -(-at // _CLOCK_STEP) * _CLOCK_STEP
        self._trends = self._trends.renewed(self.state, clock) if self._trends else Trends(self.state, clock)
        trends, sheet = self._trends, Sheet()
        query = Query(slot, history, at, self.state.size)
        trends.write(sheet, query)
        alike = write_peers(sheet, query, self.state, trends)
        self.layout.write(sheet, query, trends)
        write_habits(sheet, query, self.layout, trends)
        write_traffic(sheet, query, self.state.visits.rows, trends)

        masses = np.array(list(sheet.masses.values()), np.float32)
        masses *= query.unopened
        totals = masses.sum(axis=1)
        masses /= totals[:, None] + _SHRINKAGE
        context = np.concatenate([np.log1p(totals * 10) / 4, list(sheet.context.values())], dtype=np.float32)
        return Reading(query, sheet, alike, masses, context)
