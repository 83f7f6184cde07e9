"""Sets the simulated course up in a store."""

from dataclasses import dataclass, field

from waypost.demo.course import COURSE, SECTION_LENGTH, catalogue, student
from waypost.demo.simulation import simulate, uptake
from waypost_connector import ingest
from waypost_engine.service import Engine
from waypost_engine.training import train_course
from waypost_schemas.agent import learner_key
from waypost_schemas.clock import now
from waypost_schemas.recommendation import Impressions

TENANT = "default"
CLASS_SIZE = 90
_SECTIONS_GONE = 3.7


@dataclass
class Demo:
    engine: Engine
    start: int
    course: str = COURSE
    joined: dict[str, int] = field(default_factory=dict)  # by name
    names: dict[str, str] = field(default_factory=dict)  # by learner key

    def enrol(self, at: int, *students: str) -> None:
        self.joined |= dict.fromkeys(students, at)
        self.names.update({learner_key(student(name)): name for name in students})
        self.engine.put_catalogue(TENANT, catalogue(self.start, self.joined))

    def record(self, *statements: bytes) -> None:
        ingest(statements, self.engine.store.sink(TENANT), source="push")


def set_up(engine: Engine) -> Demo:
    """A class that is part of the way through the course, and a model trained on it."""
    demo = Demo(engine, now() - int(_SECTIONS_GONE * SECTION_LENGTH))
    demo.enrol(demo.start, *(f"Student {number}" for number in range(1, CLASS_SIZE + 1)))
    demo.record(*simulate(list(demo.joined), demo.start, now()))
    train_course(engine.store, engine.find(TENANT, COURSE))
    _simulate_uptake(demo)
    return demo


def _simulate_uptake(demo: Demo) -> None:
    with demo.engine.course(TENANT, COURSE) as state:
        shown, dismissals = uptake(state.domain, state.timelines)
    demo.engine.note_impressions(TENANT, Impressions(COURSE, shown))
    for dismissal in dismissals:
        demo.engine.feedback(TENANT, dismissal)
