"""Applies what people decide to the documents that hold it: a teacher's controls, and a learner's settings."""

from collections import Counter
from datetime import datetime
from graphlib import CycleError, TopologicalSorter
from typing import TypeVar, get_args

from msgspec.structs import astuple, replace

from waypost_schemas.agent import learner_key
from waypost_schemas.catalogue import Catalogue
from waypost_schemas.clock import to_ms
from waypost_schemas.control import Change, Controls, RenameGroup, Rule, SetLinks, SetMode, SetPrerequisites, SetRule
from waypost_schemas.errors import Invalid, TooLarge
from waypost_schemas.limits import MAX_RESOURCES
from waypost_schemas.profile import Correction, CorrectionRequest, FeedbackRequest, HabitName, LearnerSettings, Opinion

HABITS = get_args(HabitName)
K = TypeVar("K")
V = TypeVar("V")


def check_catalogue(catalogue: Catalogue) -> None:
    counts = Counter(resource.id for resource in catalogue.resources)
    if repeated := [iri for iri, count in counts.items() if count > 1]:
        raise Invalid(f"the resource {repeated[0]} is listed more than once")
    if catalogue.course in counts:
        raise Invalid("the course itself is listed among its resources")
    _refuse_cycles({resource.id: resource.prerequisites for resource in catalogue.resources})
    for number, member in enumerate(catalogue.members or ()):
        try:
            learner_key(member.learner)
        except Invalid as error:
            raise Invalid(f"members[{number}]: {error}") from None


def controlled(
    controls: Controls,
    change: Change,
    declared: dict[str, list[str]],
    at: datetime,
) -> Controls:
    """`declared` holds the catalogue's own prerequisites."""
    match change:
        case SetMode(mode):
            controls.mode = mode
        case SetRule(resource, effect, cluster, lms_group):
            same = resource, cluster, lms_group
            controls.rules = [r for r in controls.rules if (r.resource, r.cluster, r.lms_group) != same]
            if effect:
                _check_room(len(controls.rules))
                controls.rules.append(Rule(resource, effect, cluster, lms_group, at))
        case SetPrerequisites(resource, requires):
            _set(controls.prerequisites, resource, list(dict.fromkeys(requires)) or None)
            if requires:
                _refuse_cycles(declared, controls.prerequisites)
        case SetLinks(resource, material):
            _set(controls.links, resource, None if material is None else list(dict.fromkeys(material)))
        case RenameGroup(cluster, name):
            _set(controls.group_names, cluster, name.strip() or None)
    return controls


def with_feedback(settings: LearnerSettings, feedback: FeedbackRequest, at: datetime) -> LearnerSettings:
    opinion = settings.opinions.get(feedback.resource) or Opinion(at)
    if feedback.undo:
        if feedback.kind == "rating":
            opinion.rating = None
        elif feedback.kind == opinion.hidden:
            opinion.hidden = None
    elif feedback.kind != "rating":
        opinion = replace(opinion, at=at, hidden=feedback.kind, reason_code=feedback.reason_code)
    elif feedback.rating is None:
        raise Invalid("a rating needs `rating`, from 1 to 5")
    else:
        opinion = replace(opinion, at=opinion.at if opinion.hidden else at, rating=feedback.rating)
    _set(settings.opinions, feedback.resource, opinion if opinion.hidden or opinion.rating else None)
    return settings


def with_correction(settings: LearnerSettings, correction: CorrectionRequest, at: datetime) -> LearnerSettings:
    if correction.kind == "habit" and correction.name not in HABITS:
        raise Invalid(f"the habits are {', '.join(HABITS)}")
    value = None if correction.value is None else Correction(correction.value, at)
    _set(getattr(settings, correction.kind), correction.name, value)
    return settings


def said_since(settings: LearnerSettings, since: int) -> LearnerSettings:
    """What a reset at that time leaves, however late it is reported."""
    kinds = ({name: said for name, said in kind.items() if to_ms(said.at) >= since} for kind in astuple(settings))
    return LearnerSettings(*kinds)


def _set(mapping: dict[K, V], key: K, value: V | None) -> None:
    mapping.pop(key, None)
    if value is not None:
        _check_room(len(mapping))
        mapping[key] = value


def _check_room(count: int) -> None:
    if count >= MAX_RESOURCES:
        raise TooLarge(f"at most {MAX_RESOURCES:,} of these can be kept")


def _refuse_cycles(*graphs: dict[str, list[str]]) -> None:
    sorter: TopologicalSorter[str] = TopologicalSorter()
    for graph in graphs:
        for resource, needs in graph.items():
            sorter.add(resource, *needs)
    try:
        sorter.prepare()
    except CycleError:
        raise Invalid("these prerequisites would go in a circle, so that none could ever be met") from None
