"""The instructor's report as data: the class's groups, its paths, and each learner's standing."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct

from waypost_schemas.agent import Agent
from waypost_schemas.limits import MAX_MEMBERS, Iri

Agents = Annotated[list[Agent], Meta(max_length=MAX_MEMBERS)]


class ReportRequest(Struct, kw_only=True):
    course: Iri
    at: Annotated[
        datetime | None, Meta(description="Show the class as it stood then. By default now, or when the course ended")
    ] = None
    learners: Annotated[Agents | None, Meta(description="Count these learners alone, in every figure")] = None
    risk: Annotated[bool, Meta(description="False leaves out risk, its trend and its causes")] = True


class Finding(Struct):
    """A code with parameters, for translation, and its English wording."""

    code: str
    params: dict[str, str | int | float]
    text: str


class Cluster(Struct):
    id: Annotated[int, Meta(description="Kept from one training to the next")]
    name: str
    size: int
    habits: Annotated[dict[str, float], Meta(description="Its members' means, from 0 to 1")]
    score: Annotated[float | None, Meta(description="Its members' mean mark, from 0 to 1")]


class Pattern(Struct):
    cluster: Annotated[int | None, Meta(description="Null: the whole class")]
    steps: Annotated[list[list[str]], Meta(description="Each step is the resources opened together")]
    learners: Annotated[int, Meta(description="How many follow it")]
    support: Annotated[float, Meta(description="Their share of the group")]
    goes_with_success: Annotated[bool, Meta(description="An association, not a cause")]
    score: Annotated[float | None, Meta(description="The mean mark of those who follow it")]
    others_score: Annotated[float | None, Meta(description="The mean mark of the rest of the group")]


class LearnerReport(Struct):
    learner: Agent
    cluster: Annotated[int | None, Meta(description="Null for an outlier, and where there are no groups")]
    risk: Annotated[float | None, Meta(description="From 0 to 1; higher is worse. Null where risk is turned off")]
    causes: list[Finding]
    previous_cluster: Annotated[int | None, Meta(description="A week earlier")]
    previous_risk: Annotated[float | None, Meta(description="A week earlier")]
    last_seen: datetime | None
    contacted: datetime | None


class Report(Struct):
    at: datetime
    trained: Annotated[datetime | None, Meta(description="When groups and paths were last learned")]
    clusters: list[Cluster]
    patterns: list[Pattern]
    learners: Annotated[list[LearnerReport], Meta(description="Those who need help most come first")]
    missing: Annotated[list[Finding], Meta(description="What cannot be said yet, and why")]
