"""Starts each server and measures its routes."""

import contextlib
import itertools
import statistics
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import httpx
import msgspec

from benchmarks.common import serving, waypost
from benchmarks.interfaces.courses import Site
from benchmarks.interfaces.routes import Route
from benchmarks.meter import Cost, cpu_seconds, forget_peak, peak_megabytes
from waypost_connector import ingest
from waypost_schemas.clock import from_ms

REPEATS = 5
_SLOW_SECONDS = 0.05


class Timing(NamedTuple):
    cost: Cost
    held_up: float | None = None  # the longest that a student of the course waited meanwhile


class Server:
    """`waypost serve`, `report` or `demo`, on a new copy of the site."""

    def __init__(self, site: Site, command: str, stack: contextlib.ExitStack) -> None:
        site.restore()
        key = waypost(site.env, "key", "create", "benchmark", "--scope", "admin").strip()
        arguments = {"serve": ["--no-scheduler"], "report": [f"--at={from_ms(site.at):%FT%T}"], "demo": []}[command]
        with (log := site.home / "server.log").open("w") as output:
            process, port = stack.enter_context(serving(site.env, command, *arguments, log=output))
        self._site, self._pid, self._numbers, self._is_api = site, process.pid, itertools.count(1), command == "serve"
        self._store = stack.enter_context(site.store())
        self._secret = {"secret": log.read_text().split("secret=")[1].split()[0]} if command == "report" else {}
        headers = {"Authorization": f"Bearer {key}"}
        client = httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=None, trust_env=False)
        self._client = stack.enter_context(client)

    def time(self, route: Route) -> Timing:
        """The median times and the highest peak. A slow route of the API is then asked once more, beside a student."""
        seconds, cpu, megabytes = zip(*(self._cost(route) for _ in range(1 if route.once else REPEATS)), strict=True)
        cost = Cost(statistics.median(seconds), statistics.median(cpu), max(megabytes))
        watched = self._is_api and not route.once and cost.seconds > _SLOW_SECONDS
        return Timing(cost, max(self._waits_during(route)) if watched else None)

    def _request(self, route: Route) -> httpx.Request:
        """A new statement goes first, so that no request finds the course as the last one left it."""
        site, number = self._site, next(self._numbers)
        ingest([msgspec.json.encode(site.view(-number))], self._store.sink("default"), source="push")
        body, query = route.body(site, number), route.query(site, number) | self._secret
        if route.form:
            body["sesskey"] = self._secret.get("secret", "")
            return self._client.build_request(*route.address(), params=query, data=body)
        return self._client.build_request(*route.address(), params=query, content=body and msgspec.json.encode(body))

    def _send(self, request: httpx.Request) -> float:
        began, answer = time.perf_counter(), self._client.send(request)
        if answer.is_error:
            raise RuntimeError(f"{request.method} {request.url.path}: {answer.status_code} {answer.text[:300]}")
        return time.perf_counter() - began

    def _cost(self, route: Route) -> Cost:
        if route.after:
            self._send(self._request(route.after))
        request = self._request(route)
        forget_peak(self._pid)
        spent, seconds = cpu_seconds(self._pid), self._send(request)
        return Cost(seconds, cpu_seconds(self._pid) - spent, peak_megabytes(self._pid))

    def _waits_during(self, route: Route) -> Iterator[float]:
        site = self._site

        def ask() -> float:
            body = {"course": site.course, "learner": site.learner(0), "at": from_ms(site.at)}
            body["statements"] = [site.view(-next(self._numbers))]
            return self._send(
                self._client.build_request("POST", "/v1/recommendations", content=msgspec.json.encode(body))
            )

        ask()
        with ThreadPoolExecutor(1) as thread:
            slow = thread.submit(self._send, self._request(route))
            while not slow.done():
                yield ask()
                time.sleep(0.01)
            slow.result()
        yield ask()
