"""The resources that a course is known to have, from statements and from its catalogue."""

from collections.abc import Iterable
from dataclasses import dataclass

from waypost_engine.events import COURSE, WHOLE
from waypost_engine.store import tables
from waypost_engine.store.editing import Edit, OpenCourse
from waypost_engine.store.tables import NOWHERE, fingerprint
from waypost_schemas.record import SeenResource

Name = tuple[str, str]
"""A resource's IRI, and a part of it or ""."""

_COLUMNS = "iri, part, id, version, anonymous, type_time, type, title_time, title"


@dataclass(slots=True)
class Known:
    iri: str
    part: str
    id: int
    version: int
    anonymous: int
    type_time: int
    type: str
    title_time: int
    title: str


class Resources:
    """Some of one course's resources, inside an edit. `created` lists the IRIs that the course did not have before."""

    def __init__(self, edit: Edit, course: OpenCourse, names: Iterable[Name], *, seen: bool = True) -> None:
        """Register these resources. Those not `seen` in a statement stay out of the course's changes."""
        self._edit, self._course = edit, course
        wanted = {name for iri, part in names for name in ((iri, part), (iri, ""))}
        keys = {name: (fingerprint(edit.tenant, *name), course.id) for name in wanted}
        self.known = self._read(keys.values())
        new = sorted(wanted - self.known.keys())
        edit.tx.insert(tables.resources, "fingerprint, course, iri, part", [keys[name] + name for name in new])
        self.known |= self._read(keys[name] for name in new)
        self.created = [iri for iri, part in new if not part]
        if seen and (unseen := [entry for entry in self.known.values() if not entry.version]):
            for entry in unseen:
                entry.version = course.version
            edit.tx.update(tables.resources, "id", "version", [(entry.id, entry.version) for entry in unseen])
            course.described = True

    def places(self) -> dict[Name, tuple[int, int]]:
        """The `resource` and `part` of a record on each of them. Anonymous resources take no records."""
        return {
            name: (COURSE if entry.iri == self._course.iri else whole.id, entry.id if entry.part else WHOLE)
            for name, entry in self.known.items()
            if not (whole := self.known[entry.iri, ""]).anonymous
        }

    def describe(self, descriptions: Iterable[SeenResource]) -> None:
        """The latest type and the latest title win, and of two as late the greater."""
        edited: dict[int, Known] = {}
        for seen in descriptions:
            entry = self.known[seen.id, seen.part]
            before = (entry.type, entry.title)
            if seen.type and (not entry.type or (seen.time, seen.type) > (entry.type_time, entry.type)):
                entry.type_time, entry.type, edited[entry.id] = seen.time, seen.type, entry
            if seen.title and (not entry.title or (seen.time, seen.title) > (entry.title_time, entry.title)):
                entry.title_time, entry.title, edited[entry.id] = seen.time, seen.title, entry
            if before != (entry.type, entry.title):
                entry.version, self._course.described = self._course.version, True
        self._edit.tx.update(
            tables.resources,
            "id",
            "version, type_time, type, title_time, title",
            [(r.id, r.version, r.type_time, r.type, r.title_time, r.title) for r in edited.values()],
        )

    def _read(self, keys: Iterable[tuple[bytes, int]]) -> dict[Name, Known]:
        rows = self._edit.tx.lookup(tables.resources, _COLUMNS, "fingerprint, course", keys)
        return {row[:2]: Known(*row) for row in rows}


def all_of(edit: Edit, course: OpenCourse) -> list[Known]:
    return [Known(*row) for row in edit.tx.rows(f"SELECT {_COLUMNS} FROM resources WHERE course = ?", course.id)]


def owners(edit: Edit, iris: Iterable[str]) -> dict[str, dict[int, int]]:
    """For each of these resources that is known at all: the courses that have it, and its id in each."""
    keys = [(fingerprint(edit.tenant, iri, ""),) for iri in set(iris) - {NOWHERE}]
    found: dict[str, dict[int, int]] = {}
    for iri, course, id in edit.tx.lookup(tables.resources, "iri, course, id", "fingerprint", keys):
        found.setdefault(iri, {})[course] = id
    return found
