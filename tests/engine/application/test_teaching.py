import pytest

from tests.classroom import IDS, START, advice, agent, iso, names, void
from waypost_schemas.clock import DAY, HOUR


def test_a_wrong_answer_leads_to_its_material_then_the_retry_and_a_pass_clears_it(room):
    room.view(1, "cells", "light")
    room.attempt(1, "bioquiz", 0.4, q1=True, q2=False)
    review = room.ask(1).review
    assert advice(review) == [("light", "teaches_missed"), ("bioquiz", "retry")]
    assert review[0].reason == "Covers what you missed in “First check”"
    room.view(1, "light")
    assert advice(room.ask(1).review) == [("bioquiz", "retry_ready")]
    room.attempt(1, "bioquiz", 0.6, q1=False, q2=True)
    assert room.ask(1).review == []


def test_a_wrong_answer_counts_before_the_attempt_ends_and_a_right_one_clears_it(room):
    room.attempt(1, "bioquiz", q1=False)
    assert names(room.ask(1).review) == ["cells", "bioquiz"]
    room.attempt(1, "bioquiz", q1=True)
    assert room.ask(1).review == []


def test_a_failure_without_answers_leads_to_the_section(room):
    room.attempt(1, "bioquiz", 0.2)
    lists = room.ask(1)
    assert names(lists.review) == ["cells", "light", "bioquiz"]
    assert not set(names(lists.review)) & set(names(lists.next))


def test_the_chapter_is_named(room):
    room.attempt(1, "chemquiz", 0, q3=False)
    first = room.ask(1).review[0]
    assert (first.id, first.part) == (IDS["metals"], "chapter:2")


def test_without_a_credible_link_the_advice_is_only_to_review_the_attempt(room):
    room.do(1, "scored", "essay", score={"scaled": 0.2})
    assert advice(room.ask(1).review) == [("essay", "review_attempt")]


def test_tags_and_the_teacher_overrule_the_guess(room):
    room.declare(changes={"bioquiz": {"tags": ["pH"]}, "acids": {"tags": ["ph"]}})
    room.attempt(1, "bioquiz", 0.2)
    assert names(room.ask(1).review) == ["acids", "bioquiz"]
    room.control("links", resource="bioquiz", material=["metals"])
    assert names(room.ask(1).review) == ["metals", "bioquiz"]
    room.control("links", resource="bioquiz", material=[])
    assert advice(room.ask(1).review) == [("bioquiz", "review_attempt")]


def test_titles_link_a_course_that_has_no_sections(room):
    flat = {name: {"section": "", "parts": []} for name in IDS}
    room.declare(changes=flat | {"chemquiz": {"section": "", "parts": [], "title": "Quiz on acids"}})
    room.attempt(1, "chemquiz", 0.2)
    room.attempt(2, "bioquiz", 0.2)
    assert names(room.ask(1).review) == ["acids", "chemquiz"]
    assert advice(room.ask(2).review) == [("bioquiz", "review_attempt")]


@pytest.mark.parametrize(("mark", "failed"), [(0.55, False), (0.6, True)])
def test_the_pass_mark_decides(room, mark, failed):
    room.declare(changes={"bioquiz": {"pass_mark": mark}})
    room.attempt(1, "bioquiz", 0.55)
    assert bool(room.ask(1).review) == failed


def test_completion_does_not_clear_a_failure_but_a_void_or_a_resubmission_does(room):
    grade = room.do(1, "scored", "essay", score={"scaled": 0.2})
    room.do(1, "completed", "essay")
    assert names(room.ask(1).review) == ["essay"]
    room.send(void(grade))
    assert room.ask(1).review == []
    room.do(1, "scored", "essay", score={"scaled": 0.3})
    again = room.do(2, "completed", "essay") | {
        "actor": agent(1),
        "verb": {"id": "http://activitystrea.ms/schema/1.0/submit"},
    }
    room.send({key: value for key, value in again.items() if key != "id"})
    assert room.ask(1).review == []


def test_no_retry_is_offered_where_none_is_allowed_and_no_advice_during_an_attempt(room):
    room.attempt(1, "bioquiz", 0, q1=False)
    assert advice(room.ask(1, no_retry=["bioquiz"]).review) == [
        ("cells", "teaches_missed"),
        ("bioquiz", "review_attempt"),
    ]
    assert room.ask(1, attempting=["bioquiz"]).review == []
    room.now += HOUR
    room.view(1, "cells", "bioquiz")
    assert room.ask(1, no_retry=["bioquiz"]).review == []


def test_a_withheld_result_leaves_no_trace(room):
    for learner, right in ((1, True), (2, False)):
        room.now = START
        room.view(learner, "cells")
        room.attempt(learner, "bioquiz", float(right), q1=right, q2=right)
    room.control("prerequisites", resource="acids", requires=["bioquiz"])
    assert room.ask(1) != room.ask(2)
    assert room.ask(1, withheld=["bioquiz"]) == room.ask(2, withheld=["bioquiz"])
    assert room.profile(1, withheld=["bioquiz"]) == room.profile(2, withheld=["bioquiz"])


def test_withheld_answers_do_not_choose_the_material(room):
    room.attempt(1, "bioquiz", 0.4, q1=True, q2=False)
    assert names(room.ask(1, withheld_parts=["bioquiz"]).review) == ["cells", "light", "bioquiz"]


def test_unfinished_work(room):
    room.do(1, "attempted", "bioquiz")
    room.do(1, "experienced", "metals", "&chapterid=1")
    review = room.ask(1).review
    assert [(item.id, item.reason_code, item.part) for item in review] == [
        (IDS["metals"], "unfinished", "chapter:2"),
        (IDS["bioquiz"], "unfinished", None),
    ]
    room.attempt(1, "bioquiz", 1)
    room.do(1, "experienced", "metals", "&chapterid=2")
    assert room.ask(1).review == []


def test_work_that_is_due_by_each_learners_own_dates(room):
    due = {"essay": 3 * DAY, "bioquiz": -2 * DAY, "chemquiz": 30 * DAY}
    members = [
        {"learner": agent(1)},
        {"learner": agent(2), "from": iso(START - DAY), "due": {IDS["essay"]: iso(START + HOUR)}},
    ]
    room.declare(changes={name: {"due": iso(START + left)} for name, left in due.items()}, members=members)
    review = room.ask(1).review
    assert advice(review) == [("essay", "due_soon"), ("bioquiz", "overdue")]
    assert review[0].reason_params == {"days": 3}
    assert advice(room.ask(2).review) == [("essay", "due_today")]
    room.do(1, "completed", "essay")
    assert room.ask(1, no_retry=["bioquiz"]).review == []


@pytest.mark.parametrize("verb", ["completed", "passed", "failed"])
def test_withholding_does_not_undo_a_hand_in(room, verb):
    room.declare(changes={"bioquiz": {"due": iso(START - DAY)}, "acids": {"prerequisites": [IDS["bioquiz"]]}})
    room.do(1, "attempted", "bioquiz")
    room.do(1, verb, "bioquiz")
    lists = room.ask(1, withheld=["bioquiz"])
    assert lists.review == []
    assert "acids" in names(lists.next)


def test_looking_at_an_exercise_does_not_meet_its_deadline(room):
    room.declare(
        changes={
            name: {"type": kind, "due": iso(START + DAY)}
            for name, kind in (("cells", "page"), ("light", "h5pactivity"))
        }
    )
    room.view(1, "cells", "light")
    assert advice(room.ask(1).review) == [("light", "due_today")]
