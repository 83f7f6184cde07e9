"""Plain xAPI: the verbs of ADL and its kin. The other profiles correct this first reading."""

from waypost_connector.profiles.reading import Reading, Subject, Thing
from waypost_schemas.record import Action

# Vocabularies coin the same verb under many IRIs, so a verb is known by its last word.
_WORDS = {
    Action.VIEWED: "viewed view experienced read watched watch listened listen accessed access opened open "
    "attended navigated navigatedto",
    Action.STARTED: "attempted launched initialized initialised start started resumed restarted",
    Action.PROGRESSED: "progressed interacted suspended exited terminated played play paused seeked",
    Action.ANSWERED: "answered responded evaluated",
    Action.SUBMITTED: "submit submitted",
    Action.COMPLETED: "completed complete finished",
    Action.UNCOMPLETED: "uncompleted",
    Action.SCORED: "scored graded assessed",
    Action.PASSED: "passed mastered",
    Action.FAILED: "failed",
    Action.POSTED: "posted replied commented",
    Action.SELECTED: "selected downloaded bookmarked preferred",
    Action.RATED: "rated",
}
_ACTIONS = {word: action for action, words in _WORDS.items() for word in words.split()}

_QUESTIONS = frozenset({"cmi.interaction", "question", "interaction"})
_WRITTEN_BY_USERS = frozenset({"discussion", "comment", "note", "message", "post", "forum-topic", "forum-reply"})
_NOT_RESOURCES = _WRITTEN_BY_USERS | {"course", "section", "attempt", "lms", "block"}


def read(subject: Subject) -> Reading:
    target = subject.object
    courses = (thing for thing in (*subject.related, target) if thing.type == "course")
    reading = Reading(_ACTIONS.get(subject.verb), next(courses, None), target)
    holder = next((thing for thing in subject.parents if _holds(thing, target)), None)
    if target.type in _WRITTEN_BY_USERS:  # nothing to recommend, and its title is somebody's own words
        reading.resource = holder or reading.course or Thing(target.id, target.type)
    elif target.type == "attempt":
        reading.resource = holder or target
    elif target.type in _QUESTIONS:
        reading.resource = holder or Thing(target.id, "question", target.title)
        reading.part = holder and Thing(f"question:{target.id}", title=target.title)
    return reading


def _holds(parent: Thing, target: Thing) -> bool:
    """A parent without a type may be the course, and then the object is a resource in its own right."""
    return bool(parent.type) and parent.type not in _NOT_RESOURCES and parent.id != target.id
