"""Where a learner stands with each resource: opened, unfinished, handed in, passed or got wrong."""

from dataclasses import dataclass, field

import numpy as np

from waypost_engine.arrays import Bools, Ints
from waypost_engine.domain import NEVER, Domain
from waypost_engine.events import WHOLE, Timeline, is_visit
from waypost_engine.learner.outcomes import is_handed_in, is_result, passed
from waypost_schemas.clock import SECOND
from waypost_schemas.record import Action

_WATCHED = 0.9
_SAME_ATTEMPT = SECOND
"""Content can report its total a moment before its last answer."""


@dataclass
class Mistake:
    """A failed attempt or wrong answers on one resource, with no pass since."""

    resource: int
    time: int
    wrong_parts: list[int] = field(default_factory=list)


class Progress:
    """Every array is indexed by resource, and a time of -NEVER means that it has not happened."""

    def __init__(self, domain: Domain, timeline: Timeline) -> None:
        self._size, self._timeline = len(domain), timeline
        action, whole = timeline["action"], timeline["part"] == WHOLE
        self.last_visit = self._latest(is_visit(timeline))
        self.opened: Bools = self.last_visit > -NEVER

        finished = is_handed_in(timeline)
        ticked = finished & (action == Action.COMPLETED) & np.isnan(timeline["score"])
        # Completion on view is undone and redone within one second, so at a tie it stands.
        last_tick = self._latest(ticked)
        last_tick[last_tick < self._latest(action == Action.UNCOMPLETED)] = -NEVER
        self.last_hand_in: Ints = np.maximum(self._latest(finished & ~ticked), last_tick)
        self.handed_in: Bools = self.last_hand_in > -NEVER

        results = timeline.compress(is_result(timeline))
        self.marked: Bools = np.zeros(self._size, np.bool_)
        self.passed: Bools = np.zeros(self._size, np.bool_)
        self.mistakes = self._judge(domain, results, self._latest(action == Action.SUBMITTED)) if len(results) else []
        self.done: Bools = np.where(self.marked, self.passed, self.handed_in | (self.opened & ~domain.graded))

        attempt_open = (self._latest((action == Action.STARTED) & whole) > self.last_hand_in) & domain.doing
        watching = self._latest((timeline["progress"] < _WATCHED) & whole) > -NEVER
        watching &= ~self.handed_in & (self._latest((timeline["progress"] >= _WATCHED) & whole) == -NEVER)
        self.unfinished: Bools = (attempt_open & ~self.passed) | watching

    def last_visit_to_part(self, part: int) -> int:
        times = self._timeline["time"][self._timeline["part"] == part]
        return int(times[-1]) if len(times) else -NEVER

    def parts_seen(self) -> set[int]:
        parts = self._timeline["part"]
        return set(parts[parts != WHOLE].tolist())

    def _latest(self, chosen: Bools) -> Ints:
        times = np.full(self._size + 1, -NEVER)  # the extra place takes events on the course itself
        np.maximum.at(times, self._timeline["resource"][chosen], self._timeline["time"][chosen])
        return times[:-1]

    def _judge(self, domain: Domain, results: Timeline, last_submission: Ints) -> list[Mistake]:
        """Note what is passed, and return the open mistakes, latest first."""
        latest = dict(
            zip(
                zip(results["resource"].tolist(), results["part"].tolist(), strict=True),
                zip(results["time"].tolist(), passed(domain, results).tolist(), strict=True),
                strict=True,
            )
        )
        mistakes: dict[int, Mistake] = {}
        for (resource, part), (time, right) in latest.items():
            total_time, total_right = latest.get((resource, WHOLE), (-NEVER, False))
            if part == WHOLE:
                self.marked[resource], self.passed[resource] = True, right
            cleared = total_right and time <= total_time + _SAME_ATTEMPT
            if right or cleared or last_submission[resource] > time + _SAME_ATTEMPT:
                continue
            mistake = mistakes.setdefault(resource, Mistake(resource, time))
            mistake.time = max(mistake.time, time)
            if part != WHOLE:
                mistake.wrong_parts.append(part)
        return sorted(mistakes.values(), key=lambda mistake: (-mistake.time, mistake.resource))
