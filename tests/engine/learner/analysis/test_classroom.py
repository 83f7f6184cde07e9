import subprocess
import sys

import msgspec
import pytest

from tests.engine.learner.analysis.classes import (
    FIRST_ESSAY,
    FORUM,
    NOW,
    VIDEO,
    codes,
    course,
    day,
    domain,
    key,
    member,
    timeline,
)
from waypost_engine.domain import Domain, Run
from waypost_engine.evaluation.runs import until
from waypost_engine.learner.analysis import ClassAnalysis, ClassModel, Opinions, fit_class_model, habits
from waypost_schemas.record import Action


def analysed(run, at=NOW):
    return ClassAnalysis(run.domain, run.timelines, fit_class_model(run, at)[0])


def test_nothing_after_the_moment_is_seen_nor_the_order_of_arrival():
    whole, at = course(each=8, fails=lambda kind, _: kind == "keen", start=None), day(25.7)
    cut = Run(whole.domain, dict(reversed(until(whole, at).timelines.items())))
    assert fit_class_model(whole, at) == fit_class_model(cut, at)
    assert analysed(whole, at).standings(at) == analysed(cut, at).standings(at)


def test_refolding_equals_a_rebuild(trained, analysis):
    run, model, _ = trained
    changes = {key("keen-0"): timeline(), key("light-0"): run.timelines[key("keen-1")], "new": timeline((41, 3))}
    analysis.standings(NOW)
    for learner, line in changes.items():
        analysis.refold(learner, line)
    assert analysis.standings(NOW) == ClassAnalysis(run.domain, run.timelines | changes, model).standings(NOW)
    assert key("keen-0") not in analysis.standings(NOW)


def test_a_stored_model_is_the_same_and_names_no_learner(trained):
    stored = msgspec.msgpack.encode(trained[1])
    assert msgspec.msgpack.decode(stored, type=ClassModel) == trained[1]
    assert b"keen" not in stored


def test_an_empty_class_says_so():
    analysis = analysed(Run(domain(), {}))
    assert (analysis.standings(NOW), analysis.groups(), analysis.patterns()) == ({}, [], [])
    assert codes(analysis.missing()) == ["no_learners"]
    assert analysis.axes() == ("activity", "trend")


def test_a_course_without_resources_or_with_only_absent_members():
    bare = Run(Domain("course", None), {"a": timeline((1, -1), (2, -1, Action.SCORED, 0.5))})
    assert analysed(bare).standings(NOW)["a"].active_days == 1
    assert not Opinions(0, bare.timelines).predict("a", bare.timelines["a"]).raters.size
    (ghost,) = analysed(Run(domain(members=[member("ghost")]), {})).standings(NOW).values()
    assert ghost.risk > 0.7


@pytest.mark.parametrize("size", [1, 5])
def test_a_tiny_class_has_risks_and_says_why_it_has_no_groups(size):
    run = course(each=size)

    def of(kind):
        return analysed(Run(run.domain, {name: line for name, line in run.timelines.items() if kind in name}))

    assert of("keen").missing()[0].text == f"Groups need 15 active learners, and this course has {size}."
    assert all(each.risk < 0.5 for each in of("keen").standings(NOW).values())
    assert all(each.risk > 0.5 and each.causes for each in of("absent").standings(NOW).values())


def test_identical_learners_have_no_groups_and_one_risk(trained):
    run = trained[0]
    analysis = analysed(Run(run.domain, dict.fromkeys(map(str, range(40)), run.timelines[key("keen-0")])))
    assert codes(analysis.missing())[0] == "no_distinct_groups"
    assert len({each.risk for each in analysis.standings(NOW).values()}) == 1
    assert {pattern.merit for pattern in analysis.patterns()} == {None}


def test_a_new_or_untrained_course_says_what_it_lacks():
    run = until(course(marked=False, dated=False), day(3))
    assert codes(analysed(run, day(3)).missing()) == ["too_new", "no_scores", "no_due_dates", "no_finished_course"]
    assert "not_trained" in codes(ClassAnalysis(run.domain, run.timelines, None).missing())


def test_habits_are_read_from_what_a_learner_does():
    def read(*rows):
        return {habit.name: habit.value for habit in habits(domain(), timeline(*rows), day(27))}

    assert read(*((n, n) for n in range(28))) == {"doing": 0, "jumping": 0, "cramming": 0, "social": 0, "media": 0}
    rush = read((0, 10), *((26, resource) for resource in (20, 25, FIRST_ESSAY, FORUM, VIDEO)))
    assert rush == pytest.approx(
        {"doing": 1 / 5, "jumping": 4 / 6, "cramming": 34 / 39, "social": 1 / 6, "media": 1 / 6}
    )
    assert set(read((0, 0)).values()) == set(read().values()) == {None}


def test_serving_loads_no_solver():
    code = "import sys, waypost_engine.learner.analysis; print({'sklearn', 'lightgbm'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
