"""The part of an LRS's interface that senders of statements use."""

from typing import Annotated

from litestar import Response, get, post, put
from litestar.concurrency import sync_to_thread
from litestar.handlers import HTTPRouteHandler
from litestar.params import QueryParameter

from waypost_api.context import Request, engine_of, tenant_of
from waypost_connector.sources.push import receive
from waypost_schemas.record import Receipt

_VERSION = {"X-Experience-API-Version": "1.0.3"}
_INGEST = {"scope": "ingest"}


@post("/xapi/statements", status_code=200, opt=_INGEST, tags=["xAPI"], summary="Send statements")
async def post_statements(request: Request) -> Response[list[str]]:
    """Takes one statement or an array, and answers with their ids once they are committed.

    A bad statement in an array is set aside and the rest are kept. The Waypost-Receipt header gives the counts.
    """
    ids, headers = await _receive(request, None)
    return Response(ids, headers=headers)


@put("/xapi/statements", status_code=204, opt=_INGEST, tags=["xAPI"], summary="Send one statement")
async def put_statement(
    request: Request, statement_id: Annotated[str | None, QueryParameter(name="statementId", max_length=100)] = None
) -> Response[None]:
    """`statementId` may be left out, as Ralph does when it forwards."""
    _, headers = await _receive(request, statement_id)
    return Response(None, headers=headers)


@get("/xapi/about", opt=_INGEST, tags=["xAPI"], summary="The xAPI version")
async def about() -> Response[dict[str, list[str]]]:
    """Statements of xAPI 2.0 are read too, but are not listed, because tincan refuses a version it does not know."""
    return Response({"version": ["1.0.3"]}, headers=_VERSION)


async def _receive(request: Request, statement_id: str | None) -> tuple[list[str], dict[str, str]]:
    sink = engine_of(request).store.sink(tenant_of(request))
    body, content_type = await request.body(), request.headers.get("content-type", "")
    ids, receipt = await sync_to_thread(receive, body, content_type, sink, statement_id)
    counts = ", ".join(f"{name}={getattr(receipt, name)}" for name in Receipt.__struct_fields__)
    return ids, {**_VERSION, "Waypost-Receipt": counts}


routes: list[HTTPRouteHandler] = [post_statements, put_statement, about]
