"""Which courses are due for training, and the leases that let only one process train each."""

from msgspec import Struct

from waypost_engine.store.database import Database
from waypost_engine.store.tables import NOWHERE
from waypost_engine.store.types import MODEL_FORMAT, CourseRef
from waypost_schemas.clock import SECOND, now

STALE = f"(changed > trained OR model_format NOT IN (0, {MODEL_FORMAT}))"
LEASE = 30 * SECOND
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
    failures: int  # in a row, counting one in progress

    def failing(self, at: int) -> bool:
        return self.failures > (self.leased_until >= at)


class Schedule:
    def __init__(self, database: Database) -> None:
        self._database = database

    def progress(self) -> list[Progress]:
        rows = self._database.rows(
            f"SELECT id, tenant, iri, {STALE}, written, backlog, trained_at, attempted_at, leased_until, "
            "failures FROM courses WHERE iri != ? ORDER BY id",
            NOWHERE,
        )
        return [Progress(CourseRef(*row[:3]), bool(row[3]), *row[4:]) for row in rows]

    def claim(self, seen: Progress) -> bool:
        """Take the course's lease, unless it is held, or has been taken since this was seen.

        A claim counts as a failure until it is released, so a course that kills its trainer is put off too.
        """
        moment = now()
        with self._database.writing() as tx:
            taken = tx.run(
                "UPDATE courses SET leased_until = ?, attempted_at = ?, failures = failures + 1 "
                "WHERE id = ? AND leased_until < ? AND attempted_at = ?",
                *(moment + LEASE, max(moment, seen.attempted_at + 1), seen.ref.id, moment, seen.attempted_at),
            )
            return bool(taken)

    def renew(self, ref: CourseRef) -> None:
        with self._database.writing() as tx:
            tx.run("UPDATE courses SET leased_until = ? WHERE id = ? AND leased_until > 0", now() + LEASE, ref.id)

    def release(self, ref: CourseRef, *, failed: bool) -> None:
        with self._database.writing() as tx:
            tx.run("UPDATE courses SET leased_until = 0, failures = failures * ? WHERE id = ?", int(failed), ref.id)

    def abandon(self, seen: Progress) -> None:
        """Undo a claim, as when Waypost is stopped: the course has not failed, and is due as it was."""
        with self._database.writing() as tx:
            sql = "UPDATE courses SET leased_until = 0, failures = ?, attempted_at = ? WHERE id = ?"
            tx.run(sql, seen.failures, seen.attempted_at, seen.ref.id)
