"""A report on part of a class, as separate groups ask for, counts that part alone."""

import re
from statistics import fmean

import msgspec
import pytest

from tests.classroom import COURSE, IDS, agent, iso
from tests.reading import TABS, Teacher
from waypost_schemas.agent import learner_key
from waypost_schemas.clock import DAY, now
from waypost_schemas.errors import NotFound
from waypost_schemas.recommendation import Impressions


@pytest.fixture
def whole(simulated):
    at = now()
    return Teacher(simulated.engine, lambda: at, simulated.course)


@pytest.fixture
def part(whole, simulated):
    own = [msgspec.to_builtins(entry.learner) for entry in whole.data().learners[::2]]
    return Teacher(simulated.engine, whole.clock, simulated.course, learners=own)


def test_no_page_or_sheet_names_anyone_else(whole, part):
    own = {entry.learner.account.name for entry in part.data().learners}
    assert len(own) == 45
    for tab in TABS:
        assert set(re.findall(r"Student \d+", part.page(tab).html)) <= own
    assert {line["Learner"] for line in part.sheet("learners")} == own
    with pytest.raises(NotFound):
        part.page("learner", learner=msgspec.to_builtins(whole.data().learners[1].learner))


def test_groups_and_paths_are_counted_afresh(whole, part, simulated):
    report, marks = part.data(), {line["Learner"]: line["Average mark (%)"] for line in whole.sheet("learners")}
    assert len(report.clusters) >= 2
    for cluster in report.clusters:
        members = [entry.learner.account.name for entry in report.learners if entry.cluster == cluster.id]
        assert cluster.size == len(members)
        assert 100 * cluster.score == pytest.approx(fmean(int(marks[name]) for name in members if marks[name]), abs=0.5)
    with simulated.engine.course("default", simulated.course) as state:
        opened = {
            key: [state.domain.ids[r] for r in dict.fromkeys(timeline["resource"].tolist())]
            for key, timeline in state.timelines.items()
        }
    of_class = {(p.cluster, str(p.steps)): p.learners for p in whole.data().patterns}
    assert len(report.patterns) > 3
    for pattern in report.patterns:
        among = [learner_key(e.learner) for e in report.learners if pattern.cluster in (None, e.cluster)]
        could = sum({iri for step in pattern.steps for iri in step} <= set(opened.get(key, ())) for key in among)
        assert pattern.learners <= min(could, of_class[pattern.cluster, str(pattern.steps)])
        assert pattern.support == pattern.learners / len(among)


def test_the_map_draws_each_learner_who_came_once_and_tells_groups_apart_by_shape(part):
    drawn, report = part.view("groups").sections[0].map, part.data()
    assert sum(series.d.count("M") for series in drawn.series) == sum(e.last_seen is not None for e in report.learners)
    assert len({re.search("l[^z]*", series.d)[0] for series in drawn.series}) == len(drawn.series) > 1
    assert all(24 < dot.x < 519 and 1 < dot.y < 375 for dot in drawn.people)


def test_who_moved_is_who_was_in_another_group_a_week_ago(whole):
    then = {entry.learner: entry.cluster for entry in whole.data(at=iso(whole.clock() - 7 * DAY)).learners}
    moves = [(then[e.learner], e.cluster, e.learner.account.name) for e in whole.data().learners]
    moves = [(old, new, name) for old, new, name in moves if old and new and old != new]
    assert len(whole.page("groups").tables["Who moved this week"]) == len({move[:2] for move in moves}) > 0
    old, new, _ = moves[0]
    listed = whole.page("help", show=f"group{old}to{new}").rows(f"Moved from group {old} to group {new}")
    assert list(listed) == [name for *move, name in moves if move == [old, new]]


def test_a_long_list_is_paged_and_loses_nobody(whole):
    names = [name for start in (0, 50) for name in whole.page("help", start=start).rows("Everyone")]
    assert names == [entry.learner.account.name for entry in whole.data().learners]
    assert "51 to 90 of 90" in whole.page("help", start=50).text


def test_a_path_goes_with_good_results_only_where_the_marks_bear_it_out(whole):
    good = [pattern for pattern in whole.data().patterns if pattern.goes_with_success]
    assert good and all(pattern.score > pattern.others_score and pattern.learners >= 5 for pattern in good)
    assert "This is an association, not a cause" in whole.page("paths").text


def test_what_the_rest_of_the_class_does_changes_no_count(room):
    def work(learner, score):
        shown = [{"learner": agent(learner), "resource": IDS["cells"], "reason_code": "pinned", "at": iso(room.now)}]
        room.engine.note_impressions("default", msgspec.convert({"course": COURSE, "shown": shown}, Impressions))
        room.view(learner, "cells")
        room.attempt(learner, "bioquiz", score, q1=score > 0.5)
        room.feedback(learner, "acids", "dismissed", reason_code="popular")

    def figures():
        counted = [teacher.page(tab).text for tab in ("material", "uptake")] + [teacher.sheet("material")]
        overview = teacher.view()
        return counted, overview.headline[0], overview.headline[-1], overview.sections[-2:]

    at = room.now + DAY
    teacher = Teacher(room.engine, lambda: at, learners=[agent("a1"), agent("a2")])
    work("a1", 0.2)
    work("a2", 0.8)
    before = figures()
    for number in range(5):
        work(f"b{number}", 0.1)
        room.view(f"b{number}", "forum")
    assert figures() == before
    assert Teacher(room.engine, lambda: at).sheet("material") != teacher.sheet("material")
