"""Signals from the course's own shape: its order, its types and its titles."""

from __future__ import annotations

import math
import re
from collections.abc import Hashable, Iterable

import numpy as np
from numba import njit

from waypost_engine.application.text import TextIndex
from waypost_engine.arrays import Floats
from waypost_engine.domain import Domain

from ..units import Longs
from .sheet import Query, Sheet, heaviest
from .trends import Trends

_NUMBER = re.compile(r"\d{1,3}")
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_TITLES_COMPARED = 6


class Grouping:
    """A partition of the resources, each part in course order."""

    def __init__(self, labels: Iterable[Hashable]) -> None:
        codes: dict[Hashable, int] = {}
        self.group: Longs = np.array([codes.setdefault(label, len(codes)) for label in labels], np.int64)
        self.count = len(codes)
        self.sizes: Floats = np.bincount(self.group).astype(np.float32)[self.group]

    def total(self, values: Floats) -> Floats:
        """For each resource, the sum over its part."""
        return _total(values, self.group, self.count)

    def spread(self, values: Floats, keep: Floats | float) -> tuple[Floats, Floats]:
        """What reaches each resource from before it and from after it, keeping a share at each one passed."""
        reached = _spread(values, self.group, self.count, keep)
        return reached[0], reached[1]


@njit(cache=True)
def _total(values: Floats, group: Longs, count: int) -> Floats:
    sums, totals = np.zeros(count, np.float32), np.empty(len(values), np.float32)
    for r in range(len(values)):
        sums[group[r]] += values[r]
    for r in range(len(values)):
        totals[r] = sums[group[r]]
    return totals


@njit(cache=True)
def _spread(values: Floats, group: Longs, count: int, kept: Floats | float) -> Floats:
    keep, reached = np.empty(len(values), np.float32), np.empty((2, len(values)), np.float32)
    keep[:] = kept
    carried = np.zeros((2, count), np.float32)
    for place in range(len(values)):
        for way in range(2):  # both in one loop, since each step of either waits for the one before
            r = np.uint64(len(values) - 1 - place if way else place)
            part = np.uint64(group[r])
            here = reached[way, r] = carried[way, part]
            carried[way, part] = (here * keep[r] if abs(here) > 1e-9 else np.float32(0)) + values[r]
    return reached


