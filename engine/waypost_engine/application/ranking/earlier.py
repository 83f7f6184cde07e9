"""When an earlier class opened each resource: what places a resource before this class has used it."""

from __future__ import annotations

from collections import Counter

import numpy as np
from msgspec import Struct

from waypost_engine.arrays import Floats, Packed
from waypost_engine.domain import Domain, Run
from waypost_schemas.clock import DAY
from waypost_schemas.reasons import MIN_CROWD

from .state import ClassState

_WEEK = 7 * DAY
_WEEKS = 104


def week_of(state: ClassState, at: int) -> float:
    """Weeks since the class began, which is when half of those who have come had opened something.

    Declared start dates are no guide: a course that is reset or copied often keeps its old one.
    """
    time, _, starts, ends = state.openings.rows
    arrivals = time[starts[ends > starts]]
    return (at - float(np.median(arrivals))) / _WEEK if len(arrivals) else 0


class EarlierRun(Struct, frozen=True):
    """It holds only figures that rest on at least five learners."""

    ids: list[str]
    titles: list[str]
    shares: Packed
    """Resource by week: the share of the class who first opened it then, or in the week before or after."""
    places: Packed
    """By resource: how many others its openers had opened before, on average."""

    @classmethod
    def of(cls, run: Run) -> EarlierRun:
        domain, state = run.domain, ClassState(len(run.domain), run.timelines)
        time, resource, starts, ends = state.openings.rows
        count = int((ends - starts).sum())
        weeks = np.maximum(np.rint(time[:count] / _WEEK + week_of(state, 0)), 0).astype(np.int64)
        kept = weeks < _WEEKS
        opened = np.zeros((len(domain), int(weeks[kept].max(initial=0)) + 3))
        np.add.at(opened, (resource[:count][kept], weeks[kept] + 1), 1)
        before, during, after = opened[:, :-2], opened[:, 1:-1], opened[:, 2:]
        shares = (during + 0.3 * (before + after)) * (before + during + after >= MIN_CROWD)
        shares /= max(int((ends > starts).sum()), 1)
        place = np.arange(count) - np.repeat(starts, ends - starts)
        openers = np.bincount(resource[:count], minlength=len(domain))
        places = np.bincount(resource[:count], place, len(domain)) / np.maximum(openers, 1) * (openers >= MIN_CROWD)
        titles = [entry.title for entry in domain.resources]
        return cls(domain.ids, titles, Packed.of(shares.astype(np.float16)), Packed.of(places.astype(np.float32)))


class Precedent:
    """An earlier run by today's resources: matched by id, by the original of a copy, or by a title no other has."""

    def __init__(self, earlier: EarlierRun, domain: Domain) -> None:
        rows = {iri: row for row, iri in enumerate(earlier.ids)}
        repeats = Counter(earlier.titles)
        by_title = {title: row for row, title in enumerate(earlier.titles) if title and repeats[title] == 1}
        matched = [
            rows.get(resource.id, rows.get(resource.copied_from or "", by_title.get(resource.title, -1)))
            for resource in domain.resources
        ]
        self._by_week = np.pad(earlier.shares.array().astype(np.float32), ((0, 1), (0, 1)))[matched].T.copy()
        self._order = np.argsort(np.append(earlier.places.array(), 0)[matched], kind="stable")

    def now(self, state: ClassState, at: int, unopened: Floats) -> Floats:
        """The earlier class's share at this stage, less for what they opened after things still waiting."""
        shares = self._by_week[min(max(round(week_of(state, at)), 0), len(self._by_week) - 1)] * unopened
        shares[self._order] /= 1 + np.cumsum(shares[self._order]) - shares[self._order]
        return np.asarray(shares, np.float32)
