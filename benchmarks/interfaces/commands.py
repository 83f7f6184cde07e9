"""Every subcommand, run as a process."""

import contextlib
import subprocess
import time
from collections.abc import Callable
from typing import NamedTuple

import msgspec

from benchmarks.common import WAYPOST, serving, waypost
from benchmarks.interfaces.courses import Site
from benchmarks.meter import Cost, cpu_seconds, measured, peak_megabytes
from tests.servers.lrs import PASSWORD, USER, ConformingLrs
from tests.servers.process import until

_POLLED = 1_000


class Command(NamedTuple):
    name: str
    measure: Callable[[Site], Cost]
    variant: str = ""

    @property
    def label(self) -> str:
        return f"waypost {self.name} {self.variant}".strip()


def _plain(
    name: str, variant: str = "", *more: Callable[[Site], object], before: Callable[[Site], object] = id
) -> Command:
    """`variant` holds the arguments worth showing, and `more` makes the others."""

    def measure(site: Site) -> Cost:
        site.restore()
        before(site)
        return measured(site.env, *name.split(), *variant.split(), *(argument(site) for argument in more))

    return Command(name, measure, variant)


def _file(name: str) -> Callable[[Site], object]:
    return lambda site: site.home / name


def _learner(site: Site) -> str:
    return msgspec.json.encode(site.enrolled[0]).decode()


def _set_aside(site: Site) -> None:
    """One broken statement for each learner."""
    broken = [site.view(number) | {"timestamp": "never"} for number in range(len(site.enrolled))]
    (path := site.home / "broken.jsonl").write_bytes(msgspec.json.Encoder().encode_lines([site.view(0), *broken]))
    waypost(site.env, "import", path)


def _back_up(site: Site) -> None:
    waypost(site.env, "database", "backup", site.home / "backup.db")


def _cost_since(began: float, process: subprocess.Popen[bytes]) -> Cost:
    return Cost(time.perf_counter() - began, cpu_seconds(process.pid), peak_megabytes(process.pid))


def _start(name: str) -> Command:
    def measure(site: Site) -> Cost:
        site.restore()
        began = time.perf_counter()
        with serving(site.env, name) as (server, _):
            return _cost_since(began, server)

    return Command(name, measure, "(until it answers)")


def _consume(site: Site) -> Cost:
    site.restore()
    with ConformingLrs() as lrs, site.store() as store, contextlib.ExitStack() as stack:
        lrs.add([site.view(number) for number in range(_POLLED)])
        source = {"WAYPOST_LRS_URL": lrs.url, "WAYPOST_LRS_USERNAME": USER, "WAYPOST_LRS_PASSWORD": PASSWORD}
        began = time.perf_counter()
        process = subprocess.Popen([*WAYPOST, "consume"], env=site.env | source, stderr=subprocess.DEVNULL)
        stack.enter_context(process)
        stack.callback(process.terminate)
        until(lambda: store.schedule.progress()[0].backlog >= _POLLED, "the statements")
        return _cost_since(began, process)


def _expire(site: Site) -> Cost:
    """The course ended years ago, so all of it goes."""
    site.restore()
    return measured(site.env | {"WAYPOST_RETENTION_DAYS": "1"}, "train")


COMMANDS = [
    _plain("--version"),
    Command("import", Site.import_all),
    Command("train", Site.train),
    _plain("train", "--all"),
    Command("train", _expire, "(as all records expire)"),
    _start("serve"),
    _start("report"),
    _start("demo"),
    Command("consume", _consume, f"({_POLLED:,} statements)"),
    _plain("doctor"),
    _plain("key create", "another --scope lms"),
    _plain("key list"),
    _plain("key revoke", "moodle"),
    _plain("block zip", "", _file("block.zip")),
    _plain("aside list", before=_set_aside),
    _plain("aside retry", before=_set_aside),
    _plain("aside purge", "--yes", before=_set_aside),
    _plain("export learner", "", _learner),
    _plain("export records"),
    _plain("erase", "--yes", _learner),
    _plain("database backup", "", _file("backup.db")),
    _plain("database restore", "--replace", _file("backup.db"), before=_back_up),
    _plain("database move", "", lambda site: f"sqlite:///{site.home / 'moved.db'}"),
    _plain("evaluate", "--quick", lambda site: f"--output={site.folder / 'quick'}"),
    _plain("evaluate", "", lambda site: f"--output={site.folder / 'evaluation'}"),
]
