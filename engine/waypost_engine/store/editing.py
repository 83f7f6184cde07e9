"""One course while a transaction changes it."""

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sized
from contextlib import contextmanager
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any

import numpy as np

from waypost_engine.events import COURSE
from waypost_engine.store import tables
from waypost_engine.store.database import Database
from waypost_engine.store.memo import Memo, Memos
from waypost_engine.store.rows import KEY, VALUE, Key, Value, is_by_minute, merge, split_ids
from waypost_engine.store.tables import IDS, NOBODY, NOWHERE, fingerprint
from waypost_engine.store.transaction import Row, Transaction
from waypost_engine.store.types import CourseRef, Kind
from waypost_schemas.clock import MINUTE
from waypost_schemas.errors import NotFound
from waypost_schemas.record import Action

Enrolled = tuple[int, str]
"""A course's id and a learner's key."""

_REMOVED_AT_ONCE = 50_000
_PAUSE_SECONDS = 0.11  # a writer waiting for SQLite looks every 0.1 s
_VERDICTS = (Action.PASSED, Action.FAILED)
_STATE = "version, described, changed, purged, written, backlog, opt_in, has_results, by_minute"


@dataclass(eq=False)
class OpenCourse:
    """Its row is locked, so versions commit in order. Whatever changes is stamped with `version`."""

    id: int
    iri: str
    fingerprint: bytes
    version: int
    marks: Row  # the versions at which it was last described, changed and purged
    memo: Memo
    written: int
    backlog: int
    opt_in: int
    has_results: int
    by_minute: int
    described: bool = False
    changed: bool = False
    purged: bool = False
    deleted: bool = False
    gained: set[int] = field(default_factory=set)  # members
    lost: set[int] = field(default_factory=set)

    def redescribe(self) -> None:
        """Its resources have changed, so what is remembered is void, and what is read may not be committed."""
        self.described, self.memo = True, Memo(self.memo.members)

    def count(self, records: int) -> None:
        self.written += records
        self.backlog += records


