"""What the class model costs, for 20 learners, OULAD's largest run and ten times that: python -m benchmarks.class_model

Times are CPU time, after compilation. Memory is the most that training allocates beyond the timelines.
"""

import statistics
import time
import timeit
import tracemalloc

import pandas as pd

from benchmarks.oulad import oulad
from waypost_engine.domain import Run
from waypost_engine.learner.analysis import ClassAnalysis, Opinions, fit_class_model
from waypost_schemas.clock import DAY


def milliseconds(call, repeat=3):
    return 1000 * statistics.median(timeit.repeat(call, timer=time.process_time, number=1, repeat=repeat))


def measure(run, earlier, at):
    tracemalloc.start()
    model, _ = fit_class_model(run, at, past=[earlier])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    analysis, opinions = ClassAnalysis(run.domain, run.timelines, model), Opinions(len(run.domain), run.timelines)
    learner, timeline = sorted(run.timelines.items(), key=lambda item: len(item[1]))[len(run.timelines) // 2]
    return {
        "learners": len(run.timelines),
        "training, ms": milliseconds(lambda: fit_class_model(run, at, past=[earlier])),
        "training, MB": peak / 1e6,
        "standings, ms": milliseconds(lambda: analysis.standings(at + DAY)),
        "group, ms": milliseconds(lambda: analysis.group_of(learner, timeline, at), 201),
        "paths, ms": milliseconds(lambda: analysis.paths.advise(None, timeline), 201),
        "trust, ms": milliseconds(lambda: opinions.predict(learner, timeline), 201),
    }


def main():
    whole, earlier = oulad().run("FFF-2014J"), oulad().run("FFF-2013J")
    domain, at = whole.domain, whole.domain.start + 240 * DAY
    domain.members = None  # So that copies of learners belong to the class.
    small = Run(domain, dict(sorted(whole.timelines.items())[:20]))
    large = Run(domain, {f"{key}{copy}": line for key, line in whole.timelines.items() for copy in range(10)})
    fit_class_model(small, at, past=[earlier])
    print(pd.DataFrame([measure(run, earlier, at) for run in (small, whole, large)]).round(3).to_string(index=False))


if __name__ == "__main__":
    main()
