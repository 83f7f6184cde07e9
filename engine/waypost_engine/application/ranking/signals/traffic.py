"""The class's visits, returns included, as a graph. It shows which resources sit together, whatever their order."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from waypost_engine.arrays import Floats
from waypost_engine.monitor.sessions import IDLE_LIMIT
from waypost_schemas.clock import DAY

from ..state import Rows
from ..units import Longs
from .ages import bin_of, fading
from .sheet import Query, Sheet, moment_start, resource_at
from .trends import Trends

_WAYS = ("after", "before", "beside")
_SOURCES = 4
"""How many weightings of the resources one hop carries."""
_VISITS_READ = 10_000
_FEWEST_EACH = 64
_LATELY = fading(21 * DAY)
_AFTER_A_REST = 0.12
"""The weight of a step from one session to the next, against one within a session."""
_THROUGH_UNOPENED = np.float32(0.3)


class _Graph(NamedTuple):
    """Each learner's visits, the latest first. Moments and sessions are numbered from one."""

    visits: NDArray[np.uint16]
    """By visit: the moment and the session."""
    resources: NDArray[np.uint32]
    steps: Floats
    """By moment: the weight of the step from it to the learner's next, which has the number before."""
    company: Floats
    """By session: the weight of a pair of its visits."""
    use: Floats
    """By resource: the weight of its visits."""


def write_traffic(sheet: Sheet, query: Query, rows: Rows, trends: Trends) -> None:
    """Fill in the family `traffic`: what flows from the learner's place in two hops, and each resource's neighbours."""
    masses, traits = sheet.masses, sheet.traits
    graph = _graph(rows, trends.panel, query.size, query.at)
    outflow, opened = 1 / (graph.use + 0.5), 1 - query.unopened
    first = _hop(graph, (query.last_visit * outflow, query.recent_visits * outflow, np.ones_like(opened), opened))
    near = first[:2].sum(axis=1) * outflow
    onward = near * np.maximum(opened, _THROUGH_UNOPENED)
    second = _hop(graph, (onward[0], onward[1], trends.share, 60 * trends.crowd.hazards[2] * query.unopened))

    degree = first[2] + 0.1
    by_way = {
        "opened": 2 * first[3] / degree,
        "surplus": 3 * (first[3] - second[2]) / degree,
        "waiting": np.log1p(second[3] / degree),
        "degree": 2 * first[2] * outflow,
    }
    for number, way in enumerate(_WAYS):
        masses[f"traffic.{way}_last"], masses[f"traffic.{way}_recent"] = first[:2, number]
        traits |= {f"traffic.{way}_{name}": values[number] for name, values in by_way.items()}
    masses["traffic.lift_last"], masses["traffic.lift_recent"] = near
    masses["traffic.near_last"], masses["traffic.near_recent"] = further = second[:2].sum(axis=1)
    masses["traffic.near_lift"] = further[0] * outflow
    masses["traffic.beside_lift"] = first[1, 2] * outflow
    masses["traffic.onward"] = second[0, 0]
    traits["traffic.use"] = np.log1p(graph.use) / 2
    sheet.context["traffic.here"] = math.log1p(query.last_visit @ graph.use) / 2


@njit(cache=True, error_model="numpy")
def _graph(rows: Rows, slots: Longs, size: int, at: int) -> _Graph:
    """From the latest visits of these learners, read in order up to a bound on the work."""
    time, resource, starts, ends = rows
    each = max(_FEWEST_EACH, 2 * _VISITS_READ // max(len(slots), 1))
    visits, resources = np.empty((_VISITS_READ, 2), np.uint16), np.empty(_VISITS_READ, np.uint32)
    steps, company = np.zeros(_VISITS_READ + 2, np.float32), np.zeros(_VISITS_READ + 1, np.float32)
    use = np.zeros(size, np.float32)
    read = moment = session = 0
    for slot in slots:
        top = end = ends[slot]
        floor = max(starts[slot], end - min(each, _VISITS_READ - read))
        later, began = 0.0, read
        while end > floor:
            start = moment_start(time, floor, end)
            when = time[np.uint64(start)]
            rested = end == top or time[np.uint64(end)] - when >= IDLE_LIMIT
            moment, session, began = moment + 1, session + rested, read if rested else began
            lately, thinned = _LATELY[bin_of(at - when)], 1 / math.sqrt(end - start)
            for entry in range(start, end):
                visit, r = np.uint64(read), resource_at(resource, entry)
                visits[visit, 0], visits[visit, 1], resources[visit] = moment, session, r
                use[r] += lately
                read += 1
            steps[np.uint64(moment)] = lately * thinned * later * (_AFTER_A_REST if rested else 1)
            company[np.uint64(session)] = lately / (read - began)
            later, end = thinned, start
        if read == _VISITS_READ:
            break
    return _Graph(visits[:read], resources[:read], steps[: moment + 2], company[: session + 1], use)


@njit(cache=True)
def _hop(graph: _Graph, weightings: tuple[Floats, Floats, Floats, Floats]) -> Floats:
    """Weighting by way by resource: what flows to it from the moment before, the one after, and its session."""
    visits, resources, steps, company, use = graph
    sources = np.empty((len(use), _SOURCES), np.float32)
    for k in range(_SOURCES):
        sources[:, k] = weightings[k]
    moments, sessions = np.zeros((len(steps), _SOURCES), np.float32), np.zeros((len(company), _SOURCES), np.float32)
    for visit in range(len(resources)):
        moment, session, r = visits[visit, 0], visits[visit, 1], resources[visit]
        for k in range(_SOURCES):
            source = sources[r, k]
            moments[moment, k] += source
            sessions[session, k] += source
    flows = np.zeros((len(use), len(_WAYS), _SOURCES), np.float32)
    for visit in range(len(resources)):
        moment, session, r = visits[visit, 0], visits[visit, 1], resources[visit]
        earlier, later = np.uint16(moment + 1), np.uint16(moment - 1)
        into, out, together = steps[earlier], steps[moment], company[session]
        for k in range(_SOURCES):
            flows[r, 0, k] += into * moments[earlier, k]
            flows[r, 1, k] += out * moments[later, k]
            flows[r, 2, k] += together * (sessions[session, k] - sources[r, k])
    return np.ascontiguousarray(flows.T)
