"""What Waypost believes about a learner, for the learner to read and correct."""

import numpy as np

from waypost_engine.learner.analysis import habits, preference
from waypost_engine.learner.model import LearnerModel
from waypost_engine.monitor.sessions import latest_sessions
from waypost_schemas.profile import Habit, Mastery, OpinionShown, Preference, Profile


def profile(learner: LearnerModel) -> Profile:
    last, current = latest_sessions(learner.domain, learner.timeline, learner.at, learner.nameable)
    return Profile(_habits(learner), _preferences(learner), _mastery(learner), last, current, _feedback(learner))


def _habits(learner: LearnerModel) -> list[Habit]:
    return [
        habit if (said := learner.said_habit(habit.name)) is None else Habit(habit.name, said, corrected=True)
        for habit in habits(learner.domain, learner.timeline, learner.at)
    ]


def _preferences(learner: LearnerModel) -> list[Preference]:
    """Each type's share of their preference scores, against the type with the most."""
    domain, said = learner.domain, learner.settings.preference
    totals = np.bincount(domain.types, preference(learner.timeline, len(domain)), len(domain.type_names))
    shares = totals / max(totals.max(initial=0), 1e-9)
    offered = [(domain.type_names[code], float(shares[code])) for code in np.unique(domain.types[learner.nameable])]
    return [
        Preference(name, said[name].value if name in said else round(share, 3), corrected=name in said)
        for name, share in sorted(offered, key=lambda pair: -pair[1])
        if name
    ]


def _mastery(learner: LearnerModel) -> list[Mastery]:
    """The topics that have, or can have, a result."""
    assessed = set(learner.topics.of_resource[learner.domain.graded & learner.nameable].tolist())
    return [
        Mastery(
            topic.name,
            topic.title,
            None if np.isnan(value) else round(float(value), 3),
            int(learner.traced.evidence[0, topic.index]),
            corrected=topic.index in learner.corrected_mastery,
        )
        for topic, value in zip(learner.topics.all, learner.mastery, strict=True)
        if (topic.index in assessed or not np.isnan(value)) and learner.may_know_of(topic)
    ]


def _feedback(learner: LearnerModel) -> list[OpinionShown]:
    domain, opinions = learner.domain, learner.settings.opinions
    return [
        OpinionShown(iri := domain.ids[index], domain.titles[index], opinions[iri].hidden, opinions[iri].rating)
        for index in sorted(domain.indices(opinions).tolist())
        if learner.nameable[index]
    ]
