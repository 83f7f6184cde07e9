"""Predicting ratings or marks from a table of them, as the hybrid paper's MAE (Eq. 16) is measured.

`TrustRatings` is Eq. 14 alone. `HybridRatings` also applies Eq. 14 to what is left after each
user's and item's usual level, between users and between items, and learns how to combine these.
"""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
from lightgbm import Dataset, train
from numpy.typing import NDArray
from scipy.sparse import csr_array

from waypost_engine.methods.trust import derived_trust, weighted_mean

Index = NDArray[np.int64]
Values = NDArray[np.float64]

TOLERANCE = 0.5
"""Two ratings agree if they lie within this many standard deviations of all ratings."""
SHARPNESS = 4
"""Trust is raised to this power, so that a few close neighbours outweigh many distant ones."""
MOST_RATERS = 2_000
"""Only this many ratings of an item, and of a user, are compared, which keeps the time linear."""
CORE_ITEMS = 16
"""This many of the most rated items, in a course all its assessments, are also regressed on each other."""
FOLDS = 8
FEWEST_TO_COMBINE = 200
"""With fewer ratings than this there is too little to learn a combination from."""
_BOOSTING = {
    "objective": "l1",
    "learning_rate": 0.05,
    "num_leaves": 12,
    "min_data_in_leaf": 40,
    "extra_trees": True,
    "verbose": -1,
}
_TREES = 250


class _Lists(NamedTuple):
    """The ratings' positions, grouped by one of their two keys."""

    order: Index
    starts: Index

    @classmethod
    def by(cls, keys: Index, count: int) -> "_Lists":
        order = np.argsort(keys, kind="stable")
        return cls(order, keys[order].searchsorted(np.arange(count + 1)))

    def of(self, keys: Index) -> tuple[Index, Index]:
        """The ratings of each key, and for each rating the place of its key in `keys`."""
        sizes = np.minimum(self.starts[keys + 1] - self.starts[keys], MOST_RATERS)
        owner = np.repeat(np.arange(len(keys)), sizes)
        return self.order[np.arange(len(owner)) + (self.starts[keys] - np.cumsum(sizes) + sizes)[owner]], owner


class _Table(NamedTuple):
    users: Index
    items: Index
    values: Values
    n_users: int
    n_items: int

    def rows(self, chosen: NDArray[np.bool_]) -> "_Table":
        return self._replace(users=self.users[chosen], items=self.items[chosen], values=self.values[chosen])

    def transposed(self) -> "_Table":
        return _Table(self.items, self.users, self.values, self.n_items, self.n_users)


def _shuffled(table: _Table, seed: int) -> _Table:
    """So that the first MOST_RATERS are a fair sample."""
    order = np.random.default_rng(seed).permutation(len(table.values))
    users, items, values = np.asarray(table.users), np.asarray(table.items), np.asarray(table.values, np.float64)
    return table._replace(users=users[order], items=items[order], values=values[order])


def _by_user(users: Index) -> Iterator[tuple[int, Index]]:
    order = np.argsort(users, kind="stable")
    distinct, starts = np.unique(users[order], return_index=True)
    return zip(distinct.tolist(), np.split(order, starts[1:]), strict=False)


def _trusted(table: _Table, targets: Values, users: Index, items: Index, stated: csr_array | None) -> Values:
    """Rows of Eq. 14 over `targets` and its denominator, with trust from agreement in `table` or as stated."""
    rated, raters = _Lists.by(table.users, table.n_users), _Lists.by(table.items, table.n_items)
    tolerance, total, backing = TOLERANCE * table.values.std(), np.zeros(len(users)), np.zeros(len(users))
    for user, queries in _by_user(users):
        own = rated.order[rated.starts[user] : rated.starts[user + 1]][:MOST_RATERS]
        theirs, which = raters.of(table.items[own])
        agrees = np.abs(table.values[theirs] - table.values[own][which]) <= tolerance
        agreed = np.bincount(table.users[theirs], agrees, table.n_users)
        trust = derived_trust(agreed, np.bincount(table.users[theirs], minlength=table.n_users))
        trust[user] = 0
        if stated is not None:  # A stated friend is trusted as much as the closest neighbour found.
            trust[stated.indices[stated.indptr[user] : stated.indptr[user + 1]]] = trust.max() or 0.5
        given, query = raters.of(items[queries])
        weight = trust[table.users[given]] ** SHARPNESS
        total[queries] = np.bincount(query, weight * targets[given], len(queries))
        backing[queries] = np.bincount(query, weight, len(queries))
    return np.stack([weighted_mean(total, backing), backing])


def _levels(table: _Table) -> tuple[Values, Values]:
    """Each user's offset and each item's level, shrunk where there are few ratings."""
    mean, user, item = table.values.mean(), np.zeros(table.n_users), np.zeros(table.n_items)
    by_user, by_item = np.bincount(table.users, minlength=len(user)), np.bincount(table.items, minlength=len(item))
    for _ in range(8):
        item = np.bincount(table.items, table.values - mean - user[table.users], len(item)) / (by_item + 5)
        user = np.bincount(table.users, table.values - mean - item[table.items], len(user)) / (by_user + 1)
    return user, item + mean


