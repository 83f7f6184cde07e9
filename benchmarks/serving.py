"""A recommendation right after a new statement, against a request to an empty route: python -m benchmarks.serving"""

import argparse
import http.client
import json
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.common import environment, serving, waypost
from tests.classroom import COURSE, SITE, START, agent, iso, statement
from waypost_schemas.clock import DAY

TERM = 100 * DAY


def resource(number):
    kind = "quiz" if number % 10 == 9 else ("page", "url", "resource", "forum")[number % 4]
    title = f"Week {number // 20}, {kind} {number}"
    return {"id": f"{SITE}/mod/{kind}/view.php?id={number}", "type": kind, "title": title, "section": str(number // 20)}


def history(learners, resources, chance):
    """A class halfway through its course: each learner opens about half of what is behind them, some of it twice."""
    for learner in range(learners):
        lag = chance.exponential(4 * DAY)
        for number in chance.choice(len(resources) // 2, len(resources) * 3 // 10):
            at = START + int(number * TERM / len(resources) + lag + chance.exponential(DAY))
            if at < START + TERM // 2:
                quiz = resources[number]["type"] == "quiz"
                result = {"score": {"scaled": round(chance.beta(4, 2), 2)}} if quiz else {}
                yield statement(learner, "completed" if quiz else "experienced", resources[number]["id"], at, **result)


def caller(port, key):
    connection = http.client.HTTPConnection("127.0.0.1", port)

    def call(method, path, body=None):
        payload, began = body and json.dumps(body).encode(), time.perf_counter()
        connection.request(method, path, payload, {"Authorization": f"Bearer {key}"})
        response = connection.getresponse()
        answer = response.read()
        assert response.status < 300, answer
        return (time.perf_counter() - began) * 1000

    return call


def measure(learners, resource_count, requests, home):
    chance, env = np.random.default_rng(0), environment(home)
    resources = [resource(number) for number in range(resource_count)]
    key = waypost(env, "key", "create", "benchmark", "--scope", "admin").strip()
    with Path(home, "history.jsonl").open("w") as file:
        file.writelines(json.dumps(each) + "\n" for each in history(learners, resources, chance))
    waypost(env, "import", file.name)
    with serving(env) as (_, port):
        call = caller(port, key)
        call("PUT", "/v1/catalogue", {"course": COURSE, "resources": resources})
        waypost(env, "train")
        call, times = caller(port, key), {}
        first = call("POST", "/v1/recommendations", {"course": COURSE, "learner": agent(0)})
        for step in range(requests):
            learner, at = int(chance.integers(learners)), START + TERM // 2 + step * 1000
            viewed = statement(learner, "experienced", resources[chance.integers(resource_count // 2)]["id"], at)
            query = {"course": COURSE, "learner": agent(learner), "at": iso(at)}
            for name, request in {
                "empty route": ("GET", "/healthz"),
                "statement": ("POST", "/xapi/statements", viewed),
                "recommendation": ("POST", "/v1/recommendations", query),
                "profile": ("POST", "/v1/profile", query),
                "feedback": ("POST", "/v1/feedback", query | {"resource": resources[0]["id"], "kind": "known"}),
            }.items():
                times.setdefault(name, []).append(call(*request))
    print(f"{learners:,} learners, {resource_count:,} resources; the first request loads the course in {first:.0f} ms")
    empty = statistics.median(times["empty route"])
    for name, taken in times.items():
        median, tail = np.percentile(taken, [50, 95])
        print(f"  {name:15} median {median:6.2f} ms  p95 {tail:6.2f} ms  {median / empty:5.1f} x empty")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--learners", type=int, default=2000)
    parser.add_argument("--resources", type=int, default=500)
    parser.add_argument("--requests", type=int, default=500)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        measure(options.learners, options.resources, options.requests, home)


if __name__ == "__main__":
    main()
