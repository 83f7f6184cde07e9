"""A record as it is stored: a key and a value, both plain tuples, since millions pass through here."""

from waypost_engine.store.tables import fingerprint
from waypost_schemas.record import Origin

Key = tuple[int, int, int, int, int, int]
KEY = "member, time, resource, part, action, digest"

Value = tuple[int, int, float, int, float, float, int, int, bytes]
VALUE = "rank, revision, score, success, duration, progress, received, voided, ids"
"""Of two values with one key, the greater in origin and the next five fields wins.

rank      twice the origin, plus one if any of its statements named this course itself
received  of a timeless statement, whose key has the time 0; so time + received is always the record's moment
ids       of all the statements that told of the event, one after the other
"""

NONE = -1
"""An unknown score, success, duration or progress. It is less than any known one."""
ID_BYTES = 16


def as_voided(value: Value) -> Value:
    return (*value[:7], 1, value[8])


def is_by_minute(value: Value) -> bool:
    return value[0] >> 1 == Origin.LOG_MINUTE


def merge(one: Value, other: Value) -> Value:
    """Two accounts of one event as one, whichever came first. Their ids are either the same or all different."""
    if one == other:
        return one
    ids = one[8] if one[8] == other[8] else one[8] + other[8]
    named = (one[0] | other[0]) & 1
    winner = max((one[0] | named, *one[1:6]), (other[0] | named, *other[1:6]))
    return (*winner, min(one[6], other[6]), max(one[7], other[7]), ids)


def split_ids(ids: bytes) -> list[bytes]:
    return [ids[start : start + ID_BYTES] for start in range(0, len(ids), ID_BYTES)]


def packed_id(statement_id: str) -> bytes:
    """A UUID's own bytes, which keeps time-ordered ids together in the index; anything else is hashed."""
    try:
        if len(packed := bytes.fromhex(statement_id.replace("-", ""))) == ID_BYTES:
            return packed
    except ValueError:
        pass
    return fingerprint(statement_id.lower())
