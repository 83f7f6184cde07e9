"""What every request passes through: the limit on requests in progress, the access log and the metrics."""

import logging
import time

from litestar.types import ASGIApp, Message, Receive, Scope, Send

from waypost_api import metrics
from waypost_schemas.errors import Unavailable
from waypost_schemas.limits import MAX_REQUESTS_IN_PROGRESS

_log = logging.getLogger("waypost.access")


class Traffic:
    """One for each application. The log holds the route's template, never the path, query, address or body."""

    def __init__(self) -> None:
        self.in_progress = 0

    def watch(self, app: ASGIApp) -> ASGIApp:
        async def watched(scope: Scope, receive: Receive, send: Send) -> None:
            began, status = time.perf_counter(), 500

            async def noting_status(message: Message) -> None:
                nonlocal status
                if message["type"] == "http.response.start":
                    status = message["status"]
                await send(message)

            self.in_progress += 1
            try:
                await app(scope, receive, noting_status)
            finally:
                self.in_progress -= 1
                _record(scope, status, time.perf_counter() - began)

        return watched

    async def admit(self, *_: object) -> None:
        if self.in_progress > MAX_REQUESTS_IN_PROGRESS:
            raise Unavailable(f"This process already has {MAX_REQUESTS_IN_PROGRESS} requests in progress.")


def _record(scope: Scope, status: int, seconds: float) -> None:
    handler, key = scope.get("route_handler"), scope.get("auth")
    route, method = (scope["path_template"], str(scope.get("method"))) if handler else ("unknown", "")
    metrics.observe(route, method, status, seconds)
    if status >= 400 or route not in ("/healthz", "/readyz"):
        facts = {"method": method, "route": route, "status": status, "ms": round(seconds * 1000, 1)}
        _log.info("request", extra=facts | ({"tenant": key.tenant, "key": key.name} if key else {}))
