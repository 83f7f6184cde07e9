"""One learner at one moment, as they are allowed to see themselves."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from waypost_engine.arrays import Bools, Floats, Ints
from waypost_engine.domain import NEVER, Domain
from waypost_engine.events import Timeline, Timelines
from waypost_engine.learner.mastery import SECTION, MasteryTable, Topic, Topics
from waypost_engine.monitor.progress import Progress
from waypost_schemas.clock import to_ms
from waypost_schemas.profile import LearnerSettings


@dataclass
class LearnerModel:
    """All that is shown to a learner is computed from this, and its timeline holds no withheld result."""

    domain: Domain
    topics: Topics
    key: str
    timeline: Timeline
    settings: LearnerSettings
    at: int
    nameable: Bools  # the resources that they may know of
    trace: Callable[[Timelines], MasteryTable]

    @cached_property
    def progress(self) -> Progress:
        return Progress(self.domain, self.timeline)

    @cached_property
    def due(self) -> Ints:
        return self.domain.due_for(self.key)

    @cached_property
    def traced(self) -> MasteryTable:
        return self.trace({self.key: self.timeline})

    @cached_property
    def corrected_mastery(self) -> dict[int, float]:
        """By topic index. A correction stands until their next result on the topic."""
        return {
            topic.index: correction.value
            for topic in (self.topics.all if self.settings.mastery else ())
            if (correction := self.settings.mastery.get(topic.name))
            and to_ms(correction.at) >= self.traced.latest[0, topic.index]
        }

    @cached_property
    def mastery(self) -> Floats:
        """By topic index; NaN without evidence."""
        known: Floats = self.traced.known[0].copy()
        known[list(self.corrected_mastery)] = list(self.corrected_mastery.values())
        return known

    def may_know_of(self, topic: Topic) -> bool:
        if topic.named_after is not None:
            return bool(self.nameable[topic.named_after])
        section = self.domain.section_names.index(topic.name.removeprefix(SECTION))
        return bool(np.any(self.nameable & (self.domain.sections == section)))

    @cached_property
    def known_since(self) -> dict[int, int]:
        """When they said "I know this", by resource."""
        index, opinions = self.domain.index, self.settings.opinions
        return {index[iri]: to_ms(said.at) for iri, said in opinions.items() if said.hidden == "known" and iri in index}

    def said_known(self, resource: int, since: int) -> bool:
        return self.known_since.get(resource, -NEVER) > since

    def said_habit(self, name: str) -> float | None:
        correction = self.settings.habit.get(name)
        return correction.value if correction else None
