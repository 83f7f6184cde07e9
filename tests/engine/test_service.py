import gc
import random
import weakref
from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest

from tests.classroom import COURSE, IDS, SITE, START, Classroom, agent, catalogue, names, statement, void
from tests.reading import TABS, Teacher
from waypost_engine import training
from waypost_engine.model import decode_model
from waypost_engine.reporting import data
from waypost_engine.service import Engine
from waypost_engine.store import Kind, Store
from waypost_schemas.agent import Agent, learner_key
from waypost_schemas.catalogue import Catalogue
from waypost_schemas.clock import DAY, HOUR
from waypost_schemas.errors import Invalid, NotFound

BACKWARDS = ["essay", "forum", "metals", "acids", "light", "cells"]


def another_process(room):
    other = Classroom(room.store, room.tenant)
    other.now = room.now
    return other


def work_backwards(room, learners=range(100, 130)):
    """Each on a day of their own, against the course's order."""
    sent = [
        statement(learner, "experienced", IDS[name], room.now + day * DAY + step * 60_000)
        for day, learner in enumerate(learners)
        for step, name in enumerate(BACKWARDS)
    ]
    room.send(*sent)
    room.now += (len(learners) + 1) * DAY


def key(learner):
    return learner_key(msgspec.convert(agent(learner), Agent))


