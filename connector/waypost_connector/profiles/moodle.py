"""Moodle: its addresses, in statements from anyone, and the ways of logstore_xapi and of Waypost's block.

One event must land on one key whether the block, logstore_xapi 4 or 5 or a log export tells of it. They spell an
answer differently, so the digest of a quiz's events is that of the attempt, which all of them name.
"""

import re
from functools import lru_cache

from msgspec import Struct

from waypost_connector.profiles.reading import Reading, Subject, Thing
from waypost_connector.results import digest_of
from waypost_schemas.record import Action, Origin

MAY_BE_ANONYMOUS = frozenset({"feedback", "questionnaire"})
"""Modules whose events name the user even when the activity is anonymous. Only the block can tell which are."""

_HANDED_IN = frozenset({"assign", "quiz", "workshop"})
"""Modules that only a submission, an attempt or a grade finishes. Moodle's completion may mean a tick, or a view."""

_COURSE = re.compile(r"(.+/course/view\.php\?id=\d+)(?:[&#].*)?")
_PAGE = re.compile(r"(.+?)/(?:mod/(\w+)|question)/(\w+)\.php\?([^#]*)(?:#(.*))?")
_PARAMETER = re.compile(r"(?:^|[&;])(\w+)=([^&?]+)")
_PARTS = {("book", "chapterid"): "chapter", ("lesson", "pageid"): "page"}

# logstore_xapi's events that are about learning, by their last word. None: the statement's verb says what happened.
_EVENTS: dict[str, Action | None] = {
    **dict.fromkeys(("course_viewed", "course_module_viewed", "h5p_viewed", "chapter_viewed"), Action.VIEWED),
    **dict.fromkeys(("discussion_viewed", "content_page_viewed", "page_viewed", "entry_viewed"), Action.VIEWED),
    **dict.fromkeys(("activity_viewed", "recording_viewed", "meeting_joined", "take_attendance"), Action.VIEWED),
    **dict.fromkeys(("attempt_started", "lesson_started", "lesson_restarted", "lesson_resumed"), Action.STARTED),
    **dict.fromkeys(("discussion_created", "post_created", "comment_created"), Action.POSTED),
    **dict.fromkeys(("course_completed", "course_module_completion_updated", "sco_launched"), None),
    **dict.fromkeys(("attempt_submitted", "question_answered", "answer_created", "lesson_ended"), None),
    **dict.fromkeys(("assessable_submitted", "submission_graded", "essay_assessed"), None),
    **dict.fromkeys(("scoreraw_submitted", "status_submitted", "statement_received"), None),
}


class _Address(Struct, frozen=True, gc=False):
    """What the address of a page inside a module gives away."""

    module: str  # its module's IRI, or "" if the address does not say
    type: str
    part: str
    attempt: str


def course_iri(site: str, number: str) -> str:
    return f"{site}/course/view.php?id={number}"


def module_iri(site: str, kind: str, cmid: str) -> str:
    return f"{site}/mod/{kind}/view.php?id={cmid}"


def attempt_digest(attempt: str) -> int:
    return digest_of(f"attempt {attempt}")


def refine(subject: Subject, reading: Reading) -> Reading | None:
    _place(subject, reading)
    if not subject.moodle_event and not subject.from_block:
        return reading
    attempt = next((a.attempt for t in (subject.object, *subject.related) if (a := _address(t.id)) and a.attempt), "")
    reading.needs_score = reading.resource.type in _HANDED_IN and _is_completion(subject, reading, attempt)
    if reading.resource.type != "choice":  # the options picked in a choice are one event each, in one second
        reading.digest = attempt_digest(attempt) if attempt else 0
    if subject.from_block:
        reading.origin = Origin.BLOCK
        return reading
    return _from_logstore(subject, reading)


def _is_completion(subject: Subject, reading: Reading, attempt: str) -> bool:
    """Whether, unless it has a score, this is Moodle's activity completion, which shares its verb with attempts."""
    if subject.from_block:
        return reading.action in (Action.COMPLETED, Action.UNCOMPLETED) and not attempt
    return subject.moodle_event.endswith("course_module_completion_updated")


def _from_logstore(subject: Subject, reading: Reading) -> Reading | None:
    event = subject.moodle_event.rpartition("\\")[2]
    if event not in _EVENTS or reading.resource.type in MAY_BE_ANONYMOUS:
        return None
    reading.action = _EVENTS[event] or reading.action
    reading.has_result = event != "course_module_completion_updated"
    # A question's `success` compares the answer with the right one; a grade's compares it with a pass grade, or 0.
    reading.trusts_success = reading.action == Action.ANSWERED
    reading.needs_response = reading.action == Action.ANSWERED and event == "attempt_submitted"
    return reading


def _place(subject: Subject, reading: Reading) -> None:
    """Move the record to the module that its object belongs to, since a course lists nothing smaller."""
    target = subject.object
    things = (target, *subject.related)
    course = next((thing for thing in things if _COURSE.fullmatch(thing.id)), reading.course)
    reading.course = course
    if course and (page := _COURSE.fullmatch(course.id)) and page[1] != course.id:  # one section of its page
        reading.course = Thing(page[1], course.type)
    if reading.course and course and course.id == target.id:
        reading.resource = reading.course
        return
    in_h5p = reading.part is not None and reading.part.id.startswith("h5p:")
    own = _address(reading.resource.id if in_h5p else target.id)
    around = (address for thing in subject.related if (address := _address(thing.id)) and address.module)
    home = own if own and own.module else next(around, None)
    if home is None:
        return
    reading.resource = Thing(home.module, home.type, next((t.title for t in things if t.id == home.module), ""))
    if own is None and target.type == "video":  # finishing a video does not finish the page that shows it
        reading.part = Thing(f"video:{target.id}", title=target.title)
    elif own is not None and not in_h5p:
        reading.part = Thing(own.part, title=target.title) if own.part else None


@lru_cache(maxsize=4096)
def _address(iri: str) -> _Address | None:
    page = _PAGE.fullmatch(iri) if ".php?" in iri else None
    if not page:
        return None
    site, kind, script, query, fragment = page.groups()
    values = dict(_PARAMETER.findall(query))
    cmid = values.get("cmid") or (values.get("id", "") if kind and script in ("view", "embed") else "")
    if not kind:
        kind, part = "quiz", f"question:{values.get('id', '')}"
    elif kind == "h5pactivity" and fragment:
        part = f"h5p:{fragment}"
    else:
        part = next((f"{word}:{value}" for name, value in values.items() if (word := _PARTS.get((kind, name)))), "")
    return _Address(module_iri(site, kind, cmid) if cmid else "", kind, part, values.get("attempt", ""))
