"""Polls an LRS: everything it holds at first, then what it has stored since a cursor.

A conforming LRS filters on `stored` and says up to when it is consistent, so one cursor misses nothing. Ralph filters
on `timestamp`, so no cursor ever sees a backdated statement: an LRS without the header is also swept again and again.
"""

import hashlib
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from threading import Event
from typing import Any

import msgspec
from msgspec import Struct

from waypost_connector.pipeline import ingest
from waypost_connector.sources.following import Ledger, SourceError
from waypost_connector.sources.lrs_client import LrsClient, LrsSettings, Page, instant
from waypost_connector.splitting import UNREADABLE, Piece
from waypost_schemas import clock
from waypost_schemas.record import Sink

OVERLAP = 30 * clock.SECOND
RECENT = 2 * clock.DAY
SWEEP_REST_POLLS = 6
SWEEP_REST_FACTOR = 20
"""A sweep rests this many times as long as it worked, so a small LRS is swept often and a large one is spared."""

_FIT_FOR_SINCE = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:[\d:.]+(?:Z|[+-]\d\d:?\d\d)?")  # Ralph stores other forms too


class _Times(Struct):
    timestamp: Any = None
    stored: Any = None


@dataclass
class _Sweep:
    reach: int | None  # how far back it starts; None: from the beginning
    due: float = 0
    worked: float = 0
    pages: Iterator[tuple[Page, list[_Times]]] | None = None


class LrsSource:
    name = "lrs"

    def __init__(self, settings: LrsSettings) -> None:
        self._client, self.tenant, self._interval = LrsClient(settings), settings.lrs_tenant, settings.lrs_poll_seconds
        # Another LRS, or another user's view of it, starts from its own beginning.
        self._cursor = "lrs " + hashlib.sha256(f"{self._client.url} {settings.lrs_username}".encode()).hexdigest()[:16]
        self._sweeps = [_Sweep(RECENT), _Sweep(None)]

    def check(self) -> None:
        try:
            self._client.since(None, limit=1)
        finally:
            self._client.close()

    def follow(self, sink: Sink, ledger: Ledger, stop: Event) -> Iterator[None]:
        try:
            while not stop.is_set():
                conforms = False
                for page in self._catch_up(sink, ledger, stop):
                    conforms = page.consistent_through is not None
                    yield
                next_poll = time.monotonic() + self._interval
                for sweep in () if conforms else self._sweeps:
                    self._go_on(sweep, sink, ledger, stop, next_poll)
                stop.wait(next_poll - time.monotonic())
        finally:
            self._client.close()

    def _catch_up(self, sink: Sink, ledger: Ledger, stop: Event) -> Iterator[Page]:
        """The cursor moves after each page's commit, and never past what the first page vouched for."""
        cursor = ledger.cursor(self._cursor)
        started, through = time.monotonic(), None
        is_backfill = not cursor
        for page, times in self._pages(_spelled(cursor - OVERLAP) if cursor else None):
            through = through or page.consistent_through or page.asked_at
            ingest(page.statements, sink, self.name)
            if page.more and (reached := _reached(page, times)):
                cursor = max(cursor, min(reached, through))
                self._save(ledger, cursor)
            yield page
            if stop.is_set():
                return
        self._save(ledger, max(cursor, through or 0))
        if is_backfill:  # which was a sweep in itself
            for sweep in self._sweeps:
                self._rest(sweep, time.monotonic() - started)

    def _save(self, ledger: Ledger, cursor: int) -> None:
        ledger.save_cursor(self._cursor, cursor)
        ledger.report(max(clock.now() - cursor, 0) / clock.SECOND)

    def _go_on(self, sweep: _Sweep, sink: Sink, ledger: Ledger, stop: Event, until: float) -> None:
        """Sweep until the next poll is due, but for one page at least. A whole sweep's place survives a restart."""
        started, place = time.monotonic(), f"{self._cursor} sweep"
        if started < sweep.due or stop.is_set():
            return
        resumed = ledger.cursor(place) if sweep.reach is None else clock.now() - sweep.reach
        pages = sweep.pages or self._pages(_spelled(resumed - clock.DAY) if resumed else None)
        sweep.pages = None  # so that it starts again from its place if this fails
        for page, times in pages:
            ingest(page.statements, sink, self.name)
            if time.monotonic() >= until or stop.is_set():
                sweep.pages, sweep.worked = pages, sweep.worked + time.monotonic() - started
                if sweep.reach is None and (reached := _reached(page, times)):
                    ledger.save_cursor(place, reached)
                return
        if sweep.reach is None and resumed:
            ledger.save_cursor(place, 0)
        self._rest(sweep, sweep.worked + time.monotonic() - started)

    def _rest(self, sweep: _Sweep, worked: float) -> None:
        sweep.due = time.monotonic() + max(SWEEP_REST_POLLS * self._interval, SWEEP_REST_FACTOR * worked)
        sweep.worked = 0

    def _pages(self, since: str | None) -> Iterator[tuple[Page, list[_Times]]]:
        """Every page from then on.

        Ralph's `more` skips statements, since it sorts by time but continues by an id that holds only whole seconds.
        So it is asked afresh from a timestamp on the page, spelled as it was (it compares them as text). Its `more` is
        sound among equal timestamps, and is followed only through a run of those that is longer than a page.
        """
        page, tie, link = self._client.since(since), None, ""
        while True:
            times = list(map(_times, page.statements))
            yield page, times
            stamps = [entry.timestamp for entry in times if _FIT_FOR_SINCE.fullmatch(str(entry.timestamp))]
            is_lossy = page.consistent_through is None and "search_after=" in page.more and stamps
            restart = None
            if tie is not None and not (is_lossy and stamps[-1] == tie):
                restart, tie = tie, None
            elif is_lossy:
                restart = _before_last_moment(stamps)
                tie = None if restart else stamps[-1]
            if restart and restart != since:
                page, since, link = self._client.since(restart), restart, ""
            elif not page.more:
                return
            elif page.more == link and not page.statements:
                raise SourceError("the LRS's `more` link leads back to itself", "See the LRS's log.")
            else:
                page, link = self._client.more(page.more), page.more


def _before_last_moment(stamps: list[str]) -> str | None:
    """The page may end part of the way through a moment. Some of Ralph's databases tell only milliseconds apart."""
    earlier = [stamp for stamp in reversed(stamps) if stamp != stamps[-1]]
    last = instant(stamps[-1])
    return next((stamp for stamp in earlier if instant(stamp) != last), earlier[0] if earlier else None)


def _reached(page: Page, times: list[_Times]) -> int | None:
    """A time up to which the pages so far hold everything, whichever of its two times the LRS sorts by."""
    if not times:
        return None
    names = ("stored",) if page.consistent_through else ("stored", "timestamp")
    moments = [instant(getattr(entry, name)) for entry in (times[0], times[-1]) for name in names]
    return min(filter(None, moments), default=None)


def _times(piece: Piece) -> _Times:
    try:
        return msgspec.json.decode(piece, type=_Times)
    except UNREADABLE:
        return _Times()


def _spelled(moment: int) -> str:
    return clock.from_ms(moment).isoformat(timespec="milliseconds").replace("+00:00", "Z")
