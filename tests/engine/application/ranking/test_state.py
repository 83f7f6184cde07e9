"""A refold equals a rebuild, and training sees exactly what serving would have seen."""

import numpy as np
import pytest

from tests.engine.application.ranking.courses import START, ask, random_run, random_timeline, views
from waypost_engine.application.ranking import Ranker
from waypost_engine.application.ranking.moments import Moments
from waypost_engine.application.ranking.signals import Signals
from waypost_engine.application.ranking.state import ClassState, History
from waypost_engine.evaluation.runs import until
from waypost_engine.events import EMPTY, before
from waypost_schemas.clock import DAY, HOUR, MINUTE
from waypost_schemas.record import Action


@pytest.mark.parametrize(("seed", "learners", "size"), [(0, 3, 5), (1, 12, 64), (2, 40, 70), (3, 400, 30)])
def test_any_order_of_arrival_gives_the_scores_and_reasons_of_a_rebuild(seed, learners, size):
    random = np.random.default_rng(seed)
    run, at = random_run(random, learners, size), START + 20 * DAY
    domain, keys = run.domain, list(run.timelines)
    live = Ranker(domain, {key: random_timeline(random, size) for key in keys[::3]})
    for key in random.choice([*keys, "erased", "withdrawn"], 3 * learners).tolist():
        live.refold(key, random_timeline(random, size) if random.random() < 0.8 else EMPTY)
    ask(live, domain, at=at)  # whatever it keeps from this answer must not outlive the next refold
    for key in random.permutation([*keys, "erased", "withdrawn"]).tolist():
        live.refold(key, run.timelines.get(key, EMPTY))

    rebuilt, nameable = Ranker(domain, dict(reversed(run.timelines.items()))), np.ones(size, bool)
    for key in [*keys[:10], "erased", "stranger"]:
        timeline = run.timelines.get(key, EMPTY)
        (order, ours), (_, theirs) = (ask(ranker, domain, timeline, at, key) for ranker in (live, rebuilt))
        np.testing.assert_array_equal(ours.scores, theirs.scores)
        assert [ours.reason(r, nameable) for r in order[:5]] == [theirs.reason(r, nameable) for r in order[:5]]


@pytest.mark.parametrize("seed", range(3))
def test_a_training_moment_has_the_signals_of_a_class_that_ends_before_it(seed):
    random = np.random.default_rng(seed)
    run = random_run(random, 25, 40)
    moments, everything = Moments(run), np.arange(40)
    chosen = np.append(0, np.sort(random.choice(np.arange(1, len(moments)), 25, replace=False)))
    for moment in moments.replay(chosen):
        at, timeline = moment.reading.query.at, run.timelines[moment.learner]
        state = ClassState(40, until(run, at).timelines)
        history = History.of(before(timeline, at), 40)
        served = Signals(run.domain, state).read(state.slots.get(moment.learner, -1), history, at)
        np.testing.assert_array_equal(moment.reading.features(everything), served.features(everything))
        np.testing.assert_array_equal(moment.reading.context, served.context)
        new = set(timeline["resource"][timeline["time"] == at]) - set(before(timeline, at)["resource"]) - {-1}
        assert set(moment.opened) == new


def test_a_revisit_alone_changes_the_scores_as_a_rebuild_would():
    run, at = random_run(np.random.default_rng(0), 20, 30), START + 21 * DAY
    live, timeline = Ranker(run.domain, run.timelines), run.timelines["learner 1"]
    first = ask(live, run.domain, at=at)[1].scores
    timeline = np.concatenate([timeline, views((at - MINUTE, timeline["resource"].max()))])
    live.refold("learner 1", timeline)
    rebuilt = Ranker(run.domain, run.timelines | {"learner 1": timeline})
    ours, theirs = (ask(ranker, run.domain, at=at)[1].scores for ranker in (live, rebuilt))
    np.testing.assert_array_equal(ours, theirs)
    assert (ours != first).any()


def test_staying_on_a_resource_is_one_visit_and_coming_back_is_another():
    minutes = [(0, 3), (0, 3), (1, 3), (2, 3), (3, 5), (4, 3), (90, 3), (90, -1)]
    history = History.of(views(*((START + minute * MINUTE, r) for minute, r in minutes)), 6)
    assert ((history.visits.time - START) // MINUTE).tolist() == [0, 3, 4, 90]
    assert history.openings.resource.tolist() == [3, 5]


def test_a_teachers_mark_opens_nothing():
    timeline = views((START, 1), (START + HOUR, 2))
    timeline["action"][1] = Action.SCORED
    assert History.of(timeline, 3).openings.resource.tolist() == [1]


def test_replaced_histories_do_not_pile_up():
    random = np.random.default_rng(0)
    state = ClassState(30, random_run(random, 10, 30).timelines)
    for _ in range(1000):
        state.refold("learner 0", random_timeline(random, 30))
    assert len(state.visits.time) < 3000
