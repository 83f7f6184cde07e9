"""What Waypost believes about a learner, and what the learner says back."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from waypost_schemas.agent import Agent
from waypost_schemas.limits import Iri, Name, Share, ShortName

HabitName = Literal["doing", "jumping", "cramming", "social", "media"]
"""Each is a scale: reading to doing, in order to jumping, steady to cramming, solitary to social, text to video."""


class Habit(Struct):
    name: HabitName
    value: Annotated[float | None, Meta(description="0 to 1; null while too little is known")]
    corrected: bool = False


class Preference(Struct):
    type: str
    value: Annotated[float, Meta(description="0 to 1: how much they use this kind of material")]
    corrected: bool = False


class Mastery(Struct):
    topic: str
    title: str
    value: Annotated[float | None, Meta(description="The chance that they know it; null without evidence")]
    evidence: Annotated[int, Meta(description="How many results it rests on")]
    corrected: bool = False


class Named(Struct):
    id: str
    title: str


class SessionSummary(Struct):
    start: datetime
    end: datetime
    opened: list[Named]
    completed: list[Named]
    answers: int
    mistakes: int


class Opinion(Struct, omit_defaults=True):
    """What a learner said of one resource."""

    at: datetime
    hidden: Literal["dismissed", "known"] | None = None
    rating: int | None = None
    reason_code: str = ""


class OpinionShown(Named):
    hidden: Literal["dismissed", "known"] | None
    rating: int | None


class Profile(Struct):
    habits: list[Habit]
    preferences: list[Preference]
    mastery: list[Mastery]
    last_session: Annotated[SessionSummary | None, Meta(description="The latest session that has ended")]
    current_session: SessionSummary | None
    feedback: list[OpinionShown]


class FeedbackRequest(Struct):
    """ "Not for me" (dismissed), "I know this" (known), or a rating; `undo` takes that kind back."""

    course: Iri
    learner: Agent
    resource: Iri
    kind: Literal["dismissed", "known", "rating"]
    rating: Annotated[int, Meta(ge=1, le=5)] | None = None
    undo: bool = False
    reason_code: Annotated[ShortName, Meta(description="The reason it was recommended with")] = ""
    at: datetime | None = None


class CorrectionRequest(Struct):
    """Overrule a belief. `name` is a habit's name, a resource type or a topic; a null value takes it back."""

    course: Iri
    learner: Agent
    kind: Literal["habit", "preference", "mastery"]
    name: Name
    value: Share | None
    at: datetime | None = None


class Correction(Struct):
    value: float
    at: datetime


class LearnerSettings(Struct, omit_defaults=True):
    """All that one learner has said in one course."""

    opinions: dict[str, Opinion] = {}
    habit: dict[str, Correction] = {}
    preference: dict[str, Correction] = {}
    mastery: dict[str, Correction] = {}
