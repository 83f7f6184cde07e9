"""Trains the network end to end, and stops it early on resources that it has never seen opened."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from waypost_engine.methods.network import head
from waypost_engine.methods.network.encoder import Encoder
from waypost_engine.methods.network.openings import Batch, Openings
from waypost_engine.methods.network.types import Epoch, Fitted, History, Settings, Texts

VALIDATION_EXAMPLES = 2000


class Network(nn.Module):
    """The encoder under the MLP. A batch encodes each of its resources once."""

    def __init__(self, texts: Texts, settings: Settings, rng: np.random.Generator) -> None:
        super().__init__()
        self.texts, self.lexical = texts, settings.lexical
        self.encoder = Encoder(torch.from_numpy(texts.embeddings), settings)
        weights = head.initial_weights(settings.width, rng)
        weights["overlap"] *= settings.lexical
        weights["direct"][:2] *= settings.lexical
        self.head = nn.ParameterDict({name: torch.from_numpy(value) for name, value in weights.items()})

    def tensor(self, array: NDArray[np.generic]) -> Tensor:
        """The array on the network's device."""
        return torch.as_tensor(array, device=self.encoder.embeddings.device)

    def forward(self, batch: Batch) -> Tensor:
        recent = batch.recent.clip(0)
        used, places = np.unique(np.column_stack([recent, batch.candidates]), return_inverse=True)
        vectors = nn.functional.embedding(
            self.tensor(places.reshape(len(recent), -1)), self.encoder(self.tensor(self.texts.tokens[used]))
        )
        overlap = self.texts.similarity[recent[:, :, None], batch.candidates[:, None]] * self.lexical
        scores: Tensor = head.logits(
            dict(self.head.items()),
            vectors[:, : head.RECENT],
            self.tensor(head.recency(batch.recent)),
            vectors[:, head.RECENT :],
            self.tensor(overlap),
        )
        return scores


def _judge(network: Network, batch: Batch) -> tuple[Tensor, NDArray[np.int64]]:
    """The loss (Eq. 17) and the confusion matrix.

    Softmax cross-entropy orders one learner's candidates; balanced binary cross-entropy makes each score's
    sigmoid a value in [0, 1] that means the same for every learner.
    """
    scores, counted = network(batch), network.tensor(batch.counted)
    opened, others = scores[:, 0], scores[:, 1:][counted[:, 1:]]
    ordering = (scores.masked_fill(~counted, -torch.inf).logsumexp(1) - opened).mean()
    softplus = nn.functional.softplus
    balanced = (softplus(-opened).mean() + softplus(others).sum() / max(len(others), 1)) / 2
    confusion = [[int((side <= 0).sum()), int((side > 0).sum())] for side in (others, opened)]
    return ordering + balanced, np.array(confusion)


def _accuracy(confusion: NDArray[np.int64]) -> float:
    return float((confusion.diagonal() / confusion.sum(axis=1).clip(1)).mean())


def train(texts: Texts, openings: Openings, held_out: NDArray[np.bool_], settings: Settings) -> Fitted:
    """Fit the network as if the `held_out` resources did not exist, and keep the epoch that places them best."""
    # oneDNN keeps a compiled kernel for every shape of batch, which here costs over a gigabyte and saves no time.
    torch.backends.mkldnn.enabled = False  # type: ignore[assignment]
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    with torch.random.fork_rng(devices=[device] if device.type == "cuda" else []):
        torch.manual_seed(settings.seed)
        rng = np.random.default_rng(settings.seed)
        network = Network(texts, settings, rng).to(device)
        history = _descend(network, openings, held_out, settings, rng)
    with torch.no_grad():
        vectors = torch.cat([network.encoder(rows) for rows in torch.split(network.tensor(texts.tokens), 1024)])
    weights = {name: value.detach().cpu().numpy() for name, value in network.head.items()}
    return Fitted(vectors.cpu().numpy(), weights, history)


def _descend(
    network: Network, openings: Openings, held_out: NDArray[np.bool_], settings: Settings, rng: np.random.Generator
) -> History:
    """Run the epochs, and leave the network at the best one, ready to evaluate."""
    seen = openings.among(~held_out)
    batches = seen.batches(settings.batch, settings.negatives, rng)
    cold = rng.permutation(openings.examples(held_out))[:VALIDATION_EXAMPLES]
    validation = openings.batch(cold, rng.choice(np.flatnonzero(held_out), (len(cold), settings.negatives)))
    optimiser = torch.optim.AdamW(
        [
            {"params": network.encoder.parameters(), "lr": settings.encoder_rate},
            {"params": network.head.parameters(), "lr": settings.head_rate},
        ]
    )
    epochs: list[Epoch] = []
    best, best_state, best_confusion = 0, {}, np.zeros((2, 2), np.int64)
    for epoch in range(settings.epochs + 1):
        network.train()
        losses, confusion = [], np.zeros((2, 2), np.int64)
        for _ in range(settings.steps_per_epoch if epoch else 1):
            loss, counts = _judge(network, next(batches))
            losses.append(loss.item())
            confusion += counts
            if epoch:
                optimiser.zero_grad()
                torch.autograd.backward(loss)
                optimiser.step()
        network.eval()
        with torch.no_grad():
            loss, counts = _judge(network, validation)
        epochs.append(Epoch(float(np.mean(losses)), _accuracy(confusion), loss.item(), _accuracy(counts)))
        if not epoch or loss.item() < epochs[best].validation_loss:
            best, best_confusion = epoch, counts
            best_state = {name: value.clone() for name, value in network.state_dict().items()}
        elif epoch - best >= settings.patience:
            break
    network.load_state_dict(best_state)
    return History(epochs, best, best_confusion.tolist())
