"""The instructor's report for a large class, right after a new statement: python -m benchmarks.report"""

import argparse
import json
import math
import statistics
import tempfile
import time
from pathlib import Path

import httpx
import msgspec
import numpy as np

from benchmarks.common import DATA_DIR, environment, serving, waypost
from benchmarks.meter import cpu_seconds
from benchmarks.serving import TERM, resource
from tests.classroom import COURSE, START, agent, iso, statement
from waypost_api.pages import Host, as_csv, as_html
from waypost_engine.domain import Domain, Run
from waypost_engine.evaluation.oulad import Oulad
from waypost_engine.evaluation.runs import until
from waypost_engine.events import canonical, is_visit, new_events
from waypost_engine.store import Store
from waypost_engine.store.types import Impression
from waypost_schemas.agent import Agent, agent_of, learner_key
from waypost_schemas.catalogue import Catalogue
from waypost_schemas.clock import DAY, MINUTE
from waypost_schemas.record import Action, Batch, Record
from waypost_schemas.report_view import Sheet, View

PAGES = ["overview", "help", "groups", "paths", "material", "uptake", "controls", "learner"]
HOST = Host("/teacher", {}, "", name=str, id=str)


def simulated(learners, resource_count):
    """A class at the end of its term, with about one event for each learner and resource."""
    chance, resources = np.random.default_rng(0), [resource(number) for number in range(resource_count)]
    quizzes = np.array([each["type"] == "quiz" for each in resources])
    taught = START + np.arange(resource_count) * TERM // resource_count
    for number in np.flatnonzero(quizzes):
        resources[number]["due"] = iso(taught[number] + 7 * DAY)
    members = [{"learner": agent(learner)} for learner in range(learners)]
    catalogue = {
        "course": COURSE,
        "title": "Simulated",
        "start": iso(START),
        "resources": resources,
        "members": members,
    }
    timelines = {}
    for learner in range(learners):
        events, ability = new_events(1 + int(2 * resource_count * chance.beta(2, 2))), chance.beta(4, 2)
        events["resource"] = opened = chance.integers(resource_count, size=len(events))
        events["time"] = taught[opened] + chance.exponential(chance.uniform(1, 5) * DAY, len(events))
        events["action"] = np.where(quizzes[opened], Action.COMPLETED, Action.VIEWED)
        events["score"] = np.where(quizzes[opened], chance.binomial(10, ability, len(events)) / 10, np.nan)
        timelines[learner_key(msgspec.convert(agent(learner), Agent))] = canonical(events)
    return until(Run(Domain(COURSE, msgspec.convert(catalogue, Catalogue)), timelines), START + TERM)


def oulad(name, day):
    run = Oulad(DATA_DIR / "oulad").run(name)
    return until(run, run.domain.start + day * DAY)


def store_run(store, run):
    """Put a run's catalogue and events into a store, and return the course."""
    course, ids = run.domain.course, [*run.domain.ids, run.domain.course]
    ref, sink, records = store.courses.put_catalogue("default", run.domain.catalogue), store.sink("default"), []
    for number, (learner, timeline) in enumerate(run.timelines.items(), 1):
        records += [
            Record(learner, course, ids[index], Action(action), at, score=None if math.isnan(score) else score)
            for index, action, at, score in timeline[["resource", "action", "time", "score"]].tolist()
        ]
        if len(records) > 20_000 or number == len(run.timelines):
            sink.write(Batch("file", 2**50, records))
            records = []
    return ref


def impressions(run, at):
    """Each learner saw 50 recommendations in the last four weeks."""
    for learner, timeline in run.timelines.items():
        visits = timeline[is_visit(timeline) & (timeline["time"] > at - 28 * DAY)][-50:]
        for index, moment in visits[["resource", "time"]].tolist():
            yield Impression(learner, run.domain.ids[index], ("trending", "popular")[index % 2], moment - MINUTE)


def measure(run, repeats, home):
    domain, env = run.domain, environment(home)
    at = max(int(timeline["time"][-1]) for timeline in run.timelines.values()) + MINUTE
    enrolled = [msgspec.to_builtins(agent_of(key)) for key in domain.members if domain.is_enrolled(key, at)]
    with Store.open(f"sqlite:///{Path(home) / 'waypost.db'}") as store:
        store.impressions.add(store_run(store, run), impressions(run, at))
    key = waypost(env, "key", "create", "benchmark", "--scope", "lms").strip()
    waypost(env, "train")
    scope = {"course": domain.course, "at": iso(at), "learners": enrolled}
    viewer = {"viewer": {"controls": "all"}, "learner": enrolled[0]}
    calls = {page: ("/v1/report/view", scope | viewer | {"page": page}) for page in PAGES}
    calls |= {"CSV": ("/v1/report/sheet", scope | {"sheet": "learners"}), "/v1/report": ("/v1/report", scope)}
    calls["mark all"] = "/v1/report/form", scope | {"action": "contacted"}
    records = sum(map(len, run.timelines.values()))
    print(f"{domain.title}: {len(enrolled):,} learners, {len(domain):,} resources, {records:,} records")
    headers = {"Authorization": f"Bearer {key}"}
    with serving(env) as (server, port), httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers) as client:
        show("first load", [timed(server, client, *calls["overview"])])
        for name, call in calls.items():
            taken = []
            for repeat in range(repeats):
                at -= 1
                viewed = statement(0, "experienced", domain.ids[repeat], at) | {"actor": enrolled[repeat]}
                viewed["context"] = {"contextActivities": {"parent": [{"id": domain.course}]}}
                client.post("/xapi/statements", json=viewed).raise_for_status()
                taken.append(timed(server, client, *call))
            show(name, taken)


def show(name, taken):
    wall, cpu, sizes = zip(*taken, strict=True)
    times = f"median {statistics.median(wall):.2f} s  worst {max(wall):.2f} s  CPU {statistics.median(cpu):.2f} s"
    print(f"  {name:11} {times}  {sizes[-1] // 1000} kB", flush=True)


def timed(server, client, path, body):
    """From the request until the page or file is rendered: seconds, both sides' CPU seconds, and its size."""
    began, spent = time.perf_counter(), time.process_time() + cpu_seconds(server.pid)
    answer = client.post(path, content=json.dumps(body), timeout=600).raise_for_status().content
    if path.endswith("view"):
        answer = as_html(msgspec.json.decode(answer, type=View), HOST)
    elif path.endswith("sheet"):
        answer = as_csv(msgspec.json.decode(answer, type=Sheet), HOST)
    return time.perf_counter() - began, time.process_time() + cpu_seconds(server.pid) - spent, len(answer)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--learners", type=int, default=2000)
    parser.add_argument("--resources", type=int, default=500)
    parser.add_argument("--oulad", metavar="RUN", help="a real course instead, such as FFF-2014J")
    parser.add_argument("--day", type=int, default=56, help="how far into the OULAD course")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    run = oulad(options.oulad, options.day) if options.oulad else simulated(options.learners, options.resources)
    with tempfile.TemporaryDirectory() as home:
        measure(run, options.repeats, home)


if __name__ == "__main__":
    main()
