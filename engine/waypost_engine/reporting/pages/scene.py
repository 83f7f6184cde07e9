"""What every page is drawn from, and the parts that several pages share."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import TypeVar

import numpy as np

from waypost_engine.arrays import Bools
from waypost_engine.events import is_activity
from waypost_engine.reporting import charts
from waypost_engine.reporting.cohort import WEEK, Cohort
from waypost_engine.reporting.words import Names, address, listing, say, when
from waypost_engine.store.types import Impression
from waypost_schemas.clock import DAY
from waypost_schemas.report_requests import ViewRequest
from waypost_schemas.report_view import Cell, Columns, Link, Row, Scale, Table, Value

ROWS = 50
CHART_WEEKS = 10
_DISTINCT = 0.08
"""A habit this far from the class's is called different."""

T = TypeVar("T")


class Scene:
    """`impressions` fetches those since a time. It is called only where they are shown, as they are many."""

    def __init__(
        self, cohort: Cohort, request: ViewRequest, impressions: Callable[[int], Iterable[Impression]]
    ) -> None:
        self.cohort, self.request, self.impressions = cohort, request, impressions
        self.domain, self.state, self.viewer = cohort.domain, cohort.state, request.viewer
        self.names = Names(cohort)

    @cached_property
    def available(self) -> Bools:
        """The resources that learners can open now, and can be seen to."""
        domain = self.domain
        return domain.listed & ~domain.anonymous & ~domain.mask(self.request.hidden) & (domain.opens <= self.cohort.at)

    def paged(
        self, items: Sequence[T], size: int = ROWS, first: int = 0, **query: Value
    ) -> tuple[Sequence[T], list[Link]]:
        """The stretch that was asked for, or else the one from `first`, and links to those on either side."""
        if len(items) <= size:
            return items, []
        start = min(first if self.request.start is None else self.request.start, len(items) - 1)
        end, page = min(start + size, len(items)), self.request.page
        links = [Link(say("range", first=start + 1, last=end, total=len(items)))]
        query = {"show": self.request.show} | query
        if start:
            links.append(Link(say("previous"), address(page, **query, start=max(start - size, 0))))
        if end < len(items):
            links.append(Link(say("next"), address(page, **query, start=end)))
        return items[start:end], links

    def days_by_week(self, learner: str, weeks: int) -> list[int]:
        """On how many days they came in each of the last weeks, the earliest first."""
        timeline = self.cohort.timeline(learner)
        days_ago = np.unique((self.cohort.at - timeline["time"][is_activity(timeline)]) // DAY)
        return [int(days) for days in np.bincount(days_ago[days_ago < 7 * weeks] // 7, minlength=weeks)[::-1]]

    def weekly_chart(self, values: list[int]) -> Columns:
        """Each week is labelled with its last day. Weeks before the first activity are left out."""
        values = values[next((week for week, value in enumerate(values) if value), 0) :]
        labels = [when(self.cohort.at - ago * WEEK, "day") for ago in reversed(range(len(values)))]
        summary = listing(
            say("week_value", date=label, value=value) for label, value in zip(labels, values, strict=True)
        )
        return charts.column_chart(values, labels, summary)

    @cached_property
    def _usual_habits(self) -> dict[str, float]:
        return self.cohort.habits(self.cohort.standings)

    def scales(self, learners: Iterable[str]) -> list[Scale]:
        """Their habits against the class's. A habit on which the whole class is at one pole says nothing."""
        return [
            _scale(habit, own, usual)
            for habit, own in self.cohort.habits(learners).items()
            if 0 < (usual := self._usual_habits[habit]) < 1
        ]


def table(heads: Iterable[str], rows: Iterable[Sequence[Cell]]) -> list[Table]:
    """`heads` are string keys less "head_". Without rows there is no table."""
    built = [Row(cells[0], list(cells[1:])) for cells in rows]
    return [Table([say(f"head_{head}") for head in heads], built)] if built else []


def _scale(habit: str, own: float, usual: float) -> Scale:
    low, high = say(f"habit_{habit}_low"), say(f"habit_{habit}_high")
    places: dict[str, Value] = {"own": round(100 * own), "usual": round(100 * usual)}
    if abs(own - usual) < _DISTINCT:
        summary = say("habit_same", **places)
    else:
        summary = say("habit_towards", pole=high if own > usual else low, **places)
    return Scale(low, high, round(100 * own), round(100 * usual), summary)
