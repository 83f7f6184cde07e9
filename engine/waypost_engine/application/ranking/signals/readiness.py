"""Whether the learner is ready for a resource: how far they are from where its openers stood when they opened it."""

from __future__ import annotations

import math

import numpy as np
from numba import njit

from waypost_engine.arrays import Bools, Floats
from waypost_schemas.clock import DAY

from ..state import Rows
from ..units import GAIN, Longs
from .ages import AGES, bin_of, fading
from .sheet import Query, Sheet, resource_at

_OPENINGS_BACK = 128
_OPENINGS_READ = 14_000
_DAYS, _WEEKS = fading(2 * DAY) ** 2, fading(20 * DAY)
_LOG_DAYS = np.log1p(AGES / DAY).astype(np.float32)
_FIRST_GAP = 3.0
"""The log of the days taken to have passed before a learner's first opening."""

_RATES = ("same_place_days", "same_place_weeks", "same_gap", "nothing_missing")
_MEANS = ("previous_opened", "missing", "shared", "gap", "together_opened")


def write_readiness(sheet: Sheet, query: Query, rows: Rows, slots: Longs, weights: Floats) -> None:
    """Fill in the family `readiness`, from these weighted peers."""
    time = query.openings.time
    gap = float(_LOG_DAYS[bin_of(query.at - int(time[-1]))]) if len(time) else _FIRST_GAP
    found = _compare(rows, slots, weights, query.opened, query.recent_openings, query.at, gap)
    sheet.masses |= {f"readiness.{name}": found[row] for row, name in enumerate(_RATES)}
    sheet.traits |= {f"readiness.{name}": found[row] for row, name in enumerate(_MEANS, len(_RATES))}


@njit(cache=True, error_model="numpy")
def _compare(
    rows: Rows, slots: Longs, weights: Floats, opened: Bools, recent: Floats, at: int, own_gap: float
) -> Floats:
    """Walk each peer's openings, weighing each moment by how like the learner's present it was.

    `missing` counts what the peer had lately opened and the learner has not; `shared` is how much of
    the learner's recent openings the peer had made. The rows returned are `_RATES`, then `_MEANS`.
    """
    time, resource, starts, ends = rows
    sums = np.zeros((len(opened), 14), np.float32)  # votes, spent exposure, weight, means
    exposure, passed, kernel = np.zeros(4), np.zeros(4), np.zeros(4)
    read = 0
    for n in range(len(slots)):
        floor, top = starts[slots[n]], ends[slots[n]]
        start = max(floor, top - _OPENINGS_BACK)
        read += top - start
        missing, shared, previous = 0.0, 0.0, 1.0
        for entry in range(floor, start):
            shared += recent[resource_at(resource, entry)]
        passed[:] = 0
        while start < top:
            when, end, new, gained = time[np.uint64(start)], start, 0, 0.0
            while end < top and time[np.uint64(end)] == when:
                new += not opened[resource_at(resource, end)]
                gained += recent[resource_at(resource, end)]
                end += 1
            age = bin_of(at - when)
            gap = _LOG_DAYS[bin_of(when - time[np.uint64(start - 1)])] if start > floor else _FIRST_GAP
            days, weeks = weights[n] * _DAYS[age], weights[n] * _WEEKS[age]
            ready = 1 / (1 + missing) ** 2
            here = ready * (0.54 + 0.46 * shared) ** 4
            kernel[0], kernel[1], kernel[3] = here * days, here * weeks, ready * weeks
            kernel[2] = days / (1 + 4 * (gap - own_gap) ** 2)
            for k in range(4):
                passed[k] += kernel[k]
            mine = 1 - new / (end - start)
            if new:
                gain, lacking = GAIN[min(end - start, 5)], math.sqrt(missing) * 0.7
                for entry in range(start, end):
                    r = resource_at(resource, entry)
                    if not opened[r]:
                        for k in range(4):
                            sums[r, k] += kernel[k] * gain
                            sums[r, 4 + k] -= passed[k]
                        for k, value in enumerate((1.0, 2 * previous, lacking, 2 * shared, 1.0 * gap, 2 * mine)):
                            sums[r, 8 + k] += weeks * value
            missing, shared, previous, start = 0.6 * missing + new, shared + gained, mine, end
        for entry in range(floor, top):
            r = resource_at(resource, entry)
            if not opened[r]:
                for k in range(4):
                    sums[r, 4 + k] += passed[k]
        for k in range(4):
            exposure[k] += passed[k]
        if read > _OPENINGS_READ:
            break
    found = np.empty((9, len(opened)), np.float32)
    for s in range(len(opened)):
        for k in range(4):
            found[k, s] = sums[s, k] / (max(exposure[k] - sums[s, 4 + k], 0) + 0.03 * exposure[k] + 1e-3)
        for k in range(5):
            found[4 + k, s] = sums[s, 9 + k] / (sums[s, 8] + 0.02)
    return found
