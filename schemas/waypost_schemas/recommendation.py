"""Asking what a learner should do next, and saying what was shown."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Raw, Struct

from waypost_schemas.agent import Agent
from waypost_schemas.limits import MAX_LIST_LENGTH, MAX_PENDING_STATEMENTS, Iri, Iris, ShortName


class LearnerQuery(Struct, kw_only=True):
    """A learner, and what their LMS lets them see now."""

    course: Iri
    learner: Agent
    at: Annotated[datetime | None, Meta(description="The clock for decay and due dates; by default, now")] = None
    candidates: Annotated[Iris | None, Meta(description="What they may open. Nothing else is shown or named")] = None
    withheld: Annotated[Iris, Meta(description="Resources whose results they may not see yet")] = []
    withheld_parts: Annotated[Iris, Meta(description="Resources whose total they may see, but not each answer's")] = []
    statements: Annotated[
        list[Raw], Meta(max_length=MAX_PENDING_STATEMENTS, description="xAPI statements to take in first")
    ] = []


class RecommendationRequest(LearnerQuery, kw_only=True):
    limit: Annotated[int, Meta(ge=1, le=MAX_LIST_LENGTH, description="The most items in each list")] = 5
    current: Annotated[Iri | None, Meta(description="The resource they are on, left out of both lists")] = None
    attempting: Annotated[Iris, Meta(description="Resources with an attempt open: no advice on these")] = []
    no_retry: Annotated[Iris, Meta(description="Resources that they may not attempt or submit again")] = []


class Item(Struct):
    id: str
    title: str
    type: str
    reason: Annotated[str, Meta(description="In English")]
    reason_code: str
    reason_params: dict[str, str | int]
    part: Annotated[str | None, Meta(description='Where in it to go, such as "chapter:3"')] = None


class Recommendations(Struct):
    next: Annotated[list[Item], Meta(description="Not yet opened")]
    review: Annotated[list[Item], Meta(description="Worth going back to")]
    paused: Annotated[bool, Meta(description="The teacher has turned recommendations off")] = False
    report_only: Annotated[bool, Meta(description="And wants learners to see nothing of Waypost")] = False
    ratings: Annotated[dict[str, int], Meta(description="Their own ratings of these items, and of `current`")] = {}


class Shown(Struct):
    learner: Agent
    resource: Iri
    reason_code: ShortName
    at: datetime


class Impressions(Struct):
    """Items that learners saw. Sending one twice counts it once."""

    course: Iri
    shown: Annotated[list[Shown], Meta(max_length=10_000)]
