"""What the sources that Waypost reads by itself have in common: they run until told to stop, and outlast failures."""

import contextlib
import logging
import random
from collections.abc import Iterator
from threading import Event
from typing import Protocol

import msgspec

from waypost_schemas import clock
from waypost_schemas.errors import WaypostError
from waypost_schemas.record import Sink
from waypost_schemas.source import STATUS_PREFIX, SourceStatus

FIRST_PAUSE = 0.5
LONGEST_PAUSE = 60.0

log = logging.getLogger("waypost.sources")


class SourceError(WaypostError):
    """The source cannot be read now. The message holds no secret, and `advice` says what to do."""

    def __init__(self, message: str, advice: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.advice, self.retry_after = advice, retry_after


class Notes(Protocol):
    """Small named values in the database, shared by every process."""

    def get(self, tenant: str, name: str) -> bytes | None: ...
    def put(self, tenant: str, name: str, body: bytes) -> None: ...


class Ledger:
    """What one source keeps beside its records: its cursors, and its status for the metrics and the doctor."""

    def __init__(self, notes: Notes, tenant: str, name: str) -> None:
        self._notes, self._tenant, self._name = notes, tenant, name

    def cursor(self, name: str) -> int:
        return int(self._notes.get(self._tenant, name) or 0)

    def save_cursor(self, name: str, time: int) -> None:
        self._notes.put(self._tenant, name, b"%d" % time)

    def report(self, lag_seconds: float, lag_messages: int | None = None) -> None:
        self._put(SourceStatus(self._name, self._tenant, lag_messages, lag_seconds, clock.now()))

    def report_failure(self, error: Exception) -> None:
        """Another library's message may quote a statement, so only its type is told."""
        is_ours = isinstance(error, WaypostError)
        problem = str(error) if is_ours else f"unexpected {type(error).__name__}"
        details = {"source": self._name, "problem": problem}
        log.warning("source failed", extra=details, exc_info=None if is_ours else error)
        with contextlib.suppress(Exception):  # the trouble may be the database itself, and the source must go on
            last = self._notes.get(self._tenant, STATUS_PREFIX + self._name)
            status = msgspec.json.decode(last, type=SourceStatus) if last else SourceStatus(self._name, self._tenant)
            self._put(msgspec.structs.replace(status, failing=True, problem=problem))

    def _put(self, status: SourceStatus) -> None:
        self._notes.put(self._tenant, STATUS_PREFIX + self._name, msgspec.json.encode(status))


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
            ledger.report_failure(error)
            asked = error.retry_after if isinstance(error, SourceError) else 0
            stop.wait(max(asked, pause * random.uniform(0.5, 1)))
            pause = min(2 * pause, LONGEST_PAUSE)
