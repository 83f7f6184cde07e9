"""What can be evaluated: the installation's courses, OULAD's runs, and a table of events or ratings."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from waypost_engine.domain import Domain, Run
from waypost_engine.evaluation.oulad import Oulad
from waypost_engine.evaluation.ratings import Ratings, ratings_in
from waypost_engine.evaluation.runs import timelines_of
from waypost_engine.evaluation.study import Subject
from waypost_engine.events import join, new_events
from waypost_engine.store import Store
from waypost_engine.training import load_history
from waypost_schemas.agent import Account, Agent, learner_key
from waypost_schemas.errors import Invalid, NotFound, TooLarge
from waypost_schemas.limits import MAX_RESOURCES
from waypost_schemas.record import Action, SeenResource

_LEARNED_MODULES = ("AAA", "BBB", "DDD", "FFF", "GGG")
_UNSEEN_RUNS = ("AAA-2014J", "BBB-2014B", "DDD-2014B", "GGG-2014J")


def _chosen(known: Sequence[str], wanted: Sequence[str], where: object) -> Sequence[str]:
    if unknown := [name for name in wanted if name not in known]:
        more = ", ..." if len(known) > 30 else ""
        raise NotFound(f"{where} has no course {unknown[0]}; it has: {', '.join(known[:30]) or 'none'}{more}")
    return list(dict.fromkeys(wanted)) or known


def from_store(store: Store, tenant: str, wanted: Sequence[str]) -> Iterator[Subject]:
    """The current run of each course, as training sees it: without staff or those who opted out."""
    refs = {ref.iri: ref for ref in store.courses.all(tenant)}
    if not refs:
        raise Invalid(f'the tenant "{tenant}" has no courses yet: import some, or name a file or an OULAD folder')
    for iri in _chosen(list(refs), wanted, "this installation"):
        run = load_history(store, refs[iri]).current().run()
        yield Subject(f"{run.domain.title} ({iri})" if run.domain.title else iri, run, ratings_in(run))


def from_oulad(folder: Path, wanted: Sequence[str]) -> Iterator[Subject]:
    """The ranking is of the pages that were clicked, and the ratings are the assessments' marks."""
    oulad = Oulad(folder)
    for name in _chosen(oulad.names, wanted, folder):
        seen = name.startswith(_LEARNED_MODULES) and name not in _UNSEEN_RUNS
        notes = ["Waypost's default ranker was trained on this run, so its ranking figures here are flattering."] * seen
        yield Subject(name, oulad.run(name, clicks_only=True), ratings_in(oulad.run(name)), notes)


def from_table(table: pd.DataFrame, name: str, wanted: Sequence[str] = ()) -> Iterator[Subject]:
    """The columns are `learner` and `resource`, and any of `time` (ms), `rating`, `title`, `type` and `course`."""
    courses = dict(list(table.groupby("course"))) if "course" in table else {name: table}
    for course in _chosen(list(courses), wanted, name):
        yield _subject(course or name, courses[course])


def _subject(name: str, table: pd.DataFrame) -> Subject:
    owners, learners = pd.factorize(table.learner, sort=True)
    items, resources = pd.factorize(table.resource, sort=True)
    ratings = None
    if "rating" in table:
        times = table.time.to_numpy(np.int64) if "time" in table else None
        values = table.rating.to_numpy(np.float64)
        ratings = Ratings(owners, items, values, times).take(~np.isnan(values)).first_of_each()
    if "time" not in table:
        return Subject(name, None, ratings, ["No ranking: the file has no times to split by."])
    if len(resources) > MAX_RESOURCES:
        raise TooLarge(f"{name} has {len(resources):,} resources, and a course may have {MAX_RESOURCES:,}")
    described = table.reindex(columns=["resource", "type", "title"], fill_value="").drop_duplicates()
    described = described.groupby("resource", as_index=False).max()
    domain = Domain("", None, [SeenResource("", iri, "", kind, title) for iri, kind, title in described.to_numpy()])
    events = new_events(len(table))
    events["time"], events["resource"] = table.time, domain.indices(resources)[items]
    if ratings and len(ratings.values):
        rated = np.flatnonzero(~np.isnan(values))
        opinions = events.take(rated)
        opinions["action"] = Action.RATED
        opinions["score"] = (values[rated] - values[rated].min()) / (np.ptp(values[rated]) or 1)
        events, owners = join([events, opinions]), np.concatenate([owners, owners[rated]])
    keys = [learner_key(Agent(Account("table", number))) for number in range(len(learners))]
    return Subject(name, Run(domain, timelines_of(keys, owners, events)), ratings)
