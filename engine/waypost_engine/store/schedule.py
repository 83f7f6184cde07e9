"""Which courses are due for training, and the leases that let only one process train each."""

from msgspec import Struct

from waypost_engine.store.database import Database
from waypost_engine.store.tables import NOWHERE
from waypost_engine.store.types import CourseRef
from waypost_schemas.clock import MINUTE, now

LEASE = 2 * MINUTE
"""A trainer renews its lease well within this time, so a dead one holds up its course no longer."""


class Progress(Struct):
    """How far a course's model is behind its data. A time of 0 means never."""

    ref: CourseRef
    stale: bool
    records: int  # ever written
    backlog: int  # records since the last training
    trained_at: int
    attempted_at: int
    leased_until: int
    failures: int  # in a row


class Schedule:
    def __init__(self, database: Database) -> None:
        self._database = database

    def progress(self) -> list[Progress]:
        rows = self._database.rows(
            "SELECT id, tenant, iri, changed > trained, written, backlog, trained_at, attempted_at, leased_until, "
            "failures FROM courses WHERE iri != ? ORDER BY id",
            NOWHERE,
        )
        return [Progress(CourseRef(*row[:3]), bool(row[3]), *row[4:]) for row in rows]

    def claim(self, ref: CourseRef, attempted_at: int) -> int | None:
        """Take the lease and return the course's version, unless it is held or was taken since `attempted_at`.

        A claim counts as a failure until it is released, so a course that kills its trainer is put off too.
        """
        moment = now()
        with self._database.writing() as tx:
            version: int | None = tx.value(
                "UPDATE courses SET leased_until = ?, attempted_at = ?, failures = failures + 1 "
                "WHERE id = ? AND leased_until < ? AND attempted_at = ? RETURNING version",
                *(moment + LEASE, max(moment, attempted_at + 1), ref.id, moment, attempted_at),
            )
            return version

    def renew(self, ref: CourseRef) -> None:
        with self._database.writing() as tx:
            tx.run("UPDATE courses SET leased_until = ? WHERE id = ? AND leased_until > 0", now() + LEASE, ref.id)

    def release(self, ref: CourseRef, trained_version: int | None) -> None:
        """Give the lease back: after a failure with None, otherwise with the version that `claim` returned."""
        with self._database.writing() as tx:
            tx.run("UPDATE courses SET leased_until = 0 WHERE id = ?", ref.id)
            if trained_version is not None:
                tx.run("UPDATE courses SET failures = 0 WHERE id = ?", ref.id)
                # Training that finds too little data saves no model, and need not be repeated until there is more.
                sql = "UPDATE courses SET trained = ?, backlog = 0 WHERE id = ? AND trained < ?"
                tx.run(sql, trained_version, ref.id, trained_version)
