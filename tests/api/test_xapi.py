"""POST and PUT /xapi/statements, on a real server, with the clients that people use."""

import contextlib
import json
import sqlite3
import uuid

import httpx
import pytest
import tincan
from litestar.testing import TestClient

from benchmarks.common import environment, serving, waypost
from tests.connector.support import COURSE, PAGE, SITE, encode, statement, void
from tests.sources.support import records
from waypost_api.app import create_app
from waypost_connector.pipeline import MAX_PUSHED
from waypost_engine.service import Engine
from waypost_engine.store import Store


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    with Store.open(f"sqlite:///{home / 'waypost.db'}") as store, serving(environment(home)) as (_, port):
        yield store, f"http://127.0.0.1:{port}/xapi"


class Sender:
    """With a tenant of its own."""

    def __init__(self, store, endpoint):
        self.store, self.endpoint, self.tenant = store, endpoint, uuid.uuid4().hex
        self.key = store.keys.create(self.tenant, "ingest", self.tenant)

    def send(self, body, method="POST", content_type="application/json", **query):
        url, headers = f"{self.endpoint}/statements", {"Content-Type": content_type}
        auth = ("anyone", self.key)
        return httpx.request(method, url, content=encode(body), params=query, headers=headers, auth=auth, timeout=120)

    def learners(self):
        return [record.learner.account.name for record in records(self.store, self.tenant)]


@pytest.fixture
def sender(server):
    return Sender(*server)


def test_tincans_client_works_unchanged(sender):
    def viewed(user, **more):
        return tincan.Statement(
            actor=tincan.Agent(account=tincan.AgentAccount(home_page=SITE, name=user)),
            verb=tincan.Verb(id="http://id.tincanapi.com/verb/viewed"),
            object=tincan.Activity(id=PAGE),
            context=tincan.Context(context_activities=tincan.ContextActivities(parent=[tincan.Activity(id=COURSE)])),
            **more,
        )

    lrs = tincan.RemoteLRS(endpoint=sender.endpoint, username="waypost", password=sender.key)
    assert "1.0.3" in lrs.about().content.version
    assert lrs.save_statement(viewed("1", id=uuid.uuid4())).success
    single, several = lrs.save_statement(viewed("2")), lrs.save_statements([viewed("3"), viewed("4")])
    assert sender.learners() == ["1", "2", "3", "4"]
    sender.send([void(str(single.content.id)), void(str(several.content[1].id))])
    assert sender.learners() == ["1", "3"]


def test_logstores_idle_post_gets_200(sender):
    answer = sender.send([])
    assert (answer.status_code, answer.json(), answer.headers["X-Experience-API-Version"]) == (200, [], "1.0.3")


def test_bad_statements_do_not_cost_their_batch(sender):
    own = str(uuid.uuid4())
    batch = [statement(id=own), 7, statement(result={"score": {"raw": float("nan")}}), statement("logged-in")]
    first, second = sender.send(batch), sender.send(batch)
    assert (first.status_code, len(first.json()), first.json()[0]) == (200, 4, own)
    assert first.json() == second.json() and all(map(uuid.UUID, first.json()))
    assert first.headers["Waypost-Receipt"] == "stored=1, known=0, dropped=1, set_aside=2"
    assert (sender.learners(), sender.store.aside.count(sender.tenant)) == (["5"], 2)


def test_a_bad_statement_alone_is_kept_and_its_sender_is_told_why(sender):
    answer = sender.send(statement(actor=None))
    assert (answer.status_code, sender.store.aside.count(sender.tenant)) == (400, 1)
    assert "actor" in answer.json()["detail"]


@pytest.mark.parametrize("body", [b"", b"nonsense", b"[nonsense]", b"42", encode([statement()])[:-9]], ids=range(5))
def test_a_body_that_is_not_json_is_refused(sender, body):
    answer = sender.send(body)
    assert (answer.status_code, answer.headers["content-type"]) == (400, "application/problem+json")


def test_put_takes_its_id_from_the_query_or_from_the_statement(sender):
    first, second = str(uuid.uuid4()), str(uuid.uuid4())
    assert sender.send(statement(user="1"), "PUT", statementId=first).status_code == 204
    assert sender.send(statement(user="2", id=second), "PUT").status_code == 204
    assert sender.send(statement(user="3", id=second), "PUT", statementId=first).status_code == 400
    sender.send(void(first.upper()))
    assert sender.learners() == ["2"]


def test_multipart_and_learning_lockers_wrapping(sender):
    parts = [
        b"Content-Type: application/json\r\n\r\n" + encode([statement(user="1")]),
        b"Content-Type: a/b\r\n\r\n\xff",
    ]
    body = b"".join(b"--a b\r\n" + part + b"\r\n" for part in parts) + b"--a b--"
    assert sender.send(body, content_type='multipart/mixed; boundary="a b"').status_code == 200
    assert sender.send(body, content_type="multipart/mixed; boundary=other").status_code == 400
    assert sender.send({"statement": statement(user="2")}).status_code == 200
    assert sender.learners() == ["1", "2"]


@pytest.mark.parametrize("form", [b"[%s1]", b'{"statements": [%s1]}'])
@pytest.mark.parametrize("count", [MAX_PUSHED, 3_000_000])
def test_too_many_statements_are_refused_whole(sender, form, count):
    assert sender.send(form % (b"1," * count)).status_code == 413
    assert not sender.store.aside.count(sender.tenant)


def test_a_large_request_is_split_like_a_small_one(sender):
    padded = [statement(user=str(user), note="{" * 5000) for user in range(1000)]
    assert sender.send(padded).headers["Waypost-Receipt"].startswith("stored=1000,")


def test_a_busy_database_gives_503_and_stores_nothing(tmp_path):
    url = f"sqlite:///{tmp_path / 'waypost.db'}"
    with Store.open(url, patience=0.1) as store, TestClient(create_app(Engine(store))) as client:
        auth = "", store.keys.create("test", "ingest", "default")
        with contextlib.closing(sqlite3.connect(tmp_path / "waypost.db")) as other:
            other.execute("BEGIN IMMEDIATE")
            assert client.post("/xapi/statements", json=[statement()], auth=auth).status_code == 503
        assert records(store) == []
        assert client.post("/xapi/statements", json=[statement()], auth=auth).status_code == 200


def test_what_was_acknowledged_survives_kill_9(tmp_path):
    settings = environment(tmp_path)
    with Store.open(f"sqlite:///{tmp_path / 'waypost.db'}") as store:
        key = store.keys.create("test", "ingest", "default")
    with serving(settings) as (process, port):
        url = f"http://127.0.0.1:{port}/xapi/statements"
        httpx.post(url, json=[statement()], auth=("", key), timeout=120).raise_for_status()
        process.kill()
    assert json.loads(waypost(settings, "export", "records"))["resource"] == PAGE
