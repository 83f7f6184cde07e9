"""A small network that scores candidates from their signals, trained under a softmax over each moment's list.

The score is a sum of the signals, with weights that the moment's context sets, plus a two-layer
perceptron over both. It is small enough to score a course in a fraction of a millisecond, and
unlike trees it can start from weights learned elsewhere and move only as far as the data asks.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from waypost_engine.arrays import Floats

from .units import Longs

_FIRST, _SECOND, _GATE = 64, 32, 24


@dataclass(frozen=True)
class Lists:
    """Moments of first opening, each with the same number of candidates, some of them padding."""

    features: Floats
    """Moment by candidate by signal."""
    context: Floats
    offset: Floats
    """Added to the scores: it makes up for the candidates that were not sampled, and rules out padding."""
    target: Floats
    """What each candidate is worth, zero unless it was opened."""

    def __len__(self) -> int:
        return len(self.context)

    def take(self, moments: Longs | slice) -> Lists:
        return Lists(self.features[moments], self.context[moments], self.offset[moments], self.target[moments])


class Scorer:
    """The network, with its layers as views of one flat array of weights."""

    def __init__(self, features: int, contexts: int, weights: Floats | None = None) -> None:
        shapes = [
            *((features, _FIRST), (contexts, _FIRST), (_FIRST,), (_FIRST, _SECOND), (_SECOND,), (_SECOND,)),
            *((contexts, _GATE), (_GATE,), (_GATE, features), (features,)),
        ]
        ends = np.cumsum([np.prod(shape) for shape in shapes])
        self.inputs = features, contexts
        self.weights: Floats = np.zeros(ends[-1], np.float32) if weights is None else weights.astype(np.float32)
        self.layers = [
            part.reshape(shape) for part, shape in zip(np.split(self.weights, ends[:-1]), shapes, strict=True)
        ]

    @classmethod
    def untrained(cls, features: int, contexts: int, random: np.random.Generator) -> Scorer:
        scorer = cls(features, contexts)
        first, first_context, _, second, _, out, gate, _, gated, _ = scorer.layers
        for layer, scale in ((first, 1), (first_context, 0.5), (second, 1.4), (out, 0.3), (gate, 1), (gated, 0.03)):
            layer[:] = random.normal(0, scale / np.sqrt(len(layer)), layer.shape)
        return scorer

    def with_weights(self, weights: Floats) -> Scorer:
        return Scorer(*self.inputs, weights)

    def score(self, features: Floats, context: Floats) -> Floats:
        """Moment by candidate: the logits."""
        return self._forward(features, context)[0]

    def _forward(self, features: Floats, context: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        first, first_context, first_bias, second, second_bias, out, gate, gate_bias, gated, plain = self.layers
        moments, width, signals = features.shape
        hidden: Floats = (features.reshape(-1, signals) @ first).reshape(moments, width, _FIRST)
        hidden += (context @ first_context + first_bias)[:, None]
        hidden = np.maximum(hidden, 0, out=hidden).reshape(-1, _FIRST)
        deeper = hidden @ second
        deeper += second_bias
        np.maximum(deeper, 0, out=deeper)
        gates = np.maximum(context @ gate + gate_bias, 0)
        summed = features @ (gates @ gated + plain)[:, :, None]
        return (deeper @ out).reshape(moments, width) + summed[:, :, 0], hidden, deeper, gates

    def gradient(self, lists: Lists) -> Floats:
        """Of the mean of `loss`, laid out as the weights are."""
        _, _, _, second, _, out, _, _, gated, _ = self.layers
        features, context = lists.features, lists.context
        scores, hidden, deeper, gates = self._forward(features, context)
        error = softmax_error(scores + lists.offset, lists.target) / len(lists)
        by_deeper = error.reshape(-1, 1) * out
        by_deeper *= deeper > 0
        by_hidden = by_deeper @ second.T
        by_hidden *= hidden > 0
        by_moment = np.ones(error.shape[1], np.float32) @ by_hidden.reshape(len(lists), -1, _FIRST)
        by_sum = (error[:, None] @ features)[:, 0]
        by_gates = (by_sum @ gated.T) * (gates > 0)
        parts = [
            *(features.reshape(len(hidden), -1).T @ by_hidden, context.T @ by_moment, by_moment.sum(axis=0)),
            *(hidden.T @ by_deeper, np.ones(len(hidden), np.float32) @ by_deeper, error.ravel() @ deeper),
            *(context.T @ by_gates, by_gates.sum(axis=0), gates.T @ by_sum, by_sum.sum(axis=0)),
        ]
        return np.concatenate([part.ravel() for part in parts])


def log_softmax(scores: Floats) -> Floats:
    shifted = scores - scores.max(axis=1, keepdims=True)
    logs: Floats = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    return logs


def loss(scores: Floats, target: Floats) -> Floats:
    """By moment: the cross-entropy of what was opened."""
    losses: Floats = -(target * log_softmax(scores)).sum(axis=1)
    return losses


def softmax_error(scores: Floats, target: Floats) -> Floats:
    """The slope of `loss` by each score. Chances too small to matter are zero, as denormals are slow."""
    logs = log_softmax(scores)
    error: Floats = np.exp(np.maximum(logs, -20)) * (logs > -20) * target.sum(axis=1, keepdims=True) - target
    return error


class Adam:
    """Kingma and Ba's optimiser, for a scorer's weights."""

    def __init__(self, scorer: Scorer) -> None:
        self._steps, self._mean, self._square = 0, np.zeros_like(scorer.weights), np.zeros_like(scorer.weights)

    def direction(self, gradient: Floats) -> Floats:
        """What to take from the weights, at a learning rate of one."""
        gradient = gradient + np.float32(1e-12)
        self._steps += 1
        self._mean += 0.1 * (gradient - self._mean)
        self._square += 0.01 * (gradient * gradient - self._square)
        unbiased = (1 - 0.99**self._steps) ** 0.5 / (1 - 0.9**self._steps)
        step: Floats = unbiased * self._mean / (np.sqrt(self._square) + 1e-4)
        return step
