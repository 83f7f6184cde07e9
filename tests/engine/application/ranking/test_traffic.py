"""The graph of visits, against the same graph as plain matrices."""

from itertools import groupby, pairwise, permutations, product

import numpy as np
import pytest

from tests.engine.application.ranking.courses import START, best_first, course, path, random_run
from waypost_engine.application.ranking.signals import Signals
from waypost_engine.application.ranking.signals.ages import bin_of, fading
from waypost_engine.application.ranking.state import ClassState
from waypost_engine.monitor.sessions import IDLE_LIMIT
from waypost_schemas.clock import DAY, MINUTE

SIZE, AT = 15, START + 25 * DAY


def matrices(state):
    """From resource to resource: the steps between moments and the pairs within sessions. And each one's use."""
    steps, pairs, use = np.zeros((SIZE, SIZE)), np.zeros((SIZE, SIZE)), np.zeros(SIZE)

    def lately(time):
        return fading(21 * DAY)[bin_of(AT - time)]

    for slot in state.slots.values():
        time, resource = state.history(slot).visits
        for when, r in zip(time, resource, strict=True):
            use[r] += lately(when)
        moments = [(when, resource[time == when]) for when, _ in groupby(time)]
        for (then, first), (when, second) in pairwise(moments):
            for a, b in product(first, second):
                rest = 0.12 if when - then >= IDLE_LIMIT else 1
                steps[a, b] += rest * lately(then) / np.sqrt(len(first) * len(second))
        for session in np.split(np.arange(len(time)), np.flatnonzero(np.diff(time) >= IDLE_LIMIT) + 1):
            for a, b in permutations(resource[session], 2):
                pairs[a, b] += lately(time[session[0]]) / len(session)
    return steps, pairs, use


@pytest.mark.parametrize("seed", range(3))
def test_the_flows_are_those_of_the_matrices(seed):
    run = random_run(np.random.default_rng(seed), 12, SIZE)
    state = ClassState(SIZE, run.timelines)
    reading = Signals(run.domain, state).read(0, state.history(0), AT)
    steps, pairs, use = matrices(state)
    source, ways = reading.query.last_visit / (use + 0.5), steps + steps.T + pairs
    through = source @ ways / (use + 0.5) * np.where(reading.query.opened, 1, 0.3)
    expected = {"after": source @ steps, "before": steps @ source, "beside": source @ pairs, "near": through @ ways}
    for way, flows in expected.items():
        np.testing.assert_allclose(reading.sheet.masses[f"traffic.{way}_last"], flows, rtol=1e-4, atol=1e-6)


def test_returns_show_which_resources_go_together():
    """All opened both 8 and 22 long ago, in either order. Since then they go back to one of them with 15."""

    def order(partner):
        timelines = {}
        for n in range(12):
            first = path([8, 22, 15] if n % 2 else [22, 8, 15], START + n * MINUTE, DAY)
            pairs = [[15, partner], [30 - partner, 0]]
            returns = [path(pairs[day % 2], START + day * DAY + n * MINUTE) for day in range(4, 24)]
            timelines[f"peer {n}"] = np.concatenate([first, *returns])
        return best_first(course(30), timelines, path([0, 15], AT - 2 * DAY - MINUTE, 2 * DAY), AT)

    assert (order(8)[0], order(22)[0]) == (8, 22)
