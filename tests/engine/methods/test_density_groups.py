import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score, silhouette_score

from waypost_engine.methods.dbscan import NOISE, distances
from waypost_engine.methods.density_groups import adjusted_rand, find_groups, silhouette


def test_measures_with_mass_equal_scikit_learn_on_repeated_points():
    random = np.random.default_rng(0)
    points, mass = random.random((40, 2)), random.integers(1, 5, 40)
    a, b = random.integers(0, 3, 40), random.integers(NOISE, 3, 40)
    assert adjusted_rand(a, b, mass) == pytest.approx(adjusted_rand_score(a.repeat(mass), b.repeat(mass)))
    expected = silhouette_score(points.repeat(mass, axis=0), a.repeat(mass))
    assert silhouette(distances(points, points, np.ones(2)), a, mass) == pytest.approx(expected)


def test_tuning_finds_planted_groups_of_different_density_and_leaves_out_a_stray():
    random = np.random.default_rng(1)
    centres, spreads = np.array([[0.1, 0.1], [0.5, 0.1], [0.2, 0.9], [0.9, 0.7]]), np.array([0.01, 0.02, 0.05, 0.07])
    truth = np.repeat(np.arange(4), 30)
    points = np.vstack([centres[truth] + spreads[truth, None] * random.normal(size=(120, 2)), [[4, 4]]])
    found = find_groups(points, np.ones(121, np.int64), smallest=5)
    labels = found.place(points, points)
    assert adjusted_rand_score(truth, labels[:-1]) == 1
    assert labels[-1] == NOISE
    assert found.stability > 0.95
