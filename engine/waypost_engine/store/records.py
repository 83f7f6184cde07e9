"""Records on their way out."""

from collections.abc import Iterator
from typing import Any

from waypost_engine.events import COURSE, WHOLE
from waypost_engine.store.database import Database
from waypost_engine.store.rows import NONE
from waypost_engine.store.tables import NOWHERE, fingerprint
from waypost_engine.store.types import CourseRef
from waypost_schemas.agent import agent_of
from waypost_schemas.clock import from_ms
from waypost_schemas.privacy import ExportedRecord
from waypost_schemas.record import Action, Origin

_ACTIONS = {action.value: action.name.lower() for action in Action}
_ORIGINS = {origin.value: origin.name.lower() for origin in Origin}


class Records:
    def __init__(self, database: Database) -> None:
        self._database = database

    def unplaced_resources(self) -> int:
        """How many resources of records that name no course are in no course, or in several."""
        sql = (
            "SELECT count(*) FROM courses JOIN resources AS waiting ON waiting.course = courses.id "
            "WHERE courses.iri = ? AND waiting.iri != ? AND waiting.part = '' "
            "AND (SELECT count(*) FROM resources WHERE fingerprint = waiting.fingerprint) != 2"
        )
        return int(self._database.rows(sql, NOWHERE, NOWHERE)[0][0])

    def export(self, ref: CourseRef, learner: str | None = None) -> Iterator[ExportedRecord]:
        """A course's records, by learner and then by time, in an order that owes nothing to their arrival.

        Voided records are left out, and so are learners without consent, unless asked for by name. No transaction
        stays open, so a slow reader holds nothing up.
        """
        if learner is None:
            members = self._database.rows(
                "SELECT learner, members.id FROM courses JOIN members ON course = courses.id "
                "LEFT JOIN consents ON consents.person = members.person "
                "WHERE courses.id = ? AND coalesce(given, 1 - opt_in) = 1",
                ref.id,
            )
        else:
            sql = "SELECT learner, id FROM members WHERE person = ? AND course = ?"
            members = self._database.rows(sql, fingerprint(ref.tenant, learner), ref.id)
        course = None if ref.iri == NOWHERE else ref.iri
        iris: dict[int, str] = {COURSE: ref.iri}
        parts: dict[int, str] = {WHOLE: ""}
        for key, member in sorted(members):
            rows = self._database.rows(
                "SELECT time + received, resource, part, action, digest, score, success, duration, progress, rank "
                "FROM records WHERE member = ? AND voided = 0",
                member,
            )
            if any(row[1] not in iris or row[2] not in parts for row in rows):
                for id, iri, part in self._database.rows(
                    "SELECT id, iri, part FROM resources WHERE course = ?", ref.id
                ):
                    iris[id], parts[id] = iri, part
            agent = agent_of(key)
            named: list[Any] = [(row[0], iris[row[1]], parts[row[2]], *row[3:]) for row in rows]
            for time, iri, part, action, _, score, success, duration, progress, rank in sorted(named):
                yield ExportedRecord(
                    from_ms(time),
                    agent,
                    course,
                    iri,
                    _ACTIONS[action],
                    None if score == NONE else score,
                    part or None,
                    None if success == NONE else bool(success),
                    None if duration == NONE else duration,
                    None if progress == NONE else progress,
                    _ORIGINS[rank >> 1],
                    ref.tenant,
                )
