from collections import Counter

import msgspec
import numpy as np
from sklearn.metrics import adjusted_rand_score

from tests.engine.learner.analysis.classes import (
    FIRST_ESSAY,
    NOW,
    SECOND_ESSAY,
    course,
    day,
    key,
    kind_of,
    rows_of,
    timeline,
)
from waypost_engine.domain import Run
from waypost_engine.events import canonical, join
from waypost_engine.learner.analysis import ClassAnalysis, GroupIdentities, fit_class_model
from waypost_schemas.record import Action


def ids_by_kind(run, model):
    standings = ClassAnalysis(run.domain, run.timelines, model).standings(NOW)
    counts = Counter((kind_of(learner), standing.group) for learner, standing in standings.items())
    return dict(pair for pair, _ in reversed(counts.most_common()))


def test_kinds_of_learner_become_groups_with_plain_names(trained, analysis):
    standings = analysis.standings(NOW)
    assert adjusted_rand_score([*map(kind_of, standings)], [each.group or 0 for each in standings.values()]) > 0.9
    names = {group.id: group.name for group in analysis.groups()}
    assert {kind: names[group] for kind, group in ids_by_kind(*trained[:2]).items()} == {
        "keen": "Often online, higher marks",
        "light": "Sometimes online, lower marks",
        "absent": "Less often online, nothing handed in yet",
    }
    assert analysis.stable()


def test_ids_outlive_the_model_and_are_never_reused(trained):
    run, model, identities = trained
    stored = msgspec.json.decode(msgspec.json.encode(identities), type=GroupIdentities)
    renumbered = GroupIdentities(stored.axis, [cell and 10 - cell for cell in stored.cells], next_id=10)
    later = course(each=25, seed=5)
    again, _ = fit_class_model(later, NOW, None, renumbered)
    assert ids_by_kind(later, again) == {kind: 10 - group for kind, group in ids_by_kind(run, model).items()}

    one_group = GroupIdentities(stored.axis, [cell if cell == 1 else 0 for cell in stored.cells], next_id=7)
    again, kept = fit_class_model(run, NOW, model, one_group)
    assert [group.id for group in again.grouping.groups] == [1, 7, 8]
    assert kept.next_id == 9


def test_training_again_on_the_same_data_moves_nobody(trained):
    run, model, identities = trained
    assert fit_class_model(run, NOW, model, identities)[0].grouping.groups == model.grouping.groups


def test_a_learner_changes_group_and_risk_as_they_work(trained, analysis):
    run, model, _ = trained
    learner, groups = key("absent-0"), ids_by_kind(run, model)
    before = analysis.standings(day(60))[learner]
    work = [(44, essay, Action.SUBMITTED, 0.95) for essay in (FIRST_ESSAY, SECOND_ESSAY)]
    grown = canonical(join([run.timelines[learner], timeline(*work, *((42 + n, n) for n in range(19)))]))
    analysis.refold(learner, grown)
    after = analysis.standings(day(60))[learner]
    assert (before.group, after.group) == (groups["absent"], groups["keen"])
    assert analysis.group_of(learner, grown, day(60)) == after.group
    assert after.risk < before.risk / 2


def test_the_clock_alone_moves_nobody(analysis):
    now, later = analysis.standings(NOW), analysis.standings(day(4_000))
    assert [each.group for each in now.values()] == [each.group for each in later.values()]


def test_before_any_marks_the_second_axis_is_the_trend():
    run = course(marked=False, dated=False)
    analysis = ClassAnalysis(run.domain, run.timelines, fit_class_model(run, NOW)[0])
    assert analysis.axes() == ("activity", "trend")
    assert len({group.name for group in analysis.groups()}) == len(analysis.groups()) >= 3
    assert not any("mark" in group.name for group in analysis.groups())


def test_twenty_thousand_learners(trained):
    random = np.random.default_rng(0)
    lines = [timeline(*rows_of(kind, random)) for kind in ("keen", "light", "absent") for _ in range(100)]
    run = Run(trained[0].domain, {str(number): lines[number % 300] for number in range(20_000)})
    model, _ = fit_class_model(run, NOW)
    sizes = Counter(each.group for each in ClassAnalysis(run.domain, run.timelines, model).standings(NOW).values())
    assert sizes.total() == 20_000
    assert sizes[None] < 1_000
    assert 3 <= len(model.grouping.groups) <= 8
    assert model.patterns
