"""Reads Kafka topics in a consumer group.

Offsets are committed after the database is, so a message may be read twice but is never lost, and the record's key
makes the second reading harmless.
"""

import contextlib
import logging
import time
from collections.abc import Iterator
from threading import Event
from typing import Any, Literal

import msgspec
from msgspec import Raw, Struct

from waypost_connector.pipeline import Translator, write
from waypost_connector.sources.following import Ledger, SourceError
from waypost_connector.splitting import UNREADABLE, Piece, unwrap
from waypost_schemas.errors import Invalid, Unavailable
from waypost_schemas.record import Batch, Sink

BATCH_SIZE = 20_000
REPORT_SECONDS = 15
STALL_SECONDS = 60
_BATCH_SECONDS = 3.0
_METADATA_MS = 30_000
_POLL_SIZE = 1_000
_TIMEOUT_MS = 10_000
_decode_object = msgspec.json.Decoder(dict[str, Raw]).decode


class KafkaSettings(Struct, frozen=True):
    kafka_servers: str = ""
    kafka_topics: str = ""
    kafka_group: str = ""
    kafka_tenant: str = "default"
    kafka_start: Literal["earliest", "latest"] = "earliest"
    kafka_path: str = ""
    kafka_security: Literal["", "PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] = ""
    kafka_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "PLAIN"
    kafka_username: str = ""
    kafka_password: str = ""
    kafka_ca_file: str = ""
    kafka_cert_file: str = ""
    kafka_key_file: str = ""


class KafkaSource:
    name = "kafka"

    def __init__(self, settings: KafkaSettings) -> None:
        self._settings, self.tenant = settings, settings.kafka_tenant
        self._servers, self._topics = _listed(settings.kafka_servers), _listed(settings.kafka_topics)
        self._group = settings.kafka_group or f"waypost-{self.tenant}"
        if not self._servers or not self._topics:
            raise Invalid("Kafka needs both WAYPOST_KAFKA_SERVERS and WAYPOST_KAFKA_TOPICS")
        # A password travels without TLS only if that is asked for by name.
        uses_tls = settings.kafka_ca_file or settings.kafka_cert_file
        implied = "SASL_SSL" if settings.kafka_username else "SSL" if uses_tls else "PLAINTEXT"
        self._security = settings.kafka_security or implied
        if self._security.startswith("SASL") and not (settings.kafka_username and settings.kafka_password):
            raise Invalid("SASL needs both WAYPOST_KAFKA_USERNAME and WAYPOST_KAFKA_PASSWORD")

    def check(self) -> None:
        with self._connected() as consumer:
            self._partitions(consumer)

    def follow(self, sink: Sink, ledger: Ledger, stop: Event) -> Iterator[None]:
        with self._connected() as consumer:
            self._partitions(consumer)
            _subscribe(consumer, self._topics)
            next_report = 0.0
            stalled_since: float | None = None
            committed: dict[Any, int] = {}
            while not stop.is_set():
                batch, newest = self._gather(consumer)
                if not self._store(batch, sink, ledger, stop):
                    return
                positions = _positions(consumer)
                if not _is_member(consumer) or (positions != committed and not _commit(consumer, positions)):
                    stalled_since = stalled_since or time.monotonic()
                    self._limit_stall(stalled_since)
                    continue  # with no report, which would pass for a success
                stalled_since = None
                if positions != committed:
                    committed = positions
                    yield
                if time.monotonic() >= next_report and not stop.is_set():
                    ledger.report(*self._lag(consumer, newest))
                    next_report = time.monotonic() + REPORT_SECONDS
                    yield

    def _limit_stall(self, since: float) -> None:
        """A rebalance is no failure, unless it lasts."""
        if time.monotonic() - since > STALL_SECONDS:
            raise SourceError(
                f"could not join or commit to the Kafka group {self._group} for {STALL_SECONDS} seconds",
                "Check that the broker is up, and look for a member of the group that hangs or keeps restarting.",
            )

    def _gather(self, consumer: Any) -> tuple[Batch, float | None]:
        """Wait for a message, then take what else is at hand. Also gives the last message's time."""
        polled = consumer.poll(timeout_ms=1_000, max_records=_POLL_SIZE)
        translator, newest = Translator(self.name), None
        deadline = time.monotonic() + _BATCH_SECONDS
        while polled:
            for messages in polled.values():
                values = (message.value for message in messages if message.value)  # the rest are tombstones
                translator.add(map(self._at_path, values) if self._settings.kafka_path else values)
                newest = messages[-1].timestamp / 1000
            if translator.is_full(BATCH_SIZE) or time.monotonic() > deadline:
                break
            polled = consumer.poll(timeout_ms=100 if _is_behind(consumer) else 0, max_records=_POLL_SIZE)
        return translator.finish(), newest

    def _at_path(self, message: bytes) -> Piece:
        """A message without the path goes on whole, to be read as it is or set aside."""
        piece: Piece = message
        try:
            for name in self._settings.kafka_path.split("."):
                in_string = unwrap(piece) if bytes(memoryview(piece)[:1]) == b'"' else None
                piece = _decode_object(in_string[0] if in_string else piece)[name]
        except (*UNREADABLE, KeyError):
            return message
        return piece

    def _store(self, batch: Batch, sink: Sink, ledger: Ledger, stop: Event) -> bool:
        """Wait for the database while staying in the group: leaving it would only hand the wait to another consumer."""
        while True:
            try:
                write(batch, sink)
            except Unavailable as error:
                ledger.report_failure(error)
                if stop.wait(2):
                    return False
            else:
                return True

    def _lag(self, consumer: Any, newest: float | None) -> tuple[float, int]:
        """In seconds, and in messages for the whole group, so that every consumer in it reports the same."""
        partitions = self._partitions(consumer)
        ends = consumer.end_offsets(partitions, timeout_ms=_TIMEOUT_MS)
        starts = consumer.beginning_offsets(partitions, timeout_ms=_TIMEOUT_MS)
        unread = starts if self._settings.kafka_start == "earliest" else ends
        done = {p: max(consumer.committed(p, timeout_ms=_TIMEOUT_MS) or unread[p], starts[p]) for p in partitions}
        lag = sum(max(ends[partition] - done[partition], 0) for partition in partitions)
        return max(time.time() - newest, 0) if lag and newest else 0.0, lag

    def _partitions(self, consumer: Any) -> list[Any]:
        from kafka import TopicPartition

        numbers = {topic: consumer.partitions_for_topic(topic) for topic in self._topics}
        if absent := [topic for topic, found in numbers.items() if not found]:
            raise SourceError(
                f"Kafka shows no topic named {', '.join(absent)}",
                "Create it, correct WAYPOST_KAFKA_TOPICS, or let this user describe and read it.",
            )
        return [TopicPartition(topic, number) for topic, found in numbers.items() for number in found]

    @contextlib.contextmanager
    def _connected(self) -> Iterator[Any]:
        from kafka import KafkaConsumer
        from kafka.errors import KafkaError

        # Its network thread warns whenever a batch being stored holds the interpreter for a tenth of a second.
        logging.getLogger("kafka.net.selector").setLevel(logging.ERROR)
        try:
            consumer = KafkaConsumer(**self._options())
            try:
                yield consumer
            finally:
                consumer.close(timeout_ms=2_000)
        except (KafkaError, OSError) as error:
            raise SourceError(
                f"cannot read from Kafka at {', '.join(self._servers)} over {self._security}: {type(error).__name__}",
                "Check that the broker is up, then WAYPOST_KAFKA_SERVERS, WAYPOST_KAFKA_SECURITY, the user, password "
                "and certificate files, and that the user may read the topics and join the group.",
            ) from error

    def _options(self) -> dict[str, object]:
        settings = self._settings
        return {
            "bootstrap_servers": self._servers,
            "bootstrap_timeout_ms": _TIMEOUT_MS,
            "client_id": "waypost",
            "group_id": self._group,
            "auto_offset_reset": settings.kafka_start,
            "enable_auto_commit": False,
            "allow_auto_create_topics": False,
            "isolation_level": "read_committed",
            "session_timeout_ms": _TIMEOUT_MS,
            "reconnect_backoff_max_ms": 2_000,
            "metadata_max_age_ms": _METADATA_MS,
            "max_partition_fetch_bytes": 4 << 20,
            "fetch_max_bytes": 16 << 20,
            # A fetch that waits on drained partitions holds up the next one for those with a backlog.
            "fetch_max_wait_ms": 50,
            "metrics_enabled": False,
            "security_protocol": self._security,
            "sasl_mechanism": settings.kafka_mechanism if self._security.startswith("SASL") else None,
            "sasl_plain_username": settings.kafka_username or None,
            "sasl_plain_password": settings.kafka_password or None,
            "ssl_cafile": settings.kafka_ca_file or None,
            "ssl_certfile": settings.kafka_cert_file or None,
            "ssl_keyfile": settings.kafka_key_file or None,
        }


def _subscribe(consumer: Any, topics: list[str]) -> None:
    """Work around kafka-python 3.0, which can drop a rejoin that it began because the topics' partitions changed.

    It forgets that reason once it has assigned the partitions. Unless a poll is waiting just then, no later one takes
    up the result, and the consumer sends no heartbeat and commits nothing for good. A rejoin that was requested is
    remembered to its end, so each one is requested as it begins. There is no public call for that.
    """
    from kafka import ConsumerRebalanceListener

    class Rejoining(ConsumerRebalanceListener):  # type: ignore[misc]
        def on_partitions_revoked(self, revoked: object) -> None:
            consumer._coordinator.request_rejoin()

        def on_partitions_assigned(self, assigned: object) -> None:
            pass

    consumer.subscribe(topics, listener=Rejoining())
    consumer.topics()  # or the partitions are first noted after joining, as a change that costs a second rebalance


def _is_member(consumer: Any) -> bool:
    from kafka.structs import MemberState

    return bool(consumer.group_metadata().state == MemberState.STABLE)


def _positions(consumer: Any) -> dict[Any, int]:
    """Where each partition goes on. Unlike a message's offset, this also passes the markers of transactions."""
    positions = {partition: consumer.position(partition, timeout_ms=0) for partition in consumer.assignment()}
    return {partition: position for partition, position in positions.items() if position is not None}


def _is_behind(consumer: Any) -> bool:
    """Only a backlog is worth waiting for: a trickle is stored as it comes."""
    return any((consumer.highwater(partition) or 0) > position for partition, position in _positions(consumer).items())


def _commit(consumer: Any, positions: dict[Any, int]) -> bool:
    """False if the group has rebalanced: the partitions' new owners read those messages again."""
    from kafka import OffsetAndMetadata
    from kafka.errors import CommitFailedError, RebalanceInProgressError

    marks = {partition: OffsetAndMetadata(position, "", -1) for partition, position in positions.items()}
    try:
        consumer.commit(marks, timeout_ms=_TIMEOUT_MS)
    except (CommitFailedError, RebalanceInProgressError):
        return False
    return True


def _listed(text: str) -> list[str]:
    return text.replace(",", " ").split()
