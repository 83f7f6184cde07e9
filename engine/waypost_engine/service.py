"""The engine as its callers see it: one method for each thing that can be asked or told, within a tenant."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime
from typing import TypeVar

import msgspec

from waypost_engine import decisions
from waypost_engine.cache import CourseCache
from waypost_engine.domain import Domain
from waypost_engine.learner.profile import profile
from waypost_engine.state import CourseState
from waypost_engine.store import Store
from waypost_engine.store.types import CourseRef, Impression, Kind
from waypost_schemas.agent import learner_key
from waypost_schemas.catalogue import Catalogue, ClosedRun, ResetRequest, Resource
from waypost_schemas.clock import from_ms, now, to_ms
from waypost_schemas.control import ControlRequest, Controls
from waypost_schemas.errors import Invalid, NotFound
from waypost_schemas.limits import DEFAULT_CACHE_RECORDS, MAX_CLOCK_LEAD, YEARS
from waypost_schemas.profile import CorrectionRequest, FeedbackRequest, LearnerSettings, Profile
from waypost_schemas.recommendation import Impressions, LearnerQuery, RecommendationRequest, Recommendations

T = TypeVar("T")


def moment(at: datetime | None) -> int:
    """A request's clock: the time that it names, or else now."""
    if at and at.year not in YEARS:
        raise Invalid(f"`at` must lie in the years {YEARS[0]} to {YEARS[-1]}")
    return now() if at is None else to_ms(at)


class Engine:
    """Safe to use from many threads, and beside other processes on the same database."""

    def __init__(self, store: Store, cache_records: int = DEFAULT_CACHE_RECORDS) -> None:
        self.store = store
        self._cache = CourseCache(store, cache_records)

    def find(self, tenant: str, course: str) -> CourseRef:
        if (ref := self.store.courses.find(tenant, course)) is None:
            raise NotFound("this course has no catalogue and no statements yet")
        return ref

    @contextmanager
    def course(self, tenant: str, course: str) -> Iterator[CourseState]:
        """The course's current state, for this thread alone until the block ends."""
        with self._cache.use(self.find(tenant, course)) as state:
            yield state

    def study(self, tenant: str, course: str) -> AbstractContextManager[CourseState]:
        """The course as it is now, for work on the whole class. Its learners are served meanwhile."""
        return self._cache.study(self.find(tenant, course))

    def put_catalogue(self, tenant: str, catalogue: Catalogue) -> None:
        decisions.check_catalogue(catalogue)
        self.store.courses.put_catalogue(tenant, catalogue)

    def recommend(self, tenant: str, request: RecommendationRequest) -> Recommendations:
        with self._course_or_blank(tenant, request) as state:
            return state.recommend(request, moment(request.at))

    def profile(self, tenant: str, query: LearnerQuery) -> Profile:
        with self._course_or_blank(tenant, query) as state:
            return profile(state.learner(query, moment(query.at)))

    def feedback(self, tenant: str, request: FeedbackRequest) -> None:
        self._settle(tenant, request, lambda settings, at: decisions.with_feedback(settings, request, at))

    def correct(self, tenant: str, request: CorrectionRequest) -> None:
        self._settle(tenant, request, lambda settings, at: decisions.with_correction(settings, request, at))

    def note_impressions(self, tenant: str, request: Impressions) -> None:
        shown = [Impression(learner_key(s.learner), s.resource, s.reason_code, moment(s.at)) for s in request.shown]
        if ref := self.store.courses.find(tenant, request.course):
            self.store.impressions.add(ref, shown)

    def control(self, tenant: str, request: ControlRequest) -> Controls:
        ref, change, at = self.find(tenant, request.course), request.change, moment(request.at)
        if change is not None:
            with self._cache.use(ref) as state:
                declared = state.domain.prerequisites
            self._edit(
                ref, Kind.CONTROLS, Controls, lambda old: decisions.controlled(old, change, declared, from_ms(at))
            )
        with self._cache.use(ref) as state:
            return state.controls

    def reset(self, tenant: str, request: ResetRequest) -> None:
        """Close the course's run. Its records then teach the next run, and its learners start afresh."""
        ref, until = self.store.courses.find(tenant, request.course), moment(request.at)
        if until > now() + MAX_CLOCK_LEAD:
            raise Invalid("a reset cannot be dated in the future")
        if ref is None:
            return
        documents = self.store.documents
        catalogue = documents.get(ref, Kind.CATALOGUE)
        closed = ClosedRun(until, msgspec.json.decode(catalogue, type=Catalogue) if catalogue else None)

        def closing(runs: list[ClosedRun]) -> list[ClosedRun]:
            return runs if runs and runs[-1].until >= until else [*runs, closed]

        self._edit(ref, Kind.RUNS, list[ClosedRun], closing)
        documents.update_each(
            ref, Kind.SETTINGS, _editor(LearnerSettings, lambda old: decisions.said_since(old, until))
        )
        documents.update_each(ref, Kind.CONTACTED, lambda body: body if int(body) >= until else None)

    def delete(self, tenant: str, course: str) -> None:
        if ref := self.store.courses.find(tenant, course):
            self.store.courses.delete(ref)
            self._cache.drop(ref)

    @contextmanager
    def _course_or_blank(self, tenant: str, query: LearnerQuery) -> Iterator[CourseState]:
        """A course that Waypost has not heard of consists of the caller's candidates, in their order."""
        if ref := self.store.courses.find(tenant, query.course):
            with self._cache.use(ref) as state:
                yield state
        else:
            resources = [Resource(iri) for iri in dict.fromkeys(query.candidates or ())]
            yield CourseState(Domain(query.course, Catalogue(query.course, resources)), {})

    def _settle(
        self,
        tenant: str,
        request: FeedbackRequest | CorrectionRequest,
        change: Callable[[LearnerSettings, datetime], LearnerSettings],
    ) -> None:
        ref, learner = self.find(tenant, request.course), learner_key(request.learner)
        if not self.store.privacy.excluded(ref, [learner]):
            at = from_ms(moment(request.at))
            self._edit(ref, Kind.SETTINGS, LearnerSettings, lambda settings: change(settings, at), learner)

    def _edit(self, ref: CourseRef, kind: Kind, shape: type[T], change: Callable[[T], T], learner: str = "") -> None:
        self.store.documents.update(ref, kind, _editor(shape, change), learner)


def _editor(shape: type[T], change: Callable[[T], T]) -> Callable[[bytes | None], bytes]:
    return lambda body: msgspec.json.encode(change(shape() if body is None else msgspec.json.decode(body, type=shape)))
