"""Fits a course's ranker: from the default or its site's rankers, as far as its latest moments bear out."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from waypost_engine.application.text import TextIndex, TextModel
from waypost_engine.arrays import Floats, Packed
from waypost_engine.domain import Run
from waypost_engine.events import before
from waypost_engine.learner.analysis import ClassAnalysis, ClassModel, Opinions, paths_at

from .earlier import EarlierRun
from .hints import GUESSES, HintSources
from .model import SIGNALS, RankerModel, default, kept
from .moments import ListWriter, Moments
from .scorer import Adam, Lists, Scorer, log_softmax, loss
from .units import Longs

_FEWEST_MOMENTS = 40
_MOST_MOMENTS = 1800
_CHECK_SHARE = 0.2
_RECENT_SHARE = 0.1
"""A moment this far back in the course's history is half as likely to be learned from as the latest."""
_BATCH, _EPOCHS = 32, 2
_GENTLE = 2.5e-4
_OTHER_RATES = {0.0: 1.0, 1e-3: 3.0}
"""Learning rates, each with the standard errors by which it must beat the gentle one on the checks.

None suits a course whose last weeks say little of its next; a bold one, a course unlike those behind the default.
"""
_HINT_STIFFNESS = 10.0
"""The precision of the normal prior around each hint's guessed weight."""


@dataclass(frozen=True)
class _Examples:
    """Lists in order of time. The last of them are the *checks*, which also have hints."""

    lists: Lists
    hints: Floats
    """Check by candidate by hint."""
    past: int
    """How many of the lists are earlier than every check."""


def fit_ranker(
    run: Run,
    *,
    class_model: ClassModel | None = None,
    text: TextModel | None = None,
    earlier: EarlierRun | None = None,
    others: Iterable[RankerModel] = (),
    without: frozenset[str] = frozenset(),
) -> RankerModel:
    """Seeded, and bounded in time and memory. `others` are the site's rankers; `without` names `SIGNALS`."""
    return fit_rankers(run, class_model=class_model, text=text, earlier=earlier, others=others, withouts=[without])[0]


def fit_rankers(
    run: Run,
    *,
    class_model: ClassModel | None = None,
    text: TextModel | None = None,
    earlier: EarlierRun | None = None,
    others: Iterable[RankerModel] = (),
    withouts: Sequence[frozenset[str]],
) -> list[RankerModel]:
    """One ranker for each set of signal families to leave out, from one replay of the run."""
    if unknown := frozenset().union(*withouts) - SIGNALS.keys():
        raise ValueError(f"no such signals: {', '.join(sorted(unknown))}; there are {', '.join(SIGNALS)}")
    moments = Moments(run)
    if len(moments) < _FEWEST_MOMENTS:
        return [RankerModel(earlier=earlier, without=frozenset(without)) for without in withouts]
    examples = _collect(run, moments, class_model, text, earlier)
    starts = _starting_points(others)
    return [_fit(examples, starts, earlier, frozenset(without)) for without in withouts]


def _starting_points(others: Iterable[RankerModel]) -> list[Scorer]:
    """Weights that grew from one default can be averaged (Wortsman et al. 2022, "Model soups")."""
    site = [model.scorer().weights for model in others if model.has_own_weights and not model.without]
    scorer = default().scorer
    return [scorer, scorer.with_weights(np.mean(site, axis=0))] if site else [scorer]


def _choose(count: int, random: np.random.Generator) -> Longs:
    weights = 1 / (_RECENT_SHARE * count + np.arange(count)[::-1])
    return np.sort(np.argsort(random.exponential(size=count) / weights)[:_MOST_MOMENTS])


def _collect(
    run: Run, moments: Moments, class_model: ClassModel | None, text: TextModel | None, earlier: EarlierRun | None
) -> _Examples:
    random = np.random.default_rng(0)
    chosen = _choose(len(moments), random)
    first_check = len(chosen) - int(_CHECK_SHARE * len(chosen))
    cut = int(moments.times[chosen[first_check]])
    sources = _sources_before(run, cut, class_model, text, earlier)
    writer, hints = ListWriter(len(chosen), random), []
    for number, moment in enumerate(moments.replay(chosen)):
        resources = writer.add(moment)
        if number >= first_check:
            at = moment.reading.query.at
            timeline = before(run.timelines[moment.learner], at)
            values = sources.read(moment.learner, timeline, moment.reading, moments.state).values[:, resources]
            if text and at < text.trained_until:  # the network has learned this very moment
                values[list(GUESSES).index("network.affinity")] = 0
            hints.append(np.pad(values.T, ((0, writer.lists.offset.shape[1] - len(resources)), (0, 0))))
    return _Examples(writer.lists, np.array(hints), int(moments.times[chosen].searchsorted(cut)))


