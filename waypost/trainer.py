"""Trains courses side by side, each under a lease, so that no two processes train one course at once."""

import contextlib
import threading
import time
import traceback
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from typing import Literal

from waypost import logs
from waypost.workers import Stopped, ThisProcess, Workers
from waypost_engine.store import CourseRef, Store
from waypost_engine.store.schedule import LEASE, Progress
from waypost_schemas.clock import SECOND, now
from waypost_schemas.errors import NotFound, Unavailable


@dataclass
class Failure:
    for_log: dict[str, object]
    for_terminal: str  # with the exception's message, which may quote data

    @classmethod
    def of(cls, error: Exception) -> "Failure":
        expected = isinstance(error, NotFound | Unavailable)
        return cls(logs.describe(error), str(error) if expected else "".join(traceback.format_exception(error)))


@dataclass
class Outcome:
    ref: CourseRef
    status: Literal["trained", "failed", "taken"]  # taken: by another process
    seconds: float = 0
    failure: Failure | None = None


def train_all(store: Store, courses: list[Progress], workers: Workers, *, insist: bool = False) -> Iterator[Outcome]:
    """Begin them in this order, and yield each as it ends. It closes the workers.

    To `insist` is to wait for those that another process holds, and train them if they are still stale then.
    """
    threads = ThreadPoolExecutor(workers.slots)
    try:
        while courses:
            if isinstance(workers, ThisProcess):  # in this thread, where Ctrl-C can reach it
                outcomes = (_train(store, course, workers) for course in courses)
            else:
                running = [threads.submit(_train, store, course, workers) for course in courses]
                outcomes = (done.result() for done in as_completed(running))
            taken = set()
            for outcome in outcomes:
                yield outcome
                if insist and outcome.status == "taken":
                    taken.add(outcome.ref)
            courses = _once_free(store, taken)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        workers.close()
        threads.shutdown()


def _once_free(store: Store, refs: set[CourseRef]) -> list[Progress]:
    while refs:
        stale = [course for course in store.schedule.progress() if course.ref in refs and course.stale]
        if all(course.leased_until < now() for course in stale):
            return stale
        time.sleep(0.2)
    return []


def _train(store: Store, course: Progress, workers: Workers) -> Outcome:
    began = time.monotonic()
    failure: Failure | None = None
    try:
        if not store.schedule.claim(course):
            return Outcome(course.ref, "taken")
        try:
            with _renewing(store, course.ref):
                failure = workers.call(fit, store.url, course.ref)
        except (Stopped, KeyboardInterrupt):
            store.schedule.abandon(course)
            raise
        except Exception as error:
            failure = Failure.of(error)
        store.schedule.release(course.ref, failed=failure is not None)
    except Unavailable as error:
        failure = failure or Failure.of(error)
    return Outcome(course.ref, "failed" if failure else "trained", time.monotonic() - began, failure)


def fit(url: str, ref: CourseRef) -> Failure | None:
    """Runs on a worker. A failure is returned, as a traceback would not survive the way back."""
    try:
        from waypost_engine.training import train_course

        with Store.open(url) as store:
            if store.courses.find(ref.tenant, ref.iri) != ref:
                raise NotFound("the course has been deleted, or this worker sees another database")
            store.courses.save_snapshot(ref)  # training and serving then load from it
            train_course(store, ref)
    except Exception as error:
        return Failure.of(error)
    return None


@contextlib.contextmanager
def _renewing(store: Store, ref: CourseRef) -> Iterator[None]:
    done = threading.Event()

    def renew() -> None:
        while not done.wait(LEASE / SECOND / 4):
            with contextlib.suppress(Unavailable):
                store.schedule.renew(ref)

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        done.set()
