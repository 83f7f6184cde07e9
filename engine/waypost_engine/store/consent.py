"""Whose records a course may take: what learners have agreed to, and what they have had erased."""

import math
from collections.abc import Iterable

from waypost_engine.store import tables
from waypost_engine.store.tables import EVERYWHERE
from waypost_engine.store.transaction import Transaction


class Wishes:
    """What some learners, named by their fingerprints, have asked for."""

    def __init__(self, tx: Transaction, persons: Iterable[bytes]) -> None:
        keys = {(person,) for person in persons}
        self._given: dict[bytes, int] = dict(tx.lookup(tables.consents, "person, given", "person", keys))
        self._erasures: dict[bytes, list[tuple[bytes, int]]] = {}
        for person, scope, until in tx.lookup(tables.erasures, "person, scope, until", "person", keys):
            self._erasures.setdefault(person, []).append((scope, until))

    def consents(self, person: bytes, opt_in: int) -> bool:
        return bool(self._given.get(person, not opt_in))

    def erased_until(self, person: bytes, course: bytes | None) -> float | None:
        """The latest time erased from the course with this fingerprint, or from any course."""
        marks = self._erasures.get(person, ())
        return max((until for scope, until in marks if course is None or scope in (EVERYWHERE, course)), default=None)

    def refused_until(self, person: bytes, course: bytes | None, opt_in: int) -> float | None:
        """The time up to which their records are refused, if any are: for ever, without consent."""
        return self.erased_until(person, course) if self.consents(person, opt_in) else math.inf


def refuses(until: float | None, time: int, timeless: bool = False) -> bool:
    """A timeless statement could be a replay of what was erased, so any erasure refuses it."""
    return until is not None and (timeless or time <= until)
