"""Where the class is now, and where this learner stands against it."""

from __future__ import annotations

import math

import numpy as np
from numba import njit

from waypost_engine.arrays import Floats
from waypost_schemas.clock import DAY, HOUR, MINUTE

from ..state import ClassState
from ..units import LONG_AGO, Longs
from .ages import AGES, BINS, bin_of, fading, halving
from .crowd import HORIZONS, Crowd, visits_by_age
from .sheet import Query, Sheet, signed_log

_PANEL = 3000
_OPENED_WITHIN = {
    "minutes": halving(4 * MINUTE),
    "hour": halving(40 * MINUTE),
    "hours": halving(6 * HOUR),
    "day": halving(DAY),
    "days": halving(4 * DAY),
    "weeks": halving(21 * DAY),
    "latest": fading(2 * HOUR) ** 2 * 100,
    "yesterday": AGES < 1.5 * DAY,
    "week_ago": np.exp(-(((AGES / DAY - 6.7) / 1.0) ** 2)),
}
_OPENING_DECAYS = np.vstack(list(_OPENED_WITHIN.values())).astype(np.float32)
_VISITED_WITHIN = ("minutes", "day", "week")
_VISIT_DECAYS = halving(10 * MINUTE, DAY, 7 * DAY)
_DAYS = (AGES / DAY).astype(np.float32)


