"""Small simulated classes with known kinds of learner."""

import numpy as np

from waypost_engine.domain import Domain, Run
from waypost_engine.events import COURSE, canonical, new_events
from waypost_schemas.agent import Account, Agent, learner_key
from waypost_schemas.catalogue import Catalogue, Member, Resource
from waypost_schemas.clock import DAY, HOUR, from_ms
from waypost_schemas.record import Action

START = 19_700 * DAY
PAGES = 30
FIRST_ESSAY, SECOND_ESSAY, FORUM, VIDEO = range(PAGES, PAGES + 4)
DUE = {FIRST_ESSAY: 14, SECOND_ESSAY: 35}
KINDS = {"keen": (0.85, 0.9), "light": (0.3, 0.55), "absent": (0.12, None)}
"""Each kind's chance of coming on a day, and its mark if it hands work in."""


def day(number):
    return START + round(number * DAY)


NOW = day(42)


def agent(name):
    return Agent(account=Account("https://lms.example", name))


def key(name):
    return learner_key(agent(name))


def iri(index):
    return f"https://lms.example/{index}"


def member(name, since=None, until=None, due=None):
    since, until = (None if moment is None else from_ms(day(moment)) for moment in (since, until))
    own = {iri(index): from_ms(day(moment)) for index, moment in (due or {}).items()}
    return Member(agent(name), since=since, until=until, due=own)


def domain(dated=True, **fields):
    types = ["page"] * PAGES + ["assign", "assign", "forum", "video"]
    due = {index: from_ms(day(moment)) for index, moment in DUE.items() if dated}
    resources = [Resource(iri(index), kind, due=due.get(index)) for index, kind in enumerate(types)]
    return Domain("course", Catalogue("course", resources, **{"start": from_ms(START)} | fields))


def timeline(*rows):
    """Each row is a day and a resource, then perhaps an action and a score."""
    events = new_events(len(rows))
    for event, (moment, resource, *rest) in zip(events, rows, strict=True):
        event["time"], event["resource"] = day(moment), resource
        event["action"], event["score"] = (*rest, *(Action.VIEWED, np.nan)[len(rest) :])
    return canonical(events)


def rows_of(kind, random, marked=True):
    chance, mark = KINDS[kind]
    days = [0, *(1 + np.flatnonzero(random.random(41) < chance))]
    rows = [(moment + 12 * HOUR / DAY, min(step, PAGES - 1)) for step, moment in enumerate(days)]
    for essay, due in DUE.items() if mark and marked else ():
        rows.append((due - 1, essay, Action.SUBMITTED, np.clip(random.normal(mark, 0.04), 0, 1)))
    return rows


def course(each=30, seed=0, marked=True, fails=None, **fields):
    """`each` learners of every kind, named such as "keen-3". `fails(kind, number)` gives them final results."""
    random, timelines = np.random.default_rng(seed), {}
    for kind in KINDS:
        for number in range(each):
            rows = rows_of(kind, random, marked)
            if fails:
                rows.append((100, COURSE, Action.FAILED if fails(kind, number) else Action.PASSED))
            timelines[key(f"{kind}-{number}")] = timeline(*rows)
    return Run(domain(**fields), timelines)


def kind_of(learner):
    return next(kind for kind in KINDS if kind in learner)


def codes(phrases):
    return [phrase.code for phrase in phrases]
