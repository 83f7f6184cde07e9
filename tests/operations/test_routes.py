"""Privacy, health and metrics over HTTP, and the log that they leave."""

import json
import logging
import re

import pytest
from litestar.testing import TestClient
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.common import ROOT
from tests.classroom import COURSE, agent, iso
from tests.servers.databases import only_postgres, only_sqlite
from waypost.commands.doctor import setting_groups
from waypost.logs import JsonFormatter
from waypost_api.app import create_app
from waypost_engine.store import Kind
from waypost_engine.training import train_course
from waypost_schemas.record import Batch, SetAside
from waypost_schemas.source import STATUS_PREFIX

ANN = {"learner": agent("ann")}


@pytest.fixture
def client(room):
    with TestClient(create_app(room.engine)) as client:
        client.headers.update(bearer(room, "lms"))
        yield client


def bearer(room, scope, tenant="default"):
    return {"Authorization": f"Bearer {room.store.keys.create(scope, scope, tenant)}"}


def reported(client):
    return [each["learner"] for each in client.post("/v1/report", json={"course": COURSE}).json()["learners"]]


def test_erasure_reaches_a_running_server_and_its_model(room, client):
    train_course(room.store, room.ref)
    assert agent("ann") in reported(client)
    assert client.post("/v1/learners/erase", json=ANN | {"until": iso(room.now)}).status_code == 204
    assert reported(client) == [agent("bob")] and room.store.documents.get(room.ref, Kind.MODEL) is None
    assert client.post("/v1/learners/export", json=ANN).json()["courses"] == []
    room.view("ann", "acids")
    assert agent("ann") in reported(client)


@only_sqlite
def test_an_export_has_the_risk_unless_it_is_off(room, client):
    def risk(**fields):
        return client.post("/v1/learners/export", json=ANN | fields).json()["courses"][0]["risk"]

    assert 0 <= risk() <= 1 and risk(risk=False) is None
    room.declare(risk=False)
    assert risk() is None


@only_sqlite
def test_opting_out_stops_profiling_and_is_in_the_export(room, client):
    room.declare(members=[{"learner": agent(name)} for name in ("ann", "bob")])
    assert client.put("/v1/consent", json=ANN | {"given": False}).status_code == 204
    assert reported(client) == [agent("bob")]
    export = client.post("/v1/learners/export", json=ANN).json()
    assert (export["consent"], len(export["courses"][0]["records"]), export["courses"][0]["risk"]) == (False, 3, None)
    client.put("/v1/consent", json=ANN | {"given": True})
    assert len(reported(client)) == 2


@only_sqlite
def test_a_weaker_key_or_another_tenants_reaches_nobody(room, client):
    weak, foreign = bearer(room, "ingest"), bearer(room, "admin", "other")
    for path in ("/v1/learners/export", "/v1/learners/erase"):
        assert client.post(path, json=ANN, headers=weak).status_code == 403
        assert COURSE not in client.post(path, json=ANN, headers=foreign).text
    assert client.get("/metrics").status_code == 403
    assert 'tenant="default"' not in client.get("/metrics", headers=foreign).text
    assert len(reported(client)) == 2


@only_sqlite
def test_the_metrics_hold_all_that_the_alert_rules_use(room, client):
    status = b'{"name": "kafka", "tenant": "default", "lag_messages": 7, "lag_seconds": 2, "last_success": 5000}'
    room.store.sources.put("default", STATUS_PREFIX + "kafka", status)
    room.store.sink("default").write(Batch("push", 0, set_aside=[SetAside(b"{", "bad")]))
    client.post("/v1/recommendations", json=ANN | {"course": COURSE})
    text = client.get("/metrics", headers=bearer(room, "admin")).text
    values = {sample.name: sample.value for family in text_string_to_metric_families(text) for sample in family.samples}
    expected = {"source_lag_messages": 7, "set_aside_statements": 1, "courses_untrained": 1, "records_written_total": 5}
    assert {name: values[f"waypost_{name}"] for name in expected} == expected
    assert set(re.findall(r"waypost_\w+", (ROOT / "deploy" / "alerts.yaml").read_text())) <= values.keys()


@only_postgres
def test_readiness_follows_the_database_and_health_does_not(client, postgres):
    def statuses():
        return [client.get(path, headers={"Authorization": ""}).status_code for path in ("/healthz", "/readyz")]

    assert statuses() == [200, 200]
    postgres.stop()
    try:
        assert statuses() == [200, 503]
        refused = client.post("/xapi/statements", json=[])
        assert refused.status_code == 503 and str(postgres.port) not in refused.text
    finally:
        postgres.start()
    assert statuses() == [200, 200]


def test_a_log_line_is_json_and_quotes_no_exception():
    learner = "ann@example.org"
    try:
        raise ValueError(learner)
    except ValueError as error:
        fields = {"msg": "two\nlines", "levelname": "ERROR", "route": "/v1/report", "exc_info": (None, error, None)}
        line = JsonFormatter().format(logging.makeLogRecord(fields))
    entry = json.loads(line)
    assert "\n" not in line and learner not in line
    assert (entry["level"], entry["route"], entry["error"]) == ("error", "/v1/report", "ValueError")


def test_every_setting_is_documented():
    page = (ROOT / "docs" / "settings.md").read_text()
    names = [f"WAYPOST_{name.upper()}" for group in setting_groups() for name in group.__struct_fields__]
    assert [name for name in names if f"`{name}`" not in page] == []
