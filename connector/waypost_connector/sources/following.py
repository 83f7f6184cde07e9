"""What the sources that Waypost reads by itself have in common: they run until told to stop, and outlast failures."""

import logging
import random
from collections.abc import Iterator
from threading import Event
from typing import Protocol

from msgspec import Struct

from waypost_schemas.errors import WaypostError
from waypost_schemas.record import Sink

FIRST_PAUSE = 0.5
LONGEST_PAUSE = 60.0

log = logging.getLogger("waypost.sources")


class SourceError(WaypostError):
    """The source cannot be read now. The message holds no secret, and `advice` says what to do."""

    def __init__(self, message: str, advice: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.advice, self.retry_after = advice, retry_after


class Status(Struct):
    lag_seconds: float | None = None
    lag_messages: int | None = None
    error: str = ""


class Ledger(Protocol):
    """What a source keeps in the database beside its records."""

    def cursor(self, name: str) -> str | None: ...
    def save_cursor(self, name: str, text: str) -> None: ...
    def report(self, status: Status) -> None: ...


class Source(Protocol):
    name: str
    tenant: str

    def check(self) -> None:
        """Raise SourceError if it cannot be read."""

    def follow(self, sink: Sink, ledger: Ledger, stop: Event) -> Iterator[None]:
        """Read on from where it last got to until `stop` is set, yielding whenever it has made progress."""


def keep_following(source: Source, sink: Sink, ledger: Ledger, stop: Event) -> None:
    """After a failure, start again from the last commit, with pauses that double. Nothing is skipped."""
    pause = FIRST_PAUSE
    while not stop.is_set():
        try:
            for _ in source.follow(sink, ledger, stop):
                pause = FIRST_PAUSE
        except Exception as error:
            report_failure(source.name, ledger, error)
            asked = error.retry_after if isinstance(error, SourceError) else 0
            stop.wait(max(asked, pause * random.uniform(0.5, 1)))
            pause = min(2 * pause, LONGEST_PAUSE)


def report_failure(name: str, ledger: Ledger, error: Exception) -> None:
    """Another library's message may quote a statement, so only its type is told."""
    is_ours = isinstance(error, WaypostError)
    problem = str(error) if is_ours else f"unexpected {type(error).__name__}"
    log.warning("source failed", extra={"source": name, "problem": problem}, exc_info=None if is_ours else error)
    ledger.report(Status(error=problem))
