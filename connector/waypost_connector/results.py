"""The numbers in a statement: its time, score, duration and progress, and the digests that stand in for text."""

import hashlib
import math
import re
from datetime import datetime
from functools import lru_cache

import msgspec

from waypost_schemas.clock import to_ms
from waypost_schemas.errors import Invalid
from waypost_schemas.limits import MAX_CLOCK_LEAD
from waypost_schemas.statement import ResultExtensions, Score

_UNIT = r"(?:(\d{{1,12}}(?:[.,]\d+)?){})?"
_DURATION = re.compile("P{}{}{}{}(?:T{}{}{})?".format(*(_UNIT.format(letter) for letter in "YMWDHMS")))
_SECONDS = (365 * 86_400, 30 * 86_400, 7 * 86_400, 86_400, 3_600, 60, 1)
_ADDED_BY_AN_LRS = ("id", "stored", "authority", "version")


def time_of(text: str, received: int) -> int:
    try:
        time = to_ms(datetime.fromisoformat(text))
    except ValueError:
        raise Invalid("the timestamp is not an ISO 8601 date and time") from None
    return plausible(time, received)


def plausible(time: int, received: int) -> int:
    """A record from the future would outweigh every true one for as long as it stayed there."""
    if time > received + MAX_CLOCK_LEAD:
        raise Invalid("the time is more than five minutes ahead of its receipt")
    if time <= 0:
        raise Invalid("the time is not after 1970")
    return time


def score_of(score: Score) -> float | None:
    """From 0 to 1. The range comes first, because logstore_xapi 4.8 and later send `scaled` as 2x - 1."""
    if score.raw is not None and score.max is not None:
        low = score.min or 0.0
        return _share((score.raw - low) / (score.max - low)) if score.max > low else None
    if score.scaled is not None and not -1 <= score.scaled <= 1:
        raise Invalid("result.score.scaled is not between -1 and 1")
    return _share(score.scaled)


def progress_of(extensions: ResultExtensions) -> float | None:
    if extensions.video_progress is not None:
        return _share(extensions.video_progress)
    return _share(extensions.cmi5_progress, whole=100)


@lru_cache(maxsize=4096)
def seconds_of(duration: str) -> float | None:
    """An ISO 8601 duration, with months of 30 days. One that cannot be read costs the record only its duration."""
    parts = _DURATION.fullmatch(duration)
    if not parts or not any(parts.groups()):
        return None
    return sum(float(n.replace(",", ".")) * unit for n, unit in zip(parts.groups(), _SECONDS, strict=True) if n)


def digest_of(value: object) -> int:
    encoded = msgspec.json.encode(value, order="sorted")
    return int.from_bytes(hashlib.blake2b(encoded, digest_size=8).digest(), signed=True)


def content_digest(statement: bytes | msgspec.Raw) -> int:
    """The same however the statement is laid out, and whichever LRS it has been through."""
    content = msgspec.json.decode(statement)
    return digest_of({name: value for name, value in content.items() if name not in _ADDED_BY_AN_LRS})


def _share(value: object, whole: int = 1) -> float | None:
    if not isinstance(value, int | float) or (isinstance(value, float) and math.isnan(value)):
        return None
    return min(max(value, 0), whole) / whole
