"""The ranker's CPU time and memory at the usual size and ten times it: python -m benchmarks.ranking_speed"""

import resource
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from benchmarks import ranking_courses as courses
from waypost_engine.application.ranking import Ranker, fit_ranker
from waypost_engine.evaluation.runs import until
from waypost_engine.events import before

CASES = ((20, 50), (2000, 500), (20_000, 500), (2000, 5000), "DDD-2014B", "FFF-2014J")
TERM, VIEWS = 100 * courses.DAY, 150


def simulated(learners, size):
    """A class that moves through its course together, each learner a few days behind."""
    random = np.random.default_rng(0)
    owners = np.repeat(np.arange(learners), VIEWS)
    resources = random.integers(0, size // 2, len(owners))
    times = resources * TERM / size + random.exponential(4, learners)[owners] * courses.DAY
    times += random.exponential(courses.DAY, len(owners))
    types, titles = zip(
        *((("page", "url", "quiz")[r % 3], f"Week {r // 20}, part {r}") for r in range(size)), strict=True
    )
    return courses.make_run(times.astype(np.int64), owners, resources, types, titles)


def timed(work, *arguments):
    began = time.process_time()
    return work(*arguments), time.process_time() - began


def serve(ranker, learner, timeline, at, candidates):
    ranker.refold(learner, timeline)
    return ranker.rank(learner, timeline, at, candidates)


def explain(ranking, candidates, nameable):
    return [ranking.reason(index, nameable) for index in candidates[np.argsort(-ranking.scores)[:5]]]


def measure(case):
    fit_ranker(simulated(5, 30))  # loads the compiled code
    run = courses.load(case) if isinstance(case, str) else simulated(*case)
    model, fitting = timed(fit_ranker, run)
    building = timed(Ranker, run.domain, run.timelines, model)[1]
    at = int(np.quantile(np.concatenate([timeline["time"] for timeline in run.timelines.values()]), 0.8))
    past, everything, taken = until(run, at).timelines, np.ones(len(run.domain), bool), []
    ranker = Ranker(run.domain, past, model)
    for learner in np.random.default_rng(0).choice(sorted(past), 200).tolist():
        timeline = before(run.timelines[learner], at + courses.DAY)
        candidates = np.setdiff1d(np.arange(len(run.domain)), timeline["resource"])
        ranking, ranked = timed(serve, ranker, learner, timeline, at + courses.DAY, candidates)
        taken.append((ranked, timed(explain, ranking, candidates, everything)[1]))
    ranked, explained = 1000 * np.median(taken, axis=0)
    events, peak = sum(map(len, run.timelines.values())), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return (
        f"{case!s:14} {events:9,} events: fit {fitting:4.1f} s, build {building:5.2f} s, "
        f"refold and rank {ranked:5.2f} ms, five reasons {explained:4.2f} ms, peak {peak:4.0f} MB"
    )


if __name__ == "__main__":
    for case in CASES:
        with ProcessPoolExecutor(1) as pool:
            print(pool.submit(measure, case).result(), flush=True)
