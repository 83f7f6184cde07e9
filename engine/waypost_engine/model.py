"""All that training learns about a course, in the form in which it is stored."""

import msgspec
from msgspec import Struct

from waypost_engine.application.ranking import RankerModel
from waypost_engine.application.text import TextModel
from waypost_engine.learner.analysis import ClassModel
from waypost_engine.learner.mastery import MasteryModel
from waypost_engine.store.types import MODEL_FORMAT


class _Header(Struct):
    format: int


class CourseModel(Struct, kw_only=True):
    """It names no learner."""

    format: int = MODEL_FORMAT
    trained_at: int = 0  # by the wall clock, to tell people how fresh it is
    closed_runs: int = 0  # how many resets the course had had
    ranker: RankerModel | None = None
    classes: ClassModel | None = None
    text: TextModel | None = None
    mastery: MasteryModel = {}

    def encode(self) -> bytes:
        return msgspec.msgpack.encode(self)


def decode_model(body: bytes | None) -> CourseModel | None:
    """A model of another format counts as none: it is trained again, not migrated."""
    if body is None or msgspec.msgpack.decode(body, type=_Header).format != MODEL_FORMAT:
        return None
    return msgspec.msgpack.decode(body, type=CourseModel)
