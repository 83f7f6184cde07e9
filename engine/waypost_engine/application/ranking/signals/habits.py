"""How this learner works: their pace, their lag behind the class, and the session that they are in."""

from __future__ import annotations

import math

import numpy as np
from numba import njit

from waypost_engine.arrays import Floats
from waypost_engine.monitor.sessions import IDLE_LIMIT
from waypost_schemas.clock import DAY, MINUTE

from ..state import Trail
from .layout import Layout
from .sheet import Query, Sheet, moment_start, signed_log
from .trends import Trends

_LAG_WEIGHTS = (0.95 ** np.arange(100))[::-1].astype(np.float32)
_MOMENTS_BACK = 24


def write_habits(sheet: Sheet, query: Query, layout: Layout, trends: Trends) -> None:
    """Fill in the family `habit`, and the parts of `order`, `lag` and `taste` that rest on habits."""
    _write_pace(sheet, query)
    _write_movement(sheet, query, layout, trends)
    _write_lag(sheet, query, layout, trends)


def _write_pace(sheet: Sheet, query: Query) -> None:
    visits, openings, at = query.visits, query.openings, query.at
    opened = len(openings.time)
    idle, stale = (max(at - int(trail.time[-1]), 0) if opened else 365 * DAY for trail in (visits, openings))
    sheet.context |= {
        "habit.new": opened == 0,
        "habit.in_session": 2 * query.in_session,
        "habit.idle": math.log1p(idle / MINUTE) / 4,
        "habit.idle_days": math.log1p(idle / DAY) / 2,
        "habit.since_opening": math.log1p(stale / MINUTE) / 4,
        "habit.days_since_opening": math.log1p(stale / DAY) / 2,
        "habit.revisiting": idle < stale,
        "habit.opened": math.log1p(opened) / 3,
        "habit.unopened": math.log1p(query.size - opened) / 4,
        "habit.progress": 2 * opened / query.size,
        "habit.opened_this_hour": math.log1p(opened - openings.time.searchsorted(at - 2 * IDLE_LIMIT)),
    }


def _write_movement(sheet: Sheet, query: Query, layout: Layout, trends: Trends) -> None:
    context, traits = sheet.context, sheet.traits
    for name, trail in (("opening", query.openings), ("visit", query.visits)):
        session = np.zeros(query.size, np.float32)
        last_size, size, sittings, length, step, onward, back = _movement(trail, session)
        context |= {
            f"habit.{name}_last_size": math.log1p(last_size),
            f"habit.{name}_size": math.log(size),
            f"habit.{name}_sittings": 2 * sittings,
            f"habit.{name}_session": math.log1p(length),
            f"habit.{name}_step": math.asinh(step) / 2,
            f"habit.{name}_step_next": step == 1,
            f"habit.{name}_step_near": 0 < abs(step) < 4,
            f"habit.{name}_onward": onward,
            f"habit.{name}_back": back,
        }
    ahead = layout.places - np.float32(query.last_visit @ layout.places if len(query.visits.time) else -1)
    distance = signed_log(ahead) / 3
    traits["order.distance"], traits["order.remoteness"] = distance, np.abs(distance)
    traits["order.same_direction"] = np.sign(ahead) * math.tanh(onward - back)
    traits["order.skipped_in_session"] = np.minimum(*layout.course.spread(session, 0.8))
    here = query.last_visit
    context["habit.here_busy_now"] = math.log1p(3 * float(here @ trends.visited[0]))
    context["habit.here_busy_today"] = math.log1p(float(here @ trends.visited[1])) / 2
    context["habit.here_share"] = 2 * float(here @ trends.share)
    context["habit.here_age"] = math.log1p(float(here @ trends.median)) / 3


@njit(cache=True)
def _movement(trail: Trail, session: Floats) -> tuple[int, float, float, int, float, float, float]:
    """From the latest moments, and marking the last session's resources in `session`.

    It gives the last moment's size and the mean size; the share of gaps within a session; the last
    session's length; the last step in course order; and the recent short steps onward and back.
    """
    time, resource = trail
    end, moments, last_size, sittings, length = len(time), 0, 0, 0, 0
    later, step, onward, back = 0.0, 0.0, 0.0, 0.0
    while end > 0 and moments < _MOMENTS_BACK:
        start = moment_start(time, 0, end)
        sittings += moments > 0 and time[end] - time[start] < IDLE_LIMIT
        place = 0.0
        for entry in range(start, end):
            place += resource[entry] / (end - start)
            if sittings == moments:
                session[resource[entry]] = 1
                length += 1
        if moments == 0:
            last_size = end - start
        elif abs(later - place) < 6:
            onward += (later > place) * 0.5 * 0.8**moments
            back += (later < place) * 0.5 * 0.8**moments
        if moments == 1:
            step = later - place
        later, end, moments = place, start, moments + 1
    return last_size, (len(time) - end + 1) / (moments + 1), sittings / (moments + 1), length, step, onward, back


def _write_lag(sheet: Sheet, query: Query, layout: Layout, trends: Trends) -> None:
    """How long after the class the learner usually opens things tells which of them are due now."""
    context, traits, types = sheet.context, sheet.traits, layout.types
    time, resource = (column[-len(_LAG_WEIGHTS) :] for column in query.openings)
    weights = _LAG_WEIGHTS[len(_LAG_WEIGHTS) - len(time) :]
    total = float(weights.sum()) + 1
    ages = np.maximum(query.at - time, 0).astype(np.float32) / DAY
    days = trends.median[resource] - ages
    lags = weights * signed_log(days / 2)
    usual = float(lags.sum()) / total
    context["lag.usual"] = usual
    context["lag.late"] = 3 * float(weights @ (days > 14)) / total
    context["lag.early"] = 3 * float(weights @ (days < -7)) / total
    traits["lag.overdue"] = (signed_log(trends.median / 2) - usual) * trends.known / 2
    kinds = types.group[resource]
    by_type = (np.bincount(kinds, lags, types.count) + usual) / (np.bincount(kinds, weights, types.count) + 1)
    traits["lag.type"] = by_type.astype(np.float32)[types.group]
    idle = np.full(types.count, 400, np.float32)
    np.minimum.at(idle, kinds, ages)
    traits["taste.type_idle"] = (np.log1p(idle) / 3)[types.group]
    traits["taste.popularity"] = 3 * np.abs(trends.share - float(weights @ trends.share[resource]) / total)

    current = np.exp(np.maximum(trends.median / -30, -20))
    expected, opened = trends.share * current, query.opened * current
    traits["taste.type_lately"] = np.log((types.total(opened) + 0.5) / (types.total(expected) + 0.5))
    context["taste.pace_lately"] = math.log((opened.sum() + 0.5) / (expected.sum() + 0.5))
