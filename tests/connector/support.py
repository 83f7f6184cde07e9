"""Statements to test with, and a sink that only collects."""

import json

from waypost_connector import translate
from waypost_schemas.record import Receipt

SITE = "https://lms.example"
COURSE = f"{SITE}/course/view.php?id=2"
PAGE = f"{SITE}/mod/page/view.php?id=1"
QUIZ = f"{SITE}/mod/quiz/view.php?id=8"
NOON = "2024-03-01T12:00:00Z"
NOON_MS = 1_709_294_400_000
INFO = "http://lrs.learninglocker.net/define/extensions/info"


def activity(iri, kind=None, name=None):
    definition = {"type": f"http://adlnet.gov/expapi/activities/{kind}"} if kind else {}
    return {"id": iri, "definition": definition | ({"name": {"en": name}} if name else {})}


def statement(verb="viewed", target=PAGE, *, user="5", parents=(COURSE,), category=None, event=None, **more):
    """`more` adds or replaces top-level properties, and None removes one."""
    around = {"parent": [activity(parent) if isinstance(parent, str) else parent for parent in parents]}
    context = {"contextActivities": around | ({"category": [{"id": category}]} if category else {})}
    whole = {
        "actor": {"name": "Bo Beta", "account": {"homePage": SITE, "name": user}},
        "verb": {"id": f"http://adlnet.gov/expapi/verbs/{verb}"},
        "object": activity(target) if isinstance(target, str) else target,
        "context": context | ({"extensions": {INFO: {"event_name": event}}} if event else {}),
        "timestamp": NOON,
    }
    return {name: value for name, value in (whole | more).items() if value is not None}


def void(target, **more):
    return statement("voided", {"objectType": "StatementRef", "id": target}, **more)


def encode(value):
    return value if isinstance(value, bytes) else json.dumps(value).encode()


def batch_of(*statements):
    return translate(map(encode, statements), "push")


def record_of(one):
    batch = batch_of(one)
    assert (batch.dropped, batch.set_aside) == (0, [])
    (record,) = batch.records
    return record


def key(record):
    return record.learner, record.resource, record.part, record.action, record.time, record.digest


class Collector:
    def __init__(self):
        self.records, self.resources, self.set_aside = [], [], []

    def write(self, batch):
        self.records += batch.records
        self.resources += batch.resources
        self.set_aside += batch.set_aside
        return Receipt(len(batch.records) + len(batch.voids), 0, batch.dropped, len(batch.set_aside))
