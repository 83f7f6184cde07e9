import random

import pytest

from tests.classroom import IDS, NAMES, START, advice, agent, iso, names
from waypost_schemas.clock import DAY
from waypost_schemas.errors import Invalid
from waypost_schemas.reasons import WORDING


def test_a_course_with_no_history_starts_at_the_beginning(room):
    assert names(room.ask(1).next)[0] == "cells"
    room.view(1, "cells")
    assert names(room.ask(1).next)[0] == "light"
    assert "cells" not in names(room.ask(1).next)


@pytest.mark.parametrize("seed", range(12))
def test_nothing_ruled_out_is_returned_or_named(room, seed):
    chance, everything = random.Random(seed), list(IDS)
    for learner in range(7):
        room.view(learner, *chance.sample(everything, 3))
        room.attempt(learner, chance.choice(["bioquiz", "chemquiz"]), 0.1)
    removed, excluded, locked, pinned = chance.sample(everything, 4)
    candidates = chance.sample(everything, 6)
    room.declare(without=[removed])
    room.control("rule", resource=excluded, effect="exclude")
    for name in (pinned, removed, locked):
        room.control("rule", resource=name, effect="pin")
    if locked != "essay" and removed != "essay":
        room.control("prerequisites", resource=locked, requires=["essay"])
    else:
        locked = removed
    for learner in range(8):
        lists = room.ask(learner, candidates=candidates)
        shown = names(lists.next + lists.review)
        assert len(shown) == len(set(shown))
        assert set(shown) <= set(candidates) - {removed, excluded, locked}
        for item in lists.next + lists.review:
            assert item.reason == WORDING[item.reason_code].format_map(item.reason_params)
            if "title" in item.reason_params:
                assert NAMES[item.reason_params["resource"]] in set(candidates) - {removed}


def test_no_candidates_means_nothing_and_the_current_page_is_left_out(room):
    assert room.ask(1, candidates=[]).next == []
    assert "cells" not in names(room.ask(1, current="cells").next)


def test_what_has_not_opened_yet_or_is_anonymous_is_left_out(room):
    room.declare(changes={"cells": {"opens": iso(START + DAY)}, "forum": {"anonymous": True}})
    assert set(names(room.ask(1).next)) == set(IDS) - {"cells", "forum"}


def test_a_prerequisite_that_is_graded_needs_a_pass(room):
    room.declare(changes={"acids": {"prerequisites": [IDS["bioquiz"]]}})
    assert ("bioquiz", "unlocks") in advice(room.ask(1).next)
    room.attempt(1, "bioquiz", 0.2)
    assert "acids" not in names(room.ask(1).next)
    room.attempt(1, "bioquiz", 0.8)
    assert "acids" in names(room.ask(1).next)
    with pytest.raises(Invalid, match="circle"):
        room.control("prerequisites", resource="bioquiz", requires=["acids"])


def test_a_pin_leads_until_it_is_visited(room):
    room.view(1, "forum")
    room.control("rule", resource="forum", effect="pin")
    assert advice(room.ask(1).review) == [("forum", "pinned")]
    assert advice(room.ask(2).next)[0] == ("forum", "pinned")
    room.view(1, "forum")
    assert room.ask(1).review == []
    assert room.control("rule", resource="forum", effect=None).rules == []


def test_a_rule_for_one_group_leaves_the_others_alone(room):
    room.declare(members=[{"learner": agent(1), "groups": ["7"]}, {"learner": agent(2)}])
    room.control("rule", resource="cells", effect="exclude", lms_group="7")
    assert "cells" not in names(room.ask(1).next)
    assert "cells" in names(room.ask(2).next)


def test_pausing(room):
    room.control("mode", mode="paused")
    assert (room.ask(1).paused, room.ask(1).next) == (True, [])
    room.control("mode", mode="on")
    assert room.ask(1).next


@pytest.mark.parametrize("kind", ["dismissed", "known"])
def test_feedback_hides_an_item_for_that_learner_until_undone(room, kind):
    before = names(room.ask(1).next)
    room.feedback(1, "cells", kind)
    assert "cells" not in names(room.ask(1).next)
    assert names(room.ask(2).next) == before
    assert [opinion.hidden for opinion in room.profile(1).feedback] == [kind]
    room.feedback(1, "cells", kind, undo=True)
    assert names(room.ask(1).next) == before


def test_a_later_mistake_overrules_i_know_this(room):
    room.feedback(1, "cells", "known")
    room.attempt(1, "bioquiz", 0, q1=False)
    assert names(room.ask(1).review) == ["cells", "bioquiz"]
    room.feedback(1, "cells", "known")
    review = room.ask(1).review
    assert names(review) == ["bioquiz"]
    assert "Cell" not in review[0].reason


def test_a_rating_is_shown_back_and_opens_nothing(room):
    room.view(1, "cells")
    room.feedback(1, "light", "rating", rating=4)
    assert room.ask(1).ratings == {IDS["light"]: 4}
    with pytest.raises(Invalid, match="rating"):
        room.feedback(1, "light", "rating")


def test_corrections_change_the_list_at_once(room):
    before = names(room.ask(1).next)
    room.correct(1, "preference", "forum", 1.0)
    assert ("forum", "chosen_type") in advice(room.ask(1).next)[:3]
    room.correct(1, "preference", "forum", None)
    assert names(room.ask(1).next) == before
    room.correct(1, "habit", "social", 1.0)
    assert names(room.ask(1).next).index("forum") < before.index("forum")
    with pytest.raises(Invalid, match="habits are"):
        room.correct(1, "habit", "visual", 1.0)


def test_an_anonymous_prerequisite_holds_nothing_up(room):
    room.declare(changes={"forum": {"anonymous": True}, "cells": {"prerequisites": [IDS["forum"]]}})
    assert "cells" in names(room.ask(1).next)
