"""The order that learners get, with the default weights."""

import numpy as np
import pytest

from tests.engine.application.ranking.courses import START, ask, best_first, class_following, course, path, random_run
from waypost_engine.application.ranking import SIGNALS, EarlierRun, Ranker, RankerModel
from waypost_engine.application.ranking.hints import GUESSES
from waypost_engine.application.ranking.model import default
from waypost_engine.application.ranking.signals import Signals
from waypost_engine.application.ranking.state import ClassState, History
from waypost_engine.arrays import Packed
from waypost_engine.domain import Run
from waypost_engine.events import EMPTY
from waypost_schemas.clock import DAY, HOUR, MINUTE, from_ms


def test_the_default_weights_are_for_todays_signals():
    reading = Signals(course(3), ClassState(3, {})).read(-1, History.of(EMPTY, 3), START)
    assert (reading.feature_names, reading.context_names) == (default().features, default().contexts)
    names = [*default().features, *default().contexts, *GUESSES]
    assert {name.partition(".")[0] for name in names} == set(SIGNALS)


def test_a_course_with_no_history_is_in_course_order():
    assert best_first(course(30), {}) == list(range(30))


def test_the_only_learner_goes_on_from_where_they_are():
    assert best_first(course(30), {}, path([10]), START + MINUTE)[:3] == [11, 12, 13]
    assert best_first(course(30), {}, path(range(8)), START + 9 * MINUTE)[:2] == [8, 9]


def test_a_newcomer_starts_where_the_class_did():
    assert best_first(course(30), class_following([17, 4, 22, 9], 8))[0] == 17


def test_a_newcomer_starts_there_too_when_the_class_has_only_just_rushed_through():
    timelines = {f"peer {n}": path([0, 1, 2, 5], START + n * 3000, 500) for n in range(9)}
    assert best_first(course(8), timelines, at=START + MINUTE)[0] == 0


def test_a_class_of_five_shows_the_way_against_course_order():
    mine = path([17, 4], START + DAY - 2 * HOUR, HOUR)
    assert best_first(course(30), class_following([17, 4, 22, 9], 4), mine)[:2] == [22, 9]


def test_what_the_class_opens_today_beats_what_it_opened_a_month_ago():
    today = START + 30 * DAY
    timelines = {f"peer {n}": np.concatenate([path([0, 10]), path([20], today + n * MINUTE)]) for n in range(12)}
    assert best_first(course(30), timelines, path([0]), today + HOUR)[:2] == [20, 10]


def test_a_new_resource_after_the_latest_is_the_first_of_those_nobody_has_opened():
    timelines = class_following(range(10, 16), 20, step=3 * DAY)
    assert best_first(course(30), timelines, path(range(10, 16), step=3 * DAY), START + 18 * DAY)[0] == 16


def test_a_due_date_lifts_a_resource_and_a_later_opening_date_lowers_one():
    timelines, at = class_following(range(6), 10), START + DAY
    plain = best_first(course(20), timelines, path(range(6)))
    dated = course(20, {12: {"due": from_ms(at + HOUR)}, 6: {"opens": from_ms(at + 9 * DAY)}})
    order = best_first(dated, timelines, path(range(6)))
    assert order.index(12) < plain.index(12)
    assert order.index(6) > plain.index(6)


@pytest.mark.parametrize("link", ["copied_from", "title"])
def test_a_new_run_starts_as_the_earlier_one_did(link):
    words = "ant bee cow dog eel fox gnu hen".split()  # noqa: SIM905
    old = course(8, {index: {"title": word} for index, word in enumerate(words)})
    values = old.ids if link == "copied_from" else words
    new = course(8, {index: {link: value} for index, value in enumerate(values)}, prefix="copy")
    earlier = EarlierRun.of(Run(old, class_following([6, 2, 5], 9)))
    assert best_first(new, {}, model=RankerModel(earlier=earlier))[:3] == [6, 2, 5]


def test_an_earlier_run_keeps_nothing_of_fewer_than_five():
    earlier = EarlierRun.of(Run(course(8), class_following([6, 2, 5], 4)))
    assert not earlier.shares.array().any()
    assert not earlier.places.array().any()


def test_a_score_does_not_depend_on_the_other_candidates():
    run = random_run(np.random.default_rng(0), 20, 30)
    ranker = Ranker(run.domain, run.timelines)
    every, some = (ranker.rank("me", EMPTY, START + 20 * DAY, np.arange(30)[::step]).scores for step in (1, 7))
    np.testing.assert_allclose(some, every[::7], atol=1e-4)


@pytest.mark.parametrize("size", [0, 1, 2, 64, 65])
@pytest.mark.parametrize("at", [0, START + 10 * DAY, 253_402_300_799_000])
def test_any_size_and_any_clock_give_finite_scores_and_a_reason(size, at):
    run = random_run(np.random.default_rng(size), 8, size)
    ranker = Ranker(run.domain, run.timelines)
    for timeline in (EMPTY, run.timelines["learner 0"], path(range(size))):
        order, ranking = ask(ranker, run.domain, timeline, at)
        assert len(ranking.scores) == len(order)
        assert all(ranking.reason(resource, np.ones(size, bool)).text for resource in order)


def test_weights_from_another_default_are_ignored():
    run = random_run(np.random.default_rng(0), 20, 30)
    stale = RankerModel(Packed.of(np.ones(7, np.float32)), basis="another")
    assert best_first(run.domain, run.timelines, model=stale) == best_first(run.domain, run.timelines)
