"""A class as it stands now: the trained model applied to the learners' current timelines."""

from collections.abc import Container
from functools import cached_property
from typing import Literal, get_args

import numpy as np
from msgspec import Struct

from waypost_engine.domain import NEVER, Domain, Run
from waypost_engine.events import Timeline, Timelines
from waypost_engine.learner.analysis import class_map, risk
from waypost_engine.learner.analysis.measures import Measures, beginning, class_at, latest, measure, survey
from waypost_engine.learner.analysis.model import ClassModel, Group, Pattern, SecondAxis
from waypost_engine.learner.analysis.paths import MAX_GAP, PathIndex, indexed, openings
from waypost_engine.learner.analysis.phrases import Phrase, phrase
from waypost_engine.learner.outcomes import is_result
from waypost_engine.methods import egsp
from waypost_schemas.profile import Habit, HabitName

HABITS: tuple[HabitName, ...] = get_args(HabitName)


class Standing(Struct, frozen=True, gc=False):
    """One learner at one moment."""

    group: int | None
    position: tuple[float, float] | None  # on the map; None for one who never came
    habits: dict[str, float]  # those of HABITS that can be told
    risk: float | None  # None where the course has risk turned off
    causes: tuple[Phrase, ...]
    last_seen: int | None
    active_days: int
    due: int
    missed: int
    score: float | None  # their mean mark


def habits(domain: Domain, timeline: Timeline, at: int) -> list[Habit]:
    """A learner's habits, from their own timeline alone and over the time since they first came."""
    first = int(timeline["time"][0]) if len(timeline) else at
    measures = measure(Run(domain, {"": timeline}), [""], [at], first)
    return [Habit(name, _known(float(getattr(measures, name)[0]))) for name in HABITS]


class ClassAnalysis:
    """Groups, patterns and risk for one run. Everything is worked out when asked, so `refold` costs nothing."""

    def __init__(self, domain: Domain, timelines: Timelines, model: ClassModel | None) -> None:
        self._timelines = {key: timeline for key, timeline in timelines.items() if len(timeline)}
        self._run = Run(domain, self._timelines)
        self._model = model
        self._grouping = model.grouping if model else None
        self._risk = model.risk if model else risk.DEFAULT
        self._followers: dict[tuple[Pattern, int], set[str]] = {}

    def refold(self, learner: str, timeline: Timeline) -> None:
        """Replace all that is known of a learner. An empty timeline removes them."""
        self._timelines[learner] = timeline
        if not len(timeline):
            del self._timelines[learner]
        self._followers = {}

    def group_of(self, learner: str, timeline: Timeline, at: int) -> int | None:
        """The group that this timeline puts the learner in."""
        if self._grouping is None:
            return None
        alone = Run(self._run.domain, {learner: timeline})
        return int(class_map.locate(alone, [learner], at, self._began(at), self._grouping)[1][0]) or None

    def standings(self, at: int, explained: Container[str] | None = None) -> dict[str, Standing]:
        """The class at `at`, from the events up to then. Declared members who never came are in it.

        Causes are given for those `explained`, by default everyone.
        """
        learners, began = class_at(self._run, at), self._began(at)
        if not learners:
            return {}
        seen = survey(self._run, learners, at, began)
        m = seen.measures
        if self._grouping:
            places, groups = class_map.locate(self._run, learners, at, began, self._grouping, m)
        else:
            axis = self.axes()[1]
            places, groups = (
                class_map.places(m, axis, class_map.scale_of(m, axis, at)),
                np.zeros(len(learners), np.int64),
            )
        wanted = (row for row, key in enumerate(learners) if explained is None or key in explained)
        risks, causes = risk.assess(seen, self._risk, at, wanted) if self._run.domain.catalogue.risk else ([], [])
        shown = (groups, places.x, places.y, m.last_seen, m.active_days, m.due, m.missed, m.mark)
        rows = np.column_stack([*shown, *(getattr(m, name) for name in HABITS)]).tolist()
        return {
            learners[row]: Standing(
                group=int(group) or None,
                position=(x, y) if days else None,
                habits={name: value for name, value in zip(HABITS, values, strict=True) if value >= 0},
                risk=risks[row] if risks else None,
                causes=causes[row] if risks else (),
                last_seen=int(last_seen) if days else None,
                active_days=int(days),
                due=int(due),
                missed=int(missed),
                score=_known(mark),
            )
            for row, (group, x, y, last_seen, days, due, missed, mark, *values) in enumerate(rows)
        }

    def groups(self) -> list[Group]:
        return self._grouping.groups if self._grouping else []

    def stable(self) -> bool:
        """Whether much the same groups are found when some learners are left out."""
        return self._grouping is not None and self._grouping.stable

    def axes(self) -> tuple[Literal["activity"], SecondAxis]:
        """What a position's two coordinates are percentiles of."""
        return "activity", self._grouping.axis if self._grouping else class_map.second_axis(self._latest_measures())

    def risk_basis(self) -> Literal["learned", "rule"]:
        """A learned risk is a probability; one by rule only puts learners in order."""
        return "learned" if self._risk.examples else "rule"

    def patterns(self) -> list[Pattern]:
        """A few for each group, and for the whole class."""
        return [p for p in self._model.patterns if indexed(self._run.domain, p)] if self._model else []

    def followers(self, pattern: Pattern, at: int = NEVER) -> set[str]:
        """Who had followed one of `patterns()` by `at`, whatever their group."""
        if (pattern, at) not in self._followers:
            learners, patterns = list(self._timelines), self.patterns()
            paths = [indexed(self._run.domain, each) or () for each in patterns]
            follows = egsp.contains(openings(self._run, learners, at), paths, MAX_GAP)
            self._followers = {
                (each, at): {learners[index] for index in np.flatnonzero(row).tolist()}
                for each, row in zip(patterns, follows, strict=True)
            }
        return self._followers[pattern, at]

    @cached_property
    def paths(self) -> PathIndex:
        return PathIndex(self._run.domain, self._model.rules if self._model else [])

    def missing(self) -> list[Phrase]:
        """What the analysis lacks, and what follows from that."""
        domain, model = self._run.domain, self._model
        if not self._timelines:
            return [phrase("no_learners")]
        lacking = {
            "not_trained": model is None,
            "groups_unstable": self._grouping is not None and not self.stable(),
            "no_patterns": model is not None and not self.patterns(),
            "no_scores": not any(map(_has_result, self._timelines.values())),
            "no_due_dates": not (domain.due < NEVER).any(),
            "no_finished_course": domain.catalogue.risk and not self._risk.examples,
        }
        no_groups = [model.no_groups] if model and model.no_groups else []
        return no_groups + [phrase(code) for code, lacks in lacking.items() if lacks]

    def _began(self, at: int) -> int:
        """The date that the model's scales were measured from, so that it does not shift between trainings."""
        return beginning(self._run, at) if self._model is None or self._model.began is None else self._model.began

    def _latest_measures(self) -> Measures:
        at = max((latest(timeline, NEVER) for timeline in self._timelines.values()), default=0)
        learners = class_at(self._run, at)
        return measure(self._run, learners, [at] * len(learners), self._began(at))


def _has_result(timeline: Timeline) -> bool:
    return bool(is_result(timeline).any())


def _known(value: float) -> float | None:
    return value if value >= 0 else None
