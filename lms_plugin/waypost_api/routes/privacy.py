"""A learner's rights: consent, access and erasure. Learners are named in bodies, never in URLs."""

from litestar import post, put
from litestar.handlers import HTTPRouteHandler
from litestar.params import JSONBody

from waypost_api.context import Request, engine_of, tenant_of
from waypost_engine.disclosure import disclose
from waypost_schemas.agent import learner_key
from waypost_schemas.clock import to_ms
from waypost_schemas.privacy import ConsentRequest, EraseRequest, ExportRequest, LearnerExport

_LMS = {"scope": "lms"}


@put(
    "/v1/consent", status_code=204, opt=_LMS, sync_to_thread=True, tags=["Privacy"], summary="Give or withdraw consent"
)
def consent(request: Request, data: JSONBody[ConsentRequest]) -> None:
    """It holds from the next request on, for statements from every source."""
    engine_of(request).store.privacy.set_consent(tenant_of(request), learner_key(data.learner), data.given)


@post(
    "/v1/learners/export", status_code=200, opt=_LMS, sync_to_thread=True, tags=["Privacy"], summary="Export a learner"
)
def export(request: Request, data: JSONBody[ExportRequest]) -> LearnerExport:
    """All that is held and inferred about them. An unknown learner has no courses."""
    return disclose(engine_of(request), tenant_of(request), data)


@post("/v1/learners/erase", status_code=204, opt=_LMS, sync_to_thread=True, tags=["Privacy"], summary="Erase a learner")
def erase(request: Request, data: JSONBody[EraseRequest]) -> None:
    """Repeating it does no harm. The models of their courses are dropped, and trained again without them."""
    until = None if data.until is None else to_ms(data.until)
    privacy = engine_of(request).store.privacy
    privacy.erase(tenant_of(request), learner_key(data.learner), data.course, until, data.learner.mbox)


routes: list[HTTPRouteHandler] = [consent, export, erase]
