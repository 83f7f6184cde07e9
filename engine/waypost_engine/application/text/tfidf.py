"""TF-IDF vectors of a course's resources, over words and pieces of words."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from waypost_engine.application.text.words import pieces, words

TITLE_WEIGHT = 2
"""How many times a word of the title counts."""


def _features(word: str) -> list[tuple[str, float]]:
    """A long word has more pieces, so it outweighs "the" in any language."""
    return [(name, 1.0) for name in (f" {word}", *pieces(word))]


def _matrix(rows: Sequence[Sequence[tuple[str, float]]], columns: dict[str, int]) -> sparse.csr_array:
    """Named weights as a matrix. Names not yet in `columns` are added to it."""
    indices = [columns.setdefault(name, len(columns)) for row in rows for name, _ in row]
    weights = np.array([weight for row in rows for _, weight in row], np.float32)
    starts = np.cumsum([0, *map(len, rows)])
    return sparse.csr_array((weights, np.array(indices, np.int64), starts), shape=(len(rows), len(columns)))


def _damped(text: Sequence[str]) -> list[tuple[str, float]]:
    return [(word, 1 + math.log(count)) for word, count in Counter(text).items()]


def _unit(rows: sparse.csr_array) -> sparse.csr_array:
    norms = np.sqrt(rows.multiply(rows).sum(axis=1))
    return sparse.csr_array(sparse.diags_array(1 / np.maximum(norms, 1e-9)) @ rows)


class TfIdf:
    """One unit vector a resource."""

    def __init__(self, titles: Sequence[str], descriptions: Sequence[str]) -> None:
        self._columns: dict[str, int] = {}
        vocabulary: dict[str, int] = {}
        texts = (words(title) * TITLE_WEIGHT + words(more) for title, more in zip(titles, descriptions, strict=True))
        by_word = _matrix([_damped(text) for text in texts], vocabulary)
        by_feature = by_word @ _matrix([_features(word) for word in vocabulary], self._columns)
        holders = np.bincount(by_feature.indices, minlength=len(self._columns))
        self._rarity = np.log((len(titles) + 1) / (holders + 0.5)).astype(np.float32)
        self._shared = holders > 1
        self._unseen_rarity = math.log((len(titles) + 1) / 1.5)
        self.vectors = _unit(by_feature.multiply(self._rarity).tocsr())
        self._by_feature = self.vectors.T.tocsr()

    def similarity(self, resources: NDArray[np.intp]) -> NDArray[np.float32]:
        """The cosines of these resources with every resource."""
        cosines: NDArray[np.float32] = (self.vectors[resources] @ self._by_feature).toarray()
        return cosines.clip(0, 1)

    def weigh(self, text: str) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
        """The text's unit vector, as columns and weights. Unknown words add to its length only."""
        totals: dict[str, float] = {}
        for word, count in _damped(words(text)):
            for name, weight in _features(word):
                totals[name] = totals.get(name, 0.0) + count * weight
        known = [name for name in totals if name in self._columns]
        columns = np.array([self._columns[name] for name in known], np.intp)
        weights = np.array([totals.pop(name) for name in known], np.float32) * self._rarity[columns]
        length = math.hypot(*weights, *(self._unseen_rarity * rest for rest in totals.values()))
        return columns, weights / np.float32(max(length, 1e-9))

    def match(self, text: str) -> NDArray[np.float32]:
        """The cosine of any text with every resource."""
        columns, weights = self.weigh(text)
        cosines: NDArray[np.float32] = weights @ self._by_feature[columns]
        return cosines.clip(0, 1)

    def word_loadings(self, vocabulary: Sequence[str]) -> sparse.csr_array:
        """Each word as a row in the resources' space, weighted by its rarity.

        What only one resource has is left out: a model could learn nothing from it but that resource's identity.
        """
        rows = [[pair for pair in _features(word) if pair[0] in self._columns] for word in vocabulary]
        return sparse.csr_array(_matrix(rows, self._columns).multiply(self._rarity * self._shared))
