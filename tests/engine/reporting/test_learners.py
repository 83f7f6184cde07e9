"""Who is on the list of those who need help, and what it says of them."""

import re

import pytest

from tests.classroom import IDS, START, agent, iso
from tests.reading import TABS, Teacher
from waypost_engine.training import train_course
from waypost_schemas.clock import DAY
from waypost_schemas.errors import NotFound

ESSAY_DUE = {"essay": {"due": iso(START + 10 * DAY)}}


def member(name, **fields):
    return {"learner": agent(name), "from": iso(START)} | fields


@pytest.fixture
def term(room):
    """Day 20. Keen and Steady come daily and have handed in; Faded stopped on day 3."""
    members = [
        *map(member, ("keen", "steady", "faded", "absent")),
        member("former", until=iso(START + 5 * DAY)),
        member("late", **{"from": iso(START + 18 * DAY)}),
        member("extended", due={IDS["essay"]: iso(START + 30 * DAY)}),
        member("tutor", role="teacher"),
    ]
    room.declare(changes=ESSAY_DUE, members=members, start=iso(START))
    for day in range(20):
        room.now = START + day * DAY
        for name in ("keen", "steady", "extended", "tutor", *("faded", "former") * (day < 4)):
            room.view(name, ("cells", "light", "acids", "metals")[day % 4])
        if day == 9:
            room.do("keen", "completed", "essay", score={"scaled": 0.9})
            room.do("steady", "completed", "essay", score={"scaled": 0.7})
    room.now = START + 20 * DAY + DAY // 2
    room.view("late", "cells")
    return room


def test_those_who_never_came_or_stopped_lead_and_former_learners_and_staff_are_left_out(term, teacher):
    rows = teacher.page("help").rows("Everyone")
    assert list(rows)[:2] == ["absent", "faded"]
    assert set(rows) == {"absent", "faded", "keen", "steady", "late", "extended"}
    assert rows["absent"][0].startswith("High")
    assert "Has not come once in 21 days" in rows["absent"][1]
    assert "Not seen for 17 days" in rows["faded"][1]
    assert "Has not handed in the one piece of work due" in rows["faded"][1]
    assert [entry.learner.account.name for entry in teacher.data().learners] == list(rows)


def test_each_is_judged_from_their_own_enrolment_and_deadlines(term, teacher):
    rows = teacher.page("help").rows("Everyone")
    assert rows["late"][0] == "Low New this week"
    assert rows["extended"][0].startswith("Low")
    missed = {line["Learner"]: line["Work missed"] for line in teacher.sheet("learners")}
    assert missed == {"absent": "1", "faded": "1", "keen": "0", "steady": "0", "late": "0", "extended": "0"}
    assert teacher.page("material").rows("Where learners stall")["Reflection"][:2] == ["2 of 6", "2 not handed in"]


def test_a_failing_average_is_never_called_low_need(room, teacher):
    for learner, score in (("good", 1.0), ("poor", 0.0)):
        room.attempt(learner, "bioquiz", score)
    room.declare(
        members=[member(name, **{"from": None}) for name in ("good", "poor", "absent")], start=iso(START - 20 * DAY)
    )
    levels = {name: row[0].split()[0] for name, row in teacher.page("help").rows("Everyone").items()}
    assert levels["poor"] != "Low" == levels["good"]


def test_the_trend_shows_who_slips_and_who_comes_back(term, teacher):
    assert teacher.page("help", at=iso(START + 12 * DAY)).rows("Everyone")["faded"][0].endswith("Worse")
    term.do("faded", "completed", "essay", score={"scaled": 0.8})
    assert teacher.page("help").rows("Everyone")["faded"][0].endswith("Better")


def test_someone_who_opted_out_is_not_taken_for_an_absentee(term, teacher):
    term.store.privacy.set_consent("default", "account https://lms.example keen", False)
    page = teacher.page("help")
    assert "keen" not in page.html
    assert "One learner has not agreed to take part" in page.text
    with pytest.raises(NotFound):
        teacher.page("learner", learner=agent("keen"))


def test_those_whom_the_host_leaves_out_are_counted_with_them(term, teacher):
    assert "2 learners have not agreed to take part" in teacher.page("help", left_out=2).text
    term.store.privacy.set_consent("default", "account https://lms.example keen", False)
    assert "3 learners have not agreed to take part" in teacher.page("help", left_out=2).text


