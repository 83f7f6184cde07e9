"""Where the connector's batches become records: each event once, whatever the order of arrival."""

import hashlib
from collections import defaultdict

from waypost_engine.store import tables
from waypost_engine.store.consent import refused_until
from waypost_engine.store.database import Conflict, Database
from waypost_engine.store.editing import Edit, OpenCourse, editing
from waypost_engine.store.placing import homes, place, settle
from waypost_engine.store.resources import Resources
from waypost_engine.store.rows import KEY, NONE, VALUE, Key, Value, as_voided, merge, packed_id, split_ids
from waypost_engine.store.tables import NOBODY, NOWHERE
from waypost_schemas.record import Batch, Receipt, Record, SeenResource

Arrivals = list[tuple[bytes, Record]]
"""Records, each with its statement's packed id, or b""."""


class StoreSink:
    """One tenant's Sink."""

    def __init__(self, database: Database, tenant: str) -> None:
        self._database, self._tenant = database, tenant

    def write(self, batch: Batch) -> Receipt:
        """Return once the batch would survive a power cut, or raise Unavailable having stored nothing."""
        if not (batch.records or batch.voids or batch.resources or batch.set_aside):
            return Receipt(dropped=batch.dropped)
        sorted_batch = _Sorted(batch)
        try:
            with editing(self._database, self._tenant, alone=sorted_batch.reaches_any_course) as edit:
                return _Writing(edit, sorted_batch).run()
        except Conflict:
            with editing(self._database, self._tenant, alone=True) as edit:
                return _Writing(edit, sorted_batch).run()


class _Sorted:
    """A batch by course, with the first record of each id. This much is done before any lock is taken."""

    def __init__(self, batch: Batch) -> None:
        self.batch = batch
        self.arrivals: dict[str, Arrivals] = defaultdict(list)
        self.seen: dict[str, list[SeenResource]] = defaultdict(list)
        ids: set[bytes] = set()
        for record in batch.records:
            id = b""
            if record.statement_id:
                if (id := packed_id(record.statement_id)) in ids:
                    continue
                ids.add(id)
            self.arrivals[record.course or NOWHERE].append((id, record))
        self.ids = sorted(ids)
        self.repeats = len(batch.records) - sum(map(len, self.arrivals.values()))
        for seen in batch.resources:
            self.seen[seen.course or NOWHERE].append(seen)
        self.courses = self.arrivals.keys() | self.seen.keys()
        self.reaches_any_course = bool(batch.voids) or NOWHERE in self.courses


