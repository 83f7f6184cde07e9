"""All of OULAD in one installation: imported, trained and served through the command and the API.

    python -m benchmarks.installation [--home FOLDER] [--learners N] [import] [train] [serve]

With --home the installation is kept, and the steps can be run one at a time. --learners cuts each run down to a
class of that size. Linux only, as it reads /proc.
"""

import argparse
import random
import statistics
import tempfile
import time
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import DATA_DIR, environment, serving
from benchmarks.load import Client
from benchmarks.meter import cpu_seconds, measured, peak_megabytes
from benchmarks.oulad import oulad, run_of, statements, write_statements
from waypost_engine.domain import Run
from waypost_engine.evaluation.oulad import agent
from waypost_engine.events import new_events
from waypost_schemas.agent import agent_of, learner_key
from waypost_schemas.clock import DAY, from_ms

CLICKS = DATA_DIR / "oulad" / "clicks"
RUNS = sorted(path.stem for path in CLICKS.glob("*.parquet"))
REQUESTS = 100


def report(step, seconds, cpu, megabytes, home):
    size = sum(path.stat().st_size for path in home.glob("waypost.db*")) / 1e6
    print(f"{step}: {seconds:.0f} s, {cpu:.0f} CPU s, peak {megabytes:.0f} MB; the database has {size:.0f} MB")


def repeats(name, run):
    """The click rows that repeat a learner, resource and day. A run holds each once, but here every row is sent."""
    tables = oulad().tables(name)
    clicks = pd.read_parquet(CLICKS / f"{name}.parquet", columns=["id_student", "id_site", "date"])
    clicks = clicks[clicks.duplicated()]
    events = new_events(len(clicks))
    events["time"], events["resource"] = tables.noon(clicks.date), np.searchsorted(tables.vle.id_site, clicks.id_site)
    rows = clicks.groupby("id_student").indices
    timelines = {learner_key(agent(student)): events[own] for student, own in rows.items()}
    return Run(run.domain, {key: own for key, own in timelines.items() if key in run.timelines})


def import_all(env, home, learners):
    rng, steps, count, path = random.Random(0), [], 0, home / "statements.jsonl"
    with serving(env) as (_, port):
        client = Client(env, port)
        for name in RUNS:
            client.call("PUT", "/v1/catalogue", run_of(name, learners).domain.catalogue)
    for name in RUNS:
        run = run_of(name, learners)
        count += write_statements(path, chain(statements(run), statements(repeats(name, run))), rng)
        steps.append(measured(env, "import", path))
        path.unlink()
    seconds, cpu, megabytes = zip(*steps, strict=True)
    report(f"import of {count} statements", sum(seconds), sum(cpu), max(megabytes), home)


def train(env, home, _):
    report(f"training {len(RUNS)} courses", *measured(env, "train", "--all"), home)


def serve(env, home, learners):
    """Twice round all the courses, with a teacher's report for each. At full size they overflow the cache."""
    rng, asked = random.Random(0), []
    for name in RUNS:
        run = run_of(name, learners)
        askers = rng.choices(sorted(run.timelines), k=REQUESTS)
        asked.append(({"course": run.domain.course, "at": from_ms(run.domain.start + 200 * DAY)}, askers))
    first, later = [], []
    with serving(env) as (server, port):
        client = Client(env, port)
        for course, askers in asked * 2:
            for number, learner in enumerate(askers):
                began, cpu = time.perf_counter(), cpu_seconds(server.pid)
                client.call("POST", "/v1/recommendations", course | {"learner": agent_of(learner), "limit": 5})
                (later if number else first).append((time.perf_counter() - began, cpu_seconds(server.pid) - cpu))
            client.call("POST", "/v1/report", course)
        peak = peak_megabytes(server.pid)
    for name, series in (("a course's first request", first), ("later requests", later)):
        wall, cpu = zip(*series, strict=True)
        print(f"{name}: median {statistics.median(wall) * 1000:.1f} ms, mean CPU {statistics.mean(cpu) * 1000:.1f} ms")
    print(f"the serving process: peak {peak:.0f} MB")


def main():
    steps = {"import": import_all, "train": train, "serve": serve}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("steps", nargs="*", default=list(steps))
    parser.add_argument("--home", type=Path)
    parser.add_argument("--learners", type=int)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        home = options.home or Path(folder)
        for step in options.steps:
            steps[step](environment(home), home, options.learners)


if __name__ == "__main__":
    main()
