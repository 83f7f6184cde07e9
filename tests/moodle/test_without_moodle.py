"""What is checked of the block on every run: its syntax, its strings, its zip, and its requests against the API."""

import json
import re
import shutil
import subprocess
import zipfile
from importlib.metadata import version

import msgspec
import pytest
from typer.testing import CliRunner

from benchmarks.common import ROOT
from tests.conftest import missing
from tests.moodle.site import BLOCK, PHP
from waypost.cli import app
from waypost_connector import translate
from waypost_schemas.catalogue import Catalogue, CourseRequest, ResetRequest
from waypost_schemas.clock import now
from waypost_schemas.errors import Invalid
from waypost_schemas.privacy import ConsentRequest, EraseRequest
from waypost_schemas.recommendation import LearnerQuery, RecommendationRequest
from waypost_schemas.record import Action, Origin

SITE = "https://moodle.example.com"
SOURCES = sorted(path for path in BLOCK.rglob("*.php") if "tests" not in path.relative_to(BLOCK).parts)
BODIES = {
    ("PUT", "/v1/catalogue"): Catalogue,
    ("PUT", "/v1/consent"): ConsentRequest,
    ("POST", "/v1/courses/delete"): CourseRequest,
    ("POST", "/v1/courses/reset"): ResetRequest,
    ("POST", "/v1/learners/erase"): EraseRequest,
    ("POST", "/v1/profile"): LearnerQuery,
    ("POST", "/v1/recommendations"): RecommendationRequest,
}


def php(*arguments):
    if not shutil.which("php"):
        missing("needs PHP")
    done = subprocess.run(["php", *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def requests(tmp_path_factory):
    libraries = tmp_path_factory.mktemp("lib")
    (libraries / "grade").mkdir()
    for name in ("questionlib.php", "grade/constants.php"):
        (libraries / name).touch()
    return [json.loads(line) for line in php(PHP / "requests.php", BLOCK, libraries).splitlines()]


def unknown_fields(sent, read):
    """The API ignores a field that it does not know, so a misspelt one would otherwise pass."""
    if isinstance(read, msgspec.Struct):
        names = {field.encode_name: field.name for field in msgspec.structs.fields(read)}
        inner = [unknown_fields(value, getattr(read, names[key])) for key, value in sent.items() if key in names]
        return set(sent).difference(names).union(*inner)
    return set().union(*map(unknown_fields, sent, read)) if isinstance(read, list) else set()


def test_every_file_parses():
    for path in BLOCK.rglob("*.php"):
        assert php("-n", "-d", "error_reporting=-1", "-l", path).startswith("No syntax errors")


def test_every_string_that_is_named_exists():
    defined = set(re.findall(r"^\$string\['([^']+)'\]", (BLOCK / "lang/en/block_waypost.php").read_text(), re.M))
    pattern = r"(?:get_string|lang_string|moodle_exception)\(\s*'([^']+)',\s*'block_waypost'"
    named = {name for path in SOURCES for name in re.findall(pattern, path.read_text())}
    assert named and named <= defined


def test_requests_fit_the_apis_schemas(requests):
    calls = [request for request in requests if request["path"] != "/xapi/statements"]
    assert {(call["method"], call["path"]) for call in calls} == BODIES.keys()
    for call in calls:
        read = msgspec.json.decode(call["json"], type=BODIES[call["method"], call["path"]])
        assert unknown_fields(json.loads(call["json"]), read) == set(), call["path"]


def test_statements_become_the_records_that_were_meant(requests):
    bodies = [request["json"].encode() for request in requests if request["path"] == "/xapi/statements"]
    batch = translate(bodies, "push", received=now())
    assert (batch.set_aside, batch.dropped) == ([], 0)
    assert [(r.resource.removeprefix(SITE), r.part, r.action, r.score) for r in batch.records] == [
        ("/course/view.php?id=2", "", Action.VIEWED, None),
        ("/mod/book/view.php?id=1", "chapter:3", Action.VIEWED, None),
        ("/mod/book/view.php?id=1", "", Action.COMPLETED, None),
        ("/mod/quiz/view.php?id=2", "", Action.STARTED, None),
        ("/mod/quiz/view.php?id=2", "question:11", Action.ANSWERED, 1),
        ("/mod/quiz/view.php?id=2", "question:12", Action.ANSWERED, 0),
        ("/mod/quiz/view.php?id=2", "", Action.COMPLETED, 0.375),
        ("/mod/assign/view.php?id=3", "", Action.SUBMITTED, None),
        ("/mod/assign/view.php?id=3", "", Action.SCORED, 0.55),
    ]
    shared = {(r.learner, r.course, r.origin, r.time) for r in batch.records}
    assert shared == {(f"account {SITE} 5", f"{SITE}/course/view.php?id=2", Origin.BLOCK, 1_700_000_000_000)}
    assert [void.target for void in batch.voids] == [batch.records[5].statement_id]
    assert all(record.revision for record in batch.records if record.score is not None)


def test_every_route_that_the_block_names_is_in_the_api():
    named = {route for path in SOURCES for route in re.findall(r"'(/(?:v1|xapi)/[\w/]+)'", path.read_text())}
    assert named and named <= json.loads((ROOT / "schemas/openapi.json").read_text())["paths"].keys()


def test_the_zip_is_a_plugin_of_this_release(tmp_path):
    for name in ("first.zip", "second.zip"):
        assert CliRunner().invoke(app, ["block", "zip", str(tmp_path / name)]).exit_code == 0
    with zipfile.ZipFile(tmp_path / "first.zip") as archive:
        assert {name.split("/")[0] for name in archive.namelist()} == {"waypost"}
        assert {"waypost/db/install.xml", "waypost/amd/build/slot.min.js", "waypost/LICENSE"} <= {*archive.namelist()}
        assert f"$plugin->release = '{version('waypost')}';" in archive.read("waypost/version.php").decode()
    assert (tmp_path / "first.zip").read_bytes() == (tmp_path / "second.zip").read_bytes()


def test_a_zip_that_cannot_be_written_says_so(tmp_path):
    with pytest.raises(Invalid, match="cannot write"):
        CliRunner().invoke(app, ["block", "zip", str(tmp_path / "nowhere" / "block.zip")], catch_exceptions=False)
