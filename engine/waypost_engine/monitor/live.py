"""Keeps a class's timelines, and all that is derived from them, current as records arrive."""

import copy
from collections.abc import Mapping
from typing import Protocol

import numpy as np

from waypost_engine.domain import Domain
from waypost_engine.events import EMPTY, Timeline, Timelines, canonical, join, new_events
from waypost_schemas.clock import to_ms
from waypost_schemas.profile import LearnerSettings
from waypost_schemas.record import Action


class Follower(Protocol):
    def refold(self, learner: str, timeline: Timeline) -> None: ...


class Monitor:
    """A change, on time or late, replaces one learner's timeline, so the result equals a rebuild.

    `timelines` leaves out staff, and holds the ratings that learners gave here as RATED events.
    """

    def __init__(self, domain: Domain, recorded: Timelines, settings: Mapping[str, LearnerSettings]) -> None:
        self._domain, self.recorded = domain, dict(recorded)
        self.settings = dict(settings)
        self.timelines: dict[str, Timeline] = {}
        self.followers: list[Follower] = []
        for learner in self.recorded:
            self._fold(learner)

    def copy(self) -> "Monitor":
        """One without followers, which later changes to this one do not reach."""
        other = copy.copy(self)
        other.recorded, other.timelines = dict(self.recorded), dict(self.timelines)
        other.settings, other.followers = dict(self.settings), []
        return other

    def observe(self, learner: str, events: Timeline) -> None:
        """Take in new events, in any order."""
        known, events = self.recorded.get(learner, EMPTY), canonical(events)
        if len(known) and len(events) and events["time"][0] <= known["time"][-1]:
            overlap = np.searchsorted(known["time"], events["time"][0])
            known, events = known[:overlap], canonical(join([known[overlap:], events]))
        self.replace(learner, join([known, events]))

    def replace(self, learner: str, timeline: Timeline) -> None:
        self.recorded[learner] = timeline
        self._fold(learner)

    def change_settings(self, learner: str, settings: LearnerSettings) -> None:
        self.settings[learner] = settings
        self._fold(learner)

    def _fold(self, learner: str) -> None:
        if learner in self._domain.staff:
            return
        timeline = self.recorded.get(learner, EMPTY)
        if len(timeline):
            if learner in self.settings and len(ratings := self._ratings(self.settings[learner])):
                timeline = canonical(join([timeline, ratings]))
            self.timelines[learner] = timeline
        elif self.timelines.pop(learner, None) is None:
            return
        for follower in self.followers:
            follower.refold(learner, timeline)

    def _ratings(self, settings: LearnerSettings) -> Timeline:
        rated = [
            (to_ms(opinion.at), self._domain.index[iri], (opinion.rating - 1) / 4)
            for iri, opinion in settings.opinions.items()
            if opinion.rating and iri in self._domain.index
        ]
        events = new_events(len(rated))
        if rated:
            events["action"] = Action.RATED
            events["time"], events["resource"], events["score"] = zip(*rated, strict=True)
        return events
