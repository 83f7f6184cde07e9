"""H5P. Its sub-content is answered and completed apart from its parent, so each is a part."""

import re

from waypost_connector.profiles.reading import Reading, Subject, Thing

_SUB_CONTENT = re.compile(r"(.+?)[?&]subContentId=([^&#]+)")


def refine(subject: Subject, reading: Reading) -> Reading | None:
    target = subject.object
    sub_content = _SUB_CONTENT.match(target.id)
    if not sub_content and not any("h5p.org/libraries/" in category for category in subject.categories):
        return reading
    if subject.verb == "interacted":  # every click and drag
        return None
    whole = sub_content[1] if sub_content else target.id
    title = next((thing.title for thing in (target, *subject.related) if thing.id == whole), "")
    reading.resource = Thing(whole, "h5p", title)
    reading.part = Thing(f"h5p:{sub_content[2]}", title=target.title) if sub_content else None
    return reading
