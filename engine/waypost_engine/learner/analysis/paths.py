"""The order in which learners open resources, and the advice that a class's patterns give."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from waypost_engine.domain import NEVER, Domain, Run
from waypost_engine.events import EMPTY, Timeline
from waypost_engine.learner.analysis.measures import PRESENT
from waypost_engine.learner.analysis.model import Pattern, Rule
from waypost_engine.methods import egsp

MAX_GAP = 3
"""Two steps of a pattern may have this many steps, less one, between them."""
LONGEST = 512
"""Patterns are looked for in this many of a learner's latest openings."""


def openings(run: Run, learners: Sequence[str], at: int, most: int = LONGEST) -> egsp.Sequences:
    """Each learner's `most` latest first openings up to `at`. Those at one moment are one element."""
    found = [_first_openings(run.timelines.get(key, EMPTY), len(run.domain), at)[:, -most:] for key in learners]
    sequence = np.repeat(np.arange(len(found)), [steps.shape[1] for steps in found])
    item, position = np.concatenate([np.zeros((2, 0), np.int64), *found], axis=1)
    return egsp.Sequences(sequence, position - position[sequence.searchsorted(sequence)], item, len(found))


@njit(cache=True)
def _first_openings(timeline: Timeline, resources: int, at: int) -> NDArray[np.int64]:
    """Two rows: the resources in the order they were opened, and the step at which each was."""
    seen, found = np.zeros(resources, np.bool_), np.empty((2, resources), np.int64)
    count, step, moment = 0, -1, -NEVER
    for event in timeline:
        resource = event["resource"]
        if event["time"] > at:
            break
        if resource >= 0 and PRESENT[event["action"]] and not seen[resource]:
            step, moment = step + (event["time"] != moment), event["time"]
            seen[resource], found[0, count], found[1, count] = True, resource, step
            count += 1
    return found[:, :count].copy()


def indexed(domain: Domain, pattern: Pattern) -> egsp.Pattern | None:
    """The pattern by resource index, or None if one of its resources is no longer listed."""
    steps = tuple(tuple(sorted(domain.index.get(iri, -1) for iri in step)) for step in pattern.steps)
    return steps if all(index >= 0 and domain.listed[index] for step in steps for index in step) else None


class PathAdvice(NamedTuple):
    """For each resource, the best pattern that the learner has just begun and that it would continue."""

    common: NDArray[np.float64]  # the highest confidence of any such pattern; 0 if there is none
    merit: NDArray[np.float64]
    after: NDArray[np.int64]  # the resource before it in the pattern, or -1
    learners: NDArray[np.int64]
    successful: NDArray[np.bool_]


class PathIndex:
    """The rules of each group, as arrays. A pattern that goes with success outranks any that is only common."""

    def __init__(self, domain: Domain, rules: Iterable[Rule]) -> None:
        self._resources = len(domain)
        rows: dict[int | None, list[tuple[float, ...]]] = {None: []}
        for rule in sorted(rules, key=lambda rule: (rule.pattern.goes_with_success, rule.confidence)):
            pattern = rule.pattern
            if steps := indexed(domain, pattern):
                *earlier, before, goal = (index for step in steps for index in step)
                together = len(steps[-2]) > 1
                rated = rule.confidence, pattern.merit or 0.0, pattern.learners, pattern.goes_with_success
                rows.setdefault(pattern.group, []).append((*(earlier or [-1]), together, before, goal, *rated))
        self._rules = {group: np.array(table, np.float64).reshape(-1, 8) for group, table in rows.items()}

    def advise(self, group: int | None, timeline: Timeline) -> PathAdvice:
        """From the patterns of the learner's group, or for one without a group, those of the whole class."""
        opened = _first_openings(timeline, self._resources, NEVER)
        rules = self._rules.get(group, self._rules[None][:0])
        common, merit, after, learners, successful = _advise(rules, opened, self._resources)
        return PathAdvice(common, merit, after.astype(np.int64) - 1, learners.astype(np.int64), successful > 0)


@njit(cache=True)
def _advise(rules: NDArray[np.float64], opened: NDArray[np.int64], resources: int) -> NDArray[np.float64]:
    """The fields of PathAdvice as rows, with `after` plus one. Of the rules that apply, the last wins."""
    advice, step, now = np.zeros((5, resources)), np.full(resources, -NEVER), 0
    for k in range(opened.shape[1]):
        step[opened[0, k]] = now = opened[1, k]
    for rule in rules:
        first, together, before, goal = int(rule[0]), rule[1], int(rule[2]), int(rule[3])
        if step[goal] >= 0 or now - step[before] >= MAX_GAP:
            continue
        gap = step[before] - step[first]
        if first < 0 or (gap == 0 if together else 0 < gap <= MAX_GAP):
            advice[0, goal] = max(advice[0, goal], rule[4])
            advice[1, goal], advice[2, goal], advice[3, goal], advice[4, goal] = rule[5], before + 1, rule[6], rule[7]
    return advice
