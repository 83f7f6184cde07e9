"""Decodes a statement in two steps, so that what a class says again and again is read only once.

The actor, and the verb with its object and context, are left as bytes, and those bytes are the keys of two caches.
"""

import json
import re
from contextlib import suppress
from functools import lru_cache
from typing import TypeVar

import msgspec
from msgspec import Raw, Struct

from waypost_connector import profiles
from waypost_connector.profiles.reading import Reading
from waypost_connector.splitting import UNREADABLE, Piece
from waypost_schemas.agent import learner_key
from waypost_schemas.errors import Invalid
from waypost_schemas.record import Void
from waypost_schemas.statement import (
    Activity,
    Actor,
    ContextActivities,
    ContextExtensions,
    Empty,
    MoodleInfo,
    Result,
    StatementId,
    Verb,
)

_VOIDED = "http://adlnet.gov/expapi/verbs/voided"
_CACHED_BYTES = 4096  # larger keys pass the caches by, which bounds their memory
_ANY_VERB = b'{"id": "http://adlnet.gov/expapi/verbs/experienced"}'
_BROKEN = (*UNREADABLE, Invalid, ValueError)
_NO_INFO = MoodleInfo()
T = TypeVar("T")


class _Context(Struct, gc=False):
    contextActivities: Raw = Raw(b"null")
    extensions: ContextExtensions | Empty | None = None


class Outline(Struct, gc=False):
    """A waypost_schemas.statement.Statement after the first step."""

    actor: Raw
    verb: Raw
    object: Raw
    id: StatementId | None = None
    timestamp: str | None = None
    stored: str | None = None
    result: Result | Empty | None = None
    context: _Context | Empty | None = None


# Not strict, because senders write "false" and "7.5" for false and 7.5.
outline_of = msgspec.json.Decoder(Outline, strict=False).decode
_ACTOR = msgspec.json.Decoder(Actor)
_VERB = msgspec.json.Decoder(Verb)
_OBJECT = msgspec.json.Decoder(Activity)
_AROUND: msgspec.json.Decoder[ContextActivities | Empty | None] = msgspec.json.Decoder(ContextActivities | Empty | None)


def learner_of(actor: Raw) -> str | None:
    """None for a group or an anonymous participant: what they did is no one learner's."""
    return (_learner if len(actor) < _CACHED_BYTES else _learner.__wrapped__)(bytes(actor))


def traces_in(piece: Piece) -> tuple[str | None, str | None, str | None]:
    """The learner, course and resource of a bad statement, as far as they can be made out.

    Erasure, consent and anonymity need them, so each member is read alone: a NaN, half an emoji or a cut elsewhere
    in the text does not hide it.
    """
    text = bytes(piece).decode(errors="replace")
    learner = course = resource = None
    with suppress(*_BROKEN):
        learner = learner_of(Raw(_member(text, "actor")))
    with suppress(*_BROKEN):
        reading = _meaning.__wrapped__(
            _ANY_VERB, _member(text, "object"), _member(text, "contextActivities"), "", False
        )
        if isinstance(reading, Reading):
            course, resource = reading.course.id if reading.course else None, reading.resource.id
    return learner, course, resource


def _member(text: str, name: str) -> bytes:
    """The first value with this name, as clean JSON."""
    found = re.search(rf'"{name}"\s*:\s*', text)
    value = json.JSONDecoder(strict=False).raw_decode(text, found.end())[0] if found else None
    return json.dumps(value, ensure_ascii=False).encode(errors="replace")


def meaning_of(statement: Outline) -> tuple[Reading | Void | None, int]:
    """What the statement says, or None if that is not about learning; and its revision."""
    info, around = _NO_INFO, b"null"
    if context := statement.context:
        around = bytes(context.contextActivities)
        if context.extensions:
            info = context.extensions.moodle or _NO_INFO
    verb, target = bytes(statement.verb), bytes(statement.object)
    is_small = len(verb) + len(target) + len(around) + len(info.event_name) < _CACHED_BYTES
    read = _meaning if is_small else _meaning.__wrapped__
    return read(verb, target, around, info.event_name, bool(info.block_waypost)), info.revision


@lru_cache(maxsize=32_768)
def _learner(text: bytes) -> str | None:
    actor = _decode(_ACTOR, text, "actor")
    if actor.objectType == "Group" or (actor.account and actor.account.name == "anonymous"):
        return None
    return learner_key(actor)


@lru_cache(maxsize=16_384)
def _meaning(verb: bytes, target: bytes, around: bytes, moodle_event: str, from_block: bool) -> Reading | Void | None:
    verb_id, activity = _decode(_VERB, verb, "verb").id, _decode(_OBJECT, target, "object")
    if verb_id == _VOIDED:
        if activity.objectType != "StatementRef" or not activity.id:
            raise Invalid("the object of a voiding statement must be a StatementRef with an id")
        return Void(activity.id.lower())
    context = _decode(_AROUND, around, "context.contextActivities") or ContextActivities()
    return profiles.read(verb_id, activity, context, moodle_event, from_block)


def _decode(decoder: msgspec.json.Decoder[T], text: bytes, name: str) -> T:
    try:
        return decoder.decode(text)
    except msgspec.ValidationError as error:
        problem, _, path = str(error).partition(" - at `$")
        raise Invalid(f"{problem} - at `$.{name}{path or '`'}") from None
