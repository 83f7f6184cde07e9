"""Where learners stall, what nobody opens, mastery, and the uptake of recommendations."""

import msgspec
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.classroom import COURSE, IDS, START, agent, catalogue, iso
from waypost_engine.domain import Domain
from waypost_engine.events import canonical, new_events
from waypost_engine.reporting.usage import Usage
from waypost_schemas.catalogue import Catalogue
from waypost_schemas.clock import DAY, HOUR
from waypost_schemas.recommendation import Impressions
from waypost_schemas.record import Action

QUIZ, UNDATED, AT = 2, 5, START + 40 * DAY
DOMAIN = Domain(COURSE, msgspec.convert(catalogue(changes={"bioquiz": {"due": iso(START + DAY)}}), Catalogue))
DEEDS = st.tuples(st.integers(0, 40), st.integers(-1, 5), st.sampled_from([None, None, 0.25, 0.75]))


def timeline(deeds):
    events = new_events(len(deeds))
    for event, (day, resource, score) in zip(events, deeds, strict=True):
        event["time"], event["resource"] = START + day * DAY, resource
        if score is not None:
            event["action"], event["score"] = Action.COMPLETED, score
    return canonical(events)


@given(st.lists(st.lists(DEEDS, max_size=12, unique_by=lambda deed: deed[0]).map(sorted), max_size=6))
def test_the_counts_equal_those_made_learner_by_learner(learners):
    usage = Usage(DOMAIN, {str(n): timeline(deeds) for n, deeds in enumerate(learners)}, AT)
    latest = max((day for deeds in learners for day, _, _ in deeds), default=0)
    collected = {resource for deeds in learners for _, resource, score in deeds if score is not None}
    expected = np.zeros((5, len(DOMAIN)), int)
    for deeds in learners:
        opened = {resource: day for day, resource, _ in reversed(deeds) if resource >= 0}
        marks = {resource: score for _, resource, score in deeds if score is not None and resource >= 0}
        failed = {resource for resource, score in marks.items() if score < 0.5}
        missing = ({QUIZ, UNDATED} if opened.get(UNDATED, 40) <= 33 else {QUIZ}) & collected - set(marks)
        stopped = {max(opened, key=opened.get)} if opened and deeds[-1][0] <= latest - 14 else set()
        for counts, resources in zip(
            expected, (opened, failed, missing, stopped, failed | missing | stopped), strict=True
        ):
            counts[list(resources)] += 1
    assert np.array_equal([usage.opened, *usage.stalls], expected)
    weeks = [sum(any(0 <= 40 - day - 7 * ago < 7 for day, _, _ in deeds) for deeds in learners) for ago in (2, 1, 0)]
    assert usage.active_by_week(3) == weeks


def test_only_what_the_class_has_passed_by_and_could_open_counts_as_neglected(room, teacher):
    for learner in range(4):
        room.view(learner, "metals")
    room.view(0, "cells")
    neglected = teacher.page("material", hidden=[IDS["bioquiz"]]).rows("What hardly anyone opens")
    assert neglected == {"Photosynthesis in leaves": ["Nobody"], "Acids and bases": ["Nobody"]}


def test_the_weakest_topic_comes_first(room, teacher):
    for learner in range(3):
        for _ in range(3):
            room.attempt(learner, "bioquiz", 1.0, q1=True, q2=True)
            room.attempt(learner, "chemquiz", 0.0, q3=False)
    rows = teacher.page("material").rows("Mastery by topic")
    assert [(topic, *row[1:]) for topic, row in rows.items()] == [
        ("Chemistry", "0 of 3", "3"),
        ("Biology", "3 of 3", "0"),
    ]


def test_namesakes_are_told_apart(room, teacher):
    slides = {"title": "Slides", "section_title": "Biology"}
    room.declare(changes={"cells": slides, "light": slides, "acids": slides | {"section_title": "Chemistry"}})
    titles = [line["Activity"] for line in teacher.sheet("material")]
    assert titles[:4] == ["Slides #1", "Slides #2", "First check", "Slides (Chemistry)"]


def test_uptake_credits_a_visit_to_the_reason_last_shown_within_a_day(room, teacher):
    def show(learner, name, reason):
        room.now += HOUR
        shown = [{"learner": agent(learner), "resource": IDS[name], "reason_code": reason, "at": iso(room.now)}]
        room.engine.note_impressions("default", msgspec.convert({"course": COURSE, "shown": shown}, Impressions))

    show("old", "cells", "pinned")
    room.view("old", "cells")
    room.now += 30 * DAY
    room.view("before", "cells")
    for learner in ("before", "twice", "twice", "changed", "slow"):
        show(learner, "cells", "popular")
    show("changed", "cells", "pinned")
    show("twice", "light", "from_a_newer_block")
    for learner in ("twice", "twice", "changed"):
        room.view(learner, "cells")
    room.feedback("before", "cells", "known", reason_code="popular")
    room.feedback("twice", "light", "dismissed", reason_code="from_a_newer_block")
    room.now += 2 * DAY
    room.view("slow", "cells")
    assert teacher.page("uptake").rows("What became of the recommendations") == {
        "Opened by many": ["4", "1", "25%", "0", "1"],
        "Pinned by a teacher": ["1", "1", "100%", "0", "0"],
        "Course order, or another reason": ["1", "0", "0%", "1", "0"],
    }
    assert [line["Followed"] for line in teacher.sheet("uptake")] == ["1", "0", "1"]


@given(st.lists(st.lists(st.tuples(st.integers(0, 40), st.integers(-1, 1), st.none()), max_size=30), max_size=4))
def test_a_week_in_which_a_learner_only_came_back_to_old_pages_counts(learners):
    usage = Usage(DOMAIN, {str(n): timeline(deeds) for n, deeds in enumerate(learners)}, AT)
    weeks = [{(40 - day) // 7 for day, _, _ in deeds} for deeds in learners]
    assert usage.active_by_week(6) == [sum(ago in own for own in weeks) for ago in reversed(range(6))]
