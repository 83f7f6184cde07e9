"""The CPU time of one `waypost train`, beside one fit of RecTools' SASRec on the same course.

    python -m benchmarks.training_cost [OULAD RUN ...]

Needs WAYPOST_PEERS_PYTHON, as benchmarks.peers does. Waypost's training is reading the database, every model, and
storing them. OULAD has no text, so there is no network. SASRec's time is that of `fit` alone, for 15 epochs, the
fewest that benchmarks.peers tries. Both are in a process that has trained before, so neither pays for imports.
The whole command, which does, is timed too.
"""

import argparse
import shutil
import tempfile
import time
from pathlib import Path

from benchmarks.meter import measured
from benchmarks.oulad import SCORED, Installation, oulad
from benchmarks.peers import GRIDS, RecTools
from waypost.trainer import fit
from waypost_engine.evaluation.replay import Past
from waypost_engine.evaluation.runs import sample
from waypost_engine.store import Store


def train(run):
    with tempfile.TemporaryDirectory() as home:
        installation = Installation(Path(home))
        installation.load(run)
        copy = shutil.copy(next(Path(home).rglob("waypost.db")), Path(home, "copy.db"))
        with Store.open(f"sqlite:///{copy}") as store:
            began = time.process_time()
            assert fit(store.url, store.courses.all()[0]) is None
            training = time.process_time() - began
        return training, measured(installation.env, "train").cpu


def sasrec(rectools, run):
    return rectools.ask("SASRec", GRIDS["SASRec"][0], Past(run, 0).histories, [])[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("runs", nargs="*", default=SCORED)
    names, rectools = parser.parse_args().runs, RecTools()
    train(warm_up := sample(oulad().run(names[0]), 60, seed=0))
    sasrec(rectools, warm_up)
    print("| course | events | training, CPU s | the whole command | SASRec | ratio | ratio, whole command |")
    for name in names:
        run = oulad().run(name)
        (own, whole), peer, events = train(run), sasrec(rectools, run), sum(map(len, run.timelines.values()))
        print(f"| {name} | {events:,} | {own:.1f} | {whole:.1f} | {peer:.1f} | {own / peer:.2f} | {whole / peer:.2f} |")


if __name__ == "__main__":
    main()
