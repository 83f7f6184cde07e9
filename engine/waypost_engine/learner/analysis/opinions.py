"""What each learner thinks of each resource, and what those they would trust think of the rest."""

import zlib
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from waypost_engine.arrays import highest
from waypost_engine.events import WHOLE, Timeline, Timelines
from waypost_engine.learner.outcomes import is_result
from waypost_engine.methods import trust
from waypost_engine.methods.mosd import is_repeat, reconcile
from waypost_engine.methods.preference import (
    CLICK,
    LEARNING,
    SELECTION,
    preference_score,
    rating_of_mark,
    rating_of_preference,
)
from waypost_schemas.clock import MINUTE, SECOND
from waypost_schemas.record import Action

REPEAT_WINDOW = 30 * SECOND
"""The same action on the same thing within this time is a double click or a reload."""
STUDY_UNIT, LONGEST_STUDY = 5 * MINUTE / SECOND, 6
"""Five minutes on a resource count as one more act of learning, up to half an hour for one event."""
TOLERANCE = 1
NEIGHBOURS = 50
PANEL_CELLS = 4_000_000
"""The most ratings that one prediction scans. A larger class is stood for by a fixed sample of it."""

_KIND = np.full(256, -1)
_KIND[Action.VIEWED] = CLICK
_KIND[[Action.SELECTED, Action.STARTED]] = SELECTION
_KIND[[Action.PROGRESSED, Action.ANSWERED, Action.SUBMITTED, Action.COMPLETED, Action.POSTED]] = LEARNING


def preference(timeline: Timeline, resources: int) -> NDArray[np.float64]:
    """The learner's preference for each resource (Eq. 15, after denoising), from 0 to 3."""
    return preference_score(_uses(timeline, resources))


@njit(cache=True)
def _uses(timeline: Timeline, resources: int) -> NDArray[np.float64]:
    """The counts that Eq. 15 scales, as [kind, resource]."""
    counts, last = np.zeros((3, resources)), np.full((3 * resources, 2), -1)
    for event in timeline:
        resource, kind = event["resource"], _KIND[event["action"]]
        if resource < 0 or kind < 0:
            continue
        what = 256 * (event["part"] + 1) + event["action"]
        if not is_repeat(last, 3 * resource + kind, what, event["time"], REPEAT_WINDOW):
            counts[kind, resource] += 1
        if event["duration"] > 0:
            counts[LEARNING, resource] += min(event["duration"] / STUDY_UNIT, LONGEST_STUDY)
    return counts


def ratings(timeline: Timeline, resources: int) -> NDArray[np.int8]:
    """From 1 to 5, or 0 for none: what the learner said; else their latest mark; else their preference."""
    result = rating_of_preference(preference(timeline, resources)).astype(np.int8)
    scored = timeline.take(np.flatnonzero(timeline["score"] >= 0))
    if not len(scored):
        return result
    marks = scored.compress(is_result(scored) & (scored["part"] == WHOLE))[::-1]
    marked, latest = np.unique(marks["resource"], return_index=True)
    result[marked] = rating_of_mark(marks["score"][latest])
    said = scored.compress((scored["action"] == Action.RATED.value) & (scored["resource"] >= 0))
    if len(said):
        stars = reconcile(said["resource"], np.rint(1.0 + 4 * said["score"]), resources)
        result = np.where(np.isnan(stars), result, stars).astype(np.int8)
    return result


class Trusted(NamedTuple):
    """For each resource, what the learner's most trusted neighbours make of it."""

    rating: NDArray[np.float64]  # Eq. 14; NaN where none of them has rated it
    raters: NDArray[np.int64]
    weight: NDArray[np.float64]  # the raters' share of the trust in all those neighbours


class Opinions:
    """A class's ratings. Changes are only noted, and worked out when a prediction needs them.

    Rows are kept in the order of a hash of the learners' keys. That order breaks ties and picks the
    panel of a very large class, so no answer depends on the order of arrival.
    """

    def __init__(self, resources: int, timelines: Timelines | None = None) -> None:
        self._resources = resources
        self._timelines = {key: line for key, line in (timelines or {}).items() if len(line)}
        self._changed = set(self._timelines)
        self._rows: dict[str, int] = {}
        self._ratings = np.zeros((0, resources), np.int8)
        self._joined_or_left = True

    def refold(self, learner: str, timeline: Timeline) -> None:
        """Replace all that is known of a learner. An empty timeline removes them."""
        self._joined_or_left |= (learner in self._timelines) != bool(len(timeline))
        self._changed.add(learner)
        self._timelines[learner] = timeline
        if not len(timeline):
            del self._timelines[learner]

    def predict(self, learner: str, timeline: Timeline) -> Trusted:
        """Eq. 14 over the neighbours whose ratings best match those in `timeline`, never the learner's own."""
        self._catch_up()
        own = ratings(timeline, self._resources)
        faith = trust.derived_trust(*trust.agreement(own, self._ratings, TOLERANCE))
        if learner in self._rows:
            faith[self._rows[learner]] = 0
        trusted = highest(faith, NEIGHBOURS)
        trusted = trusted[faith[trusted] > 0]
        faith, theirs = faith[trusted], self._ratings[trusted]
        rating, backing = trust.trusted_rating(faith, theirs)
        return Trusted(rating, (theirs > 0).sum(axis=0), backing / (faith.sum() or 1))

    def _catch_up(self) -> None:
        if self._joined_or_left:
            panel = sorted(self._timelines, key=lambda key: (zlib.crc32(key.encode()), key))
            panel = panel[: PANEL_CELLS // max(self._resources, 1)]
            old = np.array([self._rows.get(key, -1) for key in panel], np.intp)
            table = np.zeros((len(panel), self._resources), np.int8)
            table[old >= 0] = self._ratings[old[old >= 0]]
            self._changed.update(panel[row] for row in np.flatnonzero(old < 0))
            self._rows, self._ratings = {key: row for row, key in enumerate(panel)}, table
            self._joined_or_left = False
        for key in self._changed:
            if key in self._rows:
                self._ratings[self._rows[key]] = ratings(self._timelines[key], self._resources)
        self._changed.clear()
