"""What an LMS tells about itself and its courses."""

from importlib.metadata import version

from litestar import get, post, put
from litestar.params import JSONBody

from waypost_api.context import Request, engine_of, key_of, tenant_of
from waypost_schemas.catalogue import Catalogue, CourseRequest, Pong, ResetRequest
from waypost_schemas.control import ControlRequest, Controls

_LMS = {"scope": "lms"}


@get("/v1/ping", opt={"scope": "ingest"})
async def ping(request: Request) -> Pong:
    """Check a key."""
    return Pong(version("waypost"), tenant_of(request), key_of(request).scope)


@put("/v1/catalogue", status_code=204, sync_to_thread=True, opt=_LMS)
def catalogue(request: Request, data: JSONBody[Catalogue]) -> None:
    """Replace a course's catalogue."""
    engine_of(request).put_catalogue(tenant_of(request), data)


@post("/v1/controls", status_code=200, sync_to_thread=True, opt=_LMS)
def controls(request: Request, data: JSONBody[ControlRequest]) -> Controls:
    """Read or change what the teacher has decided. A change holds from the next request."""
    return engine_of(request).control(tenant_of(request), data)


@post("/v1/courses/reset", status_code=204, sync_to_thread=True, opt=_LMS)
def reset(request: Request, data: JSONBody[ResetRequest]) -> None:
    """Close the course's run. The next one starts with no learners' work, and learns from this one."""
    engine_of(request).reset(tenant_of(request), data)


@post("/v1/courses/delete", status_code=204, sync_to_thread=True, opt=_LMS)
def delete(request: Request, data: JSONBody[CourseRequest]) -> None:
    """Delete a course with all its records, settings and models."""
    engine_of(request).delete(tenant_of(request), data.course)


routes = [ping, catalogue, controls, reset, delete]
