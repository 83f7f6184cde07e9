"""The teaching rules: what a learner should go back to, most pressing first."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from waypost_engine.application.links import MOST_LINKS, Link, Links
from waypost_engine.arrays import Bools
from waypost_engine.domain import NEVER
from waypost_engine.events import WHOLE
from waypost_engine.learner.model import LearnerModel
from waypost_engine.monitor.progress import Mistake
from waypost_engine.monitor.sessions import IDLE_LIMIT
from waypost_schemas.clock import DAY, to_ms
from waypost_schemas.reasons import DUE_NOTICE, Reason

OVERDUE_NOTICE = 14 * DAY
WEAK = 0.4
MASTERED = 0.8


@dataclass(frozen=True)
class Advice:
    resource: int
    reason: Reason
    part: int = WHOLE
    prompted: int = -NEVER  # the time of the mistake that calls for it: an earlier "I know this" gives way


@dataclass
class Teaching:
    """Each mask is by resource."""

    learner: LearnerModel
    links: Links
    corrected_links: Mapping[str, list[str]]
    allowed: Bools  # may be recommended
    attempting: Bools
    no_retry: Bools

    def advise(self) -> Iterator[Advice]:
        """Lazily, since a list is short. A resource may come more than once, or not be allowed."""
        mistakes = [
            mistake
            for mistake in self.learner.progress.mistakes
            if self.learner.nameable[mistake.resource] and not self.attempting[mistake.resource]
        ]
        for mistake in mistakes[:1]:
            yield from self._after(mistake)
        due = list(self._due())
        yield from (advice for advice in due if advice.reason.code == "due_today")
        for mistake in mistakes[1:]:
            yield from self._after(mistake)
        yield from due
        yield from self._unfinished()
        yield from self._weak_topics()

    def _after(self, mistake: Mistake) -> Iterator[Advice]:
        """The material that teaches it and then the retry, or with no credible link, only a look at the attempt."""
        learner, assessment = self.learner, mistake.resource
        teaching = self.links.teaching(assessment, mistake.wrong_parts, self.corrected_links)
        links = [link for link in teaching if self.allowed[link.resource]][:MOST_LINKS]
        to_read = [link for link in links if not (self._gone_over(link, mistake) or self._claimed(link, mistake))]
        for link in to_read:
            yield Advice(
                link.resource, Reason("teaches_missed", learner.domain.named(assessment)), link.part, mistake.time
            )
        if links and not self.no_retry[assessment]:
            read = any(self._gone_over(link, mistake) for link in links)
            if to_read:
                reason = Reason("retry", learner.domain.named(to_read[0].resource))
            else:
                reason = Reason("retry_ready" if read else "review_attempt")
            yield Advice(assessment, reason, prompted=mistake.time)
        # With no retry there can be no pass, so a later look at the attempt clears the advice.
        elif not self.no_retry[assessment] or learner.progress.last_visit[assessment] <= mistake.time + IDLE_LIMIT:
            yield Advice(assessment, Reason("review_attempt"), prompted=mistake.time)

    def _gone_over(self, link: Link, mistake: Mistake) -> bool:
        progress = self.learner.progress
        visit = progress.last_visit[link.resource] if link.part == WHOLE else progress.last_visit_to_part(link.part)
        return bool(visit > mistake.time)

    def _claimed(self, link: Link, mistake: Mistake) -> bool:
        """Whether the learner has said, since the mistake, that they know this material or its topic."""
        learner = self.learner
        topic = int(learner.topics.of_resource[link.resource])
        return learner.said_known(link.resource, mistake.time) or learner.corrected_mastery.get(topic, 0) >= MASTERED

    def _due(self) -> Iterator[Advice]:
        learner, progress = self.learner, self.learner.progress
        # Someone who says that they cram is told sooner.
        notice = DUE_NOTICE * (1 + max(0.0, 2 * (learner.said_habit("cramming") or 0) - 1))
        left = learner.due - learner.at
        open_work = ~(progress.handed_in | (progress.opened & ~learner.domain.doing) | self.no_retry)
        due = np.flatnonzero(
            open_work & (left <= notice) & (left >= np.where(learner.domain.graded, -OVERDUE_NOTICE, 0))
        )
        for resource in sorted(due.tolist(), key=lambda r: (left[r] < 0, abs(left[r]))):
            days = math.ceil(left[resource] / DAY)
            if left[resource] < 0:
                yield Advice(resource, Reason("overdue"))
            else:
                yield Advice(resource, Reason("due_soon", {"days": days}) if days > 1 else Reason("due_today"))

    def _unfinished(self) -> Iterator[Advice]:
        progress = self.learner.progress
        places = dict.fromkeys(np.flatnonzero(progress.unfinished & ~self.no_retry).tolist(), WHOLE)
        seen = progress.parts_seen() if self.links.chapters else set()
        for book, chapters in self.links.chapters.items():
            unread = [chapter for chapter in chapters if chapter not in seen]
            if 0 < len(unread) < len(chapters) and self.learner.domain.resources[book].parts:
                places[book] = unread[0]
        for resource in sorted(places, key=lambda r: (-progress.last_visit[r], r)):
            yield Advice(resource, Reason("unfinished"), places[resource])

    def _weak_topics(self) -> Iterator[Advice]:
        """Material for a topic that the learner says they do not know yet."""
        learner, progress = self.learner, self.learner.progress
        for index, value in learner.corrected_mastery.items():
            topic = learner.topics.all[index]
            if value <= WEAK and learner.may_know_of(topic):
                said = to_ms(learner.settings.mastery[topic.name].at)
                material = self.links.material & self.allowed & (learner.topics.of_resource == index)
                for resource in np.flatnonzero(material & (progress.last_visit <= said))[:2].tolist():
                    yield Advice(resource, Reason("weak_topic", {"topic": topic.title}), prompted=said)
