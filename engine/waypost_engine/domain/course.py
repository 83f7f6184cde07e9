"""One run of a course, as arrays indexed by resource."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from waypost_engine.arrays import Bools, Floats, Ints
from waypost_engine.events import WHOLE, Timelines
from waypost_schemas.agent import learner_key
from waypost_schemas.catalogue import LEARNER_ROLES, Catalogue, Member, Resource
from waypost_schemas.clock import to_ms
from waypost_schemas.record import SeenResource

NEVER = 2**62
"""The time of what has no date. Its negative is the time of what has always been so."""

GRADED_TYPES = frozenset(
    {"quiz", "assign", "assignment", "workshop", "assessment", "problem", "question", "externalquiz", "exam"}
)
DOING_TYPES = GRADED_TYPES | {"h5pactivity", "hvp", "h5p", "lesson", "scorm", "lti", "choice", "htmlactivity"}
SOCIAL_TYPES = frozenset(
    {"forum", "forumng", "chat", "wiki", "ouwiki", "bigbluebuttonbn", "oucollaborate", "ouelluminate", "discussion"}
)
MEDIA_TYPES = frozenset({"video", "audio", "media", "videotime", "kalvidres", "panopto", "podcast", "webcast"})


class PartOf(Struct, frozen=True):
    resource: int
    id: str
    title: str
    text: str


class Enrolment(Struct):
    """A declared learner's stay in the course."""

    since: int
    until: int
    groups: list[str]
    due: dict[int, int]  # their own deadlines, by resource index

    def joined_with(self, other: "Enrolment") -> "Enrolment":
        """Someone listed twice stays from the first start to the last end, and has the later of two deadlines."""
        due = dict(sorted([*self.due.items(), *other.due.items()]))
        groups = sorted({*self.groups, *other.groups})
        return Enrolment(min(self.since, other.since), max(self.until, other.until), groups, due)


