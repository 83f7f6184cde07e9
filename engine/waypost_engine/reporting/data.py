"""The report as data, for programs."""

from datetime import datetime

import numpy as np

from waypost_engine.learner.analysis import Phrase
from waypost_engine.reporting.cohort import Cohort
from waypost_schemas.agent import agent_of
from waypost_schemas.clock import from_ms
from waypost_schemas.reasons import MIN_CROWD
from waypost_schemas.report import Cluster, Finding, LearnerReport, Pattern, Report

FEWEST_FOLLOWERS = 2
CLEAR = 2.5
"""In standard errors."""
SMALLEST_GAIN = 0.02


def report(cohort: Cohort) -> Report:
    return Report(
        at=from_ms(cohort.at),
        trained=_moment(cohort.trained_at),
        clusters=[_cluster(cohort, group) for group in cohort.groups],
        patterns=patterns(cohort),
        learners=[_learner(cohort, key) for key in cohort.ranked],
        missing=[_finding(phrase) for phrase in cohort.missing()],
    )


def patterns(cohort: Cohort) -> list[Pattern]:
    """The mined paths, counted afresh among these learners. Within a group, the commonest comes first."""
    analysis, counted = cohort.state.analysis, []
    among = {None: set(cohort.standings)} | {group: set(cohort.members(group)) for group in cohort.groups}
    for mined in analysis.patterns():
        group = mined.group if cohort.groups else None
        followers = analysis.followers(mined, cohort.at) & among.get(group, set())
        if len(followers) >= FEWEST_FOLLOWERS:
            pattern = Pattern(
                cluster=group,
                steps=[list(step) for step in mined.steps],
                learners=len(followers),
                support=len(followers) / len(among[group]),
                goes_with_success=mined.goes_with_success and _borne_out(cohort, followers, among[group] - followers),
                score=cohort.score(followers),
                others_score=cohort.score(among[group] - followers),
            )
            counted.append(pattern)
    return sorted(counted, key=lambda pattern: (pattern.cluster or 0, -pattern.learners, pattern.steps))


def _borne_out(cohort: Cohort, followers: set[str], others: set[str]) -> bool:
    """Whether the followers' marks are clearly the higher, by Welch's t. Among a few, chance favours any path."""
    own, rest = (np.array(cohort.scores(sorted(learners))) for learners in (followers, others))
    if min(len(own), len(rest)) < MIN_CROWD:
        return False
    error = np.sqrt(own.var(ddof=1) / len(own) + rest.var(ddof=1) / len(rest))
    return bool(own.mean() - rest.mean() > max(CLEAR * error, SMALLEST_GAIN))


def _cluster(cohort: Cohort, group: int) -> Cluster:
    members = cohort.members(group)
    name = cohort.state.controls.group_names.get(group) or cohort.groups[group].name
    return Cluster(group, name, len(members), cohort.habits(members), cohort.score(members))


def _learner(cohort: Cohort, key: str) -> LearnerReport:
    standing, earlier, risky = cohort.standings[key], cohort.week_ago.get(key), cohort.shows_risk
    return LearnerReport(
        learner=agent_of(key),
        cluster=cohort.group_of(key),
        risk=standing.risk if risky else None,
        causes=[_finding(cause) for cause in standing.causes] if risky else [],
        previous_cluster=cohort.group_before(key),
        previous_risk=earlier.risk if earlier and risky else None,
        last_seen=_moment(standing.last_seen),
        contacted=_moment(cohort.state.contacted.get(key)),
    )


def _finding(phrase: Phrase) -> Finding:
    return Finding(phrase.code, dict(phrase.params), phrase.text)


def _moment(time: int | None) -> datetime | None:
    return None if time is None else from_ms(time)
