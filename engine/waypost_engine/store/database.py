"""Connections and transactions on SQLite or PostgreSQL, with the driver's failures put into Waypost's words."""

import contextlib
import os
import threading
from collections.abc import Iterator
from typing import Any, ClassVar

import sqlalchemy
from sqlalchemy import URL, exc

from waypost_engine.store.memo import Memos
from waypost_engine.store.transaction import PostgresTransaction, SqliteTransaction, Transaction
from waypost_schemas.errors import Invalid, Unavailable

PATIENCE_SECONDS = 20
"""How long a writer waits its turn. Senders do not retry, so waiting long is better than refusing."""
MAX_CONNECTIONS = 10


class Conflict(Unavailable):
    """Two transactions got in each other's way, and this one may simply be run again."""


class Database:
    """Thread-safe. Connections are in autocommit mode, and transactions are begun here."""

    _transaction: ClassVar[type[Transaction]]
    _begin_read: ClassVar[str]
    begin_write: ClassVar[str]

    def __init__(self, url: URL, patience: float, **connect_args: object) -> None:
        self.url, self._patience = url, patience
        self.memos = Memos()
        self.engine = sqlalchemy.create_engine(
            url,
            connect_args=connect_args,
            poolclass=sqlalchemy.QueuePool,
            pool_size=MAX_CONNECTIONS,
            max_overflow=0,
            pool_timeout=patience,
            pool_use_lifo=True,
            pool_reset_on_return=None,
            isolation_level="AUTOCOMMIT",
        )
        self._driver: Any = self.engine.dialect.loaded_dbapi
        sqlalchemy.event.listen(self.engine, "connect", lambda connection, _: self._prepare(connection))

    @staticmethod
    def at(address: str, patience: float = PATIENCE_SECONDS) -> "Database":
        try:
            url = sqlalchemy.make_url(address)
        except (exc.ArgumentError, ValueError):
            url = URL.create("")
        if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
            return Sqlite(url, patience)
        if url.get_backend_name() in ("postgresql", "postgres"):
            return Postgres(url, patience)
        raise Invalid("a database URL is postgresql://USER:PASSWORD@HOST/NAME or sqlite:///FILE")

    def rows(self, sql: str, *parameters: object) -> list[Any]:
        """One query, outside any transaction."""
        with self.translating():
            pooled, rows = self._open_with(sql, *parameters)
            pooled.close()
            return rows

    def reading(self) -> contextlib.AbstractContextManager[Transaction]:
        """All its queries see the database as it was at one moment."""
        return self._transact(self._begin_read)

    def writing(self) -> contextlib.AbstractContextManager[Transaction]:
        """Leaving it without an error means that the changes are on disk."""
        return self._transact(self.begin_write)

    @property
    def name(self) -> str:
        """Where it is, without any secret."""
        return URL.create(self.url.get_backend_name(), None, None, *self.url[3:6]).render_as_string()

    def probe(self) -> None:
        """Raise Unavailable unless it takes writes."""
        with self.writing() as tx:
            tx.run("UPDATE waypost_schema SET version_num = version_num")

    def scrub(self) -> None:
        """Overwrite what is left on disk of deleted rows, where the database can."""

    def size(self) -> int:
        """In bytes."""
        raise NotImplementedError

    def close(self) -> None:
        self.engine.dispose()

    @contextlib.contextmanager
    def translating(self) -> Iterator[None]:
        try:
            yield
        except exc.TimeoutError:
            raise Unavailable("the database is busy: all connections are in use") from None
        except (exc.DBAPIError, self._driver.Error) as error:
            if failure := self._failure(getattr(error, "orig", error)):
                raise failure from None
            raise

    @contextlib.contextmanager
    def _transact(self, begin: str) -> Iterator[Transaction]:
        with self.translating():
            pooled, _ = self._open_with(begin)
            connection = pooled.driver_connection
            try:
                yield self._transaction(connection)
                connection.commit()
            except BaseException:
                try:
                    connection.rollback()
                except self._driver.Error:
                    pooled.invalidate()
                raise
            finally:
                pooled.close()

    def _open_with(self, sql: str, *parameters: object) -> tuple[Any, list[Any]]:
        """Take a connection and run a first statement on it, passing over those that a restart has broken."""
        for attempts_left in range(MAX_CONNECTIONS, -1, -1):
            pooled = self.engine.raw_connection()
            transaction = self._transaction(pooled.driver_connection)
            try:
                if sql.startswith("BEGIN"):
                    transaction.run(sql)
                    return pooled, []
                return pooled, transaction.rows(sql, *parameters)
            except BaseException:
                if broken := getattr(pooled.driver_connection, "broken", False):
                    pooled.invalidate()
                pooled.close()
                if not (broken and attempts_left):
                    raise
        raise AssertionError("unreachable")

    def _prepare(self, connection: Any) -> None:
        raise NotImplementedError

    def _failure(self, error: Any) -> Exception | None:
        raise NotImplementedError


