"""When a class was last at work. A log runs on for months after the term, with a visit here and there."""

import numpy as np

from waypost_engine.events import Timeline, Timelines, is_activity
from waypost_schemas.clock import DAY

_WINDOW = 7 * DAY
_QUORUM = 0.5


def last_at_work(timelines: Timelines) -> int | None:
    """The latest visit that is not a straggler's; None if nobody has come.

    Most of a class is last seen in one week: this one while the course runs, and afterwards its last.
    A visit is a straggler's if far fewer were last seen in the week up to it.
    """
    last_seen = np.sort([time for time in map(_last_seen, timelines.values()) if time is not None])
    if not len(last_seen):
        return None
    that_week = np.arange(1, len(last_seen) + 1) - np.searchsorted(last_seen, last_seen - _WINDOW, side="right")
    return int(last_seen[that_week >= _QUORUM * that_week.max()][-1])


def _last_seen(timeline: Timeline) -> int | None:
    for events in (timeline[-1:], timeline):
        if len(times := events["time"][is_activity(events)]):
            return int(times[-1])
    return None
