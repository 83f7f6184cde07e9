import base64
import logging

import jsonschema
import pytest
from litestar.testing import TestClient

from benchmarks.common import ROOT
from tests.classroom import COURSE, IDS, START, agent, catalogue, statement
from waypost_api import traffic
from waypost_api.app import create_app
from waypost_api.openapi import describe, exports
from waypost_schemas.errors import Unavailable
from waypost_schemas.limits import MAX_BODY_BYTES

QUERY = {"course": COURSE, "learner": agent("learner-4711")}


def bearer(room, scope, tenant="default"):
    return {"Authorization": f"Bearer {room.store.keys.create(f'{scope} key', scope, tenant)}"}


@pytest.fixture
def client(room):
    with TestClient(create_app(room.engine)) as client:
        client.headers.update(bearer(room, "lms"))
        yield client


def assert_problem(response, status, detail=""):
    assert (response.status_code, response.headers["content-type"]) == (status, "application/problem+json")
    assert response.json()["status"] == status
    assert detail in response.json()["detail"]


def test_every_route_but_the_health_checks_needs_a_key(client):
    del client.headers["Authorization"]
    answers = {
        path: client.request(method, path).status_code
        for path, methods in describe(client.app)["paths"].items()
        for method in methods
    }
    assert {path for path, status in answers.items() if status != 401} == {"/healthz", "/readyz"}


@pytest.mark.parametrize("header", ["Bearer wrong", "Basic !", "Basic é", "Digest x", "Bearer"])
def test_a_bad_key_is_refused(client, header):
    assert_problem(client.get("/v1/ping", headers={"Authorization": header.encode()}), 401)


def test_a_key_works_as_the_basic_password_until_it_is_revoked(client, room):
    secret = room.store.keys.create("sender", "ingest", "north")
    basic = {"Authorization": "Basic " + base64.b64encode(f"anyone:{secret}".encode()).decode()}
    assert client.get("/v1/ping", headers=basic).json()["tenant"] == "north"
    assert_problem(client.post("/v1/recommendations", json=QUERY, headers=basic), 403, "scope lms")
    room.store.keys.revoke("sender", "north")
    assert_problem(client.get("/v1/ping", headers=basic), 401)


def test_tenants_do_not_see_each_other(client, room):
    other = bearer(room, "admin", "south")
    assert client.post("/v1/recommendations", json=QUERY, headers=other).json()["next"] == []
    assert_problem(client.post("/v1/report", json={"course": COURSE}, headers=other), 404)
    assert client.post("/v1/courses/delete", json={"course": COURSE}, headers=other).status_code == 204
    assert client.post("/v1/recommendations", json=QUERY).json()["next"]


def test_pending_statements_are_taken_in_first_and_a_bad_one_costs_nothing(client, room):
    failed = statement("learner-4711", "completed", IDS["bioquiz"], START, score={"scaled": 0.1})
    answer = client.post("/v1/recommendations", json=QUERY | {"statements": [{"actor": 3}, failed]}).json()
    assert [item["id"] for item in answer["review"]] == [IDS["cells"], IDS["light"], IDS["bioquiz"]]
    assert room.store.aside.count("default") == 1
    description = describe(client.app)
    jsonschema.validate(answer, description | {"$ref": "#/components/schemas/Recommendations"})


def test_a_catalogue_replaces_the_last(client):
    assert client.put("/v1/catalogue", json=catalogue(without=["cells"])).status_code == 204
    listed = client.post("/v1/recommendations", json=QUERY | {"limit": 50}).json()["next"]
    assert {item["id"] for item in listed} == set(IDS.values()) - {IDS["cells"]}


@pytest.mark.parametrize(
    ("change", "detail"),
    [
        ({"limit": 0}, "$.limit"),
        ({"limit": 51}, "$.limit"),
        ({"learner": {}}, "needs one of"),
        ({"course": "a\0b"}, "$.course"),
        ({"at": "yesterday"}, "$.at"),
        ({"statements": [{}] * 1001}, "1000"),
    ],
)
def test_bad_input_is_named(client, change, detail):
    assert_problem(client.post("/v1/recommendations", json=QUERY | change), 400, detail)


@pytest.mark.parametrize("body", [b"", b"{", b"[]", b'{"course": "\xff"}', b'{"x":' + b"[" * 100_000])
def test_a_body_that_is_not_the_json_asked_for(client, body):
    assert_problem(client.post("/v1/recommendations", content=body), 400)


@pytest.mark.parametrize("at", ["0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59-12:00", "2024-01-01T10:00:00"])
def test_any_time_is_answered_or_refused(client, at):
    for path, extra in (("recommendations", {}), ("profile", {}), ("feedback", {"resource": "x", "kind": "known"})):
        assert client.post(f"/v1/{path}", json=QUERY | extra | {"at": at}).status_code in (200, 204, 400)


def test_limits_and_failures_are_problem_documents(client, room, monkeypatch):
    assert_problem(client.get("/nowhere"), 404)
    assert_problem(client.get("/v1/catalogue"), 405)
    assert_problem(client.put("/v1/catalogue", content=b" " * (MAX_BODY_BYTES + 1)), 413)

    def fail(error):
        def failing(*_):
            raise error

        monkeypatch.setattr(room.engine, "recommend", failing)
        return client.post("/v1/recommendations", json=QUERY)

    assert_problem(fail(Unavailable("the database is busy")), 503, "busy")
    crashed = fail(KeyError("learner-4711"))
    assert_problem(crashed, 500)
    assert "4711" not in crashed.text
    monkeypatch.setattr(traffic, "MAX_REQUESTS_IN_PROGRESS", 0)
    assert_problem(client.get("/v1/ping"), 503, "in progress")


def test_the_access_log_names_routes_and_no_learner(client, caplog):
    with caplog.at_level(logging.INFO, "waypost.access"):
        client.post("/v1/recommendations?who=learner-4711", json=QUERY)
        client.get("/learner-4711")
    lines = [vars(record) for record in caplog.records if record.name == "waypost.access"]
    assert [(line["route"], line["status"]) for line in lines] == [("/v1/recommendations", 200), ("unknown", 404)]
    assert "learner-4711" not in repr(lines)


def test_the_exported_schemas_are_current(client):
    assert client.get("/openapi.json").json() == describe(client.app)
    for name, contents in exports(client.app).items():
        assert (ROOT / "schemas" / name).read_bytes() == contents, "run make schemas"
