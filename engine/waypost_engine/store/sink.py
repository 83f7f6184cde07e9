"""Where the connector's batches become records: each event once, whatever the order of arrival."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from operator import itemgetter
from typing import TypeVar

from waypost_engine.store import tables
from waypost_engine.store.consent import Wishes, refuses
from waypost_engine.store.database import Conflict, Database
from waypost_engine.store.editing import Edit, Enrolled, OpenCourse, editing
from waypost_engine.store.memo import Name
from waypost_engine.store.placing import homes, place, settle
from waypost_engine.store.resources import Registered, anonymous_among, read_ids, register
from waypost_engine.store.rows import KEY, NONE, VALUE, Key, Value, as_voided, merge, packed_id, split_ids
from waypost_engine.store.tables import NOBODY, NOWHERE
from waypost_engine.store.transaction import Row
from waypost_schemas.record import Batch, Receipt, Record, SeenResource

T = TypeVar("T")
ByCourse = dict[OpenCourse, T]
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
        self._courses = edit.by_iri(batch.courses)
        self._tenant = edit.nowhere
        # An id that points at a member has been here before; one that points at NOBODY was voided in advance.
        ids = [(self._tenant, id) for id in batch.ids]
        self._taken: dict[bytes, int] = dict(self._tx.lookup(tables.aliases, "id, member", "tenant, id", ids))

    def run(self) -> Receipt:
        nowhere = self._courses.pop(NOWHERE, None)
        arrivals, resources = self._introduce(self._courses.values())
        members = self._admit(arrivals, resources)
        self._store(arrivals, resources, members)
        settle(self._edit, [iri for own in resources.values() for iri in own.created])
        if nowhere:
            self._write_homeless(nowhere)
        self._void()
        self._set_aside()
        return self._receipt

    def _introduce(self, courses: Iterable[OpenCourse]) -> tuple[ByCourse[Arrivals], ByCourse[Registered]]:
        """The arrivals whose ids are new, and their resources."""
        arrivals = {course: self._sorted.arrivals[course.iri] for course in courses}
        for course, own in arrivals.items() if self._taken else ():
            arrivals[course] = [arrival for arrival in own if not self._taken.get(arrival[0])]
            self._receipt.known += len(own) - len(arrivals[course])
        names = {
            course: {(record.resource, record.part) for _, record in own} | {(course.iri, "")}
            for course, own in arrivals.items()
        }
        return arrivals, register(self._edit, names, {course: self._sorted.seen[course.iri] for course in arrivals})

    def _write_homeless(self, nowhere: OpenCourse) -> None:
        """Where a record's course is known already, that course's rules decide whether it is kept at all."""
        edit = self._edit
        arrivals, resources = self._introduce([nowhere])
        home = homes(edit, {record.resource for _, record in arrivals[nowhere]})
        by_home: ByCourse[Arrivals] = defaultdict(list)
        anonymous = anonymous_among(edit, (record.resource for _, record in arrivals[nowhere]))
        for arrival in arrivals[nowhere]:
            if arrival[1].resource in anonymous:
                self._receipt.dropped += 1
            else:
                by_home[home.get(arrival[1].resource, nowhere)].append(arrival)
        names = {course: {(record.resource, "") for _, record in own} for course, own in by_home.items()}
        self._admit(by_home, register(edit, names))
        admitted = [arrival for own in by_home.values() for arrival in own]
        members = edit.members(nowhere, {record.learner for _, record in admitted})
        rows = self._store({nowhere: admitted}, resources, {nowhere: members})[nowhere]
        place(edit, rows, read_ids(edit, [entry.id for entry in resources[nowhere].known.values()]))

    def _admit(self, arrivals: ByCourse[Arrivals], resources: ByCourse[Registered]) -> ByCourse[dict[str, int]]:
        """Take out the arrivals that erasure, consent or anonymity refuses, and give the others' member ids."""
        members: ByCourse[dict[str, int]] = {}
        strangers: dict[Enrolled, bytes] = {}
        for course, own in arrivals.items():
            learners, remembered = {record.learner for _, record in own}, course.memo.members
            members[course] = {learner: remembered[learner] for learner in learners if learner in remembered}
            strangers |= {(course.id, key): self._edit.person(key) for key in learners - members[course].keys()}
        wishes, found = Wishes(self._tx, strangers.values()), self._edit.find_members(strangers)
        courses = {course.id: course for course in arrivals}
        until: ByCourse[dict[str, float]] = defaultdict(dict)
        for (id, learner), person in strangers.items():
            course = courses[id]
            if (limit := wishes.refused_until(person, course.fingerprint, course.opt_in)) is not None:
                until[course][learner] = limit
            elif (id, learner) in found and not self._edit.has_added_members:
                course.memo.members[learner] = found[id, learner]

        for course, own in arrivals.items():
            limits, anonymous = (
                until[course],
                {entry.iri for entry in resources[course].known.values() if entry.anonymous},
            )
            if limits or anonymous:
                arrivals[course] = [
                    (id, r)
                    for id, r in own
                    if r.resource not in anonymous and not refuses(limits.get(r.learner), r.time, r.timeless)
                ]
                self._receipt.dropped += len(own) - len(arrivals[course])
        if new := strangers.keys() - found.keys():
            new &= {(course.id, record.learner) for course, own in arrivals.items() for _, record in own}
            found |= self._edit.add_members({key: strangers[key] for key in sorted(new)})
        for (id, learner), member in found.items():
            members[courses[id]][learner] = member
        return members

    def _store(
        self, arrivals: ByCourse[Arrivals], resources: ByCourse[Registered], members: ByCourse[dict[str, int]]
    ) -> ByCourse[dict[Key, Value]]:
        aliases: list[Row] = []
        rows = {
            course: self._rows(own, members[course], resources[course].places(), int(course.iri != NOWHERE), aliases)
            for course, own in arrivals.items()
        }
        aliases.sort(key=itemgetter(1))
        self._tx.insert(tables.aliases, "tenant, id, member, time, voided", [a for a in aliases if not a[4]])
        self._tx.update(tables.aliases, "tenant, id", "member, time, voided", [a for a in aliases if a[4]])
        stored = self._edit.store(rows)
        self._receipt += Receipt(stored=stored, known=sum(map(len, arrivals.values())) - stored)
        return rows

    def _rows(
        self, arrivals: Arrivals, members: dict[str, int], places: dict[Name, Row], named: int, aliases: list[Row]
    ) -> dict[Key, Value]:
        """One course's arrivals as rows. Their ids are added to `aliases`."""
        taken, tenant = self._taken, self._tenant
        rows: dict[Key, Value] = {}
        more_ids: dict[Key, list[bytes]] = defaultdict(list)  # joined once, however often an event is repeated
        for id, record in arrivals:
            member = members[record.learner]
            resource, part = places[record.resource, record.part]
            time, received = (0, record.time) if record.timeless else (record.time, 0)
            voided = 1 if id in taken else 0
            key = (member, time, resource, part, +record.action, record.digest)  # plain ints bind faster than enums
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
            self._edit.store({course: hidden[course.id]})
            if course.iri == NOWHERE:
                place(self._edit, hidden[course.id])

    def _set_aside(self) -> None:
        """Their time cannot be trusted, so any erasure keeps a learner's out, as do consent and anonymity."""
        batch, tenant = self._sorted.batch, self._edit.tenant
        if not batch.set_aside:
            return
        anonymous = anonymous_among(self._edit, (entry.resource for entry in batch.set_aside if entry.resource))
        named = {(tables.fingerprint(tenant, entry.course),) for entry in batch.set_aside if entry.course}
        opt_in = dict(self._tx.lookup(tables.courses, "iri, opt_in", "fingerprint", named))
        entries = [(self._edit.person(entry.learner) if entry.learner else b"", entry) for entry in batch.set_aside]
        wishes = Wishes(self._tx, [person for person, _ in entries if person])
        kept = [
            (person, entry)
            for person, entry in entries
            if entry.resource not in anonymous
            and wishes.refused_until(person, None, opt_in.get(entry.course, 0)) is None
        ]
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
