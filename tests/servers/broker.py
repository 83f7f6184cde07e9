"""A real Apache Kafka broker, with a plain listener and one that wants TLS and a password."""

import contextlib
import subprocess
import uuid

from kafka import KafkaAdminClient, KafkaProducer
from kafka.errors import KafkaError

from benchmarks.common import free_port
from tests.servers.process import SERVERS_DIR, Server, until

USER, PASSWORD = "waypost", "only-for-tests"
_JAVA = ["java", "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", f"{SERVERS_DIR}/kafka/lib/*"]
_PROPERTIES = """
process.roles=broker,controller
node.id=1
controller.quorum.voters=1@127.0.0.1:{controller}
controller.listener.names=CONTROLLER
listeners=PLAINTEXT://127.0.0.1:{plain},SASL_SSL://127.0.0.1:{secure},CONTROLLER://127.0.0.1:{controller}
listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT
log.dirs=data
log.cleaner.enable=false
offsets.topic.replication.factor=1
offsets.topic.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
group.initial.rebalance.delay.ms=0
ssl.keystore.type=PEM
ssl.keystore.location=broker.pem
sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-512
listener.name.sasl_ssl.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required \
user_{user}="{password}";
listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
"""


class Broker(Server):
    def __init__(self):
        self.port, self.secure_port = free_port(), free_port()
        self.address = f"127.0.0.1:{self.port}"

    def prepare(self):
        self.certificate = self.folder / "certificate.pem"
        subject = "-subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1"
        self._run(f"openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out certificate.pem {subject}".split())
        (self.folder / "broker.pem").write_text((self.folder / "key.pem").read_text() + self.certificate.read_text())
        ports = {"plain": self.port, "secure": self.secure_port, "controller": free_port()}
        (self.folder / "properties").write_text(_PROPERTIES.format(**ports, user=USER, password=PASSWORD))
        scram = f"SCRAM-SHA-512=[name={USER},password={PASSWORD}]"
        self._run([*_JAVA, "kafka.tools.StorageTool", "format", "-t", "A" * 21 + "w", "-c", "properties", "-S", scram])

    def command(self):
        return [*_JAVA, "kafka.Kafka", "properties"]

    def start(self):
        super().start()
        until(self._answers, "the broker to answer")

    def admin(self):
        return contextlib.closing(KafkaAdminClient(bootstrap_servers=self.address))

    def topic(self, partitions=4):
        name = f"statements-{uuid.uuid4().hex}"
        with self.admin() as admin:
            admin.create_topics({name: {"num_partitions": partitions, "replication_factor": 1}})
        return name

    def send(self, topic, messages, **options):
        settings = {"bootstrap_servers": self.address, "batch_size": 500_000, "linger_ms": 200, **options}
        with contextlib.closing(KafkaProducer(**settings)) as producer:
            partitions = len(producer.partitions_for(topic))
            sent = [producer.send(topic, value, b"k", partition=n % partitions) for n, value in enumerate(messages)]
            producer.flush()
            assert all(future.succeeded() for future in sent)

    def committed(self, group):
        """How many messages the group is done with."""
        with contextlib.suppress(KafkaError), self.admin() as admin:
            return sum(max(mark.offset, 0) for mark in admin.list_group_offsets(group)[group].values())
        return 0

    def members(self, group):
        """How many consumers share the group's partitions, once it has settled."""
        with self.admin() as admin:
            described = admin.describe_groups([group])[group]
        return len(described["members"]) if described["group_state"] == "Stable" else 0

    def _answers(self):
        with contextlib.suppress(KafkaError), self.admin() as admin:
            return admin.describe_cluster()["brokers"]
        return False

    def _run(self, command):
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        assert not done.returncode, (done.stdout + done.stderr)[-2000:]
