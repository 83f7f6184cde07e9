"""Enhanced DBSCAN: several (eps, min-points) pairs over a weighted Minkowski distance.

One pair finds groups of one density. Bhaskaran and Marappan (2021) run several, so that a tight
group and a loose one can both be found. Everything here works on a matrix of distances, which the
tuner reuses across subsamples; callers bound the number of points.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

NOISE = -1


class Pair(NamedTuple):
    """A density: at least `min_points` points, the centre included, within `eps`."""

    eps: float
    min_points: int


class Clustering(NamedTuple):
    """Each point's group (or NOISE), and whether it is a core point of that group."""

    labels: NDArray[np.int64]
    core: NDArray[np.bool_]


def distances(
    a: NDArray[np.float64], b: NDArray[np.float64], weights: NDArray[np.float64], q: float = 2.0
) -> NDArray[np.float64]:
    """Eq. 1, between every row of `a` and of `b`. The paper's "q sqrt" is read as a q-th root."""
    return _distances(np.ascontiguousarray(a), np.ascontiguousarray(b.T), weights, float(q))


@njit(cache=True)
def _distances(
    a: NDArray[np.float64], columns: NDArray[np.float64], weights: NDArray[np.float64], q: float
) -> NDArray[np.float64]:
    out = np.zeros((len(a), columns.shape[1]))
    for i in range(len(a)):
        row = out[i]
        for axis in range(len(weights)):
            weight, here, others = weights[axis], a[i, axis], columns[axis]
            if q == 2.0:  # A general power is some thirty times slower.
                for j in range(len(row)):
                    row[j] += weight * (here - others[j]) * (here - others[j])
            else:
                for j in range(len(row)):
                    row[j] += weight * abs(here - others[j]) ** q
        if q == 2.0:
            for j in range(len(row)):
                row[j] = np.sqrt(row[j])
        else:
            for j in range(len(row)):
                row[j] = row[j] ** (1.0 / q)
    return out


def enhanced_dbscan(
    distance: NDArray[np.float64], pairs: Iterable[Pair], mass: NDArray[np.int64] | None = None
) -> Clustering:
    """Run DBSCAN once per pair, densest first, on the points that are not yet placed.

    Of two pairs the one with the smaller eps counts as denser. A point stands for `mass` identical
    ones, and with a mass of 0 is ignored. With one pair this is plain DBSCAN.
    """
    count = len(distance)
    labels = np.full(count, NOISE, np.int64)
    core = np.zeros(count, np.bool_)
    free = np.ones(count, np.int64) if mass is None else mass.copy()
    for eps, min_points in sorted(pairs, key=lambda pair: (pair.eps, -pair.min_points)):
        _grow(distance, float(eps), int(min_points), free, labels, core)
    return Clustering(labels, core)


@njit(cache=True)
def _grow(
    distance: NDArray[np.float64],
    eps: float,
    min_points: int,
    free: NDArray[np.int64],
    labels: NDArray[np.int64],
    core: NDArray[np.bool_],
) -> None:
    """Add the density-connected groups to `labels`, in place. `free` is the mass not yet placed."""
    count, group = len(free), NOISE
    for i in range(count):
        group = max(group, labels[i])
        if free[i]:
            row, near = distance[i], 0
            for j in range(count):
                near += (row[j] <= eps) * free[j]
            core[i] = near >= min_points
    stack = np.empty(count, np.int64)
    for seed in range(count):
        if not (free[seed] and core[seed]):
            continue
        group += 1
        labels[seed], free[seed], stack[0], top = group, 0, seed, 1
        while top:
            top -= 1
            row = distance[stack[top]]
            for j in range(count):
                if (row[j] <= eps) & (free[j] > 0):
                    labels[j], free[j] = group, 0
                    if core[j]:
                        stack[top] = j
                        top += 1


@njit(cache=True)
def nearest_core(distance: NDArray[np.float64], labels: NDArray[np.int64], reach: float) -> NDArray[np.int64]:
    """Place each row with its nearest labelled column, or as NOISE if none lies within `reach`."""
    placed = np.full(len(distance), NOISE, np.int64)
    cores = np.flatnonzero(labels != NOISE)
    for i in range(len(distance)):
        best = reach
        for j in cores:
            if distance[i, j] < best:
                best, placed[i] = distance[i, j], labels[j]
    return placed
