from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from waypost_engine.methods.egsp import Sequences, contains, maximal, mine

DATABASES = st.lists(st.lists(st.sets(st.integers(0, 4), max_size=3), max_size=5), max_size=7)


def subpatterns(sequence, max_items, max_set=None, max_gap=None):
    """Every choice of (position, item) pairs that keeps the limits."""
    pairs = [(position, item) for position, element in enumerate(sequence) for item in sorted(element)]
    for size in range(1, max_items + 1):
        for chosen in combinations(pairs, size):
            positions = sorted({position for position, _ in chosen})
            pattern = tuple(tuple(item for at, item in chosen if at == position) for position in positions)
            if max(np.diff(positions), default=0) <= (max_gap or 1e9) and max(map(len, pattern)) <= (max_set or 1e9):
                yield pattern


def brute_force(database, min_support, **limits):
    support = Counter(pattern for sequence in database for pattern in set(subpatterns(sequence, **limits)))
    return {pattern: count for pattern, count in support.items() if count >= min_support}


@settings(max_examples=150)
@given(DATABASES, st.integers(1, 3), st.sampled_from([None, 1, 2]), st.sampled_from([None, 1, 2]))
def test_it_equals_brute_force(database, min_support, max_set, max_gap):
    limits = {"max_items": 4, "max_set": max_set, "max_gap": max_gap}
    expected = brute_force(database, min_support, **limits)
    assert mine(Sequences.of(database), min_support, **limits) == expected
    assert contains(Sequences.of(database), list(expected), max_gap).sum(axis=1).tolist() == list(expected.values())


@pytest.mark.parametrize("max_gap", [None, 3, 63])
def test_sequences_longer_than_a_machine_word(max_gap):
    random, database = np.random.default_rng(0), [[set() for _ in range(200)] for _ in range(30)]
    for sequence in database:
        for position in random.choice([0, 1, 61, 62, 63, 64, 65, 126, 127, 128, 129, 199], 5):
            sequence[position].add(int(random.integers(4)))
    expected = brute_force(database, 2, max_items=5, max_gap=max_gap)
    assert mine(Sequences.of(database), 2, max_gap=max_gap) == expected


@given(DATABASES, st.sampled_from([None, 1]))
def test_maximal_patterns_are_those_in_no_other(database, max_gap):
    found = mine(Sequences.of(database), 2, max_items=4, max_gap=max_gap)
    inside = {part for pattern in found for part in subpatterns(pattern, 3) if part != pattern}
    assert set(maximal(found)) == set(found) - inside


def test_the_limit_bounds_identical_sequences_and_keeps_true_counts():
    found = mine(Sequences.of([[range(30), range(30, 60)]] * 6), 2, max_items=4, limit=50)
    assert 50 < len(found) <= 200
    assert set(found.values()) == {6}


@pytest.mark.parametrize("arguments", [{"min_support": 0}, {"min_support": 1, "max_gap": 64}])
def test_limits_out_of_range_are_refused(arguments):
    with pytest.raises(ValueError, match="must be"):
        mine(Sequences.of([[[1]]]), **arguments)
