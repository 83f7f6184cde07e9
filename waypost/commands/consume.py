"""`waypost consume`: the sources without the API."""

import os
import signal
from threading import Event, Thread
from typing import Annotated

import typer

from waypost_schemas.errors import Invalid


def consume(until_stdin_closes: Annotated[bool, typer.Option(hidden=True)] = False) -> None:
    """Read Kafka and the LRS that the settings name, until stopped. Several can share a topic."""
    from waypost import logs, sources
    from waypost.wiring import open_store

    if not (configured := sources.configured()):
        raise Invalid("no source is set: give WAYPOST_KAFKA_SERVERS and WAYPOST_KAFKA_TOPICS, or WAYPOST_LRS_URL")
    logs.configure()
    stop = Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())
    if until_stdin_closes:
        Thread(target=_stop_at_end_of_input, args=(stop,), daemon=True).start()
    with open_store() as store:
        sources.follow(configured, store, stop)


def _stop_at_end_of_input(stop: Event) -> None:
    while os.read(0, 1024):
        pass
    stop.set()
