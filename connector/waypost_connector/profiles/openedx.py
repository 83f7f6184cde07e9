"""Open edX, as event-routing-backends describes it."""

import re

from waypost_connector.profiles.reading import Reading, Subject, Thing
from waypost_schemas.record import Action

_COURSE = re.compile(r"(?:(.+)/course/)?(?:course|ccx)-v1:[^/]+")
# A block is named by its bare key, by /xblock/KEY or by a jump_to link. The inputs of a problem end in _2_1 and so on.
_BLOCK = re.compile(r"((?:ccx-)?block-v1:[^/]+?\+type@([^+/]+)\+block@[^/?#]+?)(?:_(\d+_\d+))?(?:[/?#]|$)")


def refine(subject: Subject, reading: Reading) -> Reading | None:
    target = subject.object
    course = reading.course or next((c for c in (*subject.related, target) if _COURSE.fullmatch(c.id)), None)
    named = _COURSE.fullmatch(course.id) if course else None
    block = _BLOCK.search(target.id) if "block-v1:" in target.id else None
    reading.course = course
    if not block:
        return None if named and target.type == "link" else reading  # a link that leaves the course

    key, kind, field = block.groups()
    site = named[1] if named else re.split("/xblock/|/courses/", target.id[: block.start()])[0]
    is_whole = not field and target.id.endswith(key)
    reading.resource = Thing(f"{site}/xblock/{key}" if site else key, kind, target.title if is_whole else "")
    reading.part = Thing(f"question:{field}", title=target.title) if field else None
    if subject.verb == "asked":  # for a hint, or for the solution
        reading.action = Action.VIEWED
    elif subject.verb == "terminated" and target.type.endswith("assessment"):
        reading.action = Action.SUBMITTED
    elif subject.verb == "attempted":  # `evaluated` gives the same mark
        reading.has_result = False
    return reading
