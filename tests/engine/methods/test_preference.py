import numpy as np
import pytest

from waypost_engine.methods.preference import preference_score, rating_of_mark, rating_of_preference


def test_eq_15_matches_a_worked_example():
    clicks, selections, learning = [2, 6, 10], [0, 1, 0], [4, 0, 1]
    expected = [0 / 8 + 0 + 4 / 4, 4 / 8 + 1 + 0 / 4, 8 / 8 + 0 + 1 / 4]
    assert preference_score(np.array([clicks, selections, learning], float)) == pytest.approx(expected)


def test_a_term_with_equal_counts_is_one_where_the_action_was_taken():
    assert preference_score(np.array([[3.0, 3], [0, 0], [1, 1]])).tolist() == [2, 2]


def test_marks_become_ratings_at_the_stated_bounds():
    marks = np.array([0, 0.49, 0.5, 0.6, 0.7, 0.79, 0.8, 1], np.float32)
    assert rating_of_mark(marks).tolist() == [1, 1, 2, 3, 4, 4, 5, 5]


def test_preferences_become_ratings_from_the_unused_to_the_favourite():
    assert rating_of_preference(np.array([0, 0.01, 0.5, 2])).tolist() == [0, 1, 3, 5]
    assert rating_of_preference(np.zeros(2)).tolist() == [0, 0]
