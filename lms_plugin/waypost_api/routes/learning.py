"""What an LMS asks and tells on behalf of a learner."""

from litestar import post
from litestar.params import JSONBody

from waypost_api.context import Request, engine_of, tenant_of
from waypost_connector import ingest
from waypost_schemas.profile import CorrectionRequest, FeedbackRequest, Profile
from waypost_schemas.recommendation import Impressions, LearnerQuery, RecommendationRequest, Recommendations

_LMS = {"scope": "lms"}


def _take_in(request: Request, query: LearnerQuery) -> None:
    if query.statements:
        ingest(query.statements, engine_of(request).store.sink(tenant_of(request)), source="push")


@post("/v1/recommendations", status_code=200, sync_to_thread=True, opt=_LMS)
def recommendations(request: Request, data: JSONBody[RecommendationRequest]) -> Recommendations:
    """What the learner should open next, and go back to, with a reason for each."""
    _take_in(request, data)
    return engine_of(request).recommend(tenant_of(request), data)


@post("/v1/profile", status_code=200, sync_to_thread=True, opt=_LMS)
def profile(request: Request, data: JSONBody[LearnerQuery]) -> Profile:
    """What Waypost believes about the learner, fit to show to them: it holds no group and no risk."""
    _take_in(request, data)
    return engine_of(request).profile(tenant_of(request), data)


@post("/v1/feedback", status_code=204, sync_to_thread=True, opt=_LMS)
def feedback(request: Request, data: JSONBody[FeedbackRequest]) -> None:
    """Dismiss a resource, say that it is known, rate it, or undo one of those."""
    engine_of(request).feedback(tenant_of(request), data)


@post("/v1/corrections", status_code=204, sync_to_thread=True, opt=_LMS)
def corrections(request: Request, data: JSONBody[CorrectionRequest]) -> None:
    """Overrule a habit, a preference or a topic's mastery."""
    engine_of(request).correct(tenant_of(request), data)


@post("/v1/impressions", status_code=204, sync_to_thread=True, opt=_LMS)
def impressions(request: Request, data: JSONBody[Impressions]) -> None:
    """Say which recommendations were shown, for the teacher's report on uptake."""
    engine_of(request).note_impressions(tenant_of(request), data)


routes = [recommendations, profile, feedback, corrections, impressions]
