"""`waypost import` against the least that could be done: decode each line, and insert it under a unique id.

python -m benchmarks.importing [--statements N] [--rounds N]

The two take turns, and each is judged by its best round, so that a busy moment on the machine counts for neither.
"""

import argparse
import itertools
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import msgspec

from benchmarks.common import WAYPOST, environment
from benchmarks.statements import write_lines
from waypost_schemas.statement import Statement


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def cost_of(command, env=None):
    started = time.perf_counter()
    process = subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise RuntimeError(f"{command} exited {process.returncode}")
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def bare(path):
    database, decode = sqlite3.connect(path.with_suffix(".db")), msgspec.json.Decoder(Statement).decode
    database.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA cache_size = -65536;"
        "CREATE TABLE records (id TEXT UNIQUE, learner TEXT, verb TEXT, object TEXT, time TEXT)"
    )
    with path.open("rb") as file:
        rows = ((s.id, s.actor.account.name, s.verb.id, s.object.id, s.timestamp) for s in map(decode, file))
        while batch := list(itertools.islice(rows, 20_000)):
            with database:
                database.executemany("INSERT OR IGNORE INTO records VALUES (?, ?, ?, ?, ?)", batch)
    database.close()
    path.with_suffix(".db").unlink()


def as_array(lines):
    path = lines.with_suffix(".json")
    with lines.open("rb") as source, path.open("wb") as target:
        target.writelines((b"," if number else b"[") + line.rstrip() for number, line in enumerate(source))
        target.write(b"]")
    return path


def report(name, count, cost):
    rates = f"{count / cost.cpu:8,.0f} a CPU second {count / cost.wall:8,.0f} a second"
    print(f"{name:34} {rates} {cost.megabytes:5.0f} MB", flush=True)
    return cost


def best(costs):
    return Cost(*map(min, zip(*costs, strict=True)))


def measure(count, rounds):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        small, large = folder / "small.jsonl", folder / "large.jsonl"
        write_lines(small, count // 10)
        write_lines(large, count)
        print(f"{count:,} statements of {large.stat().st_size / count:,.0f} bytes")

        def imported(path, home):
            return cost_of([*WAYPOST, "import", path], environment(folder / home))

        peer = [sys.executable, "-m", "benchmarks.importing", "--bare", large]
        turns = [(cost_of(peer), imported(large, str(number))) for number in range(rounds)]
        floor = report("bare decode and insert", count, best(turn[0] for turn in turns))
        ours = report("waypost import, JSON Lines", count, best(turn[1] for turn in turns))
        report("  the same file again", count, imported(large, "0"))
        report("  a tenth of it", count // 10, imported(small, "tenth"))
        report("waypost import, one JSON array", count, imported(as_array(large), "array"))
        print(f"speed against bare: {floor.cpu / ours.cpu:.2f} by CPU time, {floor.wall / ours.wall:.2f} by the clock")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--statements", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--bare", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    bare(options.bare) if options.bare else measure(options.statements, options.rounds)
