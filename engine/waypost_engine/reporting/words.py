"""The slots and cells that pages and sheets are made of. Every key is a string of the block's, less "report_"."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property, reduce

from waypost_engine.learner.analysis import Phrase
from waypost_engine.reporting import charts
from waypost_engine.reporting.cohort import Cohort
from waypost_schemas.agent import agent_of
from waypost_schemas.clock import DAY, SECOND
from waypost_schemas.report_requests import Page
from waypost_schemas.report_view import (
    Address,
    Bar,
    Cell,
    IdsOf,
    Link,
    Marker,
    NameOf,
    Opening,
    Say,
    TimeStyle,
    Value,
    When,
)

NOTHING = "–"
_WITH_SINGULAR = frozenset({"cause_never_came", "cause_late_work", "cause_missed_work", "days_ago", "opted_out"})


def say(key: str, **values: Value) -> Say:
    """A language string. One that counts something has a second form, for when that is 1."""
    singular = key in _WITH_SINGULAR and all(value == 1 for value in values.values())
    return Say(f"report_{key}_one" if singular else f"report_{key}", values)


def phrase(kind: str, found: Phrase) -> Say:
    return say(f"{kind}_{found.code}", **found.params)


def listing(values: Iterable[Value]) -> Value:
    return reduce(lambda first, rest: say("list", first=first, rest=rest), values)


def percent(share: float | None) -> Value:
    return NOTHING if share is None or share != share else say("percent", percent=round(100 * share))


def when(time: int, style: TimeStyle = "date") -> When:
    return When(int(time) // SECOND, style)


def address(page: Page, **query: Value) -> Address:
    return Address({"page": page} | {name: value for name, value in query.items() if value != ""})


def ids(learners: Iterable[str]) -> IdsOf:
    return IdsOf([agent_of(key) for key in learners])


def person(learner: str) -> Link:
    return Link(NameOf(agent_of(learner)), address("learner", learner=ids([learner])))


def linked(link: Link, aside: Value = "") -> Cell:
    """A cell that holds a link, and under it perhaps a remark."""
    return Cell(link.text, link.href, [Link(aside)], "aside") if aside else Cell(link.text, link.href)


def figure(value: Value) -> Cell:
    return Cell(value, tone="figure")


def gauge(share: float | None, text: Value = "") -> Cell:
    """A share as a bar, beside its percentage or other text."""
    if share is None or share != share:
        return Cell(NOTHING)
    return Cell(text or percent(share), tone="figure", bar=Bar(round(100 * min(share, 1))))


def part_of(count: int, whole: int) -> Cell:
    return gauge(count / whole if whole else None, say("of", count=int(count), whole=int(whole)))


class Names:
    """What a cohort's resources and groups are called."""

    def __init__(self, cohort: Cohort) -> None:
        self._cohort, self._domain = cohort, cohort.domain

    @cached_property
    def _namesakes(self) -> Counter[object]:
        domain = self._domain
        return Counter([*domain.titles, *zip(domain.titles, (r.section_title for r in domain.resources), strict=True)])

    def title(self, resource: int) -> str:
        """Namesakes are told apart by their section, or else by the number in their id."""
        title, section = self._domain.titles[resource], self._domain.resources[resource].section_title
        if self._namesakes[title] == 1:
            return title
        if section and self._namesakes[title, section] == 1:
            return f"{title} ({section})"
        numbers = re.findall("[0-9]+", self._domain.ids[resource])
        return f"{title} #{numbers[-1] if numbers else resource + 1}"

    def resource(self, resource: int) -> Link:
        return Link(self.title(resource), Opening(self._domain.ids[resource]))

    def resource_cell(self, resource: int) -> Cell:
        section = self._domain.resources[resource].section_title
        return linked(self.resource(resource), "" if f"({section})" in self.title(resource) else section)

    @cached_property
    def _known_groups(self) -> dict[int, tuple[int, tuple[Phrase, ...]]]:
        groups = sorted(self._cohort.state.analysis.groups(), key=lambda group: group.id)
        return {group.id: (style, group.traits) for style, group in enumerate(groups)}

    def group(self, group: int | None) -> Value:
        if group is None:
            return say("outliers")
        if group not in self._known_groups:
            return say("former_group", id=group)
        own = self._cohort.state.controls.group_names.get(group)
        return say("group", id=group, name=own or listing(phrase("trait", t) for t in self._known_groups[group][1]))

    def style(self, group: int | None) -> int | None:
        return None if group is None else self._known_groups[group][0]

    def marker(self, group: int | None) -> Marker:
        return charts.marker(self.style(group))

    def group_cell(self, group: int | None) -> Cell:
        return Cell(self.group(group), marker=self.marker(group))

    def last_seen(self, learner: str) -> Value:
        time = self._cohort.standings[learner].last_seen
        if time is None:
            return say("never")
        days = (self._cohort.at - time) // DAY
        return say("days_ago", days=days) if days else say("today")
