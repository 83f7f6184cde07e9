import numpy as np
import pytest

from waypost_engine.methods.hybrid_ratings import HybridRatings, TrustRatings


def test_trust_alone_is_eq_14_with_sharpened_trust():
    table = np.array([[5, 5, 0], [5, 5, 4], [5, 1, 2]], float)
    users, items = np.nonzero(table)
    close, distant = (2 / 7) ** 4, (1 / 7) ** 4
    predicted = TrustRatings().fit(users, items, table[users, items], 3, 3).predict(np.array([0]), np.array([2]))
    assert predicted == pytest.approx([(close * 4 + distant * 2) / (close + distant)])


def test_each_of_a_neighbours_repeated_ratings_counts():
    users, items, values = np.array([(0, 0, 5), *[(1, 0, 5)] * 3, (0, 0, 5), (1, 1, 4), (2, 0, 5), (2, 1, 2)]).T
    close, distant = (6 / 11) ** 4, (2 / 7) ** 4
    predicted = TrustRatings().fit(users, items, values, 3, 2).predict(np.array([0]), np.array([1]))
    assert predicted == pytest.approx([(close * 4 + distant * 2) / (close + distant)])


def test_stated_trust_serves_a_user_with_no_ratings():
    model = TrustRatings(trust=(np.array([0]), np.array([2]))).fit(np.array([1, 2]), np.array([0, 0]), [1.0, 5.0], 4, 1)
    assert model.predict(np.array([0, 3]), np.array([0, 0])) == pytest.approx([5, 3])


def test_no_users_trust_carries_over_to_the_next():
    random = np.random.default_rng(0)
    users, items = np.nonzero(random.random((30, 12)) < 0.2)
    model = TrustRatings(trust=tuple(random.integers(30, size=(2, 20))))
    model.fit(users, items, random.integers(1, 6, len(users)), 30, 12)
    asked = random.integers((30, 12), size=(100, 2))
    assert model.predict(*asked.T).tolist() == [model.predict(*pair[:, None])[0] for pair in asked]


def test_the_hybrid_finds_tastes_that_averages_cannot():
    random = np.random.default_rng(0)
    users, items = np.nonzero(random.random((80, 20)) < 0.7)
    values = np.where(users % 2 == items % 2, 1.0, -1.0) + random.normal(0, 0.2, len(users))
    test = random.random(len(users)) < 0.2
    model = HybridRatings().fit(users[~test], items[~test], values[~test], 81, 21)
    assert np.abs(model.predict(users[test], items[test]) - values[test]).mean() < 0.25
    assert values.min() <= model.predict(np.array([80]), np.array([20]))[0] <= values.max()


@pytest.mark.parametrize("count", [1, 300])
def test_identical_ratings_are_predicted_as_they_are(count):
    users, items = np.divmod(np.arange(count), 10)
    assert HybridRatings().fit(users, items, np.full(count, 4.0), 30, 10).predict(users, items).tolist() == [4] * count


def test_no_ratings_are_refused():
    with pytest.raises(ValueError, match="no ratings"):
        HybridRatings().fit(*np.zeros((3, 0), int), 1, 1)
