"""Every reason is true, by a plain recount of the class's history."""

from collections import Counter

import numpy as np
import pytest

from tests.engine.application.ranking.courses import START, ask, class_following, course, path, views
from waypost_engine.application.ranking import EarlierRun, Ranker, RankerModel
from waypost_engine.domain import Run
from waypost_engine.events import EMPTY
from waypost_engine.learner.analysis import ClassAnalysis, PathIndex, Pattern
from waypost_engine.learner.analysis.model import Rule
from waypost_schemas.clock import DAY, HOUR, from_ms

SIZE, AT = 24, START + 24 * DAY
ABOUT_OTHERS = {"trending", "popular", "often_follows", "similar_learners", "rated_well", "group_path", "success_path"}
TOPICS = ["algebra", "botany", "chemistry", "drama", "ecology", "french", "geology", "history"]


def mixed_class(random, learners):
    fields = {
        r: {"title": f"{TOPICS[r % 8]} {r}", "section": str(r // 6), "type": "quiz" if r % 5 == 4 else "page"}
        for r in range(SIZE)
    }
    fields[22]["due"], fields[23]["due"] = from_ms(AT + 3 * HOUR), from_ms(AT + 60 * HOUR)
    routes, timelines = [random.permutation(SIZE), np.arange(SIZE)], {}
    for n in range(learners):
        route = routes[n % 2][: random.integers(1, 20)]
        route = route[random.random(len(route)) < 0.85]
        times = START + np.cumsum(random.choice([0, HOUR, DAY], len(route))) + random.integers(18) * DAY
        timelines[f"learner {n}"] = views(*zip(times, route, strict=True))
    return Run(course(SIZE, fields), timelines)


def is_true(reason, resource, domain, mine, others, nameable):
    """`mine` and each of `others` map a resource to when it was first opened."""
    openers = [firsts for firsts in others if resource in firsts]
    named = domain.index.get(reason.params.get("resource"))
    if named is not None and not (nameable[named] and named in mine and reason.params["title"] == domain.titles[named]):
        return False
    if reason.code in ABOUT_OTHERS and len(openers) < 5:
        return False

    def followed(firsts):
        later = sorted({time for time in firsts.values() if time > firsts.get(named, np.inf)})
        return firsts[resource] in later[:3]

    kinds = Counter(domain.resources[r].type for r in mine)
    began_here = sum(firsts[resource] == min(firsts.values()) for firsts in openers)
    return {
        "trending": lambda: sum(firsts[resource] >= AT - 7 * DAY for firsts in openers) >= 5,
        "popular": lambda: len(openers) >= min(30, sum(map(bool, others)) / 4),
        "often_follows": lambda: sum(map(followed, openers)) >= max(5, sum(named in firsts for firsts in others) / 5),
        "similar_learners": lambda: sum(bool(firsts.keys() & mine.keys()) for firsts in openers) >= 5,
        "rated_well": lambda: bool(mine),
        "next_in_order": lambda: named < resource and not nameable[named + 1 : resource].any(),
        "same_section": lambda: named // 6 == resource // 6,
        "similar_topic": lambda: named % 8 == resource % 8,
        "preferred_type": lambda: kinds[domain.resources[resource].type] == max(kinds.values()),
        "start_here": lambda: not mine and (not nameable[:resource].any() or began_here >= 5),
        "due_today": lambda: resource == 22,
        "due_soon": lambda: (resource, reason.params) == (23, {"days": 3}),
        "not_opened": lambda: resource not in mine,
    }[reason.code]()


def reasons_given(seed, learners):
    random = np.random.default_rng(seed)
    run = mixed_class(random, learners)
    ranker = Ranker(run.domain, run.timelines)
    firsts = {key: dict(line[["resource", "time"]][::-1].tolist()) for key, line in run.timelines.items()}
    for key in [*list(run.timelines)[:12], "stranger"]:
        order, ranking = ask(ranker, run.domain, run.timelines.get(key, EMPTY), AT, key)
        others, nameable = [each for other, each in firsts.items() if other != key], random.random(SIZE) < 0.8
        for resource in order:
            reason = ranking.reason(resource, nameable)
            assert is_true(reason, resource, run.domain, firsts.get(key, {}), others, nameable), (key, resource, reason)
            yield reason.code


def test_every_reason_is_true_and_most_kinds_are_given():
    codes = {code for seed, learners in enumerate([6, 10, 25, 60, 150]) for code in reasons_given(seed, learners)}
    assert codes >= {"trending", "popular", "often_follows", "similar_learners", "next_in_order", "same_section"}
    assert codes >= {"similar_topic", "preferred_type", "start_here", "due_today", "due_soon", "not_opened"}


@pytest.mark.parametrize(("others", "spoken_of"), [(4, False), (5, True)])
def test_it_takes_five_others_to_speak_of_them(others, spoken_of):
    domain, mine = course(12), path([7])
    ranker = Ranker(domain, class_following([7, 3], others) | {"me": mine})
    reason = ask(ranker, domain, mine)[1].reason(3, np.ones(12, bool))
    assert (reason.code in ABOUT_OTHERS) == spoken_of


def test_a_pattern_of_those_who_do_well_beats_a_commoner_one():
    domain, mine = course(12), path([5], START + DAY - HOUR)
    timelines = class_following([5, 2], 12, "common") | class_following([5, 9], 8, "strong") | {"me": mine}

    def rule(goal, learners, merit):
        steps = (domain.ids[5],), (domain.ids[goal],)
        return Rule(Pattern(None, steps, learners, learners / 20, merit, merit > 0), learners / 20)

    analysis = ClassAnalysis(domain, timelines, None)
    analysis.paths = PathIndex(domain, [rule(2, 12, -0.8), rule(9, 8, 0.8)])
    unaware = Ranker(domain, timelines, RankerModel(without=frozenset({"pattern"})), analysis)
    assert ask(unaware, domain, mine)[0][:2] == [2, 9]

    ranker = Ranker(domain, timelines, None, analysis)
    order, ranking = ask(ranker, domain, mine)
    assert order[:2] == [9, 2]
    assert ranking.reason(9, np.ones(12, bool)).code == "success_path"
    assert ranking.reason(9, np.arange(12) != 5).code != "success_path"
    for n in range(4):
        ranker.refold(f"strong {n}", EMPTY)
    assert ask(ranker, domain, mine)[1].reason(9, np.ones(12, bool)).code not in ABOUT_OTHERS


def test_the_ratings_of_trusted_learners_lift_a_resource():
    domain, mine = course(12), path([0, 1, 1, 1, 2])
    liked = class_following([0, 1, 1, 1, 2, 9, 6, 9, 9], 6, step=DAY)
    timelines, at = liked | {"me": mine}, START + 60 * DAY
    scores = [
        Ranker(domain, timelines, RankerModel(without=frozenset(without))).rank("me", mine, at, np.array([9, 6])).scores
        for without in ((), {"trust"})
    ]
    gain = scores[0] - scores[1]
    assert gain[0] > max(gain[1], 0)


@pytest.mark.parametrize(("raters", "told"), [(4, False), (6, True)])
def test_five_trusted_learners_who_rate_it_well_are_a_reason(raters, told):
    """They are too few of the class for it to be popular, and the learner has opened too little to be like them."""
    domain, mine = course(12), path([0, 1, 1, 1], step=DAY)
    timelines = class_following([9, 9, 9, 9, 0, 1, 1, 1], raters, step=DAY) | class_following([5], 30, "other")
    ranking = ask(Ranker(domain, timelines | {"me": mine}), domain, mine, START + 60 * DAY)[1]
    assert (ranking.reason(9, np.ones(12, bool)).code == "rated_well") == told


@pytest.mark.parametrize(("group", "opened", "told"), [(1, 10, True), (1, 9, False), (2, 10, False), (None, 10, False)])
def test_a_groups_pattern_is_a_reason_for_its_members_once_their_habits_show(group, opened, told):
    domain, mine = course(30), path(range(10 - opened, 10))
    timelines = class_following([9, 20], 6) | class_following([*range(10), 15], 40, "other") | {"me": mine}
    analysis, steps = ClassAnalysis(domain, timelines, None), ((domain.ids[9],), (domain.ids[20],))
    analysis.paths = PathIndex(domain, [Rule(Pattern(of, steps, 6, 0.9, None, False), 0.9) for of in (1, None)])
    analysis.group_of = lambda *_: group
    ranking = ask(Ranker(domain, timelines, None, analysis), domain, mine, START + 60 * DAY)[1]
    assert (ranking.reason(20, np.ones(30, bool)).code == "group_path") == told


def test_one_resource_alone_is_the_place_to_start():
    domain = course(12)
    for timelines, start in (({}, 0), (class_following([7, 3], 5), 7)):
        order, ranking = ask(Ranker(domain, timelines), domain)
        assert [r for r in order if ranking.reason(r, np.ones(12, bool)).code == "start_here"] == [start] == order[:1]


def test_an_earlier_run_is_a_reason():
    domain = course(12)
    model = RankerModel(earlier=EarlierRun.of(Run(domain, class_following([8], 5))))
    _, ranking = ask(Ranker(domain, {}, model), domain)
    assert [ranking.reason(r, np.ones(12, bool)).code for r in (8, 9)] == ["earlier_run", "not_opened"]
