import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from waypost_engine.methods.network import head
from waypost_engine.methods.network.openings import Openings
from waypost_engine.methods.network.types import Settings, Texts


@pytest.fixture(scope="module")
def torch():
    return pytest.importorskip("torch", reason="needs the neural extra")


def encoder_of(torch, **settings):
    from waypost_engine.methods.network.encoder import Encoder

    torch.manual_seed(0)
    embeddings = torch.randn(10, 6)
    embeddings[0] = 0
    return Encoder(embeddings, Settings(width=8, **settings)).eval()


def test_fusion_follows_equations_11_to_14(torch):
    from scipy.special import softmax

    from waypost_engine.methods.network.encoder import fuse

    rng = np.random.default_rng(0)
    f, t = rng.normal(size=(3, 4)), rng.normal(size=(5, 4))
    first, second = softmax(f @ t.T, axis=1) @ t * f, softmax(t @ f.T, axis=1) @ f * t
    fused = fuse(torch.tensor(f[None]), torch.tensor(t[None]), torch.ones(1, 5, dtype=bool))
    assert fused[0].numpy() == pytest.approx(np.concatenate([first.mean(0), second.mean(0)]))


def test_the_two_lstms_equal_torchs_bidirectional_one(torch):
    encoder = encoder_of(torch)
    reference = torch.nn.LSTM(6, 4, batch_first=True, bidirectional=True)
    backwards = {f"{name}_reverse": value for name, value in encoder.backwards.state_dict().items()}
    reference.load_state_dict(encoder.forwards.state_dict() | backwards)
    tokens = torch.tensor([[3, 1, 4, 0, 0]])
    embedded = encoder.embeddings[tokens]
    assert torch.allclose(encoder.temporal(embedded, tokens > 0)[:, :3], reference(embedded[:, :3])[0], atol=1e-6)


@pytest.mark.parametrize("branches", ["fusion", "cnn", "bilstm"])
def test_word_order_matters_and_padding_does_not(torch, branches):
    encoder = encoder_of(torch, branches=branches)
    padded, turned, blank = encoder(torch.tensor([[3, 1, 4, 0, 0], [4, 1, 3, 0, 0], [0] * 5]))
    assert torch.allclose(padded, encoder(torch.tensor([[3, 1, 4]]))[0], atol=1e-6)
    assert not torch.allclose(padded, turned, atol=1e-4)
    assert blank.isfinite().all()


@pytest.mark.parametrize("lexical", [True, False])
def test_training_stops_early_and_serving_scores_as_the_best_epoch_did(torch, lexical):
    from waypost_engine.methods.network.training import train

    rng = np.random.default_rng(0)
    embeddings = rng.normal(size=(50, 6)).astype(np.float32)
    texts = Texts(rng.integers(1, 50, (30, 5)), embeddings, rng.random((30, 30), np.float32))
    noise = np.concatenate([rng.permutation(30)[:8] for _ in range(40)])
    openings = Openings(np.repeat(np.arange(40), 8), noise, np.arange(320))
    held_out, before = np.arange(30) < 6, torch.get_rng_state()
    fitted = train(texts, openings, held_out, Settings(width=8, patience=2, lexical=lexical))
    losses = [epoch.validation_loss for epoch in fitted.history.epochs]
    assert fitted.history.best == np.argmin(losses) == len(losses) - 3
    batch = openings.batch(rows := openings.examples(held_out), np.zeros((len(rows), 0), np.intp))
    recent, opened = batch.recent.clip(0), batch.candidates
    overlap = texts.similarity[recent[:, :, None], opened[:, None]]
    served = head.logits(
        fitted.head, fitted.vectors[recent], head.recency(batch.recent), fitted.vectors[opened], overlap
    )
    assert fitted.history.confusion[1] == [(served <= 0).sum(), (served > 0).sum()]
    assert torch.equal(before, torch.get_rng_state())


@given(st.dictionaries(st.tuples(st.integers(0, 2), st.integers(0, 11)), st.integers(0, 9), min_size=1))
def test_an_example_knows_only_earlier_moments(times):
    openings = Openings(*np.array([(*pair, time) for pair, time in times.items()]).T)
    rows = openings.examples()
    batch = openings.batch(rows, np.tile(np.arange(12), (len(rows), 1)))
    assert len(rows) == sum(any(a == b and u < t for (b, _), u in times.items()) for (a, _), t in times.items())
    for row, recent, counted in zip(rows, batch.recent, batch.counted, strict=True):
        own = sorted(
            (time, resource) for (learner, resource), time in times.items() if learner == openings.learner[row]
        )
        assert recent[recent >= 0].tolist() == [r for time, r in own if time < openings.time[row]][-head.RECENT :]
        assert set(np.flatnonzero(~counted[1:])) == {r for time, r in own if time <= openings.time[row]}