class Layout:
    """A course's resources by order, type, series ("Lab 3", "Lab 4") and number ("Week 3", "Lab 3")."""

    def __init__(self, domain: Domain, words: TextIndex) -> None:
        titles = [resource.title.casefold() for resource in domain.resources]
        numbers = [_NUMBER.search(title) for title in titles]
        self.course = Grouping([0] * len(domain))
        self.types = Grouping(domain.types.tolist())
        self.series = Grouping(
            (int(kind), _NOT_LETTERS.sub("", title)[:12]) for kind, title in zip(domain.types, titles, strict=True)
        )
        self.numbers = Grouping(int(number[0]) if number else -1 - r for r, number in enumerate(numbers))
        self.places = np.arange(len(domain), dtype=np.float32)
        self.words = words

    def write(self, sheet: Sheet, query: Query, trends: Trends) -> None:
        """Fill in the families `order`, `frontier`, `taste` and `title`."""
        self._write_order(sheet, query, trends)
        self._write_frontier(sheet, query, trends)
        self._write_taste(sheet, query, trends)
        self._write_titles(sheet, query)
        self._write_waiting(sheet, query, trends)

    def _write_order(self, sheet: Sheet, query: Query, trends: Trends) -> None:
        masses, traits, course = sheet.masses, sheet.traits, self.course
        # An opened resource is passed almost freely, and so is one that the class passes by.
        worth = np.sqrt(trends.share / trends.share.max(initial=1e-6))
        sharp = np.where(query.opened, np.float32(0.85), np.float32(0.3))
        wide = np.where(query.opened, np.float32(0.93), 0.9 - 0.35 * worth)
        for name, grouping, sources, keep in (
            ("visit", course, query.last_visit, sharp),
            ("opening", course, query.last_opening, sharp),
            ("visits", course, query.recent_visits, wide),
            ("openings", course, query.recent_openings, wide),
            ("type", self.types, query.recent_openings, sharp),
        ):
            masses[f"order.after_{name}"], masses[f"order.before_{name}"] = grouping.spread(sources, keep)
        opened = 1 - query.unopened
        traits["order.follows_opened"], traits["order.precedes_opened"] = course.spread(opened, 0.0)
        traits["order.among_before"], traits["order.among_after"] = course.spread(opened * 0.4, 0.8)
        traits["order.type_follows"], traits["order.type_precedes"] = self.types.spread(opened, 0.3)
        traits["order.next_to_visit"], traits["order.previous_to_visit"] = course.spread(query.last_visit * 2, 0.0)
        traits["order.opened_later"] = np.log1p(opened.sum() - np.cumsum(opened)) / 3
        traits["order.unopened_earlier"] = np.log1p(np.cumsum(query.unopened * worth)) / 3
        traits["order.place"] = self.places / query.size
        masses["order.from_start"] = 1 / np.maximum(np.cumsum(query.unopened), 1) ** 2

    def _write_frontier(self, sheet: Sheet, query: Query, trends: Trends) -> None:
        """What nobody has opened is placed by the class's use of its neighbours."""
        masses, traits = sheet.masses, sheet.traits
        hazards = trends.crowd.hazards
        for name, grouping, lately in (
            ("day", self.course, hazards[1]),
            ("days", self.course, hazards[2]),
            ("series", self.series, hazards[2]),
        ):
            masses[f"frontier.after_{name}"], masses[f"frontier.before_{name}"] = grouping.spread(lately, 0.55)
        traits["frontier.share_before"], traits["frontier.share_after"] = self.course.spread(trends.share, 0.5)
        traits["frontier.series_before"], traits["frontier.series_after"] = self.series.spread(trends.share * 2, 0.2)
        traits["frontier.series_age"] = self.series.spread(np.log1p(trends.median) / 3, 0.0)[0]
        unknown = (~trends.known).astype(np.float32)
        masses["frontier.new"] = unknown * sheet.masses["frontier.after_series"] * traits["frontier.series_before"]
        traits["frontier.unknown_near"] = np.add(*self.course.spread(unknown * 0.3, 0.7))

        # The edge of what the class has reached is where new material turns up.
        known = 1 - unknown
        fresh = known / (1 + trends.oldest / 3)
        traits["frontier.after_fresh"], traits["frontier.before_fresh"] = self.course.spread(fresh, 0.3 + 0.3 * unknown)
        traits["frontier.known_later"] = np.log1p(known.sum() - known.cumsum()) / 2
        busy = np.log1p(self.course.spread(trends.visited[2], 0.6)[0])
        masses["frontier.edge"] = unknown * self.course.spread(known, 0.35 * unknown)[0] * busy
        masses["frontier.after_now"] = self.course.spread(trends.visited[0], 0.4)[0]

    def _write_waiting(self, sheet: Sheet, query: Query, trends: Trends) -> None:
        """What else waits for the learner nearby, in course order and in the order that the class went."""
        traits, hazards = sheet.traits, trends.crowd.hazards
        today, waiting = hazards[1] * query.unopened, 30 * hazards[2] * query.unopened
        traits["frontier.type_lead"] = 2 * today / (self.types.total(today) + 1e-4)
        traits["frontier.waiting_before"], traits["frontier.waiting_after"] = np.log1p(self.course.spread(waiting, 0.5))
        traits["frontier.type_before"], traits["frontier.type_after"] = np.log1p(self.types.spread(waiting, 0.7))
        order = trends.order
        keep = np.where(query.opened, np.float32(0.95), 1 - 0.7 * np.sqrt(trends.share))[order]
        surplus = 0.4 * (query.opened - trends.share) * trends.known
        for name, values, kept in (("recent", 2 * query.recent_openings, keep), ("surplus", surplus, 0.85)):
            after, before = self.course.spread(values[order], kept)
            traits[f"lag.after_{name}"], traits[f"lag.before_{name}"] = after[trends.place], before[trends.place]

    def _write_taste(self, sheet: Sheet, query: Query, trends: Trends) -> None:
        """The learner's openings against those that the class's would lead one to expect."""
        traits, opened, known = sheet.traits, 1 - query.unopened, trends.known.astype(np.float32)
        pace = (opened.sum() + 1) / (trends.share.sum() + 1)
        for name, grouping in (("type", self.types), ("series", self.series)):
            expected = grouping.total(trends.share)
            traits[f"taste.{name}"] = np.log((grouping.total(opened) + 1) / (pace * expected + 1))
            traits[f"taste.{name}_recent"] = 2 * grouping.total(query.recent_openings)
            traits[f"taste.{name}_last"] = grouping.total(query.last_visit)
            traits[f"taste.{name}_share"] = 3 * (expected + 0.1) / (grouping.total(known) + 1)
            traits[f"taste.{name}_size"] = np.log(grouping.sizes) / 3
        sheet.masses["taste.type_trend"] = self.types.total(trends.opened["days"]) / self.types.sizes
        traits["taste.neighbours"] = np.add(*self.course.spread((opened - trends.share) * 0.5, 0.7))
        sheet.context["taste.pace"] = math.log(pace)

    def _write_titles(self, sheet: Sheet, query: Query) -> None:
        masses, traits = sheet.masses, sheet.traits
        for name, sources in (("last", query.last_visit), ("recent", query.recent_openings)):
            similar: Floats = np.zeros(query.size, np.float32)
            if self.words.informative:
                latest = heaviest(sources)[:_TITLES_COMPARED]
                similar = sources[latest] @ self.words.similarity(latest)
            traits[f"title.like_{name}"] = 3 * similar
            masses[f"title.like_{name}"] = similar**2
        traits["title.same_number"] = 2 * self.numbers.total(query.last_visit)
        traits["title.number_opened"] = self.numbers.total(1 - query.unopened) / self.numbers.sizes * 2
        keep = np.where(query.opened, np.float32(0.85), np.float32(0.2))
        masses["title.next_in_series"], masses["title.earlier_in_series"] = self.series.spread(query.last_visit, keep)
