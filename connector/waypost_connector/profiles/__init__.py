"""What each kind of sender means by its statements. A profile is a function that corrects the plain reading."""

import re

from waypost_connector.profiles import adl, cmi5, h5p, moodle, openedx, video
from waypost_connector.profiles.reading import Reading, Subject, Thing, clean_title
from waypost_schemas.errors import Invalid
from waypost_schemas.statement import BLOCK_CATEGORY, Activity, ContextActivities, Definition

# Moodle is last because it hosts the others: their content sits inside its modules.
_PROFILES = (h5p.refine, video.refine, cmi5.refine, openedx.refine, moodle.refine)
_LAST_WORD = re.compile(r"[/#:]([^/#:\0]{1,64})/?$")


def read(verb: str, target: Activity, around: ContextActivities, moodle_event: str, from_block: bool) -> Reading | None:
    """None if the statement is about something other than learning."""
    if target.objectType in ("Agent", "Group", "StatementRef", "SubStatement"):
        return None
    if not target.id:
        raise Invalid("the object has no id")
    parents, categories = _things(around.parent), [thing.id for thing in _things(around.category)]
    related = parents + _things(around.grouping) + _things(around.other)
    from_block = from_block or BLOCK_CATEGORY in categories
    subject = Subject(_last_word(verb), _things(target)[0], parents, related, categories, moodle_event, from_block)
    reading = adl.read(subject)
    for refine in _PROFILES:
        if (refined := refine(subject, reading)) is None:
            return None
        reading = refined
    return reading


def _things(activities: list[Activity] | Activity | None) -> list[Thing]:
    listed = [activities] if isinstance(activities, Activity) else activities or []
    return [_thing(activity.id, activity.definition or Definition()) for activity in listed if activity.id]


def _thing(iri: str, definition: Definition) -> Thing:
    name = definition.name or ""
    if isinstance(name, dict):  # English if there is any, and otherwise the same choice whatever the map's order
        name = min((not tag.lower().startswith("en"), tag, text or "") for tag, text in name.items())[2]
    return Thing(iri, _last_word(definition.type or ""), clean_title(name))


def _last_word(iri: str) -> str:
    word = _LAST_WORD.search(":" + iri[-66:].lower())
    return word[1] if word else ""
