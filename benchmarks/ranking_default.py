"""Train the default ranker that comes with Waypost: python -m benchmarks.ranking_default

It learns from the 13 OULAD runs that no benchmark scores (whole, as small classes, and spread into
sessions) and from simulated courses. Run it again after any change to the signals. It needs 7 GB of disk.
"""

import argparse
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import chain
from pathlib import Path

import msgspec
import numpy as np

from benchmarks import ranking_courses as courses
from benchmarks.ranking_simulation import TaughtCourse, between, in_sessions, library
from waypost_engine.application.ranking import model
from waypost_engine.application.ranking.moments import WIDTH, ListWriter, Moments
from waypost_engine.application.ranking.scorer import Adam, Lists, Scorer
from waypost_engine.arrays import Packed
from waypost_engine.evaluation.runs import sample

EPOCHS, BATCH, RATE, DECAY, DROPOUT = 5, 128, 3e-3, 0.1, 0.05


def lists_of(run, count, random):
    moments = Moments(run)
    chosen = np.sort(random.choice(len(moments), min(count, len(moments)), replace=False))
    writer = ListWriter(len(chosen), random, WIDTH)
    for moment in moments.replay(chosen):
        writer.add(moment)
    return replace(writer.lists, features=writer.lists.features.astype(np.float16))


def examples(job):
    seed, source = job
    random = np.random.default_rng(seed)
    if source == "taught":
        return [lists_of(TaughtCourse(random).run(), 100, random)]
    if source == "library":
        return [lists_of(library(random), 250, random)]
    run = courses.load(source)
    small = [sample(run, int(between(random, 5, 300)), random.integers(2**31)) for _ in range(8)]
    spread = [in_sessions(sample(run, int(between(random, 10, 300)), random.integers(2**31)), random) for _ in range(8)]
    return [lists_of(run, 13_000, random), *(lists_of(each, 220, random) for each in small + spread)]


def jobs():
    return list(enumerate([*courses.unscored_oulad(), *["taught"] * 1200, *["library"] * 72]))


def gather(processes, file):
    """The features are kept in the file, as joining them in memory would take twice the room."""
    rest = []
    with ProcessPoolExecutor(processes) as pool:
        for lists in chain.from_iterable(pool.map(examples, jobs())):
            lists.features.tofile(file)
            rest.append((lists.context, lists.offset, lists.target))
    features = np.memmap(file, np.float16, "r").reshape(-1, *lists.features.shape[1:])
    return Lists(features, *map(np.concatenate, zip(*rest, strict=True)))


def orthogonal(matrix):
    """The matrix with its singular values brought near one, by Newton-Schulz iteration."""
    if len(matrix) > matrix.shape[1]:
        return orthogonal(matrix.T).T
    matrix = matrix / (np.linalg.norm(matrix) + 1e-7)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (-4.775 * gram + 2.0315 * gram @ gram) @ matrix
    return matrix


class Muon:
    """Jordan et al.'s optimiser (2024). The signals are correlated, and Adam learns their differences slowly."""

    def __init__(self, scorer):
        self._scorer, self._adam, self._momentum = scorer, Adam(scorer), np.zeros_like(scorer.weights)

    def step(self, lists, rate):
        scorer = self._scorer
        gradient = scorer.gradient(lists)
        self._momentum += 0.05 * (gradient - self._momentum)
        ahead = scorer.with_weights(gradient + 0.95 * (self._momentum - gradient))
        step = scorer.with_weights(self._adam.direction(gradient))
        for layer, slope in zip(step.layers, ahead.layers, strict=True):
            if layer.ndim == 2:
                layer[:] = 0.2 * max(layer.shape) ** 0.5 * orthogonal(slope)
        scorer.weights -= rate * (step.weights + DECAY * scorer.weights)


def train(lists):
    random = np.random.default_rng(0)
    scorer = Scorer.untrained(lists.features.shape[2], lists.context.shape[1], random)
    optimiser, order = Muon(scorer), np.concatenate([random.permutation(len(lists)) for _ in range(EPOCHS)])
    steps = len(order) // BATCH
    for step in range(steps):
        batch = lists.take(order[step * BATCH : (step + 1) * BATCH])
        batch = replace(batch, features=np.asarray(batch.features, np.float32))
        for inputs in (batch.features, batch.context[:, None]):
            kept = random.random((BATCH, 1, inputs.shape[2])) > DROPOUT
            inputs *= kept / np.float32(1 - DROPOUT)
        optimiser.step(batch, RATE * min((step + 1) / 50, 1 - step / steps))
    return scorer


def write(scorer):
    reading = next(Moments(TaughtCourse(np.random.default_rng(0)).run()).replay(np.array([0]))).reading
    weights = Packed.of(scorer.weights.astype(np.float16))
    stored = model.DefaultWeights(reading.feature_names, reading.context_names, weights)
    Path(model.__file__).with_name(model.DEFAULT_FILE).write_bytes(msgspec.msgpack.encode(stored))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--processes", type=int, default=1, help="the result does not depend on it")
    with tempfile.TemporaryFile() as file:
        write(train(gather(parser.parse_args().processes, file)))


if __name__ == "__main__":
    main()