def _sources_before(
    run: Run, cut: int, class_model: ClassModel | None, text: TextModel | None, earlier: EarlierRun | None
) -> HintSources:
    """The class's ratings and patterns as they stood before the first check."""
    domain = run.domain
    timelines = {learner: before(timeline, cut) for learner, timeline in run.timelines.items()}
    analysis, paths = ClassAnalysis(domain, timelines, class_model), paths_at(run, class_model, cut)
    return HintSources(domain, Opinions(len(domain), timelines), analysis, paths, TextIndex(domain, text), earlier)


def _fit(examples: _Examples, starts: list[Scorer], earlier: EarlierRun | None, without: frozenset[str]) -> RankerModel:
    lists, basis = examples.lists, default()
    if without:
        features, contexts = kept(basis.features, without), kept(basis.contexts, without)
        lists = replace(lists, features=lists.features * features, context=lists.context * contexts)
    past, checks = lists.take(slice(examples.past)), lists.take(slice(-len(examples.hints), None))

    def scores(scorer: Scorer) -> Floats:
        return scorer.score(checks.features, checks.context) + checks.offset

    start = min(starts, key=lambda scorer: float(loss(scores(scorer), checks.target).sum()))
    tried = {rate: scores(_tune(start, past, rate)) for rate in (_GENTLE, *_OTHER_RATES)}
    losses = {rate: loss(scored, checks.target) for rate, scored in tried.items()}
    better = (rate for rate, margin in _OTHER_RATES.items() if _exceeds(losses[_GENTLE] - losses[rate], margin))
    rate = next(better, _GENTLE)
    hints = _weigh_hints(tried[rate], checks.target, examples.hints * kept(list(GUESSES), without))
    weights = Packed.of(_tune(start, lists, rate).weights)
    return RankerModel(weights, basis.digest, hints, earlier, without, len(lists))


def _exceeds(gains: Floats, standard_errors: float) -> bool:
    return bool(gains.mean() > standard_errors * gains.std() / np.sqrt(len(gains)))


def _tune(start: Scorer, lists: Lists, rate: float) -> Scorer:
    """A few small steps, in number as the data allows, so that a small class stays near its start."""
    scorer, random = start.with_weights(start.weights), np.random.default_rng(0)
    optimiser = Adam(scorer)
    order = np.concatenate([random.permutation(len(lists)) for _ in range(_EPOCHS)])
    steps = len(order) // _BATCH if rate else 0
    for step in range(steps):
        gradient = scorer.gradient(lists.take(order[step * _BATCH : (step + 1) * _BATCH]))
        scorer.weights -= rate * (1 - step / steps) * optimiser.direction(gradient)
    return scorer


def _weigh_hints(scores: Floats, target: Floats, hints: Floats) -> dict[str, float]:
    """The most probable weights under the same softmax, by Newton's method with bounded steps."""
    guesses = np.array(list(GUESSES.values()))
    weights, worth = guesses.copy(), target.sum(axis=1, keepdims=True)
    for _ in range(12):
        chances = np.exp(log_softmax(scores + hints @ weights))
        centred = (hints - chances[:, None] @ hints).reshape(-1, len(guesses))
        slope = _HINT_STIFFNESS * (weights - guesses) - target.ravel() @ centred
        curvature = _HINT_STIFFNESS * np.eye(len(guesses)) + centred.T @ (centred * (chances * worth).reshape(-1, 1))
        step = np.linalg.solve(curvature, slope)
        weights -= step / max(1, 2 * np.abs(step).max())
    # Each hint speaks for a resource. Where a course shows the opposite, the hint is left out, not reversed.
    return dict(zip(GUESSES, np.maximum(weights, 0).tolist(), strict=True))
