"""A small course, driven through the real connector, store and engine."""

import json
import uuid

import msgspec

from waypost_connector import ingest
from waypost_engine.service import Engine
from waypost_schemas.catalogue import Catalogue, ResetRequest
from waypost_schemas.clock import MINUTE, from_ms
from waypost_schemas.control import ControlRequest
from waypost_schemas.profile import CorrectionRequest, FeedbackRequest
from waypost_schemas.recommendation import LearnerQuery, RecommendationRequest

SITE = "https://lms.example"
COURSE = f"{SITE}/course/view.php?id=2"
START = 1_700_000_000_000
OUTLINE = [
    ("cells", "page", "Cell membranes", "Biology"),
    ("light", "page", "Photosynthesis in leaves", "Biology"),
    ("bioquiz", "quiz", "First check", "Biology"),
    ("acids", "page", "Acids and bases", "Chemistry"),
    ("metals", "book", "Handbook", "Chemistry"),
    ("chemquiz", "quiz", "Second check", "Chemistry"),
    ("forum", "forum", "Talk", "Wrapping up"),
    ("essay", "assign", "Reflection", "Wrapping up"),
]
IDS = {name: f"{SITE}/mod/{kind}/view.php?id={n}" for n, (name, kind, _, _) in enumerate(OUTLINE, 1)}
NAMES = {iri: name for name, iri in IDS.items()}
PARTS = {
    "bioquiz": [
        {"id": "question:1", "title": "Q1", "text": "What is a cell membrane made of?"},
        {"id": "question:2", "title": "Q2", "text": "Where does photosynthesis happen?"},
    ],
    "metals": [
        {"id": "chapter:1", "title": "Noble gases", "text": "Helium and neon"},
        {"id": "chapter:2", "title": "Rusting iron", "text": "Oxidation of iron"},
    ],
    "chemquiz": [{"id": "question:3", "title": "Q3", "text": "What causes rusting of iron?"}],
}


def agent(learner):
    return {"account": {"homePage": SITE, "name": str(learner)}}


def iso(ms):
    return from_ms(ms).isoformat()


def catalogue(without=(), changes=None, **fields):
    resources = [
        {"id": IDS[name], "type": kind, "title": title, "section": section, "parts": PARTS.get(name, [])}
        | (changes or {}).get(name, {})
        for name, kind, title, section in OUTLINE
        if name not in without
    ]
    return {"course": COURSE, "title": "Science", "resources": resources} | fields


def statement(learner, verb, target, at, parent=None, **result):
    parents = [{"id": iri} for iri in (parent, COURSE) if iri]
    return {
        "id": str(uuid.uuid5(uuid.NAMESPACE_URL, f"{learner} {verb} {target} {at} {result}")),
        "actor": agent(learner),
        "verb": {"id": f"http://adlnet.gov/expapi/verbs/{verb}"},
        "object": {"id": target},
        "context": {"contextActivities": {"parent": parents}},
        "timestamp": iso(at),
    } | ({"result": result} if result else {})


def void(sent):
    return sent | {
        "id": str(uuid.uuid5(uuid.NAMESPACE_URL, sent["id"])),
        "verb": {"id": "http://adlnet.gov/expapi/verbs/voided"},
        "object": {"objectType": "StatementRef", "id": sent["id"]},
    }


def names(items):
    return [NAMES[item.id] for item in items]


def advice(items):
    return [(NAMES[item.id], item.reason_code) for item in items]


def _iris(fields):
    def resolved(value):
        if isinstance(value, list):
            return [resolved(each) for each in value]
        return IDS.get(value, value) if isinstance(value, str) else value

    return {key: value if key in ("name", "kind") else resolved(value) for key, value in fields.items()}


class Classroom:
    """Resources go by their short names, and the clock moves a minute with each thing done."""

    def __init__(self, store, tenant="default"):
        self.store, self.engine, self.tenant, self.now = store, Engine(store), tenant, START

    @property
    def ref(self):
        return self.engine.find(self.tenant, COURSE)

    def declare(self, *arguments, **fields):
        self.engine.put_catalogue(self.tenant, msgspec.convert(catalogue(*arguments, **fields), Catalogue))

    def send(self, *statements):
        receipt = ingest(
            [json.dumps(each).encode() for each in statements], self.store.sink(self.tenant), source="push"
        )
        assert not receipt.set_aside
        return statements

    def do(self, learner, verb, name, suffix="", **result):
        self.now += MINUTE
        return self.send(statement(learner, verb, IDS.get(name, name) + suffix, self.now, **result))[0]

    def view(self, learner, *viewed):
        return [self.do(learner, "experienced", name) for name in viewed]

    def attempt(self, learner, quiz, score=None, **answers):
        """`answers` are such as q1=False."""
        self.now += MINUTE
        question = f"{SITE}/question/question.php?cmid={IDS[quiz].rpartition('=')[2]}&id="
        sent = [
            statement(learner, "answered", question + name[1:], self.now, IDS[quiz], success=right)
            for name, right in answers.items()
        ]
        if score is not None:
            sent.append(statement(learner, "completed", IDS[quiz], self.now, score={"scaled": score}))
        return self.send(*sent)

    def _request(self, shape, learner=None, **fields):
        return msgspec.convert(
            {"course": COURSE, "learner": agent(learner), "at": iso(self.now)} | _iris(fields), shape
        )

    def ask(self, learner, **fields):
        return self.engine.recommend(
            self.tenant, self._request(RecommendationRequest, learner, **{"limit": 10} | fields)
        )

    def profile(self, learner, **fields):
        return self.engine.profile(self.tenant, self._request(LearnerQuery, learner, **fields))

    def feedback(self, learner, resource, kind, **fields):
        self.now += MINUTE
        self.engine.feedback(
            self.tenant, self._request(FeedbackRequest, learner, resource=resource, kind=kind, **fields)
        )

    def correct(self, learner, kind, name, value):
        self.now += MINUTE
        self.engine.correct(self.tenant, self._request(CorrectionRequest, learner, kind=kind, name=name, value=value))

    def control(self, kind, **fields):
        self.now += MINUTE
        return self.engine.control(self.tenant, self._request(ControlRequest, change={"kind": kind} | _iris(fields)))

    def reset(self):
        self.now += MINUTE
        self.engine.reset(self.tenant, self._request(ResetRequest))
