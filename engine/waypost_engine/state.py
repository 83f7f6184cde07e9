"""One course, live: the modules wired together. It knows nothing of storage, so evaluation can drive it too."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from functools import cache, cached_property
from itertools import islice

from waypost_engine.adaptation.lists import compose, unheard_of
from waypost_engine.adaptation.offer import offer
from waypost_engine.application.links import Links
from waypost_engine.application.ranking import Ranker, Ranking
from waypost_engine.application.teaching import Teaching
from waypost_engine.application.text import TextIndex
from waypost_engine.application.topics import find_topics
from waypost_engine.arrays import Ints
from waypost_engine.domain import Domain
from waypost_engine.events import EMPTY, Timeline, Timelines
from waypost_engine.learner.analysis import ClassAnalysis
from waypost_engine.learner.mastery import MasteryTable, Topics, mastery_table
from waypost_engine.learner.model import LearnerModel
from waypost_engine.learner.outcomes import withhold
from waypost_engine.model import CourseModel
from waypost_engine.monitor.live import Monitor
from waypost_schemas.agent import learner_key
from waypost_schemas.control import Controls
from waypost_schemas.profile import LearnerSettings
from waypost_schemas.recommendation import LearnerQuery, RecommendationRequest, Recommendations


class CourseState:
    """Records come in through `monitor`. It is not safe to use from two threads at once."""

    def __init__(
        self,
        domain: Domain,
        timelines: Timelines,
        model: CourseModel | None = None,
        controls: Controls | None = None,
        settings: Mapping[str, LearnerSettings] | None = None,
    ) -> None:
        self.domain = domain
        self.model = model
        self.controls = controls or Controls()
        self.contacted: dict[str, int] = {}
        self.excluded: set[str] = set()  # those who have not consented
        self.monitor = Monitor(domain, timelines, settings or {})
        self.text = TextIndex(domain, model.text if model else None)
        self.links = Links(domain, self.text)
        self.analysis = ClassAnalysis(domain, self.timelines, model.classes if model else None)
        self.monitor.followers.append(self.analysis)

    @property
    def timelines(self) -> Timelines:
        return self.monitor.timelines

    @cached_property
    def ranker(self) -> Ranker:
        model = self.model.ranker if self.model else None
        ranker = Ranker(self.domain, self.timelines, model, self.analysis, self.text)
        self.monitor.followers.append(ranker)
        return ranker

    @cached_property
    def topics(self) -> Topics:
        return find_topics(self.domain, self.links)

    def mastery(self, timelines: Timelines) -> MasteryTable:
        return mastery_table(self.domain, self.topics, self.model.mastery if self.model else {}, timelines)

    def learner(self, query: LearnerQuery, at: int) -> LearnerModel:
        domain, key = self.domain, learner_key(query.learner)
        withheld = domain.indices(query.withheld), domain.indices(query.withheld_parts)
        timeline = withhold(self.timelines.get(key, EMPTY), *withheld)
        nameable = domain.listed if query.candidates is None else domain.listed & domain.mask(query.candidates)
        settings = (key not in self.excluded and self.monitor.settings.get(key)) or LearnerSettings()
        return LearnerModel(domain, self.topics, key, timeline, settings, at, nameable, self.mastery)

    def rank(self, learner: str, timeline: Timeline, at: int, candidates: Ints) -> Ranking:
        return self.ranker.rank(learner, timeline, at, candidates)

    def recommend(
        self, request: RecommendationRequest, at: int, *, preview: bool = False, cluster: int | None = None
    ) -> Recommendations:
        """A preview is the teacher's: it works while paused, and `cluster` applies that group's rules."""
        if self.controls.mode != "on" and not preview:
            return Recommendations([], [], paused=True, report_only=self.controls.mode == "report_only")
        domain, learner = self.domain, self.learner(request, at)
        group = cache(lambda: self.analysis.group_of(learner.key, learner.timeline, at) if cluster is None else cluster)
        offered, attempting = offer(learner, self.controls, group), domain.mask(request.attempting)
        offered.allowed &= ~attempting
        teaching = Teaching(
            learner, self.links, self.controls.links, offered.allowed.copy(), attempting, domain.mask(request.no_retry)
        )
        if request.current in domain.index:
            offered.allowed[domain.index[request.current]] = False
        lists = compose(
            learner,
            offered,
            teaching.advise(),
            lambda candidates: self.rank(learner.key, learner.timeline, at, candidates),
            request.limit,
        )
        if not domain.declared:
            lists.next += islice(unheard_of(learner, self.controls, request), request.limit - len(lists.next))
        opinions, shown = learner.settings.opinions, [request.current, *(item.id for item in lists.next + lists.review)]
        lists.ratings = {iri: stars for iri in shown if iri in opinions and (stars := opinions[iri].rating)}
        return lists


class StillState(CourseState):
    """A course as it stood at one moment, so that long work on the whole class keeps no learner waiting.

    Make it while holding `lock`, and use it without. Timelines are shared, as they never change. Recommendations come
    from the live state, under the lock, since a second ranker would take as long to build as loading the course.
    """

    def __init__(self, live: CourseState, lock: AbstractContextManager[object]) -> None:
        self._live, self._lock = live, lock
        self.domain, self.model, self.controls = live.domain, live.model, live.controls
        self.text, self.links = live.text, live.links
        self.contacted, self.excluded, self.monitor = dict(live.contacted), set(live.excluded), live.monitor.copy()
        self.analysis = ClassAnalysis(self.domain, self.timelines, self.model.classes if self.model else None)

    def recommend(
        self, request: RecommendationRequest, at: int, *, preview: bool = False, cluster: int | None = None
    ) -> Recommendations:
        with self._lock:
            return self._live.recommend(request, at, preview=preview, cluster=cluster)
