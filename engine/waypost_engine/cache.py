"""The course states that a serving process keeps, each brought up to the store's version whenever it is used."""

import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager

from waypost_engine.events import canonical
from waypost_engine.history import History
from waypost_engine.model import decode_model
from waypost_engine.state import CourseState
from waypost_engine.store import Store
from waypost_engine.store.types import Changes, CourseRef, Kind
from waypost_schemas.control import Controls
from waypost_schemas.profile import LearnerSettings

_COURSE_OVERHEAD = 10_000
"""What a course's model and domain weigh, counted in records."""
_REBUILDING = frozenset({Kind.CATALOGUE, Kind.RUNS, Kind.MODEL})
_MOST_REFOLDS = 1_000
"""With more learners changed than this, building the state anew is quicker."""


class _Entry:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.history: History | None = None
        self.weight = 0

    def catch_up(self, store: Store, ref: CourseRef) -> CourseState:
        known = self.history
        changes = store.courses.changes(ref, known.version, known.by_member) if known else store.courses.changes(ref)
        if self.history and changes.version == self.history.version:
            return self.state
        history, self.history = self.history, None  # a failure half way must not leave a state that looks current
        if history is None or changes.whole:
            history = History(ref.iri, changes)
            self._build(history)
        else:
            history.apply(changes)
            if not self._follow(history, changes):
                self._build(history)
        self.history = history
        return self.state

    def _build(self, history: History) -> None:
        self.view = history.current()
        model = decode_model(history.documents.get((Kind.MODEL, "")))
        if model and model.closed_runs != len(history.closed_runs()):
            model.classes = None  # they describe the class before the reset
        controls = history.read(Kind.CONTROLS, Controls)
        self.state = CourseState(self.view.domain, self.view.timelines(), model, controls, self.view.settings())
        self.state.contacted = history.read_each(Kind.CONTACTED, int)
        self.state.excluded = history.excluded
        self.weight = _COURSE_OVERHEAD + sum(map(len, history.events.values()))

    def _follow(self, history: History, changes: Changes) -> bool:
        """Fold the changes into the state, unless they need a new one."""
        if (
            any(kind in _REBUILDING for kind, _ in changes.documents)
            or len(changes.added) + len(changes.replaced) > _MOST_REFOLDS
            or (changes.resources and not self.view.absorb(changes.resources))
        ):
            return False
        monitor = self.state.monitor
        for learner, events in changes.replaced.items():
            monitor.replace(learner, canonical(self.view.translate(events)))
        for learner, events in changes.added.items():
            monitor.observe(learner, self.view.translate(events))
            self.weight += len(events)
        for kind, learner in changes.documents:
            if kind == Kind.SETTINGS:
                monitor.change_settings(learner, history.read(kind, LearnerSettings, learner) or LearnerSettings())
            elif kind == Kind.CONTROLS:
                self.state.controls = history.read(kind, Controls) or Controls()
        if any(kind == Kind.CONTACTED for kind, _ in changes.documents):
            self.state.contacted = history.read_each(Kind.CONTACTED, int)
        return True


class CourseCache:
    """Past `most_records`, the courses that were used longest ago are dropped."""

    def __init__(self, store: Store, most_records: int) -> None:
        self._store, self._most_records = store, most_records
        self._entries: OrderedDict[int, _Entry] = OrderedDict()
        self._lock = threading.Lock()

    @contextmanager
    def use(self, ref: CourseRef) -> Iterator[CourseState]:
        """The course's current state, for this thread alone until the block ends."""
        with self._lock:
            entry = self._entries.get(ref.id) or self._entries.setdefault(ref.id, _Entry())
            self._entries.move_to_end(ref.id)
        with entry.lock:
            weight = entry.weight
            state = entry.catch_up(self._store, ref)
            if entry.weight != weight:
                self._trim()
            yield state

    def _trim(self) -> None:
        with self._lock:
            total = sum(entry.weight for entry in self._entries.values())
            while total > self._most_records and len(self._entries) > 1:
                total -= self._entries.popitem(last=False)[1].weight
