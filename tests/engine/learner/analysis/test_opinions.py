import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_equal

from tests.engine.learner.analysis.classes import timeline
from waypost_engine.learner.analysis import Opinions, opinions, preference, ratings
from waypost_schemas.record import Action

SECOND = 1 / 86_400


def said(*stars):
    return timeline(*((0, resource, Action.RATED, (star - 1) / 4) for resource, star in enumerate(stars) if star))


def test_preference_counts_each_kind_of_use_and_reloads_once():
    reloads = [(n * SECOND, 0) for n in range(10)]
    line = timeline(*reloads, (1, 1), (2, 1), (2, 1, Action.SELECTED), (3, 2, Action.COMPLETED), (3, -1))
    assert preference(line, 4).tolist() == [0.5, 2, 1, 0]
    line["duration"][0] = 600
    assert preference(line, 4).tolist() == [1.5, 2, 0.5, 0]


def test_what_a_learner_says_beats_their_mark_which_beats_their_use():
    marks = [(1, 1, Action.SCORED, 0.1), (2, 1, Action.SCORED, 0.75), (1, 2, Action.SCORED, 0.9)]
    torn = [(3, 3, Action.RATED, 0), (4, 3, Action.RATED, 1)]
    assert ratings(timeline((0, 0), *marks, (3, 2, Action.RATED, 0.25), *torn), 5).tolist() == [5, 4, 2, 0, 0]


def test_neighbours_count_by_how_well_they_have_agreed_and_the_learner_not_at_all():
    lines = {"me": said(5, 1, 0, 3), "twin": said(5, 1, 5), "half": said(5, 5, 1), "opposite": said(1, 5, 1)}
    trusted = Opinions(4, lines).predict("me", lines["me"])
    assert trusted.rating[2] == pytest.approx((2 / 7 * 5 + 1 / 7 * 1) / (3 / 7))
    assert np.isnan(trusted.rating[3])
    assert (trusted.raters.tolist(), trusted.weight.tolist()) == ([2, 2, 2, 0], [1, 1, 1, 0])


@given(st.lists(st.tuples(st.sampled_from("abcdefgh"), st.lists(st.integers(0, 5), max_size=4)), max_size=25))
def test_any_history_of_changes_equals_a_rebuild(changes):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(opinions, "NEIGHBOURS", 2)
        patch.setattr(opinions, "PANEL_CELLS", 5 * 4)
        live, lines, mine = Opinions(4), {}, said(3, 3)
        for learner, stars in changes:
            lines[learner] = said(*stars)
            live.refold(learner, lines[learner])
            assert_equal(live.predict("a", mine), Opinions(4, dict(reversed(lines.items()))).predict("a", mine))
