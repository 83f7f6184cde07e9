"""OULAD for the benchmarks of groups and risk: as runs, and as the statements and catalogue that an LMS would send.

The data is Kuzilek, Hlosta and Zdrahal's (Scientific Data 4:170171, 2017; CC BY 4.0).
"""

import json
import math
import random
import uuid
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import httpx
import msgspec

from benchmarks.common import DATA_DIR, environment, serving, waypost
from waypost_engine.domain import Domain, Run
from waypost_engine.evaluation.oulad import Oulad
from waypost_engine.evaluation.runs import until
from waypost_engine.learner.outcomes import final_result
from waypost_schemas.agent import agent_of, learner_key
from waypost_schemas.clock import DAY, from_ms
from waypost_schemas.record import Action

SCORED = ("AAA-2014J", "BBB-2014B", "DDD-2014B", "GGG-2014J")
"""The runs that figures are reported on. Settings were chosen on the others."""

_VERBS = {
    Action.VIEWED: "http://id.tincanapi.com/verb/viewed",
    Action.SUBMITTED: "http://activitystrea.ms/schema/1.0/submit",
    Action.SCORED: "http://adlnet.gov/expapi/verbs/scored",
    Action.PASSED: "http://adlnet.gov/expapi/verbs/passed",
    Action.FAILED: "http://adlnet.gov/expapi/verbs/failed",
}


@cache
def oulad():
    return Oulad(DATA_DIR / "oulad")


def a_year_earlier(name):
    return f"{name[:4]}{int(name[4:8]) - 1}{name[8]}"


def run_of(name, learners):
    """The run, cut down to a class of that size if one is given."""
    run = oulad().run(name)
    if not learners:
        return run
    kept = set(random.Random(0).sample(sorted(run.timelines), learners))
    members = [member for member in run.domain.catalogue.members if learner_key(member.learner) in kept]
    domain = Domain(run.domain.course, msgspec.structs.replace(run.domain.catalogue, members=members))
    return Run(domain, {key: run.timelines[key] for key in sorted(kept)})


def on_day(name, day):
    """The run without anything from that day on; the moment; and whether each learner of the class then fails.

    The class is those still registered who have a record.
    """
    whole = oulad().run(name)
    at = whole.domain.start + day * DAY
    run = until(whole, at)
    present = sorted(key for key in run.timelines if run.domain.is_enrolled(key, at))
    return run, at, {key: not final_result(whole.timelines[key]) for key in present}


def statements(run):
    """One for each event."""
    course = {"id": run.domain.course, "definition": {"type": "http://adlnet.gov/expapi/activities/course"}}
    for learner, timeline in run.timelines.items():
        actor = msgspec.to_builtins(agent_of(learner))
        for time, resource, action, score in timeline[["time", "resource", "action", "score"]].tolist():
            statement = {"actor": actor, "verb": {"id": _VERBS[action]}, "timestamp": from_ms(time), "object": course}
            if resource >= 0:
                statement["object"] = {"id": run.domain.ids[resource]}
                statement["context"] = {"contextActivities": {"parent": [course]}}
            if not math.isnan(score):
                statement["result"] = {"score": {"scaled": round(score, 4)}}
            yield statement


def write_statements(path: Path, lines: Iterable[dict], rng: random.Random) -> int:
    """Give each a random id, as those from an LRS have, and return their number."""
    count = 0
    with path.open("wb") as file:
        for statement in lines:
            file.write(msgspec.json.encode(statement | {"id": uuid.UUID(int=rng.getrandbits(128))}) + b"\n")
            count += 1
    return count


class Installation:
    """Waypost in a folder of its own, driven by its command and its API."""

    def __init__(self, home):
        self.home, self.env = home, environment(home)
        self._key = waypost(self.env, "key", "create", "benchmark", "--scope", "admin").strip()

    def call(self, method, path, body):
        with serving(self.env) as (_, port):
            headers = {"Authorization": f"Bearer {self._key}", "Content-Type": "application/json"}
            url, content = f"http://127.0.0.1:{port}{path}", msgspec.json.encode(body)
            answer = httpx.request(method, url, content=content, headers=headers, timeout=300, trust_env=False)
        return json.loads(answer.raise_for_status().content or "null")

    def load(self, run):
        self.call("PUT", "/v1/catalogue", run.domain.catalogue)
        path = self.home / "statements.jsonl"
        with path.open("wb") as file:
            file.writelines(msgspec.json.encode(statement) + b"\n" for statement in statements(run))
        waypost(self.env, "import", path)
        path.unlink()
