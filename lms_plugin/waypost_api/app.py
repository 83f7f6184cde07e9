"""Builds the HTTP application."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import msgspec
from litestar import Litestar
from litestar.datastructures import State
from litestar.types import ControllerRouterHandler

from waypost_api import metrics, openapi
from waypost_api.auth import require_key
from waypost_api.context import Request
from waypost_api.problems import problem
from waypost_api.routes import courses, health, learning, privacy, report, xapi
from waypost_api.traffic import Traffic
from waypost_engine.service import Engine
from waypost_schemas.errors import Invalid
from waypost_schemas.limits import MAX_BODY_BYTES

_THREADS = 32
"""Enough that requests waiting for one course to load leave threads for the other courses."""


class _TypedRequest(Request):
    async def json(self) -> Any:
        """Decode straight into the handler's type: one pass, and statements stay raw for the connector."""
        data = self.route_handler.parsed_fn_signature.parameters.get("data")
        try:
            return msgspec.json.decode(await self.body(), type=data.annotation if data else Any)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise Invalid(str(error)) from None
        except RecursionError:
            raise Invalid("the JSON is nested too deeply") from None


async def _widen_thread_pool() -> None:
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_THREADS))


def create_app(engine: Engine | None, pages: Sequence[ControllerRouterHandler] = (), **state: object) -> Litestar:
    """Without an engine, it can describe the API but not serve it."""
    traffic = Traffic()
    modules: list[Any] = [health, metrics, xapi, courses, learning, report, privacy, openapi]
    app = Litestar(
        route_handlers=[*(route for module in modules for route in module.routes), *pages],
        state=State({"waypost": engine, **state}, deep_copy=False),
        guards=[traffic.admit, require_key],
        request_class=_TypedRequest,
        request_max_body_size=MAX_BODY_BYTES,
        exception_handlers={Exception: problem},
        logging_config=None,
        openapi_config=None,
        on_startup=[_widen_thread_pool],
    )
    app.asgi_handler = traffic.watch(app.asgi_handler)
    return app
