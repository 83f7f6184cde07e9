"""Train the default ranker that comes with Waypost: python -m benchmarks.ranking_default

It learns from the 13 OULAD runs that no benchmark scores (whole, as small classes, and spread into
sessions) and from simulated courses. Run it again after any change to the signals. It needs 9 GB.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from dataclasses import fields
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

EPOCHS, BATCH, RATE, DECAY, DROPOUT = 7, 64, 1.3e-3, 0.3, 0.05


def lists_of(run, count, random):
    moments = Moments(run)
    chosen = np.sort(random.choice(len(moments), min(count, len(moments)), replace=False))
    writer = ListWriter(len(chosen), random, WIDTH)
    for moment in moments.replay(chosen):
        writer.add(moment)
    return writer.lists


def examples(job):
    seed, source = job
    random = np.random.default_rng(seed)
    if source == "taught":
        return [lists_of(TaughtCourse(random).run(), 100, random)]
    if source == "library":
        return [lists_of(library(random), 250, random)]
    run = courses.load(source)
    small = [sample(run, int(between(random, 5, 150)), random.integers(2**31)) for _ in range(2)]
    spread = [in_sessions(sample(run, int(between(random, 10, 300)), random.integers(2**31)), random) for _ in range(2)]
    return [lists_of(run, 2000, random), *(lists_of(each, 220, random) for each in small + spread)]


def jobs():
    real = courses.unscored_oulad()
    return list(enumerate([*real, *["taught"] * 260, *["library"] * 28, *real, *["taught"] * 140]))


def gather(processes):
    with ProcessPoolExecutor(processes) as pool:
        parts = [lists for found in pool.map(examples, jobs()) for lists in found]
    return Lists(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(Lists)))


def train(lists):
    random = np.random.default_rng(0)
    scorer = Scorer.untrained(lists.features.shape[2], lists.context.shape[1], random)
    optimiser, order = Adam(scorer), np.concatenate([random.permutation(len(lists)) for _ in range(EPOCHS)])
    steps = len(order) // BATCH
    for step in range(steps):
        rate = RATE * min((step + 1) / 50, 1 - step / steps)
        batch = lists.take(order[step * BATCH : (step + 1) * BATCH])
        for inputs in (batch.features, batch.context[:, None]):
            kept = random.random((BATCH, 1, inputs.shape[2])) > DROPOUT
            inputs *= kept / np.float32(1 - DROPOUT)
        optimiser.step(batch, rate)
        scorer.weights *= np.float32(1 - DECAY * rate)
    return scorer


def write(scorer):
    reading = next(Moments(TaughtCourse(np.random.default_rng(0)).run()).replay(np.array([0]))).reading
    weights = Packed.of(scorer.weights.astype(np.float16))
    stored = model.DefaultWeights(reading.feature_names, reading.context_names, weights)
    Path(model.__file__).with_name(model.DEFAULT_FILE).write_bytes(msgspec.msgpack.encode(stored))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--processes", type=int, default=1, help="the result does not depend on it")
    write(train(gather(parser.parse_args().processes)))


if __name__ == "__main__":
    main()
