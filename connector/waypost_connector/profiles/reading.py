"""What a profile is given, and what it gives back."""

from msgspec import Struct

from waypost_schemas.record import Action, Origin

MAX_TITLE_LENGTH = 500


class Thing(Struct, gc=False):
    """An activity, reduced to what profiles ask of it."""

    id: str
    type: str = ""  # the last word of its type's IRI, in lower case
    title: str = ""


class Subject(Struct, gc=False):
    """What a statement is about, whoever did it and whenever."""

    verb: str  # the last word of its IRI, in lower case
    object: Thing
    parents: list[Thing]
    related: list[Thing]  # the parents, then the grouping and other activities
    categories: list[str]
    moodle_event: str  # logstore_xapi's event_name, if it sent this
    from_block: bool


class Reading(Struct, eq=False, gc=False):
    """The record that a subject stands for, but for its learner, time and result."""

    action: Action | None  # None: the verb says nothing about learning, unless it comes with a score
    course: Thing | None
    resource: Thing
    part: Thing | None = None
    origin: Origin = Origin.STATEMENT
    digest: int | None = None  # None: that of the response
    has_result: bool = True  # False: the statement only repeats a result that another one gives
    trusts_success: bool = True  # False: `success: true` may mean that no pass mark is set
    needs_response: bool = False  # True: it is also sent for a question that was left blank
    needs_score: bool = False  # without one, it says nothing


def clean_title(text: str) -> str:
    """On one line, of a length to show, and without the NUL that no database takes."""
    return " ".join(text[:MAX_TITLE_LENGTH].replace("\0", " ").split())
