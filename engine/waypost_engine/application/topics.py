"""Divides a course into topics with no tagging by the teacher."""

import numpy as np

from waypost_engine.application.links import Links
from waypost_engine.domain import Domain
from waypost_engine.learner.mastery import SECTION, Topic, Topics


def find_topics(domain: Domain, links: Links) -> Topics:
    """A section is a topic. Where sections divide nothing, each assessment ends one.

    A question, or an assessment in a section with no material, belongs with the material that teaches it.
    """
    by_section = len(domain.section_names) > 1
    topics: dict[str, Topic] = {}
    of_resource = np.full(len(domain), -1, np.int32)

    def place(resources: list[int], name: str, title: str, named_after: int | None) -> None:
        of_resource[resources] = topics.setdefault(name, Topic(len(topics), name, title, named_after)).index

    pending: list[int] = []
    for index in np.flatnonzero(domain.listed).tolist():
        resource = domain.resources[index]
        if by_section and domain.sections[index] >= 0:
            name = domain.section_names[domain.sections[index]]
            place([index], SECTION + name, resource.section_title or name, None)
        elif domain.graded[index]:
            place([*pending, index], resource.id, domain.titles[index], index)
            pending = []
        else:
            pending.append(index)
    for index in pending:
        if domain.doing[index] or index == pending[-1]:
            stretch = [other for other in pending if other <= index and of_resource[other] < 0]
            place(stretch, domain.ids[index], domain.titles[index], index)

    taught = set(of_resource[links.material].tolist())
    for index in np.flatnonzero(domain.graded & domain.listed).tolist():
        if by_section and of_resource[index] not in taught and (found := links.guess(index)):
            of_resource[index] = of_resource[found[0].resource]

    def of_part(part: int) -> int:
        assessment = domain.parts[part].resource
        found = links.guess(assessment, part) if by_section and domain.listed[assessment] else []
        return int(of_resource[found[0].resource if found and found[0].basis == "wording" else assessment])

    return Topics(list(topics.values()), of_resource, of_part)
