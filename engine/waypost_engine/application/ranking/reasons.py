"""Why a resource is recommended: the strongest signal behind its score that can be shown to be true.

A signal only nominates a reason. Its claim is then checked against the class's history, by counting
distinct other learners where it speaks of them.
"""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np
from numba import njit

from waypost_engine.arrays import Bools, Floats
from waypost_engine.domain import Domain
from waypost_schemas.clock import DAY
from waypost_schemas.reasons import DUE_NOTICE, MIN_CROWD, Reason

from .hints import Hints
from .signals import Reading, Signals
from .signals.sheet import heaviest
from .state import Rows
from .units import LONG_AGO, Longs

RECENTLY = 7 * DAY
FOLLOWS_WITHIN = 3
"""Moments of first opening."""
OFTEN = 0.2
MANY = 0.25
MANY_ANYWAY = 30
ALIKE_PEERS = 20
ALIKE_AFTER = 3
"""Resources that a learner must have opened before anyone can be said to work as they do."""
HABITS_AFTER = 10
SIMILAR_WORDS = 0.3
RATED_WELL = 4
_SOURCES_TRIED = 2


class Explanation:
    """The reasons for one resource. Each method gives its reason if that is true, and else None."""

    def __init__(
        self, domain: Domain, signals: Signals, reading: Reading, hints: Hints, resource: int, nameable: Bools
    ) -> None:
        self._domain, self._signals, self._reading, self._hints = domain, signals, reading, hints
        self._resource, self._nameable, self._query = resource, nameable, reading.query
        self._state = signals.state
        openers = np.flatnonzero(self._state.have_opened(resource))
        self._openers = openers[openers != self._query.slot]

    def best(self) -> Reason:
        """A deadline or a pattern of success comes first, as the learner most needs to know of those."""
        hints, resource = self._hints, self._resource
        share = dict(zip(self._reading.sheet.masses, self._reading.shares[:, resource].tolist(), strict=True))
        trend = max(share["hazard.day"], share["hazard.days"], share["trend.hour"])
        strengths: list[tuple[float, Callable[[], Reason | None]]] = [
            (12, self._due),
            (11, self._success_path),
            (10, self._start_here),
            (2 * max(share["order.after_visit"], share["order.after_opening"], 0.005), self._next_in_order),
            (max(share["sequence.opening_rate"], share["sequence.visit_rate"]) * 1.1, self._often_follows),
            (float(hints.path.common[resource]) * 0.5, self._group_path),
            (trend, self._trending),
            (max(share["alike.days"], share["alike.weeks"]), self._similar_learners),
            (max(share["title.like_last"], share["title.like_recent"]) * 0.7, self._similar_topic),
            (float(hints.trusted.weight[resource]) * 0.2, self._rated_well),
            (float(hints.earlier[resource]) / (1 + len(self._openers)), self._earlier_run),
            (share["trend.ever"] * 0.5, self._popular),
            (0.005, self._same_section),
            (0.002, self._preferred_type),
        ]
        claims = (claim() for _, claim in sorted(strengths, key=lambda pair: -pair[0]))
        return next(filter(None, claims), Reason("not_opened"))

    def _due(self) -> Reason | None:
        left = int(self._hints.until_due[self._resource])
        if not 0 <= left <= DUE_NOTICE:
            return None
        return Reason("due_today") if left <= DAY else Reason("due_soon", {"days": math.ceil(left / DAY)})

    def _success_path(self) -> Reason | None:
        return self._path("success_path") if self._hints.path.successful[self._resource] else None

    def _group_path(self) -> Reason | None:
        has_habits = len(self._query.openings.time) >= HABITS_AFTER and self._hints.in_group
        return self._path("group_path") if has_habits and self._hints.path.common[self._resource] >= OFTEN else None

    def _path(self, code: str) -> Reason | None:
        # A pattern dates from the last training, and some of those who made it may have been erased since.
        crowd = min(self._hints.path.learners[self._resource], len(self._openers))
        after = int(self._hints.path.after[self._resource])
        return self._naming(code, after) if crowd >= MIN_CROWD and after >= 0 else None

    def _start_here(self) -> Reason | None:
        """One resource at most: where most others began, or failing that the first in the course."""
        if len(self._query.openings.time):
            return None
        _, resource, starts, ends = self._state.openings.rows
        others = (ends > starts) & (np.arange(len(starts)) != self._query.slot)
        began = np.bincount(resource[starts[others]], minlength=self._query.size) * self._nameable
        start = began.argmax() if began.max() >= MIN_CROWD else self._nameable.argmax()
        return Reason("start_here") if start == self._resource else None

    def _next_in_order(self) -> Reason | None:
        earlier = np.flatnonzero(self._nameable[: self._resource])
        return self._naming("next_in_order", int(earlier[-1])) if len(earlier) else None

    def _often_follows(self) -> Reason | None:
        if len(self._openers) < MIN_CROWD:
            return None
        for source in self._latest(self._query.last_visit + self._query.recent_openings):
            there = self._state.have_opened(source)
            others = np.count_nonzero(there) - (self._query.slot >= 0 and there[self._query.slot])
            needed, both = max(MIN_CROWD, math.ceil(OFTEN * others)), self._openers[there[self._openers]]
            if _followed(self._state.openings.rows, both, source, self._resource, needed):
                return self._naming("often_follows", source)
        return None

    def _trending(self) -> Reason | None:
        enough = _opened_since(self._state.openings.rows, self._openers, self._resource, self._query.at - RECENTLY)
        return Reason("trending") if enough else None

    def _popular(self) -> Reason | None:
        many = min(MANY * np.count_nonzero(self._state.latest > LONG_AGO), MANY_ANYWAY)
        return Reason("popular") if len(self._openers) >= max(MIN_CROWD, many) else None

    def _similar_learners(self) -> Reason | None:
        """Those with most openings in common with the learner, and no more than half of the class."""
        if len(self._query.openings.time) < ALIKE_AFTER:
            return None
        alike = self._reading.alike[: min(ALIKE_PEERS, np.count_nonzero(self._state.latest > LONG_AGO) // 2)]
        count = np.count_nonzero(self._state.have_opened(self._resource)[alike])
        return Reason("similar_learners") if count >= MIN_CROWD else None

    def _similar_topic(self) -> Reason | None:
        words = self._signals.layout.words
        if not words.informative:
            return None
        similar = words.similarity([self._resource])[0] * (self._query.recent_visits > 0) * self._nameable
        source = int(similar.argmax())
        return self._naming("similar_topic", source) if similar[source] >= SIMILAR_WORDS else None

    def _rated_well(self) -> Reason | None:
        trusted, resource = self._hints.trusted, self._resource
        true = trusted.raters[resource] >= MIN_CROWD and trusted.rating[resource] >= RATED_WELL
        return Reason("rated_well") if true else None

    def _earlier_run(self) -> Reason | None:
        return Reason("earlier_run") if self._hints.earlier[self._resource] > 0 else None

    def _same_section(self) -> Reason | None:
        sections = self._domain.sections
        sources = self._latest(self._query.recent_visits * (sections == sections[self._resource]) * (sections >= 0))
        return self._naming("same_section", sources[0]) if sources else None

    def _preferred_type(self) -> Reason | None:
        """The type must lead both by preference and by the number of resources opened."""
        types, kind = self._domain.types, self._domain.types[self._resource]
        liked, opened = self._hints.type_preference, np.bincount(types, self._query.opened)
        leads = len(liked) > 1 and liked.argmax() == kind and opened[kind] >= max(opened.max(), ALIKE_AFTER)
        name = self._domain.type_names[kind]
        return Reason("preferred_type", {"type": name}) if leads and name else None

    def _naming(self, code: str, source: int) -> Reason | None:
        """Only a resource that the learner has opened, and may still see, is named."""
        allowed = self._nameable[source] and self._query.opened[source]
        return Reason(code, self._domain.named(source)) if allowed else None

    def _latest(self, weights: Floats) -> list[int]:
        latest: list[int] = heaviest(weights * self._nameable)[:_SOURCES_TRIED].tolist()
        return latest


@njit(cache=True)
def _opened_since(rows: Rows, slots: Longs, resource: int, since: int) -> bool:
    """Whether enough of these learners first opened the resource at or after a time."""
    time, resources, starts, ends = rows
    count = 0
    for slot in slots:
        entry = ends[slot] - 1
        while entry >= starts[slot] and time[entry] >= since:
            count += resources[entry] == resource
            entry -= 1
        if count >= MIN_CROWD:
            return True
    return False


@njit(cache=True)
def _followed(rows: Rows, slots: Longs, source: int, resource: int, needed: int) -> bool:
    """Whether enough of these learners, who all opened both, first opened the resource soon after the source."""
    time, resources, starts, ends = rows
    for n in range(len(slots)):
        if not 0 < needed <= len(slots) - n:
            break
        entry, moments = ends[slots[n]] - 1, 0
        while resources[entry] != resource:
            entry -= 1
        while entry > starts[slots[n]] and moments <= FOLLOWS_WITHIN and resources[entry] != source:
            moments += time[entry] != time[entry - 1]
            entry -= 1
        needed -= resources[entry] == source and 0 < moments <= FOLLOWS_WITHIN
    return needed <= 0
