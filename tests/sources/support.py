"""Running sources, in this process and as the command, and comparing what they stored."""

import contextlib
import subprocess
from threading import Event, Thread

import msgspec

from benchmarks.common import WAYPOST
from waypost import sources
from waypost_connector import ingest
from waypost_engine.store import Store
from waypost_schemas.source import STATUS_PREFIX, SourceStatus


def records(store, tenant="default"):
    """Everything stored, in an order that owes nothing to arrival."""
    courses = sorted(store.courses.all(tenant), key=lambda course: course.iri)
    return [record for course in courses for record in store.records.export(course)]


def record_count(store):
    return store.database.rows("SELECT count(*) FROM records")[0][0]


def clean_run(folder, statements):
    """The records that these statements give when nothing goes wrong."""
    with Store.open(f"sqlite:///{folder / 'clean.db'}") as store:
        ingest(statements, store.sink("default"))
        return records(store)


def status(store, name):
    found = store.sources.get("default", STATUS_PREFIX + name)
    return msgspec.json.decode(found, type=SourceStatus) if found else SourceStatus(name, "default")


@contextlib.contextmanager
def following(source, store):
    stop = Event()
    thread = Thread(target=sources.follow, args=([source], store, stop))
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


@contextlib.contextmanager
def consuming(environment):
    process = subprocess.Popen([*WAYPOST, "consume"], env=environment)
    try:
        yield process
    finally:
        process.kill()
        process.wait()