class Edit:
    """A writing transaction on one tenant's courses. `finish` raises the versions of those that changed.

    Edits to different courses run side by side on PostgreSQL. One that cannot name its courses beforehand (a void,
    an erasure, a record with no course) runs `alone` in its tenant.
    """

    def __init__(self, tx: Transaction, memos: Memos, tenant: str, *, alone: bool) -> None:
        self.tx, self._memos, self.tenant, self.alone = tx, memos, tenant, alone
        self._open: dict[int, OpenCourse] = {}
        self._nowhere: int | None = None
        self.has_added_members = False  # from then on, a member that is found may not be committed
        tx.lock(fingerprint(tenant), alone=alone)

    @property
    def nowhere(self) -> int:
        """The id of the tenant's NOWHERE course, which also stands for the tenant."""
        if self._nowhere is None:
            self._nowhere = self._ensure([NOWHERE])[0]
        return self._nowhere

    def by_iri(self, iris: Iterable[str]) -> dict[str, OpenCourse]:
        """Open these courses, creating those that are new."""
        *ids, self._nowhere = self._ensure([*iris, NOWHERE])
        return {course.iri: course for course in self.by_id(ids)}

    def by_id(self, ids: Iterable[int]) -> list[OpenCourse]:
        wanted = sorted(set(ids))
        closed = [(id,) for id in wanted if id not in self._open]
        for row in self.tx.lookup(tables.courses, f"id, iri, fingerprint, {_STATE}", "id", closed, self.tx.for_update):
            id, iri, name, version, described, changed, purged = row[:7]
            memo = Memo() if iri == NOWHERE else self._memos.of(id, described, purged)
            self._open[id] = OpenCourse(id, iri, name, version + 1, (described, changed, purged), memo, *row[7:])
        return [self._open[id] for id in wanted if id in self._open]

    def course(self, ref: CourseRef) -> OpenCourse:
        for course in self.by_id([ref.id]):
            return course
        raise NotFound("the course has been deleted")

    def person(self, learner: str) -> bytes:
        return fingerprint(self.tenant, learner)

    def members(self, course: OpenCourse, learners: Iterable[str]) -> dict[str, int]:
        """The ids of these learners in the course, making members of those who are not yet."""
        persons = {(course.id, learner): self.person(learner) for learner in learners}
        found = self.find_members(persons)
        found |= self.add_members({key: person for key, person in persons.items() if key not in found})
        return {learner: id for (_, learner), id in found.items()}

    def find_members(self, persons: Mapping[Enrolled, bytes]) -> dict[Enrolled, int]:
        keys = [(person, course) for (course, _), person in persons.items()]
        return {
            row[:2]: row[2] for row in self.tx.lookup(tables.members, "course, learner, id", "person, course", keys)
        }

    def add_members(self, persons: Mapping[Enrolled, bytes]) -> dict[Enrolled, int]:
        self.has_added_members |= bool(persons)
        self.tx.insert(tables.members, "course, learner, person", [(*key, person) for key, person in persons.items()])
        return self.find_members(persons)

    def store(self, arriving: Mapping[OpenCourse, dict[Key, Value]]) -> int:
        """Merge rows into their courses' records, and return how many told of a new event."""
        arriving = {course: self._prepare(course, rows) for course, rows in arriving.items() if rows}
        stamped: list[Row] = []
        for course, rows in arriving.items():
            stamp = (course.version,)
            stamped += [key + rows[key] + stamp for key in sorted(rows)]
        stored = self.tx.insert(tables.records, f"{KEY}, {VALUE}, version", stamped, "DO NOTHING")
        known: dict[Key, Row] = {}
        if stored < len(stamped):
            found = self.tx.lookup(tables.records, f"{KEY}, {VALUE}, version", KEY, [row[:6] for row in stamped])
            known = {row[:6]: row[6:] for row in found}
        merged: list[Row] = []
        for course, rows in arriving.items():
            new: Collection[Key] = rows
            if known:
                new = [key for key in rows if stored and known[key][-1] == course.version]
                for key, value in rows.items():
                    old: Any = known[key][:-1]
                    if (both := merge(old, value)) != old:
                        merged.append(key + both)
                        if both[2:8] != old[2:8]:
                            course.lost.add(key[0])
            course.gained.update(map(itemgetter(0), new))
            course.count(len(new))
        self.tx.update(tables.records, KEY, VALUE, merged)
        return stored

    def remove(self, course: OpenCourse, members: Collection[int], where: str = "", *parameters: object) -> int:
        """Delete those of the members' records that meet a condition, with their ids; return how many."""
        count = 0
        for member in members:
            gone = self.tx.rows(f"DELETE FROM records WHERE member = ? {where} RETURNING ids", member, *parameters)
            self.tx.delete(tables.aliases, "tenant, id", [(self.nowhere, id) for row in gone for id in split_ids(*row)])
            if gone:
                course.lost.add(member)
                count += len(gone)
        return count

    def remove_some(self, course: OpenCourse, members: list[int], where: str, *parameters: object) -> int:
        """Like `remove`, for as many members as suit a short transaction. They are taken off the list."""
        count = 0
        while members and count < _REMOVED_AT_ONCE:
            count += self.remove(course, [members.pop()], where, *parameters)
        return count

    def all_members(self, course: OpenCourse) -> list[int]:
        return [id for (id,) in self.tx.rows("SELECT id FROM members WHERE course = ?", course.id)]

    def document(self, course: OpenCourse, kind: Kind, member: int = NOBODY) -> bytes | None:
        sql = "SELECT body FROM documents WHERE course = ? AND member = ? AND kind = ?"
        body: bytes | None = self.tx.value(sql, course.id, member, kind.value)
        return body

    def put_document(self, course: OpenCourse, kind: Kind, body: bytes | None, member: int = NOBODY) -> None:
        self.tx.run(
            "INSERT INTO documents (course, member, kind, version, body) VALUES (?, ?, ?, ?, ?) "
            "ON CONFLICT (course, member, kind) DO UPDATE SET version = excluded.version, body = excluded.body",
            *(course.id, member, kind.value, course.version, body),
        )
        course.described = True
        course.changed |= kind in (Kind.CATALOGUE, Kind.RUNS)

    def finish(self) -> None:
        states, revisions = [], []
        for course in self._open.values():
            moved = bool(course.gained or course.lost)
            marked = (course.described, course.changed or course.purged or moved, course.purged)
            if any(marked):
                marks = (course.version if now else before for now, before in zip(marked, course.marks, strict=True))
                flags = (course.opt_in, course.has_results, course.by_minute)
                states.append((course.id, course.version, *marks, course.written, course.backlog, *flags))
            if course.purged:
                self.tx.delete(tables.snapshots, "course", [(course.id,)])
            if moved and course.iri != NOWHERE and not course.deleted:
                ids = (np.fromiter(members, IDS).tobytes() for members in (course.gained, course.lost))
                revisions.append((course.id, course.version, *ids))
        self.tx.insert(tables.revisions, "course, version, gained, lost", revisions)
        self.tx.update(tables.courses, "id", _STATE, states)

    def _ensure(self, iris: list[str]) -> list[int]:
        names = {iri: fingerprint(self.tenant, iri) for iri in sorted(iris)}
        query = (tables.courses, "iri, id", "fingerprint", [(name,) for name in names.values()])
        found = dict(self.tx.lookup(*query))
        if new := [(name, self.tenant, iri) for iri, name in names.items() if iri not in found]:
            self.tx.insert(tables.courses, "fingerprint, tenant, iri", new, "DO NOTHING")
            found = dict(self.tx.lookup(*query))
        return [found[iri] for iri in iris]

    def _prepare(self, course: OpenCourse, rows: dict[Key, Value]) -> dict[Key, Value]:
        course.has_results = course.has_results or int(any(k[2] == COURSE and k[4] in _VERDICTS for k in rows))
        course.by_minute = course.by_minute or int(is_by_minute(min(rows.values(), key=itemgetter(0))))
        return self._yield_minutes(course, rows) if course.by_minute else rows

    def _yield_minutes(self, course: OpenCourse, rows: dict[Key, Value]) -> dict[Key, Value]:
        """Leave out the rows by the minute that an exact record matches, and delete those already stored."""
        minutes = {(key[0], key[1] // MINUTE * MINUTE) for key in rows}
        within = f"member = column1 AND time >= column2 AND time < column2 + {MINUTE}"
        stored = self.tx.lookup(tables.records, f"{KEY}, rank", "member, time", minutes, matching=within)
        exact: set[Row] = set()
        vague: dict[Row, list[Row]] = defaultdict(list)
        for row in stored:
            if is_by_minute(row[6:]):
                vague[_minute_of(row)].append(row[:6])
            else:
                exact.add(_minute_of(row))
        arriving = {_minute_of(key) for key, value in rows.items() if not is_by_minute(value)}
        yielded = [key for minute in arriving for key in vague.get(minute, ())]
        self.tx.delete(tables.records, KEY, yielded)
        course.lost.update(key[0] for key in yielded)
        course.count(-len(yielded))
        exact |= arriving
        return {key: value for key, value in rows.items() if not (is_by_minute(value) and _minute_of(key) in exact)}


@contextmanager
def editing(database: Database, tenant: str, *, alone: bool = False) -> Iterator[Edit]:
    with database.writing() as tx:
        edit = Edit(tx, database.memos, tenant, alone=alone)
        yield edit
        edit.finish()


def remove_gradually(database: Database, ref: CourseRef, where: str = "", *parameters: object) -> int:
    """Remove those of a course's records that meet a condition; return how many."""
    members = [id for (id,) in database.rows("SELECT id FROM members WHERE course = ?", ref.id)]

    def remove(edit: Edit, course: OpenCourse) -> int:
        count = edit.remove_some(course, members, where, *parameters)
        course.purged = bool(course.lost)
        return count

    return in_turns(database, ref, members, remove)


def in_turns(
    database: Database,
    ref: CourseRef,
    left: Sized,
    step: Callable[[Edit, OpenCourse], int],
    *,
    alone: bool = False,
) -> int:
    """Sum steps until none is `left` or the course is gone. Each is a transaction, so other writers get their turn."""
    count = 0
    while left:
        with editing(database, ref.tenant, alone=alone) as edit:
            if not (courses := edit.by_id([ref.id])):
                break
            count += step(edit, courses[0])
        if left:
            time.sleep(_PAUSE_SECONDS)
    return count


def _minute_of(key: Row) -> Row:
    return (key[0], key[1] // MINUTE, *key[2:6])
