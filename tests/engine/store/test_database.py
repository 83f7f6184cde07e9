"""The schema, durability, and what happens when the database is busy, full or down."""

import multiprocessing
import signal
import subprocess
import sys
import threading

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from benchmarks.common import ROOT
from tests.engine.store.making import ANN, NOON, dump, held, record, write
from tests.servers.databases import only_postgres, only_sqlite
from waypost_engine.store import Key, Store, tables
from waypost_engine.store.database import Database
from waypost_engine.store.schema import migrate
from waypost_schemas.errors import Invalid, NotFound, Unavailable


def python(code, *arguments):
    return subprocess.Popen([sys.executable, "-c", code, *arguments], cwd=ROOT, stdout=subprocess.PIPE, text=True)


def test_the_migrations_build_the_declared_schema(store):
    with store.database.engine.connect() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": "waypost_schema"})
        assert compare_metadata(context, tables.metadata) == []


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_processes_that_start_together_make_one_schema(url):
    context = multiprocessing.get_context("fork")
    together = context.Barrier(4)

    def start(name):
        together.wait()
        Store.open(url).keys.create(name, "lms")

    processes = [context.Process(target=start, args=(name,)) for name in "abcd"]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    with Store.open(url) as store:
        assert [key.name for key in store.keys.list()] == list("abcd")


@only_sqlite
def test_a_current_schema_is_opened_without_alembic(store, url):
    code = "import sys, waypost_engine.store as s; s.Store.open(sys.argv[1]); print('alembic' in sys.modules)"
    assert python(code, url).communicate()[0] == "False\n"


def test_the_first_schema_is_migrated_with_its_records(url):
    database = Database.at(url)
    migrate(database, "0001")
    with database.writing() as tx:
        tx.run(
            "INSERT INTO courses (fingerprint, tenant, iri) VALUES (?, 'default', 'c')",
            tables.fingerprint("default", "c"),
        )
        tx.run(
            "INSERT INTO members (person, course, learner) VALUES (?, 1, ?)", tables.fingerprint("default", ANN), ANN
        )
        tx.run("INSERT INTO records VALUES (1, 5, -1, -1, 1, 0, 5, 0, -1, -1, -1, -1, 0, 0, ?, 1)", b"")
    database.close()
    with Store.open(url) as store:
        write(store, record())
        assert held(store) == [("c", ANN, "c", 5), ("c", ANN, "page", NOON)]


def test_a_newer_schema_is_refused(store, url):
    with store.database.writing() as tx:
        tx.run("UPDATE waypost_schema SET version_num = '9999'")
    with pytest.raises(Invalid, match="newer Waypost"):
        Store.open(url)


@pytest.mark.parametrize("address", ["", "secret", "mysql://me:secret@host/db", "sqlite://", "postgresql://h:secret"])
def test_a_wrong_url_is_explained_and_not_repeated(address):
    with pytest.raises(Invalid, match="postgresql://") as caught:
        Store.open(address)
    assert "secret" not in str(caught.value)


def test_another_kind_of_file_is_refused_and_left_alone(tmp_path):
    (path := tmp_path / "notes.txt").write_text("my notes" * 100)
    with pytest.raises(Unavailable, match="not an SQLite database"):
        Store.open(f"sqlite:///{path}")
    assert path.read_text() == "my notes" * 100


def test_keys_are_kept_as_hashes_and_end_when_revoked(store):
    secret = store.keys.create("moodle", "lms", "north")
    assert store.keys.verify(secret) == Key("moodle", "lms", "north")
    assert store.keys.verify(secret[:-1]) is None and secret not in repr(dump(store))
    with pytest.raises(Invalid, match="already"):
        store.keys.create("moodle", "admin", "north")
    with pytest.raises(NotFound):
        store.keys.revoke("moodle")
    store.keys.revoke("moodle", "north")
    assert store.keys.verify(secret) is None


def test_what_was_acknowledged_survives_kill_9_in_whole_batches(store, url):
    code = (
        "import sys; from tests.engine.store.making import *; from waypost_engine.store import Store\n"
        "store = Store.open(sys.argv[1])\n"
        "for n in range(5000):\n"
        "    write(store, *(record(time=n * 100 + k, statement_id=f'{n}-{k}') for k in range(100)))\n"
        "    print(n + 1, flush=True)"
    )
    with python(code, url) as writer:
        for _ in range(10):
            writer.stdout.readline()
        writer.send_signal(signal.SIGKILL)
        acknowledged = int(["10", *writer.stdout.read().split()][-1])
    times = [time for *_, time in held(store)]
    assert times in (list(range(acknowledged * 100)), list(range(acknowledged * 100 + 100)))


@only_sqlite
def test_sqlite_syncs_each_commit_and_is_private(store, tmp_path):
    assert store.database.rows("PRAGMA synchronous") == [(2,)]
    write(store, record())
    assert {path.stat().st_mode & 0o777 for path in tmp_path.iterdir()} == {0o600}


@only_sqlite
def test_a_full_database_refuses_the_whole_batch_and_recovers(store):
    write(store, record())
    before, many = dump(store), [record(time=time) for time in range(5_000)]
    store.database.rows("PRAGMA max_page_count = 1")  # no more than it has now
    with pytest.raises(Unavailable, match="full"):
        write(store, *many)
    assert dump(store) == before
    store.database.rows("PRAGMA max_page_count = 100000")
    assert write(store, *many).stored == 5_000


@only_postgres
def test_a_full_postgres_is_unavailable(store):
    with store.database.writing() as tx:
        tx.run("CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END'")
        tx.run("CREATE TRIGGER t BEFORE INSERT ON records EXECUTE FUNCTION f()")
    with pytest.raises(Unavailable, match="full"):
        write(store, record(statement_id="a"))
    assert not any(dump(store).values())


def test_a_busy_database_refuses_writes_and_still_answers_reads(store, url):
    write(store, record())
    with Store.open(url, patience=0.1) as impatient:
        with store.database.writing() as tx:
            tx.run("UPDATE courses SET backlog = 0")
            with pytest.raises(Unavailable, match="busy"):
                write(impatient, record(time=NOON + 1))
            assert len(held(impatient)) == 1
        assert write(impatient, record(time=NOON + 1)).stored == 1


@only_postgres
def test_a_postgres_crash_loses_nothing_and_the_next_call_works(store, url, postgres):
    with store.database.writing() as tx:
        tx.run(f"ALTER DATABASE {store.database.url.database} SET synchronous_commit = off")
    with Store.open(url) as own:
        together = threading.Barrier(3)

        def hold_a_connection():
            with own.database.reading():
                together.wait()

        threads = [threading.Thread(target=hold_a_connection) for _ in range(3)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        assert own.database.rows("SELECT current_setting('synchronous_commit')") == [("on",)]
        write(own, record())
        postgres.stop("immediate")
        try:
            with pytest.raises(Unavailable, match="not available"):
                write(store, record(time=NOON + 1))
        finally:
            postgres.start()
        assert len(held(own)) == 1
