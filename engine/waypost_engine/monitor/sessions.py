"""Learning sessions, and the summary that each leaves for the next."""

import numpy as np

from waypost_engine.arrays import Bools, Ints
from waypost_engine.domain import Domain
from waypost_engine.events import WHOLE, Timeline, is_activity, is_visit
from waypost_engine.learner.outcomes import is_handed_in, is_result, passed
from waypost_schemas.clock import MINUTE, from_ms
from waypost_schemas.profile import Named, SessionSummary
from waypost_schemas.record import Action

IDLE_LIMIT = 30 * MINUTE


def sessions(timeline: Timeline) -> list[Timeline]:
    """The learner's activity, split wherever they were idle for more than 30 minutes."""
    activity = timeline.compress(is_activity(timeline))
    return np.split(activity, np.flatnonzero(np.diff(activity["time"]) > IDLE_LIMIT) + 1) if len(activity) else []


def latest_sessions(
    domain: Domain, timeline: Timeline, at: int, nameable: Bools
) -> tuple[SessionSummary | None, SessionSummary | None]:
    """The latest session that has ended, and the one going on."""
    summaries = [(session["time"][-1], _summary(domain, session, nameable)) for session in sessions(timeline)[-2:]]
    current = summaries.pop()[1] if summaries and at - summaries[-1][0] <= IDLE_LIMIT else None
    return (summaries[-1][1] if summaries else None), current


def _summary(domain: Domain, session: Timeline, nameable: Bools) -> SessionSummary:
    def named(resources: Ints) -> list[Named]:
        return [Named(domain.ids[r], domain.titles[r]) for r in dict.fromkeys(resources.tolist()) if nameable[r]]

    results = session.compress(is_result(session))
    answers = results["part"] != WHOLE
    # An attempt's total says nothing more where its answers are known.
    counted = answers | ~np.isin(results["resource"], results["resource"][answers])
    return SessionSummary(
        start=from_ms(session["time"][0]),
        end=from_ms(session["time"][-1]),
        opened=named(session["resource"][is_visit(session)]),
        completed=named(session["resource"][is_handed_in(session)]),
        answers=int((results["action"] == Action.ANSWERED).sum()),
        mistakes=int((counted & ~passed(domain, results)).sum()),
    )
