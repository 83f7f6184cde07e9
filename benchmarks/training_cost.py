"""The CPU time of one `waypost train`, beside one fit of RecTools' SASRec on the same course.

    python -m benchmarks.training_cost [OULAD RUN ...]

Needs WAYPOST_PEERS_PYTHON, as benchmarks.peers does. Waypost's time is that of the whole command: starting Python,
reading the database, every model, and storing them. OULAD has no text, so there is no network. SASRec's is that of
`fit` alone, for 15 epochs, the fewest that benchmarks.peers tries. Neither is a first run, which would compile code.
"""

import argparse
import resource
import tempfile
from pathlib import Path

from benchmarks.common import waypost
from benchmarks.oulad import SCORED, Installation, oulad
from benchmarks.peers import GRIDS, RecTools
from waypost_engine.evaluation.replay import Past
from waypost_engine.evaluation.runs import sample


def train(run):
    with tempfile.TemporaryDirectory() as home:
        installation = Installation(Path(home))
        installation.load(run)
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        waypost(installation.env, "train")
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def sasrec(rectools, run):
    return rectools.ask("SASRec", GRIDS["SASRec"][0], Past(run, 0).histories, [])[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("runs", nargs="*", default=SCORED)
    names, rectools = parser.parse_args().runs, RecTools()
    train(warm_up := sample(oulad().run(names[0]), 60, seed=0))
    sasrec(rectools, warm_up)
    print("| course | events | waypost train, CPU s | SASRec, CPU s | ratio |")
    for name in names:
        run = oulad().run(name)
        own, peer, events = train(run), sasrec(rectools, run), sum(map(len, run.timelines.values()))
        print(f"| {name} | {events:,} | {own:.1f} | {peer:.1f} | {own / peer:.2f} |", flush=True)


if __name__ == "__main__":
    main()
