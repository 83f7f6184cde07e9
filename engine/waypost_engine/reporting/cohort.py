"""The learners whom one report counts, at one moment. Every figure starts here, so none can count anyone else."""

from collections.abc import Collection, Iterable
from functools import cached_property
from statistics import fmean
from typing import Literal, get_args

from waypost_engine.events import EMPTY, Timeline, before
from waypost_engine.learner.analysis import Group, Phrase, Standing
from waypost_engine.monitor.closing import last_at_work
from waypost_engine.reporting.usage import Usage
from waypost_engine.state import CourseState
from waypost_schemas.agent import learner_key
from waypost_schemas.clock import DAY, to_ms
from waypost_schemas.errors import Invalid
from waypost_schemas.report import ReportRequest

WEEK = 7 * DAY
SMALL_CLASS = 30
"""Below this many, a report leads with who has done what, and shows groups only if they are stable."""
HIGH_RISK, MEDIUM_RISK = 0.7, 0.5
CHANGE = 0.05
"""A risk that moved less than this in a week is steady."""
CONTACT_LASTS = 2 * WEEK
AFTER_THE_END, DESERTED = 2 * WEEK, 60 * DAY
"""A course is over once its class has stayed away this long: with its end date past, and without one."""

Level = Literal["high", "medium", "low"]
_LEVELS, _ROUNDING = get_args(Level), 1e-6
Trend = Literal["worse", "steady", "better", "new"]


class Cohort:
    """`excluded` are those who have not consented: enrolled, but not to be mistaken for people who never came."""

    def __init__(self, state: CourseState, request: ReportRequest, now: int, excluded: Collection[str] = ()) -> None:
        if request.at and not 1970 <= request.at.year < 9999:
            raise Invalid("`at` must lie in the years 1970 to 9998")
        self.state = state
        self.domain = state.domain
        self.at = to_ms(request.at) if request.at else _last_moment(state, now)
        self.is_over = request.at is None and self.at < now
        self.shows_risk = request.risk and self.domain.catalogue.risk
        self.trained_at = state.model.trained_at if state.model else None

        named = None if request.learners is None else set(map(learner_key, request.learners))
        standings = state.analysis.standings(self.at, explained=named)
        asked = standings.keys() if named is None else named
        self.opted_out = len(asked & set(excluded))
        self.standings = {key: standings[key] for key in sorted(standings) if key in asked and key not in excluded}
        self.is_small = len(self.standings) < SMALL_CLASS
        self._grouped = not self.is_small or state.analysis.stable()

    def __len__(self) -> int:
        return len(self.standings)

    def timeline(self, learner: str) -> Timeline:
        return before(self.state.timelines.get(learner, EMPTY), self.at + 1)

    @cached_property
    def usage(self) -> Usage:
        return Usage(self.domain, {key: self.timeline(key) for key in self.standings}, self.at)

    @cached_property
    def last_seen(self) -> int | None:
        return max((s.last_seen for s in self.standings.values() if s.last_seen is not None), default=None)

    @cached_property
    def week_ago(self) -> dict[str, Standing]:
        """Without causes."""
        return self.state.analysis.standings(self.at - WEEK, explained=())

    @cached_property
    def groups(self) -> dict[int, Group]:
        """Those with a member here, by id."""
        present = {standing.group for standing in self.standings.values()} if self._grouped else set()
        return {group.id: group for group in self.state.analysis.groups() if group.id in present}

    @property
    def learned_later(self) -> bool:
        """Whether the groups were learned from the class as it was well after this moment."""
        classes = self.state.model.classes if self.state.model else None
        return bool(classes and classes.grouping and classes.grouping.scales[0].at > self.at + 2 * WEEK)

    def group_of(self, learner: str) -> int | None:
        return self.standings[learner].group if self._grouped else None

    def group_before(self, learner: str) -> int | None:
        return self.week_ago[learner].group if self._grouped and learner in self.week_ago else None

    def members(self, group: int | None) -> list[str]:
        """For None, the outliers: those who have come, and fit no group."""
        return [key for key in self.ranked if self.group_of(key) == group and (group or self.has_come(key))]

    def has_come(self, learner: str) -> bool:
        return self.standings[learner].last_seen is not None

    @cached_property
    def moves(self) -> dict[tuple[int, int], list[str]]:
        """Those who were in one group a week ago and are in another now, by the two groups."""
        moves: dict[tuple[int, int], list[str]] = {}
        for key in self.ranked:
            old, new = self.group_before(key), self.group_of(key)
            if old is not None and new is not None and old != new:
                moves.setdefault((old, new), []).append(key)
        return moves

    @cached_property
    def ranked(self) -> list[str]:
        """Who needs help most comes first. With risk turned off, who has been away longest."""
        if not self.shows_risk:
            return sorted(self.standings, key=lambda key: self.standings[key].last_seen or 0)
        return sorted(self.standings, key=lambda key: (_LEVELS.index(self.level(key)), -_risk(self.standings[key])))

    def level(self, learner: str) -> Level:
        """Nobody is flagged without a cause that a teacher could talk to them about."""
        standing = self.standings[learner]
        if not standing.causes:
            return "low"
        if _risk(standing) >= HIGH_RISK:
            return "high"
        # Risk compares a learner with the class. Failing is worth a look even where others do no better.
        failing = standing.score is not None and standing.score < self.domain.catalogue.pass_mark - _ROUNDING
        return "medium" if _risk(standing) >= MEDIUM_RISK or failing or 2 * standing.missed > standing.due else "low"

    def needing_help(self, learners: Iterable[str]) -> list[str]:
        return [key for key in learners if self.level(key) == "high"]

    def uncontacted(self, learners: Iterable[str]) -> list[str]:
        """Someone who was contacted a while ago, and is still on the list, is due again."""
        return [key for key in learners if self.state.contacted.get(key, 0) < self.at - CONTACT_LASTS]

    def trend(self, learner: str) -> Trend:
        if learner not in self.week_ago:
            return "new"
        change = _risk(self.standings[learner]) - _risk(self.week_ago[learner])
        return "worse" if change >= CHANGE else "better" if change <= -CHANGE else "steady"

    def scores(self, learners: Iterable[str]) -> list[float]:
        """The mean mark of each who has one."""
        return [score for key in learners if (score := self.standings[key].score) is not None]

    def score(self, learners: Iterable[str]) -> float | None:
        return fmean(scores) if (scores := self.scores(learners)) else None

    def handed_in(self, learners: Collection[str]) -> float | None:
        """The share of the work due from them that they have handed in."""
        due = sum(self.standings[key].due for key in learners)
        return 1 - sum(self.standings[key].missed for key in learners) / due if due else None

    def habits(self, learners: Iterable[str]) -> dict[str, float]:
        values: dict[str, list[float]] = {}
        for key in learners:
            for habit, value in self.standings[key].habits.items():
                values.setdefault(habit, []).append(value)
        return {habit: fmean(values[habit]) for habit in sorted(values)}

    def missing(self) -> list[Phrase]:
        return self.state.analysis.missing()


def _risk(standing: Standing) -> float:
    return standing.risk or 0.0


def _last_moment(state: CourseState, now: int) -> int:
    """Now; but a finished course is shown as it ended, or everyone in it would seem to have dropped out."""
    closing, end = last_at_work(state.timelines), state.domain.end
    if end is not None and end < now and (closing or 0) < now - AFTER_THE_END:
        return max(int(end), closing or 0)
    return closing if end is None and closing and closing < now - DESERTED else now
