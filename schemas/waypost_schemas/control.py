"""What a teacher decides about a course's recommendations."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from waypost_schemas.limits import Iri, Iris, Name, ShortName

Mode = Literal["on", "paused", "report_only"]


class Rule(Struct, frozen=True, omit_defaults=True):
    """Pin or exclude a resource: for the class, for one of Waypost's groups, or for one of the LMS's groups."""

    resource: Iri
    effect: Literal["pin", "exclude"]
    cluster: int | None = None
    lms_group: Name | None = None
    since: Annotated[datetime | None, Meta(description="A pin shows until the learner's first visit after this")] = None


class Controls(Struct):
    mode: Mode = "on"
    rules: list[Rule] = []
    prerequisites: dict[str, list[str]] = {}
    links: Annotated[dict[str, list[str]], Meta(description="From an assessment to the material it tests")] = {}
    group_names: dict[int, str] = {}


class SetMode(Struct, tag="mode", tag_field="kind"):
    mode: Mode


class SetRule(Struct, tag="rule", tag_field="kind"):
    """It replaces the rule for the same resource and audience; a null effect removes that."""

    resource: Iri
    effect: Literal["pin", "exclude"] | None
    cluster: int | None = None
    lms_group: Name | None = None


class SetPrerequisites(Struct, tag="prerequisites", tag_field="kind"):
    resource: Iri
    requires: Iris


class SetLinks(Struct, tag="links", tag_field="kind"):
    """An empty list says that no material teaches it; null goes back to the guess."""

    resource: Iri
    material: Iris | None


class RenameGroup(Struct, tag="group_name", tag_field="kind"):
    """An empty name goes back to the generated one."""

    cluster: int
    name: ShortName


Change = SetMode | SetRule | SetPrerequisites | SetLinks | RenameGroup


class ControlRequest(Struct):
    """Apply a change, if there is one, and answer with the course's controls."""

    course: Iri
    change: Change | None = None
    at: datetime | None = None
