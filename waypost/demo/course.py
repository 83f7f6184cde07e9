"""The demo's course, and the statements that working in it makes."""

from datetime import datetime
from importlib.resources import files

import msgspec
import tincan
from msgspec import Struct

from waypost_schemas.agent import Account, Agent
from waypost_schemas.catalogue import Catalogue, Member, Part, Resource
from waypost_schemas.clock import DAY, from_ms

SITE = "https://demo.example"
COURSE = f"{SITE}/course/view.php?id=2"
SECTION_LENGTH = 10 * DAY
_VERBS = "http://adlnet.gov/expapi/verbs/"


class Question(Struct):
    text: str
    choices: list[str]


class Activity(Struct):
    type: str
    title: str
    text: str
    questions: list[Question] = []
    number: int = 0
    section: int = 0

    @property
    def id(self) -> str:
        return f"{SITE}/mod/{self.type}/view.php?id={self.number}"


class Section(Struct):
    title: str
    material: list[Activity]
    questions: list[Question]


class Outline(Struct):
    title: str
    sections: list[Section]


OUTLINE = msgspec.toml.decode(files(__package__).joinpath("course.toml").read_bytes(), type=Outline)


def _activities() -> dict[int, Activity]:
    activities: dict[int, Activity] = {}
    for index, section in enumerate(OUTLINE.sections):
        for activity in (*section.material, Activity("quiz", f"Quiz: {section.title}", "", section.questions)):
            activity.number, activity.section = len(activities) + 1, index
            activities[activity.number] = activity
    return activities


ACTIVITIES = _activities()


def student(name: str) -> Agent:
    return Agent(account=Account(SITE, name))


def catalogue(start: int, joined: dict[str, int]) -> Catalogue:
    resources = [
        Resource(
            activity.id,
            activity.type,
            activity.title,
            section=str(activity.section),
            section_title=OUTLINE.sections[activity.section].title,
            text=activity.text,
            parts=[Part(_part(activity, i), question.text) for i, question in enumerate(activity.questions)],
            due=_deadlines(start).get(activity.id),
        )
        for activity in ACTIVITIES.values()
    ]
    # Someone who joins late gets as long for each quiz as the class had.
    members = [
        Member(student(name), since=from_ms(at), due=_deadlines(at) if at > start else {})
        for name, at in joined.items()
    ]
    end = start + len(OUTLINE.sections) * SECTION_LENGTH
    return Catalogue(COURSE, resources, OUTLINE.title, from_ms(start), from_ms(end), members)


def _deadlines(start: int) -> dict[str, datetime | None]:
    return {a.id: from_ms(start + (a.section + 1) * SECTION_LENGTH) for a in ACTIVITIES.values() if a.questions}


def viewed(name: str, activity: Activity, at: int) -> bytes:
    return _statement(name, _VERBS + "experienced", activity.id, at)


def posted(name: str, forum: Activity, at: int) -> bytes:
    return _statement(name, _VERBS + "commented", forum.id, at)


def attempt(name: str, quiz: Activity, right: list[bool], at: int) -> list[bytes]:
    """A statement for each answer, and one for the attempt."""
    answers = [
        _statement(
            name,
            _VERBS + "answered",
            f"{SITE}/question/question.php?cmid={quiz.number}&id={_question_id(quiz, index)}",
            at,
            tincan.Result(success=correct),
            quiz.id,
        )
        for index, correct in enumerate(right)
    ]
    total = tincan.Result(score=tincan.Score(raw=sum(right), min=0, max=len(right)), completion=True)
    return [*answers, _statement(name, _VERBS + "completed", quiz.id, at, total)]


def _question_id(quiz: Activity, index: int) -> int:
    return quiz.number * 10 + index


def _part(quiz: Activity, index: int) -> str:
    return f"question:{_question_id(quiz, index)}"


def _statement(
    name: str, verb: str, target: str, at: int, result: tincan.Result | None = None, within: str | None = None
) -> bytes:
    parents = [tincan.Activity(id=iri) for iri in (within, COURSE) if iri]
    statement = tincan.Statement(
        actor=tincan.Agent(account=tincan.AgentAccount(name=name, home_page=SITE)),
        verb=tincan.Verb(id=verb),
        object=tincan.Activity(id=target),
        result=result,
        context=tincan.Context(context_activities=tincan.ContextActivities(parent=parents)),
        timestamp=from_ms(at),
    )
    body: str = statement.to_json()
    return body.encode()
