"""Waypost's predicted ratings and marks beside Surprise's algorithms: MAE over the same five folds.

    python -m benchmarks.ratings [--sets FOLDER] [NAME ...]

A name is an OULAD run, whose assessments' marks are the ratings, or one of ml-100k, filmtrust and book-crossing. Those
are folders under --sets (or WAYPOST_RATINGS_DIR), with RecBole's ml-100k.inter, LibRec's ratings_N.txt and
caserec's book_ratings.dat. Needs `pip install scikit-surprise`. Each algorithm's settings are chosen on a fifth of the
first fold's training data.
"""

import argparse
import os
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import surprise

from benchmarks.common import DATA_DIR
from waypost.event_table import read_table
from waypost_engine.evaluation.oulad import Oulad
from waypost_engine.evaluation.ratings import PREDICTORS, compare, ratings_in
from waypost_engine.evaluation.subjects import from_table

SETS = {"ml-100k": "*.inter", "filmtrust": "ratings_?.txt", "book-crossing": "book_ratings.dat"}
MOST_PAIRS = 50_000_000
"""Neighbourhood methods and SlopeOne hold a dense table of pairs, so each is left out where that is larger."""


class Surprise:
    """Its defaults suit ratings of 1 to 5, so it is given those, and its answers are scaled back."""

    def __init__(self, algorithm, **settings):
        self.algorithm = algorithm(**settings)

    def fit(self, users, items, values, n_users, n_items):
        self.low, self.step = values.min(), np.ptp(values) / 4
        table = pd.DataFrame({"user": users, "item": items, "rating": 1 + (values - self.low) / self.step})
        self.algorithm.fit(surprise.Dataset.load_from_df(table, surprise.Reader()).build_full_trainset())
        return self

    def predict(self, users, items):
        stars = [self.algorithm.predict(*pair).est for pair in zip(users.tolist(), items.tolist(), strict=True)]
        return self.low + (np.array(stars) - 1) * self.step


def grids(ratings):
    users, items = len(np.unique(ratings.users)), len(np.unique(ratings.items))
    sides = [by_user for by_user, size in ((True, users), (False, items)) if size**2 <= MOST_PAIRS]
    biases = [{"reg_u": 1, "reg_i": 1}, {"reg_u": 4, "reg_i": 3}, {"reg_u": 15, "reg_i": 10}]
    near = [{"name": name, "user_based": by_user} for name in ("msd", "pearson_baseline") for by_user in sides]
    descents = [{"n_epochs": 20, "lr_all": 0.005, "reg_all": 0.02}, {"n_epochs": 40, "lr_all": 0.01, "reg_all": 0.1}]
    slow = [(0.007, 0.02), (0.02, 0.1)]
    return {
        "BaselineOnly": [{"bsl_options": each, "verbose": False} for each in biases],
        "KNNBaseline": [{"sim_options": s, "bsl_options": b, "verbose": False} for s in near for b in biases[::2]],
        "KNNWithMeans": [{"sim_options": each, "verbose": False} for each in near],
        "SlopeOne": [{}] if items**2 <= MOST_PAIRS else [],
        "SVD": [{**each, "n_factors": factors, "random_state": 0} for each in descents for factors in (10, 100)],
        "SVDpp": [{"lr_all": lr, "reg_all": reg, "cache_ratings": True, "random_state": 0} for lr, reg in slow],
    }


def tuned(ratings):
    training = ratings.take(next(ratings.splits(5))[0])
    inner, held = (training.take(rows) for rows in next(training.splits(5)))

    def error(make):
        model = make().fit(inner.users, inner.items, inner.values, 0, 0)
        return np.abs(model.predict(held.users, held.items) - held.values).mean()

    return {
        name: min((partial(Surprise, getattr(surprise, name), **settings) for settings in grid), key=error)
        for name, grid in grids(ratings).items()
        if grid
    }


def load(name, folder):
    if name not in SETS:
        return ratings_in(Oulad(DATA_DIR / "oulad").run(name))
    columns = {"learner": "1", "resource": "2", "rating": "3"} if name == "filmtrust" else {}
    table = pd.concat(read_table(path, columns) for path in sorted((folder / name).glob(SETS[name])))
    return next(from_table(table, name)).ratings


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--sets", type=Path, default=os.environ.get("WAYPOST_RATINGS_DIR"))
    options = parser.parse_args()
    if not options.sets and SETS.keys() & set(options.names):
        parser.error("give --sets, the folder that holds those ratings")
    for name in options.names or ["DDD-2014B", "AAA-2014J", "BBB-2014B", "GGG-2014J", *(SETS if options.sets else ())]:
        ratings = load(name, options.sets)
        peers = tuned(ratings)
        result = compare(ratings, 5, PREDICTORS | peers)
        print(f"\n{name}: {result.cases} ratings\n| method | MAE | against Waypost | CPU s a fit |")
        for method, each in result.methods.items():
            gap = f"{each['gap'].value:+.3f} ({each['gap'].low:+.3f} to {each['gap'].high:+.3f})"
            print(f"| {method} | {each['mae'].value:.3f} | {gap} | {result.fit_seconds[method]:.2f} |")
        errors = {method: each["mae"].value for method, each in result.methods.items()}
        best = min(peers, key=errors.get)
        print(f"Waypost is {1 - errors['Waypost'] / errors[best]:.1%} below Surprise's best, {best}", flush=True)


if __name__ == "__main__":
    main()
