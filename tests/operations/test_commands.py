"""The commands that ops run, in this process but through their command lines."""

import json
import os

import pytest
from typer.testing import CliRunner

from tests.classroom import COURSE, IDS, agent
from tests.servers.databases import only_postgres, only_sqlite
from waypost.cli import app
from waypost_engine.store import Store
from waypost_schemas.clock import DAY, now
from waypost_schemas.errors import Invalid, NotFound
from waypost_schemas.record import Batch, SetAside


@pytest.fixture
def waypost(url, monkeypatch):
    for name in [name for name in os.environ if name.startswith("WAYPOST_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("WAYPOST_DATABASE_URL", url)

    def run(*arguments, status=0, env=None, input=None):
        result = CliRunner().invoke(app, list(map(str, arguments)), env=env, input=input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.stdout

    return run


@only_sqlite
def test_a_key_is_printed_alone_listed_without_its_secret_and_revoked(waypost, store):
    secret = waypost("key", "create", "moodle", "--scope", "lms", "--tenant", "north").removesuffix("\n")
    assert store.keys.verify(secret).tenant == "north"
    assert waypost("key", "list").split() == ["moodle", "lms", "north"]
    waypost("key", "revoke", "moodle", "--tenant", "north")
    assert store.keys.verify(secret) is None


def test_records_are_exported_as_json_lines(waypost, room):
    lines = [json.loads(line) for line in waypost("export", "records").splitlines()]
    expected = {"time": "2023-11-14T22:18:20Z", "learner": agent("ann"), "course": COURSE, "resource": IDS["bioquiz"]}
    assert len(lines) == 5 and lines[2].items() >= (expected | {"action": "completed", "score": 0.25}).items()
    assert waypost("export", "records", "--tenant", "other") == ""


def test_a_learner_is_exported_then_erased_after_a_question(waypost, room):
    ann = json.dumps(agent("ann"))
    (course,) = json.loads(waypost("export", "learner", ann))["courses"]
    assert len(course["records"]) == 3 and 0 <= course["risk"] <= 1 and course["profile"]["mastery"]
    waypost("erase", ann, input="n\n", status=1)
    assert "Erased 3 records" in waypost("erase", ann, "--yes")
    assert json.loads(waypost("export", "learner", ann))["courses"] == []
    assert waypost("export", "records").count("\n") == 2


@only_sqlite
def test_erase_names_what_is_wrong(waypost, room):
    for learner in ("ann", "{}", "[]", '{"account": {"name": "ann"}}'):
        with pytest.raises(Invalid, match="agent"):
            waypost("erase", learner, "--yes")
    with pytest.raises(NotFound, match="no course"):
        waypost("erase", json.dumps(agent("ann")), "--course", "mistyped", "--yes")


def test_train_takes_changed_courses_once_and_expires_old_data(waypost, room, store):
    for age, body in ((15, b"old"), (13, b"young")):
        store.sink("default").write(Batch("push", now() - age * DAY, set_aside=[SetAside(body, "bad")]))
    assert f"{COURSE}: trained" in waypost("train")
    assert [entry.body for entry in store.aside.list("default")] == [b"young"]
    assert "No course has changed" in waypost("train")
    assert "Removed 5 records" in waypost("train", env={"WAYPOST_RETENTION_DAYS": "30"})


def test_backup_restore_and_move_guard_what_is_there(waypost, room, tmp_path):
    records, file, other = waypost("export", "records"), tmp_path / "saved.db", f"sqlite:///{tmp_path}/other.db"
    waypost("database", "backup", file)
    waypost("database", "move", other)
    for refused in (("backup", file), ("restore", file), ("move", other)):
        with pytest.raises(Invalid, match=r"already|not empty"):
            waypost("database", *refused)
    assert waypost("export", "records", env={"WAYPOST_DATABASE_URL": other}) == records
    room.view("cat", "cells")
    waypost("database", "restore", file, "--replace")
    assert waypost("export", "records") == records


@only_sqlite
def test_doctor_says_what_to_do(waypost, room, store):
    store.sink("default").write(Batch("push", now(), set_aside=[SetAside(b"{", "bad")]))
    said = waypost("doctor", env={"WAYPOST_RETENTION_DAY": "30"})
    for advice in ("mean WAYPOST_RETENTION_DAYS?", "waypost key create", "waypost aside list", "waypost train"):
        assert advice in said
    (course,) = store.schedule.progress()
    store.schedule.claim(course)
    store.schedule.release(course.ref, failed=True)
    assert "training fails" in waypost("doctor", status=1)
    assert "WAYPOST_ASIDE_DAYS" in waypost("doctor", env={"WAYPOST_ASIDE_DAYS": "0"}, status=1)


@only_postgres
def test_doctor_finds_an_unsafe_or_missing_database_and_keeps_its_password(waypost, url):
    Store.open(url).close()
    with_password = url.replace("waypost@", "waypost:hush@")
    said = waypost("doctor", env={"WAYPOST_DATABASE_URL": with_password}, status=1)
    assert "fsync is off" in said and "hush" not in said
    said = waypost("doctor", env={"WAYPOST_DATABASE_URL": with_password + "-gone"}, status=1)
    assert "does not exist" in said and "hush" not in said
