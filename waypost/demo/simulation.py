"""A seeded, simulated class. Its students differ in how much they read, how late they work, and when they stop."""

import random
from collections.abc import Iterator
from typing import NamedTuple

from waypost.demo.course import ACTIVITIES, OUTLINE, SECTION_LENGTH, attempt, posted, viewed
from waypost_engine.domain import Domain
from waypost_engine.events import Timelines, is_visit
from waypost_schemas.agent import agent_of
from waypost_schemas.clock import HOUR, MINUTE, from_ms
from waypost_schemas.profile import FeedbackRequest
from waypost_schemas.recommendation import Shown


class Style(NamedTuple):
    share: float  # of the class
    reads: float  # the chance of opening each piece of material
    lateness: float  # how far into a section they begin
    quits: float  # the chance of stopping after each section


STYLES = (
    Style(0.4, 0.95, 0.1, 0),
    Style(0.25, 0.6, 0.8, 0.03),
    Style(0.15, 0.3, 0.4, 0.05),
    Style(0.2, 0.5, 0.6, 0.45),
)
_NEVER_COME = 3


def simulate(students: list[str], start: int, now: int) -> Iterator[bytes]:
    chance = random.Random(2027)
    for name in students[:-_NEVER_COME]:
        style = chance.choices(STYLES, [style.share for style in STYLES])[0]
        for at, statements in _work(name, style, chance, start):
            if at < now:
                yield from statements


def uptake(domain: Domain, timelines: Timelines) -> tuple[list[Shown], list[FeedbackRequest]]:
    """Recommendations that the class is imagined to have seen just before some visits, and a few it turned down."""
    chance, shown, dismissals = random.Random(2027), [], []
    for key in sorted(timelines):
        learner, visits = agent_of(key), timelines[key][is_visit(timelines[key])]
        for time, resource in visits[["time", "resource"]].tolist()[::3]:
            code, at = (
                chance.choice(("next_in_order", "trending", "often_follows", "teaches_missed")),
                from_ms(time - MINUTE),
            )
            iri = domain.ids[resource if chance.random() < 0.4 else min(resource + 2, len(domain) - 1)]
            shown.append(Shown(learner, iri, code, at))
            if iri != domain.ids[resource] and chance.random() < 0.06:
                dismissals.append(FeedbackRequest(domain.course, learner, iri, "dismissed", reason_code=code, at=at))
    return shown, dismissals


def _work(name: str, style: Style, chance: random.Random, start: int) -> Iterator[tuple[int, list[bytes]]]:
    ability = chance.gauss(0, 0.1)
    for section in range(len(OUTLINE.sections)):
        *material, quiz = (activity for activity in ACTIVITIES.values() if activity.section == section)
        at = start + int((section + min(chance.gauss(style.lateness, 0.08), 0.9)) * SECTION_LENGTH)
        longest_pause = int((1 - style.lateness) * SECTION_LENGTH / 3)
        read = [chance.random() < style.reads * (1 if place < 3 else 0.6) for place in range(len(material))]
        for activity in (activity for activity, opened in zip(material, read, strict=True) if opened):
            at += chance.randint(3 * MINUTE, longest_pause if chance.random() < style.reads else 20 * MINUTE)
            yield at, [viewed(name, activity, at)]
            if activity.type == "forum" and chance.random() < 0.5:
                yield at + MINUTE, [posted(name, activity, at + MINUTE)]
        for _ in range(2):
            at += chance.randint(5 * MINUTE, 6 * HOUR)
            right = [chance.random() < ability + (0.88 if opened else 0.35) for opened in read[: len(quiz.questions)]]
            yield at, [viewed(name, quiz, at - 4 * MINUTE), *attempt(name, quiz, right, at)]
            if 2 * sum(right) > len(right) or chance.random() > style.reads:
                break
            for place in (place for place, correct in enumerate(right) if not correct):
                at, read[place] = at + 10 * MINUTE, True
                yield at, [viewed(name, material[place], at)]
        if chance.random() < style.quits:
            return
