"""What training learns, and the arithmetic beneath it."""

import msgspec
import numpy as np
import pytest

from tests.engine.application.ranking.courses import START, ask, course, path, random_run
from waypost_engine.application.ranking import Ranker, RankerModel, fit_ranker, fit_rankers
from waypost_engine.application.ranking.hints import GUESSES
from waypost_engine.application.ranking.moments import ListWriter, Moments
from waypost_engine.application.ranking.scorer import Lists, Scorer, loss
from waypost_engine.domain import Run
from waypost_schemas.clock import DAY, MINUTE

SIZE = 300


def backwards(learners, seed, fields=None):
    """Each learner starts somewhere of their own and works backwards, which the default does not expect."""
    tops = np.random.default_rng(seed).integers(8, SIZE, learners)
    timelines = {f"learner {n}": path(range(top, top - 3, -1), START + n * DAY) for n, top in enumerate(tops)}
    return Run(course(SIZE, fields), timelines)


def lead_of_going_back(model):
    """In a class that has not been near this place: the score of the resource before, less that of the one after."""
    timelines = {key: line for key, line in backwards(12, 9).timelines.items() if abs(line["resource"][0] - 150) > 9}
    ranker, at = Ranker(course(SIZE), timelines, model), START + 13 * DAY
    back, on = ranker.rank("me", path([150], at - MINUTE), at, np.array([149, 151])).scores
    return back - on


@pytest.fixture(scope="module")
def trained():
    return fit_ranker(backwards(300, 0))


def test_training_learns_a_courses_own_way(trained):
    assert lead_of_going_back(None) < 0 < lead_of_going_back(trained)


def test_a_small_course_learns_from_the_sites_others(trained):
    small = backwards(15, 1)
    assert lead_of_going_back(fit_ranker(small)) + 1 < lead_of_going_back(fit_ranker(small, others=[trained]))


def test_the_sites_others_are_passed_over_where_they_mislead(trained):
    onward = Run(course(SIZE), {f"{n}": path(range(9 * n, 9 * n + 4), START + n * DAY) for n in range(20)})
    assert fit_ranker(onward, others=[trained]) == fit_ranker(onward)


def test_a_model_is_repeatable_survives_storage_and_names_no_learner():
    run = random_run(np.random.default_rng(0), 12, 20)
    model = fit_ranker(run)
    body = msgspec.msgpack.encode(model)
    assert model.has_own_weights
    assert msgspec.msgpack.decode(body, type=RankerModel) == model
    assert fit_ranker(Run(run.domain, dict(reversed(run.timelines.items())))) == model
    assert b"learner" not in body


@pytest.mark.parametrize(("learners", "size"), [(0, 0), (0, 5), (1, 5), (5, 2), (60, 1)])
def test_too_little_data_still_gives_a_ranker(learners, size):
    run = random_run(np.random.default_rng(0), learners, size)
    assert len(ask(Ranker(run.domain, run.timelines, fit_ranker(run)), run.domain)[0]) == size


def test_a_hint_gains_weight_where_it_foretells_openings():
    random = np.random.default_rng(0)
    sections = random.integers(0, 20, SIZE)
    domain = course(SIZE, {r: {"section": str(section)} for r, section in enumerate(sections)})
    within = (random.permutation(np.flatnonzero(sections == n % 20))[:5] for n in range(30))
    run = Run(domain, {f"{n}": path(resources, START + n * DAY) for n, resources in enumerate(within)})
    assert fit_ranker(run).hints["section.recent"] > GUESSES["section.recent"] + 0.5


def test_a_family_that_is_left_out_has_no_say():
    run = random_run(np.random.default_rng(0), 12, 20)
    titled = course(20, {r: {"title": ["apples", "pears", "plums"][r % 3]} for r in range(20)})
    whole, blind = fit_rankers(run, withouts=[frozenset(), frozenset({"title", "taste", "frontier"})])

    def scores(domain, model):
        return ask(Ranker(domain, run.timelines, model), domain, path([4]))[1].scores

    assert not np.allclose(scores(titled, whole), scores(run.domain, whole))
    np.testing.assert_array_equal(scores(titled, blind), scores(run.domain, blind))
    with pytest.raises(ValueError, match="no such signals: weather"):
        fit_ranker(run, without=frozenset({"weather"}))


def test_the_gradient_matches_finite_differences():
    random = np.random.default_rng(0)
    scorer = Scorer.untrained(6, 4, random)
    lists = Lists(*(random.random(shape, np.float32) for shape in [(5, 7, 6), (5, 4), (5, 7), (5, 7)]))
    gradient = scorer.gradient(lists)

    def at(step):
        moved = scorer.with_weights(scorer.weights + step)
        return loss(moved.score(lists.features, lists.context) + lists.offset, lists.target).mean()

    for weight in np.flatnonzero(gradient)[::17]:
        step = 1e-3 * (np.arange(len(gradient)) == weight)
        assert (at(step) - at(-step)) / 2e-3 == pytest.approx(gradient[weight], abs=0.01, rel=0.05)


def test_sampled_lists_stand_for_all_the_candidates():
    random = np.random.default_rng(0)
    moments = Moments(random_run(random, 20, 200))
    moment = next(moments.replay(np.array([len(moments) - 1])))
    writer = ListWriter(300, random)
    for _ in range(300):
        writer.add(moment)
    assert np.exp(writer.lists.offset).sum(axis=1).mean() == pytest.approx(
        moment.reading.query.unopened.sum(), rel=0.03
    )
