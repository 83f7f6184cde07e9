"""Answers questions about a course's text while serving, with or without a trained network."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from waypost_engine.application.text import corpus
from waypost_engine.application.text.model import TextModel
from waypost_engine.application.text.tfidf import TfIdf
from waypost_engine.domain import Domain
from waypost_engine.methods.network import head

Scores = NDArray[np.float32]

CACHED_SIMILARITIES = 4_000_000
NETWORK_SHARE = 0.5
"""How far the network may lower one resource's TF-IDF match against another's."""


class TextIndex:
    """Nothing is computed before it is first asked for. No method runs the encoder or imports torch."""

    def __init__(self, domain: Domain, model: TextModel | None = None) -> None:
        self._domain, self._model = domain, model
        self._rows: dict[int, Scores] = {}
        self.has_network = model is not None

    @cached_property
    def informative(self) -> bool:
        """Whether the text tells resources apart."""
        return corpus.is_informative(self._domain)

    def similarity(self, resources: ArrayLike) -> Scores:
        """TF-IDF cosines of these resources with every resource, from 0 to 1."""
        wanted: list[int] = np.asarray(resources, np.intp).tolist()
        if len(self._rows) * len(self._domain) > CACHED_SIMILARITIES:
            self._rows = {}
        rows = self._rows
        if new := sorted({index for index in wanted if index not in rows}):
            rows.update(zip(new, self._tfidf.similarity(np.array(new)), strict=True))
        return np.array([rows[index] for index in wanted], np.float32).reshape(len(wanted), len(self._domain))

    def affinity(self, recent: ArrayLike) -> Scores:
        """How well each resource follows these, given oldest first.

        It is the network's log-odds, or without one the TF-IDF similarity to them, weighted by recency.
        """
        latest = np.asarray(recent, np.intp)[-head.RECENT :]
        if not len(latest):
            return np.zeros(len(self._domain), np.float32)
        shares, overlap = head.recency(latest), self.similarity(latest)
        if self._model is None:
            return shares @ overlap
        vectors = self._vectors[None]
        scores: Scores = head.logits(self._head, vectors[:, latest], shares[None], vectors, overlap[None])[0]
        return scores

    def match(self, text: str) -> Scores:
        """How well each resource covers the text, from 0 to 1.

        The network, if it encoded this question, reorders the resources that share words with it. It never
        makes a link without them, or the best one stronger: one course is too little text to learn synonyms from.
        """
        lexical = self._tfidf.match(text)
        question = self._questions.get(corpus.fingerprint(text))
        if question is None:
            return lexical
        closeness = (1 + self._vectors @ question) / 2
        blended = lexical * (1 - NETWORK_SHARE * (1 - closeness))
        return np.asarray(blended * lexical.max() / max(blended.max(), 1e-9), np.float32)

    @cached_property
    def _tfidf(self) -> TfIdf:
        return TfIdf(corpus.titles(self._domain), corpus.descriptions(self._domain))

    @cached_property
    def _head(self) -> dict[str, Scores]:
        return {name: packed.array() for name, packed in self._model.head.items()} if self._model else {}

    @cached_property
    def _questions(self) -> dict[bytes, Scores]:
        if self._model is None:
            return {}
        return dict(zip(self._model.questions, self._model.vectors.array()[len(self._model.resources) :], strict=True))

    @cached_property
    def _vectors(self) -> Scores:
        """By today's indices. A resource added since training borrows from those that share its words."""
        assert self._model is not None
        stored = self._model.vectors.array()
        row_of = {iri: row for row, iri in enumerate(self._model.resources)}
        rows = np.array([row_of.get(iri, -1) for iri in self._domain.ids], np.intp)
        vectors: Scores = stored[rows] * (rows >= 0)[:, None]
        words = self._tfidf.vectors
        borrowed = words[np.flatnonzero(rows < 0)] @ (words.T @ vectors) if (rows < 0).any() else vectors[:0]
        vectors[rows < 0] = borrowed / np.linalg.norm(borrowed, axis=1, keepdims=True).clip(1e-9)
        return vectors
