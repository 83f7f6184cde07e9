import numpy as np
import pytest

from waypost_engine.methods.trust import agreement, derived_trust, trusted_rating


def test_eq_14_matches_a_worked_example():
    ratings = np.array([[5, 2, 0], [3, 0, 0], [1, 4, 0]], np.int8)
    rating, total_trust = trusted_rating(np.array([0.9, 0.5, 0.1]), ratings)
    expected = [(0.9 * 5 + 0.5 * 3 + 0.1 * 1) / 1.5, (0.9 * 2 + 0.1 * 4) / 1.0, np.nan]
    assert rating == pytest.approx(expected, nan_ok=True)
    assert total_trust == pytest.approx([1.5, 1, 0])


def test_trust_is_the_shrunk_share_of_shared_ratings_that_agree():
    own = np.array([5, 1, 3, 0], np.int8)
    others = np.array([[4, 2, 3, 1], [1, 0, 5, 1], [0, 0, 3, 0], [0, 0, 0, 1]], np.int8)
    assert derived_trust(*agreement(own, others, tolerance=1)) == pytest.approx([3 / 8, 0 / 7, 1 / 6, 0])