def _summary(keys: Index, values: Values, count: int) -> Values:
    """Rows of each key's number of values, and their least, quartiles and greatest."""
    ordered, sizes = np.append(values[np.lexsort([values, keys])], np.nan), np.bincount(keys, minlength=count)
    places = np.cumsum(sizes) - sizes + np.linspace(0, 1, 5)[:, None] * (sizes - 1)
    below, above = (ordered[np.where(sizes, near(places), -1).astype(np.int64)] for near in (np.floor, np.ceil))
    return np.vstack([sizes, (below + above) / 2])


def _regressed(table: _Table, relative: Values, users: Index, items: Index) -> Values:
    """Each query's expected `relative` rating given the user's others, as if the core items were jointly normal."""
    core = np.argsort(-np.bincount(table.items, minlength=table.n_items), kind="stable")[:CORE_ITEMS]
    column = np.full(table.n_items, len(core))  # All other items fall in one more column, which is cut off.
    column[core] = np.arange(len(core))
    given, known = np.zeros((2, table.n_users, len(core) + 1))
    given[table.users, column[table.items]], known[table.users, column[table.items]] = relative, 1
    given, known = given[:, :-1], known[:, :-1]
    spread, axes = np.linalg.eigh(given.T @ given / (known.T @ known + 3))
    covariance = (axes * np.maximum(spread, 0)) @ axes.T
    asked = np.flatnonzero(column[items] < len(core))
    seen = known[users[asked]]
    systems = covariance * seen[:, :, None] * seen[:, None, :] + np.diag(0.1 * covariance.diagonal() + 1e-6)
    weights = np.linalg.solve(systems, given[users[asked], :, None])[:, :, 0]
    expected = np.full(len(users), np.nan)
    expected[asked] = (weights * covariance[column[items[asked]]]).sum(axis=1)
    return expected


def _evidence(table: _Table, users: Index, items: Index, stated: csr_array | None) -> tuple[Values, Values]:
    """For each query, the usual level, and what else the table says about it."""
    offset, level = _levels(table)
    usual = offset[users] + level[items]
    relative = table.values - level[table.items]
    residual = relative - offset[table.users]
    columns = [
        np.stack([usual, offset[users], level[items], _regressed(table, relative, users, items) - offset[users]]),
        _trusted(table, table.values, users, items, stated) - np.stack([usual, 0 * usual]),
        _trusted(table._replace(values=relative), residual, users, items, stated),
        _trusted(table._replace(values=relative).transposed(), residual, items, users, None),
        _summary(table.users, table.values, table.n_users)[:, users],
        _summary(table.users, residual, table.n_users)[1:, users],
        _summary(table.items, residual, table.n_items)[:, items],
    ]
    return usual, np.vstack(columns).T


class TrustRatings:
    """Eq. 14 alone, or the usual level where nobody trusted has rated the item.

    `trust` is stated trust, as parallel arrays of who trusts whom.
    """

    def __init__(self, trust: tuple[Index, Index] | None = None, seed: int = 0) -> None:
        self._trust, self._seed = trust, seed

    def fit(self, users: Index, items: Index, values: Values, n_users: int, n_items: int) -> Self:
        if not len(values):
            raise ValueError("there are no ratings to learn from")
        self._table = _shuffled(_Table(users, items, values, n_users, n_items), self._seed)
        self._stated = None
        if self._trust is not None:
            self._stated = csr_array((np.ones(len(self._trust[0])), self._trust), shape=(n_users, n_users))
        return self

    def predict(self, users: Index, items: Index) -> Values:
        offset, level = _levels(self._table)
        rating = _trusted(self._table, self._table.values, users, items, self._stated)[0]
        return self._on_scale(np.where(np.isnan(rating), offset[users] + level[items], rating))

    def _on_scale(self, values: Values) -> Values:
        return np.clip(values, self._table.values.min(), self._table.values.max())


class HybridRatings(TrustRatings):
    """Boosted trees under absolute error, on evidence that never includes the rating being learned."""

    def fit(self, users: Index, items: Index, values: Values, n_users: int, n_items: int) -> Self:
        table, self._combiner = super().fit(users, items, values, n_users, n_items)._table, None
        if len(values) >= FEWEST_TO_COMBINE:
            evidence, errors = [], []
            for fold in range(FOLDS):
                held = np.arange(len(values)) % FOLDS == fold
                usual, columns = _evidence(table.rows(~held), table.users[held], table.items[held], self._stated)
                evidence.append(columns)
                errors.append(table.values[held] - usual)
            data = Dataset(np.vstack(evidence), np.concatenate(errors))
            self._combiner = train(_BOOSTING | {"seed": self._seed, "deterministic": True}, data, _TREES)
        return self

    def predict(self, users: Index, items: Index) -> Values:
        if self._combiner is None or not len(users):
            return super().predict(users, items)
        usual, evidence = _evidence(self._table, users, items, self._stated)
        return self._on_scale(usual + np.asarray(self._combiner.predict(evidence)))
