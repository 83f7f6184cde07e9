"""Mining each group's paths with EGSP, and rating them by who follows them, as the ETSVM divides the class."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from waypost_engine.domain import Run
from waypost_engine.learner.analysis import class_map, risk
from waypost_engine.learner.analysis.measures import Measures, class_at, measure, percentile
from waypost_engine.learner.analysis.model import Grouping, Pattern, Rule
from waypost_engine.learner.analysis.paths import MAX_GAP, openings
from waypost_engine.learner.analysis.success import separate
from waypost_engine.methods import egsp
from waypost_schemas.reasons import MIN_CROWD

RECENT = 40
"""Mining reads this many of each learner's latest openings, or the first week would crowd out the rest."""
MIN_SHARE = 0.03
MAX_ITEMS, MAX_SET, PER_LENGTH = 3, 2, 300
MOST_LEARNERS = 3_000
"""A larger class is sampled."""
FEATURES = 20
"""The ETSVM sees who follows this many patterns, those that split the class most evenly."""
NOTABLE_MERIT, NOTABLE_Z = 0.1, 2.0
SHOWN = 3
"""A teacher sees this many of each group's commonest patterns, and as many that go with success."""


class Findings(NamedTuple):
    shown: list[Pattern]
    rules: list[Rule]


def fit_patterns(run: Run, at: int, began: int, grouping: Grouping | None, *, plain: bool = False) -> Findings:
    """The patterns of the whole class and of each group, from the events up to `at`."""
    learners = [key for key in class_at(run, at) if key in run.timelines]
    learners = learners[:: len(learners) // MOST_LEARNERS + 1]
    measures = measure(run, learners, [at] * len(learners), began)
    came = measures.active_days > 0
    learners, measures = [key for key, kept in zip(learners, came, strict=True) if kept], measures.only(came)
    members: dict[int | None, NDArray[np.bool_]] = {None: np.ones(len(learners), np.bool_)}
    if grouping:
        ids = class_map.locate(run, learners, at, began, grouping, measures)[1]
        members |= {group.id: ids == group.id for group in grouping.groups}

    recent = openings(run, learners, at, RECENT)
    mined = {group: _mine(recent.only(rows)) for group, rows in members.items()}
    paths = sorted({path for found in mined.values() for path in found if len(path) > 1})
    if not paths:
        return Findings([], [])
    history = openings(run, learners, at)
    follows = egsp.contains(history, paths, MAX_GAP)
    merits = _rate(follows, egsp.contains(history, [path[:1] for path in paths]), measures, plain)

    findings, row = Findings([], []), {path: index for index, path in enumerate(paths)}
    for group, found in mined.items():
        counts, size = (follows & members[group]).sum(axis=1).tolist(), int(members[group].sum())
        patterns = {}
        for path in filter(row.__contains__, found):
            steps = tuple(tuple(run.domain.ids[index] for index in step) for step in path)
            patterns[path] = Pattern(group, steps, counts[row[path]], counts[row[path]] / size, *merits[row[path]])
            if len(path[-1]) == 1:
                findings.rules.append(Rule(patterns[path], found[path] / found[path[:-1]]))
        findings.shown.extend(_worth_showing(patterns[path] for path in egsp.maximal(found) if path in patterns))
    return findings


def _mine(sequences: egsp.Sequences) -> dict[egsp.Pattern, int]:
    support = max(MIN_CROWD, round(MIN_SHARE * sequences.size))
    return egsp.mine(sequences, support, max_items=MAX_ITEMS, max_set=MAX_SET, max_gap=MAX_GAP, limit=PER_LENGTH)


def _rate(
    follows: NDArray[np.bool_], begins: NDArray[np.bool_], measures: Measures, plain: bool
) -> list[tuple[float | None, bool]]:
    """Each pattern's merit, and whether it goes with success.

    Only those who took its first step are compared, or every pattern would earn credit from those
    who simply open more. The ETSVM's guesses rest partly on the patterns themselves, so to go
    with success a pattern must also stand out by the marks alone.
    """
    telling = np.argsort(np.abs(follows.mean(axis=1) - 0.5), kind="stable")[:FEATURES]
    features = np.column_stack([risk.habit_table(measures), (follows[telling].T - 0.5) / 2])
    separation = separate(features, measures.attainment, plain=plain)
    if separation is None:
        return [(None, False)] * len(follows)
    merit, _ = _difference(follows, begins, separation.well, ~separation.well)
    standing = percentile(measures.attainment)
    gap, error = _difference(follows, begins, standing > 0.5, standing < 0.5)
    enough = (follows & (standing > 0.5)).sum(axis=1) >= MIN_CROWD
    successful = enough & (merit >= NOTABLE_MERIT) & (gap >= NOTABLE_Z * error)
    return list(zip(merit.tolist(), successful.tolist(), strict=True))


def _difference(
    follows: NDArray[np.bool_], begins: NDArray[np.bool_], one: NDArray[np.bool_], other: NDArray[np.bool_]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """How much more often `one` side goes on from a pattern's first step than the `other`, and the standard error."""
    overall = follows.sum(axis=1) / begins.sum(axis=1)
    sizes = [(begins & side).sum(axis=1) + 2 for side in (one, other)]  # Two imagined members of average habits.
    rates = [
        ((follows & side).sum(axis=1) + 2 * overall) / size for side, size in zip((one, other), sizes, strict=True)
    ]
    return rates[0] - rates[1], np.sqrt(overall * (1 - overall) * (1 / sizes[0] + 1 / sizes[1]))


def _worth_showing(patterns: Iterable[Pattern]) -> list[Pattern]:
    """The commonest and the most successful, leaving out those that mostly repeat another."""
    common = sorted(patterns, key=lambda pattern: -pattern.learners * len(pattern.steps))
    successful = sorted((p for p in common if p.goes_with_success), key=lambda p: -(p.merit or 0) * p.share)
    shown: dict[frozenset[str], Pattern] = {}
    for candidates in (common, successful):
        full = len(shown) + SHOWN
        for pattern in candidates:
            resources = frozenset(iri for step in pattern.steps for iri in step)
            if len(shown) < full and all(len(resources & other) < 2 for other in shown):
                shown[resources] = pattern
    return list(shown.values())
