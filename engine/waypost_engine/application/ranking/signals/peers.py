"""What the learners most like this one opened, and where those who stood here went next."""

from __future__ import annotations

import numpy as np
from numba import njit

from waypost_engine.arrays import Bools, Floats
from waypost_engine.monitor.sessions import IDLE_LIMIT
from waypost_schemas.clock import DAY

from ..state import ClassState, Rows, pack
from ..units import GAIN, LONG_AGO, Bits, Longs
from .ages import bin_of, fading
from .crowd import Crowd
from .readiness import write_readiness
from .sheet import Query, Sheet, heaviest, moment_start, resource_at
from .trends import Trends

_ALIKE = 64
_COMPARED = 256
_FOLLOWED = 80
_VISITS_BACK = 128
_MOST_SOURCES = 16
_MERIT_STEPS = 2**21
_LATELY = fading(3 * DAY)
_PRESENT = fading(14 * DAY)


def write_peers(sheet: Sheet, query: Query, state: ClassState, trends: Trends) -> Longs:
    """Fill in the families `alike`, `readiness` and `sequence`, and return the slots of the most similar learners."""
    presence = _presence(state.latest, query.at, query.slot)
    differing = _count(state.opened ^ pack(query.openings.resource, state.size)[:, None])
    union = (_count(state.opened) + len(query.openings.time) + differing) / 2
    likeness = (1 - (differing + 1) / (union + 1)).astype(np.float32)

    alike = _best(state, likeness * presence**0.125, _ALIKE)
    crowd = Crowd(state, alike, _relative(likeness[alike]) ** 4, query.at)
    sheet.masses["alike.opened"] = crowd.count
    sheet.masses["alike.days"], sheet.masses["alike.weeks"], sheet.masses["alike.ever"] = crowd.hazards[2:]
    sheet.traits["alike.surplus"] = 3 * (crowd.count + trends.share) / np.float32(crowd.size + 1) - 3 * trends.share
    sheet.context["alike.best"] = 2 * float(likeness[alike[0]]) if len(alike) else 0

    peers = _best(state, presence * (0.1 + likeness), _COMPARED)
    write_readiness(sheet, query, state.openings.rows, peers, _relative(0.1 + likeness[peers]) ** 2)

    for name, sources, rows, depth in (
        ("opening", query.last_opening, state.openings.rows, state.size),
        ("recent", query.recent_openings, state.openings.rows, state.size),
        ("visit", query.last_visit, state.visits.rows, _VISITS_BACK),
    ):
        sources = _strongest(sources * trends.rarity)
        overlap = _overlap(state.opened, sources)
        weights = (0.1 + likeness) * np.sqrt(overlap)
        followed = _best(state, weights * np.sqrt(overlap * presence), _FOLLOWED // (2 if name == "visit" else 1))
        votes = _follow(
            rows, followed, _relative(weights[followed]), sources, query.opened, depth, query.at, query.in_session
        )
        for kind, mass in zip(("next", "next_lately", "soon", "beside", "rate", "rate_lately"), votes, strict=True):
            sheet.masses[f"sequence.{name}_{kind}"] = mass
    return alike


def _count(bits: Bits) -> Floats:
    counts: Floats = np.bitwise_count(bits).sum(axis=0, dtype=np.float32)
    return counts


def _best(state: ClassState, merit: Floats, count: int) -> Longs:
    return state.best(np.ceil(_relative(merit) * _MERIT_STEPS).astype(np.int64), count)


def _relative(values: Floats) -> Floats:
    relative: Floats = values / values.max(initial=1e-30)
    return relative


def _strongest(sources: Floats) -> Floats:
    sources[heaviest(sources)[_MOST_SOURCES:]] = 0
    return sources / np.float32(sources.sum() + 1e-30)


@njit(cache=True)
def _presence(latest: Longs, at: int, own: int) -> Floats:
    """By slot: how lately the learner opened something. Zero for the learner who asks."""
    presence = np.empty(len(latest), np.float32)
    for slot in range(len(latest)):
        presence[slot] = _PRESENT[bin_of(at - latest[slot])] if slot != own and latest[slot] > LONG_AGO else 0
    return presence


@njit(cache=True)
def _overlap(opened: Bits, sources: Floats) -> Floats:
    """By slot: the weight of the sources that the learner has opened."""
    overlap = np.zeros(opened.shape[1], np.float32)
    for r in range(len(sources)):
        if sources[r] > 0:
            words, bit, weight = opened[r >> 6], np.uint64(1) << np.uint64(r & 63), sources[r]
            for slot in range(len(overlap)):
                overlap[slot] += weight if words[slot] & bit else np.float32(0)
    return overlap


@njit(cache=True)
def _follow(
    rows: Rows, slots: Longs, weights: Floats, sources: Floats, opened: Bools, depth: int, at: int, in_session: bool
) -> Floats:
    """Votes for what peers opened around the sources, passing over what this learner has opened already.

    A source charges the peer's trail, and each moment that holds something new draws on the charge.
    The rates divide the votes by the charge of those who could still have opened the resource.
    """
    time, resource, starts, ends = rows
    votes = np.zeros((6, len(sources)), np.float32)
    spent = np.zeros((2, len(sources)), np.float32)
    charged = charged_lately = 0.0
    for n in range(len(slots)):
        top, weight = ends[slots[n]], weights[n]
        floor = max(starts[slots[n]], top - depth)
        earliest, end, total, total_lately, behind = top, top, 0.0, 0.0, 0.0
        while end > floor:
            start = moment_start(time, floor, end)
            charge, new = 0.0, False
            for entry in range(start, end):
                charge += weight * sources[resource_at(resource, entry)]
            if charge > 0:
                earliest, behind, total = start, behind + charge, total + charge
                total_lately += charge * _LATELY[bin_of(at - time[np.uint64(start)])]
            if total > 0:
                for entry in range(start, end):
                    r = resource_at(resource, entry)
                    if not opened[r]:
                        new = True
                        votes[3, r] += behind
                        spent[0, r] += total
                        spent[1, r] += total_lately
                behind *= 0.4 if new else 0.9
            end = start
        charged, charged_lately = charged + total, charged_lately + total_lately

        start, fast, slow = earliest, 0.0, 0.0
        while start < top:
            when, end = time[np.uint64(start)], start + 1
            while end < top and time[np.uint64(end)] == when:
                end += 1
            same_rhythm = start == floor or (when - time[np.uint64(start - 1)] < IDLE_LIMIT) == in_session
            vote = fast * GAIN[min(end - start, 5)] * (1.0 if same_rhythm else 0.4)
            lately = _LATELY[bin_of(at - when)]
            charge, new = 0.0, False
            for entry in range(start, end):
                r = resource_at(resource, entry)
                charge += weight * sources[r]
                if not opened[r]:
                    new = True
                    votes[0, r] += vote
                    votes[1, r] += vote * lately
                    votes[2, r] += slow
            fast, slow = fast * (0.25 if new else 0.85) + charge, slow * (0.8 if new else 0.97) + charge
            if fast < 1e-9:
                fast = 0.0
            start = end
    for s in range(len(sources)):
        votes[4, s] = votes[0, s] / (max(charged - spent[0, s], 0) + 0.1 * charged + 0.3)
        votes[5, s] = votes[1, s] / (max(charged_lately - spent[1, s], 0) + 0.1 * charged_lately + 0.1)
    return votes
