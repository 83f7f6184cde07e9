"""The demo's student pages: a small stand-in for an LMS, which sends statements and shows the two lists."""

import random
from importlib.resources import files
from typing import Any

import chevron
from litestar import MediaType, Response, Router, get, post
from litestar.datastructures import Cookie
from litestar.response import Redirect

from waypost.demo.course import ACTIVITIES, COURSE, OUTLINE, Activity, attempt, student, viewed
from waypost.demo.site import CLASS_SIZE, TENANT, Demo
from waypost_api.context import Request
from waypost_schemas.clock import from_ms, now
from waypost_schemas.errors import Invalid, NotFound
from waypost_schemas.profile import FeedbackRequest
from waypost_schemas.recommendation import Impressions, Item, RecommendationRequest, Shown

_COOKIE = "waypost_demo_visitor"
_MOST_VISITORS = 200
_BY_ID = {activity.id: activity for activity in ACTIVITIES.values()}
_TEMPLATE = files(__package__).joinpath("templates/student.mustache").read_text("utf-8")


@get("/")
async def course(request: Request) -> Response[str]:
    return _page(request, _visitor(request))


@get("/activity/{number:int}")
async def activity(request: Request, number: int) -> Response[str]:
    name, opened = _visitor(request), _activity(number)
    _demo(request).record(viewed(name, opened, now()))
    questions = [
        {
            "field": str(index),
            "text": question.text,
            "choices": random.Random(question.text).sample(question.choices, len(question.choices)),
        }
        for index, question in enumerate(opened.questions)
    ]
    shown = {"title": opened.title, "text": opened.text, "type": opened.type, "number": number}
    return _page(request, name, opened.id, activity=shown | {"quiz": bool(questions), "questions": questions})


@post("/activity/{number:int}", status_code=200)
async def answer(request: Request, number: int) -> Response[str]:
    name, quiz, form = _visitor(request), _activity(number), await request.form()
    if not quiz.questions:
        raise Invalid("this activity is not a quiz")
    right = [form.get(str(index)) == question.choices[0] for index, question in enumerate(quiz.questions)]
    _demo(request).record(*attempt(name, quiz, right, now()))
    answers = [{"text": question.text, "right": ok} for question, ok in zip(quiz.questions, right, strict=True)]
    result = {"title": quiz.title, "score": str(sum(right)), "of": len(right), "passed": 2 * sum(right) >= len(right)}
    return _page(request, name, result=result | {"answers": answers})


@post("/dismiss/{number:int}")
async def dismiss(request: Request, number: int) -> Redirect:
    form = await request.form()
    feedback = FeedbackRequest(
        COURSE,
        student(_visitor(request)),
        _activity(number).id,
        "dismissed",
        undo="undo" in form,
        reason_code=str(form.get("reason", ""))[:64],
    )
    _demo(request).engine.feedback(TENANT, feedback)
    return Redirect("/", status_code=303)


@post("/restart")
async def restart() -> Redirect:
    leaving = Redirect("/", status_code=303)
    leaving.delete_cookie(_COOKIE)
    return leaving


def _demo(request: Request) -> Demo:
    demo: Demo = request.app.state.demo
    return demo


def _activity(number: int) -> Activity:
    if number not in ACTIVITIES:
        raise NotFound("the demo's course has no such activity")
    return ACTIVITIES[number]


def _visitor(request: Request) -> str:
    """A browser that is new here joins the class as a new student."""
    demo = _demo(request)
    name = f"Visitor {request.cookies.get(_COOKIE)}"
    if name not in demo.joined:
        name = f"Visitor {min(len(demo.joined) - CLASS_SIZE + 1, _MOST_VISITORS)}"
        demo.enrol(now(), name)
    return name


def _page(request: Request, name: str, current: str | None = None, **content: Any) -> Response[str]:
    engine = _demo(request).engine
    query = RecommendationRequest(course=COURSE, learner=student(name), limit=4, current=current)
    lists, profile = engine.recommend(TENANT, query), engine.profile(TENANT, query)
    seen = [Shown(query.learner, item.id, item.reason_code, from_ms(now())) for item in lists.next + lists.review]
    engine.note_impressions(TENANT, Impressions(COURSE, seen))
    with engine.course(TENANT, COURSE) as state:
        opened = state.learner(query, now()).progress.opened
    sections = [
        {
            "title": section.title,
            "activities": [
                {"number": a.number, "title": a.title, "type": a.type, "opened": bool(opened[a.number - 1])}
                for a in ACTIVITIES.values()
                if a.section == index
            ],
        }
        for index, section in enumerate(OUTLINE.sections)
    ]
    view = content | {
        "course": OUTLINE.title,
        "name": name,
        "sections": [] if content else sections,
        "home": not content,
        "paused": lists.paused,
        "lists": [
            {"key": key, "heading": heading, "items": [_item(item) for item in items]}
            for key, heading, items in (("review", "Worth another look", lists.review), ("next", "Up next", lists.next))
            if items
        ],
        "mastery": [
            {"topic": m.title, "percent": str(round(100 * m.value))} for m in profile.mastery if m.value is not None
        ],
        "dismissed": [{"title": f.title, "number": _BY_ID[f.id].number} for f in profile.feedback],
    }
    view |= {f"has_{key}": bool(view[key]) for key in ("mastery", "dismissed")}
    cookie = Cookie(_COOKIE, value=name.removeprefix("Visitor "), httponly=True, samesite="strict")
    headers = {"Cache-Control": "no-store"}
    return Response(chevron.render(_TEMPLATE, view), media_type=MediaType.HTML, cookies=[cookie], headers=headers)


def _item(item: Item) -> dict[str, object]:
    number = _BY_ID[item.id].number
    return {"number": number, "title": item.title, "type": item.type, "reason": item.reason, "code": item.reason_code}


routes = [
    Router(
        "/", route_handlers=[course, activity, answer, dismiss, restart], opt={"scope": None}, include_in_schema=False
    )
]
