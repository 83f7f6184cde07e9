"""The MLP that scores a resource for a learner (Eqs. 15 and 16).

It uses only what numpy and torch spell alike, so that training and serving run the same lines.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

RECENT = 8
"""How many of a learner's latest resources stand for the learner."""

HIDDEN = 16


def initial_weights(width: int, rng: np.random.Generator) -> dict[str, NDArray[np.float32]]:
    """Weights at which the score is plain similarity, so that early stopping can fall back on that."""
    drawn = {name: rng.normal(0, 0.5, (width, HIDDEN)) for name in ("latest", "candidate", "product")}
    given = {
        "overlap": rng.normal(0, 1, (2, HIDDEN)),
        "hidden_bias": np.zeros(HIDDEN),
        "output": np.zeros(HIDDEN),
        "direct": np.array([0.4, 0.8, 0.1, 0.1]),
        "bias": np.array([-0.15]),
    }
    return {name: value.astype(np.float32) for name, value in (drawn | given).items()}


def recency(recent: NDArray[np.intp]) -> NDArray[np.float32]:
    """Weights that halve with each step back and sum to 1. Rows run oldest first, padded in front with -1."""
    weights = (recent >= 0) * 0.5 ** np.arange(recent.shape[-1])[::-1]
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True), np.float32)


def logits(weights: Mapping[str, Any], recent: Any, shares: Any, candidates: Any, overlap: Any) -> Any:
    """Log-odds that each learner opens each candidate next, as [learners, candidates].

    Args:
        weights: As from `initial_weights`.
        recent: Vectors of the learners' latest resources, [learners, recent, width].
        shares: Their `recency`, [learners, recent].
        candidates: Vectors of the candidates, [learners, candidates, width].
        overlap: TF-IDF cosines of the two, [learners, recent, candidates].
    """
    latest, usual = recent[:, -1:], shares[:, None] @ recent
    latest_overlap, usual_overlap = overlap[:, -1], (shares[:, None] @ overlap)[:, 0]
    product = usual * candidates
    hidden = (
        latest @ weights["latest"]
        + candidates @ weights["candidate"]
        + 4 * product @ weights["product"]
        + latest_overlap[..., None] * weights["overlap"][0]
        + usual_overlap[..., None] * weights["overlap"][1]
        + weights["hidden_bias"]
    ).clip(min=0)
    likeness = (latest_overlap, usual_overlap, (latest * candidates).sum(-1), product.sum(-1))
    direct = sum(weights["direct"][i] * value for i, value in enumerate(likeness))
    # The factor lets these few weights, which must grow large, learn at the rate of the others.
    return hidden @ weights["output"] + 10 * (direct + weights["bias"])
