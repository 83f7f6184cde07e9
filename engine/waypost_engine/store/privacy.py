"""Consent, erasure, retention, and what is held about one learner."""

import re
from collections.abc import Iterable, Iterator

import msgspec

from waypost_engine.store import tables
from waypost_engine.store.consent import Wishes
from waypost_engine.store.database import Database
from waypost_engine.store.documents import Documents, Impressions
from waypost_engine.store.editing import Edit, editing, remove_gradually
from waypost_engine.store.erasure import erase, expire
from waypost_engine.store.records import Records
from waypost_engine.store.tables import NOWHERE, fingerprint
from waypost_engine.store.types import CourseRef, Kind
from waypost_schemas.agent import agent_of, learner_key
from waypost_schemas.catalogue import Catalogue, ClosedRun, Member
from waypost_schemas.clock import from_ms
from waypost_schemas.privacy import CourseExport, ExportedAside, ExportedImpression, LearnerExport
from waypost_schemas.profile import LearnerSettings


class Privacy:
    def __init__(self, database: Database) -> None:
        self._database = database

    def set_consent(self, tenant: str, learner: str, given: bool) -> None:
        """Without consent, new records are refused, and those already kept are hidden until it is given."""
        with editing(self._database, tenant, alone=True) as edit:
            person = edit.person(learner)
            before = edit.tx.value("SELECT given FROM consents WHERE person = ?", person)
            update = "(person) DO UPDATE SET given = excluded.given"
            edit.tx.insert(tables.consents, "person, given", [(person, int(given))], update)
            members = dict(edit.tx.rows("SELECT course, id FROM members WHERE person = ?", person))
            for course in edit.by_id(members):
                if given != (not course.opt_in if before is None else before):
                    course.lost.add(members[course.id])
                    course.described = True

    def excluded(self, ref: CourseRef, learners: Iterable[str]) -> set[str]:
        """Those of these learners whom the course may not profile."""
        persons = {fingerprint(ref.tenant, learner): learner for learner in learners}
        with self._database.reading() as tx:
            opt_in = tx.value("SELECT opt_in FROM courses WHERE id = ?", ref.id)
            wishes = Wishes(tx, persons)
        return {learner for person, learner in persons.items() if not wishes.consents(person, opt_in)}

    def erase(
        self, tenant: str, learner: str, course: str | None = None, until: int | None = None, mailbox: str | None = None
    ) -> int:
        """Remove a learner, refuse their statements dated up to `until` (by default now), and count the records.

        A key holds only the hash of a `mailbox`; the address finds it in statements that were too broken to read.
        """
        with editing(self._database, tenant, alone=True) as edit:
            scope = tables.EVERYWHERE if course is None else fingerprint(tenant, course)
            count = erase(edit, edit.person(learner), scope, until)
            edit.tx.delete(tables.aside, "id", _mentioning(edit, learner, mailbox))
        self._database.scrub()
        return count

    def expire(self, before: int) -> int:
        """Remove what all courses hold from before a time, and count the records."""
        count = 0
        for row in self._database.rows("SELECT id, tenant, iri FROM courses"):
            ref = CourseRef(*row)
            count += remove_gradually(self._database, ref, "AND time < ? AND time + received < ?", before, before)
            with editing(self._database, ref.tenant) as edit:
                for course in edit.by_id([ref.id]):
                    expire(edit, course, before)
        self._database.scrub()
        return count

    def export(self, tenant: str, learner: str, course: str | None = None) -> LearnerExport:
        """All that is stored about a learner. What the engine infers from it is left for the engine to fill in."""
        person = fingerprint(tenant, learner)
        sql = "SELECT iri, courses.id FROM members JOIN courses ON courses.id = course WHERE person = ?"
        refs = {iri: CourseRef(id, tenant, iri) for iri, id in sorted(self._database.rows(sql, person))}
        nowhere = refs.pop(NOWHERE, None)
        consent = self._database.rows("SELECT given FROM consents WHERE person = ?", person)
        aside = self._database.rows("SELECT received, reason, body FROM set_aside WHERE person = ?", person)
        return LearnerExport(
            agent_of(learner),
            bool(consent[0][0]) if consent else None,
            [self._export_course(ref, learner) for iri, ref in refs.items() if course in (None, iri)],
            list(Records(self._database).export(nowhere, learner)) if nowhere and course is None else [],
            [
                ExportedAside(from_ms(time), reason, body.decode(errors="replace"))
                for time, reason, body in sorted(aside)
            ],
        )

    def _export_course(self, ref: CourseRef, learner: str) -> CourseExport:
        documents = Documents(self._database)
        shown = sorted(
            (each.time, each.resource, each.reason_code)
            for each in Impressions(self._database).of(ref, learner=learner)
        )
        export = CourseExport(
            ref.iri,
            list(Records(self._database).export(ref, learner)),
            [ExportedImpression(from_ms(time), resource, code) for time, resource, code in shown],
        )
        if body := documents.get(ref, Kind.SETTINGS, learner):
            export.settings = msgspec.json.decode(body, type=LearnerSettings)
        if body := documents.get(ref, Kind.CONTACTED, learner):
            export.contacted = from_ms(int(body))
        if body := documents.get(ref, Kind.CATALOGUE):
            export.enrolment = next(_enrolments(msgspec.json.decode(body, type=Catalogue), learner), None)
        for run in msgspec.json.decode(documents.get(ref, Kind.RUNS) or b"[]", type=list[ClosedRun]):
            export.earlier_enrolments += _enrolments(run.catalogue, learner)
        return export


def _enrolments(catalogue: Catalogue | None, learner: str) -> Iterator[Member]:
    members = catalogue.members if catalogue else None
    return (member for member in members or () if learner_key(member.learner) == learner)


def _mentioning(edit: Edit, learner: str, mailbox: str | None) -> list[tuple[int]]:
    """The set-aside statements whose learner could not be made out, and that hold this one's identifier in quotes."""
    agent = agent_of(learner)
    name = str(agent.account.name) if agent.account else agent.openid or agent.mbox_sha1sum or ""
    names = [name, re.sub("(?i)^mailto:", "", mailbox)] if mailbox else [name]
    pattern = re.compile(f"""(["']|mailto:)({"|".join(map(re.escape, names))})["']""".encode(), re.IGNORECASE)
    sql = "SELECT id, body FROM set_aside WHERE person = ? AND tenant = ? AND id > ? ORDER BY id LIMIT 100"
    found, last = [], 0
    while page := edit.tx.rows(sql, b"", edit.tenant, last):
        found += [(id,) for id, body in page if pattern.search(body.replace(b"\\", b""))]
        last = page[-1][0]
    return found
