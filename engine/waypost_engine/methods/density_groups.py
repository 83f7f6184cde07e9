"""Groups in a cloud of points: enhanced DBSCAN, with its pairs and weights tuned by MASO.

Each point has a mass, so a class of any size can be a few hundred cells of a grid, and the time
taken does not grow with it. Real classes are a continuum, on which DBSCAN alone leaves most points
as noise. So the dense cores decide the groups, and every point within reach joins the nearest.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from waypost_engine.methods import maso
from waypost_engine.methods.dbscan import NOISE, Pair, distances, enhanced_dbscan, nearest_core

Labels = NDArray[np.int64]
Matrix = NDArray[np.float64]

PAIRS = 3
MIN_POINTS = 0.015, 0.15
"""The range of min-points, as shares of the mass."""
FEWEST, MOST = 3, 8
SMALLEST_SHARE, LARGEST_SHARE, UNPLACED_SHARE = 0.04, 0.55, 0.05
REACH = 0.7
"""A point further than this from every core point, on axes from 0 to 1, is an outlier."""
BLUR = 0.15
"""The silhouette sees no two learners as closer than this, or it would reward splitting hairs between cells."""
BUDGET, MEMBERS = 2_000, 16
SUBSAMPLES, KEPT = 3, 0.85
AGREEMENT, CONTINUITY = 0.1, 0.15
"""What agreement across subsamples, and with the last groups, count for beside the silhouette."""


class Groups(NamedTuple):
    """A tuned clustering."""

    cores: Labels  # each point's group if it is a core point, or else NOISE
    weights: NDArray[np.float64]
    setting: maso.Position  # from which a later search can start
    stability: float  # the mean adjusted Rand index against searches on subsamples

    def place(self, points: Matrix, known: Matrix) -> Labels:
        """Put `points` with the nearest core point among `known`, the points that were clustered."""
        return nearest_core(distances(points, known, self.weights), self.cores, REACH)


def find_groups(
    points: Matrix,
    mass: Labels,
    *,
    smallest: int,
    last_labels: Labels | None = None,
    start: Sequence[maso.Position] = (),
    seed: int = 0,
) -> Groups:
    """Search for the best groups of at least `smallest`, preferring those that resemble `last_labels`."""
    search = _Search(points, mass, smallest, last_labels, seed)
    setting = search.run(BUDGET, start)
    labels = search.labels(setting)
    agreements = []
    for sample in search.subsamples:
        again = _Search(points, sample, round(smallest * KEPT), None, seed + 1)
        agreements.append(adjusted_rand(labels, again.labels(again.run(BUDGET // 5, [setting])), mass))
    weights, pairs = search.decode(setting)
    cores = search.cores(distances(points, points, weights), pairs, mass)
    return Groups(cores, weights, setting, float(np.mean(agreements)))


def plain_groups(points: Matrix, mass: Labels, *, smallest: int) -> Groups:
    """One untuned pair from the middle of the range, and equal weights: the baseline without MASO."""
    search = _Search(points, mass, smallest, None, 0)
    setting = np.full(2 * PAIRS + points.shape[1], 0.5)
    weights, pairs = search.decode(setting)
    return Groups(search.cores(search.distance, pairs[:1], mass), weights, setting, stability=0.0)


class _Search:
    """The fitness that MASO minimises, over positions that encode the pairs and then the weights."""

    def __init__(self, points: Matrix, mass: Labels, smallest: int, last_labels: Labels | None, seed: int) -> None:
        self.points, self.mass, self.last_labels, self.seed = points, mass, last_labels, seed
        self.total = int(mass.sum())
        self.smallest = max(smallest, SMALLEST_SHARE * self.total)
        self.distance = distances(points, points, np.ones(points.shape[1]))
        self._blurred = np.hypot(self.distance, BLUR)
        self.subsamples = np.random.default_rng(seed).binomial(mass, KEPT, (SUBSAMPLES, len(mass)))
        order = np.argsort(self.distance, axis=1, kind="stable")
        self._nearest = np.take_along_axis(self.distance, order, axis=1)
        self._within = np.cumsum(mass[order], axis=1)
        self._radii: dict[int, tuple[Matrix, Labels]] = {}

    def run(self, budget: int, start: Sequence[maso.Position]) -> maso.Position:
        size = 2 * PAIRS + self.points.shape[1]
        return maso.minimise(self.fitness, size, budget=budget, members=MEMBERS, start=start, seed=self.seed).position

    def decode(self, position: maso.Position) -> tuple[NDArray[np.float64], list[Pair]]:
        """Weights lie within a factor of four of each other, and eps is a quantile of neighbour distances."""
        weights = 4.0 ** position[2 * PAIRS :]
        low, high = MIN_POINTS
        pairs = []
        for size, quantile in position[: 2 * PAIRS].reshape(PAIRS, 2).tolist():
            min_points = max(3, round(self.total * low * (high / low) ** size))
            pairs.append(Pair(self._radius(min_points, 0.02 + 0.9 * quantile**2), min_points))
        return weights * (len(weights) / weights.sum()), pairs

    def _radius(self, min_points: int, quantile: float) -> float:
        if min_points not in self._radii:
            reached = (self._within >= min(min_points, self.total)).argmax(axis=1)
            radii = self._nearest[np.arange(len(reached)), reached]
            order = np.argsort(radii, kind="stable")
            self._radii[min_points] = radii[order], np.cumsum(self.mass[order])
        radii, covered = self._radii[min_points]
        return float(radii[covered.searchsorted(quantile * self.total)]) + 1e-9

    def cores(self, distance: Matrix, pairs: list[Pair], mass: Labels, share: float = 1.0) -> Labels:
        """Cluster `share` of the mass, and release the groups that are too small."""
        labels, core = enhanced_dbscan(distance, [Pair(eps, round(count * share)) for eps, count in pairs], mass)
        sizes = np.bincount(labels + 1, mass)[labels + 1]
        return np.where(core & (sizes >= self.smallest * share), labels, NOISE)

    def labels(self, position: maso.Position) -> Labels:
        weights, pairs = self.decode(position)
        distance = distances(self.points, self.points, weights)
        return nearest_core(distance, self.cores(distance, pairs, self.mass), REACH)

    def fitness(self, position: maso.Position) -> float:
        """Low for well-separated groups that survive subsampling. Any breach of the limits is worse than none."""
        weights, pairs = self.decode(position)
        distance = distances(self.points, self.points, weights)
        labels = nearest_core(distance, self.cores(distance, pairs, self.mass), REACH)
        unplaced, *shares = (np.bincount(labels + 1, self.mass, 2) / max(self.total, 1)).tolist()
        count = sum(share > 0 for share in shares)
        breach = 0.2 * max(FEWEST - count, count - MOST, 0)
        breach += max(max(shares) - LARGEST_SHARE, 0) + max(unplaced - UNPLACED_SHARE, 0)
        if breach:
            return float(2.5 + 4 * breach)
        # The silhouette is unweighted, or the best weights would simply switch an axis off.
        cost = 1.001 - silhouette(self._blurred, labels, self.mass)
        for sample in self.subsamples:
            again = nearest_core(distance, self.cores(distance, pairs, sample, KEPT), REACH)
            cost += AGREEMENT / SUBSAMPLES * (1 - adjusted_rand(labels, again, self.mass))
        if self.last_labels is not None:
            cost += CONTINUITY * (1 - adjusted_rand(labels, self.last_labels, self.mass))
        return cost


@njit(cache=True)
def adjusted_rand(a: Labels, b: Labels, mass: Labels) -> float:
    """The adjusted Rand index of two labellings of points with a mass. Outliers count as one more group."""
    table = np.zeros((a.max() + 2, b.max() + 2))
    for i in range(len(a)):
        table[a[i] + 1, b[i] + 1] += mass[i]
    total = both = in_a = in_b = 0.0
    for row in table:
        total, in_a = total + row.sum(), in_a + row.sum() * (row.sum() - 1)
        for cell in row:
            both += cell * (cell - 1)
    for j in range(table.shape[1]):
        in_b += table[:, j].sum() * (table[:, j].sum() - 1)
    chance, most = in_a * in_b / max(total * (total - 1), 1.0), (in_a + in_b) / 2
    return (both - chance) / (most - chance) if most > chance else 1.0


@njit(cache=True)
def silhouette(distance: Matrix, labels: Labels, mass: Labels) -> float:
    """The mean silhouette of distinct points with a mass, with 0 for an outlier. It needs two groups or more."""
    sums, sizes = np.zeros((labels.max() + 1, len(labels))), np.zeros(labels.max() + 1)
    for j in range(len(labels)):
        if labels[j] != NOISE:
            sizes[labels[j]] += mass[j]
            row, to_group, weight = distance[j], sums[labels[j]], float(mass[j])
            for i in range(len(labels)):
                to_group[i] += weight * row[i]
    total = 0.0
    for i in range(len(labels)):
        own, other = labels[i], np.inf
        if own == NOISE or sizes[own] < 2:
            continue
        for group in range(len(sizes)):
            if group != own and sizes[group]:
                other = min(other, sums[group, i] / sizes[group])
        inside = (sums[own, i] - distance[i, i]) / (sizes[own] - 1)
        total += mass[i] * (other - inside) / max(other, inside)
    return float(total / mass.sum())
