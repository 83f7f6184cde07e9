"""When an earlier class opened each resource: what places a resource before this class has used it."""

from __future__ import annotations

from collections import Counter

import numpy as np
from msgspec import Struct

from waypost_engine.arrays import Packed
from waypost_engine.domain import Domain, Run
from waypost_schemas.reasons import MIN_CROWD

from .state import ClassState
from .units import DAY, Floats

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
        shares /= max(np.count_nonzero(ends > starts), 1)
        return cls(domain.ids, [resource.title for resource in domain.resources], Packed.of(shares.astype(np.float16)))

    def for_domain(self, domain: Domain) -> Floats:
        """Week by today's resource, matched by id, by the original of a copy, or by a title that no other has."""
        rows = {iri: row for row, iri in enumerate(self.ids)}
        repeats = Counter(self.titles)
        by_title = {title: row for row, title in enumerate(self.titles) if title and repeats[title] == 1}
        matched = [
            rows.get(resource.id, rows.get(resource.copied_from or "", by_title.get(resource.title, -1)))
            for resource in domain.resources
        ]
        shares = np.pad(self.shares.array().astype(np.float32), ((0, 1), (0, 1)))
        return np.ascontiguousarray(shares[matched].T)
