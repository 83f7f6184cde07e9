import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import ndcg_score

from waypost_engine.domain import Domain, Run
from waypost_engine.evaluation import measures
from waypost_engine.evaluation.bootstrap import Bootstrap, estimate
from waypost_engine.evaluation.contenders import METHODS, Frozen, Served
from waypost_engine.evaluation.ratings import Ratings, compare
from waypost_engine.evaluation.replay import Replay
from waypost_engine.evaluation.runs import timelines_of, until
from waypost_engine.events import new_events
from waypost_engine.methods.baselines.neighbours import ItemMean
from waypost_engine.state import CourseState
from waypost_engine.training import fit_course
from waypost_schemas.agent import agent_of
from waypost_schemas.catalogue import Catalogue, Resource
from waypost_schemas.clock import DAY, HOUR
from waypost_schemas.recommendation import RecommendationRequest

views = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 7), st.integers(0, 9)), min_size=1, max_size=40)


def run_of(views, resources=8):
    """From (learner, resource, time)."""
    owners, events = np.array([view[0] for view in views]), new_events(len(views))
    _, events["resource"], events["time"] = zip(*views, strict=True)
    domain = Domain("c", Catalogue("c", [Resource(f"r{n}", "page") for n in range(resources)]))
    return Run(domain, timelines_of([f"openid {n}" for n in range(owners.max() + 1)], owners, events))


@given(views)
def test_a_method_knows_all_before_the_moment_and_nothing_from_it(views):
    run, asked = run_of([(0, 0, 0), *views]), []

    class Spy:
        def __init__(self, past):
            self.known = dict(past.run.timelines)

        def refold(self, learner, timeline):
            self.known[learner] = timeline

        def scores(self, query):
            truth = until(run, query.at).timelines
            assert {key: len(line) for key, line in self.known.items()} == {k: len(v) for k, v in truth.items()}
            assert (query.timeline["time"] < query.at).all()
            asked.append((query.at, query.learner))
            return np.zeros(8)

    Replay(run, 5).play((3, 8), {"spy": Spy})
    firsts = {(who, what): when for who, what, when in sorted([(0, 0, 0), *views], reverse=True)}
    assert asked[1:] == sorted({(when, f"openid {who}") for (who, _), when in firsts.items() if 3 <= when < 8})


def test_the_measures_equal_scikit_learns_and_a_worked_example():
    # After resource 0, one learner opens 2 and 5 at once, and the other opens 7. Both lists run 1, 2, 3, ...
    replay = Replay(run_of([(0, 0, 0), (1, 0, 0), (0, 2, 5), (0, 5, 5), (1, 7, 6), (1, 0, 7)]), 5)
    replay.play((1, 9), {"Waypost": lambda past: Frozen(lambda query: -np.arange(8.0))})
    found = {name: draws[0] for name, draws in measures.measure(replay, [3, 5], 5)["Waypost"].items()}
    truth = [np.isin(range(1, 8), opened) for opened in ([2, 5], [7])]
    for k in (3, 5):
        assert found[f"ndcg@{k}"] == pytest.approx(ndcg_score(truth, [-np.arange(7)] * 2, k=k))
    expected = {"accuracy@3": 1 / 2, "precision@3": 1 / 6, "recall@3": 1 / 4, "f1@3": 1 / 5, "coverage@3": 3 / 8}
    expected |= {"ranking_score": (3.5 / 7 + 7 / 7) / 2, "gap": 0}
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_intervals_equal_scipys_and_do_not_shrink_when_learners_repeat_themselves():
    values = np.random.default_rng(0).random(200)
    ours = estimate(Bootstrap(np.arange(200)).mean(values))
    theirs = stats.bootstrap([values], np.mean, method="percentile", random_state=0).confidence_interval
    assert (ours.low, ours.high) == pytest.approx(theirs, abs=0.005)
    repeated = estimate(Bootstrap(np.tile(np.arange(200), 9)).mean(np.tile(values, 9)))
    assert (repeated.low, repeated.high) == pytest.approx((ours.low, ours.high), abs=1e-4)


@given(views, st.integers(1, 9), st.sampled_from([1, HOUR, 3 * DAY]))
def test_windows_have_a_past_and_never_overlap(views, count, unit):
    views = [(who, what, when * unit) for who, what, when in views]
    edges = np.ravel(Replay(run_of(views), 5).windows(count))
    assert (np.diff(edges) >= 0).all()
    assert (edges > min(when for *_, when in views)).all()


def test_waypost_is_scored_on_the_list_that_a_fresh_server_would_give():
    rng = np.random.default_rng(0)
    run = run_of([(n, day + rng.integers(4), day * DAY + n * HOUR) for n in range(12) for day in range(14)], 20)
    replay, window = Replay(run, 5), (10 * DAY, 11 * DAY)
    model, steps = fit_course(until(run, window[0]))[0], replay.steps(window)
    replay.play(window, {"Waypost": METHODS["Waypost"], "terse": lambda past: Served(past, model, terse=True)})
    assert len(steps) > 5
    assert np.array_equal(replay.answers["terse"].lists, replay.answers["Waypost"].lists)
    for (_, query, _), listed in zip(steps, replay.answers["Waypost"].lists, strict=True):
        state = CourseState(run.domain, until(run, query.at).timelines, model)
        answer = state.recommend(RecommendationRequest(course="c", learner=agent_of(query.learner)), query.at)
        assert [item.id for item in answer.next] == [f"r{index}" for index in listed]


def test_ratings_are_split_by_time_and_a_second_rating_cannot_give_away_the_first():
    users, times = np.tile(np.arange(100), 2), np.arange(200)
    ratings = Ratings(users, np.zeros(200, int), np.where(times < 80, 2.0, 5.0), times).first_of_each()
    result = compare(ratings, predictors={"mean": ItemMean})
    assert (result.cases, result.methods["mean"]["mae"].value) == (20, 3)
    assert compare(ratings, folds=5, predictors={"mean": ItemMean}).cases == 100
    assert compare(ratings.take(np.arange(80))) is None
