import numpy as np
from numpy.testing import assert_array_equal

from waypost_engine.methods.mosd import is_repeat, reconcile


def test_a_repeat_is_the_same_thing_in_the_same_slot_within_the_window():
    last, events = np.full((2, 2), -1), [(0, 7, 0), (1, 7, 1), (0, 7, 2), (0, 7, 9), (0, 7, 19), (0, 8, 19)]
    assert [is_repeat(last, *event, 10) for event in events] == [False, False, True, True, False, False]


def test_ratings_that_agree_stand_mild_ones_move_to_the_middle_and_strong_ones_go():
    item, rating = np.array([0, 0, 1, 1, 2, 2, 3, 3]), np.array([5.0, 5, 4, 5, 1, 5, 2, 4])
    assert_array_equal(reconcile(item, rating, 5), [5, 4, np.nan, 4, np.nan])
