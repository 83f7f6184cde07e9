"""Whose records a course may take: what learners have agreed to, and what they have had erased."""

import math
from collections.abc import Collection

from waypost_engine.store import tables
from waypost_engine.store.tables import EVERYWHERE
from waypost_engine.store.transaction import Transaction

ALWAYS = math.inf


def without_consent(tx: Transaction, persons: Collection[bytes], opt_in: int) -> set[bytes]:
    said = dict(tx.lookup(tables.consents, "person, given", "person", [(person,) for person in persons]))
    return {person for person in persons if not said.get(person, not opt_in)}


def erased_until(tx: Transaction, persons: Collection[bytes], course: bytes | None) -> dict[bytes, float]:
    """For those erased from the course with this fingerprint (None: from any), the latest time erased."""
    marks: dict[bytes, float] = {}
    for person, scope, until in tx.lookup(tables.erasures, "person, scope, until", "person", [(p,) for p in persons]):
        if course is None or scope in (EVERYWHERE, course):
            marks[person] = max(until, marks.get(person, -ALWAYS))
    return marks


def refused_until(tx: Transaction, persons: Collection[bytes], course: bytes | None, opt_in: int) -> dict[bytes, float]:
    """For those of whom anything is refused, the time up to which it is: ALWAYS, without consent."""
    return erased_until(tx, persons, course) | dict.fromkeys(without_consent(tx, persons, opt_in), ALWAYS)
