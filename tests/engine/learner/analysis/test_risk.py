from itertools import count

import numpy as np
import pytest

from tests.engine.learner.analysis.classes import (
    FIRST_ESSAY,
    NOW,
    SECOND_ESSAY,
    codes,
    course,
    day,
    domain,
    key,
    kind_of,
    member,
    timeline,
)
from waypost_engine.domain import Run
from waypost_engine.learner.analysis import ClassAnalysis, risk
from waypost_engine.learner.analysis.risk_training import MOST_RUNS, examples, fit_risk
from waypost_schemas.clock import from_ms
from waypost_schemas.record import Action

CLASS = [f"{kind}-{number}" for kind in ("keen", "light", "absent") for number in range(10)]


def standings_with(members, timelines):
    run = course(each=10, members=[*map(member, CLASS), *members])
    lines = run.timelines | {key(name): line for name, line in timelines.items()}
    return ClassAnalysis(run.domain, lines, None).standings(NOW)


def mean_risk(standings, kind):
    return np.mean([each.risk for learner, each in standings.items() if kind in learner])


def test_a_first_course_gets_a_sound_order_with_true_causes(analysis):
    standings = analysis.standings(NOW)
    order = sorted(standings, key=lambda learner: standings[learner].risk)
    assert [*map(kind_of, order)] == ["keen"] * 30 + ["light"] * 30 + ["absent"] * 30
    assert standings[order[0]].causes == ()
    assert standings[order[-1]].causes[0].text == "Has not handed in 2 of the 2 due so far"
    assert "low_marks" in codes(standings[order[59]].causes)
    assert analysis.risk_basis() == "rule"


def test_those_who_never_came_are_in_and_former_members_are_out():
    standings = standings_with([member("ghost"), member("gone", until=30)], {"gone": timeline((1, 0))})
    ghost = standings[key("ghost")]
    assert key("gone") not in standings
    assert (ghost.group, ghost.position, ghost.last_seen) == (None, None, None)
    assert codes(ghost.causes) == ["never_came", "missed_work"]
    assert ghost.risk > mean_risk(standings, "absent")


def test_a_late_joiner_is_judged_from_their_own_enrolment():
    line = timeline((40.5, 0), (41.5, 1))
    standings = standings_with(
        [member("new", since=40), member("old"), member("due", since=42)], {"new": line, "old": line}
    )
    assert (standings[key("new")].due, standings[key("old")].missed) == (0, 2)
    assert standings[key("new")].causes == ()
    assert standings[key("new")].risk < 0.5 < standings[key("old")].risk
    assert standings[key("due")].risk < 0.5


def test_an_extension_is_not_missed_work_and_a_late_grade_is_not_late_work():
    visits = [(n, n // 2) for n in range(42)]
    first = (13, FIRST_ESSAY, Action.SUBMITTED, 0.8)
    lines = {
        "extended": timeline(*visits, first),
        "graded": timeline(*visits, (25, FIRST_ESSAY, Action.SCORED, 0.8), (41, SECOND_ESSAY, Action.SCORED, 0.8)),
        "tardy": timeline(*visits, (25, FIRST_ESSAY, Action.SUBMITTED, 0.8), (41, SECOND_ESSAY, Action.SUBMITTED, 0.8)),
    }
    standings = standings_with([member("extended", due={SECOND_ESSAY: 50}), member("graded"), member("tardy")], lines)
    assert (standings[key("extended")].due, standings[key("extended")].missed) == (1, 0)
    assert codes(standings[key("graded")].causes) == []
    assert codes(standings[key("tardy")].causes) == ["late_work"]


def test_a_mark_without_a_visit_shows_work_but_not_presence():
    lines = {
        "offline": timeline((1, 0), (41, 5, Action.SCORED, 0.7)),
        "long ago": timeline((1, 0), (2, 5, Action.SCORED, 0.7)),
    }
    standings = standings_with([*map(member, lines)], lines)
    assert standings[key("offline")].risk < standings[key("long ago")].risk
    assert standings[key("offline")].last_seen == day(1)


def test_finished_courses_teach_which_signs_matter():
    def weights(fails):
        model = fit_risk(course(each=5), NOW, day(0), [course(each=120, seed=1, fails=fails)])
        assert model.examples == 360
        return dict(zip(risk.SIGNS, model.weights, strict=True))

    by_marks, by_absence = weights(lambda kind, _: kind == "light"), weights(lambda kind, _: kind == "absent")
    assert by_marks["marks"] > risk.SIGNS["marks"].weight
    assert by_marks["missed"] < risk.SIGNS["missed"].weight < by_absence["missed"]


@pytest.mark.parametrize("fails", [None, lambda *_: True, lambda *_: False])
def test_without_both_outcomes_the_default_weights_stay_and_few_runs_are_read(fails):
    earlier, read = course(each=8, fails=fails), count()
    model = fit_risk(earlier, NOW, day(0), (earlier for _ in read))
    assert (model.weights, model.examples) == (risk.DEFAULT.weights, 0)
    assert next(read) == MOST_RUNS


def test_leaving_early_is_a_withdrawal_and_no_result_is_no_label():
    members = [member("left", until=60), member("passed", until=60), member("ungraded"), member("failed-already")]
    lines = {
        key("passed"): timeline((59, -1, Action.PASSED)),
        key("failed-already"): timeline((1, 0), (30, -1, Action.FAILED)),
    }
    run = Run(domain(members=members, end=from_ms(day(100))), lines)
    assert examples(run, NOW).failed.tolist() == [True, False]


def test_risk_can_be_turned_off():
    run = course(each=2, risk=False)
    standings = ClassAnalysis(run.domain, run.timelines, None).standings(NOW)
    assert {(each.risk, each.causes) for each in standings.values()} == {(None, ())}
