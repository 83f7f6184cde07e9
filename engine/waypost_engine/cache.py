"""The course states that a serving process keeps, each brought up to the store's version whenever it is used."""

import threading
from collections import OrderedDict
from collections.abc import Iterator, Set
from contextlib import contextmanager

from waypost_engine.events import canonical
from waypost_engine.history import History, RunView
from waypost_engine.model import decode_model
from waypost_engine.state import CourseState, StillState
from waypost_engine.store import Store
from waypost_engine.store.types import Changes, CourseRef, Kind
from waypost_schemas.control import Controls
from waypost_schemas.profile import LearnerSettings

_COURSE_OVERHEAD = 10_000
"""What a course's model and domain weigh, counted in records."""
_REBUILDING = frozenset({Kind.CATALOGUE, Kind.RUNS, Kind.MODEL})
_MOST_REFOLDS, _REFOLDED_SHARE = 1_000, 0.3
"""With more learners changed than this number and this share of the class, building the state anew is quicker."""


class _Entry:
    view: RunView
    state: CourseState

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.studying = threading.Lock()
        self.history: History | None = None
        self.weight = 0

    def catch_up(self, store: Store, ref: CourseRef) -> CourseState:
        known = self.history
        changes = store.courses.changes(ref, known.version, known.by_member) if known else store.courses.changes(ref)
        if self.history and changes.version == self.history.version:
            return self.state
        history, self.history = self.history, None  # a failure half way must not leave a state that looks current
        if history is None or changes.whole:
            held, history = history.events if history else {}, History(ref.iri, changes)
            self._build(history, {learner for learner, events in history.events.items() if events is held.get(learner)})
        else:
            history.apply(changes)
            if not self._follow(history, changes):
                self._build(history, history.events.keys() - changes.added.keys() - changes.replaced.keys())
        self.history = history
        return self.state

    def _build(self, history: History, unchanged: Set[str]) -> None:
        """The learners who are `unchanged` have the same stored events as in the last state."""
        view, known = history.current(), {}
        if unchanged and view.translates_as(self.view):
            known = {learner: self.state.monitor.recorded[learner] for learner in unchanged}
        self.view = view
        model = decode_model(history.documents.get((Kind.MODEL, "")))
        if model and model.closed_runs != len(history.closed_runs()):
            model.classes = None  # they describe the class before the reset
        controls = history.read(Kind.CONTROLS, Controls)
        self.state = CourseState(view.domain, view.timelines(known), model, controls, view.settings())
        self.state.contacted = history.read_each(Kind.CONTACTED, int)
        self.state.excluded = history.excluded
        self.weight = _COURSE_OVERHEAD + sum(map(len, history.events.values()))

    def _follow(self, history: History, changes: Changes) -> bool:
        """Fold the changes into the state, unless they need a new one."""
        if (
            any(kind in _REBUILDING for kind, _ in changes.documents)
            or len(changes.added) + len(changes.replaced) > max(_MOST_REFOLDS, _REFOLDED_SHARE * len(history.events))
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
        entry = self._entry(ref)
        with entry.lock:
            yield self._current(entry, ref)

    @contextmanager
    def study(self, ref: CourseRef) -> Iterator[StillState]:
        """The course as it is now, while others go on using it. Such blocks take turns, as each needs much memory."""
        entry = self._entry(ref)
        with entry.studying:
            with entry.lock:
                still = StillState(self._current(entry, ref), entry.lock)
            yield still

    def drop(self, ref: CourseRef) -> None:
        with self._lock:
            self._entries.pop(ref.id, None)

    def _entry(self, ref: CourseRef) -> _Entry:
        with self._lock:
            entry = self._entries.get(ref.id) or self._entries.setdefault(ref.id, _Entry())
            self._entries.move_to_end(ref.id)
            return entry

    def _current(self, entry: _Entry, ref: CourseRef) -> CourseState:
        weight = entry.weight
        state = entry.catch_up(self._store, ref)
        if entry.weight != weight:
            self._trim()
        return state

    def _trim(self) -> None:
        with self._lock:
            total = sum(entry.weight for entry in self._entries.values())
            while total > self._most_records and len(self._entries) > 1:
                total -= self._entries.popitem(last=False)[1].weight
