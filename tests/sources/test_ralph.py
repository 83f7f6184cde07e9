"""Against a real Ralph, whose paging is lossy and whose `since` misses late statements."""

import random
from datetime import UTC, datetime, timedelta, timezone

from benchmarks.common import environment, serving, waypost
from benchmarks.statements import statements
from tests.connector.support import encode
from tests.servers.process import until
from tests.servers.ralph import PASSWORD, USER, Ralph
from tests.sources.support import clean_run, following, record_count, records
from waypost_connector.sources.lrs import LrsSource
from waypost_connector.sources.lrs_client import LrsClient, LrsSettings

START = datetime(2024, 3, 1, 12, tzinfo=UTC)


def awkward_statements():
    """Many in a second, in several zones, with runs of one timestamp and of one millisecond longer than a page."""
    rng = random.Random(1)
    offsets = [rng.uniform(0, 20) for _ in range(900)] + [7.5] * 250 + [9 + n / 1e6 for n in range(1, 151)]
    zones = [timezone(timedelta(hours=rng.choice([0, 0, -5, 2]))) for _ in range(900)] + [UTC] * 400
    sent = list(statements(len(offsets), learners=100_000))
    for one, offset, zone in zip(sent, offsets, zones, strict=True):
        one["timestamp"] = (START + timedelta(seconds=offset)).astimezone(zone).isoformat()
    return sent


def count_by_following_more(settings):
    client = LrsClient(settings)
    pages = [client.since(None)]
    while pages[-1].more:
        pages.append(client.more(pages[-1].more))
    client.close()
    return sum(len(page.statements) for page in pages)


def test_polling_loses_nothing(mongo, store, tmp_path):
    sent = awkward_statements()
    ages = (timedelta(), timedelta(hours=5), timedelta(days=400))
    late = [
        one | {"timestamp": (datetime.now(UTC) - age).isoformat()}
        for one, age in zip(statements(3, seed=2), ages, strict=True)
    ]
    with Ralph(mongo) as ralph:
        ralph.send(sent)
        settings = LrsSettings(ralph.url, USER, PASSWORD, lrs_poll_seconds=0.2)
        assert count_by_following_more(settings) < len(sent)
        with following(LrsSource(settings), store):
            until(lambda: record_count(store) == len(sent), "the backfill")
            ralph.send(late)
            until(lambda: record_count(store) == len(sent) + 3, "the late statements", seconds=900)
    assert records(store) == clean_run(tmp_path, map(encode, sent + late))


def test_ralph_forwards_to_waypost_unchanged(mongo, store, tmp_path):
    settings, sent = environment(tmp_path), list(statements(4))
    key = waypost(settings, "key", "create", "ralph", "--scope", "ingest").strip()
    with serving(settings) as (_, port), Ralph(mongo, (f"http://127.0.0.1:{port}/xapi/statements", key)) as ralph:
        ralph.send(sent[:3])
        ralph.send(sent[3], "PUT", statementId=sent[3]["id"])
        until(lambda: record_count(store) == 4, "the forwarded statements")
    assert records(store) == clean_run(tmp_path, map(encode, sent))
