"""Reads a course: all of it, from its snapshot and the records since, or what changed after a version."""

import zlib
from collections.abc import Iterator
from itertools import chain

import msgspec
import numpy as np

from waypost_engine.events import COURSE, EVENT, Timeline, join
from waypost_engine.store import tables
from waypost_engine.store.database import Database
from waypost_engine.store.rows import NONE
from waypost_engine.store.transaction import Row, Transaction
from waypost_engine.store.types import Changes, CourseRef, Kind
from waypost_schemas.errors import NotFound
from waypost_schemas.record import SeenResource

SNAPSHOT_FORMAT = 1
_FIELDS = ("time", "resource", "part", "score", "duration", "progress", "action", "success")
_SELECTED = "member, time + received, resource, part, score, duration, progress, action, success"
_MEMBERS_AT_ONCE = 100


class _Snapshot(msgspec.Struct, array_like=True):
    members: list[int]
    counts: list[int]
    columns: list[bytes]  # compressed, in the order of _FIELDS


def changes(database: Database, ref: CourseRef, since: int) -> Changes:
    if since and database.rows("SELECT version FROM courses WHERE id = ?", ref.id) == [(since,)]:
        return Changes(since)
    with database.reading() as tx:
        version, described, purged, opt_in = _state(tx, ref)
        if not purged <= since <= version:
            since = 0
        result = Changes(version, whole=not since)
        members = _members(tx, ref, since or -1, opt_in)
        result.excluded = {learner for _, learner, _, _, allowed in members if not allowed}
        if result.whole:
            timelines = _whole(tx, ref, members)
            result.replaced = {learner: timelines[id] for id, learner, *_ in members if id in timelines}
        else:
            timelines = _since(tx, members, since)
            for id, learner, _, replaced, allowed in members:
                if replaced > since or not allowed:
                    result.replaced[learner] = timelines[id] if id in timelines else np.empty(0, EVENT)
                elif id in timelines:
                    result.added[learner] = timelines[id]
        if described > since:
            _describe(tx, ref, since, result)
        return result


def save_snapshot(database: Database, ref: CourseRef) -> None:
    """Keep the course's events as columns, which load many times faster than rows."""
    with database.reading() as tx:
        version, _, _, opt_in = _state(tx, ref)
        saved = tx.value("SELECT version FROM snapshots WHERE course = ? AND format = ?", ref.id, SNAPSHOT_FORMAT)
        if saved is not None and saved >= tx.value("SELECT changed FROM courses WHERE id = ?", ref.id):
            return
        timelines = _whole(tx, ref, _members(tx, ref, -1, opt_in))
    events = join(timelines.values())
    columns = [zlib.compress(events[name].tobytes(), 1) for name in _FIELDS]
    body = msgspec.msgpack.encode(_Snapshot(list(timelines), [len(each) for each in timelines.values()], columns))
    with database.writing() as tx:
        if tx.rows(f"SELECT 1 FROM courses WHERE id = ? AND purged <= ? {tx.for_update}", ref.id, version):
            tx.run("DELETE FROM snapshots WHERE course = ?", ref.id)
            sql = "INSERT INTO snapshots (course, version, format, body) VALUES (?, ?, ?, ?)"
            tx.run(sql, ref.id, version, SNAPSHOT_FORMAT, body)


def _state(tx: Transaction, ref: CourseRef) -> Row:
    row: Row
    for row in tx.rows("SELECT version, described, purged, opt_in FROM courses WHERE id = ?", ref.id):
        return row
    raise NotFound("the course has been deleted")


def _members(tx: Transaction, ref: CourseRef, since: int, opt_in: int) -> list[Row]:
    """Those changed since: id, learner, version, when last replaced, and whether they may be profiled."""
    return tx.rows(
        "SELECT id, learner, version, replaced, coalesce(given, ?) FROM members "
        "LEFT JOIN consents ON consents.person = members.person WHERE course = ? AND version > ?",
        *(1 - opt_in, ref.id, since),
    )


def _whole(tx: Transaction, ref: CourseRef, members: list[Row]) -> dict[int, Timeline]:
    saved = tx.rows("SELECT version, body FROM snapshots WHERE course = ? AND format = ?", ref.id, SNAPSHOT_FORMAT)
    since, timelines = (saved[0][0], _unpack(saved[0][1])) if saved else (0, {})
    for id, _, _, replaced, allowed in members:
        if replaced > since or not allowed:
            timelines.pop(id, None)
    for id, events in _since(tx, [member for member in members if member[2] > since], since).items():
        timelines[id] = join([timelines[id], events]) if id in timelines else events
    return timelines


def _since(tx: Transaction, members: list[Row], since: int) -> dict[int, Timeline]:
    """The events after a version, or all of them for members who have lost any since."""
    growing = [(id,) for id, _, _, replaced, allowed in members if allowed and replaced <= since]
    renewed = [(id,) for id, _, _, replaced, allowed in members if allowed and replaced > since]
    return dict(chain(_events(tx, growing, since), _events(tx, renewed, 0)))


def _events(tx: Transaction, members: list[Row], since: int) -> Iterator[tuple[int, Timeline]]:
    for start in range(0, len(members), _MEMBERS_AT_ONCE):
        some = members[start : start + _MEMBERS_AT_ONCE]
        rows = tx.lookup(tables.records, _SELECTED, "member", some, "AND version > ? AND voided = 0", since)
        if not rows:
            continue
        # Doubles hold every time and id exactly, and one flat pass is the quickest way out of Python objects.
        table = np.fromiter(chain.from_iterable(rows), np.float64, len(rows) * len(rows[0])).reshape(len(rows), -1)
        if len(some) > 1:
            table = table[np.argsort(table[:, 0], kind="stable")]
        measures = table[:, 4:7]
        measures[measures == NONE] = np.nan
        events = np.zeros(len(rows), EVENT)
        for column, name in enumerate(_FIELDS, 1):
            events[name] = table[:, column]
        owners = table[:, 0]
        starts = [0, *((owners[1:] != owners[:-1]).nonzero()[0] + 1).tolist()]
        for first, end in zip(starts, [*starts[1:], len(rows)], strict=True):
            yield int(owners[first]), events[first:end]


def _unpack(body: bytes) -> dict[int, Timeline]:
    snapshot = msgspec.msgpack.decode(body, type=_Snapshot)
    events = np.zeros(sum(snapshot.counts), EVENT)
    for name, column in zip(_FIELDS, snapshot.columns, strict=True):
        events[name] = np.frombuffer(zlib.decompress(column), EVENT[name])
    return dict(zip(snapshot.members, np.split(events, np.cumsum(snapshot.counts, dtype=np.intp)), strict=False))


def _describe(tx: Transaction, ref: CourseRef, since: int, result: Changes) -> None:
    sql = "SELECT id, iri, part, type, title FROM resources WHERE course = ? AND version > ?"
    for id, iri, part, type, title in tx.rows(sql, ref.id, since):
        result.resources[COURSE if iri == ref.iri and not part else id] = SeenResource(ref.iri, iri, part, type, title)
    for kind, learner, body in tx.rows(
        "SELECT kind, coalesce(learner, ''), body FROM documents LEFT JOIN members ON members.id = member "
        "WHERE documents.course = ? AND documents.version > ?",
        *(ref.id, since),
    ):
        if body is not None or since:
            result.documents[Kind(kind), learner] = body
