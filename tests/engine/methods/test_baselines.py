import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from waypost_engine.methods.baselines import simple
from waypost_engine.methods.baselines.diffusion import Diffusion, TunedDiffusion
from waypost_engine.methods.baselines.neighbours import ItemMean, UserCF, UserCFRatings

history = st.lists(st.integers(0, 5), unique=True).map(lambda each: np.array(each, np.int32))
histories = st.lists(history, min_size=1, max_size=8)


@given(histories, history, st.sampled_from([0, 0.3, 1]))
def test_diffusion_equals_its_formula(histories, own, mix):
    degree = [max(sum(i in each for each in histories), 1) for i in range(6)]

    def weight(i, j):
        shared = sum(1 / len(each) for each in histories if i in each and j in each)
        return degree[i] ** (mix - 1) * degree[j] ** -mix * shared

    assert Diffusion(histories, 6).scores(own, mix) == pytest.approx([sum(weight(i, j) for j in own) for i in range(6)])


@given(histories, history, st.sampled_from([1, 2]))
def test_neighbours_are_weighted_by_the_grams_that_they_share(histories, own, grams):
    def terms(each):
        return {tuple(each[i : i + grams]) for i in range(len(each) - grams + 1)}

    weights = [len(terms(own) & terms(each)) / max(len(terms(each)), 1) ** 0.5 for each in histories]
    expected = [sum(w for w, each in zip(weights, histories, strict=True) if i in each) for i in range(6)]
    assert UserCF(histories, 6, grams).scores(own) == pytest.approx(expected)


@given(histories, history)
def test_tuned_diffusion_scores_any_class(histories, own):
    assert np.isfinite(TunedDiffusion(histories, 6, clusters=4).scores(own)).all()


def test_the_mix_is_tuned_towards_what_learners_go_on_to_open():
    # From resource 0, mass diffusion leads to 1, which is popular, and heat spreading to 2, which is not.
    others = [[0, 1, 5]] * 10 + [[1, 5]] * 60 + [[0, 2, 6]] * 3
    for wanted in (1, 2):
        tuned = TunedDiffusion([np.array(each) for each in others + [[0, wanted]] * 30], 7)
        assert tuned.scores(np.array([0]))[1:].argmax() + 1 == wanted


def test_ratings_follow_like_minded_raters():
    users, items = np.array([0, 0, 1, 1, 1, 2, 2, 2]), np.array([0, 1, 0, 1, 2, 0, 1, 2])
    data = users, items, np.array([4.0, 2, 4, 1, 4, 1, 5, 3]), 4, 4
    # Learner 1 agrees with learner 0 and puts item 2 one above their mean; learner 2 disagrees and is not heard.
    assert UserCFRatings().fit(*data).predict(np.array([0, 3, 0]), np.array([2, 2, 3])) == pytest.approx([4, 3, 3])
    assert ItemMean().fit(*data).predict(np.array([0, 0]), np.array([2, 3])) == pytest.approx([3.5, 3])


def test_the_simple_rules():
    assert simple.trending(np.array([0, 0, 2]), np.array([1.0, 2, 0]), 3).tolist() == [0.75, 0, 1]
    assert np.argsort(-simple.course_order(2, 5)).tolist() == [3, 4, 0, 1, 2]
    assert np.argsort(-simple.course_order(-1, 3)).tolist() == [0, 1, 2]
