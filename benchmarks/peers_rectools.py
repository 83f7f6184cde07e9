"""Fits RecTools' models for the other benchmarks: one JSON request a line in, one answer a line out.

RecTools needs numpy 1, so this runs under a Python of its own, and imports nothing of Waypost's.
"""

import contextlib
import json
import logging
import sys
import time
import warnings

import pandas as pd
import torch
from pytorch_lightning import Trainer, seed_everything
from rectools.dataset import Dataset
from rectools.models import EASEModel, SASRecModel

LISTED = 25


def dataset(histories):
    rows = [(user, item, step) for user, history in enumerate(histories) for step, item in enumerate(history)]
    table = pd.DataFrame(rows, columns=["user_id", "item_id", "datetime"])
    return Dataset.construct(table.assign(weight=1.0, datetime=pd.to_datetime(table.datetime, unit="s")))


def sasrec(training, histories, epochs, lr):
    def trainer():
        quiet = dict.fromkeys(["logger", "enable_checkpointing", "enable_progress_bar", "enable_model_summary"], False)
        return Trainer(max_epochs=epochs, min_epochs=epochs, accelerator="cpu", **quiet)

    seed_everything(0, verbose=False)
    model = SASRecModel(n_blocks=2, n_heads=2, n_factors=64, session_max_len=50, lr=lr, get_trainer_func=trainer)
    started = time.process_time()
    model.fit(training)
    seconds = time.process_time() - started
    asking = [user for user, history in enumerate(histories) if history]
    if not asking:
        return seconds, [[] for _ in histories]
    listed = model.recommend(asking, dataset(histories), LISTED, filter_viewed=True, on_unsupported_targets="ignore")
    lists = listed.groupby("user_id").item_id.agg(list)
    return seconds, [list(map(int, lists.get(user, []))) for user in range(len(histories))]


def ease(training, histories, regularization):
    started = time.process_time()
    model = EASEModel(regularization=regularization).fit(training)
    seconds, items = time.process_time() - started, training.item_id_map.external_ids
    weights = pd.DataFrame(model.weight.T, items, items)
    scores = (weights.reindex(history).sum().drop(history, errors="ignore") for history in histories)
    return seconds, [each.nlargest(LISTED).index.tolist() for each in scores]


def main():
    torch.set_num_threads(1)
    warnings.simplefilter("ignore")
    logging.disable(logging.INFO)
    for line in sys.stdin:
        request = json.loads(line)
        fit = {"SASRec": sasrec, "EASE": ease}[request["model"]]
        with contextlib.redirect_stdout(sys.stderr):
            answer = fit(dataset(request["training"]), request["histories"], **request["settings"])
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
