"""Health checks, which need no key and say nothing about the installation."""

from litestar import get
from litestar.handlers import HTTPRouteHandler
from msgspec import Struct

from waypost_api.context import Request, engine_of
from waypost_schemas.errors import Unavailable

_OPEN = {"scope": None}


class Health(Struct):
    status: str = "ok"


@get("/healthz", opt=_OPEN, tags=["Operations"], summary="Whether the process is alive")
async def alive() -> Health:
    return Health()


@get("/readyz", opt=_OPEN, sync_to_thread=True, tags=["Operations"], summary="Whether it can serve")
def ready(request: Request) -> Health:
    """503 while the database cannot be reached."""
    try:
        engine_of(request).store.database.rows("SELECT 1 FROM api_keys LIMIT 1")
    except Unavailable:
        raise Unavailable("The database cannot be reached.") from None
    return Health()


routes: list[HTTPRouteHandler] = [alive, ready]
