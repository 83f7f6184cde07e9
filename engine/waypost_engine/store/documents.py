"""What is kept with a course besides its records: documents, and impressions."""

from collections.abc import Callable, Iterable, Mapping

from waypost_engine.store import tables
from waypost_engine.store.consent import Wishes, refuses
from waypost_engine.store.database import Database
from waypost_engine.store.editing import editing
from waypost_engine.store.tables import NOBODY, fingerprint
from waypost_engine.store.types import MODEL_FORMAT, CourseRef, Impression, Kind
from waypost_schemas.clock import now


class Documents:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, ref: CourseRef, kind: Kind, learner: str = "") -> bytes | None:
        sql = "SELECT body FROM documents WHERE course = ? AND kind = ? AND member = "
        if learner:
            sql += "(SELECT id FROM members WHERE person = ? AND course = ?)"
            rows = self._database.rows(sql, ref.id, kind.value, fingerprint(ref.tenant, learner), ref.id)
        else:
            rows = self._database.rows(sql + "?", ref.id, kind.value, NOBODY)
        return rows[0][0] if rows else None

    def update(
        self, ref: CourseRef, kind: Kind, change: Callable[[bytes | None], bytes | None], learner: str = ""
    ) -> bytes | None:
        """Replace a document by what `change` makes of it, atomically, and return that. None means no document."""
        with editing(self._database, ref.tenant) as edit:
            course = edit.course(ref)
            member = edit.members(course, [learner])[learner] if learner else NOBODY
            old = edit.document(course, kind, member)
            if (new := change(old)) != old:
                edit.put_document(course, kind, new, member)
                if kind == Kind.RUNS:  # the scheduler then trains the new run at once
                    edit.tx.run("UPDATE courses SET trained_at = 0 WHERE id = ?", ref.id)
            return new

    def update_each(self, ref: CourseRef, kind: Kind, change: Callable[[bytes], bytes | None]) -> None:
        """As `update`, for all the documents of a kind that the course has, in one transaction."""
        sql = "SELECT member, body FROM documents WHERE course = ? AND kind = ? AND body IS NOT NULL"
        with editing(self._database, ref.tenant) as edit:
            course = edit.course(ref)
            for member, old in edit.tx.rows(sql, ref.id, kind.value):
                if (new := change(old)) != old:
                    edit.put_document(course, kind, new, member)

    def put_each(self, ref: CourseRef, kind: Kind, bodies: Mapping[str, bytes | None]) -> None:
        """Replace or remove many learners' documents in one transaction."""
        with editing(self._database, ref.tenant) as edit:
            course = edit.course(ref)
            for learner, member in edit.members(course, bodies).items():
                edit.put_document(course, kind, bodies[learner], member)

    def save_model(self, ref: CourseRef, model: bytes, groups: bytes | None, trained_version: int) -> bool:
        """Store a model with its group identities, unless a newer one or an erasure has come meanwhile."""
        with editing(self._database, ref.tenant) as edit:
            course = edit.course(ref)
            saved = edit.tx.run(
                "UPDATE courses SET trained = ?, trained_at = ?, model_format = ? "
                "WHERE id = ? AND purged <= ? AND trained <= ?",
                *(trained_version, now(), MODEL_FORMAT, ref.id, trained_version, trained_version),
            )
            if saved:
                course.backlog = 0
                edit.put_document(course, Kind.MODEL, model)
                if groups is not None:
                    edit.put_document(course, Kind.GROUPS, groups)
            return bool(saved)


class Impressions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, ref: CourseRef, shown: Iterable[Impression]) -> None:
        """One sent twice counts once. Erasure and consent refuse them as they do records."""
        shown = list(shown)
        with editing(self._database, ref.tenant) as edit:
            course = edit.course(ref)
            persons = {each.learner: edit.person(each.learner) for each in shown}
            wishes = Wishes(edit.tx, persons.values())
            until = {key: wishes.refused_until(who, course.fingerprint, course.opt_in) for key, who in persons.items()}
            shown = [each for each in shown if not refuses(until[each.learner], each.time)]
            members = edit.members(course, {each.learner for each in shown})
            rows = [
                (members[s.learner], s.time, fingerprint(s.resource, s.reason_code), s.resource, s.reason_code)
                for s in shown
            ]
            edit.tx.insert(tables.impressions, "member, time, fingerprint, resource, reason_code", rows, "DO NOTHING")

    def of(self, ref: CourseRef, since: int = -(2**62), learner: str | None = None) -> list[Impression]:
        """The course's, or one learner's, from a time on."""
        sql = "SELECT learner, resource, reason_code, time FROM members JOIN impressions ON member = id "
        sql += "WHERE course = ? AND time >= ?"
        if learner is None:
            rows = self._database.rows(sql, ref.id, since)
        else:
            rows = self._database.rows(sql + " AND person = ?", ref.id, since, fingerprint(ref.tenant, learner))
        return [Impression(*row) for row in rows]
