"""Every route, as a request to one of the three servers. Each list is in an order in which it can be run."""

from collections.abc import Callable
from typing import Any, NamedTuple, get_args
from urllib.parse import quote

from msgspec.structs import replace

from benchmarks.interfaces.courses import Site
from waypost.demo.course import ACTIVITIES
from waypost_schemas.agent import learner_key
from waypost_schemas.clock import MINUTE, from_ms
from waypost_schemas.report_requests import Page, SheetName

Make = Callable[[Site, int], Any]
"""From the site and the request's number in the run, by which no two requests are alike."""

_QUIZ = next(number for number, activity in ACTIVITIES.items() if activity.questions)


class Route(NamedTuple):
    name: str  # the method and the path's template
    body: Make = lambda *_: None
    variant: str = ""
    query: Make = lambda *_: {}
    form: bool = False
    once: bool = False
    after: "Route | None" = None  # sent just before, and not timed

    @property
    def label(self) -> str:
        return f"{self.name} ({self.variant})" if self.variant else self.name

    def address(self) -> tuple[str, str]:
        method, path = self.name.split()
        return method, path.replace("{number}", str(_QUIZ))


def _course(**more: object) -> Make:
    return lambda site, _: {"course": site.course, "at": from_ms(site.at)} | more


def _learner(**more: object) -> Make:
    return lambda site, n: _course(learner=site.learner(n), **more)(site, n)


def _class(**more: object) -> Make:
    """Moodle names all the learners."""
    return lambda site, n: _learner(learners=site.enrolled, resource=_assessment(site), **more)(site, n)


def _assessment(site: Site) -> str:
    return site.run.domain.ids[-1]


def _catalogue(site: Site, number: int) -> object:
    return replace(site.run.domain.catalogue, title=f"Edition {number}")


def _impressions(site: Site, number: int) -> object:
    shown = {"learner": site.learner(number), "reason_code": "trending", "at": from_ms(site.at - MINUTE)}
    return {"course": site.course, "shown": [shown | {"resource": iri} for iri in site.run.domain.ids[:5]]}


def _rule(site: Site, number: int) -> object:
    rule = {"kind": "rule", "resource": site.run.domain.ids[number % 100], "effect": "exclude"}
    return {"course": site.course, "change": rule}


def _page(name: str) -> Make:
    return lambda site, n: {"page": name, "learner": _id(site, n), "resource": _assessment(site)}


def _id(site: Site, number: int) -> str:
    return quote(learner_key(site.learner(number)), safe=" :/")


def _statements(count: int) -> Route:
    def batch(site: Site, number: int) -> object:
        return [site.view(2_500 * number + each) for each in range(count)]

    return Route("POST /xapi/statements", batch, f"{count:,}")


def _advice(variant: str, after: Route | None = None) -> Route:
    return Route("POST /v1/recommendations", _learner(), variant, once=True, after=after)


_CATALOGUE, _ERASE = Route("PUT /v1/catalogue", _catalogue), Route("POST /v1/learners/erase", _learner())

API = [
    _advice("the first, which loads the course"),
    Route("GET /healthz"),
    Route("GET /readyz"),
    Route("GET /metrics"),
    Route("GET /openapi.json"),
    Route("GET /v1/ping"),
    Route("GET /xapi/about"),
    Route("PUT /xapi/statements", Site.view),
    _statements(500),
    _advice("after 2,500 statements", _statements(2_500)),
    Route("POST /v1/recommendations", _learner()),
    Route("POST /v1/profile", _learner()),
    Route("POST /v1/feedback", lambda site, n: _learner(kind="known", resource=_assessment(site))(site, n)),
    Route("POST /v1/corrections", _learner(kind="habit", name="doing", value=0.5)),
    Route("POST /v1/impressions", _impressions),
    Route("POST /v1/controls", _rule),
    Route("POST /v1/report", _class()),
    *(Route("POST /v1/report/view", _class(page=page, viewer={"controls": "all"}), page) for page in get_args(Page)),
    *(Route("POST /v1/report/sheet", _class(sheet=sheet), sheet) for sheet in get_args(SheetName)),
    Route("POST /v1/report/form", _class(action="contacted"), "marking everyone"),
    Route("POST /v1/learners/export", _learner()),
    Route("PUT /v1/consent", _learner(given=True)),
    _CATALOGUE,
    _advice("after a new catalogue", _CATALOGUE),
    _ERASE,
    _advice("after an erasure", _ERASE),
    Route("POST /v1/courses/reset", _course(), once=True),
    _advice("after a reset"),
    Route("POST /v1/courses/delete", _course(), once=True),
]

TEACHER = [
    Route("GET /teacher", variant="the first, which loads the course", once=True),
    *(Route("GET /teacher", variant=page, query=_page(page)) for page in get_args(Page)),
    *(Route("GET /teacher", variant=f"{s}.csv", query=lambda *_, s=s: {"sheet": s}) for s in get_args(SheetName)),
    Route("GET /teacher", variant="a search", query=lambda _, n: {"page": "help", "search": n}),
    Route("POST /teacher", lambda site, n: {"action": "contacted", "whom": _id(site, n)}, form=True),
    Route("GET /teacher/report.css"),
]

STUDENT = [
    Route("GET /"),
    Route("GET /activity/{number}"),
    Route("POST /activity/{number}", lambda *_: {"0": "wrong"}, form=True),
    Route("POST /dismiss/{number}", lambda *_: {"reason": "trending"}, form=True),
    Route("POST /restart"),
]
