"""What sources leave besides records: the statements set aside, and each source's own notes."""

from collections.abc import Iterable

import msgspec

from waypost_engine.store import tables
from waypost_engine.store.database import Database
from waypost_engine.store.types import AsideEntry
from waypost_schemas.source import STATUS_PREFIX, SourceStatus

_ALL = 2**62


class Aside:
    def __init__(self, database: Database) -> None:
        self._database = database

    def count(self, tenant: str) -> int:
        return self.counts().get(tenant, 0)

    def counts(self) -> dict[str, int]:
        return dict(self._database.rows("SELECT tenant, count(*) FROM set_aside GROUP BY tenant"))

    def list(self, tenant: str, limit: int | None = None, after: int = 0) -> list[AsideEntry]:
        """In the order of their ids, from the one after `after`."""
        rows = self._database.rows(  # The empty string keeps the planner on the index of ids.
            "SELECT id, received, source, reason, body FROM set_aside WHERE tenant || '' = ? AND id > ? "
            "ORDER BY id LIMIT ?",
            *(tenant, after, _ALL if limit is None else limit),
        )
        return [AsideEntry(*row) for row in rows]

    def delete(self, tenant: str, ids: Iterable[int]) -> int:
        with self._database.writing() as tx:
            return tx.delete(tables.aside, "id", {(id,) for id in ids}, "AND tenant = ?", tenant)

    def purge(self, tenant: str, before: int | None = None) -> int:
        """Delete those received before a time, or all, and return how many."""
        with self._database.writing() as tx:
            sql = "DELETE FROM set_aside WHERE tenant = ? AND received < ?"
            count = tx.run(sql, tenant, _ALL if before is None else before)
        if count:
            self._database.scrub()
        return count


class Sources:
    """Small named values, such as a cursor or a status."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, tenant: str, name: str) -> bytes | None:
        rows = self._database.rows("SELECT body FROM sources WHERE tenant = ? AND name = ?", tenant, name)
        return rows[0][0] if rows else None

    def put(self, tenant: str, name: str, body: bytes) -> None:
        with self._database.writing() as tx:
            update = "(tenant, name) DO UPDATE SET body = excluded.body"
            tx.insert(tables.sources, "tenant, name, body", [(tenant, name, body)], update)

    def statuses(self) -> list[SourceStatus]:
        """What the sources of all tenants last said of themselves."""
        rows = self._database.rows("SELECT name, body FROM sources ORDER BY tenant, name")
        return [msgspec.json.decode(body, type=SourceStatus) for name, body in rows if name.startswith(STATUS_PREFIX)]
