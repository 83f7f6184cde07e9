"""Records that name no course find it through their resource.

They are kept for good in the tenant's NOWHERE course, and copied to the course that has their resource for as long
as exactly one has it. Guessing between two could show a learner to the wrong teacher, and would depend on which came
first; so a second claim withdraws the copies.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable

from waypost_engine.events import COURSE, WHOLE
from waypost_engine.store import tables
from waypost_engine.store.consent import Wishes, refuses
from waypost_engine.store.database import Conflict, Database
from waypost_engine.store.editing import Edit, OpenCourse, in_turns
from waypost_engine.store.memo import Known, Name
from waypost_engine.store.resources import all_of, owners, read_ids, register
from waypost_engine.store.rows import KEY, VALUE, Key, Value, split_ids
from waypost_engine.store.transaction import Row
from waypost_engine.store.types import CourseRef
from waypost_schemas.record import SeenResource


def homes(edit: Edit, iris: Iterable[str]) -> dict[str, OpenCourse]:
    """The course of each of these resources that exactly one course has."""
    claims = {iri: courses.keys() - {edit.nowhere} for iri, courses in owners(edit, iris).items()}
    sole = {iri: min(courses) for iri, courses in claims.items() if len(courses) == 1}
    courses = {course.id: course for course in edit.by_id(sole.values())}
    return {iri: courses[id] for iri, id in sole.items()}


def settle(edit: Edit, iris: Iterable[str]) -> None:
    """Place or withdraw all the waiting records on resources that a course has just gained or lost."""
    awaited = {iri: courses for iri, courses in owners(edit, iris).items() if edit.nowhere in courses}
    if not awaited:
        return
    if not edit.alone:
        raise Conflict("the database is busy")
    (nowhere,) = edit.by_id([edit.nowhere])
    for iri, courses in awaited.items():
        for course in edit.by_id(courses.keys() - {nowhere.id}) if len(courses) > 2 else ():
            resource = COURSE if iri == course.iri else courses[course.id]
            edit.remove(course, edit.all_members(course), "AND resource = ? AND rank / 2 * 2 = rank", resource)
    waiting = [entry for entry in all_of(edit, nowhere) if entry.iri in awaited]
    among = f"AND resource IN ({', '.join(str(courses[nowhere.id]) for courses in awaited.values())})"
    members = [(id,) for id in edit.all_members(nowhere)]
    rows = edit.tx.lookup(tables.records, f"{KEY}, {VALUE}", "member", members, among)
    place(edit, {row[:6]: row[6:] for row in rows}, waiting)


def remove_waiting(
    edit: Edit, course: OpenCourse, iris: Iterable[str], member: int | None = None, where: str = "", *parameters: object
) -> None:
    """Delete the originals of the records that found this course through these resources: all, or one member's."""
    if among := _among_originals(edit, course, iris):
        (nowhere,) = edit.by_id([edit.nowhere])
        members = edit.all_members(nowhere) if member is None else [member]
        edit.remove(nowhere, members, f"{among} {where}", *parameters)
        _drop_emptied(edit, nowhere.lost)


def remove_waiting_gradually(database: Database, ref: CourseRef) -> None:
    """Delete the originals of all the records that found this course."""
    sql = "SELECT members.id FROM courses JOIN members ON course = courses.id WHERE fingerprint = ?"
    members = [id for (id,) in database.rows(sql, tables.fingerprint(ref.tenant, tables.NOWHERE))]

    def remove(edit: Edit, course: OpenCourse) -> int:
        if not (among := _among_originals(edit, course, [entry.iri for entry in all_of(edit, course)])):
            members.clear()
        (nowhere,) = edit.by_id([edit.nowhere])
        count = edit.remove_some(nowhere, members, among)
        _drop_emptied(edit, nowhere.lost)
        return count

    in_turns(database, ref, members, remove, alone=True)


def place(edit: Edit, rows: dict[Key, Value], resources: Collection[Known] = ()) -> None:
    """Copy records of NOWHERE, and what is known of these of its resources, to their courses."""
    ids = {id for key in rows for id in key[2:4]} - {WHOLE, *(entry.id for entry in resources)}
    names = {entry.id: (entry.iri, entry.part) for entry in (*read_ids(edit, ids), *resources)}
    home = homes(edit, {iri for iri, _ in names.values()})
    moving: dict[OpenCourse, dict[Key, Value]] = defaultdict(dict)
    for key, value in rows.items():
        if course := home.get(names[key[2]][0]):
            moving[course][key] = value
    wanted: dict[OpenCourse, list[Name]] = defaultdict(list)
    told: dict[OpenCourse, list[SeenResource]] = defaultdict(list)
    for name in names.values():
        if course := home.get(name[0]):
            wanted[course].append(name)
    for entry in resources:
        if course := home.get(entry.iri):
            told[course].append(SeenResource(None, entry.iri, entry.part, type=entry.type, time=entry.type_time))
            told[course].append(SeenResource(None, entry.iri, entry.part, title=entry.title, time=entry.title_time))
    for course, own in register(edit, wanted, told).items():
        places = own.places()
        _copy(edit, course, moving[course], {id: places[name] for id, name in names.items() if name in places})


def _among_originals(edit: Edit, course: OpenCourse, iris: Iterable[str]) -> str:
    """The condition for NOWHERE's records on those of these resources that only this course has; "" if it has none."""
    ids = [str(has[edit.nowhere]) for has in owners(edit, iris).values() if has.keys() == {edit.nowhere, course.id}]
    return f"AND resource IN ({', '.join(ids)})" if ids else ""


def _drop_emptied(edit: Edit, members: Iterable[int]) -> None:
    """A member of NOWHERE without records is only a learner's key, which nothing needs."""
    unused = "AND NOT EXISTS (SELECT 1 FROM records WHERE member = members.id)"
    edit.tx.delete(tables.members, "id", [(id,) for id in members], unused)


def _copy(edit: Edit, course: OpenCourse, rows: dict[Key, Value], places: dict[int, tuple[int, int]]) -> None:
    """What the course must not hold, being anonymous or erased, is deleted from NOWHERE too."""
    who = edit.tx.lookup(tables.members, "id, learner, person", "id", {(key[0],) for key in rows})
    wishes = Wishes(edit.tx, [person for _, _, person in who])
    until = {id: wishes.erased_until(person, course.fingerprint) for id, _, person in who}
    admitted: list[tuple[Key, Value, tuple[int, int]]] = []
    refused: list[Row] = []
    for key, value in rows.items():
        where = places.get(key[2] if key[3] == WHOLE else key[3])
        if where is None or refuses(until[key[0]], key[1], timeless=bool(value[6])):
            refused.append(key)
        else:
            admitted.append((key, value, where))
    edit.tx.delete(tables.records, KEY, refused)
    edit.tx.delete(tables.aliases, "tenant, id", [(edit.nowhere, id) for k in refused for id in split_ids(rows[k][8])])
    _drop_emptied(edit, {key[0] for key in refused})
    staying = {key[0] for key, _, _ in admitted}
    ids = edit.members(course, [learner for id, learner, _ in who if id in staying])
    member = {id: ids[learner] for id, learner, _ in who if id in staying}
    copies = {(member[key[0]], key[1], *where, *key[4:]): (*value[:8], b"") for key, value, where in admitted}
    edit.store({course: copies})
