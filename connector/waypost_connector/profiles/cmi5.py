"""cmi5 (section 9.3, verbs). Launched, initialized, completed, passed, failed and terminated read as in plain xAPI."""

from waypost_connector.profiles.reading import Reading, Subject
from waypost_schemas.record import Action


def refine(subject: Subject, reading: Reading) -> Reading | None:
    if subject.verb == "abandoned":  # the LMS closing a session, long after the learner left
        return None
    if subject.verb == "satisfied" and subject.object.type == "block":  # a set of units, each reported already
        return None
    if subject.verb in ("satisfied", "waived"):
        reading.action, reading.has_result = Action.COMPLETED, False
    return reading
