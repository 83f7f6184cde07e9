"""Places to run a function: other processes of this machine, or a Dask cluster."""

import contextlib
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any, Protocol, TypeVar

from waypost_schemas.errors import Invalid, Unavailable

T = TypeVar("T")
_NICENESS = 10  # not the lowest priority, at which a busy machine could starve a worker that holds a database lock


class Stopped(Exception):
    """The workers were closed during the call."""


class Workers(Protocol):
    slots: int
    """How many calls can run at once."""

    def call(self, function: Callable[..., T], *arguments: object) -> T:
        """Raises Unavailable if the worker dies, and Stopped if it is closed."""
        ...

    def close(self) -> None:
        """Stop at once, even in the middle of calls."""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class ThisProcess:
    slots = 1

    def call(self, function: Callable[..., T], *arguments: object) -> T:
        return function(*arguments)

    def close(self) -> None:
        pass


class Processes:
    """Each slot is a pool of one, since a worker that dies takes its whole pool with it."""

    def __init__(self, slots: int, *, background: bool = False) -> None:
        """In the `background`, workers use one thread each, and give way to other processes."""
        self.slots = slots
        self._context = multiprocessing.get_context("spawn")
        far_end, self._lifeline = self._context.Pipe(duplex=False)
        self._setup = (far_end, 1 if background else max(1, cores() // slots), background)
        self._idle: SimpleQueue[ProcessPoolExecutor] = SimpleQueue()
        for _ in range(slots):
            self._idle.put(self._pool())

    def call(self, function: Callable[..., T], *arguments: object) -> T:
        pool = self._idle.get()
        try:
            if self._lifeline.closed:
                raise Stopped
            return pool.submit(function, *arguments).result()
        except BrokenProcessPool:
            if self._lifeline.closed:
                raise Stopped from None
            pool.shutdown()
            pool = self._pool()
            raise Unavailable("its process was stopped, perhaps for lack of memory") from None
        finally:
            self._idle.put(pool)

    def close(self) -> None:
        self._lifeline.close()
        for pool in [self._idle.get() for _ in range(self.slots)]:
            pool.shutdown()
            self._idle.put(pool)

    def _pool(self) -> ProcessPoolExecutor:
        return ProcessPoolExecutor(1, self._context, _begin, self._setup)


def _begin(lifeline: Connection, threads: int, background: bool) -> None:
    """A worker ends when its lifeline closes, which also happens if its parent is killed."""

    def end_with_lifeline() -> None:
        lifeline.poll(None)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_lifeline, daemon=True).start()
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"):
        os.environ.setdefault(name, str(threads))
    if background:
        with contextlib.suppress(AttributeError, OSError):
            os.nice(_NICENESS)


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise Invalid('a Dask cluster needs the "cluster" extra: pip install ".[cluster]"') from None
        self._dask: Any = distributed
        self._closed = False
        try:
            self._client = self._dask.Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError):
            raise Unavailable(f"no Dask scheduler answers at {address}") from None
        self.slots = sum(self._client.nthreads().values())
        if not self.slots:
            self.close()
            raise Unavailable(f"the Dask cluster at {address} has no workers")

    def call(self, function: Callable[..., T], *arguments: object) -> T:
        try:
            result: T = self._client.submit(function, *arguments, pure=False).result()
        except self._dask.KilledWorker:
            raise Unavailable("its Dask workers died, perhaps for lack of memory") from None
        except Exception as error:
            if self._closed:
                raise Stopped from error
            raise
        return result

    def close(self) -> None:
        self._closed = True
        self._client.close()
