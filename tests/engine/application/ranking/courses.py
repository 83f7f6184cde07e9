"""Small courses for the ranker's tests."""

import numpy as np

from waypost_engine.application.ranking import Ranker
from waypost_engine.domain import Domain, Run
from waypost_engine.events import EMPTY, canonical, new_events
from waypost_schemas.catalogue import Catalogue, Resource
from waypost_schemas.clock import DAY, HOUR, MINUTE

START = 1_700_000_000_000
COURSE = "https://lms.example/course"


def course(size, changes=None, prefix="r"):
    """Pages with no words in common. `changes` gives some of them other fields, by index."""
    resources = [
        Resource(f"https://lms.example/{prefix}/{index}", **{"type": "page"} | (changes or {}).get(index, {}))
        for index in range(size)
    ]
    return Domain(COURSE, Catalogue(COURSE, resources))


def views(*pairs):
    """A timeline from (time, resource) pairs."""
    events = new_events(len(pairs))
    events["time"], events["resource"] = [time for time, _ in pairs], [resource for _, resource in pairs]
    return canonical(events)


def path(resources, start=START, step=MINUTE):
    return views(*((start + number * step, resource) for number, resource in enumerate(resources)))


def random_timeline(random, size, most=40):
    """With revisits, sessions and many ties, within one learner and between learners."""
    count = random.integers(1, most)
    times = START + random.integers(0, 20, count) * DAY + random.integers(0, 4, count) * 7 * MINUTE
    return views(*zip(times, random.integers(-1, size, count), strict=True))


def random_run(random, learners, size):
    return Run(course(size), {f"learner {n}": random_timeline(random, size) for n in range(learners)})


def class_following(order, learners, name="peer", step=HOUR):
    return {f"{name} {n}": path(order, START + n * MINUTE, step) for n in range(learners)}


def ask(ranker, domain, timeline=EMPTY, at=START + DAY, learner="me"):
    """The unopened resources, best first, and the ranking."""
    candidates = np.setdiff1d(np.arange(len(domain)), timeline["resource"])
    ranking = ranker.rank(learner, timeline, at, candidates)
    assert np.isfinite(ranking.scores).all()
    return candidates[np.argsort(-ranking.scores, kind="stable")].tolist(), ranking


def best_first(domain, timelines, timeline=EMPTY, at=START + DAY, model=None):
    return ask(Ranker(domain, timelines | {"me": timeline}, model), domain, timeline, at)[0]
