"""Prometheus metrics: requests as the serving processes count them, and the rest as the database has it."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from functools import cache

from litestar import Response, get
from litestar.handlers import HTTPRouteHandler
from prometheus_client import CollectorRegistry, Counter, Histogram, Metric, generate_latest, multiprocess
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily

from waypost_api.context import Request, engine_of, tenant_of
from waypost_engine.store import Store
from waypost_schemas.clock import SECOND, now

_SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
_TRAFFIC = CollectorRegistry()
_REQUESTS = Counter("waypost_requests", "Requests answered", ["route", "method", "status"], registry=_TRAFFIC)
_SECONDS = Histogram(
    "waypost_request_duration_seconds",
    "Time taken to answer",
    ["route"],
    buckets=(0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10),
    registry=_TRAFFIC,
)


def observe(route: str, method: str, status: int, seconds: float) -> None:
    """`route` is a template, so that labels are few and hold nothing that a caller chose."""
    requests, duration = _series(route, method, status)
    requests.inc()
    duration.observe(seconds)


@cache
def _series(route: str, method: str, status: int) -> tuple[Counter, Histogram]:
    return _REQUESTS.labels(route, method, status), _SECONDS.labels(route)


@contextlib.contextmanager
def shared_between_workers() -> Iterator[None]:
    """Processes started within the block count together, so that any of them can answer for all."""
    with tempfile.TemporaryDirectory(prefix="waypost-metrics-") as folder:
        os.environ[_SHARED_FOLDER] = folder
        try:
            yield
        finally:
            del os.environ[_SHARED_FOLDER]


@get("/metrics", sync_to_thread=True, media_type="text/plain", tags=["Operations"], summary="Prometheus metrics")
def metrics(request: Request) -> Response[bytes]:
    """Those with a `tenant` label are the key's tenant's alone."""
    registry = CollectorRegistry()
    if _SHARED_FOLDER in os.environ:
        multiprocess.MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    else:
        registry.register(_TRAFFIC)
    registry.register(_Stored(engine_of(request).store, tenant_of(request)))
    return Response(generate_latest(registry), media_type="text/plain; version=0.0.4")


class _Stored:
    def __init__(self, store: Store, tenant: str) -> None:
        self._store, self._tenant = store, tenant

    def collect(self) -> Iterator[Metric]:
        at = now()
        courses = [course for course in self._store.schedule.progress() if course.ref.tenant == self._tenant]
        stale = [course for course in courses if course.stale]
        oldest = min((course.trained_at for course in stale if course.trained_at), default=at)
        written = CounterMetricFamily("waypost_records_written", "Records stored in today's courses", labels=["tenant"])
        written.add_metric([self._tenant], sum(course.records for course in courses))
        yield written
        yield GaugeMetricFamily("waypost_database_bytes", "The size of the database", self._store.database.size())
        for name, meaning, value in (
            ("courses", "Courses", len(courses)),
            ("courses_stale", "Courses that have changed since their model was trained", len(stale)),
            ("courses_untrained", "Courses without a model", sum(not course.trained_at for course in stale)),
            ("courses_failing", "Courses whose last training failed", sum(c.failing(at) for c in courses)),
            ("model_age_seconds", "The age of the oldest model whose course has changed", (at - oldest) / SECOND),
            ("set_aside_statements", "Statements that could not be read", self._store.aside.count(self._tenant)),
        ):
            gauge = GaugeMetricFamily(f"waypost_{name}", meaning, labels=["tenant"])
            gauge.add_metric([self._tenant], value)
            yield gauge
        yield from self._sources()

    def _sources(self) -> Iterator[Metric]:
        statuses = [status for status in self._store.sources.statuses() if status.tenant == self._tenant]
        for name, meaning, values in (
            ("lag_messages", "Messages not yet read", [status.lag_messages for status in statuses]),
            ("lag_seconds", "How far reading is behind", [status.lag_seconds for status in statuses]),
            ("failing", "1 if the last attempt to read failed", [status.failing for status in statuses]),
            (
                "last_success_timestamp_seconds",
                "When it was last read",
                [status.last_success and status.last_success / SECOND for status in statuses],
            ),
        ):
            gauge = GaugeMetricFamily(f"waypost_source_{name}", meaning, labels=["tenant", "source"])
            for status, value in zip(statuses, values, strict=True):
                if value is not None:
                    gauge.add_metric([self._tenant, status.name], value)
            yield gauge


routes: list[HTTPRouteHandler] = [metrics]
