"""Removing a learner, or old data, from every place that holds it."""

from collections.abc import Collection

import msgspec
from msgspec.structs import replace

from waypost_engine.store import tables
from waypost_engine.store.editing import Edit, OpenCourse
from waypost_engine.store.placing import remove_waiting
from waypost_engine.store.resources import all_of
from waypost_engine.store.tables import EVERYWHERE, NOWHERE
from waypost_engine.store.types import Kind
from waypost_schemas.agent import learner_key
from waypost_schemas.catalogue import Catalogue, ClosedRun
from waypost_schemas.clock import now, to_ms
from waypost_schemas.limits import MAX_CLOCK_LEAD


def erase(edit: Edit, person: bytes, scope: bytes, until: int | None) -> int:
    """Erase from the course with the fingerprint `scope`, or EVERYWHERE; leave a mark; count the records.

    A sender's clock may run ahead, so an erasure as of now takes all records, and its mark covers the latest.
    """
    tx = edit.tx
    members = dict(tx.rows("SELECT course, id FROM members WHERE person = ?", person))
    courses = [course for course in edit.by_id(members) if scope in (EVERYWHERE, course.fingerprint)]
    if until is None:
        sql = "SELECT coalesce(max(time), 0) FROM records WHERE member = ?"
        until = max([now(), *(tx.value(sql, members[course.id]) for course in courses)])
    until = min(until, now() + MAX_CLOCK_LEAD)
    dated = "AND (time <= ? OR received != 0)"
    count = 0
    for course in courses:
        member = members[course.id]
        removed = edit.remove(course, [member], dated, until)
        count += removed if course.iri != NOWHERE else 0
        tx.run("DELETE FROM impressions WHERE member = ? AND time <= ?", member, until)
        tx.run("DELETE FROM documents WHERE course = ? AND member = ?", course.id, member)
        _forget(edit, course, _without_traces(edit, "id", member))
        course.purged = True
        if removed and edit.document(course, Kind.MODEL) is not None:
            edit.put_document(course, Kind.MODEL, None)
            tx.run("UPDATE courses SET trained_at = 0 WHERE id = ?", course.id)
        if scope != EVERYWHERE and edit.nowhere in members:
            iris = [entry.iri for entry in all_of(edit, course)]
            remove_waiting(edit, course, iris, members[edit.nowhere], dated, until)
    tx.run("DELETE FROM set_aside WHERE person = ?", person)
    if scope == EVERYWHERE and not tx.rows("SELECT 1 FROM members WHERE person = ?", person):
        tx.run("DELETE FROM consents WHERE person = ? AND given = 1", person)
    later = "(person, scope) DO UPDATE SET until = excluded.until WHERE excluded.until > erasures.until"
    tx.insert(tables.erasures, "person, scope, until", [(person, scope, until)], later)
    return count


def expire(edit: Edit, course: OpenCourse, before: int) -> None:
    """Once its old records are gone: remove a course's old impressions, and the learners who have nothing left."""
    old = "member IN (SELECT id FROM members WHERE course = ?) AND time < ?"
    edit.tx.run(f"DELETE FROM impressions WHERE {old}", course.id, before)
    if emptied := _without_traces(edit, "course", course.id):
        # Someone still enrolled stays, though without a past, as the catalogue would only bring them back.
        enrolled = _enrolled(edit, course, before)
        _forget(edit, course, {id: learner for id, learner in emptied.items() if learner not in enrolled})


def _without_traces(edit: Edit, column: str, value: int) -> dict[int, str]:
    unused = " AND ".join(f"NOT EXISTS (SELECT 1 FROM {name} WHERE member = id)" for name in ("records", "impressions"))
    return dict(edit.tx.rows(f"SELECT id, learner FROM members WHERE {column} = ? AND {unused}", value))


def _enrolled(edit: Edit, course: OpenCourse, at: int) -> set[str]:
    """The declared people of a course that had not ended at that time, less those who had left."""
    body = edit.document(course, Kind.CATALOGUE)
    catalogue = msgspec.json.decode(body, type=Catalogue) if body else Catalogue(course.iri, [])
    return {
        learner_key(member.learner)
        for member in catalogue.members or ()
        if all(end is None or to_ms(end) >= at for end in (member.until, catalogue.end))
    }


def _forget(edit: Edit, course: OpenCourse, members: dict[int, str]) -> None:
    """Remove members who have no records left, also from the catalogues of this run and of earlier ones."""
    if not members:
        return
    edit.tx.delete(tables.documents, "course, member", [(course.id, id) for id in members])
    edit.tx.delete(tables.members, "id", [(id,) for id in members])
    course.purged = True
    learners = set(members.values())
    if body := edit.document(course, Kind.CATALOGUE):
        catalogue = _without(msgspec.json.decode(body, type=Catalogue), learners)
        edit.put_document(course, Kind.CATALOGUE, msgspec.json.encode(catalogue))
    if body := edit.document(course, Kind.RUNS):
        runs = msgspec.json.decode(body, type=list[ClosedRun])
        runs = [replace(run, catalogue=run.catalogue and _without(run.catalogue, learners)) for run in runs]
        edit.put_document(course, Kind.RUNS, msgspec.json.encode(runs))


def _without(catalogue: Catalogue, learners: Collection[str]) -> Catalogue:
    if catalogue.members is None:
        return catalogue
    return replace(catalogue, members=[m for m in catalogue.members if learner_key(m.learner) not in learners])
