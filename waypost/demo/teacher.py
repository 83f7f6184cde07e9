"""The teacher's pages without Moodle: for the demo's course, or for one course of an installation."""

import secrets
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from importlib.resources import files
from typing import Any, TypeVar
from urllib.parse import quote, unquote, urlencode

import chevron
import msgspec
from litestar import MediaType, Response, Router, get, post
from litestar.concurrency import sync_to_thread
from litestar.connection import ASGIConnection
from litestar.datastructures import ResponseHeader
from litestar.di import Provide
from litestar.exceptions import PermissionDeniedException
from litestar.handlers import BaseRouteHandler
from litestar.response import Redirect

from waypost_api.context import Request, engine_of
from waypost_api.pages import Host, as_csv, as_html, as_text, stylesheet
from waypost_engine.reporting import Reports
from waypost_schemas.agent import Agent, agent_of
from waypost_schemas.errors import Invalid
from waypost_schemas.report_requests import SheetRequest, Submission, Viewer, ViewRequest

PATH = "/teacher"
_TEMPLATE = files(__package__).joinpath("templates/teacher.mustache").read_text("utf-8")
_QUERY = ("page", "show", "start", "resource", "said", "sheet")
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "Content-Security-Policy": "default-src 'none'; style-src 'self' 'unsafe-inline'; img-src data:; "
    "form-action 'self'; frame-ancestors 'none'",
}
_TEACHER = Viewer(controls="all")

T = TypeVar("T")


@dataclass(frozen=True)
class Classroom:
    """A course to show. Unless it is simulated, every address must carry its secret; every form always must."""

    course: str
    tenant: str
    names: Mapping[str, str] = field(default_factory=dict)  # by learner key
    simulated: bool = False
    at: datetime | None = None
    secret: str = field(default_factory=secrets.token_urlsafe)

    def host(self, search: str = "") -> Host:
        params = {} if self.simulated else {"secret": self.secret}
        return Host(PATH, params, self.secret, self.name, lambda key: quote(key, safe=" :/"), search)

    def name(self, learner: str) -> str:
        """Waypost keeps no names, so without the demo's a learner goes by their identifier."""
        return self.names.get(learner) or f"Learner {learner.split(' ', 2)[-1]}"

    def check(self, given: object) -> None:
        if not secrets.compare_digest(str(given).encode(), self.secret.encode()):
            raise PermissionDeniedException("This page is out of date. Open the address that the command printed.")


def teacher_routes(classroom: Classroom) -> list[Router]:
    def admit(connection: ASGIConnection[Any, Any, Any, Any], handler: BaseRouteHandler) -> None:
        if not (classroom.simulated or handler.opt.get("public")):
            classroom.check(connection.query_params.get("secret"))

    router = Router(
        PATH,
        route_handlers=[page, submit, styles],
        dependencies={"classroom": Provide(lambda: classroom, sync_to_thread=False)},
        guards=[admit],
        response_headers=[ResponseHeader(name=name, value=value) for name, value in _HEADERS.items()],
        opt={"scope": None},
        include_in_schema=False,
    )
    return [router]


@get(sync_to_thread=True)
def page(request: Request, classroom: Any) -> Response[str | bytes]:
    reports = Reports(engine_of(request), classroom.tenant)
    host = classroom.host(request.query_params.get("search", "").strip())
    query: dict[str, Any] = {name: value for name in _QUERY if (value := request.query_params.get(name))}
    query |= {"course": classroom.course, "at": classroom.at}
    if "sheet" in query:
        wanted = _read(query, SheetRequest)
        headers = {"Content-Disposition": f'attachment; filename="waypost-{wanted.sheet}.csv"'}
        return Response(as_csv(reports.sheet(wanted), host), media_type="text/csv", headers=headers)
    asked = _read(query, ViewRequest)
    asked.viewer, asked.learner = _TEACHER, next(iter(_agents([request.query_params.get("learner", "")])), None)
    if host.search:
        asked.found = _named(request, classroom, host.search)
    view = reports.view(asked)
    tab = next(as_text(tab.text, host) for tab in view.tabs if tab.current)
    context = {"course": view.course, "tab": tab, "simulated": classroom.simulated, "report": as_html(view, host)}
    return Response(chevron.render(_TEMPLATE, context), media_type=MediaType.HTML)


@post()
async def submit(request: Request, classroom: Any) -> Redirect:
    form = await request.form()
    classroom.check(form.get("sesskey"))
    fields = {name: form[name] for name in ("resource", "audience", "mode", "cluster", "name") if name in form}
    sent = {"action": form.get("action"), "fields": fields, "resources": form.getall("resources[]", [])}
    submission = _read({"course": classroom.course, "viewer": _TEACHER, **sent}, Submission)
    submission.learners = _agents(str(form["whom"]).split(",") if form.get("whom") else form.getall("learners[]", []))
    outcome = await sync_to_thread(Reports(engine_of(request), classroom.tenant).submit, submission)
    back = f"{PATH}?{urlencode(dict(request.query_params))}"
    return Redirect(f"{as_text(outcome.then or back, classroom.host())}&said={outcome.said}", status_code=303)


@get("/report.css", media_type="text/css", opt={"public": True})
async def styles() -> str:
    return stylesheet()


def _read(values: Mapping[str, Any], kind: type[T]) -> T:
    try:
        return msgspec.convert(values, kind, strict=False)
    except msgspec.ValidationError as error:
        raise Invalid(str(error)) from None


def _agents(ids: Iterable[object]) -> list[Agent]:
    return [agent_of(unquote(str(id))) for id in ids if id]


def _named(request: Request, classroom: Classroom, search: str) -> list[Agent]:
    with engine_of(request).course(classroom.tenant, classroom.course) as state:
        keys = {*state.timelines, *(state.domain.members or ())}
    return [agent_of(key) for key in keys if search.casefold() in classroom.name(key).casefold()]
