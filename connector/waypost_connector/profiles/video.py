"""The xAPI video profile: https://w3id.org/xapi/video"""

from waypost_connector.profiles.reading import Reading, Subject
from waypost_schemas.record import Action

_PROFILE = "https://w3id.org/xapi/video"


def refine(subject: Subject, reading: Reading) -> Reading | None:
    if subject.object.type != "video" and _PROFILE not in subject.categories:
        return reading
    if subject.verb == "interacted":  # volume, subtitles, full screen
        return None
    if subject.verb == "initialized":  # the player was loaded, and may never be played
        reading.action = Action.VIEWED
    reading.resource.type = reading.resource.type or "video"
    return reading
