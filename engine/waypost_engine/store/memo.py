"""What a writing process remembers of each course, so that the usual batch looks up no learner and no resource."""

from collections import OrderedDict
from dataclasses import dataclass, field
from threading import Lock
from typing import NamedTuple

Name = tuple[str, str]
"""A resource's IRI, and a part of it or ""."""

_MOST_ENTRIES = 200_000


class Known(NamedTuple):
    """A row of the resources table."""

    iri: str
    part: str
    id: int
    version: int
    anonymous: int
    type: str
    title: str
    type_time: int
    title_time: int


@dataclass
class Memo:
    """It holds committed rows only, and is used only while the course's row is locked."""

    members: dict[str, int] = field(default_factory=dict)  # those of whom nothing is refused
    resources: dict[Name, Known] = field(default_factory=dict)  # their times may be behind


class Memos:
    """A memo lasts until its course is next `described` or `purged`. The least recently used go first."""

    def __init__(self) -> None:
        self._memos: OrderedDict[int, tuple[tuple[int, int], Memo, int]] = OrderedDict()
        self._entries = 0
        self._lock = Lock()

    def of(self, course: int, described: int, purged: int) -> Memo:
        with self._lock:
            stamp, memo, size = self._memos.pop(course, (None, Memo(), 0))
            self._entries -= size
            if stamp != (described, purged):
                memo = Memo()
            while self._memos and self._entries > _MOST_ENTRIES:
                self._entries -= self._memos.popitem(last=False)[1][2]
            size = 1 + len(memo.members) + len(memo.resources)
            self._memos[course] = ((described, purged), memo, size)
            self._entries += size
            return memo
