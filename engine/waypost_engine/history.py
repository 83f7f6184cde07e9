"""A course as the store holds it, and its runs as the engine sees them."""

from collections.abc import Iterator
from typing import Any, TypeVar

import msgspec
import numpy as np

from waypost_engine.arrays import Ints
from waypost_engine.domain import NEVER, Domain, Run
from waypost_engine.events import COURSE, EMPTY, Timeline, Timelines, canonical, join
from waypost_engine.monitor.live import Monitor
from waypost_engine.store.types import Changes, Kind
from waypost_schemas.catalogue import Catalogue, ClosedRun
from waypost_schemas.profile import LearnerSettings
from waypost_schemas.record import SeenResource

T = TypeVar("T")


class History:
    """Everything stored about one course, as of `version`. Events here carry the store's ids."""

    def __init__(self, course: str, changes: Changes) -> None:
        self.course = course
        self.events: dict[str, Timeline] = {}
        self._members: dict[str, int] = {}
        self.seen: dict[int, SeenResource] = {}
        self.documents: dict[tuple[Kind, str], bytes] = {}
        self.excluded: set[str] = set()
        self.apply(changes)

    def apply(self, changes: Changes) -> None:
        self.version = changes.version
        self._members.update(changes.members)
        self.seen.update(changes.resources)
        self.events.update(changes.replaced)
        self.excluded.difference_update(changes.replaced)
        self.excluded.update(changes.excluded)
        for learner, events in changes.added.items():
            self.events[learner] = join([self.events.get(learner, EMPTY), events])
        for name, body in changes.documents.items():
            if body is None:
                self.documents.pop(name, None)
            else:
                self.documents[name] = body

    def by_member(self) -> dict[int, Timeline]:
        return {self._members[learner]: events for learner, events in self.events.items()}

    def read(self, kind: Kind, shape: type[T], learner: str = "") -> T | None:
        body = self.documents.get((kind, learner))
        return None if body is None else msgspec.json.decode(body, type=shape)

    def read_each(self, kind: Kind, shape: type[T]) -> dict[str, T]:
        """The documents of a kind that each learner has one of."""
        bodies = ((learner, body) for (found, learner), body in self.documents.items() if found == kind)
        return {learner: msgspec.json.decode(body, type=shape) for learner, body in bodies}

    def current(self) -> "RunView":
        closed = self.closed_runs()
        return RunView(self, self.read(Kind.CATALOGUE, Catalogue), closed[-1].until if closed else -NEVER, NEVER)

    def earlier(self) -> Iterator["RunView"]:
        """The runs that a reset closed, latest first."""
        closed = self.closed_runs()
        starts = [-NEVER, *(run.until for run in closed)]
        for run, since in reversed(list(zip(closed, starts, strict=False))):
            yield RunView(self, run.catalogue, since, run.until)

    def closed_runs(self) -> list[ClosedRun]:
        return self.read(Kind.RUNS, list[ClosedRun]) or []


class RunView:
    """Translates the stored events of one run into timelines over its domain."""

    def __init__(self, history: History, catalogue: Catalogue | None, since: int, until: int) -> None:
        self._history, self._since, self._until = history, since, until
        self.domain = Domain(history.course, catalogue, history.seen.values())
        self._index()

    def absorb(self, seen: dict[int, SeenResource]) -> bool:
        """Take in what the store has newly seen. False if that changes the domain, which then needs a new view."""
        if not all(map(self.domain.covers, seen.values())):
            return False
        self._index()
        return True

    def translate(self, stored: Timeline) -> Timeline:
        events = stored.compress((stored["time"] >= self._since) & (stored["time"] < self._until))
        events["resource"] = self._resources[np.searchsorted(self._ids, events["resource"])]
        events["part"] = self._parts[np.searchsorted(self._ids, events["part"])]
        return events

    def translates_as(self, other: "RunView") -> bool:
        """Whether the same stored events give the same timelines in both."""
        ours, theirs = ((view._ids, view._resources, view._parts, (view._since, view._until)) for view in (self, other))
        return all(map(np.array_equal, ours, theirs))

    def timelines(self, known: Timelines | None = None) -> dict[str, Timeline]:
        """Those that are `known` already are not translated again."""
        known = known or {}
        return {
            learner: known[learner] if learner in known else canonical(self.translate(events))
            for learner, events in self._history.events.items()
        }

    def settings(self) -> dict[str, LearnerSettings]:
        return self._history.read_each(Kind.SETTINGS, LearnerSettings) if self._until == NEVER else {}

    def run(self) -> Run:
        return Run(self.domain, Monitor(self.domain, self.timelines(), self.settings()).timelines)

    def _index(self) -> None:
        domain = self.domain
        rows: list[Any] = [(COURSE, COURSE, COURSE)]
        for number, entry in sorted(self._history.seen.items()):
            if number != COURSE:
                resource = domain.index.get(entry.id, COURSE)
                rows.append((number, resource, domain.part_of(resource, entry.part)))
        columns: Ints = np.array(rows, np.int32).T.copy()
        self._ids, self._resources, self._parts = columns