class Sqlite(Database):
    _transaction = SqliteTransaction
    _begin_read = "BEGIN"
    begin_write = "BEGIN IMMEDIATE"
    _PROBLEMS: ClassVar = {
        5: "is busy",
        6: "is busy",
        8: "is read-only",
        10: "cannot be written or read (is the disk full?)",
        11: "is damaged: restore a backup",
        13: "is full",
        14: "cannot be opened",
        15: "is busy",
        26: "file is not an SQLite database",
    }

    def __init__(self, url: URL, patience: float) -> None:
        self.path = str(url.database)
        try:  # Closing a descriptor drops this process's locks on the file, so one that exists is left alone.
            os.close(os.open(self.path, os.O_CREAT | os.O_EXCL, 0o600))
        except FileExistsError:
            pass
        except OSError as error:
            raise Unavailable(f"the database {self.path} cannot be created: {error.strerror}") from None
        # Threads queue here, as SQLite's own waiting is a series of ever longer sleeps.
        self._writer = threading.Lock()
        super().__init__(url, patience, timeout=patience, check_same_thread=False, cached_statements=512)

    @contextlib.contextmanager
    def writing(self) -> Iterator[Transaction]:
        if not self._writer.acquire(timeout=self._patience):
            raise Unavailable("the database is busy")
        try:
            with super().writing() as transaction:
                yield transaction
        finally:
            self._writer.release()

    def scrub(self) -> None:
        """Deleted rows are zeroed as they go, but the log still holds the pages as they were."""
        with self.translating(), contextlib.closing(self._driver.connect(self.path, timeout=1)) as impatient:
            impatient.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def size(self) -> int:
        return int(self.rows("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")[0][0])

    def _prepare(self, connection: Any) -> None:
        connection.executescript(
            "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;"
            "PRAGMA cache_size = -32768; PRAGMA journal_size_limit = 67108864;"
        )

    def _failure(self, error: Any) -> Exception | None:
        problem = self._PROBLEMS.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
        return Unavailable(f"the database {problem}") if problem else None


class Postgres(Database):
    _transaction = PostgresTransaction
    _begin_read = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
    begin_write = "BEGIN ISOLATION LEVEL READ COMMITTED"
    _PROBLEMS: ClassVar = {
        "25006": "is read-only",
        "42501": "refuses this user: make them its owner",
        "53100": "is full",
        "55P03": "is busy",
    }

    def __init__(self, url: URL, patience: float) -> None:
        self._reached = False
        defaults = {
            "application_name": "waypost",
            "client_encoding": "utf8",
            "connect_timeout": "5",
            "keepalives_idle": "30",
            "tcp_user_timeout": "30000",
        }
        try:
            super().__init__(url.set(drivername="postgresql+psycopg", query=defaults | dict(url.query)), patience)
        except ImportError:
            raise Invalid('PostgreSQL needs the "postgres" extra: pip install ".[postgres]"') from None

    def size(self) -> int:
        return int(self.rows("SELECT pg_database_size(current_database())")[0][0])

    def _prepare(self, connection: Any) -> None:
        # Every join here is a lookup by key. A plan made while a table was small would scan it as it grows.
        connection.execute(
            f"SET lock_timeout = {int(self._patience * 1000)}; SET jit = off; SET enable_seqscan = off;"
            "SET enable_hashjoin = off; SET enable_mergejoin = off; SET plan_cache_mode = force_generic_plan;"
            "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'"
        )
        connection.commit()
        self._reached = True

    def _failure(self, error: Any) -> Exception | None:
        if error.sqlstate in ("23505", "40001", "40P01"):
            return Conflict("the database is busy")
        if problem := self._PROBLEMS.get(error.sqlstate):
            return Unavailable(f"the database {problem}")
        if isinstance(error, self._driver.OperationalError):
            # Whoever opens the database may be told where it is; whoever calls the API may not.
            cause = "" if self._reached else f": {str(error).strip().splitlines()[0]}"
            return Unavailable(f"the database is not available{cause}")
        return None
