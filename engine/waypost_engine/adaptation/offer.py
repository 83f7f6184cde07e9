"""What may be offered to a learner: the LMS's candidates, less what the teacher or the learner has ruled out."""

from collections.abc import Callable
from dataclasses import dataclass

from waypost_engine.arrays import Bools
from waypost_engine.domain import NEVER
from waypost_engine.learner.model import LearnerModel
from waypost_schemas.clock import to_ms
from waypost_schemas.control import Controls, Rule


@dataclass
class Offer:
    allowed: Bools
    pinned: list[int]  # those not visited since they were pinned, in the teacher's order
    unlocks: dict[int, int]  # an unmet prerequisite, and a resource that waits for it


def prerequisites(learner: LearnerModel, controls: Controls) -> dict[int, list[int]]:
    """The catalogue's and the teacher's together. One that is removed or anonymous holds nothing up."""
    domain = learner.domain
    required: dict[int, list[int]] = {}
    for iri, needs in (*domain.prerequisites.items(), *controls.prerequisites.items()):
        if iri in domain.index:
            listed = [
                need for need in domain.indices(needs).tolist() if domain.listed[need] and not domain.anonymous[need]
            ]
            required.setdefault(domain.index[iri], []).extend(listed)
    return required


def offer(learner: LearnerModel, controls: Controls, cluster: Callable[[], int | None]) -> Offer:
    domain, progress = learner.domain, learner.progress
    allowed = learner.nameable & (domain.opens <= learner.at)
    enrolment = (domain.members or {}).get(learner.key)

    def applies(rule: Rule) -> bool:
        in_group = rule.lms_group is None or (enrolment is not None and rule.lms_group in enrolment.groups)
        return rule.resource in domain.index and in_group and (rule.cluster is None or rule.cluster == cluster())

    pinned = []
    for rule in filter(applies, controls.rules):
        resource = domain.index[rule.resource]
        if rule.effect == "exclude":
            allowed[resource] = False
        elif progress.last_visit[resource] <= (to_ms(rule.since) if rule.since else -NEVER):
            pinned.append(resource)

    unlocks: dict[int, int] = {}
    for resource, needs in prerequisites(learner, controls).items():
        if unmet := [need for need in needs if not progress.done[need]]:
            if allowed[resource]:
                unlocks = dict.fromkeys(unmet, resource) | unlocks
            allowed[resource] = False

    allowed[domain.indices(iri for iri, said in learner.settings.opinions.items() if said.hidden == "dismissed")] = (
        False
    )
    return Offer(allowed, list(dict.fromkeys(pinned)), unlocks)
