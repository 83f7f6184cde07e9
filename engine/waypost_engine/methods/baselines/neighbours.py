"""Collaborative filtering by the nearest learners: User-CF, Gram-CF, and User-CF for ratings."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from scipy import sparse

from waypost_engine.arrays import Floats, Ints, highest

NEIGHBOURS = 50


def incidence(rows: Sequence[Ints], width: int) -> sparse.csr_array:
    """Ones at each row's columns."""
    columns = np.concatenate([np.zeros(0, np.int64), *rows])
    return sparse.csr_array((np.ones(len(columns)), columns, np.cumsum([0, *map(len, rows)])), (len(rows), width))


class UserCF:
    """Scores a resource by the summed cosine of the nearest learners who opened it.

    With `grams=1`, learners are near if they opened the same resources. With 2 it is Gram-CF: they are near if
    they opened the same pairs one after the other.
    """

    def __init__(self, histories: Sequence[Ints], resources: int, grams: int = 1) -> None:
        self._resources, self._grams = resources, grams
        self._opened = incidence(histories, resources)
        terms = [self._terms(history) for history in histories]
        self._known = np.unique(np.concatenate([np.zeros(0, np.int64), *terms]))
        self._holders = incidence([np.searchsorted(self._known, row) for row in terms], len(self._known)).T.tocsr()
        self._lengths = np.sqrt([max(len(row), 1) for row in terms])

    def _terms(self, history: Ints) -> Ints:
        return history if self._grams == 1 else history[:-1].astype(np.int64) * self._resources + history[1:]

    def scores(self, history: Ints) -> Floats:
        shared = np.intersect1d(self._known, self._terms(history), assume_unique=True, return_indices=True)[1]
        closeness = self._holders[shared].sum(axis=0) / self._lengths
        nearest = highest(closeness, NEIGHBOURS)
        return np.asarray(closeness[nearest] @ self._opened[nearest])


class ItemMean:
    """Predicts the item's mean rating, or the overall mean for a new item."""

    def fit(self, users: Ints, items: Ints, values: Floats, n_users: int, n_items: int) -> Self:
        self._means = _means(items, values, n_items)
        return self

    def predict(self, users: Ints, items: Ints) -> Floats:
        return self._means[items]


class UserCFRatings:
    """The learner's mean, plus how far the nearest raters of the item put it from their own means."""

    def fit(self, users: Ints, items: Ints, values: Floats, n_users: int, n_items: int) -> Self:
        self._means, self._scale = _means(users, values, n_users), (values.min(), values.max())
        self._offsets = sparse.csr_array((values - self._means[users], (users, items)), (n_users, n_items))
        self._by_item = self._offsets.T.tocsr()
        self._lengths = np.sqrt(self._offsets.multiply(self._offsets).sum(axis=1)).clip(1e-9)
        return self

    def predict(self, users: Ints, items: Ints) -> Floats:
        predicted, starts = self._means[users], self._by_item.indptr
        order = np.argsort(users, kind="stable")
        for rows in np.split(order, np.flatnonzero(np.diff(users[order])) + 1):
            closeness = (self._offsets[users[rows[:1]]] @ self._by_item).toarray()[0].clip(0) / self._lengths
            for row in rows:
                raters = slice(starts[items[row]], starts[items[row] + 1])
                weights, offsets = closeness[self._by_item.indices[raters]], self._by_item.data[raters]
                nearest = highest(weights, NEIGHBOURS)
                predicted[row] += weights[nearest] @ offsets[nearest] / (weights[nearest].sum() or 1)
        return predicted.clip(*self._scale)


def _means(groups: Ints, values: Floats, size: int) -> Floats:
    counts = np.bincount(groups, minlength=size)
    means: Floats = np.bincount(groups, values, size) / counts.clip(1)
    means[counts == 0] = values.mean()
    return means
