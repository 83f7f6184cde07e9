"""The parts of an xAPI statement that Waypost reads. Every other property is allowed and ignored.

https://github.com/adlnet/xAPI-Spec/blob/master/xAPI-Data.md#statement-properties
"""

from typing import Annotated, Any

from msgspec import Meta, Struct, field

from waypost_schemas.agent import Agent
from waypost_schemas.limits import Iri

BLOCK_CATEGORY = "urn:waypost:block"
"""The category activity that marks a statement as sent by Waypost's Moodle block."""

Empty = tuple[()]
"""PHP writes an empty object as []."""

StatementId = Annotated[str, Meta(min_length=1, max_length=100, description="A UUID of any version, in either case")]


class Actor(Agent, frozen=True, omit_defaults=True, gc=False):
    objectType: str = "Agent"


class Verb(Struct, gc=False):
    id: Iri


class Definition(Struct, omit_defaults=True, gc=False):
    type: str | None = None
    name: dict[str, str | None] | str | Empty | None = None


class Activity(Struct, omit_defaults=True, gc=False):
    """An activity or, as a statement's object, also an agent, a reference to a statement or a sub-statement."""

    id: Iri | None = None
    objectType: str = "Activity"
    definition: Definition | Empty | None = None


class ContextActivities(Struct, omit_defaults=True, gc=False):
    parent: list[Activity] | Activity | None = None
    grouping: list[Activity] | Activity | None = None
    category: list[Activity] | Activity | None = None
    other: list[Activity] | Activity | None = None


class MoodleInfo(Struct, omit_defaults=True, gc=False):
    """What logstore_xapi and Waypost's block say of the Moodle event behind a statement."""

    event_name: str = ""
    block_waypost: Annotated[str, Meta(description="The block's release")] = ""
    revision: Annotated[int, Meta(ge=0, le=2**62, description="Of two versions of one event, the higher wins")] = 0


class ContextExtensions(Struct, omit_defaults=True, gc=False):
    moodle: MoodleInfo | None = field(default=None, name="http://lrs.learninglocker.net/define/extensions/info")


class Context(Struct, omit_defaults=True, gc=False):
    contextActivities: ContextActivities | Empty | None = None
    extensions: ContextExtensions | Empty | None = None


class Score(Struct, omit_defaults=True, gc=False):
    scaled: float | None = None
    raw: float | None = None
    min: float | None = None
    max: float | None = None


class ResultExtensions(Struct, omit_defaults=True, gc=False):
    video_progress: Any = field(default=None, name="https://w3id.org/xapi/video/extensions/progress")
    cmi5_progress: Any = field(default=None, name="https://w3id.org/xapi/cmi5/result/extensions/progress")


class Result(Struct, omit_defaults=True, gc=False):
    score: Score | Empty | None = None
    success: bool | None = None
    completion: bool | None = None
    response: Annotated[Any, Meta(description="Only a digest of it is kept")] = None
    duration: Annotated[str | None, Meta(description="ISO 8601")] = None
    extensions: ResultExtensions | Empty | None = None


class Statement(Struct, omit_defaults=True, gc=False):
    actor: Actor
    verb: Verb
    object: Activity
    id: StatementId | None = None
    timestamp: Annotated[str | None, Meta(description="ISO 8601; UTC if it has no zone")] = None
    stored: str | None = None
    result: Result | Empty | None = None
    context: Context | Empty | None = None
