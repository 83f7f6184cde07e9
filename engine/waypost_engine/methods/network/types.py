"""What goes into the network's training and what comes out, free of torch."""

from dataclasses import dataclass
from typing import Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

Branches = Literal["fusion", "cnn", "bilstm"]


@dataclass(frozen=True)
class Settings:
    """The network's size and schedule. Work is bounded by counts, not by the clock, so that a seed repeats."""

    branches: Branches = "fusion"
    lexical: bool = True
    """Whether the MLP also sees the TF-IDF similarity of the candidate to the learner's resources."""
    width: int = 48
    kernels: tuple[int, ...] = (1, 2, 3)
    dropout: float = 0.5
    words_kept: int = 32
    """Each training step reads a random subset of a longer text's words, or it would learn texts by heart."""
    encoder_rate: float = 0.003
    head_rate: float = 0.02
    epochs: int = 40
    patience: int = 6
    steps_per_epoch: int = 4
    batch: int = 512
    negatives: int = 48
    seed: int = 0


@dataclass(frozen=True)
class Texts:
    """The texts to encode: resources first, then any others, such as questions."""

    tokens: NDArray[np.int64]
    """One row of word numbers a text, padded with 0."""
    embeddings: NDArray[np.float32]
    """One row a word number (Eq. 1)."""
    similarity: NDArray[np.float32]
    """TF-IDF cosines, resource by resource."""


class Epoch(msgspec.Struct, frozen=True):
    """One point of the training curves (the paper's Fig. 4). Accuracy is the mean over the two classes."""

    train_loss: float
    train_accuracy: float
    validation_loss: float
    validation_accuracy: float


class History(msgspec.Struct, frozen=True):
    """How training went. The first epoch is the untrained network."""

    epochs: list[Epoch]
    best: int
    confusion: list[list[int]]
    """At the best epoch, on held-out resources: [not opened, opened] by [predicted not, predicted] (Fig. 8)."""


@dataclass(frozen=True)
class Fitted:
    """A trained network, reduced to what serving needs."""

    vectors: NDArray[np.float32]
    head: dict[str, NDArray[np.float32]]
    history: History
