"""What a set of learners has opened and when: the one walk behind the trend and likeness signals."""

from __future__ import annotations

import numpy as np
from numba import njit

from waypost_engine.arrays import Floats
from waypost_engine.monitor.sessions import IDLE_LIMIT
from waypost_schemas.clock import DAY, HOUR

from ..state import ClassState, Rows
from ..units import GAIN, Longs
from .ages import BINS, bin_of, fading, halving
from .sheet import moment_start, resource_at

HORIZONS = ("hour", "day", "days", "weeks", "ever")
_DECAYS = np.ascontiguousarray(np.vstack([halving(HOUR, DAY, 4 * DAY, 21 * DAY), fading(120 * DAY)]).T)

# The columns that the walk adds up for each resource, after five of spent exposure.
_POSITION, _COMPANY, _FIRST_EVER, _FIRST_LATELY, _SESSION_START = range(5, 10)

_MOMENTS_READ = 16_000
_OPENINGS_READ = 36_000
_VISITS_READ = 10_000
_VISIT_HORIZON = 8 * DAY
_LOGS = np.log1p(np.arange(1024)).astype(np.float32)


class Crowd:
    """The first openings of weighted learners, read in the given order up to a bound on the work."""

    def __init__(self, state: ClassState, slots: Longs, weights: Floats, at: int) -> None:
        (self.by_age, gains), sums, self.activity, self.size = _walk(
            state.openings.rows, slots, weights, state.size, at
        )
        sums = np.ascontiguousarray(sums.T)
        exposure = np.maximum(self.activity[:, None] - sums[:5], 0)
        weight = _DECAYS[:, -1] @ self.by_age + 1e-6
        self.hazards: Floats = _DECAYS.T @ gains / (exposure + 0.02 * self.activity[:, None] + 0.3)
        """By horizon: of the moments when a learner opened something and could have opened this, the share who did."""
        self.reach: Floats = 1 - (exposure[2:4] + 0.01) / (self.activity[2:4, None] + 0.01)
        """Over days and over weeks: the share of the active learners who had opened it already."""
        self.count: Floats = self.by_age.sum(axis=0)
        self.position: Floats = sums[_POSITION] / weight
        """The mean log of how many resources its openers had opened before."""
        self.company: Floats = sums[_COMPANY] / weight
        """The mean log size of the moments in which it is opened."""
        self.first_ever, self.first_lately, self.session_start = sums[_FIRST_EVER:]


@njit(cache=True)
def _walk(rows: Rows, slots: Longs, weights: Floats, size: int, at: int) -> tuple[Floats, Floats, Floats, float]:
    """This is the hottest loop in serving, so it keeps to scalars and leaves the decays to a matrix product."""
    time, resource, starts, ends = rows
    by_age = np.zeros((2, BINS, size), np.float32)
    sums = np.zeros((size, 10), np.float32)
    activity = np.zeros(5, np.float32)
    read, moments, learners = 0, 0, 0.0
    for n in range(len(slots)):
        floor, end, weight = starts[slots[n]], ends[slots[n]], weights[n]
        read += end - floor
        learners += weight
        # By horizon: the learner's later moments, at which they could no longer open it.
        hour = day = days = weeks = ever = np.float32(0)
        while end > floor:
            start = moment_start(time, floor, end)
            age = bin_of(at - time[np.uint64(start)])
            gain = weight * GAIN[np.uint64(min(end - start, 5))]
            recently, lasting = weight * _DECAYS[age, 3], weight * _DECAYS[age, 4]
            position = lasting * _LOGS[np.uint64(min(((start + end - 1) >> 1) - floor, 1023))]
            company = lasting * _LOGS[np.uint64(min(end - start - 1, 1023))]
            rested = start == floor or time[np.uint64(start)] - time[np.uint64(start - 1)] >= IDLE_LIMIT
            for entry in range(start, end):
                r = resource_at(resource, entry)
                by_age[0, age, r] += weight
                by_age[1, age, r] += gain
                sums[r, 0] += hour
                sums[r, 1] += day
                sums[r, 2] += days
                sums[r, 3] += weeks
                sums[r, 4] += ever
                sums[r, _POSITION] += position
                sums[r, _COMPANY] += company
                sums[r, _SESSION_START] += gain * _DECAYS[age, 3] * np.float32(rested)
                if start == floor:
                    sums[r, _FIRST_EVER] += gain * _DECAYS[age, 4]
                    sums[r, _FIRST_LATELY] += gain * _DECAYS[age, 3]
            hour += weight * _DECAYS[age, 0]
            day += weight * _DECAYS[age, 1]
            days += weight * _DECAYS[age, 2]
            weeks, ever, end, moments = weeks + recently, ever + lasting, start, moments + 1
        for horizon, total in enumerate((hour, day, days, weeks, ever)):
            activity[horizon] += total
        if read > _OPENINGS_READ or moments > _MOMENTS_READ:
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
            by_age[bin_of(at - time[np.uint64(entry)]), resource_at(resource, entry)] += np.float32(1)
            entry -= 1
        read += ends[slot] - 1 - entry
        if read > _VISITS_READ:
            break
    return by_age
