"""Runs the sources that the settings name: Kafka and an LRS."""

import contextlib
import logging
import subprocess
import sys
from collections.abc import Iterator
from threading import Event, Thread
from typing import TYPE_CHECKING

from waypost.settings import read
from waypost_connector.sources.following import Ledger, Source, SourceError, keep_following
from waypost_connector.sources.kafka import KafkaSettings, KafkaSource
from waypost_connector.sources.lrs import LrsSource
from waypost_connector.sources.lrs_client import LrsSettings
from waypost_schemas.source import SourceCheck

if TYPE_CHECKING:
    from waypost_engine.store import Store

STOP_SECONDS = 15
_RESTART_SECONDS = 5

log = logging.getLogger("waypost.sources")


def configured() -> list[Source]:
    """Raises Invalid if a source's settings are incomplete."""
    kafka, lrs = read(KafkaSettings), read(LrsSettings)
    sources: list[Source] = []
    if kafka.kafka_servers or kafka.kafka_topics:
        sources.append(KafkaSource(kafka))
    if lrs.lrs_url or lrs.lrs_token_url or lrs.lrs_username:
        sources.append(LrsSource(lrs))
    return sources


def checks() -> list[SourceCheck]:
    """Try each configured source once."""
    findings = []
    for source in configured():
        try:
            source.check()
        except SourceError as error:
            findings.append(SourceCheck(source.name, False, f"{error}. {error.advice}"))
        else:
            findings.append(SourceCheck(source.name, True, f"can be read, for the tenant {source.tenant}"))
    return findings


def follow(sources: list[Source], store: "Store", stop: Event) -> None:
    """Read the sources until `stop` is set. One that is stuck in a request is left behind, which loses nothing."""
    threads = []
    for source in sources:
        log.info("source started", extra={"source": source.name, "tenant": source.tenant})
        ledger = Ledger(store.sources, source.tenant, source.name)
        threads.append(
            Thread(target=keep_following, args=(source, store.sink(source.tenant), ledger, stop), daemon=True)
        )
        threads[-1].start()
    stop.wait()
    for thread in threads:
        thread.join(STOP_SECONDS / (len(threads) + 1))


@contextlib.contextmanager
def running() -> Iterator[None]:
    """Keep `waypost consume` running beside the server, so that a backlog never competes with requests for the GIL."""
    if not configured():
        yield
        return
    stop = Event()
    supervisor = Thread(target=_supervise, args=(stop,), daemon=True)
    supervisor.start()
    try:
        yield
    finally:
        stop.set()
        supervisor.join()


def _supervise(stop: Event) -> None:
    """The child stops when its standard input closes, so it does not outlive a server that is killed."""
    command = [sys.executable, "-m", "waypost", "consume", "--until-stdin-closes"]
    while not stop.is_set():
        child = subprocess.Popen(command, stdin=subprocess.PIPE)
        while child.poll() is None and not stop.wait(0.5):
            pass
        try:
            child.communicate(timeout=STOP_SECONDS)
        except subprocess.TimeoutExpired:
            child.kill()
            child.wait()
        if not stop.wait(_RESTART_SECONDS):
            log.warning("the sources' process ended and is started again", extra={"status": child.returncode})
