"""Statements on one connection, and the bulk operations that each database does in its own way.

Queries go straight to the driver, in SQL that both databases take: compiling one through SQLAlchemy costs several
times what SQLite needs to answer it.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from typing import Any

import msgspec
from sqlalchemy import Table

Row = tuple[Any, ...]


class Transaction:
    """Parameters are written `?`. Lists of columns are written as in SQL: "member, time"."""

    for_update = ""
    _or_fail = ""
    _lookup: str

    def __init__(self, connection: Any) -> None:
        self._connection = connection

    def run(self, sql: str, *parameters: object) -> int:
        """Return how many rows changed."""
        count: int = self._execute(sql, parameters).rowcount
        return count

    def rows(self, sql: str, *parameters: object) -> list[Any]:
        rows: list[Any] = self._execute(sql, parameters).fetchall()
        return rows

    def value(self, sql: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, *parameters)
        return rows[0][0] if rows else None

    def lookup(
        self,
        table: Table,
        columns: str,
        by: str,
        keys: Iterable[Row],
        where: str = "",
        *parameters: object,
        matching: str = "",
    ) -> list[Any]:
        """The rows with any of these keys, which must be distinct and lead an index. They are read in this order.

        `matching` replaces the test for equality; it calls the parts of a key column1, column2...
        """
        found: list[Row] = []
        for given, values in self._given(table, by, list(keys)):
            sql = self._lookup.format(columns, given, table.name, f"{matching or _matching(by)} {where}")
            found += self.rows(sql, *values, *parameters)
        return found

    def insert(self, table: Table, columns: str, rows: Iterable[Row], on_conflict: str = "") -> int:
        suffix = f"ON CONFLICT {on_conflict}" if on_conflict else ""
        return sum(
            self.run(f"INSERT {self._or_fail} INTO {table.name} ({columns}) {source} {suffix}", *values)
            for source, values in self._values(table, columns, list(rows))
        )

    def update(self, table: Table, by: str, columns: str, rows: Iterable[Row], *, only_raise: bool = False) -> None:
        """Each row holds its key, then the new values."""
        value = "CASE WHEN column{1} > {0} THEN column{1} ELSE {0} END" if only_raise else "column{1}"
        changes = ", ".join(
            f"{name} = {value.format(name, n)}" for n, name in enumerate(_split(columns), len(_split(by)) + 1)
        )
        for given, values in self._given(table, f"{by}, {columns}", list(rows)):
            self.run(f"UPDATE {self._or_fail} {table.name} SET {changes} FROM {given} WHERE {_matching(by)}", *values)

    def delete(self, table: Table, by: str, keys: Iterable[Row], where: str = "", *parameters: object) -> int:
        raise NotImplementedError

    def stream(self, sql: str, size: int) -> Iterator[list[Row]]:
        """A large result, `size` rows at a time."""
        raise NotImplementedError

    def lock(self, name: bytes, *, alone: bool) -> None:
        """Hold a named lock until the transaction ends. On SQLite a writer is always alone."""

    def _execute(self, sql: str, parameters: Sequence[object]) -> Any:
        raise NotImplementedError

    def _values(self, table: Table, columns: str, rows: list[Row]) -> Iterator[tuple[str, Sequence[object]]]:
        """The rows as one or more queries, each with its parameters, whose columns are column1, column2..."""
        raise NotImplementedError

    def _given(self, table: Table, columns: str, rows: list[Row]) -> Iterator[tuple[str, Sequence[object]]]:
        return ((f"({source}) AS given", values) for source, values in self._values(table, columns, rows))


class SqliteTransaction(Transaction):
    """Many rows go into each statement, as the driver gives up the interpreter lock once for each."""

    _ROWS = 100
    _or_fail = "OR FAIL"  # a failure undoes the whole transaction, so SQLite need not journal each statement
    _lookup = "SELECT {0} FROM {1} CROSS JOIN {2} WHERE {3}"

    def delete(self, table: Table, by: str, keys: Iterable[Row], where: str = "", *parameters: object) -> int:
        sql = f"DELETE FROM {table.name} WHERE {' AND '.join(f'{name} = ?' for name in _split(by))} {where}"
        count: int = self._connection.executemany(sql, ((*key, *parameters) for key in keys)).rowcount
        return count

    def stream(self, sql: str, size: int) -> Iterator[list[Row]]:
        cursor = self._connection.execute(sql)
        while rows := cursor.fetchmany(size):
            yield rows

    def _execute(self, sql: str, parameters: Sequence[object]) -> Any:
        return self._connection.execute(sql, parameters)

    def _values(self, table: Table, columns: str, rows: list[Row]) -> Iterator[tuple[str, Sequence[object]]]:
        for start in range(0, len(rows), self._ROWS):
            chunk = rows[start : start + self._ROWS]
            yield _placeholders(len(chunk), len(chunk[0])), tuple(chain.from_iterable(chunk))


class PostgresTransaction(Transaction):
    """Each column goes as one array."""

    for_update = "FOR UPDATE"
    _lookup = "SELECT found.* FROM {1}, LATERAL (SELECT {0} FROM {2} WHERE {3} OFFSET 0) AS found"  # key by key

    def delete(self, table: Table, by: str, keys: Iterable[Row], where: str = "", *parameters: object) -> int:
        return sum(
            self.run(f"DELETE FROM {table.name} USING {given} WHERE {_matching(by)} {where}", *values, *parameters)
            for given, values in self._given(table, by, list(keys))
        )

    def stream(self, sql: str, size: int) -> Iterator[list[Row]]:
        with self._connection.cursor("stream", binary=True) as cursor:
            cursor.execute(sql)
            while rows := cursor.fetchmany(size):
                yield rows

    def lock(self, name: bytes, *, alone: bool) -> None:
        function = "pg_advisory_xact_lock" if alone else "pg_advisory_xact_lock_shared"
        self.run(f"SELECT {function}(?::bigint)::text", int.from_bytes(name[:8], signed=True))

    def _execute(self, sql: str, parameters: Sequence[object]) -> Any:
        return self._connection.execute(sql.replace("?", "%s"), parameters, binary=True)

    def _values(self, table: Table, columns: str, rows: list[Row]) -> Iterator[tuple[str, Sequence[object]]]:
        if rows:
            sql, kinds = _unnest(table, columns)
            yield sql, [_array(kind, column) for kind, column in zip(kinds, zip(*rows, strict=True), strict=True)]


@cache
def _split(columns: str) -> list[str]:
    return columns.split(", ")


@cache
def _matching(by: str) -> str:
    return " AND ".join(f"{name} = column{n}" for n, name in enumerate(_split(by), 1))


@cache
def _placeholders(rows: int, width: int) -> str:
    return "VALUES " + ",".join([f"({','.join('?' * width)})"] * rows)


@cache
def _unnest(table: Table, columns: str) -> tuple[str, list[str]]:
    generic = [str(table.c[name].type) for name in _split(columns)]
    kinds = [{"BLOB": "BYTEA", "DOUBLE": "FLOAT8"}.get(kind, kind) for kind in generic]
    arrays = ", ".join(f"?::{kind}[]" for kind in kinds)
    names = ", ".join(f"column{n + 1}" for n in range(len(kinds)))
    return f"SELECT * FROM unnest({arrays}) AS arrays({names})", kinds


def _array(kind: str, column: Row) -> object:
    """Numbers and bytes are spelled as an array literal here, many times faster than the driver would."""
    if kind == "TEXT" or (kind == "BYTEA" and None in column):
        return list(column)
    if kind == "BYTEA":
        return "{\\\\x" + ",\\\\x".join([value.hex() for value in column]) + "}"
    return "{" + msgspec.json.encode(column)[1:-1].decode() + "}"
