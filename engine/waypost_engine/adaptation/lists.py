"""The two lists that a learner sees."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

import numpy as np

from waypost_engine.adaptation.leanings import leanings
from waypost_engine.adaptation.offer import Offer
from waypost_engine.application.ranking import Ranking
from waypost_engine.application.teaching import Advice
from waypost_engine.arrays import Floats, Ints
from waypost_engine.domain import Domain
from waypost_engine.events import WHOLE
from waypost_engine.learner.model import LearnerModel
from waypost_schemas.control import Controls
from waypost_schemas.reasons import Reason
from waypost_schemas.recommendation import Item, RecommendationRequest, Recommendations

_SAMENESS = 0.5
"""What a resource loses for each one of its type and section, past the second, that is already in the list."""
_PREFERRED = 0.7


def compose(
    learner: LearnerModel, offer: Offer, advice: Iterable[Advice], rank: Callable[[Ints], Ranking], limit: int
) -> Recommendations:
    """Pins lead, and no resource is in both lists."""
    domain, opened = learner.domain, learner.progress.opened
    pins = [Advice(resource, Reason("pinned")) for resource in offer.pinned]
    review = list(
        islice(_admitted(learner, offer, chain((pin for pin in pins if opened[pin.resource]), advice)), limit)
    )

    fresh = offer.allowed & ~opened
    fresh[[entry.resource for entry in review]] = False
    up_next = list(islice(_admitted(learner, offer, (pin for pin in pins if fresh[pin.resource])), limit))
    fresh[[*learner.known_since, *(pin.resource for pin in up_next)]] = False
    # Visits to anonymous activities are not kept, so those would look unopened for ever.
    candidates = np.flatnonzero(fresh & ~domain.anonymous)
    if len(candidates) and len(up_next) < limit:
        ranking = rank(candidates)
        scores = ranking.scores + leanings(learner)[candidates]
        for resource in _varied(domain, candidates, scores, limit - len(up_next)):
            up_next.append(Advice(resource, _reason(learner, offer, ranking, resource)))
    return Recommendations([_item(domain, entry) for entry in up_next], [_item(domain, entry) for entry in review])


def unheard_of(learner: LearnerModel, controls: Controls, request: RecommendationRequest) -> Iterator[Item]:
    """Without a catalogue, the caller's candidates that nobody has opened yet, in the caller's order."""
    barred = {request.current, *request.attempting, *controls.prerequisites}
    barred |= {rule.resource for rule in controls.rules if rule.effect == "exclude"}
    barred |= {iri for iri, said in learner.settings.opinions.items() if said.hidden}
    reason = Reason("not_opened")
    for iri in dict.fromkeys(request.candidates or ()):
        if iri not in learner.domain.index and iri not in barred:
            yield Item(iri, iri, "", reason.text, reason.code, reason.params)


def _admitted(learner: LearnerModel, offer: Offer, advice: Iterable[Advice]) -> Iterator[Advice]:
    given = set()
    for entry in advice:
        known = learner.said_known(entry.resource, entry.prompted)
        if offer.allowed[entry.resource] and not known and entry.resource not in given:
            given.add(entry.resource)
            yield entry


def _varied(domain: Domain, candidates: Ints, scores: Floats, count: int) -> Iterator[int]:
    """Best first, with ties in course order, and without a long run of one kind from one section."""
    sections, types = domain.sections[candidates], domain.types[candidates]
    shown: Counter[tuple[int, int]] = Counter()
    scores = scores.astype(np.float64)
    for _ in range(min(count, len(candidates))):
        best = int(scores.argmax())
        yield int(candidates[best])
        scores[best] = -np.inf
        shown[kind := (sections[best], types[best])] += 1
        if sections[best] >= 0 and shown[kind] >= 2:
            scores[(sections == kind[0]) & (types == kind[1])] -= _SAMENESS


def _reason(learner: LearnerModel, offer: Offer, ranking: Ranking, resource: int) -> Reason:
    if resource in offer.unlocks:
        return Reason("unlocks", learner.domain.named(offer.unlocks[resource]))
    kind = learner.domain.resources[resource].type
    said = learner.settings.preference.get(kind)
    if said and said.value >= _PREFERRED:
        return Reason("chosen_type", {"type": kind})
    reason = ranking.reason(resource, learner.nameable)
    return Reason("not_opened") if said and reason.code == "preferred_type" else reason


def _item(domain: Domain, advice: Advice) -> Item:
    resource, reason = domain.resources[advice.resource], advice.reason
    part = None if advice.part == WHOLE else domain.parts[advice.part].id
    return Item(
        resource.id, domain.titles[advice.resource], resource.type, reason.text, reason.code, reason.params, part
    )
