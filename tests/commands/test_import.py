"""`waypost import` and `waypost aside`, into a real store."""

import csv
import gzip
import json
import re
import uuid

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from tests.connector.support import COURSE, NOON_MS, QUIZ, encode, statement, void
from tests.sources.support import records
from waypost.cli import app
from waypost_connector import ingest
from waypost_engine.store import Store
from waypost_schemas import clock
from waypost_schemas.errors import Invalid, NotFound
from waypost_schemas.statement import BLOCK_CATEGORY

TEST_SITE = "http://127.0.0.1:8090"


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("WAYPOST_HOME", str(tmp_path))
    monkeypatch.delenv("WAYPOST_DATABASE_URL", raising=False)
    with Store.open(f"sqlite:///{tmp_path / 'waypost.db'}") as opened:
        yield opened


def run(*arguments, **options):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False, **options)


def counts(result):
    """Stored, known, dropped, set aside."""
    return [int(number) for number in re.findall(r"\d+", result.stdout.splitlines()[-1].rpartition(": ")[2])]


def lines_file(folder, *statements):
    path = folder / f"{uuid.uuid4().hex}.jsonl"
    path.write_bytes(b"\n".join(map(encode, statements)))
    return path


def test_only_an_unreadable_or_wholly_bad_file_is_a_failure(store, tmp_path):
    mixed = lines_file(tmp_path, statement(), statement(), statement("logged-in"), {"not": "one"})
    result = run("import", mixed)
    assert (result.exit_code, counts(result)) == (0, [1, 1, 1, 1])
    assert run("import", lines_file(tmp_path, statement("logged-in"))).exit_code == 0
    assert run("import", lines_file(tmp_path, {"not": "one"})).exit_code == 1
    result = run("import", tmp_path / "none", lines_file(tmp_path, statement(user="6")))
    assert (result.exit_code, len(records(store))) == (1, 2)
    assert "No such file" in result.stderr


def test_a_tenant_keeps_its_own(store, tmp_path):
    run("import", lines_file(tmp_path, statement(), {}), "--tenant", "north")
    assert (len(records(store, "north")), records(store)) == (1, [])
    assert "north" in run("aside", "list").stderr


@pytest.mark.parametrize("option", [("--timezone", "Mars/Olympus"), ("--site", "moodle.example.edu")])
def test_a_wrong_option_is_named(store, tmp_path, option):
    with pytest.raises(Invalid, match=option[0]):
        run("import", lines_file(tmp_path), *option)


def test_what_is_set_aside_can_be_listed_retried_and_purged(store, tmp_path, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(clock, "now", lambda: NOON_MS - clock.HOUR)
        run("import", lines_file(tmp_path, statement(), statement(result="Bo's words"), {}))
    listed = run("aside", "list").stdout
    assert "five minutes" in listed and "Bo" not in listed
    assert counts(run("aside", "retry")) == [1, 0, 0, 2]
    left = [json.loads(line) for line in run("aside", "list", "--json").stdout.splitlines()]
    assert (len(records(store)), len(left)) == (1, 2) and any("Bo's words" in entry["body"] for entry in left)
    assert run("aside", "purge", left[0]["id"]).stdout == "1 purged\n"
    with pytest.raises(NotFound):
        run("aside", "retry", left[0]["id"])
    assert (run("aside", "purge", input="n\n").exit_code, store.aside.count("default")) == (1, 1)
    assert run("aside", "purge", "--yes").stdout == "1 purged\n"


_IDS = [str(uuid.UUID(int=number)) for number in range(3)]
_HISTORY = [
    statement(id=_IDS[0]),
    statement(id=_IDS[1]),
    void(_IDS[0].upper()),
    statement("completed", QUIZ, result={"score": {"scaled": 0.75}}),
    statement("completed", QUIZ, result={"score": {"scaled": 0.25}}, category=BLOCK_CATEGORY),
    statement("answered", QUIZ, parents=[], result={"response": "a"}, id=_IDS[2]),
    statement("answered", QUIZ, parents=[], result={"response": "b"}),
    statement("answered", QUIZ, result={"response": "b"}),
]


@given(st.permutations(_HISTORY + _HISTORY), st.integers(1, 16))
def test_neither_order_nor_repetition_nor_batching_matters(tmp_path_factory, order, size):
    with Store.open(f"sqlite:///{tmp_path_factory.getbasetemp() / 'orders.db'}") as store:
        tenant = uuid.uuid4().hex
        for start in range(0, len(order), size):
            ingest(map(encode, order[start : start + size]), store.sink(tenant))
        found = [(record.course, record.action, record.score) for record in records(store, tenant)]
    assert found == [(COURSE, "answered", None), (COURSE, "answered", None), (COURSE, "completed", 0.25)]


@pytest.mark.parametrize("names", [["logstore-5.1.jsonl"], ["logstore-4.7.jsonl"], None])
def test_the_test_course_gives_its_known_scores(store, data_dir, names):
    folder = data_dir / "moodle-site"
    run("import", *(sorted(folder.iterdir()) if names is None else [folder / names[0]]), "--site", TEST_SITE)
    scores = [(r.learner.account.name, r.resource[-1], r.score) for r in records(store) if r.score is not None]
    quiz, assignment = "8", "7"
    assert sorted(scores) == [
        *(("4", assignment, 0.85), ("4", quiz, 1.0)),
        *(("5", assignment, 0.55), ("5", quiz, 0.75), ("5", quiz, 0.75)),
        *(("6", assignment, 0.3), ("6", quiz, 0.0)),
    ]


def test_other_routes_add_only_what_the_new_logstore_does_not_send(store, data_dir):
    folder = data_dir / "moodle-site"
    run("import", folder / "logstore-5.1.jsonl")
    assert counts(run("import", folder / "logstore-4.7.jsonl"))[0] == 0
    before = records(store)
    run("import", folder / "course_log.csv", folder / "course_log.xlsx", "--site", TEST_SITE)
    section_views = [record for record in records(store) if record not in before]
    assert [record.resource for record in section_views] == [f"{TEST_SITE}/course/view.php?id=2"] * 2


def row_count(path):
    if path.suffix == ".xlsx":
        return openpyxl.load_workbook(path).active.max_row - 1
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="latin-1", newline="") as file:
        return sum(1 for _ in csv.reader(file)) - 1 if path.suffix == ".csv" else sum(1 for _ in file)


@pytest.mark.parametrize("folder", ["moodle-site", "xapi", "moodle-logs"])
def test_every_row_is_accounted_for_and_a_second_import_changes_nothing(store, data_dir, folder):
    paths = [path for path in sorted((data_dir / folder).iterdir()) if path.suffix != ".LICENSE"]
    assert paths
    for path in paths:
        arguments = ("import", path, "--site", TEST_SITE, "--tenant", path.stem.replace(".", "-") + path.suffix[1:])
        first = run(*arguments)
        assert (first.exit_code, sum(counts(first))) == (0, row_count(path))
        assert counts(first)[3] == (path.name == "openedx.jsonl")  # one of its objects has no id
        before = records(store, arguments[-1]), store.aside.counts()
        assert counts(run(*arguments))[0] == 0
        assert (records(store, arguments[-1]), store.aside.counts()) == before
