"""What became of the recommendations that learners saw."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from waypost_engine.arrays import Ints
from waypost_engine.events import before, flatten, is_visit
from waypost_engine.reporting.cohort import WEEK, Cohort
from waypost_engine.store.types import Impression
from waypost_schemas.clock import DAY, to_ms

WEEKS = 4
FOLLOWED_WITHIN = DAY


class Uptake(NamedTuple):
    """A resource counts once for each learner and reason, however often it was shown."""

    reason_code: str
    seen: int
    followed: int
    dismissed: int
    known: int


def since(cohort: Cohort) -> int:
    return cohort.at - WEEKS * WEEK


def uptake(cohort: Cohort, impressions: Iterable[Impression]) -> list[Uptake]:
    """By reason, the most seen first."""
    seen, followed = _seen_and_followed(cohort, impressions)
    hidden = Counter(
        (opinion.reason_code, opinion.hidden)
        for key, settings in cohort.state.monitor.settings.items()
        if key in cohort.standings
        for opinion in settings.opinions.values()
        if opinion.hidden and since(cohort) <= to_ms(opinion.at) <= cohort.at
    )
    reasons = sorted({*seen, *(reason for reason, _ in hidden)}, key=lambda reason: (-seen[reason], reason))
    return [Uptake(r, seen[r], followed[r], hidden[r, "dismissed"], hidden[r, "known"]) for r in reasons]


def _seen_and_followed(cohort: Cohort, impressions: Iterable[Impression]) -> tuple[Counter[str], Counter[str]]:
    """A visit follows the latest showing of its resource to its learner, if that was within a day."""
    start, index, width = since(cohort), cohort.domain.index, len(cohort.domain)
    lines = {key: cohort.timeline(key) for key in cohort.standings}
    learners, owners, recent = flatten({key: line[len(before(line, start)) :] for key, line in lines.items()})
    rows, reasons = {key: row * width for row, key in enumerate(learners)}, dict[str, int]()
    kept = [
        (rows[one.learner] + index[one.resource], one.time - start, reasons.setdefault(one.reason_code, len(reasons)))
        for one in impressions
        if start <= one.time <= cohort.at and one.learner in rows and one.resource in index
    ]
    names = list(reasons)
    pairs, times, reason = np.array(kept, np.int64).reshape(-1, 3).T
    span = 2 * WEEKS * WEEK  # keeps one pair's moments well clear of the next pair's
    order = np.lexsort((np.array(names)[reason], pairs * span + times))
    moments, offers = (pairs * span + times)[order], (pairs * len(names) + reason)[order]

    visited = ((owners.astype(np.int64) * width + recent["resource"]) * span + recent["time"] - start)[is_visit(recent)]
    latest = np.searchsorted(moments, visited, side="right") - 1
    latest, visited = latest[latest >= 0], visited[latest >= 0]

    def by_reason(these: Ints) -> Counter[str]:
        return Counter(names[offer % len(names)] for offer in set(these.tolist()))

    return by_reason(offers), by_reason(offers[latest[visited - moments[latest] <= FOLLOWED_WITHIN]])
