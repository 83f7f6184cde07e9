"""What a learner may ask about their own data, and the data as it is handed out."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct

from waypost_schemas.agent import Agent
from waypost_schemas.catalogue import Member
from waypost_schemas.limits import Iri
from waypost_schemas.profile import LearnerSettings, Profile


class ConsentRequest(Struct):
    """It holds for all the tenant's courses. Without consent, nothing new is kept and nothing kept is used."""

    learner: Agent
    given: bool


class EraseRequest(Struct):
    """Remove a learner, from one course or from all, and refuse their statements dated up to `until`."""

    learner: Agent
    course: Iri | None = None
    until: Annotated[datetime | None, Meta(description="When the erasure was asked for; by default now")] = None


class ExportRequest(Struct):
    learner: Agent
    course: Iri | None = None
    risk: Annotated[bool, Meta(description="False where the site does not estimate risk")] = True


class ExportedRecord(Struct, gc=False):
    time: datetime
    learner: Agent
    course: str | None
    resource: str
    action: str
    score: float | None
    part: str | None
    success: bool | None
    duration: Annotated[float | None, Meta(description="Seconds")]
    progress: float | None
    origin: str
    tenant: str


class ExportedImpression(Struct):
    time: datetime
    resource: str
    reason_code: str


class CourseExport(Struct):
    course: str
    records: list[ExportedRecord]
    impressions: list[ExportedImpression]
    settings: LearnerSettings | None = None
    contacted: Annotated[datetime | None, Meta(description="When a teacher marked them as contacted")] = None
    enrolment: Member | None = None
    earlier_enrolments: Annotated[list[Member], Meta(description="In runs that a reset closed")] = []
    profile: Profile | None = None
    group: str | None = None
    risk: Annotated[float | None, Meta(description="0 to 1; higher is worse")] = None
    causes: list[str] = []


class ExportedAside(Struct):
    received: datetime
    reason: str
    body: str


class LearnerExport(Struct):
    learner: Agent
    consent: Annotated[bool | None, Meta(description="Null if they have not said")]
    courses: list[CourseExport]
    waiting: Annotated[list[ExportedRecord], Meta(description="Records whose statements named no course")]
    set_aside: list[ExportedAside]
