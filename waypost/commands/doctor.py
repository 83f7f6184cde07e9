"""`waypost doctor`"""

import os
import shutil
from collections import Counter
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Literal

import typer

from waypost.settings import PREFIX, Storage, read
from waypost.wiring import open_store
from waypost_schemas.clock import HOUR, MINUTE, now
from waypost_schemas.errors import WaypostError

if TYPE_CHECKING:
    from msgspec import Struct

    from waypost_engine.store import Store

Level = Literal["ok", "note", "warning", "problem"]
Findings = Iterator[tuple[Level, str]]

_LITTLE_SPACE = 1e9
_SILENT = 15 * MINUTE
_READ_ELSEWHERE = {"WAYPOST_SERVERS_DIR", "WAYPOST_TARGET_URL", "WAYPOST_DATA_DIR", "WAYPOST_TEST_REQUIRE_SERVERS"}


def doctor() -> None:
    """Check the settings, the database and each source, and say what to do. Exits 1 on a problem."""
    levels = Counter[Level]()
    store: Store | None = None

    def check(subject: str, findings: Callable[[], Findings]) -> None:
        for level, text in _guarded(findings):
            levels[level] += 1
            typer.echo(f"{level:8} {subject}: {text}")

    def database() -> Findings:
        nonlocal store
        store = open_store()
        yield from _database(store)

    check("settings", _settings)
    check("database", database)
    if opened := store:
        with opened:
            check("keys", lambda: _keys(opened))
            check("courses", lambda: _courses(opened))
            check("statements", lambda: _statements(opened))
    check("sources", _sources)
    check("cluster", _cluster)
    check("text network", _network)
    if levels["problem"]:
        raise typer.Exit(1)


def setting_groups() -> list[type["Struct"]]:
    from waypost.commands.serve import Serving
    from waypost.logs import Logging
    from waypost.scheduler import Keeping, Training
    from waypost_connector.sources.kafka import KafkaSettings
    from waypost_connector.sources.lrs_client import LrsSettings

    return [Storage, Serving, Logging, Training, Keeping, KafkaSettings, LrsSettings]


def _guarded(findings: Callable[[], Findings]) -> Findings:
    try:
        yield from findings()
    except WaypostError as error:
        yield "problem", str(error)


def _settings() -> Findings:
    from difflib import get_close_matches

    known = {PREFIX + name.upper() for group in setting_groups() for name in group.__struct_fields__}
    for name in sorted(name for name in os.environ.keys() - known - _READ_ELSEWHERE if name.startswith(PREFIX)):
        guess = "".join(f" Did you mean {close}?" for close in get_close_matches(name, known, 1, 0.8))
        yield "warning", f"{name} is not a setting, and is ignored.{guess}"
    for group in setting_groups():
        read(group)
    yield "ok", "valid"


def _database(store: "Store") -> Findings:
    from waypost_engine.store.database import Sqlite

    database = store.database
    database.probe()
    yield "ok", f"{database.name} can be read and written, and holds {database.size() / 1e6:.1f} MB"
    if isinstance(database, Sqlite):
        if (free := shutil.disk_usage(database.path).free) < _LITTLE_SPACE:
            yield "warning", f"only {free / 1e6:.0f} MB are free. Make room: a full disk refuses statements."
        if os.stat(database.path).st_mode & 0o007:
            yield "warning", f"every user may have access to it. Run: chmod 600 {database.path}*"
    elif database.rows("SELECT current_setting('fsync')") != [("on",)]:
        yield "problem", "fsync is off, so a power cut can lose what was acknowledged. Turn it on in postgresql.conf."


def _keys(store: "Store") -> Findings:
    if keys := store.keys.list():
        yield "ok", ", ".join(f"{count} for {tenant}" for tenant, count in Counter(key.tenant for key in keys).items())
    else:
        yield "warning", "there are none, so nothing can use the API. Run: waypost key create moodle --scope lms"


def _courses(store: "Store") -> Findings:
    from waypost.scheduler import Training, due

    courses, at = store.schedule.progress(), now()
    if not courses:
        yield "note", "there are none yet. Add the block to a course, or run: waypost import FILE"
        return
    yield "ok", f"{len(courses)}, {sum(not course.stale for course in courses)} of them with a current model"
    failing = [course for course in courses if course.failing(at)]
    for course in failing[:5]:
        yield "problem", f"training fails. To see why, run: waypost train --course '{course.ref.iri}'"
    if len(failing) > 5:
        yield "problem", f"training fails for {len(failing) - 5} more"
    if late := [course for course in due(courses, read(Training), at - HOUR) if not course.failures]:
        yield "note", f"{len(late)} due for training. `waypost serve` does that, or run: waypost train"


def _statements(store: "Store") -> Findings:
    counts = store.aside.counts()
    for tenant, count in sorted(counts.items()):
        yield "warning", f"{count} set aside. To see why, run: waypost aside list --tenant '{tenant}'"
    if not counts:
        yield "ok", "none is set aside"
    if unplaced := store.records.unplaced_resources():
        yield (
            "note",
            f"those on {unplaced} resources name no course, and wait until exactly one course has the resource",
        )
    for status in store.sources.statuses():
        if status.failing:
            yield "warning", f"{status.name} failed when it was last read: {status.problem}"
        elif status.last_success and now() - status.last_success > _SILENT:
            minutes = (now() - status.last_success) // MINUTE
            yield "warning", f"{status.name} has not been read for {minutes} minutes. Is `waypost serve` running?"


def _sources() -> Findings:
    from waypost import sources

    checks = sources.checks()
    for check in checks:
        yield "ok" if check.ok else "problem", f"{check.name}: {check.message}"
    if not checks:
        yield "ok", "no Kafka or LRS is set; statements come by HTTP or `waypost import`"


def _cluster() -> Findings:
    from waypost.scheduler import Training
    from waypost.workers import Cluster

    if address := read(Training).dask_address:
        cluster = Cluster(address)
        cluster.close()
        yield "ok", f"Dask can train {cluster.slots} courses at once"


def _network() -> Findings:
    from waypost_engine.application.text import available

    if available():
        yield "ok", "torch is installed, so training fits it for courses with enough text"
    else:
        yield (
            "note",
            'not installed, and all else works without it. `pip install ".[neural]"` adds a network that learns from '
            "titles and descriptions where a resource that nobody has opened belongs; now, shared words decide that.",
        )
