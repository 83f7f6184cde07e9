"""What of a course's catalogue is read as text."""

import hashlib

from waypost_engine.application.text.words import MAX_CHARACTERS, words
from waypost_engine.domain import Domain
from waypost_schemas.catalogue import Resource

PASSAGE_CHARACTERS = 2_500
"""Of one page, chapter or question. Read any further, a long text comes to resemble everything."""
COURSE_CHARACTERS = 4_000_000
"""A course with more text than this has each resource cut to an equal share of it."""


def titles(domain: Domain) -> list[str]:
    """Empty where there is none: an IRI says nothing of the subject."""
    return [resource.title for resource in domain.resources]


def descriptions(domain: Domain) -> list[str]:
    """Each resource's tags, text, and chapters or questions."""
    room = min(MAX_CHARACTERS, COURSE_CHARACTERS // max(len(domain), 1))
    return [_description(resource, room) for resource in domain.resources]


def _description(resource: Resource, room: int) -> str:
    passages = [" ".join([*resource.tags, resource.text]), *(f"{part.title} {part.text}" for part in resource.parts)]
    share = min(PASSAGE_CHARACTERS, room // len(passages))  # so that a book's last chapter is read too
    return " ".join(passage[:share] for passage in passages)


def is_informative(domain: Domain) -> bool:
    """Whether the text tells resources apart. It does not where titles are missing, or only name the type."""
    distinct = {(resource.title, resource.text) for resource in domain.resources} - {("", "")}
    return len(distinct) >= max(2, len(domain) / 4)


def questions(domain: Domain) -> list[str]:
    """The title and text of each part of a graded resource."""
    return [f"{part.title} {part.text}" for part in domain.parts if domain.graded[part.resource]]


def fingerprint(text: str) -> bytes:
    """Names a text by its words, whatever its spacing and punctuation."""
    return hashlib.blake2b(" ".join(words(text)).encode(), digest_size=8).digest()
