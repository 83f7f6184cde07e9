"""Predicting ratings or marks from a table of them, as the hybrid paper's MAE (Eq. 16) is measured.

`TrustRatings` is Eq. 14 alone. `HybridRatings` also applies Eq. 14 to what is left after each
user's and item's usual level, between users and between items, and learns how to combine these.
"""

from typing import NamedTuple, Self

import numpy as np
from lightgbm import Dataset, train
from numba import njit
from numba.extending import register_jitable
from numpy.typing import NDArray
from scipy.sparse import csr_array

from waypost_engine.arrays import Ints, highest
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
    """Ratings grouped by one of their two keys. A key's are those from its start to its end."""

    starts: Index
    ends: Index
    others: Index  # each rating's other key
    values: Values
    targets: Values

    @classmethod
    def by(cls, keys: Index, count: int, others: Index, values: Values, targets: Values) -> "_Lists":
        order = np.argsort(keys, kind="stable")
        bounds = keys[order].searchsorted(np.arange(count + 1))
        ends = np.minimum(bounds[1:], bounds[:-1] + MOST_RATERS)
        return cls(bounds[:-1], ends, others[order].astype(np.int64), values[order], targets[order])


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


@register_jitable
def _weight(agreed: Ints, shared: Ints) -> Values:
    return derived_trust(agreed, shared) ** SHARPNESS


def _trusted(table: _Table, targets: Values, users: Index, items: Index, stated: csr_array | None) -> Values:
    """Rows of Eq. 14 over `targets` and its denominator, with trust from agreement in `table` or as stated."""
    rated = _Lists.by(table.users, table.n_users, table.items, table.values, targets)
    raters = _Lists.by(table.items, table.n_items, table.users, table.values, targets)
    stated = csr_array((table.n_users, table.n_users)) if stated is None else stated
    friends = stated.indptr.astype(np.int64), stated.indices.astype(np.int64)
    queries = np.argsort(users, kind="stable"), users.astype(np.int64), items.astype(np.int64)
    counts = np.arange((rated.ends - rated.starts).max() + 1)
    known = _weight(counts[:, None], counts)
    total, backing = _weigh(rated, raters, known, *friends, TOLERANCE * table.values.std(), *queries)
    return np.stack([weighted_mean(total, backing), backing])


@njit(cache=True)
def _weigh(
    rated: _Lists,
    raters: _Lists,
    known: Values,
    friend_starts: Index,
    friends: Index,
    tolerance: float,
    order: Index,
    users: Index,
    items: Index,
) -> tuple[Values, Values]:
    """The two sums of Eq. 14 for each query. They are taken in `order`, which keeps each user's together.

    `known` holds the weights by the two counts. Only repeated ratings of an item can count beyond it.
    """
    total, backing = np.zeros(len(users)), np.zeros(len(users))
    agreed, shared = np.zeros(len(rated.starts), np.int32), np.zeros(len(rated.starts), np.int32)
    met, weights = np.zeros(len(rated.starts) + 1, np.int64), np.zeros(len(rated.starts))
    user, count = -1, 0
    for query in order:
        if users[query] != user:
            if user >= 0:  # Only what the last user touched is cleared, or the time would grow as users squared.
                weights[met[:count]] = 0
                weights[friends[friend_starts[user] : friend_starts[user + 1]]] = 0
            user, most = users[query], 0.0
            count = _compare(user, rated, raters, tolerance, agreed, shared, met)
            for other in met[:count]:
                if other != user:
                    near, both = agreed[other], shared[other]
                    weights[other] = known[near, both] if both < len(known) else _weight(near, both)
                    most = max(most, weights[other])
                agreed[other] = shared[other] = 0
            # A stated friend is trusted as much as the closest neighbour found.
            weights[friends[friend_starts[user] : friend_starts[user + 1]]] = most or 0.5**SHARPNESS
        for given in range(raters.starts[items[query]], raters.ends[items[query]]):
            weight = weights[raters.others[given]]
            total[query] += weight * raters.targets[given]
            backing[query] += weight
    return total, backing


@njit(cache=True)
def _compare(user: int, rated: _Lists, raters: _Lists, tolerance: float, agreed: Ints, shared: Ints, met: Index) -> int:
    """Count the items that each other user agrees on and shares. List those users in `met`, and return how many."""
    count = 0
    for own in range(rated.starts[user], rated.ends[user]):
        item, value = rated.others[own], rated.values[own]
        for given in range(raters.starts[item], raters.ends[item]):
            met[count] = other = raters.others[given]
            count += shared[other] == 0
            shared[other] += 1
            agreed[other] += abs(raters.values[given] - value) <= tolerance
    return count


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
    core = highest(np.bincount(table.items, minlength=table.n_items), CORE_ITEMS)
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
        usual = offset[users] + level[items]
        rating = _trusted(self._table, self._table.values, users, items, self._stated)[0]
        return self._on_scale(np.where(np.isnan(rating), usual, rating))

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
