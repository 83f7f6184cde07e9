"""Every failure becomes an RFC 9457 problem document."""

import logging
from http import HTTPStatus

from litestar import Response
from litestar.exceptions import HTTPException
from msgspec import Struct

from waypost_api.context import Request
from waypost_schemas.errors import Invalid, NotFound, TooLarge, Unavailable

MEDIA_TYPE = "application/problem+json"
_STATUSES = ((TooLarge, 413), (Invalid, 400), (NotFound, 404), (Unavailable, 503))
_HEADERS = {401: {"WWW-Authenticate": 'Bearer realm="waypost", Basic realm="waypost"'}, 503: {"Retry-After": "1"}}
_log = logging.getLogger("waypost.api")


class Problem(Struct):
    type: str
    title: str
    status: int
    detail: str


def problem(request: Request, error: Exception) -> Response[Problem]:
    status = next((status for kind, status in _STATUSES if isinstance(error, kind)), 500)
    detail, headers = str(error), {}
    if isinstance(error, HTTPException):
        status, detail, headers = error.status_code, error.detail, error.headers or {}
        if isinstance(error.extra, list):
            detail = "; ".join(f"{fault.get('key', 'the request')}: {fault.get('message')}" for fault in error.extra)
    if status == 500:
        _log.error("a request failed", exc_info=error)
        detail = "Waypost failed to answer. The server's log says where."
    body = Problem("about:blank", HTTPStatus(status).phrase, status, detail)
    return Response(body, status_code=status, media_type=MEDIA_TYPE, headers=_HEADERS.get(status, {}) | headers)
