"""A course as its LMS describes it."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from waypost_schemas.agent import Agent
from waypost_schemas.limits import MAX_MEMBERS, MAX_RESOURCES, Iri, Iris, Name, Share, Text

LEARNER_ROLES = frozenset({"student", "learner"})


class Part(Struct, omit_defaults=True):
    """A chapter of a book or a question of a quiz. `id` is spelled as in records: "chapter:3", "question:12"."""

    id: Name
    title: Name = ""
    text: Text = ""


class Resource(Struct, omit_defaults=True):
    id: Iri
    type: Name = ""
    title: Name = ""
    section: Annotated[Name, Meta(description="Resources with the same value are one section")] = ""
    section_title: Name = ""
    text: Annotated[Text, Meta(description="Its description or content, as plain text")] = ""
    tags: list[Name] = []
    parts: list[Part] = []
    opens: datetime | None = None
    due: datetime | None = None
    graded: Annotated[bool | None, Meta(description="By default, its type tells")] = None
    pass_mark: Annotated[Share | None, Meta(description="By default, the course's")] = None
    prerequisites: Annotated[Iris, Meta(description="Resources to be done before this one is recommended")] = []
    anonymous: Annotated[bool, Meta(description="Nothing that anyone does here is kept")] = False
    copied_from: Annotated[Iri | None, Meta(description="Its original in the course that this one copies")] = None


class Member(Struct, omit_defaults=True):
    learner: Agent
    role: Annotated[Name, Meta(description='"student" or "learner"; any other role is staff')] = "student"
    groups: list[Name] = []
    since: datetime | None = field(default=None, name="from")
    until: Annotated[datetime | None, Meta(description="When they left, or were suspended")] = None
    due: Annotated[dict[Iri, datetime | None], Meta(description="Their own deadlines, by resource")] = {}


class Catalogue(Struct, omit_defaults=True):
    """It replaces the last one. A resource left out is removed, and its records are kept."""

    course: Iri
    resources: Annotated[list[Resource], Meta(max_length=MAX_RESOURCES, description="In course order")]
    title: Name = ""
    start: datetime | None = None
    end: datetime | None = None
    members: Annotated[list[Member], Meta(max_length=MAX_MEMBERS)] | None = None
    pass_mark: Share = 0.5
    consent: Annotated[
        Literal["opt_out", "opt_in"], Meta(description="With opt_in, only those who agreed are recorded")
    ] = "opt_out"
    risk: Annotated[bool, Meta(description="False: nobody's risk is estimated")] = True
    copied_from: Annotated[Iri | None, Meta(description="The course whose learning this one starts from")] = None


class ClosedRun(Struct):
    """A run that a reset ended: the records before `until` and after the run before it."""

    until: int
    catalogue: Catalogue | None


class CourseRequest(Struct):
    course: Iri


class ResetRequest(Struct):
    """Close the course's run. Repeating a request with the same `at` changes nothing."""

    course: Iri
    at: datetime | None = None


class Pong(Struct):
    """The answer to a connection test."""

    version: str
    tenant: str
    scope: str