class Trends:
    """The part that is the same for every learner, from those who opened something most lately."""

    def __init__(self, state: ClassState, at: int) -> None:
        idle = np.clip((at - state.latest) // MINUTE, 0, 2**22 - 2)
        self.at, self.openings_version, self.visits_version = at, state.openings_version, state.visits_version
        self.panel = panel = state.best(np.where(state.latest > LONG_AGO, 2**22 - 1 - idle, 0), _PANEL)
        """The slots of the learners who are read, the latest to open something first."""
        self.crowd = crowd = Crowd(state, panel, np.ones(len(panel), np.float32), at)
        self.opened = dict(zip(_OPENED_WITHIN, _OPENING_DECAYS @ crowd.by_age, strict=True))
        self.visited = self._count_visits(state)
        self.known = crowd.count > 0
        self.share: Floats = crowd.count / np.float32(crowd.size + 1)
        self.rarity: Floats = 1 / np.sqrt(crowd.count + 2)
        self.newest, self.oldest, self.median = _landmarks(crowd.by_age, crowd.count)
        self.order = np.argsort(-self.median, kind="stable")
        """The resources in the order that the class went through them, and each one's place in it."""
        self.place = np.empty_like(self.order)
        self.place[self.order] = np.arange(state.size)

    def renewed(self, state: ClassState, at: int) -> Trends:
        """The same as new trends. Most statements open nothing, and then the costly part stands."""
        if (at, state.openings_version) != (self.at, self.openings_version):
            return Trends(state, at)
        if state.visits_version != self.visits_version:
            self.visited, self.visits_version = self._count_visits(state), state.visits_version
        return self

    def _count_visits(self, state: ClassState) -> Floats:
        return _VISIT_DECAYS @ visits_by_age(state.visits.rows, self.panel, state.size, self.at)

    def write(self, sheet: Sheet, query: Query) -> None:
        """Fill in the families `trend`, `hazard`, `revisit` and `lag`."""
        crowd, masses, traits = self.crowd, sheet.masses, sheet.traits
        masses |= {f"trend.{name}": counts for name, counts in self.opened.items()}
        masses |= {f"hazard.{name}": rates for name, rates in zip(HORIZONS, crowd.hazards, strict=True)}
        masses |= {f"revisit.{name}": counts for name, counts in zip(_VISITED_WITHIN, self.visited, strict=True)}
        masses["trend.ever"] = crowd.count
        masses["trend.first_ever"] = crowd.first_ever
        masses["trend.first_lately"] = crowd.first_lately
        masses["trend.session_start"] = crowd.session_start
        traits["trend.known"] = self.known
        traits["trend.count"] = np.log1p(crowd.count) / 3
        traits["trend.share"] = self.share * 2
        traits["trend.newest"] = np.log1p(self.newest * 24) / 4
        traits["trend.oldest"] = np.log1p(self.oldest) / 3
        traits["trend.median"] = np.log1p(self.median) / 3
        traits["trend.company"] = crowd.company
        traits["hazard.reach_days"], traits["hazard.reach_weeks"] = crowd.reach * 2
        traits["hazard.level"] = np.log1p(crowd.hazards[2] * 100) / 2
        traits["hazard.level_day"] = np.log1p(crowd.hazards[1] * 30)
        rates = np.log(crowd.hazards[1:4] + 0.003)
        traits["hazard.rising_day"], traits["hazard.rising_days"] = rates[:2] - rates[1:]
        masses["hazard.yesterday"] = self.opened["yesterday"] / (1.05 - crowd.reach[0])
        traits["trend.now"] = np.log1p(self.opened["minutes"] * 3)
        traits["trend.this_hour"] = np.log1p(self.opened["hour"])
        traits["revisit.now"] = np.log1p(self.visited[0])
        traits["revisit.ratio"] = np.log((self.visited[2] + 1) / (self.opened["days"] + 1)) / 2
        lately = self.opened["days"]
        sheet.context["trend.focus"] = 3 * math.sqrt(lately @ lately) / (float(lately.sum()) + 1)
        sheet.context["trend.freshest"] = math.log1p(self.oldest[self.known].min(initial=100)) / 2
        sheet.context["trend.reached"] = 2 * np.count_nonzero(self.known) / len(self.known)
        sheet.context["trend.class"] = math.log1p(crowd.size) / 4
        for name, activity in zip(HORIZONS[:4], crowd.activity.tolist(), strict=False):
            sheet.context[f"trend.activity_{name}"] = math.log1p(activity) / 3
        self._write_lag(sheet, query)

    def _write_lag(self, sheet: Sheet, query: Query) -> None:
        """A resource that the class opened while the learner was away is ahead of them; else they skipped it."""
        crowd, masses, traits = self.crowd, sheet.masses, sheet.traits
        since_opening = _moments_since(query.openings.time, query.at)
        since_visit = _moments_since(query.visits.time, query.at)
        kernels = np.array(
            [since_visit == 0, since_opening == 0, 0.6**since_opening, np.log1p(since_opening)], np.float32
        )
        away, missed, pending, passed = kernels @ crowd.by_age
        masses["lag.while_away"] = away
        masses["lag.since_opening"] = missed
        masses["lag.pending"] = pending
        traits["lag.pending_share"] = 2 * pending / (crowd.count + 0.5)
        traits["lag.passed_over"] = passed / (crowd.count + 0.5) / 2

        weights = query.recent_openings * self.known
        total = float(weights.sum()) + 1e-6
        here = float(weights @ self.median) / total
        last = float(query.last_opening @ self.median)
        ahead = (here - self.median) * self.known
        traits["lag.ahead"] = signed_log(ahead / 2) / 2
        traits["lag.ahead_of_last"] = signed_log((last - self.median) * self.known) / 2
        masses["lag.abreast"] = self.share / (1 + (ahead / 4) ** 2)
        traits["lag.position"] = (crowd.position - np.float32(math.log1p(len(query.openings.time)))) * self.known
        sheet.context["lag.behind"] = math.log1p(here) / 3
        sheet.context["lag.last_behind"] = math.log1p(last) / 3
        sheet.context["lag.conformity"] = 2 * float(weights @ self.share) / total
        lately = self.opened["days"]
        sheet.context["lag.caught_up"] = 2 * float(lately @ query.opened) / (float(lately.sum()) + 0.1)


@njit(cache=True)
def _landmarks(by_age: Floats, count: Floats) -> Floats:
    """For each resource, the age in days of its newest, oldest and middle opening. Zero if it has none."""
    size = len(count)
    ages = np.zeros((3, size), np.float32)
    seen = np.zeros(size, np.float32)
    for age in range(BINS):
        for r in range(size):
            here = by_age[age, r]
            ages[0, r] = _DAYS[age] if here > 0 and seen[r] == 0 else ages[0, r]
            ages[1, r] = _DAYS[age] if here > 0 else ages[1, r]
            # The mean of the middle half is as robust as the median, and smoother than the bins.
            inside = min(seen[r] + here, np.float32(0.75) * count[r]) - max(seen[r], np.float32(0.25) * count[r])
            ages[2, r] += max(inside, np.float32(0)) * _DAYS[age]
            seen[r] += here
    for r in range(size):
        ages[2, r] *= 2 / max(count[r], 1)
    return ages


@njit(cache=True)
def _moments_since(time: Longs, at: int) -> Floats:
    """By age bin: how many of these moments came later. Those within the bin count half."""
    moments = np.zeros(BINS, np.float32)
    for entry in range(len(time)):
        if entry == 0 or time[entry] != time[entry - 1]:
            moments[bin_of(at - time[entry])] += 1
    later = np.float32(0)
    for age in range(BINS):
        later, moments[age] = later + moments[age], later + moments[age] / 2
    return moments
