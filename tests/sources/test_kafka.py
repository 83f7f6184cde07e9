"""Against a real broker."""

import contextlib
import json

import pytest
from kafka import KafkaConsumer, KafkaProducer

from benchmarks.common import environment, serving
from benchmarks.statements import encoded
from tests.servers.broker import PASSWORD, USER
from tests.servers.process import until
from tests.sources.support import clean_run, following, record_count, records, status
from waypost_connector.sources import kafka
from waypost_connector.sources.following import SourceError
from waypost_connector.sources.kafka import KafkaSettings, KafkaSource
from waypost_schemas.errors import Invalid


def source(broker, topic, **more):
    settings = {"servers": broker.address, "topics": topic, "group": topic, **more}
    return KafkaSource(KafkaSettings(**{f"kafka_{name}": str(value) for name, value in settings.items()}))


def read_all(broker, topic, store, count, **more):
    with following(source(broker, topic, **more), store):
        until(lambda: broker.committed(topic) >= count, "the offsets")


@contextlib.contextmanager
def idle_member(broker, topic):
    """Another member of the group. It reads nothing, and holds up the next rebalance until it is closed."""
    options = {"bootstrap_servers": broker.address, "group_id": topic, "enable_auto_commit": False}
    with contextlib.closing(KafkaConsumer(topic, **options)) as member:
        member.topics()
        until(lambda: member.poll(timeout_ms=1_000) or member.assignment(), "the other member to join")
        yield member


def test_envelopes_are_opened_and_poison_blocks_nothing(broker, store, tmp_path):
    topic, six = broker.topic(1), list(encoded(6))
    change = json.dumps({"before": None, "after": {"payload": six[4].decode()}}).encode()
    poison = [b"\x00\x00\x00\x00\x07\xff avro", b'{"actor": 1}', b"[" * 100_000]
    messages = [six[0], *poison, b"[%s,%s]" % (six[1], six[2]), None, b'{"event": %s}' % six[3], change, six[5]]
    broker.send(topic, messages)
    read_all(broker, topic, store, len(messages))
    assert records(store) == clean_run(tmp_path, six)
    assert {entry.body for entry in store.aside.list("default")} == set(poison)
    assert not status(store, "kafka").failing


def test_lag_is_reported_and_latest_skips_the_past(broker, store, monkeypatch):
    topic, statements = broker.topic(2), list(encoded(5))
    broker.send(topic, statements[:3])
    monkeypatch.setattr(kafka, "REPORT_SECONDS", 0)
    read_all(broker, topic, store, 3, start="latest")
    broker.send(topic, statements[3:])
    with following(source(broker, topic, start="latest"), store):
        until(lambda: record_count(store) == 2 and status(store, "kafka").lag_messages == 0, "no lag")
    assert record_count(store) == 2


def test_a_rebalance_that_ends_between_polls_is_taken_up(broker, store, monkeypatch):
    """New partitions make the leader rejoin, and the broker answers while it is busy with the database."""
    topic, write = broker.topic(2), kafka.write
    monkeypatch.setattr(kafka, "_METADATA_MS", 500)
    monkeypatch.setattr(kafka, "STALL_SECONDS", 3_600)  # starting again must not be what saves it
    with following(source(broker, topic), store):
        until(lambda: status(store, "kafka").last_success and broker.members(topic), "the source to lead")
        with idle_member(broker, topic) as other:
            until(lambda: broker.members(topic) == 2, "both to share the topic")

            def slow_write(batch, sink):
                if not broker.members(topic):
                    other.close()
                    until(lambda: broker.members(topic), "the rebalance to end")
                    monkeypatch.setattr(kafka, "write", write)
                write(batch, sink)

            monkeypatch.setattr(kafka, "write", slow_write)
            with broker.admin() as admin:
                admin.create_partitions({topic: 3})
            until(lambda: kafka.write is write, "the slow write")
        broker.send(topic, encoded(6))
        until(lambda: broker.committed(topic) == 6, "the offsets", seconds=60)
    assert record_count(store) == 6