def test_a_contacted_learner_leaves_the_first_page_for_two_weeks(term):
    teacher = Teacher(term.engine)
    term.declare(changes=ESSAY_DUE, members=[member("keen"), member("absent")], end="2100-01-01T00:00:00Z")
    assert "absent" in teacher.page().rows("Who to contact first")
    assert teacher.send("contacted", learners=["absent"]) == "contacted"
    assert "absent" not in teacher.page().rows("Who to contact first")
    [row] = teacher.page("help", show="contacted").rows("Contacted")
    assert row.startswith("absent Contacted ")
    later = teacher.page(at=iso(int(teacher.data().at.timestamp() * 1000) + 15 * DAY))
    assert row in later.rows("Who to contact first")
    teacher.send("uncontacted", learners=["absent"])
    assert [entry.contacted for entry in teacher.data().learners] == [None, None]


@pytest.mark.parametrize("by", ["request", "catalogue"])
def test_with_risk_turned_off_nobody_is_judged_anywhere(term, by):
    if by == "catalogue":
        term.declare(changes=ESSAY_DUE, members=[member("keen"), member("faded"), member("absent")], risk=False)
    teacher = Teacher(term.engine, lambda: term.now, risk=by == "catalogue")
    pages = [teacher.page(tab) for tab in TABS] + [teacher.page("learner", learner=agent("faded"))]
    for text in [*(page.text for page in pages), str(teacher.sheet("learners"))]:
        assert not re.findall(r"High\b|Risk|Need|Worse|Not seen for|contact first", text)
    assert {(e.risk, e.previous_risk, len(e.causes)) for e in teacher.data().learners} == {(None, None, 0)}
    assert list(teacher.page("help").rows("Everyone"))[:2] == ["absent", "faded"]


def test_one_learners_page_shows_what_they_did_and_exactly_what_they_are_recommended(room, teacher):
    room.view("ann", "cells", "acids")
    room.attempt("ann", "bioquiz", 0.25, q1=True, q2=False)
    page, lists = teacher.page("learner", learner=agent("ann")), room.ask("ann", limit=5)
    assert page.tables["What they are being recommended"] == [[i.title, i.reason] for i in lists.next + lists.review]
    assert lists.review[0].title == "Photosynthesis in leaves"
    [[_, done]] = page.tables["Timeline"]
    assert done == "Did not pass First check (25%) Opened Cell membranes Opened Acids and bases"
    assert page.rows("Mastery by topic")["Biology"][-1] == "2"
    assert room.store.impressions.of(room.ref) == []


def test_the_preview_honours_what_the_lms_withholds_and_hides(room, teacher):
    room.attempt("ann", "bioquiz", 0.25, q2=False)
    asked = {"course": room.ref.iri, "learner": agent("ann"), "withheld": [IDS["bioquiz"]]}
    preview = asked | {"candidates": [IDS["light"], IDS["bioquiz"]]}
    shown = teacher.page("learner", learner=agent("ann"), preview=preview).rows("What they are being recommended")
    assert list(shown) == ["Photosynthesis in leaves"]
    assert "missed" not in shown["Photosynthesis in leaves"][0]


@pytest.mark.parametrize("trained", [False, True])
@pytest.mark.parametrize("size", [0, 1, 5])
def test_a_tiny_class_gets_every_page_and_is_told_what_is_missing(room, teacher, size, trained):
    for learner in range(size):
        room.view(learner, "cells", "light")
    if trained:
        train_course(room.store, room.ref)
    pages = {tab: teacher.page(tab) for tab in TABS}
    assert all("As of" in page.text for page in pages.values())
    assert len(teacher.data().learners) == len(teacher.sheet("learners")) == size
    assert len(teacher.sheet("material")) == len(IDS)
    expected = "no learners" if not size else "for groups" if trained else "first studied this course"
    assert expected in pages["overview"].text
    assert ("Groups and paths last learned" in pages["overview"].text) == trained


def test_a_course_with_no_resources_has_every_page(room, teacher):
    room.declare(without=IDS, members=[member("ann")])
    assert all("As of" in teacher.page(tab, learner=agent("ann")).text for tab in [*TABS, "learner"])


def test_a_small_class_leads_with_the_grid(term, teacher):
    term.attempt("keen", "bioquiz", 1.0)
    term.attempt("steady", "bioquiz", 0.2)
    term.do("steady", "completed", "cells")
    page = teacher.page(hidden=[IDS["forum"]])
    assert next(iter(page.tables)) == "Who has done what"
    grid = {name: "".join(row[:-1]) for name, row in page.rows("Who has done what").items()}
    assert (grid["keen"], grid["steady"], grid["absent"]) == ("○○✓○○·✓", "●○✗○○·✓", "······!")


def test_a_finished_course_is_shown_as_its_class_last_stood(room):
    for learner in range(6):
        room.view(learner, "cells")
    ended, room.now = room.now, room.now + 100 * DAY
    room.view(0, "light")
    teacher = Teacher(room.engine)
    assert teacher.data().at.isoformat() == iso(ended)
    assert "has ended or gone quiet" in teacher.page().text
    room.declare(end="2100-01-01T00:00:00Z")
    assert "has ended or gone quiet" not in teacher.page().text
