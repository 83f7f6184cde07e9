"""The resources that a course is known to have, from statements and from its catalogue."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from waypost_engine.events import COURSE, WHOLE
from waypost_engine.store import tables
from waypost_engine.store.editing import Edit, OpenCourse
from waypost_engine.store.memo import Known, Name
from waypost_engine.store.tables import NOWHERE, fingerprint
from waypost_schemas.record import SeenResource

_COLUMNS = ", ".join(Known._fields)


class Registered(NamedTuple):
    """Some of one course's resources. `created` lists the IRIs that the course did not have before."""

    course: OpenCourse
    known: dict[Name, Known]
    created: list[str]

    def places(self) -> dict[Name, tuple[int, int]]:
        """The `resource` and `part` of a record on each of them. Anonymous resources take no records."""
        return {
            name: (COURSE if entry.iri == self.course.iri else whole.id, entry.id if entry.part else WHOLE)
            for name, entry in self.known.items()
            if not (whole := self.known[entry.iri, ""] if entry.part else entry).anonymous
        }


def register(
    edit: Edit,
    names: Mapping[OpenCourse, Iterable[Name]],
    descriptions: Mapping[OpenCourse, Sequence[SeenResource]] | None = None,
    *,
    seen: bool = True,
) -> dict[OpenCourse, Registered]:
    """Make sure that these courses have these resources, and take in what statements say of them.

    Resources that were not `seen` in a statement stay out of the course's changes.
    """
    descriptions = descriptions or {}
    result = {course.id: Registered(course, {}, []) for course in names}
    unread: dict[tuple[int, Name], bytes] = {}
    for course, own in names.items():
        told = descriptions.get(course, ())
        wanted = {*own, *[(each.id, each.part) for each in told]}
        wanted.update([(iri, "") for iri, part in wanted if part])
        remembered, known = course.memo.resources, result[course.id].known
        known.update({name: remembered[name] for name in wanted if name in remembered})
        for each in told:  # a remembered entry's times may be behind, so it cannot judge a different description
            if (entry := known.get((each.id, each.part))) and _differs(each, entry):
                del known[each.id, each.part]
        unread.update({(course.id, name): fingerprint(edit.tenant, *name) for name in wanted - known.keys()})

    for id, entry in _read(edit, unread):
        course = result[id].course
        result[id].known[entry[:2]] = entry
        del unread[id, entry[:2]]
        course.memo.resources[entry[:2]] = entry
    new = [(unread[id, name], id, *name) for id, name in sorted(unread)]
    edit.tx.insert(tables.resources, "fingerprint, course, iri, part", new)
    for id, entry in _read(edit, unread):
        result[id].known[entry[:2]] = entry
        result[id].course.redescribe()
        if not entry.part:
            result[id].created.append(entry.iri)

    if seen:
        _describe(edit, [(own, descriptions.get(own.course, ())) for own in result.values()])
    return {own.course: own for own in result.values()}


def all_of(edit: Edit, course: OpenCourse) -> list[Known]:
    return [Known(*row) for row in edit.tx.rows(f"SELECT {_COLUMNS} FROM resources WHERE course = ?", course.id)]


def read_ids(edit: Edit, ids: Iterable[int]) -> list[Known]:
    return [Known(*row) for row in edit.tx.lookup(tables.resources, _COLUMNS, "id", [(id,) for id in ids])]


def owners(edit: Edit, iris: Iterable[str]) -> dict[str, dict[int, int]]:
    """For each of these resources that is known at all: the courses that have it, and its id in each."""
    keys = [(fingerprint(edit.tenant, iri, ""),) for iri in set(iris) - {NOWHERE}]
    found: dict[str, dict[int, int]] = {}
    for iri, course, id in edit.tx.lookup(tables.resources, "iri, course, id", "fingerprint", keys):
        found.setdefault(iri, {})[course] = id
    return found


def anonymous_among(edit: Edit, iris: Iterable[str]) -> set[str]:
    """Those that any course of the tenant has declared anonymous."""
    keys = [(fingerprint(edit.tenant, iri, ""),) for iri in set(iris)]
    return {
        iri for iri, anonymous in edit.tx.lookup(tables.resources, "iri, anonymous", "fingerprint", keys) if anonymous
    }


def _read(edit: Edit, names: dict[tuple[int, Name], bytes]) -> list[tuple[int, Known]]:
    keys = [(name, course) for (course, _), name in names.items()]
    rows = edit.tx.lookup(tables.resources, f"course, {_COLUMNS}", "fingerprint, course", keys)
    return [(row[0], Known(*row[1:])) for row in rows]


def _differs(told: SeenResource, entry: Known) -> bool:
    return told.type not in ("", entry.type) or told.title not in ("", entry.title)


def _describe(edit: Edit, courses: list[tuple[Registered, Sequence[SeenResource]]]) -> None:
    """The latest type and the latest title win, and of two as late the greater."""
    edited: dict[int, tuple[int, int, str, str]] = {}
    times: dict[int, tuple[int, int, int]] = {}
    for (course, known, _), descriptions in courses:
        changed = [name for name, entry in known.items() if not entry.version]
        for told in descriptions:
            entry = known[told.id, told.part]
            _, type_time, title_time = times.get(entry.id) or (0, entry.type_time, entry.title_time)
            type, title = entry.type, entry.title
            if told.type and (not type or (told.time, told.type) > (type_time, type)):
                type_time, type = told.time, told.type
            if told.title and (not title or (told.time, told.title) > (title_time, title)):
                title_time, title = told.time, told.title
            if type_time > entry.type_time or title_time > entry.title_time:
                times[entry.id] = (entry.id, type_time, title_time)
            if type != entry.type or title != entry.title:
                known[entry[:2]] = entry._replace(type=type, title=title)
                changed.append(entry[:2])
        if changed:
            edited |= {
                known[name].id: (known[name].id, course.version, known[name].type, known[name].title)
                for name in changed
            }
            course.redescribe()
    edit.tx.update(tables.resources, "id", "version, type, title", edited.values())
    edit.tx.update(tables.resources, "id", "type_time, title_time", times.values(), only_raise=True)
