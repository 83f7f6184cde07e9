"""Copies a whole installation: to another database, to a backup file, and back."""

import contextlib
import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from pathlib import Path

from sqlalchemy import URL

from waypost_engine.store import Store, tables
from waypost_engine.store.database import Database, Postgres, Sqlite
from waypost_engine.store.editing import Edit
from waypost_engine.store.erasure import erase
from waypost_engine.store.memo import Memos
from waypost_engine.store.transaction import Row, Transaction
from waypost_schemas.errors import Invalid, Unavailable

_ROWS_AT_ONCE = {tables.documents: 20, tables.snapshots: 1, tables.aside: 100}


def is_empty(store: Store) -> bool:
    held = (tables.courses, tables.keys, tables.aside)
    return not any(store.database.rows(f"SELECT 1 FROM {table.name} LIMIT 1") for table in held)


def copy(source: Store, target: Store) -> int:
    """Copy the source as it is at one moment, in one transaction of the target, and count the records.

    What the target held is replaced. Its erasures and refusals of consent still hold, so that going back to a backup
    brings nobody back.
    """
    with source.database.reading() as reading, target.database.writing() as writing:
        erasures = writing.rows("SELECT person, scope, until FROM erasures")
        refusals = writing.rows("SELECT person, given FROM consents WHERE given = 0")
        latest = writing.value("SELECT max(version) FROM courses")
        counts = {}
        for table in tables.metadata.sorted_tables:
            writing.run(f"{'TRUNCATE' if isinstance(target.database, Postgres) else 'DELETE FROM'} {table.name}")
            columns = ", ".join(table.c.keys())
            pages = reading.stream(f"SELECT {columns} FROM {table.name}", _ROWS_AT_ONCE.get(table, 20_000))
            counts[table] = sum(writing.insert(table, columns, page) for page in pages)
            if isinstance(target.database, Postgres) and table.autoincrement_column is not None:
                sequence = f"pg_get_serial_sequence('{table.name}', 'id')"
                writing.run(f"SELECT setval({sequence}, greatest(max(id), nextval({sequence}))) FROM {table.name}")
        if latest:  # A process that was left running must not take its memory of the old data for current.
            writing.run("UPDATE courses SET version = version + ?", latest)
            writing.run("UPDATE courses SET purged = version, horizon = version")
        _uphold(writing, erasures, refusals)
    target.database.scrub()
    return counts[tables.records]


def backup(store: Store, path: Path) -> None:
    """Write the installation as it is at one moment to an SQLite file, which appears only when it is complete."""
    with _beside(path) as partial:
        if isinstance(store.database, Sqlite):
            partial.touch(0o600)
            store.database.rows("VACUUM INTO ?", str(partial))
        else:
            with Store.open(_url(partial)) as target:
                copy(store, target)
        with contextlib.closing(sqlite3.connect(partial)) as connection:
            connection.execute("PRAGMA journal_mode = DELETE")  # one file, readable from a read-only place
        with partial.open("rb") as written:
            os.fsync(written.fileno())
        partial.replace(path)


def restore(store: Store, path: Path) -> int:
    """The file is left as it is. If an older version wrote it, a copy of it is migrated."""
    try:
        with contextlib.closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as original:
            revision = original.execute("SELECT version_num FROM waypost_schema").fetchall()
            if original.execute("PRAGMA quick_check").fetchall() != [("ok",)]:
                raise Invalid(f"{path} is damaged")
    except sqlite3.Error as error:
        raise Invalid(f"{path} cannot be read as a Waypost backup: {error}") from None
    if revision == [(tables.REVISION,)]:
        with Store(Database.at(_url(path))) as source:
            return copy(source, store)
    with tempfile.TemporaryDirectory(prefix="waypost-") as folder:
        shutil.copyfile(path, working := Path(folder, "backup.db"))
        with Store.open(_url(working)) as source:
            return copy(source, store)


def _uphold(tx: Transaction, erasures: list[Row], refusals: list[Row]) -> None:
    tx.insert(tables.consents, "person, given", refusals, "(person) DO UPDATE SET given = 0")
    known = set(tx.rows("SELECT person, scope, until FROM erasures"))
    for person, scope, until in set(erasures) - known:
        tenant = tx.value("SELECT tenant FROM members JOIN courses ON courses.id = course WHERE person = ?", person)
        edit = Edit(tx, Memos(), tenant or "", alone=True)
        erase(edit, person, scope, until)
        edit.finish()


def _url(path: Path) -> str:
    return URL.create("sqlite", database=str(path)).render_as_string()


@contextlib.contextmanager
def _beside(path: Path) -> Iterator[Path]:
    try:
        with tempfile.TemporaryDirectory(prefix=".waypost-", dir=path.parent) as folder:
            yield Path(folder, "backup.db")
    except OSError as error:
        raise Unavailable(f"{path} cannot be written: {error.strerror}") from None
