"""Keys and their scopes. A route names the scope it needs in `opt`: "admin" unless it says so, None for no key."""

import base64
from typing import Any, get_args

from litestar.concurrency import sync_to_thread
from litestar.connection import ASGIConnection
from litestar.exceptions import NotAuthorizedException, PermissionDeniedException
from litestar.handlers import BaseRouteHandler

from waypost_engine.store.types import Scope

SCOPES = get_args(Scope)
"""Each includes those before it."""


async def require_key(connection: ASGIConnection[Any, Any, Any, Any], handler: BaseRouteHandler) -> None:
    """It runs before the body is read."""
    needed = handler.opt.get("scope", "admin")
    if needed is None:
        return
    secret = _secret(connection.headers.get("authorization", ""))
    key = await sync_to_thread(connection.app.state.waypost.store.keys.verify, secret)
    if key is None:
        raise NotAuthorizedException("The key is unknown or revoked.")
    if SCOPES.index(key.scope) < SCOPES.index(needed):
        raise PermissionDeniedException(f"This route needs a key of scope {needed}, and this one's is {key.scope}.")
    connection.scope["auth"] = key


def _secret(header: str) -> str:
    scheme, _, credentials = header.partition(" ")
    secret = credentials.strip() if scheme.lower() == "bearer" else ""
    if scheme.lower() == "basic":
        try:
            secret = base64.b64decode(credentials).decode("latin-1").partition(":")[2]
        except ValueError:
            raise NotAuthorizedException("The Basic credentials are not base64.") from None
    if not secret:
        raise NotAuthorizedException("Send a key, as a Bearer token or as the Basic password.")
    return secret
