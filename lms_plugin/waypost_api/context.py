"""What a route handler can ask about the request in hand."""

from typing import Any

import litestar

from waypost_engine.service import Engine
from waypost_engine.store.types import Key

Request = litestar.Request[Any, Any, Any]


def engine_of(request: Request) -> Engine:
    engine: Engine = request.app.state.waypost
    return engine


def key_of(request: Request) -> Key:
    key: Key = request.scope["auth"]
    return key


def tenant_of(request: Request) -> str:
    return key_of(request).tenant
