import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from waypost_engine.arrays import highest


@given(st.lists(st.integers(-2, 3)), st.integers(1, 6))
def test_the_highest_are_the_head_of_a_stable_sort(values, count):
    values = np.array(values, float)
    assert highest(values, count).tolist() == np.argsort(-values, kind="stable")[:count].tolist()
