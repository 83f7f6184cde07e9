import numpy as np
import pytest
from msgspec.structs import replace

from tests.engine.learner.analysis.classes import FIRST_ESSAY, NOW, day, domain, iri, timeline
from waypost_engine.domain import Domain, Run
from waypost_engine.learner.analysis import ClassAnalysis, fit_class_model, paths_at
from waypost_schemas.record import Action

START, SHORTCUT, WORKED_EXAMPLE = 0, 1, 2


@pytest.fixture(scope="module")
def fork():
    """After one page most take a shortcut, and those who do well read the worked example."""
    random, lines = np.random.default_rng(0), {}
    for number in range(60):
        goal, mark = (WORKED_EXAMPLE, 0.9) if number < 22 else (SHORTCUT, 0.5)
        handed_in = (1, FIRST_ESSAY, Action.SCORED, mark + random.normal(0, 0.02))
        lines[f"{number:02}"] = timeline(handed_in, (20, START), (21, goal))
    run = Run(domain(dated=False), lines)
    return run, fit_class_model(run, NOW)[0]


def test_the_path_of_those_who_do_well_is_told_from_the_common_one(fork):
    run, model = fork
    advice = ClassAnalysis(run.domain, run.timelines, model).paths.advise(None, timeline((30, START)))
    assert advice.common[[SHORTCUT, WORKED_EXAMPLE]] == pytest.approx([38 / 60, 22 / 60])
    assert advice.merit[SHORTCUT] < 0 < advice.merit[WORKED_EXAMPLE]
    assert np.flatnonzero(advice.successful).tolist() == [WORKED_EXAMPLE]
    assert (advice.after[WORKED_EXAMPLE], advice.learners[WORKED_EXAMPLE]) == (START, 22)


@pytest.mark.parametrize("opened", [[], [5], [START, 5, 6, 7], [START, SHORTCUT, WORKED_EXAMPLE]])
def test_no_advice_unless_a_pattern_was_just_begun_and_is_unfinished(fork, opened):
    run, model = fork
    advice = ClassAnalysis(run.domain, {}, model).paths.advise(None, timeline(*enumerate(opened)))
    assert not advice.common.any()
    assert (advice.after == -1).all()


def test_a_replay_sees_only_the_patterns_of_its_time(fork):
    begun = timeline((20, START))
    assert not paths_at(*fork, day(21)).advise(None, begun).common.any()
    assert paths_at(*fork, day(21) + 1).advise(None, begun).common.any()


def test_followers_are_current(fork):
    run, model = fork
    analysis = ClassAnalysis(run.domain, run.timelines, model)
    (good,) = (pattern for pattern in analysis.patterns() if pattern.goes_with_success and pattern.group is None)
    assert good.steps == ((iri(START),), (iri(WORKED_EXAMPLE),))
    assert analysis.followers(good) == {f"{number:02}" for number in range(22)}
    analysis.refold("00", timeline())
    analysis.refold("new", timeline((40, START), (41, WORKED_EXAMPLE)))
    assert analysis.followers(good) == {"new", *(f"{number:02}" for number in range(1, 22))}
    assert "new" not in analysis.followers(good, day(40))


def test_patterns_follow_an_edited_catalogue(fork):
    run, model = fork
    kept = [resource for resource in reversed(run.domain.resources) if resource.id != iri(SHORTCUT)]
    edited = Domain("course", replace(run.domain.catalogue, resources=kept))
    analysis = ClassAnalysis(edited, {}, model)
    advice = analysis.paths.advise(None, timeline((30, edited.index[iri(START)])))
    assert np.flatnonzero(advice.common).tolist() == [edited.index[iri(WORKED_EXAMPLE)]]
    assert {pattern.steps[-1] for pattern in analysis.patterns()} == {(iri(WORKED_EXAMPLE),)}


def test_every_group_has_patterns_and_none_rests_on_fewer_than_five(trained, analysis):
    assert {pattern.group for pattern in analysis.patterns()} == {None, *(group.id for group in analysis.groups())}
    assert min(rule.pattern.learners for rule in trained[1].rules) >= 5
