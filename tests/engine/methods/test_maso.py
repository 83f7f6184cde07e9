import numpy as np
import pytest

from waypost_engine.methods.maso import fickleness, irregularity, minimise


def bowl(x):
    return 1 + 10 * np.sum((x - 0.3) ** 2)


def rastrigin(x):
    x = 10.24 * x - 4
    return 1 + np.sum(x**2 + 10 - 10 * np.cos(2 * np.pi * x))


def terraces(x):
    return 1 + np.floor(10 * np.abs(x - 0.7)).sum()


@pytest.mark.parametrize("fitness", [bowl, rastrigin, terraces])
def test_it_beats_random_search_on_the_same_budget(fitness):
    wins = 0
    for seed in range(10):
        calls = []
        found = minimise(lambda x, calls=calls: calls.append(x) or fitness(x), 8, budget=400, seed=seed)
        assert len(calls) <= 400
        assert found.fitness == fitness(found.position)
        wins += found.fitness < min(map(fitness, np.random.default_rng(seed).random((400, 8))))
    assert wins >= 9


def test_it_is_seeded_and_never_loses_a_good_start():
    first, again = (minimise(rastrigin, 3, budget=60, seed=4) for _ in range(2))
    assert first.position.tolist() == again.position.tolist()
    assert minimise(bowl, 3, budget=30, start=[np.full(3, 0.3)]).fitness == 1


def test_the_indices_match_worked_examples():
    assert fickleness(4, best=1, own_best=2) == 1 - 0.5 / 4 - 0.5 * 2 / 4
    assert fickleness(3, best=3, own_best=3) == 0
    assert irregularity(np.log(4)) == pytest.approx(0.75)


def test_a_budget_below_the_society_is_refused():
    with pytest.raises(ValueError, match="budget"):
        minimise(bowl, 2, budget=3)
