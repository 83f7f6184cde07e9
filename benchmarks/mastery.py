"""Knowledge tracing against pyBKT on ASSISTments 2009: python -m benchmarks.mastery

Needs pyBKT with its C++ backend, and assistments/assist2009_updated_{train,test}.csv in the data folder: the split of
Zhang et al. (2017), with three lines a learner. The data is Feng, Heffernan and Koedinger's (2009).
"""

import time

import numpy as np
import pandas as pd
from pyBKT.models import Model
from sklearn.metrics import roc_auc_score

from benchmarks.common import DATA_DIR
from waypost_engine.methods import bkt


def answers(split):
    lines = (DATA_DIR / "assistments" / f"assist2009_updated_{split}.csv").read_text().split()
    rows = [
        (learner, int(skill), int(correct))
        for learner, (skills, marks) in enumerate(zip(lines[1::3], lines[2::3], strict=True))
        for skill, correct in zip(skills.strip(",").split(","), marks.strip(",").split(","), strict=True)
    ]
    return pd.DataFrame(rows, columns=["user_id", "skill_name", "correct"]).reset_index(names="order_id")


def arrays(table):
    return table.user_id.to_numpy(), table.skill_name.to_numpy(), table.correct.to_numpy(bool)


def timed(fit):
    began = time.process_time()
    return fit(), time.process_time() - began


def report(name, truth, expected, seconds):
    error = np.sqrt(np.mean((truth - expected) ** 2))
    print(f"{name:32} AUC {roc_auc_score(truth, expected):.4f}  RMSE {error:.4f}  fit {seconds:6.2f} CPU s", flush=True)


def main():
    train, test = answers("train"), answers("test")
    test = test[test.skill_name.isin(train.skill_name)]
    skill_count = train.skill_name.max() + 1
    bkt.fit(*arrays(train[:10]), skill_count)  # compiles
    parameters, seconds = timed(lambda: bkt.fit(*arrays(train), skill_count))
    report("Waypost", test.correct, bkt.trace(parameters, *arrays(test))[0], seconds)
    for starts, forgets in ((1, False), (5, False), (5, True)):
        model = Model(seed=0, num_fits=starts, parallel=False)
        _, seconds = timed(lambda m=model, f=forgets: m.fit(data=train.astype({"skill_name": str}), forgets=f))
        predicted = model.predict(data=test.astype({"skill_name": str}))
        report(
            f"pyBKT, starts={starts}, forgets={forgets}",
            predicted.correct,
            predicted.correct_predictions.fillna(0.5),
            seconds,
        )


if __name__ == "__main__":
    main()
