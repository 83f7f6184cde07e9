"""HTTP ingest against Ralph, and Kafka against file import. Needs the servers of .ci/install-servers.

python -m benchmarks.ingest [http] [kafka] [--statements N]

A rate counts the CPU time of the receiver and of its database, and not that of the sender or the broker.
"""

import argparse
import itertools
import tempfile
import time
from pathlib import Path

import httpx
import psutil

from benchmarks.common import WAYPOST, environment, serving, waypost
from benchmarks.importing import cost_of
from benchmarks.statements import encoded, write_lines
from tests.servers import ralph
from tests.servers.broker import Broker
from tests.servers.postgres import Postgres
from tests.servers.process import until
from tests.sources.support import consuming, record_count
from waypost_engine.store import Store

BATCH = 500
WARM_UP = 2


def cpu_seconds(*pids):
    roots = [psutil.Process(pid) for pid in pids]
    processes = [process for root in roots for process in (root, *root.children(recursive=True))]
    return sum(sum(process.cpu_times()[:4]) for process in processes)


def posted(url, auth, count, *pids):
    """Statements a CPU second, in batches of 500 that mix five courses and hardly repeat a learner."""
    statements = encoded(count + WARM_UP * BATCH)
    bodies = [b"[%s]" % b",".join(itertools.islice(statements, BATCH)) for _ in range(count // BATCH + WARM_UP)]
    with httpx.Client(auth=auth, headers={"Content-Type": "application/json"}, timeout=300) as client:
        for number, body in enumerate(bodies):
            if number == WARM_UP:
                before = cpu_seconds(*pids)
            assert len(client.post(url, content=body).raise_for_status().json()) == BATCH
    return count / (cpu_seconds(*pids) - before)


def posted_to_waypost(env, count, *database_pids):
    key = waypost(env, "key", "create", "benchmark", "--scope", "ingest").strip()
    with serving(env) as (server, port):
        return posted(f"http://127.0.0.1:{port}/xapi/statements", ("", key), count, server.pid, *database_pids)


def http(folder, count):
    """Ralph gets the index that its look-up of known ids needs. Without it, it slows down as it fills."""
    count = min(count, 50_000)
    with ralph.Mongo() as mongo, ralph.Ralph(mongo) as lrs:
        lrs.index("id")
        peer = posted(f"{lrs.url}/statements", (ralph.USER, ralph.PASSWORD), count, lrs.process.pid, mongo.process.pid)
    print(f"Ralph on MongoDB       {peer:8,.0f} a CPU second", flush=True)
    rates = {"SQLite": posted_to_waypost(environment(folder / "http"), count)}
    with Postgres() as postgres:
        pid = int((postgres.folder / "data" / "postmaster.pid").read_text().split()[0])
        rates["PostgreSQL"] = posted_to_waypost(environment(folder, database_url=postgres.database()), count, pid)
    for name, rate in rates.items():
        print(f"Waypost on {name:11} {rate:8,.0f} a CPU second, {rate / peer:.1f} times Ralph", flush=True)


def kafka(folder, count):
    write_lines(folder / "statements.jsonl", count)
    file = cost_of([*WAYPOST, "import", folder / "statements.jsonl"], environment(folder / "file"))
    print(f"file import  {count / file.cpu:8,.0f} a CPU second {count / file.wall:8,.0f} a second", flush=True)
    with Broker() as broker:
        topic = broker.topic()
        broker.send(topic, encoded(count))
        env = environment(folder, kafka_servers=broker.address, kafka_topics=topic)
        with Store.open(f"sqlite:///{folder / 'waypost.db'}") as store, consuming(env) as consumer:
            started = time.perf_counter()
            until(lambda: time.sleep(0.4) or record_count(store) == count, "the records", seconds=3600)
            wall, cpu = time.perf_counter() - started, cpu_seconds(consumer.pid)
    print(f"Kafka        {count / cpu:8,.0f} a CPU second {count / wall:8,.0f} a second")
    print(f"Kafka against file: {file.cpu / cpu:.0%} by CPU time, {file.wall / wall:.0%} by the clock")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["http", "kafka"])
    parser.add_argument("--statements", type=int, default=300_000)
    options = parser.parse_args()
    for part in options.parts:
        with tempfile.TemporaryDirectory() as name:
            {"http": http, "kafka": kafka}[part](Path(name), options.statements)
