"""Fits the text network to a course, or says why not. Torch is imported only once there is work for it."""

import importlib.util
import logging

import numpy as np

from waypost_engine.application.text import corpus
from waypost_engine.application.text.model import TextModel
from waypost_engine.arrays import Bools, Packed
from waypost_engine.domain import Run
from waypost_engine.events import flatten, is_visit
from waypost_engine.methods.network.openings import Openings
from waypost_engine.methods.network.types import Settings

MAX_RESOURCES = 5_000
MAX_QUESTIONS = 20_000
MIN_RESOURCES = 20
MIN_EXAMPLES = 200
TRAINING_SHARE = 0.85
HELD_OUT_SHARE = 0.15

_log = logging.getLogger(__name__)


def available() -> bool:
    """Whether the `neural` extra is installed."""
    return importlib.util.find_spec("torch") is not None


def hold_out(openings: Openings, resources: int, seed: int) -> Bools:
    """Choose the opened resources to stop early on, evenly from the most opened to the least."""
    counts = np.bincount(openings.resource[openings.examples()], minlength=resources)
    by_use = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    stride = round(1 / HELD_OUT_SHARE)
    return np.isin(np.arange(resources), by_use[1 + seed % stride :: stride])


def _early_openings(run: Run) -> tuple[Openings, int]:
    """First openings up to a time that leaves the latest for the ranker to judge the network on."""
    _, owners, events = flatten(run.timelines, is_visit)
    pairs = owners.astype(np.int64) * len(run.domain) + events["resource"]
    firsts = np.unique(pairs, return_index=True)[1]
    times = events["time"][firsts]
    end = int(np.quantile(times, TRAINING_SHARE, method="lower")) if len(times) else 0
    early = firsts[times < end]
    return Openings(
        owners[early].astype(np.intp), events["resource"][early].astype(np.intp), events["time"][early]
    ), end


def why_no_network(run: Run) -> str | None:
    """The reason that `fit_text_model` gives this course no network, if there is one."""
    if not available():
        return "the neural extra is not installed"
    if not corpus.is_informative(run.domain):
        return "the titles and descriptions do not tell the resources apart"
    if len(run.domain) > MAX_RESOURCES:
        return f"the course has more than {MAX_RESOURCES:,} resources"
    openings, _ = _early_openings(run)
    if len(np.unique(openings.resource[openings.examples()])) < MIN_RESOURCES:
        return f"fewer than {MIN_RESOURCES} resources have been opened after others"
    if len(openings.among(~hold_out(openings, len(run.domain), 0)).examples()) < MIN_EXAMPLES:
        return f"there are fewer than {MIN_EXAMPLES} openings to learn from"
    return None


def fit_text_model(run: Run, settings: Settings | None = None) -> TextModel | None:
    """Train the network and encode every resource and question once. The same run gives the same model."""
    if reason := why_no_network(run):
        _log.info("no text network for %s: %s", run.domain.course, reason)
        return None
    from waypost_engine.application.text.embedding import embed
    from waypost_engine.methods.network.training import train

    domain, settings = run.domain, settings or Settings()
    questions = {corpus.fingerprint(text): text for text in corpus.questions(domain)[:MAX_QUESTIONS]}
    texts = embed(corpus.titles(domain), corpus.descriptions(domain), list(questions.values()))
    openings, end = _early_openings(run)
    fitted = train(texts, openings, hold_out(openings, len(domain), settings.seed), settings)
    head = {name: Packed.of(weights) for name, weights in fitted.head.items()}
    return TextModel(domain.ids, list(questions), Packed.of(fitted.vectors), head, end, fitted.history)
