"""The API's description. `python -m waypost_api.openapi FOLDER` writes it there, with a JSON Schema of its types."""

import inspect
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec
from litestar import Litestar, Response, get
from litestar.handlers import HTTPRouteHandler
from litestar.routes import HTTPRoute

from waypost_api.context import Request
from waypost_api.problems import MEDIA_TYPE, Problem
from waypost_schemas.record import Record
from waypost_schemas.statement import Statement

_STATEMENTS = "/xapi/statements"


@get("/openapi.json", opt={"scope": "ingest"}, sync_to_thread=True)
def openapi(request: Request) -> dict[str, Any]:
    """This description."""
    return describe(request.app)


routes = [openapi]


def describe(app: Litestar) -> dict[str, Any]:
    """The schemas are msgspec's own, so they state exactly the constraints that decoding enforces."""
    operations = _operations(app)
    types = _all_types(operations)
    references, components = msgspec.json.schema_components(types, ref_template="#/components/schemas/{name}")
    schemas = dict(zip(types, references, strict=True))
    paths: dict[str, dict[str, Any]] = {}
    for path, method, handler in operations:
        paths.setdefault(path, {})[method] = _operation(path, handler, schemas)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Waypost", "version": version("waypost")},
        "paths": paths,
        "components": {
            "schemas": components,
            "securitySchemes": {scheme: {"type": "http", "scheme": scheme} for scheme in ("bearer", "basic")},
        },
    }


def exports(app: Litestar) -> dict[str, bytes]:
    """The contents of the files that lie beside the schemas."""
    _, definitions = msgspec.json.schema_components([*_all_types(_operations(app)), Record])
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", "$defs": definitions}
    documents = {"openapi.json": describe(app), "waypost.schema.json": schema}
    return {name: msgspec.json.format(msgspec.json.encode(body), indent=1) + b"\n" for name, body in documents.items()}


def _operations(app: Litestar) -> list[tuple[str, str, HTTPRouteHandler]]:
    found = [
        (route.path_format, method.lower(), handler)
        for route in app.routes
        if isinstance(route, HTTPRoute)
        for handler in route.route_handlers
        for method in handler.http_methods
        if method != "OPTIONS" and handler.resolve_include_in_schema()
    ]
    return sorted(found, key=lambda operation: operation[:2])


def _all_types(operations: list[tuple[str, str, HTTPRouteHandler]]) -> list[Any]:
    used = (kind for path, _, handler in operations for kind in _types(path, handler) if kind)
    return list(dict.fromkeys([Problem, *used]))


def _types(path: str, handler: HTTPRouteHandler) -> tuple[Any, Any]:
    """Of the body and the answer. The statement routes read their own bodies, to keep the good part of a bad batch."""
    data, answer = handler.parsed_fn_signature.parameters.get("data"), handler.parsed_fn_signature.return_type
    if answer.is_subclass_of(Response):
        answer = answer.inner_types[0]
    body = Statement | list[Statement] if path == _STATEMENTS else data and data.annotation
    return body, None if answer.is_none_type else answer.annotation


def _operation(path: str, handler: HTTPRouteHandler, schemas: dict[Any, Any]) -> dict[str, Any]:
    body, answer = _types(path, handler)
    scope = handler.opt.get("scope", "admin")
    success: dict[str, Any] = {"description": "Success"}
    if answer:
        success["content"] = {
            "text/plain" if answer in (str, bytes) else "application/json": {"schema": schemas[answer]}
        }
    failure = {"description": "Failure", "content": {MEDIA_TYPE: {"schema": schemas[Problem]}}}
    operation = {
        "description": inspect.getdoc(getattr(handler.fn, "func", handler.fn)) or handler.summary or "",
        "security": [{"bearer": [scope]}, {"basic": [scope]}] if scope else [],
        "responses": {str(handler.status_code): success, "default": failure},
    }
    if body:
        operation["requestBody"] = {"required": True, "content": {"application/json": {"schema": schemas[body]}}}
    return operation


if __name__ == "__main__":
    from waypost_api.app import create_app

    for file_name, contents in exports(create_app(None)).items():
        Path(sys.argv[1], file_name).write_bytes(contents)
