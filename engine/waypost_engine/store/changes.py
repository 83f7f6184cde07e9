"""Reads a course: all of it, from its snapshot and the records since, or what changed after a version."""

import zlib
from collections.abc import Callable, Iterator
from itertools import chain
from typing import NamedTuple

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

Held = Callable[[], dict[int, Timeline]]
"""Gives all the events that a reader has, by member id."""


class _State(NamedTuple):
    version: int
    described: int
    changed: int
    purged: int
    horizon: int
    opt_in: int


class _Snapshot(msgspec.Struct, array_like=True):
    members: list[int]
    counts: list[int]
    columns: list[bytes]  # compressed, in the order of _FIELDS


def changes(database: Database, ref: CourseRef, since: int, held: Held | None) -> Changes:
    if since and database.rows("SELECT version FROM courses WHERE id = ?", ref.id) == [(since,)]:
        return Changes(since)
    with database.reading() as tx:
        state = _state(tx, ref)
        start = (since, held) if held and since and state.horizon <= since <= state.version else None
        if not max(state.purged, state.horizon) <= since <= state.version:
            since = 0
        result = Changes(state.version, whole=not since)
        if since:
            gained, lost = _moved(tx, ref, since)
            members = tx.lookup(tables.members, _member(state), "id", [(id,) for id in gained | lost])
            allowed = {id for id, _, consents in members if consents}
            timelines = dict(chain(_events(tx, allowed - lost, since), _events(tx, allowed & lost, 0)))
            for id, learner, consents in members:
                if id in lost or not consents:
                    result.replaced[learner] = timelines[id] if id in timelines else np.empty(0, EVENT)
                elif id in timelines:
                    result.added[learner] = timelines[id]
        else:
            members, timelines = _whole(tx, ref, state, start)
            result.replaced = {learner: timelines[id] for id, learner, _ in members if id in timelines}
        result.members = {learner: id for id, learner, _ in members}
        result.excluded = {learner for _, learner, consents in members if not consents}
        if state.described > since:
            _describe(tx, ref, since, result)
        return result


def save_snapshot(database: Database, ref: CourseRef) -> None:
    """Keep the course's events as columns, which load many times faster than rows.

    The revisions before the snapshot that it replaces go too: a reader so far behind does better to load this one.
    """
    with database.reading() as tx:
        state = _state(tx, ref)
        last = tx.value("SELECT version FROM snapshots WHERE course = ? AND format = ?", ref.id, SNAPSHOT_FORMAT)
        if last is not None and last >= state.changed:
            return
        _, timelines = _whole(tx, ref, state)
    body = _pack(timelines)
    horizon = max(state.horizon, last or state.purged)
    with database.writing() as tx:
        sql = "UPDATE courses SET horizon = ? WHERE id = ? AND purged <= ? AND horizon <= ?"
        if tx.run(sql, horizon, ref.id, state.version, horizon):
            tx.run("DELETE FROM revisions WHERE course = ? AND version <= ?", ref.id, horizon)
            tx.run("DELETE FROM snapshots WHERE course = ?", ref.id)
            sql = "INSERT INTO snapshots (course, version, format, body) VALUES (?, ?, ?, ?)"
            tx.run(sql, ref.id, state.version, SNAPSHOT_FORMAT, body)


def _state(tx: Transaction, ref: CourseRef) -> _State:
    for row in tx.rows(f"SELECT {', '.join(_State._fields)} FROM courses WHERE id = ?", ref.id):
        return _State(*row)
    raise NotFound("the course has been deleted")


def _member(state: _State) -> str:
    """The columns: id, learner, and whether they may be profiled."""
    return f"id, learner, coalesce((SELECT given FROM consents WHERE person = members.person), {1 - state.opt_in})"


def _moved(tx: Transaction, ref: CourseRef, since: int) -> tuple[set[int], set[int]]:
    """The members who have gained records after a version, and those who have lost any."""
    rows = tx.rows("SELECT gained, lost FROM revisions WHERE course = ? AND version > ?", ref.id, since)
    gained, lost = (set(np.frombuffer(b"".join(row[n] for row in rows), tables.IDS).tolist()) for n in (0, 1))
    return gained, lost


def _whole(
    tx: Transaction, ref: CourseRef, state: _State, start: tuple[int, Held] | None = None
) -> tuple[list[Row], dict[int, Timeline]]:
    """Rows are read only for what the start lacks: a reader's events as of a version, or else the snapshot."""
    members = tx.rows(f"SELECT {_member(state)} FROM members WHERE course = ?", ref.id)
    allowed = {id for id, _, consents in members if consents}
    sql = "SELECT version, body FROM snapshots WHERE course = ? AND format = ?"
    if start:
        since, known = start[0], {id: events for id, events in start[1]().items() if len(events)}
    elif saved := tx.rows(sql, ref.id, SNAPSHOT_FORMAT):
        since, known = saved[0][0], _unpack(saved[0][1])
    else:
        return members, dict(_events(tx, allowed, 0))
    gained, lost = _moved(tx, ref, since)
    timelines = {id: events for id, events in known.items() if id in allowed and id not in lost}
    for id, events in _events(tx, gained & timelines.keys(), since):
        timelines[id] = join([timelines[id], events])
    timelines.update(_events(tx, allowed - timelines.keys(), 0))
    return members, timelines


def _events(tx: Transaction, ids: set[int], since: int) -> Iterator[tuple[int, Timeline]]:
    """These members' events after a version."""
    members = [(id,) for id in sorted(ids)]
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
            yield int(owners[first]), join([events[first:end]])


def _pack(timelines: dict[int, Timeline]) -> bytes:
    lines = timelines.values()
    columns = [zlib.compress(b"".join([events[name].tobytes() for events in lines]), 1) for name in _FIELDS]
    return msgspec.msgpack.encode(_Snapshot(list(timelines), list(map(len, lines)), columns))


def _unpack(body: bytes) -> dict[int, Timeline]:
    snapshot = msgspec.msgpack.decode(body, type=_Snapshot)
    packed = zip(_FIELDS, snapshot.columns, strict=True)
    columns = {name: np.frombuffer(zlib.decompress(column), EVENT[name]) for name, column in packed}
    timelines, start = {}, 0
    for member, count in zip(snapshot.members, snapshot.counts, strict=True):
        timelines[member] = events = np.zeros(count, EVENT)
        for name, column in columns.items():
            events[name] = column[start : start + count]
        start += count
    return timelines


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
