"""Waypost beside implicit's ALS and RecTools' SASRec and EASE, on the same queries of real courses.

    python -m benchmarks.peers [--mars FOLDER] [--cache FOLDER] [COURSE ...]

Needs `pip install implicit`, and WAYPOST_PEERS_PYTHON: a Python that has `rectools[torch]`. Each peer's settings are
chosen for each course on days that are not scored. It is fitted afresh before each window, and is given the learner's
history up to the query. A learner with no history gets the most popular resources.
"""

import argparse
import hashlib
import json
import os
import subprocess
import time
from functools import partial
from pathlib import Path

import numpy as np
from scipy import sparse

from benchmarks import ranking_courses as courses
from waypost_engine.evaluation import measures
from waypost_engine.evaluation.contenders import METHODS, Frozen
from waypost_engine.evaluation.replay import Replay
from waypost_engine.methods.baselines.neighbours import incidence
from waypost_schemas.clock import DAY

GRIDS = {
    "ALS": [{"factors": f, "regularization": r, "alpha": a} for f in (8, 32) for r in (0.1, 10) for a in (1, 10)],
    "EASE": [{"regularization": r} for r in (10, 50, 250, 1000)],
    "SASRec": [{"epochs": 15, "lr": 0.005}, {"epochs": 15, "lr": 0.02}, {"epochs": 30, "lr": 0.005}],
}


class RecTools:
    """The worker. With a cache, a request that was made before is not made again."""

    def __init__(self, cache=None):
        if not (python := os.environ.get("WAYPOST_PEERS_PYTHON")):
            raise SystemExit("set WAYPOST_PEERS_PYTHON to a Python that has rectools[torch]")
        command = [python, "-I", str(Path(__file__).with_name("peers_rectools.py"))]
        self.worker = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.cache = cache

    def ask(self, model, settings, training, histories):
        """The CPU seconds of the fit, and a list for each history."""
        lists = {"training": [each.tolist() for each in training], "histories": [each.tolist() for each in histories]}
        request = json.dumps({"model": model, "settings": settings, **lists})
        kept = self.cache / hashlib.sha256(request.encode()).hexdigest() if self.cache else None
        if kept and kept.exists():
            return json.loads(kept.read_text())
        print(request, file=self.worker.stdin, flush=True)
        answer = json.loads(self.worker.stdout.readline())
        if kept:
            kept.write_text(json.dumps(answer))
        return answer


def als(settings, past):
    from implicit.cpu.als import AlternatingLeastSquares

    size = len(past.run.domain)
    opened = sparse.csr_matrix(incidence(past.histories, size).toarray(), dtype=np.float32)
    model = AlternatingLeastSquares(**settings, num_threads=1, random_state=0)
    model.fit(opened, show_progress=False)

    def score(query):
        if not len(query.history):
            return opened.sum(axis=0).A1
        own = sparse.csr_matrix(incidence([query.history], size).toarray(), dtype=np.float32)
        return model.item_factors @ model.recalculate_user(0, own)

    return Frozen(score)


def listed_by(rectools, model, settings, queries, past):
    _, lists = rectools.ask(model, settings, past.histories, [query.history for query in queries])
    answers = {(query.learner, query.at): each for query, each in zip(queries, lists, strict=True)}
    popularity = incidence(past.histories, len(past.run.domain)).mean(axis=0)

    def score(query):
        scores, listed = popularity.copy(), answers.get((query.learner, query.at), [])
        scores[listed] = 1 + np.arange(len(listed), 0, -1)
        return scores

    return Frozen(score)


def play(replay, window, peers, rectools, own=()):
    queries = [query for _, query, _ in replay.steps(window)]
    methods = {name: METHODS[name] for name in own}
    for name, (model, settings) in peers.items():
        methods[name] = (
            partial(als, settings) if model == "ALS" else partial(listed_by, rectools, model, settings, queries)
        )
    replay.play(window, methods)


def tune(run, windows, rectools):
    """On the busiest of the stretches that lead up to a scored window."""
    replay, reach = Replay(run, 5), max(3 * DAY, windows[0][1] - windows[0][0])
    ends = [0, *(end for _, end in windows)]
    stretches = [(max(start - reach, end), start) for (start, _), end in zip(windows[1:], ends[1:], strict=False)]
    grid = {f"{model} {settings}": (model, settings) for model in GRIDS for settings in GRIDS[model]}
    play(replay, max(stretches, key=lambda window: len(replay.steps(window))), grid, rectools)
    scores = {name: each["ndcg@5"][0] for name, each in measures.measure(replay, [5], 5).items()}
    return {model: grid[max((name for name in grid if grid[name][0] == model), key=scores.get)] for model in GRIDS}


def row(name, comparison):
    figures = {method: each["ndcg@5"] for method, each in comparison.methods.items()}
    own, gap = figures["Waypost"], comparison.methods["Trending"]["gap"]
    cells = " | ".join(f"{figure.value:.3f}" for figure in figures.values())
    intervals = f"{own.low:.3f} to {own.high:.3f} | {-gap.high:+.3f} to {-gap.low:+.3f}"
    print(f"| {name} | {comparison.cases} | {cells} | {intervals} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("courses", nargs="*", default=[*courses.SCORED_OULAD, *courses.MOODLE_LOGS])
    parser.add_argument("--mars", type=Path, help="a folder with the English MARS files, to add that course")
    parser.add_argument("--cache", type=Path, help="a folder that keeps RecTools' answers between runs")
    options = parser.parse_args()
    rectools, results, chosen, started = RecTools(options.cache), [], {}, time.process_time()
    print("| course | queries | Waypost | Trending | ALS | EASE | SASRec | Waypost's interval | over trending |")
    for seed, name in enumerate(dict.fromkeys([*options.courses, *([courses.MARS] if options.mars else [])])):
        run = courses.load(name, options.mars)
        run = type(run)(run.domain, {f"openid {key}": timeline for key, timeline in run.timelines.items()})
        replay, windows = Replay(run, 5), courses.scored_windows(name, run)
        chosen[name] = tune(run, windows, rectools)
        for window in windows:
            play(replay, window, chosen[name], rectools, own=["Waypost", "Trending"])
        measured = measures.measure(replay, [5], 5, seed)
        row(name, comparison := measures.comparison(replay, measured))
        if name != courses.MARS:
            results.append((comparison, measured))
    if results:
        row("mean, MARS aside", measures.mean_of(results))
    for name, peers in chosen.items():
        print(name, *(f"{model} {settings}" for model, settings in peers.values()))
    print(f"{time.process_time() - started:.0f} CPU seconds, RecTools aside")


if __name__ == "__main__":
    main()
