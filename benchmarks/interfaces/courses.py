"""The three sizes of course, and an installation that holds one of them."""

import random
import shutil
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

import numpy as np
from msgspec import to_builtins
from msgspec.structs import replace

from benchmarks.common import environment, waypost
from benchmarks.meter import Cost, measured
from benchmarks.oulad import run_of, statements, write_statements
from tests.classroom import statement
from waypost_engine.domain import Domain, Run
from waypost_engine.evaluation.oulad import agent
from waypost_engine.events import is_visit
from waypost_engine.store import Impression, Store
from waypost_schemas.agent import Agent, agent_of, learner_key
from waypost_schemas.clock import DAY, HOUR, MINUTE

LARGEST = "FFF-2014J"


def tiled(run: Run, times: int) -> Run:
    """Each learner so many times under new ids, each copy up to two days early or late and with its marks blurred."""
    chance, members, timelines = np.random.default_rng(0), [], {}
    for number, member in enumerate(run.domain.catalogue.members * times):
        members.append(replace(member, learner=agent(number)))
        timelines[learner_key(agent(number))] = events = run.timelines[learner_key(member.learner)].copy()
        events["time"] += chance.integers(-2 * DAY, 2 * DAY)
        events["score"] = np.clip(events["score"] + chance.normal(0, 0.03), 0, 1)
    return Run(Domain(run.domain.course, replace(run.domain.catalogue, members=members)), timelines)


def impressions(run: Run, at: int) -> Iterator[Impression]:
    """Each learner saw up to 50 recommendations in the last four weeks."""
    for learner, timeline in run.timelines.items():
        visits = timeline[is_visit(timeline) & (timeline["time"] > at - 28 * DAY)][-50:]
        for index, moment in visits[["resource", "time"]].tolist():
            yield Impression(learner, run.domain.ids[index], ("trending", "popular")[index % 2], moment - MINUTE)


SIZES: dict[str, Callable[[], Run]] = {
    "class": lambda: run_of(LARGEST, 20),
    "largest": lambda: run_of(LARGEST, None),
    "tenfold": lambda: tiled(run_of(LARGEST, None), 10),
}


class Site:
    """The database is kept in `folder` as imported and as trained, and each measurement starts from a copy."""

    def __init__(self, folder: Path, run: Run) -> None:
        self.folder, self.run, self.course = folder, run, run.domain.course
        self.home = folder / "home"
        self.env = environment(self.home)
        self.at = max(int(timeline["time"][-1]) for timeline in run.timelines.values()) + MINUTE
        self._database = self.home / "waypost.db"

    @cached_property
    def enrolled(self) -> list[Agent]:
        return [agent_of(key) for key in self.run.domain.members if self.run.domain.is_enrolled(key, self.at)]

    def learner(self, number: int) -> Agent:
        return self.enrolled[number % len(self.enrolled)]

    def view(self, number: int) -> dict[str, object]:
        """A statement of the last hour that no other number gives."""
        resource, at = self.run.domain.ids[number % len(self.run.domain)], self.at - HOUR // 2 + number
        context = {"contextActivities": {"parent": [{"id": self.course}]}}
        actor = to_builtins(self.learner(number))
        return statement(0, "experienced", resource, at) | {"actor": actor, "context": context}

    def empty(self) -> None:
        shutil.rmtree(self.home, ignore_errors=True)
        self.home.mkdir(parents=True)

    def store(self) -> Store:
        return Store.open(f"sqlite:///{self._database}")

    def import_all(self) -> Cost:
        """The catalogue comes before the statements, and the impressions after them."""
        self.empty()
        waypost(self.env, "key", "create", "moodle", "--scope", "lms")
        write_statements(path := self.home / "statements.jsonl", statements(self.run), random.Random(0))
        with self.store() as store:
            ref = store.courses.put_catalogue("default", self.run.domain.catalogue)
            cost = measured(self.env, "import", path)
            store.impressions.add(ref, impressions(self.run, self.at))
        shutil.move(self._database, self.folder / "imported.db")
        return cost

    def train(self) -> Cost:
        self._start_from("imported.db", self.import_all)
        cost = measured(self.env, "train")
        shutil.move(self._database, self.folder / "trained.db")
        return cost

    def restore(self) -> None:
        self._start_from("trained.db", self.train)

    def _start_from(self, name: str, make: Callable[[], Cost]) -> None:
        if not (self.folder / name).exists():
            make()
        self.empty()
        shutil.copy(self.folder / name, self._database)