class _Writing:
    """One attempt to store one batch."""

    def __init__(self, edit: Edit, batch: _Sorted) -> None:
        self._edit, self._tx, self._sorted = edit, edit.tx, batch
        self._receipt = Receipt(known=batch.repeats, dropped=batch.batch.dropped)
        self._persons: dict[str, bytes] = {}
        self._courses = edit.by_iri(batch.courses)
        self._tenant = edit.nowhere
        # An id that points at a member has been here before; one that points at NOBODY was voided in advance.
        ids = [(self._tenant, id) for id in batch.ids]
        self._taken: dict[bytes, int] = dict(self._tx.lookup(tables.aliases, "id, member", "tenant, id", ids))

    def run(self) -> Receipt:
        created: list[str] = []
        for course in self._courses.values():
            if course.iri != NOWHERE:
                arrivals, resources = self._introduce(course)
                self._store(course, self._admit(course, arrivals, resources), resources)
                created += resources.created
        settle(self._edit, created)
        if NOWHERE in self._courses:
            self._write_homeless(self._courses[NOWHERE])
        self._void()
        self._set_aside()
        return self._receipt

    def _introduce(self, course: OpenCourse) -> tuple[Arrivals, Resources]:
        """The course's arrivals whose ids are new, and their resources."""
        arrivals, seen = self._sorted.arrivals[course.iri], self._sorted.seen[course.iri]
        if self._taken:
            new = [arrival for arrival in arrivals if not self._taken.get(arrival[0])]
            self._receipt.known += len(arrivals) - len(new)
            arrivals = new
        names = {(record.resource, record.part) for _, record in arrivals}
        names.update([(course.iri, ""), *((entry.id, entry.part) for entry in seen)])
        resources = Resources(self._edit, course, names)
        resources.describe(seen)
        return arrivals, resources

    def _write_homeless(self, nowhere: OpenCourse) -> None:
        """Where a record's course is known already, that course's rules decide whether it is kept at all."""
        arrivals, resources = self._introduce(nowhere)
        home = homes(self._edit, {record.resource for _, record in arrivals})
        by_home: dict[OpenCourse, Arrivals] = defaultdict(list)
        for arrival in arrivals:
            by_home[home.get(arrival[1].resource, nowhere)].append(arrival)
        admitted: Arrivals = []
        for course, some in by_home.items():
            own = Resources(self._edit, course, {(record.resource, "") for _, record in some})
            admitted += self._admit(course, some, own)
        place(self._edit, self._store(nowhere, admitted, resources), resources.known.values())

    def _admit(self, course: OpenCourse, arrivals: Arrivals, resources: Resources) -> Arrivals:
        """Those that neither erasure, consent nor anonymity refuses.

        A timeless statement could be a replay of what was erased, so any erasure refuses it.
        """
        persons = {learner: self._person(learner) for learner in {record.learner for _, record in arrivals}}
        refused = refused_until(self._tx, persons.values(), course.fingerprint, course.opt_in)
        until = {learner: refused[person] for learner, person in persons.items() if person in refused}
        anonymous = {entry.iri for entry in resources.known.values() if entry.anonymous}
        if not (until or anonymous):
            return arrivals
        admitted = [
            (id, record)
            for id, record in arrivals
            if record.resource not in anonymous
            and not (record.learner in until and (record.timeless or record.time <= until[record.learner]))
        ]
        self._receipt.dropped += len(arrivals) - len(admitted)
        return admitted

    def _store(self, course: OpenCourse, arrivals: Arrivals, resources: Resources) -> dict[Key, Value]:
        learners = {record.learner for _, record in arrivals}
        members = self._edit.members(course, {learner: self._persons[learner] for learner in learners})
        places, taken, tenant = resources.places(), self._taken, self._tenant
        named = int(course.iri != NOWHERE)
        rows: dict[Key, Value] = {}
        more_ids: dict[Key, list[bytes]] = defaultdict(list)  # joined once, however often an event is repeated
        aliases = []
        for id, record in arrivals:
            member = members[record.learner]
            resource, part = places[record.resource, record.part]
            time, received = (0, record.time) if record.timeless else (record.time, 0)
            voided = 1 if id in taken else 0
            key = (member, time, resource, part, +record.action, record.digest)
            value = (
                record.origin * 2 + named,
                record.revision,
                NONE if record.score is None else record.score,
                NONE if record.success is None else +record.success,
                NONE if record.duration is None else record.duration,
                NONE if record.progress is None else record.progress,
                received,
                voided,
                id,
            )
            if (other := rows.setdefault(key, value)) is not value:
                rows[key] = merge(other, (*value[:8], b""))
                more_ids[key].append(id)
            if id:
                aliases.append((tenant, id, member, time, voided))
        for key, ids in more_ids.items():
            rows[key] = (*rows[key][:8], b"".join([rows[key][8], *ids]))
        aliases.sort()
        self._tx.insert(tables.aliases, "tenant, id, member, time, voided", [a for a in aliases if not a[4]])
        self._tx.update(tables.aliases, "tenant, id", "member, time, voided", [a for a in aliases if a[4]])
        stored = self._edit.store(course, rows)
        self._receipt += Receipt(stored=stored, known=len(arrivals) - stored)
        return rows

    def _void(self) -> None:
        """A voided record stays, hidden, so that a replay under a new id does not bring it back."""
        voids = self._sorted.batch.voids
        targets = {(self._tenant, packed_id(void.target)) for void in voids}
        found = self._tx.lookup(tables.aliases, "tenant, id, member, time, voided", "tenant, id", targets)
        early = [(*target, NOBODY, 0, 1) for target in targets - {alias[:2] for alias in found}]
        live = {alias[1]: alias[2:4] for alias in found if not alias[4]}
        self._tx.insert(tables.aliases, "tenant, id, member, time, voided", early)
        self._tx.update(tables.aliases, "tenant, id", "voided", [(self._tenant, id, 1) for id in live])
        self._receipt += Receipt(stored=len(early) + len(live), known=len(voids) - len(early) - len(live))

        course_of = dict(self._tx.lookup(tables.members, "id, course", "id", {at[:1] for at in live.values()}))
        hidden: dict[int, dict[Key, Value]] = defaultdict(dict)
        for row in self._tx.lookup(tables.records, f"{KEY}, {VALUE}", "member, time", set(live.values())):
            if not live.keys().isdisjoint(split_ids(row[-1])):
                hidden[course_of[row[0]]][row[:6]] = as_voided(row[6:])
        for course in self._edit.by_id(hidden):
            self._edit.store(course, hidden[course.id])
            if course.iri == NOWHERE:
                place(self._edit, hidden[course.id])

    def _set_aside(self) -> None:
        """Their time and course cannot be trusted, so any erasure or refusal of consent keeps a learner's out."""
        batch, tenant = self._sorted.batch, self._edit.tenant
        entries = [(self._person(entry.learner) if entry.learner else b"", entry) for entry in batch.set_aside]
        refused = refused_until(self._tx, {person for person, _ in entries if person}, None, opt_in=0)
        kept = [(person, entry) for person, entry in entries if person not in refused]
        rows = {}
        for person, entry in kept:
            name = hashlib.blake2b(entry.body, digest_size=16, key=tables.fingerprint(tenant)).digest()
            rows[name] = (name, person, tenant, batch.source, entry.reason, batch.received, entry.body)
        self._tx.insert(
            tables.aside,
            "fingerprint, person, tenant, source, reason, received, body",
            sorted(rows.values()),
            "(fingerprint) DO UPDATE SET reason = excluded.reason",
        )
        self._receipt += Receipt(dropped=len(entries) - len(kept), set_aside=len(kept))

    def _person(self, learner: str) -> bytes:
        if learner not in self._persons:
            self._persons[learner] = self._edit.person(learner)
        return self._persons[learner]
