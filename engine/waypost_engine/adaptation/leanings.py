"""How what a learner says of themselves, and what they have yet to master, tilts the ranker's order."""

import numpy as np

from waypost_engine.arrays import Floats
from waypost_engine.learner.model import LearnerModel

_STATED_TYPE = 6.0
"""In the ranker's units, logits. What a learner asks for outright has to show in a list of five."""
_STATED_HABIT = 3.0
_MASTERY = 1.0


def leanings(learner: LearnerModel) -> Floats:
    """What to add to each resource's score."""
    domain = learner.domain
    bonus = np.zeros(len(domain))
    for code, name in enumerate(domain.type_names):
        if said := learner.settings.preference.get(name):
            bonus[domain.types == code] += _STATED_TYPE * (said.value - 0.5)
    for habit, kind in (("doing", domain.doing), ("social", domain.social), ("media", domain.media)):
        if (value := learner.said_habit(habit)) is not None:
            bonus[kind] += _STATED_HABIT * (value - 0.5)
    if (jumping := learner.said_habit("jumping")) is not None:
        waiting = np.flatnonzero(learner.nameable & ~learner.progress.opened)[:3]
        bonus[waiting] += _STATED_HABIT * (0.5 - jumping) * np.array([2, 1.5, 1])[: len(waiting)]
    if learner.progress.marked.any() or learner.progress.mistakes or learner.settings.mastery:
        need = np.append(np.nan_to_num(0.5 - learner.mastery), 0)  # the extra place is for no topic
        bonus += _MASTERY * need[learner.topics.of_resource] * ~domain.graded
    return bonus
