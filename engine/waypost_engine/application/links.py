"""Which material teaches what an assessment tests, guessed from tags, wording, sections and order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from waypost_engine.application.text import TextIndex
from waypost_engine.application.text.tfidf import TfIdf
from waypost_engine.arrays import Bools, Floats, Ints, highest
from waypost_engine.domain import Domain
from waypost_engine.events import WHOLE

MOST_LINKS = 3
_CREDIBLE = 0.2
"""The least similarity of wording that makes a link alone."""
_CREDIBLE_NEARBY = 0.08
"""The least that tells apart the material in the assessment's own section."""
_RUNNER_UP = 0.6
"""A link must score this share of the best one."""
_SHORT_SECTION = 6
"""Up to this many resources before an assessment in its section can all be taken to lead up to it."""

Basis = Literal["teacher", "tags", "wording", "section"]


@dataclass(frozen=True)
class Link:
    resource: int
    basis: Basis
    part: int = WHOLE


class Links:
    """Guesses are made when first asked for. No link is better than a doubtful one."""

    def __init__(self, domain: Domain, text: TextIndex) -> None:
        self._domain, self._text = domain, text
        self.material: Bools = domain.listed & ~(domain.graded | domain.social | domain.anonymous)
        self.chapters: dict[int, list[int]] = {}
        for index, part in enumerate(domain.parts):
            if part.id.startswith("chapter:"):
                self.chapters.setdefault(part.resource, []).append(index)
        self._tags = [{tag.casefold() for tag in resource.tags} for resource in domain.resources]
        self._guesses: dict[tuple[int, int], list[Link]] = {}
        self._books: dict[int, TfIdf] = {}

    def teaching(self, assessment: int, wrong_parts: Sequence[int], corrected: Mapping[str, list[str]]) -> list[Link]:
        """The material for these wrong answers, best first. A teacher's correction replaces the guess."""
        guesses = [self.guess(assessment, part) for part in wrong_parts] or [self.guess(assessment)]
        votes: dict[Link, float] = {}
        for links in guesses:
            for rank, link in enumerate(links):
                votes[link] = votes.get(link, 0) + (0.3 if link.basis == "section" else 1) / (rank + 1)
        best: dict[int, Link] = {}
        for link in sorted(votes, key=lambda link: (-votes[link], link.resource, link.part)):
            best.setdefault(link.resource, link)
        chosen = corrected.get(self._domain.ids[assessment])
        if chosen is None:
            return list(best.values())
        return [Link(r, "teacher", best[r].part if r in best else WHOLE) for r in self._domain.indices(chosen).tolist()]

    def guess(self, assessment: int, part: int = WHOLE) -> list[Link]:
        """For one question, or for the assessment as a whole."""
        if (assessment, part) not in self._guesses:
            links = self._for_assessment(assessment) if part == WHOLE else self._for_question(assessment, part)
            self._guesses[assessment, part] = links
        return self._guesses[assessment, part]

    def _for_question(self, assessment: int, part: int) -> list[Link]:
        question = self._domain.parts[part]
        wording = f"{question.title} {question.text}"
        found = self._by_wording(assessment, self._text.match(wording)) if wording.strip() else []
        links = [Link(resource, "wording") for resource in found] or self.guess(assessment)
        return [Link(link.resource, link.basis, self._chapter(link.resource, wording)) for link in links]

    def _for_assessment(self, assessment: int) -> list[Link]:
        resource = self._domain.resources[assessment]
        scores = self._text.match(f"{resource.title} {resource.text}")
        if tags := self._tags[assessment]:
            tagged = [r for r in np.flatnonzero(self._eligible(assessment)).tolist() if tags & self._tags[r]]
            tagged.sort(key=lambda r: (-len(tags & self._tags[r]), -scores[r], abs(r - assessment)))
            if tagged:
                return [Link(r, "tags") for r in tagged[:MOST_LINKS]]
        if found := self._by_wording(assessment, scores):
            return [Link(r, "wording") for r in found]
        leading = self._leading_up_to(assessment)
        return [Link(r, "section") for r in leading[-MOST_LINKS:].tolist()] if len(leading) <= _SHORT_SECTION else []

    def _eligible(self, assessment: int) -> Bools:
        eligible = self.material.copy()
        eligible[assessment] = False
        return eligible

    def _by_wording(self, assessment: int, similarity: Floats) -> list[int]:
        if not self._text.informative:
            return []
        sections = self._domain.sections
        nearby = (sections == sections[assessment]) & (sections >= 0)
        credible = self._eligible(assessment) & (similarity >= np.where(nearby, _CREDIBLE_NEARBY, _CREDIBLE))
        earlier = np.arange(len(sections)) < assessment
        scores = np.where(credible, similarity * (1 + 0.5 * nearby + 0.25 * earlier), 0)
        best = highest(scores, MOST_LINKS)
        return [int(r) for r in best if scores[r] > 0 and scores[r] >= _RUNNER_UP * scores[best[0]]]

    def _leading_up_to(self, assessment: int) -> Ints:
        """The last stretch of material before it in its section, back to the assessment before that."""
        domain = self._domain
        section = domain.sections[:assessment] == domain.sections[assessment]
        material = np.flatnonzero(section & self.material[:assessment] & (domain.sections[assessment] >= 0))
        if not len(material):
            return material
        breaks = np.flatnonzero((section & domain.graded[:assessment])[: material[-1]])
        return material[material > breaks[-1]] if len(breaks) else material

    def _chapter(self, resource: int, wording: str) -> int:
        chapters = self.chapters.get(resource)
        if not chapters:
            return WHOLE
        if resource not in self._books:
            parts = [self._domain.parts[chapter] for chapter in chapters]
            self._books[resource] = TfIdf([part.title for part in parts], [part.text for part in parts])
        scores = self._books[resource].match(wording)
        return chapters[int(scores.argmax())] if scores.max() >= _CREDIBLE_NEARBY else WHOLE
