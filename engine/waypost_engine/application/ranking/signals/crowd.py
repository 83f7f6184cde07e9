"""What a set of learners has opened and when: the one walk behind the trend and likeness signals."""

from __future__ import annotations

import numpy as np
from numba import njit

from ..state import ClassState, Rows
from ..units import DAY, GAIN, HOUR, SESSION_GAP, Floats, Longs
from .ages import BINS, bin_of, fading, halving
from .sheet import moment_start

HORIZONS = ("hour", "day", "days", "weeks", "ever")
_DECAYS = np.ascontiguousarray(np.vstack([halving(HOUR, DAY, 4 * DAY, 21 * DAY), fading(120 * DAY)]).T)
_EVER = 4

# The columns that the walk adds up for each resource, after five of openings and five of spent exposure.
_WEIGHT, _POSITION, _COMPANY, _FIRST_EVER, _FIRST_LATELY, _SESSION_START = range(10, 16)

_OPENINGS_READ = 36_000
_VISITS_READ = 10_000
_VISIT_HORIZON = 8 * DAY
_LOGS = np.log1p(np.arange(1024)).astype(np.float32)


class Crowd:
    """The first openings of weighted learners, read in the given order up to a bound on the work."""

    def __init__(self, state: ClassState, slots: Longs, weights: Floats, at: int) -> None:
        self.by_age, sums, self.activity, self.size = _walk(state.openings.rows, slots, weights, state.size, at)
        sums = np.ascontiguousarray(sums.T)
        exposure = np.maximum(self.activity[:, None] - sums[5:10], 0)
        self.hazards: Floats = sums[:5] / (exposure + 0.02 * self.activity[:, None] + 0.3)
        """By horizon: of the moments when a learner opened something and could have opened this, the share who did."""
        self.reach: Floats = 1 - (exposure[2:4] + 0.01) / (self.activity[2:4, None] + 0.01)
        """Over days and over weeks: the share of the active learners who had opened it already."""
        self.count: Floats = self.by_age.sum(axis=0)
        self.position: Floats = sums[_POSITION] / (sums[_WEIGHT] + 1e-6)
        """The mean log of how many resources its openers had opened before."""
        self.company: Floats = sums[_COMPANY] / (sums[_WEIGHT] + 1e-6)
        """The mean log size of the moments in which it is opened."""
        self.first_ever, self.first_lately, self.session_start = sums[_FIRST_EVER:]


@njit(cache=True)
def _walk(rows: Rows, slots: Longs, weights: Floats, size: int, at: int) -> tuple[Floats, Floats, Floats, float]:
    time, resource, starts, ends = rows
    by_age = np.zeros((BINS, size), np.float32)
    sums = np.zeros((size, 16), np.float32)
    activity = np.zeros(5, np.float32)
    term = np.zeros(16, np.float32)
    read, learners = 0, 0.0
    for n in range(len(slots)):
        floor, end, weight = starts[slots[n]], ends[slots[n]], weights[n]
        read += end - floor
        learners += weight
        term[5:10] = 0  # the learner's later moments, at which they could no longer open it
        while end > floor:
            start = moment_start(time, floor, end)
            age = bin_of(at - time[start])
            gain, ever = weight * GAIN[min(end - start, 5)], weight * _DECAYS[age, _EVER]
            for horizon in range(5):
                term[horizon] = gain * _DECAYS[age, horizon]
            term[_WEIGHT] = ever
            term[_POSITION] = ever * _LOGS[min((start + end - 1) // 2 - floor, 1023)]
            term[_COMPANY] = ever * _LOGS[min(end - start - 1, 1023)]
            term[_FIRST_EVER] = term[_EVER] if start == floor else 0
            term[_FIRST_LATELY] = term[3] if start == floor else 0
            term[_SESSION_START] = term[3] if start == floor or time[start] - time[start - 1] >= SESSION_GAP else 0
            for entry in range(start, end):
                r = np.uint32(resource[entry])
                by_age[age, r] += weight
                for column in range(16):
                    sums[r, column] += term[column]
            for horizon in range(5):
                term[5 + horizon] += weight * _DECAYS[age, horizon]
            end = start
        for horizon in range(5):
            activity[horizon] += term[5 + horizon]
        if read > _OPENINGS_READ:
            break
    return by_age, sums, activity, learners


@njit(cache=True)
def visits_by_age(rows: Rows, slots: Longs, size: int, at: int) -> Floats:
    """Age bin by resource: the visits of the last eight days, first openings among them."""
    time, resource, starts, ends = rows
    by_age = np.zeros((BINS, size), np.float32)
    read = 0
    for slot in slots:
        entry = ends[slot] - 1
        while entry >= starts[slot] and at - time[entry] < _VISIT_HORIZON:
            by_age[bin_of(at - time[entry]), resource[entry]] += 1
            entry -= 1
        read += ends[slot] - 1 - entry
        if read > _VISITS_READ:
            break
    return by_age
