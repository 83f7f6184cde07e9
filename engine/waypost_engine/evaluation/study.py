"""Runs a whole evaluation: every method on every course, whole and cut down to smaller classes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from waypost_engine.application.text import TextIndex, why_no_network
from waypost_engine.domain import Run
from waypost_engine.evaluation import measures, ratings, runs
from waypost_engine.evaluation.contenders import ABLATIONS, CNN_ALONE, METHODS, NETWORK, TF_IDF, trained_network
from waypost_engine.evaluation.ratings import PREDICTORS, Ratings
from waypost_engine.evaluation.replay import Fit, Replay, Window
from waypost_engine.evaluation.results import REFERENCE, Comparison, CourseResult, Evaluation
from waypost_schemas.clock import from_ms
from waypost_schemas.errors import Invalid

LENGTHS = (1, 3, 5, 10, 15, 20, 25)


@dataclass(frozen=True)
class Subject:
    """A course or data set. It may lack either what learners opened and when, or what they rated."""

    name: str
    run: Run | None
    ratings: Ratings | None
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Plan:
    list_length: int = 5
    windows: int = 4
    window_days: float | None = None
    class_sizes: Sequence[int] = (20, 50, 250)
    folds: int | None = None
    """Of ratings. By default they are split by time, where they have one."""
    methods: Mapping[str, Fit] = field(default_factory=lambda: METHODS)
    ablations: bool = True

    @property
    def lengths(self) -> list[int]:
        return sorted({*LENGTHS, self.list_length})


def choose_methods(names: Sequence[str]) -> dict[str, Fit]:
    """Waypost and the methods named, in any case; or all, if none is."""
    known = {name.casefold(): name for name in METHODS}
    if unknown := [name for name in names if name.casefold() not in known]:
        raise Invalid(f'there is no method "{unknown[0]}"; there are: {", ".join(METHODS)}')
    wanted = {REFERENCE, *(known[name.casefold()] for name in names)}
    return {name: fit for name, fit in METHODS.items() if not names or name in wanted}


class Study:
    """Courses are added one at a time, so only one is in memory, and `evaluation` is whole after each."""

    def __init__(self, plan: Plan, tell: Callable[[str], object] = len) -> None:
        self._plan, self._tell = plan, tell
        self._ranked: list[tuple[Comparison, measures.Measured]] = []
        self.evaluation = Evaluation(plan.list_length, plan.lengths, [])

    def add(self, subject: Subject) -> CourseResult:
        result = CourseResult(subject.name, int(subject.run.domain.listed.sum()) if subject.run else 0)
        result.notes += subject.notes
        if subject.run:
            self._rank(subject.run, result)
        if subject.ratings and len(subject.ratings.values):
            self._rate(subject.ratings, result)
        self.evaluation.courses.append(result)
        if len(self._ranked) > 1:
            self.evaluation.mean = measures.mean_of(self._ranked)
        return result

    def _rank(self, run: Run, result: CourseResult) -> None:
        plan, replay = self._plan, Replay(run, max(self._plan.lengths))
        windows = replay.windows(plan.windows, plan.window_days)
        methods = self._possible(run, windows, result.notes) if windows else {}
        for number, window in enumerate(windows, 1):
            where = f"{result.name}, window {number} of {len(windows)}: "
            past = replay.play(window, methods | (ABLATIONS if plan.ablations else {}), self._telling(where))
            if network := trained_network(past):
                result.network = network.history
        if not replay.learners:
            result.notes.append(
                "No ranking: no resource was first opened after others, so there is nothing to predict."
            )
            return
        result.windows = [(from_ms(start), from_ms(end)) for start, end in windows]
        result.ranking, measured = self._measure(replay)
        self._ranked.append((result.ranking, measured))
        for size in (size for size in sorted(set(plan.class_sizes)) if size < len(run.timelines)):
            smaller = Replay(runs.sample(run, size, seed=0), max(plan.lengths))
            for window in smaller.windows(plan.windows, plan.window_days):
                smaller.play(window, methods, self._telling(f"{result.name}, a class of {size}: "))
            if smaller.learners:
                result.ranking_by_learners.append(self._measure(smaller)[0])

    def _telling(self, where: str) -> Callable[[str], object]:
        return lambda method: self._tell(where + method)

    def _measure(self, replay: Replay) -> tuple[Comparison, measures.Measured]:
        measured = measures.measure(replay, self._plan.lengths, self._plan.list_length, seed=len(self._ranked))
        return measures.comparison(replay, measured), measured

    def _possible(self, run: Run, windows: list[Window], notes: list[str]) -> dict[str, Fit]:
        """The plan's methods, less those that need text or a network that this course cannot give."""
        methods = dict(self._plan.methods)
        if not TextIndex(run.domain).informative:
            methods.pop(TF_IDF, None)
        reasons = [why_no_network(runs.until(run, start)) for start, _ in windows]
        if all(reasons):
            notes.append(f"No text network: {reasons[-1]}.")
            return {name: fit for name, fit in methods.items() if name not in (NETWORK, CNN_ALONE)}
        if early := list(filter(None, reasons)):
            notes.append(f"TF-IDF stood in for the network in {len(early)} of {len(windows)} windows: {early[-1]}.")
        return methods

    def _rate(self, given: Ratings, result: CourseResult) -> None:
        self._tell(f"{result.name}: ratings and marks")
        plan, learners = self._plan, len(np.unique(given.users))
        predictors = {name: make for name, make in PREDICTORS.items() if name in plan.methods or name not in METHODS}
        result.resources = result.resources or len(np.unique(given.items))
        result.ratings = ratings.compare(given, plan.folds, predictors)
        if result.ratings is None:
            result.notes.append("No MAE: the ratings or marks are too few, all alike, or all from one moment.")
            return
        by_time = plan.folds is None and given.times is not None
        how = "the latest fifth, from those before" if by_time else f"{plan.folds or 5} random folds"
        result.notes.append(
            f"Ratings or marks from {given.values.min():g} to {given.values.max():g} are predicted: {how}."
        )
        sizes = [size for size in sorted(set(plan.class_sizes)) if size < learners]
        smaller = (ratings.compare(given.sample(size, seed=0), plan.folds, predictors) for size in sizes)
        result.ratings_by_learners = list(filter(None, smaller))
