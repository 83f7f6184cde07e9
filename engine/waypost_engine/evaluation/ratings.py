"""How well ratings and marks are predicted."""

import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from waypost_engine.arrays import Bools, Floats, Ints
from waypost_engine.domain import Run
from waypost_engine.evaluation.bootstrap import Bootstrap, estimates
from waypost_engine.evaluation.results import REFERENCE, Comparison
from waypost_engine.events import WHOLE, flatten
from waypost_engine.learner.outcomes import is_result
from waypost_engine.methods.baselines.neighbours import ItemMean, UserCFRatings
from waypost_engine.methods.hybrid_ratings import HybridRatings, TrustRatings
from waypost_schemas.record import Action

MIN_RATINGS = 50
TEST_SHARE = 0.2


class Predictor(Protocol):
    def fit(
        self, users: NDArray[Any], items: NDArray[Any], values: NDArray[Any], n_users: int, n_items: int
    ) -> Self: ...

    def predict(self, users: NDArray[Any], items: NDArray[Any]) -> Floats: ...


PREDICTORS: dict[str, Callable[[], Predictor]] = {
    REFERENCE: HybridRatings,
    "TBHR": TrustRatings,
    "User-CF": UserCFRatings,
    "Item mean": ItemMean,
}


@dataclass(frozen=True)
class Ratings:
    """Who gave, or was given, what for which item. Learners and items are numbered from 0."""

    users: Ints
    items: Ints
    values: Floats
    times: Ints | None = None

    def take(self, rows: Ints | Bools) -> "Ratings":
        return Ratings(
            self.users[rows], self.items[rows], self.values[rows], None if self.times is None else self.times[rows]
        )

    def first_of_each(self) -> "Ratings":
        """A later rating of the same item is left out, or one of the two could be predicted from the other."""
        order = np.lexsort((self.values, self.values if self.times is None else self.times))
        pairs = self.users[order].astype(np.int64) << 32 | self.items[order]
        return self.take(order[np.unique(pairs, return_index=True)[1]])

    def sample(self, learners: int, seed: int) -> "Ratings":
        """Those of only so many learners."""
        chosen = np.random.default_rng(seed).permutation(np.unique(self.users))[:learners]
        return self.take(np.isin(self.users, chosen))

    def splits(self, folds: int | None) -> Iterator[tuple[Bools, Bools]]:
        """What to train on and what to predict: the latest fifth, or each of some random folds."""
        if folds is None and self.times is not None:
            late = self.times >= np.quantile(self.times, 1 - TEST_SHARE, method="higher")
            yield ~late, late
        else:
            fold = np.random.default_rng(0).permutation(len(self.values)) % (folds or 5)
            yield from ((fold != each, fold == each) for each in np.unique(fold))


def ratings_in(run: Run) -> Ratings:
    """A course's marks, out of 100; or the ratings of 1 to 5 that its learners gave, if there are more of those."""
    _, owners, events = flatten(run.timelines, lambda timeline: ~np.isnan(timeline["score"]))
    scored = (events["resource"] >= 0) & (events["part"] == WHOLE)
    marks, opinions = scored & is_result(events), scored & (events["action"] == Action.RATED)
    score = events["score"].astype(np.float64)
    rows, values = (marks, 100 * score) if marks.sum() >= opinions.sum() else (opinions, 1 + 4 * score)
    users, items = owners.astype(np.int64), events["resource"].astype(np.int64)
    return Ratings(users, items, values.round(3), events["time"]).take(rows).first_of_each()


def compare(
    ratings: Ratings, folds: int | None = None, predictors: Mapping[str, Callable[[], Predictor]] = PREDICTORS
) -> Comparison | None:
    """None if there is too little to learn from."""
    splits = list(ratings.splits(folds)) if len(ratings.values) >= MIN_RATINGS else []
    if not splits or splits[0][0].sum() < MIN_RATINGS / 2 or not np.ptp(ratings.values):
        return None
    users, items, values = ratings.users, ratings.items, ratings.values
    tested = np.concatenate([np.flatnonzero(test) for _, test in splits])
    bootstrap, actual, middle = Bootstrap(users[tested]), values[tested], values.mean()
    measured, fit_seconds = {}, {}
    for name, make in predictors.items():
        parts, fitting, predicting = [], [], 0.0
        for train, test in splits:
            started = time.process_time()
            model = make().fit(users[train], items[train], values[train], int(users.max()) + 1, int(items.max()) + 1)
            fitting.append(time.process_time() - started)
            parts.append(model.predict(users[test], items[test]))
            predicting += time.process_time() - started - fitting[-1]
        predicted = np.concatenate(parts)
        mae = bootstrap.mean(np.abs(predicted - actual))
        measured[name] = {
            "mae": mae,
            "mae_share": mae / np.ptp(values),
            "rmse": np.sqrt(bootstrap.mean((predicted - actual) ** 2)),
            "accuracy": bootstrap.mean(1.0 * ((predicted >= middle) == (actual >= middle))),
            "query_ms": np.full_like(mae, 1000 * predicting / len(actual)),
        }
        fit_seconds[name] = round(float(np.median(fitting)), 3)
    for each in measured.values() if REFERENCE in measured else ():
        each["gap"] = each["mae"] - measured[REFERENCE]["mae"]
    return Comparison(len(np.unique(users)), len(actual), estimates(measured), fit_seconds)
