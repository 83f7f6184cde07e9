"""Which courses are trained when, where, and by whom."""

import logging
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from msgspec.structs import replace

from tests.classroom import Classroom
from tests.servers.databases import only_postgres, only_sqlite
from waypost import trainer
from waypost.scheduler import Training, due, scheduling
from waypost.trainer import train_all
from waypost.workers import Cluster, Processes, Stopped, ThisProcess
from waypost_engine.store import CourseRef, Kind
from waypost_engine.store.schedule import LEASE, Progress
from waypost_schemas.clock import DAY, HOUR, MINUTE, now
from waypost_schemas.errors import Unavailable

NOW = 1000 * DAY


def courses(store, *tenants):
    rooms = [Classroom(store, tenant) for tenant in tenants]
    for room in rooms:
        room.view("ann", "cells", "light")
    return rooms


def test_busy_courses_come_sooner_and_failing_ones_later():
    def course(name, ago, **fields):
        usual = Progress(CourseRef(0, "default", name), True, 10_000, 1, NOW - ago, NOW - ago, 0, 0)
        return replace(usual, **fields)

    waiting = [
        course("quiet", HOUR),
        course("quiet for long", 7 * HOUR),
        course("busy", 20 * MINUTE, backlog=500),
        course("busy, just trained", 5 * MINUTE, backlog=5_000),
        course("new", NOW),
        course("model erased", 30 * MINUTE, trained_at=0),
        course("unchanged", DAY, stale=False),
        course("elsewhere", DAY, leased_until=NOW + 1),
        course("failing", HOUR, backlog=5_000, failures=4),
    ]
    assert [each.ref.iri for each in due(waiting, Training(), NOW)] == ["new", "model erased", "busy", "quiet for long"]


def test_one_of_many_replicas_gets_a_course_until_its_lease_runs_out(store, monkeypatch):
    courses(store, "a")
    (seen,) = store.schedule.progress()
    with ThreadPoolExecutor(4) as threads:
        assert sum(threads.map(store.schedule.claim, [seen] * 8)) == 1
    (held,) = store.schedule.progress()
    assert not store.schedule.claim(held) and not held.failing(held.attempted_at)
    monkeypatch.setattr("waypost_engine.store.schedule.now", lambda: held.attempted_at + LEASE + 1)
    assert not store.schedule.claim(seen) and store.schedule.claim(held)


@only_sqlite
def test_insisting_outwaits_a_trainer_that_died(store):
    courses(store, "a")
    store.schedule.claim(*store.schedule.progress())
    outcomes = train_all(store, store.schedule.progress(), ThisProcess(), insist=True)
    assert next(outcomes).status == "taken"
    with store.database.writing() as tx:
        tx.run("UPDATE courses SET leased_until = ?", now() + 300)
    assert [outcome.status for outcome in outcomes] == ["trained"] and store.courses.stale() == []


@only_sqlite
def test_a_failing_course_stops_no_other_and_keeps_its_model(store):
    broken, sound = courses(store, "broken", "sound")
    store.documents.save_model(broken.ref, b"the last model", None, 0)
    outcomes = list(train_all(store, store.schedule.progress(), ThisProcess()))
    assert [outcome.status for outcome in outcomes] == ["failed", "trained"]
    assert store.documents.get(broken.ref, Kind.MODEL) == b"the last model"
    assert store.documents.get(sound.ref, Kind.MODEL) and store.courses.stale() == [broken.ref]
    assert [(each.failures, each.leased_until) for each in store.schedule.progress()] == [(1, 0), (0, 0)]


@only_sqlite
def test_stopping_leaves_a_course_as_due_as_it_was(store):
    courses(store, "a")
    before, workers = store.schedule.progress(), Processes(1)
    workers.close()
    with pytest.raises(Stopped):
        list(train_all(store, before, workers))
    assert store.schedule.progress() == before


def test_a_dead_worker_is_replaced_and_closing_ends_a_busy_one():
    workers = Processes(1, background=True)
    with pytest.raises(Unavailable):
        workers.call(os._exit, 9)
    pid = workers.call(os.getpid)
    assert pid != os.getpid() and workers.call(os.nice, 0) == min(os.nice(0) + 10, 19)
    threading.Timer(0.2, workers.close).start()
    with pytest.raises(Stopped):
        workers.call(time.sleep, 600)


@only_postgres
def test_courses_train_on_a_dask_cluster(store):
    distributed = pytest.importorskip("distributed", reason="needs the cluster extra")
    courses(store, "a", "b")
    options = {"n_workers": 1, "threads_per_worker": 2, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**options) as cluster:
        outcomes = list(train_all(store, store.schedule.progress(), Cluster(cluster.scheduler_address)))
    assert [outcome.status for outcome in outcomes] == ["trained"] * 2 and store.courses.stale() == []


@only_sqlite
def test_two_schedulers_train_a_changed_course_once_in_another_process(store, url, monkeypatch, caplog):
    monkeypatch.setenv("WAYPOST_DATABASE_URL", url)
    monkeypatch.setattr("waypost_engine.training.train_course", None)  # so it cannot have been this process
    caplog.set_level(logging.INFO, "waypost")
    courses(store, "a")
    deadline = time.monotonic() + 600
    with scheduling(), scheduling():
        while not caplog.messages and time.monotonic() < deadline:
            time.sleep(0.1)
    assert caplog.messages == ["trained"] and store.courses.stale() == []


def test_a_failure_is_logged_without_its_message():
    try:
        {}["account https://lms.example " + "ann"]
    except KeyError as error:
        failure = trainer.Failure.of(error)
    assert failure.for_log["error"] == "KeyError" and "lms.example" not in repr(failure.for_log)
