"""What the signal families are given, and the sheet that they fill in."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from numba import njit

from waypost_engine.arrays import Bools, Floats
from waypost_engine.monitor.sessions import IDLE_LIMIT

from ..state import History, Trail
from ..units import Indices, Longs

_RECENT_MOMENTS = 8
_RECENT_DECAY = 0.65


@dataclass
class Sheet:
    """Raw signals by `family.name`.

    A *mass* is evidence spread over the resources, such as a count: the ranker sees each candidate's
    share of it, and its total. A *trait* describes a resource for this learner, on a scale of about
    one. *Context* describes the moment, and so can only change how the others are weighed.
    """

    masses: dict[str, Floats] = field(default_factory=dict)
    traits: dict[str, Floats | Bools] = field(default_factory=dict)
    context: dict[str, float] = field(default_factory=dict)


class Query:
    """One learner at one moment. Their place in the course is given as weights over the resources."""

    def __init__(self, slot: int, history: History, at: int, size: int) -> None:
        self.slot, self.at, self.size = slot, at, size
        self.visits, self.openings = history
        self.opened: Bools = np.zeros(size, np.bool_)
        self.opened[self.openings.resource] = True
        self.unopened: Floats = (~self.opened).astype(np.float32)
        self.last_visit = _latest(self.visits, size, 1)
        self.last_opening = _latest(self.openings, size, 1)
        self.recent_visits = _latest(self.visits, size, _RECENT_MOMENTS)
        self.recent_openings = _latest(self.openings, size, _RECENT_MOMENTS)
        self.in_session = len(self.visits.time) > 0 and at - self.visits.time[-1] < IDLE_LIMIT


@njit(cache=True)
def _latest(trail: Trail, size: int, moments: int) -> Floats:
    """Weights that sum to one, or to none, over the resources of the latest moments."""
    weights = np.zeros(size, np.float32)
    end, total, weight = len(trail.time), 0.0, 1.0
    for _ in range(moments):
        if end == 0:
            break
        start = moment_start(trail.time, 0, end)
        for entry in range(start, end):
            weights[trail.resource[entry]] += weight / np.sqrt(end - start)
        total += weight * np.sqrt(end - start)
        end, weight = start, weight * _RECENT_DECAY
    if total:
        weights /= np.float32(total)
    return weights


@njit(cache=True, inline="always")
def moment_start(time: Longs, floor: int, end: int) -> int:
    """Where the moment that ends at `end` begins."""
    start = end - 1
    while start > floor and time[np.uint64(start - 1)] == time[np.uint64(end - 1)]:
        start -= 1
    return start


@njit(cache=True, inline="always")
def resource_at(resource: Indices, entry: int) -> np.uint32:
    """Unsigned indices spare a compiled loop its tests for negative ones."""
    return np.uint32(resource[np.uint64(entry)])


def heaviest(weights: Floats) -> Longs:
    """The resources that have any weight, the heaviest first."""
    resources = weights.nonzero()[0]
    return resources[(-weights[resources]).argsort(kind="stable")]


def signed_log(values: Floats) -> Floats:
    """A scale that is linear near zero and logarithmic on either side."""
    return np.arcsinh(values, dtype=np.float32)
