"""Makes runs out of tables of events, and cuts them down."""

from collections.abc import Sequence

import numpy as np

from waypost_engine.arrays import Ints
from waypost_engine.domain import Run
from waypost_engine.events import Timeline, before, canonical


def timelines_of(learners: Sequence[str], owners: Ints, events: Timeline) -> dict[str, Timeline]:
    """Sort events, each with the index of its learner, into timelines."""
    order = np.argsort(owners, kind="stable")
    bounds = np.searchsorted(owners[order], np.arange(len(learners) + 1))
    return {
        learner: canonical(events.take(order[start:end]))
        for learner, start, end in zip(learners, bounds[:-1], bounds[1:], strict=True)
        if end > start
    }


def until(run: Run, at: int) -> Run:
    """The run as it stood just before that time. The catalogue stays whole."""
    cut = {learner: before(timeline, at) for learner, timeline in run.timelines.items()}
    return Run(run.domain, {learner: timeline for learner, timeline in cut.items() if len(timeline)})


def sample(run: Run, learners: int, seed: int) -> Run:
    """The run with only so many learners. For one seed, a smaller class is part of a larger one."""
    keys = sorted(run.timelines)
    chosen = np.random.default_rng(seed).permutation(len(keys))[:learners]
    return Run(run.domain, {keys[index]: run.timelines[keys[index]] for index in chosen})
