"""The text encoder: two readings of a text, and their fusion by attention (Eqs. 1 to 14)."""

import torch
from torch import Tensor, nn

from waypost_engine.methods.network.types import Settings


def _mean(rows: Tensor, present: Tensor) -> Tensor:
    return (rows * present[..., None]).sum(1) / present.sum(1, keepdim=True)


def fuse(spatial: Tensor, temporal: Tensor, present: Tensor) -> Tensor:
    """Multi-scale attention fusion of F, [texts, kernels, width], and T, [texts, words, width].

    The paper does not say how the two gated matrices become one vector; each is averaged over its rows.
    """
    matching = spatial @ temporal.mT  # Eq. 11: F T', whose transpose is T F'
    over_words = matching.masked_fill(~present[:, None], -torch.inf).softmax(-1)
    over_kernels = matching.mT.softmax(-1)
    first = (over_words @ temporal) * spatial  # Eqs. 12 and 13
    second = (over_kernels @ spatial) * temporal
    return torch.cat([first.mean(1), _mean(second, present)], -1)  # Eq. 14


class Encoder(nn.Module):
    """Turns rows of word numbers into unit vectors. Padding has no effect on a text's vector."""

    embeddings: Tensor

    def __init__(self, embeddings: Tensor, settings: Settings) -> None:
        super().__init__()
        size, width = embeddings.shape[1], settings.width
        self.branches, self.words_kept = settings.branches, settings.words_kept
        self.register_buffer("embeddings", embeddings, persistent=False)
        self.convolutions = nn.ModuleList(nn.Conv1d(size, width, k, padding=k - 1) for k in settings.kernels)
        self.connected = nn.Linear(width, width)
        self.forwards = nn.LSTM(size, width // 2, batch_first=True)
        self.backwards = nn.LSTM(size, width // 2, batch_first=True)
        self.dropout = nn.Dropout(settings.dropout)
        features = {"fusion": 2, "cnn": len(settings.kernels), "bilstm": 1}[self.branches] * width
        self.output = nn.Linear(features, width, bias=False)

    def spatial(self, embedded: Tensor, present: Tensor) -> Tensor:
        """F: each width of convolution, max pooled (Eq. 2), through the ReLU layer (Eq. 3)."""
        maps = [layer(embedded.mT)[..., : present.shape[1]] for layer in self.convolutions]
        pooled = [each.masked_fill(~present[:, None], -torch.inf).max(-1).values for each in maps]
        return torch.relu(self.connected(torch.stack(pooled, 1)))

    def temporal(self, embedded: Tensor, present: Tensor) -> Tensor:
        """T: the states of both directions at each word (Eqs. 4 to 10).

        Each text is reversed within its own length, which is much faster on a CPU than packed sequences.
        """
        mirror = present.sum(1, keepdim=True) - 1 - torch.arange(present.shape[1], device=present.device)
        mirror = mirror.remainder(present.shape[1])[..., None]
        backwards = self.backwards(embedded.take_along_dim(mirror, 1))[0]
        return torch.cat([self.forwards(embedded)[0], backwards.take_along_dim(mirror, 1)], -1)

    def forward(self, tokens: Tensor) -> Tensor:
        if self.training and tokens.shape[1] > self.words_kept:
            lots = torch.rand(tokens.shape, device=tokens.device) + (tokens == 0)
            tokens = tokens.gather(1, lots.topk(self.words_kept, largest=False).indices.sort().values)
        present = tokens > 0
        present[:, 0] = True  # A text with no words reads as one blank.
        embedded = self.embeddings[tokens]
        if self.branches == "cnn":
            features = self.spatial(embedded, present).flatten(1)
        elif self.branches == "bilstm":
            features = _mean(self.temporal(embedded, present), present)
        else:
            features = fuse(self.spatial(embedded, present), self.temporal(embedded, present), present)
        return nn.functional.normalize(self.output(self.dropout(features)), dim=-1)
