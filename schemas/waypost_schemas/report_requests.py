"""What a host asks for when it shows the report's pages, and the forms that it passes on."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from waypost_schemas.agent import Agent
from waypost_schemas.limits import MAX_RESOURCES, Iri, Iris, Name
from waypost_schemas.recommendation import RecommendationRequest
from waypost_schemas.report import Agents, ReportRequest
from waypost_schemas.report_view import Address

Page = Literal[
    "overview", "help", "groups", "paths", "material", "uptake", "controls", "learner", "links", "prerequisites"
]
SheetName = Literal["learners", "material", "uptake"]
Refusal = Literal["tick_first", "choose_first", "not_allowed", "circular"]
Said = Literal["saved", "renamed", "contacted", "uncontacted", Refusal]


class Viewer(Struct):
    """What the host has found that this teacher may do."""

    controls: Annotated[
        Literal["none", "lms_groups", "all"], Meta(description="lms_groups: only pin and exclude, for those groups")
    ] = "none"
    lms_groups: Annotated[dict[Name, Name], Meta(description="Their LMS groups: the name of each, by id")] = {}
    message: bool = False
    make_group: bool = False
    pass_mark: Annotated[str | None, Meta(description="The host's own pass mark in percent, to offer its form")] = None


class ViewRequest(ReportRequest, kw_only=True):
    page: Page = "overview"
    viewer: Viewer = field(default_factory=Viewer)
    learner: Annotated[Agent | None, Meta(description="Whose page to show")] = None
    resource: Annotated[Iri | None, Meta(description="Whose links or prerequisites to edit")] = None
    show: Annotated[Name, Meta(description="A filter, as the page's own links spell it")] = ""
    start: Annotated[int, Meta(ge=0, description="The first row or column of a long table")] | None = None
    found: Annotated[Agents | None, Meta(description="Those whose name the teacher searched for")] = None
    left_out: Annotated[int, Meta(ge=0, description="How many are not in `learners` for want of consent")] = 0
    said: Annotated[Said | None, Meta(description="What came of the form that was just sent")] = None
    hidden: Annotated[Iris, Meta(description="Resources that no learner can open now")] = field(default_factory=list)
    preview: Annotated[
        RecommendationRequest | None, Meta(description="As the LMS would ask for the learner, or for a newcomer")
    ] = None


class SheetRequest(ReportRequest, kw_only=True):
    sheet: SheetName
    hidden: Iris = field(default_factory=list)


class Submission(Struct):
    """One of the report's forms, as a teacher sent it. The host has turned its ids into agents."""

    course: Iri
    action: Name
    viewer: Viewer = field(default_factory=Viewer)
    fields: Annotated[dict[Name, Name], Meta(max_length=20)] = {}
    resources: Annotated[list[Iri], Meta(max_length=MAX_RESOURCES, description="Those ticked")] = []
    learners: Annotated[Agents, Meta(description="Those ticked")] = []


class Outcome(Struct):
    """The host sends the teacher on, with `said` in the query."""

    said: Said
    then: Annotated[Address | None, Meta(description="Where to; by default, back to the form's page")] = None
