"""A tenant's courses and their catalogues."""

import msgspec
from msgspec.structs import replace

from waypost_engine.store import changes, tables
from waypost_engine.store.changes import Held
from waypost_engine.store.database import Database
from waypost_engine.store.editing import Edit, OpenCourse, editing, remove_gradually
from waypost_engine.store.placing import remove_waiting, remove_waiting_gradually, settle
from waypost_engine.store.resources import all_of, register
from waypost_engine.store.schedule import STALE
from waypost_engine.store.tables import NOWHERE, fingerprint
from waypost_engine.store.types import Changes, CourseRef, Kind
from waypost_schemas.agent import agent_of, learner_key
from waypost_schemas.catalogue import Catalogue


class Courses:
    def __init__(self, database: Database) -> None:
        self._database = database

    def find(self, tenant: str, iri: str) -> CourseRef | None:
        found = self._where("fingerprint = ?", fingerprint(tenant, iri))
        return found[0] if found else None

    def ensure(self, tenant: str, iri: str) -> CourseRef:
        if found := self.find(tenant, iri):
            return found
        with editing(self._database, tenant, alone=True) as edit:
            course = edit.by_iri([iri])[iri]
            settle(edit, register(edit, {course: [(iri, "")]}, seen=False)[course].created)
            return CourseRef(course.id, tenant, iri)

    def all(self, tenant: str | None = None) -> list[CourseRef]:
        return self._where("1 = 1") if tenant is None else self._where("tenant = ?", tenant)

    def stale(self) -> list[CourseRef]:
        """Those whose data has changed since their model was trained, or whose model is of another format."""
        return self._where(STALE)

    def finished(self, tenant: str) -> list[CourseRef]:
        """Those that have been sent a final result, the newest first."""
        return self._where("tenant = ? AND has_results = 1", tenant)[::-1]

    def changes(self, ref: CourseRef, since: int = 0, held: Held | None = None) -> Changes:
        """One small query if nothing has changed. Raises NotFound once the course is deleted.

        Where the answer must be whole, what is `held` as of `since` and still stands is not read again.
        """
        return changes.changes(self._database, ref, since, held)

    def save_snapshot(self, ref: CourseRef) -> None:
        changes.save_snapshot(self._database, ref)

    def put_catalogue(self, tenant: str, catalogue: Catalogue) -> CourseRef:
        """Replace the course's catalogue, keeping no mailbox address. Sending the same one again changes nothing."""
        learners = [learner_key(member.learner) for member in catalogue.members or ()]
        if catalogue.members:
            members = [replace(m, learner=agent_of(key)) for m, key in zip(catalogue.members, learners, strict=True)]
            catalogue = replace(catalogue, members=members)
        body, iri = msgspec.json.encode(catalogue), catalogue.course
        with editing(self._database, tenant, alone=True) as edit:
            course = edit.by_iri([iri])[iri]
            if edit.document(course, Kind.CATALOGUE) != body:
                edit.put_document(course, Kind.CATALOGUE, body)
                _declare_people(edit, course, learners, opt_in=int(catalogue.consent == "opt_in"))
                _declare_resources(edit, course, catalogue)
            return CourseRef(course.id, tenant, iri)

    def delete(self, ref: CourseRef) -> None:
        """Remove the course and all that it holds. Erasure marks stay."""
        remove_waiting_gradually(self._database, ref)
        remove_gradually(self._database, ref)
        with editing(self._database, ref.tenant, alone=True) as edit:
            for course in edit.by_id([ref.id]):
                members, iris = edit.all_members(course), [entry.iri for entry in all_of(edit, course)]
                edit.remove(course, members)
                remove_waiting(edit, course, iris)
                edit.tx.delete(tables.impressions, "member", [(id,) for id in members])
                for table in (tables.members, tables.resources, tables.documents, tables.revisions):
                    edit.tx.delete(table, "course", [(course.id,)])
                course.purged = course.deleted = True
                edit.tx.delete(tables.courses, "id", [(course.id,)])
                settle(edit, iris)
        self._database.scrub()

    def _where(self, condition: str, *parameters: object) -> list[CourseRef]:
        sql = f"SELECT id, tenant, iri FROM courses WHERE {condition} AND iri != ?"
        return [CourseRef(*row) for row in sorted(self._database.rows(sql, *parameters, NOWHERE))]


def _declare_people(edit: Edit, course: OpenCourse, learners: list[str], opt_in: int) -> None:
    """Declared people are members even without records, so that consent and erasure find the course."""
    before = set(edit.all_members(course))
    members = edit.members(course, learners)
    course.lost.update(set(members.values()) - before)
    if opt_in != course.opt_in:
        course.opt_in, course.purged = opt_in, True


def _declare_resources(edit: Edit, course: OpenCourse, catalogue: Catalogue) -> None:
    """A resource that has left the catalogue stays anonymous: its statements may still be on their way."""
    names = [(course.iri, ""), *((resource.id, "") for resource in catalogue.resources)]
    resources = register(edit, {course: names}, seen=False)[course]
    wanted = {resource.id: int(resource.anonymous) for resource in catalogue.resources}
    flipped = [entry for entry in resources.known.values() if entry.anonymous != wanted.get(entry.iri, 0)]
    edit.tx.update(tables.resources, "id", "anonymous", [(entry.id, 1 - entry.anonymous) for entry in flipped])
    course.redescribe()
    if hidden := [entry for entry in flipped if not entry.anonymous]:
        among = f"AND resource IN ({', '.join(str(entry.id) for entry in hidden)})"
        if edit.remove(course, edit.all_members(course), among):
            course.purged = True
        remove_waiting(edit, course, [entry.iri for entry in hidden])
    settle(edit, resources.created)
