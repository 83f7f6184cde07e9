"""Serving latency while 500 statements a second arrive and a course trains, against the same server idle.

    python -m benchmarks.load [--postgres] [--seconds N]

It serves one OULAD run as it stood on day 100. The statements are that course's next ones, so each of them changes the
state being served, and the scheduler of a second replica retrains that same course without a pause.
"""

import argparse
import contextlib
import http.client
import itertools
import random
import tempfile
import threading
import time
import uuid
from pathlib import Path

import msgspec
import numpy as np

from benchmarks.common import environment, serving, waypost
from benchmarks.oulad import oulad, statements
from tests.servers.postgres import Postgres
from waypost_engine.domain import Run
from waypost_engine.evaluation.runs import until
from waypost_schemas.agent import agent_of
from waypost_schemas.clock import DAY, from_ms

RUN, RATE, BATCH, REQUESTS_A_SECOND = "DDD-2014B", 500, 50, 50


class Client:
    """One kept-alive connection, with a key of its own."""

    def __init__(self, env, port):
        key = waypost(env, "key", "create", str(uuid.uuid4()), "--scope", "admin").strip()
        self._headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=600)
        self._used = 0

    def call(self, method, path, body=None):
        if time.monotonic() - self._used > 60:  # the server closes idle connections
            self._connection.close()
        self._connection.request(
            method, path, body if isinstance(body, bytes) else msgspec.json.encode(body), self._headers
        )
        response = self._connection.getresponse()
        answer, self._used = response.read(), time.monotonic()
        if response.status >= 300:
            raise RuntimeError(f"{path} answered {response.status}: {answer[:300]}")
        return answer


def paced(per_second, seconds):
    """Yield at that rate for that long, catching up after a delay."""
    began = time.monotonic()
    for number in range(int(per_second * seconds)):
        time.sleep(max(0, began + number / per_second - time.monotonic()))
        yield


def latencies(client, queries, seconds):
    times = []
    for _ in paced(REQUESTS_A_SECOND, seconds):
        began = time.perf_counter()
        client.call("POST", "/v1/recommendations", next(queries))
        times.append((time.perf_counter() - began) * 1000)
    return times


def measure(env, home, seconds):
    whole, rng = oulad().run(RUN), random.Random(0)
    at = whole.domain.start + 100 * DAY
    past = until(whole, at)
    future = Run(whole.domain, {key: events[events["time"] >= at] for key, events in whole.timelines.items()})
    coming = sorted(statements(future), key=lambda statement: (statement["timestamp"], rng.random()))
    batches = (msgspec.json.encode(coming[start : start + BATCH]) for start in range(0, len(coming), BATCH))
    query = {"course": whole.domain.course, "at": from_ms(at + 30 * DAY), "limit": 5}
    queries = itertools.cycle([query | {"learner": agent_of(key)} for key in sorted(past.timelines)])
    (path := home / "past.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(statements(past)))
    waypost(env, "import", path)

    with serving(env) as (_, port), (home / "scheduler.log").open("w+") as log:
        reader, writer = Client(env, port), Client(env, port)
        writer.call("PUT", "/v1/catalogue", whole.domain.catalogue)
        waypost(env, "train")
        latencies(reader, queries, 2)
        idle = latencies(reader, queries, seconds / 2)

        def send():
            began = time.monotonic()
            for _ in paced(RATE / BATCH, seconds):
                writer.call("POST", "/xapi/statements", next(batches))
            print(f"{RATE * seconds / (time.monotonic() - began):.0f} statements a second")

        always = {"WAYPOST_TRAIN_MIN_MINUTES": "0.01", "WAYPOST_TRAIN_MAX_MINUTES": "0.01"}
        with serving(env | always, "serve", log=log):
            (sender := threading.Thread(target=send)).start()
            busy = latencies(reader, queries, seconds)
            sender.join()
        log.seek(0)
        print(sum('"trained"' in line for line in log), "trainings ended meanwhile")
        latencies(reader, queries, 2)
        idle += latencies(reader, queries, seconds / 2)
    for share in (50, 95, 99):
        quiet, loaded = np.percentile(idle, share), np.percentile(busy, share)
        print(f"p{share}: idle {quiet:.1f} ms, loaded {loaded:.1f} ms, {loaded / quiet:.1f} times")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--seconds", type=int, default=40)
    options = parser.parse_args()
    with contextlib.ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        settings = {"database_url": stack.enter_context(Postgres()).database()} if options.postgres else {}
        measure(environment(home, **settings), home, options.seconds)


if __name__ == "__main__":
    main()
