"""What the store hands to the rest of the engine."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

from msgspec import Struct

from waypost_engine.events import Timeline
from waypost_schemas.record import SeenResource

MODEL_FORMAT = 1
"""Raise it when stored models can no longer be read: every course is then trained again."""

Scope = Literal["ingest", "lms", "admin"]
"""Each includes those before it."""


class Key(Struct, frozen=True):
    name: str
    scope: Scope
    tenant: str


class CourseRef(Struct, frozen=True):
    """An id is never used again, even for the same IRI."""

    id: int
    tenant: str
    iri: str


class Kind(StrEnum):
    """The documents kept with a course. All but the model are JSON, and durable."""

    CATALOGUE = "catalogue"  # Catalogue
    RUNS = "runs"  # list[ClosedRun]
    CONTROLS = "controls"  # Controls
    GROUPS = "groups"  # GroupIdentities
    MODEL = "model"  # CourseModel, as msgpack
    SETTINGS = "settings"  # for each learner: LearnerSettings
    CONTACTED = "contacted"  # for each learner: the time, in milliseconds


class Impression(Struct, frozen=True):
    learner: str
    resource: str
    reason_code: str
    time: int


class AsideEntry(Struct):
    id: int
    received: int
    source: str
    reason: str
    body: bytes


@dataclass
class Changes:
    """How a course differs from an earlier version of it, read in one transaction.

    If `whole`, it is all of the course instead, and whatever the reader held is void. That is the answer from version
    0, and after an erasure, since telling readers who went would mean keeping the erased learner's key.

    Events are in any order. Their `resource` is a key of `resources`, or COURSE; their `part` is a key of
    `resources` too, or WHOLE. Voided records, and learners who have not consented, are left out.

    No two learners' events share memory, so a reader that drops a learner keeps nothing of them. What the reader held
    and still stands comes back as the very same array.
    """

    version: int
    whole: bool = False
    members: dict[str, int] = field(default_factory=dict)  # the ids of the learners named below; none is used twice
    excluded: set[str] = field(default_factory=set)  # without consent: all if `whole`, else those among `replaced`
    added: dict[str, Timeline] = field(default_factory=dict)  # new events of learners who lost none
    replaced: dict[str, Timeline] = field(default_factory=dict)  # all events of the others; empty if gone
    resources: dict[int, SeenResource] = field(default_factory=dict)  # those new or changed; COURSE has its title
    documents: dict[tuple[Kind, str], bytes | None] = field(default_factory=dict)  # by kind and learner (or "")
