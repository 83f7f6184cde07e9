"""The store alone: writing records, catching up with a course, and loading it.

python -m benchmarks.store [--records N] [--postgres]
"""

import argparse
import contextlib
import random
import statistics
import tempfile
import time
import uuid

from tests.servers.postgres import Postgres
from waypost_engine.store import Store
from waypost_schemas.record import Action, Batch, Record, SeenResource

SITE = "https://moodle.example.edu"
COURSE = f"{SITE}/course/view.php?id=2"
LEARNERS, RESOURCES, BATCH = 2_000, 500, 10_000


def batch(rng, first, size):
    records = [
        Record(
            f"account {SITE} {rng.randrange(LEARNERS)}",
            COURSE,
            f"{SITE}/mod/page/view.php?id={rng.randrange(RESOURCES)}",
            Action.VIEWED,
            1_700_000_000_000 + 1000 * number,
            statement_id=str(uuid.UUID(int=rng.getrandbits(128))),
        )
        for number in range(first, first + size)
    ]
    titles = {record.resource: record.time for record in records}
    seen = [SeenResource(COURSE, iri, "", "page", "A page", at) for iri, at in titles.items()]
    return Batch("file", 0, records, resources=seen)


def timed(call, *arguments):
    """Its result, the seconds it took, and this process's CPU seconds."""
    wall, cpu = time.perf_counter(), time.process_time()
    return call(*arguments), time.perf_counter() - wall, time.process_time() - cpu


def measure(store, count):
    rng, sink = random.Random(0), store.sink("default")
    writes = [timed(sink.write, batch(rng, first, BATCH)) for first in range(0, count, BATCH)]
    wall, cpu = (sum(write[column] for write in writes) / count * 1e6 for column in (1, 2))
    print(f"write: {wall:.1f} us a record ({cpu:.1f} CPU), {store.database.size() / count:.0f} bytes")

    ref, secret = store.courses.find("default", COURSE), store.keys.create("benchmark", "lms")
    changes, wall, cpu = timed(store.courses.changes, ref)
    print(f"load from rows: {wall:.2f} s ({cpu:.2f} CPU)")
    print("save a snapshot: {1:.2f} s ({2:.2f} CPU)".format(*timed(store.courses.save_snapshot, ref)))
    print("load from the snapshot: {1:.2f} s ({2:.2f} CPU)".format(*timed(store.courses.changes, ref)))

    times = {"write one record": [], "catch up with it": [], "nothing changed": [], "check a key": []}
    for number in range(count, count + 300):
        steps = [timed(sink.write, batch(rng, number, 1)), timed(store.courses.changes, ref, changes.version)]
        changes = steps[1][0]
        steps += [timed(store.courses.changes, ref, changes.version), timed(store.keys.verify, secret)]
        for series, step in zip(times.values(), steps, strict=True):
            series.append(step[1])
    for name, series in times.items():
        print(f"{name}: {statistics.median(series) * 1000:.3f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=1_200_000)
    parser.add_argument("--postgres", action="store_true")
    options = parser.parse_args()
    with contextlib.ExitStack() as stack:
        if options.postgres:
            url = stack.enter_context(Postgres()).database()
        else:
            url = f"sqlite:///{stack.enter_context(tempfile.TemporaryDirectory())}/waypost.db"
        measure(stack.enter_context(Store.open(url)), options.records)


if __name__ == "__main__":
    main()
