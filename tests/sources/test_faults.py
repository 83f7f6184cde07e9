"""100,000 statements on their way from a real Kafka to a real PostgreSQL, and something breaks."""

import contextlib
import signal
import uuid

import pytest

from benchmarks.common import environment
from benchmarks.statements import encoded
from tests.connector.support import encode, void
from tests.servers.process import until
from tests.sources.support import clean_run, consuming, record_count, records
from waypost_engine.store import Store
from waypost_schemas.errors import Unavailable

COUNT = 100_000


@pytest.fixture(scope="module")
def traffic(broker, tmp_path_factory):
    """A topic, its length, and the records of a clean run. Some statements lack ids, come twice or are voided."""
    messages = [b"{" + one[45:] if number % 7 == 0 else one for number, one in enumerate(encoded(COUNT, learners=500))]
    voids = [encode(void(one[7:43].decode())) for one in messages[1::700]]
    messages = [*voids[::2], *messages, *messages[::100], *voids[1::2]]
    expected = clean_run(tmp_path_factory.mktemp("clean"), messages)
    assert len(expected) == COUNT - len(voids)
    topic = broker.topic()
    broker.send(topic, messages, compression_type="lz4")
    return topic, len(messages), expected


class Run:
    def __init__(self, broker, store, settings, group, total):
        self.broker, self.store, self.settings, self.group, self.total = broker, store, settings, group, total

    def stored(self):
        with contextlib.suppress(Unavailable):
            return record_count(self.store)
        return 0

    def freeze_midway(self, consumer):
        """Hold the consumer still, so that the fault is sure to find statements in flight."""
        until(self.stored, "the first commit")
        consumer.send_signal(signal.SIGSTOP)
        assert self.stored() < COUNT

    def finish(self):
        until(lambda: self.broker.committed(self.group) == self.total, "the last offsets", seconds=900)


@pytest.fixture
def run(broker, postgres, traffic, tmp_path):
    (topic, total, _), group, url = traffic, uuid.uuid4().hex, postgres.database()
    settings = environment(
        tmp_path, database_url=url, kafka_servers=broker.address, kafka_topics=topic, kafka_group=group
    )
    with Store.open(url) as store:
        yield Run(broker, store, settings, group, total)


def test_a_consumer_is_killed(run, traffic):
    with consuming(run.settings) as first:
        run.freeze_midway(first)
    with consuming(run.settings) as second:
        run.finish()
        second.terminate()
        assert second.wait(120) == 0
    assert records(run.store) == traffic[2]


def test_the_group_rebalances(run, traffic):
    """The first consumer loses its partitions in the middle of a batch, then comes back with stale offsets."""
    with consuming(run.settings) as first:
        run.freeze_midway(first)
        until(lambda: not run.broker.members(run.group), "the first to be put out")
        with consuming(run.settings):
            until(lambda: run.broker.members(run.group), "the second to join")
            first.send_signal(signal.SIGCONT)
            until(lambda: run.broker.members(run.group) == 2, "both to share the topic")
            run.finish()
    assert records(run.store) == traffic[2]


def test_the_broker_is_killed_and_restarted(run, traffic):
    with consuming(run.settings) as consumer:
        run.freeze_midway(consumer)
        run.broker.kill()
        consumer.send_signal(signal.SIGCONT)
        run.broker.start()
        run.finish()
    assert records(run.store) == traffic[2]


def test_the_database_crashes_and_restarts(run, traffic, postgres):
    with consuming(run.settings) as consumer:
        run.freeze_midway(consumer)
        postgres.stop("immediate")
        consumer.send_signal(signal.SIGCONT)
        postgres.start()
        run.finish()
    until(run.stored, "the database")
    assert records(run.store) == traffic[2]
