import pytest

from waypost_engine.events import new_events
from waypost_engine.monitor.closing import last_at_work
from waypost_schemas.clock import DAY
from waypost_schemas.record import Action


def seen_on(day):
    """A visit on that day, and a grade much later."""
    events = new_events(2)
    events["time"], events["action"] = [day * DAY, 900 * DAY], [Action.VIEWED, Action.SCORED]
    return events


@pytest.mark.parametrize(
    ("last_seen", "expected"),
    [
        ([3, 20, 47, 48, 49, 50, 50], 50),  # under way, with two who left
        ([96, 97, 98, 99, 100, 100, 130, 210], 100),  # over, with two who looked in later
        (range(0, 300, 10), 290),  # self-paced
        ([5], 5),
    ],
)
def test_stragglers_do_not_count(last_seen, expected):
    assert last_at_work({str(n): seen_on(day) for n, day in enumerate(last_seen)}) == expected * DAY


def test_a_class_that_has_only_been_graded_was_never_at_work():
    assert last_at_work({"a": seen_on(1)[1:]}) is None
