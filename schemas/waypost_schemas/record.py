"""Behaviour records, and how the connector hands them to the store."""

from enum import IntEnum
from typing import Protocol

from msgspec import Struct


class Action(IntEnum):
    """What a learner did. The numbers are stored: add to them, never change them."""

    VIEWED = 1
    STARTED = 2  # began an attempt, or launched content
    PROGRESSED = 3  # played, paused, left a video or a lesson; `progress` says how far, if known
    ANSWERED = 4  # one question, named by `part`
    SUBMITTED = 5  # handed in work that is marked later
    COMPLETED = 6  # finished an activity or an attempt; says nothing of passing, unless it has a result
    UNCOMPLETED = 7
    SCORED = 8  # was given a grade
    PASSED = 9  # on the course itself: the final result
    FAILED = 10
    POSTED = 11
    SELECTED = 12  # downloaded, bookmarked, followed a recommendation
    RATED = 13  # `score` is the opinion, from 0 (one star) to 1 (five)


class Origin(IntEnum):
    """Where a record came from. Of two records with one key, the higher origin wins."""

    LOG_MINUTE = 0  # a log export by the minute: also yields to a matching record anywhere in that minute
    LOG = 1
    STATEMENT = 2
    BLOCK = 3


class Record(Struct, gc=False):
    """One thing that one learner did. It holds no name, address or free text.

    Its key is (learner, resource, part, action, time, digest), without the time if `timeless`. Of two records with
    one key the greater (origin, revision, score, success, duration, progress) wins, None being least, so the order of
    arrival never matters.
    """

    learner: str  # see learner_key
    course: str | None  # None: find it through the resource, now or later
    resource: str  # equal to `course` for an event on the course itself
    action: Action
    time: int
    part: str = ""  # within the resource: "question:12", "chapter:3"
    digest: int = 0  # signed 64 bits: of the response or the attempt, or of the whole content if `timeless`
    score: float | None = None  # 0 to 1
    success: bool | None = None
    duration: float | None = None  # seconds
    progress: float | None = None  # 0 to 1
    origin: Origin = Origin.STATEMENT
    statement_id: str | None = None  # lower case
    timeless: bool = False  # the statement had no time, so `time` is that of its receipt
    revision: int = 0  # the block raises it when it corrects a result


class SeenResource(Struct, frozen=True, gc=False):
    """What statements say about a course (`id` is `course`), a resource, or a part of one."""

    course: str | None
    id: str
    part: str = ""
    type: str = ""  # a Moodle module name such as "quiz", or a short word such as "video"
    title: str = ""
    time: int = 0  # of the statement; the latest title wins


class Void(Struct, gc=False):
    target: str  # a statement id, lower case


class SetAside(Struct):
    """A statement or row that could not be read, kept for a while so that it can be retried."""

    body: bytes
    reason: str
    learner: str | None = None  # if it could be made out, so that erasure finds it
    course: str | None = None  # likewise these two, so that opt-in and anonymity hold for it
    resource: str | None = None


class Batch(Struct):
    """What the connector made of some input. It is stored whole or not at all."""

    source: str  # "push", "file", "log", "kafka", "lrs"
    received: int
    records: list[Record] = []
    voids: list[Void] = []
    resources: list[SeenResource] = []
    set_aside: list[SetAside] = []
    dropped: int = 0  # valid, but about something other than learning


class Receipt(Struct):
    """Where each statement went. A void counts as stored, or as known."""

    stored: int = 0
    known: int = 0
    dropped: int = 0  # includes what erasure, opting out and anonymity refuse
    set_aside: int = 0

    def __add__(self, other: "Receipt") -> "Receipt":
        return Receipt(
            self.stored + other.stored,
            self.known + other.known,
            self.dropped + other.dropped,
            self.set_aside + other.set_aside,
        )


class Sink(Protocol):
    """One tenant's door to the store."""

    def write(self, batch: Batch) -> Receipt:
        """Return once the batch would survive a power cut, or raise Unavailable having stored nothing."""
        ...
