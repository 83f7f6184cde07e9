import socket
from datetime import UTC, datetime, timedelta

import pytest

from benchmarks.statements import statements
from tests.connector.support import encode, void
from tests.servers.lrs import PASSWORD, USER, ConformingLrs
from tests.servers.process import until
from tests.sources.support import clean_run, following, record_count, records, status
from waypost import sources
from waypost_connector.sources.following import SourceError
from waypost_connector.sources.lrs import LrsSource
from waypost_connector.sources.lrs_client import LrsSettings
from waypost_schemas.errors import Invalid

HOUR = timedelta(hours=1)


@pytest.fixture
def lrs():
    with ConformingLrs() as running:
        yield running


def source(url, **more):
    return LrsSource(
        LrsSettings(url, **{"lrs_username": USER, "lrs_password": PASSWORD, **more}, lrs_poll_seconds=0.05)
    )


def wait_for(store, count):
    until(lambda: record_count(store) >= count, f"{count} records", seconds=120)


def test_it_backfills_follows_and_resumes_from_its_cursor(lrs, store, tmp_path):
    sent = list(statements(131))
    lrs.add(sent[:120], ago=HOUR)
    with following(source(lrs.url), store):
        wait_for(store, 120)
        lrs.add([void(sent[0]["id"]), *sent[120:130]])
        wait_for(store, 130)
    lrs.requests.clear()
    lrs.add(sent[130:])
    with following(source(lrs.url), store):
        wait_for(store, 131)
    assert records(store) == clean_run(tmp_path, map(encode, sent[1:]))
    assert all("since=" in request for request in lrs.requests)


def test_the_cursor_waits_for_what_the_lrs_has_not_vouched_for(lrs, store):
    early, late = statements(2)
    lrs.consistent_through = datetime.now(UTC) - 2 * HOUR
    lrs.add([early])
    with following(source(lrs.url), store):
        until(lambda: len(lrs.requests) > 4, "a few polls")
        lrs.add([late], ago=HOUR)
        wait_for(store, 2)
    assert status(store, "lrs").lag_seconds >= 7200


def test_a_failure_is_reported_and_then_outlasted(lrs, store):
    lrs.add(statements(60), ago=HOUR, step=timedelta(seconds=1))
    lrs.next_answers = [(503, {"Retry-After": "0"}, b"")] * 1000
    with following(source(lrs.url), store):
        until(lambda: status(store, "lrs").failing, "the failure")
        assert status(store, "lrs").problem == "the LRS answered 503"
        lrs.next_answers = []
        wait_for(store, 60)
        until(lambda: not status(store, "lrs").failing, "the recovery")


def test_a_statement_that_is_not_json_does_not_hold_up_the_pages_after_it(lrs, store):
    sent = list(statements(60))
    sent[3]["result"] = {"score": {"raw": float("nan")}}
    lrs.add(sent)
    with following(source(lrs.url), store):
        wait_for(store, 59)
    assert store.aside.count("default") == 1


def test_a_withdrawn_token_is_replaced(lrs, store):
    first, second = statements(2)
    lrs.add([first])
    with following(source(lrs.url, lrs_token_url=f"{lrs.origin}/token"), store):
        wait_for(store, 1)
        assert len(lrs.tokens) == 1
        lrs.tokens.clear()
        lrs.add([second])
        wait_for(store, 2)
        until(lambda: lrs.tokens, "a new token")


def test_credentials_follow_neither_a_link_nor_a_redirect(lrs, store):
    with ConformingLrs() as other:
        lrs.link_origin = other.origin
        lrs.add(statements(60))
        with following(source(lrs.url), store):
            wait_for(store, 60)
        lrs.next_answers = [(307, {"Location": f"{other.url}/statements"}, b"")]
        with pytest.raises(SourceError, match="307"):
            source(lrs.url).check()
    assert other.requests == []


def test_a_silent_lrs_times_out():
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(SourceError, match="Timeout"):
        source(f"http://127.0.0.1:{silent.getsockname()[1]}", lrs_timeout_seconds=0.1).check()


def test_the_doctor_is_told_what_to_do(lrs, monkeypatch):
    for name, value in {"URL": f"{lrs.url}/statements/", "USERNAME": USER, "PASSWORD": "wrong"}.items():
        monkeypatch.setenv(f"WAYPOST_LRS_{name}", value)
    (check,) = sources.checks()
    assert not check.ok and "WAYPOST_LRS_PASSWORD" in check.message and "wrong" not in check.message
    monkeypatch.setenv("WAYPOST_LRS_PASSWORD", PASSWORD)
    lrs.next_answers = [(200, {}, b"<html>Sign in</html>")]
    assert "xAPI endpoint" in sources.checks()[0].message
    assert sources.checks()[0].ok


@pytest.mark.parametrize("url", ["lrs.example", "ftp://lrs.example", "https://me:secret@lrs.example/xapi"])
def test_a_wrong_url_is_refused_without_being_repeated(url):
    with pytest.raises(Invalid, match="WAYPOST_LRS_URL") as refusal:
        source(url)
    assert "lrs.example" not in str(refusal.value)
