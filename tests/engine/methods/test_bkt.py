from itertools import pairwise, product

import numpy as np
import pytest

from waypost_engine.methods import bkt


def likelihood(row, answers):
    """By summing over every path of hidden states."""
    prior, learn, forget, guess, slip = row
    total = 0
    for path in product((0, 1), repeat=len(answers)):
        chance = prior if path[0] else 1 - prior
        for before, after in pairwise(path):
            change = forget if before else learn
            chance *= change if before != after else 1 - change
        for known, right in zip(path, answers, strict=True):
            success = 1 - slip if known else guess
            chance *= success if right else 1 - success
        total += chance
    return total


def test_predictions_equal_the_sum_over_hidden_paths():
    row, answers = [0.3, 0.2, 0.05, 0.25, 0.1], np.array([False, True, True, False, True, True])
    expected, _ = bkt.trace(np.array([row]), np.zeros(6, int), np.zeros(6, int), answers)
    assert np.where(answers, expected, 1 - expected).prod() == pytest.approx(likelihood(row, answers))


def test_learners_and_skills_are_traced_apart():
    learners, skills = np.array([0, 1, 0, 0]), np.array([0, 0, 1, 0])
    expected, known = bkt.trace(np.tile(bkt.DEFAULTS, (2, 1)), learners, skills, np.array([True, False, True, True]))
    assert expected[0] == expected[1] == expected[2] < expected[3]
    assert known[1] < known[0] == known[2] < known[3]


def test_planted_parameters_are_recovered():
    random, truth = np.random.default_rng(0), np.array([0.25, 0.3, 0.05, 0.15, 0.08])
    known, columns = random.random(4000) < truth[0], []
    for _ in range(10):
        columns.append(random.random(4000) < np.where(known, 1 - truth[4], truth[3]))
        known = random.random(4000) < np.where(known, 1 - truth[2], truth[1])
    correct = np.column_stack(columns).ravel()
    fitted = bkt.fit(np.repeat(np.arange(4000), 10), np.zeros(40_000, int), correct, 2)
    assert fitted[0] == pytest.approx(truth, abs=0.03)
    assert list(fitted[1]) == list(bkt.DEFAULTS)


@pytest.mark.parametrize("always", [True, False])
def test_a_tiny_class_that_answers_alike_leaves_answers_meaningful(always):
    fitted = bkt.fit(np.arange(3), np.zeros(3, int), np.full(3, always), 1)
    _, known = bkt.trace(fitted, np.arange(2), np.zeros(2, int), np.array([True, False]))
    assert known[0] > known[1] + 0.2