class Domain:
    """Resources are indexed in course order, and those removed from the catalogue follow the listed ones.

    Without a catalogue, the resources are those seen in statements, ordered by the numbers in their ids.
    A Domain never changes: an edit makes a new one, with new indices.
    """

    def __init__(self, course: str, catalogue: Catalogue | None, seen: Iterable[SeenResource] = ()) -> None:
        seen = list(seen)
        wholes = {entry.id: entry for entry in seen if not entry.part}
        learned_title = wholes.pop(course).title if course in wholes else ""
        self.course = course
        self.declared = catalogue is not None
        self.catalogue = catalogue or Catalogue(course, [])
        self.title = self.catalogue.title or learned_title
        self.start = _time(self.catalogue.start, None)
        self.end = _time(self.catalogue.end, None)

        given = [_with_learned(resource, wholes.get(resource.id)) for resource in self.catalogue.resources]
        others = ({entry.id for entry in seen} - {resource.id for resource in given}) - {course}
        self.resources = given + [_with_learned(Resource(iri), wholes.get(iri)) for iri in sorted(others, key=_natural)]
        self.ids = [resource.id for resource in self.resources]
        self.titles = [resource.title or resource.id for resource in self.resources]
        self.index = {iri: index for index, iri in enumerate(self.ids)}
        self.listed: Bools = np.arange(len(self)) < (len(given) if self.declared else len(self))

        self.type_names = sorted({resource.type for resource in self.resources})
        self.types = _codes([resource.type for resource in self.resources], self.type_names)
        sections = [resource.section or resource.section_title for resource in self.resources]
        self.section_names = list(dict.fromkeys(filter(None, sections)))
        self.sections = _codes(sections, self.section_names)  # -1: none

        self.opens: Ints = self._column((_time(r.opens, -NEVER) for r in self.resources), np.int64)
        self.due: Ints = self._column((_time(r.due, NEVER) for r in self.resources), np.int64)
        self.pass_marks: Floats = self._column(
            (np.nan if r.pass_mark is None else r.pass_mark for r in self.resources), np.float32
        )
        self.graded: Bools = self._column(
            (r.type.lower() in GRADED_TYPES if r.graded is None else r.graded for r in self.resources), np.bool_
        )
        self.doing: Bools = self.graded | self._of_type(DOING_TYPES)
        self.social = self._of_type(SOCIAL_TYPES)
        self.media = self._of_type(MEDIA_TYPES)
        self.anonymous: Bools = self._column((r.anonymous for r in self.resources), np.bool_)

        self.prerequisites = {r.id: r.prerequisites for r in self.resources if r.prerequisites}
        self.parts = self._parts(seen)
        self.part_index = {(part.resource, part.id): index for index, part in enumerate(self.parts)}
        self.members, self.staff = self._people(self.catalogue.members)

    def __len__(self) -> int:
        return len(self.resources)

    def indices(self, iris: Iterable[str]) -> Ints:
        """Of those that the course has."""
        return np.array([index for iri in iris if (index := self.index.get(iri)) is not None], np.intp)

    def mask(self, iris: Iterable[str]) -> Bools:
        mask = np.zeros(len(self), np.bool_)
        mask[self.indices(iris)] = True
        return mask

    def part_of(self, resource: int, part: str) -> int:
        """The index of a part, or WHOLE."""
        return self.part_index.get((resource, _part_name(part)), WHOLE)

    def covers(self, seen: SeenResource) -> bool:
        """Whether a domain that had also seen this would be the same as this one."""
        if seen.id == self.course:
            return bool(self.catalogue.title) or seen.title == self.title
        index = self.index.get(seen.id)
        if index is None:
            return False
        if seen.part:
            part = self.part_of(index, seen.part)
            return part != WHOLE and (
                self._learned_part(index, seen) == self.parts[part]
                or any(given.id == seen.part for given in self.resources[index].parts)
            )
        given = self.catalogue.resources[index] if index < len(self.catalogue.resources) else Resource(seen.id)
        return _with_learned(given, seen) == self.resources[index]

    def named(self, resource: int) -> dict[str, str | int]:
        """The parameters of a reason that names this resource."""
        return {"title": self.titles[resource], "resource": self.ids[resource]}

    def due_for(self, learner: str) -> Ints:
        """The learner's own deadlines. Work that was due before they enrolled has none."""
        enrolment = self.members.get(learner) if self.members else None
        if enrolment is None:
            return self.due
        due = np.where(self.due < enrolment.since, NEVER, self.due)
        due[list(enrolment.due)] = list(enrolment.due.values())
        return due

    def is_enrolled(self, learner: str, at: int) -> bool:
        """Whether they are a learner of the class now. Without declared members, anyone is."""
        if self.members is None:
            return True
        enrolment = self.members.get(learner)
        if enrolment is None:  # a list of staff alone says nothing of who the learners are
            return not self.members and learner not in self.staff
        return enrolment.since <= at < enrolment.until

    def _column(self, values: Iterable[object], dtype: type[np.generic]) -> Any:
        return np.fromiter(values, dtype, len(self))

    def _of_type(self, names: frozenset[str]) -> Bools:
        return np.array([name.lower() in names for name in self.type_names], np.bool_)[self.types]

    def _parts(self, seen: list[SeenResource]) -> list[PartOf]:
        learned = (self._learned_part(self.index[e.id], e) for e in seen if e.part and e.id in self.index)
        parts = {(part.resource, part.id): part for part in learned}
        for index, resource in enumerate(self.resources):
            parts.update({(index, part.id): PartOf(index, part.id, part.title, part.text) for part in resource.parts})
        return sorted(parts.values(), key=lambda part: (part.resource, _natural(part.id)))

    @staticmethod
    def _learned_part(resource: int, seen: SeenResource) -> PartOf:
        name = _part_name(seen.part)
        return PartOf(resource, name, seen.title if name == seen.part else "", "")

    def _people(self, declared: list[Member] | None) -> tuple[dict[str, Enrolment] | None, frozenset[str]]:
        if declared is None:
            return None, frozenset()
        keyed = [(learner_key(member.learner), member) for member in declared]
        staff = frozenset(key for key, member in keyed if member.role.lower() not in LEARNER_ROLES)
        learners: dict[str, Enrolment] = {}
        for key, member in keyed:
            if key not in staff:
                enrolment = self._enrolment(member)
                learners[key] = learners[key].joined_with(enrolment) if key in learners else enrolment
        return learners, staff

    def _enrolment(self, member: Member) -> Enrolment:
        due = {self.index[iri]: _time(moment, NEVER) for iri, moment in member.due.items() if iri in self.index}
        return Enrolment(_time(member.since, -NEVER), _time(member.until, NEVER), member.groups, due)


@dataclass(frozen=True)
class Run:
    """A course with one class's work in it."""

    domain: Domain
    timelines: Timelines


def _time(moment: datetime | None, default: Any) -> Any:
    return default if moment is None else to_ms(moment)


def _with_learned(resource: Resource, seen: SeenResource | None) -> Resource:
    if seen is None or (resource.type and resource.title):
        return resource
    return replace(resource, type=resource.type or seen.type, title=resource.title or seen.title)


def _part_name(part: str) -> str:
    """A forum gains discussions and posts all day. They are one part each, or each would make a new domain."""
    kind = part.partition(":")[0]
    return kind if kind in ("discussion", "post") else part


def _natural(iri: str) -> tuple[list[tuple[int, str]], str]:
    """Moodle numbers its modules as they are made, whatever their type, which is the best guess at course order."""
    numbers = [digits.lstrip("0") for digits in re.findall("[0-9]+", iri.rpartition("/")[2])]
    return [(len(digits), digits) for digits in numbers], iri


def _codes(values: Sequence[str], names: Sequence[str]) -> Ints:
    code = {name: index for index, name in enumerate(names)}
    return np.array([code.get(value, -1) for value in values], np.int32)
