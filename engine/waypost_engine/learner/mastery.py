"""Mastery by topic, from knowledge tracing over a learner's results."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np

from waypost_engine.arrays import Bools, Floats, Ints
from waypost_engine.domain import Domain
from waypost_engine.events import WHOLE, Timelines, flatten
from waypost_engine.learner.outcomes import is_result, passed
from waypost_engine.methods import bkt
from waypost_schemas.record import Action

SECTION = "section:"
"""What the name of a topic that is a section starts with."""

MasteryModel = dict[str, list[float]]
"""The knowledge-tracing parameters of each topic, by its name."""


@dataclass(frozen=True)
class Topic:
    index: int
    name: str
    title: str
    named_after: int | None  # the resource whose title it bears; None for a section


class Topics:
    def __init__(self, topics: list[Topic], of_resource: Ints, of_part: Callable[[int], int]) -> None:
        self.all = topics
        self.of_resource = of_resource  # -1 for a removed resource
        self.of_part = cache(of_part)


@dataclass(frozen=True)
class MasteryTable:
    """Rows follow `learners`, and columns Topics.all."""

    learners: list[str]
    known: Floats  # NaN without evidence
    evidence: Ints
    latest: Ints  # the time of the last result


@dataclass(frozen=True)
class _Answers:
    learners: list[str]
    owners: Ints
    topics: Ints
    correct: Bools
    times: Ints


def fit_mastery(domain: Domain, topics: Topics, timelines: Timelines, inherited: MasteryModel) -> MasteryModel:
    """A topic that nobody has answered on yet keeps the parameters it inherited from an earlier run."""
    answers = _answers(domain, topics, timelines)
    if not len(answers.owners):
        return inherited
    fitted = bkt.fit(answers.owners, answers.topics, answers.correct, len(topics.all))
    return inherited | {topics.all[index].name: fitted[index].tolist() for index in np.unique(answers.topics)}


def mastery_table(
    domain: Domain, topics: Topics, model: Mapping[str, list[float]], timelines: Timelines
) -> MasteryTable:
    answers = _answers(domain, topics, timelines)
    shape = len(answers.learners), len(topics.all)
    table = MasteryTable(answers.learners, np.full(shape, np.nan), np.zeros(shape, np.int32), np.zeros(shape, np.int64))
    if len(answers.owners):
        parameters = np.array([model.get(topic.name, bkt.DEFAULTS) for topic in topics.all])
        _, known = bkt.trace(parameters, answers.owners, answers.topics, answers.correct)
        cells = answers.owners, answers.topics
        table.known[cells], table.latest[cells] = known, answers.times  # the last of each cell stays
        np.add.at(table.evidence, cells, 1)
    return table


def _answers(domain: Domain, topics: Topics, timelines: Timelines) -> _Answers:
    """Each piece of work counts once: as its answers if they are known, else as attempts, else as its last grade."""
    learners, owners, results = flatten(timelines, is_result)
    is_answer, is_grade = results["part"] != WHOLE, results["action"] == Action.SCORED
    detail = np.where(is_answer, 2, ~is_grade)
    works, work = np.unique(owners.astype(np.int64) * len(domain) + results["resource"], return_inverse=True)
    finest, last = np.zeros((2, len(works)), np.int64)
    np.maximum.at(finest, work, detail)
    np.maximum.at(last, work, np.arange(len(work)))
    topic = topics.of_resource[results["resource"]]
    parts, part = np.unique(results["part"][is_answer], return_inverse=True)
    topic[is_answer] = np.array([topics.of_part(index) for index in parts.tolist()], np.int32)[part]
    counted = (detail == finest[work]) & ((detail > 0) | (last[work] == np.arange(len(work)))) & (topic >= 0)
    return _Answers(
        learners, owners[counted], topic[counted], passed(domain, results)[counted], results["time"][counted]
    )
