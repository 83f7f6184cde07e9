"""NDCG@5 of the ranker beside trending, replayed in one process.

    python -m benchmarks.ranking [--scored] [--mars FOLDER] [--default] [--without FAMILY] [COURSE ...]

Before each window the ranker is fitted on all that came earlier. Then it is asked at every moment of
first opening, knowing only earlier moments. Settings are chosen on the validation windows, which
are the default; `--scored` gives the windows that are reported.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks import ranking_courses as courses
from waypost_engine.application.ranking import SIGNALS, Ranker, fit_ranker
from waypost_engine.evaluation.runs import until
from waypost_engine.events import before
from waypost_engine.learner.analysis import ClassAnalysis, fit_class_model

GAINS = 1 / np.log2(np.arange(2, 7))
TRENDING_HALF_LIFE = 4 * courses.DAY


def ndcg(scores, candidates, opened):
    top = candidates[np.argsort(-scores, kind="stable")[: len(GAINS)]]
    return GAINS[: len(top)] @ np.isin(top, opened) / GAINS[: len(opened)].sum()


def replay(run, start, end, options):
    """Yield the ranker's and trending's NDCG at each moment of a window."""
    past, size = until(run, start), len(run.domain)
    classes = model = None
    if not options.default:
        classes, _ = fit_class_model(past, start, None, None, ())
        model = fit_ranker(past, class_model=classes, without=frozenset(options.without))
    analysis = ClassAnalysis(run.domain, past.timelines, classes)
    ranker = Ranker(run.domain, past.timelines, model, analysis)
    trend, active = np.zeros(size), defaultdict(list)
    for learner, timeline in run.timelines.items():
        earlier = before(timeline, start)
        resources, firsts = np.unique(earlier["resource"], return_index=True)
        trend[resources] += 0.5 ** ((start - earlier["time"][firsts]) / TRENDING_HALF_LIFE)
        for at in np.unique(before(timeline, end)["time"][len(earlier) :]).tolist():
            active[at].append(learner)
    for at in sorted(active):
        counts = trend.copy()
        for learner in active[at]:
            known, after = before(run.timelines[learner], at), before(run.timelines[learner], at + 1)
            opened = np.setdiff1d(after["resource"], known["resource"])
            if len(opened):
                candidates = np.setdiff1d(np.arange(size), known["resource"])
                scores = ranker.rank(learner, known, at, candidates).scores
                yield ndcg(scores, candidates, opened), ndcg(counts[candidates], candidates, opened)
                trend[opened] += 2 ** ((at - start) / TRENDING_HALF_LIFE)
        for learner in active[at]:
            for follower in (analysis, ranker):
                follower.refold(learner, before(run.timelines[learner], at + 1))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("courses", nargs="*", default=[*courses.SCORED_OULAD, *courses.MOODLE_LOGS])
    parser.add_argument("--scored", action="store_true", help="the reported windows instead of the validation ones")
    parser.add_argument("--mars", type=Path, help="a folder with the English MARS files, to add that course")
    parser.add_argument("--default", action="store_true", help="no training: the weights that come with Waypost")
    parser.add_argument("--without", action="append", default=[], choices=list(SIGNALS))
    options = parser.parse_args()
    print(f"{'course':14}{'queries':>8}{'waypost':>9}{'trending':>9}  difference, with its paired 95% interval")
    means = []
    for name in dict.fromkeys([*options.courses, *([courses.MARS] if options.mars else [])]):
        run = courses.load(name, options.mars)
        windows = (courses.scored_windows if options.scored else courses.validation_windows)(name, run)
        ours, theirs = np.array([pair for window in windows for pair in replay(run, *window, options)]).T
        lead, interval = (ours - theirs).mean(), 1.96 * (ours - theirs).std(ddof=1) / np.sqrt(len(ours))
        print(f"{name:14}{len(ours):8}{ours.mean():9.3f}{theirs.mean():9.3f}  {lead:+.3f} ± {interval:.3f}", flush=True)
        if name != courses.MARS:
            means.append((ours.mean(), theirs.mean()))
    if means:
        print("{:22}{:9.3f}{:9.3f}".format("mean, MARS aside", *np.mean(means, axis=0)))


if __name__ == "__main__":
    main()