def test_a_group_that_does_not_settle_is_a_failure_until_it_does(broker, store, monkeypatch):
    topic = broker.topic(1)
    monkeypatch.setattr(kafka, "STALL_SECONDS", 2)
    with idle_member(broker, topic) as other, following(source(broker, topic), store):
        broker.send(topic, encoded(3))
        until(lambda: status(store, "kafka").failing, "the failure", seconds=60)
        assert f"group {topic}" in status(store, "kafka").problem
        assert not status(store, "kafka").last_success
        monkeypatch.setattr(kafka, "STALL_SECONDS", 60)
        other.close()
        until(lambda: broker.committed(topic) == 3 and not status(store, "kafka").failing, "the recovery")
    assert record_count(store) == 3


def test_a_path_of_ones_own(broker, store):
    topic, (first, second) = broker.topic(1), encoded(2)
    in_string = json.dumps({"data": json.dumps({"xapi": json.loads(second)})}).encode()
    broker.send(topic, [b'{"data": {"xapi": %s}}' % first, in_string, b'{"other": 1}'])
    read_all(broker, topic, store, 3, path="data.xapi")
    assert (record_count(store), store.aside.count("default")) == (2, 1)


def test_every_compression(broker, store):
    topic, statements = broker.topic(1), list(encoded(40))
    for number, codec in enumerate(("gzip", "snappy", "lz4", "zstd")):
        broker.send(topic, statements[number::4], compression_type=codec)
    read_all(broker, topic, store, 40)
    assert record_count(store) == 40


def test_an_aborted_transaction_is_not_read_and_leaves_no_lag(broker, store):
    topic, (aborted, kept) = broker.topic(1), encoded(2)
    with contextlib.closing(KafkaProducer(bootstrap_servers=broker.address, transactional_id=topic)) as producer:
        producer.init_transactions()
        for message, end in ((aborted, producer.abort_transaction), (kept, producer.commit_transaction)):
            producer.begin_transaction()
            producer.send(topic, message).get(120)
            end()
    read_all(broker, topic, store, 4)
    assert record_count(store) == 1


@pytest.mark.parametrize("mechanism", ["PLAIN", "SCRAM-SHA-512"])
def test_sasl_over_tls(broker, store, mechanism):
    topic = broker.topic(1)
    broker.send(topic, encoded(3))
    secure = {"servers": f"127.0.0.1:{broker.secure_port}", "ca_file": broker.certificate, "mechanism": mechanism}
    read_all(broker, topic, store, 3, username=USER, password=PASSWORD, **secure)
    assert record_count(store) == 3


def test_a_wrong_password_and_an_unknown_certificate_are_refused(broker, monkeypatch):
    monkeypatch.setattr(kafka, "_TIMEOUT_MS", 3_000)
    topic, secure = broker.topic(1), {"servers": f"127.0.0.1:{broker.secure_port}", "username": USER}
    for wrong in ({"password": "wrong", "ca_file": broker.certificate}, {"password": PASSWORD}):
        with pytest.raises(SourceError, match="over SASL_SSL"):
            source(broker, topic, **secure, **wrong).check()


def test_a_missing_topic_is_named_and_not_created(broker):
    with pytest.raises(SourceError, match="no topic named misspelt"):
        source(broker, "misspelt").check()
    with broker.admin() as admin:
        assert "misspelt" not in admin.list_topics()


def test_serve_runs_its_sources_and_they_end_with_it(broker, store, tmp_path):
    topic = broker.topic(1)
    broker.send(topic, encoded(3))
    settings = environment(tmp_path, kafka_servers=broker.address, kafka_topics=topic, kafka_group=topic)
    with serving(settings) as (server, _):
        until(lambda: record_count(store) == 3, "the records")
        until(lambda: broker.members(topic) == 1, "the group to settle")
        server.kill()
        until(lambda: not broker.members(topic), "the consumer to leave")


def test_incomplete_settings_are_named():
    with pytest.raises(Invalid, match="WAYPOST_KAFKA_TOPICS"):
        KafkaSource(KafkaSettings(kafka_servers="127.0.0.1:9092"))
    with pytest.raises(Invalid, match="WAYPOST_KAFKA_PASSWORD"):
        KafkaSource(KafkaSettings(kafka_servers="127.0.0.1:9092", kafka_topics="t", kafka_username="u"))
