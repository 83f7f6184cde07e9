"""waypost serve"""

import signal
import sys
from contextlib import ExitStack
from typing import TYPE_CHECKING, Annotated

import typer
from msgspec import Meta, Struct

from waypost import settings, wiring
from waypost_schemas.limits import DEFAULT_CACHE_RECORDS

if TYPE_CHECKING:
    from litestar import Litestar

Port = Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")]


class Serving(Struct):
    cache_records: Annotated[int, Meta(ge=1)] = DEFAULT_CACHE_RECORDS


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Port = 8000,
    workers: Annotated[int, typer.Option(min=1, max=256, help="How many processes answer requests.")] = 1,
    scheduler: Annotated[bool, typer.Option(help="Retrain changed courses, and expire old data.")] = True,
) -> None:
    """Run the API, the scheduler and the configured sources."""
    from waypost import logs, sources
    from waypost.scheduler import scheduling
    from waypost_api import metrics

    logs.configure()
    settings.read(Serving)
    wiring.open_store().close()  # a wrong setting stops the start, rather than each worker
    with ExitStack() as running:
        if workers > 1:
            running.enter_context(metrics.shared_between_workers())
        if scheduler:
            running.enter_context(scheduling())
        running.enter_context(sources.running())
        listen(f"{__name__}:application", host, port, workers)


def application() -> "Litestar":
    """Called in each serving process."""
    from waypost import logs
    from waypost_api.app import create_app
    from waypost_engine.service import Engine
    from waypost_engine.warmup import warm_up

    logs.configure()
    warm_up()
    store = wiring.open_store()
    app = create_app(Engine(store, settings.read(Serving).cache_records))
    app.on_shutdown.append(store.close)  # SQLite then moves its log into the database's file
    return app


def listen(app: "Litestar | str", host: str, port: int, workers: int = 1) -> None:
    """Serve until SIGTERM or SIGINT, and finish the requests in progress."""
    import uvicorn

    # Uvicorn raises the signal again once it has stopped, which must unwind the caller rather than kill it.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    uvicorn.run(
        app,
        factory=isinstance(app, str),
        host=host,
        port=port,
        workers=workers,
        log_config=None,
        access_log=False,
        server_header=False,
        ws="none",
        timeout_keep_alive=75,
        timeout_graceful_shutdown=25,
        timeout_worker_healthcheck=120,
    )
