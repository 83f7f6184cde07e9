"""Retrains changed courses and expires old data, beside the server. The work itself is done in other processes."""

import contextlib
import logging
import threading
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import Annotated

from msgspec import Meta, Struct

from waypost import logs
from waypost.settings import read
from waypost.trainer import train_all
from waypost.wiring import open_store
from waypost.workers import Cluster, Processes, Workers
from waypost_engine.store import Store
from waypost_engine.store.schedule import Progress
from waypost_schemas.clock import DAY, MINUTE, now
from waypost_schemas.errors import WaypostError

Days = Annotated[int, Meta(ge=1, le=36_500)]
Minutes = Annotated[float, Meta(ge=0.01, le=100_000)]

_BUSY_SHARE, _BUSY_RECORDS = 0.05, 200
"""A course is as busy as can be once its new records are this share of all, and at least this many."""
_COURSES_PER_SLOT = 20
"""After a round of so many, the order is decided anew."""

log = logging.getLogger("waypost.scheduler")


class Training(Struct):
    train_min_minutes: Minutes = 10
    train_max_minutes: Minutes = 360
    train_jobs: Annotated[int, Meta(ge=1, le=256)] | None = None
    dask_address: str = ""


class Keeping(Struct):
    aside_days: Days = 14
    retention_days: Days | None = None


def wait(course: Progress, settings: Training) -> float:
    """How long after its last training a changed course is trained again."""
    soonest, latest = settings.train_min_minutes * MINUTE, settings.train_max_minutes * MINUTE
    if course.failures:
        return min(soonest * 2.0 ** min(course.failures - 1, 30), max(soonest, latest))
    if not course.trained_at:
        return soonest
    busy = course.backlog / max(_BUSY_RECORDS, _BUSY_SHARE * course.records)
    return max(soonest, latest * (1 - busy))


def due(courses: list[Progress], settings: Training, at: int) -> list[Progress]:
    """The most overdue first, each measured against its own wait."""
    waiting = (course for course in courses if course.stale and course.leased_until < at)
    lateness = [((at - course.attempted_at) / wait(course, settings), course) for course in waiting]
    return [course for late, course in sorted(lateness, key=lambda pair: -pair[0]) if late >= 1]


def expire_aside(store: Store, settings: Keeping) -> int:
    before = now() - settings.aside_days * DAY
    return sum(store.aside.purge(tenant, before) for tenant in store.aside.counts())


def expire_records(url: str, days: int) -> int:
    """The limit moves once a day, as each removal makes the course load and train anew."""
    with Store.open(url) as store:
        return store.privacy.expire((now() // DAY - days) * DAY)


class Jobs:
    """What the scheduler does. Every replica may run them all: leases share out the courses."""

    def __init__(self, store: Store, training: Training, keeping: Keeping) -> None:
        self._store, self._training, self._keeping = store, training, keeping
        self._lock = threading.Lock()
        self._stopped = False
        self._expired_on = 0
        self._busy: set[Workers] = set()

    def train(self) -> None:
        while not self._stopped and (courses := due(self._store.schedule.progress(), self._training, now())):
            address, slots = self._training.dask_address, self._training.train_jobs or 1
            with self._using(Cluster(address) if address else Processes(slots, background=True)) as workers:
                for outcome in train_all(self._store, courses[: _COURSES_PER_SLOT * workers.slots], workers):
                    facts = {"tenant": outcome.ref.tenant, "course": outcome.ref.iri}
                    if outcome.failure:
                        log.error("training failed", extra=facts | outcome.failure.for_log)
                    elif outcome.status == "trained":
                        log.info("trained", extra=facts | {"seconds": round(outcome.seconds, 1)})
            if len(courses) <= _COURSES_PER_SLOT * workers.slots:
                return

    def expire(self) -> None:
        counts = {"set_aside": expire_aside(self._store, self._keeping), "records": 0}
        if (days := self._keeping.retention_days) and (today := now() // DAY) != self._expired_on:
            with self._using(Processes(1)) as workers:
                counts["records"] = workers.call(expire_records, self._store.url, days)
            self._expired_on = today
        if any(counts.values()):
            log.info("expired", extra=counts)

    def attempt(self, job: Callable[[], None]) -> None:
        try:
            job()
        except Exception as error:
            if not self._stopped:
                level = logging.WARNING if isinstance(error, WaypostError) else logging.ERROR
                log.log(level, "job failed", extra={"job": job.__name__, **logs.describe(error)})

    def stop(self) -> None:
        """A training that is cut short leaves the last model serving."""
        with self._lock:
            self._stopped = True
            for workers in self._busy:
                workers.close()

    @contextlib.contextmanager
    def _using(self, workers: Workers) -> Iterator[Workers]:
        with self._lock:
            self._busy.add(workers)
            if self._stopped:
                workers.close()
        try:
            yield workers
        finally:
            with self._lock:
                self._busy.remove(workers)
                workers.close()


@contextlib.contextmanager
def scheduling() -> Iterator[None]:
    """Run the jobs until the block ends."""
    from apscheduler.schedulers.background import BackgroundScheduler

    training, keeping = read(Training), read(Keeping)
    logging.getLogger("apscheduler").setLevel(logging.ERROR)  # it warns whenever a round outlasts the interval
    with open_store() as store:
        jobs = Jobs(store, training, keeping)
        scheduler = BackgroundScheduler(timezone=UTC, job_defaults={"coalesce": True, "misfire_grace_time": None})
        for job, seconds in ((jobs.train, min(30, training.train_min_minutes * 60)), (jobs.expire, 3600)):
            scheduler.add_job(jobs.attempt, "interval", [job], seconds=seconds, next_run_time=datetime.now(UTC))
        scheduler.start()
        try:
            yield
        finally:
            jobs.stop()
            scheduler.shutdown()
