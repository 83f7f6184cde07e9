from tests.classroom import IDS, advice, names
from waypost_schemas.clock import MINUTE


def mastery(room, learner, **fields):
    return {topic.title: topic for topic in room.profile(learner, **fields).mastery}


def test_mastery_follows_answers_by_section(room):
    assert mastery(room, 1)["Biology"].value is None
    room.attempt(1, "bioquiz", 0, q1=False, q2=False)
    failed = mastery(room, 1)
    assert failed["Biology"].value < 0.3
    assert (failed["Biology"].evidence, failed["Chemistry"].value) == (2, None)
    room.attempt(1, "bioquiz", 1, q1=True, q2=True)
    assert mastery(room, 1)["Biology"].value > 0.7


def test_a_grade_counts_once_however_often_it_changes(room):
    for score in (0.2, 0.3, 0.9):
        room.do(1, "scored", "essay", score={"scaled": score})
    topic = mastery(room, 1)["Wrapping up"]
    assert topic.evidence == 1
    assert topic.value > 0.5


def test_without_sections_each_assessment_ends_a_topic(room):
    room.declare(changes={name: {"section": ""} for name in IDS})
    room.attempt(1, "chemquiz", 1)
    assert {title: topic.evidence for title, topic in mastery(room, 1).items()} == {
        "First check": 0,
        "Second check": 1,
        "Reflection": 0,
    }


def test_a_quiz_in_a_section_of_quizzes_counts_for_the_topic_it_tests(room):
    room.declare(changes={"chemquiz": {"section": "Tests"}})
    room.attempt(1, "chemquiz", 0, q3=False)
    assert mastery(room, 1)["Chemistry"].evidence == 1
    assert "Chemistry" not in mastery(room, 1, candidates=["chemquiz"])


def test_hidden_things_are_not_named(room):
    room.view(1, "acids", "cells")
    room.attempt(1, "chemquiz", 1)
    profile = room.profile(1, candidates=["cells", "bioquiz"])
    assert [topic.title for topic in profile.mastery] == ["Biology"]
    assert names(profile.current_session.opened) == ["cells"]


def test_a_correction_of_mastery_stands_until_the_next_result(room):
    room.view(1, "cells", "light")
    room.correct(1, "mastery", "section:Biology", 0.0)
    assert advice(room.ask(1).review) == [("cells", "weak_topic"), ("light", "weak_topic")]
    assert (mastery(room, 1)["Biology"].value, mastery(room, 1)["Biology"].corrected) == (0, True)
    room.attempt(1, "bioquiz", 1)
    assert not mastery(room, 1)["Biology"].corrected
    assert room.ask(1).review == []


def test_thirty_idle_minutes_end_a_session(room):
    room.view(1, "cells")
    room.now += 29 * MINUTE
    room.attempt(1, "bioquiz", 0.5, q1=True, q2=False)
    assert room.profile(1).last_session is None
    room.now += 30 * MINUTE
    room.view(1, "acids")
    profile = room.profile(1)
    last = profile.last_session
    assert (names(last.opened), names(last.completed), last.answers, last.mistakes) == (
        ["cells", "bioquiz"],
        ["bioquiz"],
        2,
        1,
    )
    assert names(profile.current_session.opened) == ["acids"]


def test_preferences_follow_use(room):
    room.view(1, "cells", "light", "acids", "forum")
    preferences = {preference.type: preference.value for preference in room.profile(1).preferences}
    assert preferences["page"] == 1 > preferences["forum"] > preferences["quiz"] == 0
