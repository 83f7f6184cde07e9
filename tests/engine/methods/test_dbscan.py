import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.cluster import DBSCAN

from waypost_engine.methods.dbscan import NOISE, Pair, distances, enhanced_dbscan, nearest_core
from waypost_engine.methods.density_groups import adjusted_rand


@pytest.mark.parametrize("q", [1, 2, 3.5])
def test_eq_1_is_the_weighted_minkowski_distance(q):
    random = np.random.default_rng(0)
    a, b, weights = random.random((7, 3)), random.random((5, 3)), np.array([0.5, 1, 2])
    assert distances(a, b, weights, q) == pytest.approx(cdist(a, b, "minkowski", p=q, w=weights))


@given(st.integers(0, 10_000), st.integers(1, 120), st.floats(0.02, 0.3), st.integers(1, 12), st.integers(1, 4))
def test_one_pair_equals_scikit_learn(seed, count, eps, min_points, heaviest):
    random = np.random.default_rng(seed)
    points, mass = random.random((count, 2)), random.integers(1, heaviest + 1, count)
    expected = DBSCAN(eps, min_samples=min_points).fit(points, sample_weight=mass)
    labels, core = enhanced_dbscan(distances(points, points, np.ones(2)), [Pair(eps, min_points)], mass)
    assert labels.tolist() == expected.labels_.tolist()
    assert np.flatnonzero(core).tolist() == expected.core_sample_indices_.tolist()


def test_several_pairs_recover_densities_that_no_single_pair_does():
    random = np.random.default_rng(0)
    corners, sides = np.array([[0, 0], [0.2, 0], [2, 0], [6, 0]]), np.array([0.1, 0.1, 2, 2])
    truth = np.repeat(np.arange(4), 50)
    points = corners[truth] + sides[truth, None] * random.random((200, 2))
    distance = distances(points, points, np.ones(2))

    def score(*pairs):
        return adjusted_rand(truth, enhanced_dbscan(distance, pairs).labels, np.ones(200, np.int64))

    singles = [score(Pair(eps, count)) for eps in np.geomspace(0.005, 5, 60) for count in range(1, 60, 2)]
    assert max(singles) < 0.8
    assert score(Pair(0.8, 5), Pair(0.04, 5)) == 1


def test_a_newcomer_joins_the_nearest_core_point_within_reach():
    known, cores = np.array([[0.0], [1.0], [0.45]]), np.array([0, 1, NOISE])
    distance = distances(np.array([[0.4], [0.6], [3.0]]), known, np.ones(1))
    assert nearest_core(distance, cores, 0.5).tolist() == [0, 1, NOISE]