@pytest.mark.parametrize("declared", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_any_order_of_arrival_ends_as_a_rebuild_does(tmp_path, seed, declared):
    chance = random.Random(seed)
    sent = [
        statement(chance.randrange(9), verb, IDS[name], START + chance.randrange(40) * HOUR, **result)
        for name in chance.choices(list(IDS), k=70)
        for verb, result in [
            ("completed", {"score": {"scaled": chance.random()}}) if "quiz" in name else ("experienced", {})
        ]
    ]
    sent += [void(each) for each in chance.sample(sent, 10)]
    with Store.open(f"sqlite:///{tmp_path}/both.db") as store:
        live, rebuilt = Classroom(store, "live"), Classroom(store, "rebuilt")
        live.now = rebuilt.now = START + 2 * DAY
        if declared:
            live.declare()
            rebuilt.declare()
        rebuilt.send(*sent)
        for each in chance.sample(sent, len(sent)):
            live.send(each)
            live.ask(0)
        for learner in range(10):
            assert live.ask(learner) == rebuilt.ask(learner)
            assert live.profile(learner) == rebuilt.profile(learner)


def test_a_statement_shows_in_another_process_at_once(room):
    other = another_process(room)
    assert "cells" in names(other.ask(1).next)
    room.view(1, "cells")
    assert "cells" not in names(other.ask(1).next)


def test_the_domain_is_learned_from_statements(room):
    bare = Classroom(room.store, "bare")
    bare.view(1, "acids", "cells")
    bare.view(2, "cells")
    assert [(item.id, item.type) for item in bare.ask(2).next] == [(IDS["acids"], "page")]


def test_an_unknown_course_is_its_candidates(room):
    stranger = Classroom(room.store, "stranger")
    assert stranger.ask(1).next == []
    assert names(stranger.ask(1, candidates=["acids", "cells"]).next) == ["acids", "cells"]
    with pytest.raises(NotFound):
        stranger.control("mode", mode="paused")


def test_staff_leave_no_trace(room):
    room.declare(
        members=[{"learner": agent(n), "role": "editingteacher"} for n in range(10, 20)] + [{"learner": agent(1)}]
    )
    before = room.ask(1)
    for teacher in range(10, 20):
        room.view(teacher, "essay")
    assert room.ask(1) == before
    assert training.load_history(room.store, room.ref).current().run().timelines == {}


def test_a_running_server_picks_up_a_new_model_that_names_nobody(room):
    work_backwards(room)
    room.view(1, "essay", "forum", "metals")
    room.ask(1)
    trained = training.train_course(room.store, room.ref)
    with room.engine.course("default", COURSE) as state:
        assert state.model.trained_at == trained.trained_at
    assert names(room.ask(1).next)[0] == "acids"
    assert key(100).encode() not in room.store.documents.get(room.ref, Kind.MODEL)
    assert room.store.courses.stale() == []


@pytest.mark.parametrize("learners", [0, 1, 5])
def test_too_little_data_is_no_error(room, learners):
    for learner in range(learners):
        room.view(learner, "cells", "light")
    training.train_course(room.store, room.ref)
    assert names(room.ask(99).next)[0] == "cells"


def test_training_is_seeded(room):
    work_backwards(room)
    run = training.load_history(room.store, room.ref).current().run()
    assert training.fit_course(run)[0].encode() == training.fit_course(run)[0].encode()


def test_a_failed_training_leaves_the_last_model(room, monkeypatch):
    training.train_course(room.store, room.ref)
    before = room.store.documents.get(room.ref, Kind.MODEL)
    room.view(1, "cells")
    monkeypatch.setattr(training, "fit_mastery", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        training.train_course(room.store, room.ref)
    assert room.store.documents.get(room.ref, Kind.MODEL) == before


def test_a_model_of_another_format_counts_as_none():
    assert decode_model(msgspec.msgpack.encode({"format": 0, "ranker": "anything"})) is None


def test_a_reset_clears_the_work_and_keeps_what_it_taught(room):
    work_backwards(room)
    room.attempt(100, "bioquiz", 0)
    room.reset()
    assert room.ask(100).review == []
    assert len(room.ask(100).next) == len(IDS)
    training.train_course(room.store, room.ref)
    assert names(room.ask(1).next)[0] == "essay"


def test_a_copy_starts_from_the_original_without_its_learners(room):
    work_backwards(room)
    training.train_course(room.store, room.ref)
    copy = f"{SITE}/course/view.php?id=3"
    resources = [each | {"id": each["id"] + "00", "copied_from": each["id"]} for each in catalogue()["resources"]]
    room.engine.put_catalogue(
        "default", msgspec.convert({"course": copy, "resources": resources, "copied_from": COURSE}, Catalogue)
    )
    training.train_course(room.store, room.engine.find("default", copy))
    listed = room.ask(100, course=copy).next
    assert (listed[0].id, len(listed)) == (IDS["essay"] + "00", len(IDS))


def test_opting_out_and_erasure_reach_a_warm_cache(room):
    room.view(1, "cells")
    room.view(2, "cells")
    room.feedback(2, "light", "dismissed")
    assert "cells" not in names(room.ask(1).next)
    room.store.privacy.set_consent("default", key(1), False)
    room.store.privacy.erase("default", key(2), until=room.now)
    assert len(room.ask(1).next) == len(room.ask(2).next) == len(IDS)


def test_a_full_cache_drops_a_course_and_loads_it_again(room):
    other = Classroom(room.store, "other")
    other.engine = room.engine = Engine(room.store, cache_records=1)
    other.declare()
    room.view(1, "cells")
    with room.engine.course("default", COURSE) as first:
        pass
    assert "cells" in names(other.ask(1).next)
    with room.engine.course("default", COURSE) as second:
        assert second is not first
    assert "cells" not in names(room.ask(1).next)


def test_a_catalogue_with_a_repeated_resource_is_refused(room):
    with pytest.raises(Invalid, match="more than once"):
        room.declare(changes={"light": {"id": IDS["cells"]}})


def test_a_catalogue_whose_prerequisites_go_in_a_circle_is_refused(room):
    with pytest.raises(Invalid, match="circle"):
        room.declare(changes={"cells": {"prerequisites": [IDS["light"]]}, "light": {"prerequisites": [IDS["cells"]]}})


def test_without_a_catalogue_candidates_that_nobody_opened_are_offered(room):
    bare = Classroom(room.store, "bare")
    bare.view(1, "cells")
    bare.control("rule", resource="essay", effect="exclude")
    assert names(bare.ask(1, candidates=["cells", "essay", "acids", "light"]).next) == ["acids", "light"]


def test_a_reset_forgets_the_last_class_once(room):
    work_backwards(room)
    training.train_course(room.store, room.ref)
    room.feedback(100, "cells", "known")
    room.reset()
    closed_at = room.now
    room.feedback(100, "light", "known")
    room.now = closed_at - 60_000
    room.reset()
    assert names(room.profile(100).feedback) == ["light"]
    with room.engine.course("default", COURSE) as state:
        assert state.model.classes is None
    room.now = 4_000_000_000_000
    with pytest.raises(Invalid, match="future"):
        room.reset()


def test_a_reset_clears_every_learners_earlier_words_and_marks_without_reading_records(room, monkeypatch):
    for learner in range(3):
        room.feedback(learner, "cells", "known")
    marks = {key(0): b"%d" % room.now, key(1): b"%d" % (room.now + HOUR)}
    room.store.documents.put_each(room.ref, Kind.CONTACTED, marks)
    with monkeypatch.context() as patch:
        patch.delattr(type(room.store.courses), "changes")
        room.reset()
    assert [room.profile(learner).feedback for learner in range(3)] == [[], [], []]
    with room.engine.course("default", COURSE) as state:
        assert state.contacted.keys() == {key(1)}


def test_learners_are_served_during_a_report_which_keeps_to_its_own_moment(room, monkeypatch):
    room.view(1, "cells")
    teacher, report, served = Teacher(room.engine, lambda: START + DAY), data.report, []
    before = teacher.data()

    def meanwhile():
        room.view(2, "cells")
        room.attempt(1, "bioquiz", 0)
        served.extend(names(room.ask(2).next))

    def interrupted(cohort):
        thread.submit(meanwhile).result(timeout=300)
        assert [len(timeline) for timeline in cohort.state.timelines.values()] == [1]
        return report(cohort)

    with ThreadPoolExecutor(1) as thread, monkeypatch.context() as patch:
        patch.setattr(data, "report", interrupted)
        assert teacher.data() == before
    assert served and "cells" not in served
    assert len(teacher.data().learners) == 2


@pytest.mark.parametrize(
    "change",
    [
        lambda room: room.declare(title="Renamed"),
        lambda room: room.declare(without=["cells"]),
        lambda room: training.train_course(room.store, room.ref),
        lambda room: room.reset(),
        lambda room: room.store.privacy.erase("default", key(101)),
    ],
)
def test_a_warm_cache_ends_as_a_cold_one_whatever_rebuilds_the_course(room, change):
    def timelines(reader):
        with reader.engine.course("default", COURSE) as state:
            return {learner: str(timeline.tolist()) for learner, timeline in state.timelines.items()}

    work_backwards(room, range(100, 104))
    room.feedback(102, "light", "rating", rating=5)
    before = timelines(room)
    room.view(100, "cells")
    room.store.privacy.set_consent("default", key(103), False)
    change(room)
    assert timelines(room) == timelines(another_process(room)) != before


@pytest.fixture
def no_collector():
    """A serving process may go for hours without looking for cycles."""
    gc.disable()
    yield
    gc.enable()


def traces(room, learner):
    """Weak references to the memory that holds a learner's events, once every page has used them."""
    work_backwards(room)
    training.train_course(room.store, room.ref)
    room.store.courses.save_snapshot(room.ref)
    room.ask(learner), room.profile(learner)
    teacher = Teacher(room.engine, lambda: room.now)
    for tab in TABS:
        teacher.page(tab)
    teacher.page("learner", learner=agent(learner))
    with room.engine.course("default", COURSE) as state:
        stored = room.engine._cache._entries[room.ref.id].history.events
        arrays = state.timelines[key(learner)], stored[key(learner)]
        return [weakref.ref(array if array.base is None else array.base) for array in arrays]


def test_a_process_frees_an_erased_learners_events_at_its_next_use_of_the_course(room, no_collector):
    held = traces(room, 101)
    room.store.privacy.erase("default", key(101))
    room.ask(102)
    assert all(each() is None for each in held)


@pytest.mark.parametrize("from_snapshot", [False, True])
def test_an_erasure_leaves_the_others_timelines_as_they_are_and_none_shares_memory(room, from_snapshot):
    def timelines():
        with room.engine.course("default", COURSE) as state:
            return dict(state.timelines)

    work_backwards(room, range(100, 104))
    if from_snapshot:
        room.store.courses.save_snapshot(room.ref)
    stored = room.store.courses.changes(room.ref).replaced.values()
    assert all(events.base is None or events.base.nbytes == events.nbytes for events in stored)
    before = timelines()
    room.view(100, "cells")
    room.store.privacy.erase("default", key(101))
    assert {learner: line is before[learner] for learner, line in timelines().items()} == {
        key(100): False,
        key(102): True,
        key(103): True,
    }


def test_another_process_never_serves_its_copy_of_a_deleted_course(room):
    work_backwards(room, range(100, 103))
    with room.engine.course("default", COURSE) as state:
        assert len(state.timelines) == 3
    other = another_process(room)
    other.engine.delete("default", COURSE)
    with pytest.raises(NotFound):
        room.engine.study("default", COURSE)
    other.view(200, "cells")
    with room.engine.course("default", COURSE) as state:
        assert list(state.timelines) == [key(200)]


def test_a_process_frees_a_course_that_it_deletes(room, no_collector):
    held = traces(room, 101)
    room.engine.delete("default", COURSE)
    assert all(each() is None for each in held)
