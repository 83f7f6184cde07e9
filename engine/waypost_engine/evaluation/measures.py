"""The measures of a ranking, from where the opened resources stood in it."""

from collections.abc import Sequence

import numpy as np

from waypost_engine.evaluation.bootstrap import Bootstrap, Draws, estimates
from waypost_engine.evaluation.replay import Answers, Replay
from waypost_engine.evaluation.results import REFERENCE, Comparison

Measured = dict[str, dict[str, Draws]]


def measure(replay: Replay, lengths: Sequence[int], length: int, seed: int = 0) -> Measured:
    """Every measure of every method, and each one's paired gap to Waypost in NDCG at `length`."""
    bootstrap = Bootstrap(np.array(replay.learners), seed)
    measured = {name: _measure(replay, answers, lengths, bootstrap) for name, answers in replay.answers.items()}
    for each in measured.values() if REFERENCE in measured else ():
        each["gap"] = each[f"ndcg@{length}"] - measured[REFERENCE][f"ndcg@{length}"]
    return measured


def comparison(replay: Replay, measured: Measured) -> Comparison:
    fits = {name: round(float(np.median(answers.fit_seconds)), 3) for name, answers in replay.answers.items()}
    return Comparison(len(replay.run.timelines), len(replay.learners), estimates(measured), fits)


def mean_of(courses: Sequence[tuple[Comparison, Measured]]) -> Comparison:
    """Each course counts once, whatever its size."""
    first = courses[0][1]
    names = [name for name in first if all(name in measured for _, measured in courses)]
    means = {
        name: {what: np.mean([measured[name][what] for _, measured in courses], axis=0) for what in first[name]}
        for name in names
    }
    fits = {name: round(float(np.mean([each.fit_seconds[name] for each, _ in courses])), 3) for name in names}
    learners, cases = sum(each.learners for each, _ in courses), sum(each.cases for each, _ in courses)
    return Comparison(learners, cases, estimates(means), fits)


def _measure(replay: Replay, answers: Answers, lengths: Sequence[int], bootstrap: Bootstrap) -> dict[str, Draws]:
    opened = np.array([len(ranks) for ranks in answers.ranks])
    query, rank = np.repeat(np.arange(len(opened)), opened), np.concatenate(answers.ranks)
    lists = np.array([np.pad(each, (0, max(lengths)), constant_values=-1)[: max(lengths)] for each in answers.lists])
    ideal = np.cumsum(1 / np.log2(np.arange(max(lengths)) + 2))
    found: dict[str, Draws] = {}
    for k in lengths:
        hits = np.bincount(query, rank < k)
        by_query = {
            "ndcg": np.bincount(query, (rank < k) / np.log2(rank + 2)) / ideal[np.minimum(opened, k) - 1],
            "accuracy": np.minimum(hits, 1),
            "precision": hits / k,
            "recall": hits / opened,
            "f1": 2 * hits / (k + opened),
        }
        found |= {f"{name}@{k}": bootstrap.mean(values) for name, values in by_query.items()}
        found[f"coverage@{k}"] = (bootstrap.distinct(lists[:, :k]) / replay.run.domain.listed.sum()).clip(0, 1)
    found["ranking_score"] = bootstrap.mean(np.bincount(query, rank + 1) / opened / replay.candidates)
    found["query_ms"] = bootstrap.mean(1000 * np.array(answers.seconds))
    return found
