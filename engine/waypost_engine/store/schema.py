"""Brings a database's schema up to date."""

import sqlite3
import time
from pathlib import Path

from waypost_engine.store.database import PATIENCE_SECONDS, Database, Sqlite
from waypost_engine.store.tables import REVISION
from waypost_schemas.errors import Invalid

_VERSIONS = "waypost_schema"
_MIGRATION_LOCK = 0x77_61_79_70_6F_73_74


def ensure_schema(database: Database) -> None:
    """Safe when several processes start together. Alembic is slow to import, and is loaded only if there is work."""
    if isinstance(database, Sqlite):
        _use_write_ahead_log(database)
        exists = database.rows("SELECT 1 FROM sqlite_master WHERE name = ?", _VERSIONS)
    else:
        exists = database.rows("SELECT 1 WHERE to_regclass(?) IS NOT NULL", _VERSIONS)
    found = database.rows(f"SELECT version_num FROM {_VERSIONS}") if exists else []
    if found and found[0][0] > REVISION:
        raise Invalid("this database was written by a newer Waypost: upgrade this one, or restore an older backup")
    if found != [(REVISION,)]:
        migrate(database, REVISION)


def _use_write_ahead_log(database: Sqlite) -> None:
    """SQLite does not wait for a lock while it changes the mode, so the waiting is done here."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    with database.translating(), database.engine.connect() as connection:
        while True:
            try:
                connection.connection.cursor().execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.02)


def migrate(database: Database, revision: str) -> None:
    from alembic import command, config

    with database.translating(), database.engine.begin() as connection:
        connection.exec_driver_sql(database.begin_write)
        if not isinstance(database, Sqlite):
            connection.exec_driver_sql("SET LOCAL lock_timeout = 0")
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")
        settings = config.Config(attributes={"connection": connection, "version_table": _VERSIONS})
        settings.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
        command.upgrade(settings, revision)
