"""Replays a course: fit on all that came before a window, then predict each first opening within it."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

import numpy as np

from waypost_engine.arrays import Floats, Ints
from waypost_engine.domain import Run
from waypost_engine.evaluation.runs import until
from waypost_engine.events import Timeline, before, flatten, is_visit
from waypost_schemas.clock import DAY

MAX_QUERIES = 1_000
"""In one window. Of more, a fixed random sample is asked."""
ENOUGH_QUERIES = 25

Window = tuple[int, int]


def first_openings(timeline: Timeline) -> Timeline:
    visits = timeline.compress(is_visit(timeline))
    return visits.take(np.sort(np.unique(visits["resource"], return_index=True)[1]))


@dataclass(frozen=True)
class Query:
    """A learner about to open something new. It holds nothing from that moment or later."""

    learner: str
    timeline: Timeline
    at: int
    history: Ints
    """The resources opened so far, in order of first opening."""
    candidates: Ints


class Recommender(Protocol):
    def refold(self, learner: str, timeline: Timeline) -> None:
        """Hear that a learner has done more since the fit."""

    def scores(self, query: Query) -> Floats:
        """One for each resource of the course, higher first. Ties go in course order."""


@dataclass
class Past:
    """The course before a window. `shared` lets one method reuse what another has fitted."""

    run: Run
    at: int
    shared: dict[str, object] = field(default_factory=dict)

    @cached_property
    def openings(self) -> dict[str, Timeline]:
        return {key: first_openings(self.run.timelines[key]) for key in sorted(self.run.timelines)}

    @property
    def histories(self) -> list[Ints]:
        return [opened["resource"] for opened in self.openings.values()]


Fit = Callable[[Past], Recommender]


@dataclass
class Answers:
    """What one method said, query by query."""

    ranks: list[Ints] = field(default_factory=list)
    """Of the resources that were then opened, from 0."""
    lists: list[Ints] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)
    fit_seconds: list[float] = field(default_factory=list)


def _warm_up(past: Past) -> Query:
    """A query to throw away, so that whatever a method builds lazily counts as part of its fit."""
    learner, opened = next(iter(past.openings.items()))
    return Query(learner, past.run.timelines[learner], past.at, opened["resource"], np.arange(len(past.run.domain)))


class Replay:
    """Asks every method the same queries. Of one moment, all are asked before any of its events is told."""

    def __init__(self, run: Run, longest: int) -> None:
        self.run, self._longest = run, longest
        self._keys, self._owners, events = flatten(run.timelines)
        self._times = events["time"].copy()
        _, owners, firsts = flatten({key: first_openings(timeline) for key, timeline in run.timelines.items()})
        offered = run.domain.listed[firsts["resource"]] & (run.domain.opens[firsts["resource"]] <= firsts["time"])
        self._opening_times = np.sort(firsts["time"][offered])
        self._moments = np.unique(np.column_stack([firsts["time"], owners])[offered], axis=0)
        self.learners: list[int] = []
        self.candidates: list[int] = []
        self.answers: dict[str, Answers] = {}

    def windows(self, count: int, days: float | None = None, shares: tuple[float, float] = (0.3, 0.9)) -> list[Window]:
        """Windows that start on the days by which so many of the first openings had happened.

        Without `days`, they are a day, a week, a month or a year: the shortest that holds enough queries.
        """
        times = self._opening_times
        if not len(times):
            return []
        marks = times[(np.linspace(*shares, count) * len(times)).astype(int)]
        starts = np.unique(np.where(marks // DAY * DAY > times[0], marks // DAY * DAY, marks))
        starts = starts[starts > times[0]]
        for length in [days] if days else [1, 7, 30, 365]:
            ends = np.minimum(starts + round(length * DAY), np.append(starts[1:], times[-1] + DAY))
            windows = list(zip(starts.tolist(), ends.tolist(), strict=True))
            if sum(len(self._queries(window)) for window in windows) >= ENOUGH_QUERIES * len(windows):
                break
        return windows

    def play(self, window: Window, methods: Mapping[str, Fit], tick: Callable[[str], object] = len) -> Past:
        """Add each method's answers in this window. One method is held in memory at a time."""
        past, queries = Past(until(self.run, window[0]), window[0]), self._queries(window)
        steps = self.steps(window)
        self.learners += queries[:, 1].tolist()
        self.candidates += [len(query.candidates) for _, query, _ in steps]
        for name, fit in methods.items():
            tick(name)
            if not steps:
                continue
            answers, started = self.answers.setdefault(name, Answers()), time.process_time()
            recommender = fit(past)
            recommender.scores(_warm_up(past))
            answers.fit_seconds.append(time.process_time() - started)
            for news, query, opened in steps:
                started = time.thread_time()
                for learner, timeline in news:
                    recommender.refold(learner, timeline)
                order = query.candidates[np.argsort(-recommender.scores(query)[query.candidates], kind="stable")]
                answers.seconds.append(time.thread_time() - started)
                answers.ranks.append(np.flatnonzero(np.isin(order, opened)))
                answers.lists.append(order[: self._longest].copy())
        return past

    def _queries(self, window: Window) -> Ints:
        """Rows of time and learner."""
        moments = self._moments[slice(*np.searchsorted(self._moments[:, 0], window))]
        return moments[np.sort(np.random.default_rng(0).permutation(len(moments))[:MAX_QUERIES])]

    def steps(self, window: Window) -> list[tuple[list[tuple[str, Timeline]], Query, Ints]]:
        """For each query: the timelines that have changed since the last, the query, and what was opened."""
        domain, timelines = self.run.domain, self.run.timelines
        later = np.flatnonzero((self._times >= window[0]) & (self._times < window[1]))
        later = later[np.argsort(self._times[later], kind="stable")]
        times, steps, told = self._times[later], [], 0
        for at, owner in self._queries(window).tolist():
            due = int(np.searchsorted(times, at))
            moved = [self._keys[index] for index in np.unique(self._owners[later[told:due]])]
            told, key = due, self._keys[owner]
            firsts = first_openings(timelines[key])
            history = before(firsts, at)["resource"]
            offered = domain.listed & (domain.opens <= at)
            offered[history] = False
            query = Query(key, before(timelines[key], at), at, history, np.flatnonzero(offered))
            news = [(learner, before(timelines[learner], at)) for learner in moved]
            steps.append((news, query, firsts["resource"][firsts["time"] == at]))
        return steps
