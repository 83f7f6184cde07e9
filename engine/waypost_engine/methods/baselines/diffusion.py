"""MDHS, the hybrid of mass diffusion and heat spreading, and UPOD, which tunes it for each kind of learner."""

from collections.abc import Sequence

import numpy as np
from scipy.cluster.vq import kmeans, vq

from waypost_engine.arrays import Floats, Ints
from waypost_engine.methods.baselines.neighbours import incidence

MIXES = (0.0, 0.25, 0.5, 0.75, 1.0)
TUNING_LEARNERS = 200


class Diffusion:
    """W(i,j) = k_i^(l-1) k_j^(-l) sum_u a(u,i) a(u,j) / k_u. At l = 1 it is mass diffusion; at 0, heat spreading."""

    def __init__(self, histories: Sequence[Ints], resources: int) -> None:
        self._opened = incidence(histories, resources)
        self._learner_degrees = self._opened.sum(axis=1).clip(1)
        self.degrees: Floats = self._opened.sum(axis=0).clip(1)

    def scores(self, history: Ints, mix: float) -> Floats:
        source = np.zeros(len(self.degrees))
        source[history] = self.degrees[history] ** -mix
        return np.asarray((self._opened @ source / self._learner_degrees) @ self._opened * self.degrees ** (mix - 1))


class TunedDiffusion:
    """Chooses l by how well it ranks learners' latest openings: once (MDHS), or for each of some clusters (UPOD).

    Waypost keeps no demographic profile, so learners are clustered by how much they open and how popular it is.
    """

    def __init__(self, histories: Sequence[Ints], resources: int, clusters: int = 1) -> None:
        self._diffusion = Diffusion(histories, resources)
        tuning = [history for history in histories if len(history) > 1]
        tuning = tuning[:: len(tuning) // TUNING_LEARNERS + 1]
        self._centres, self.mixes = np.zeros((1, 2)), [MIXES[-1]]
        if not tuning:
            return
        profiles = np.array([self._profile(history) for history in tuning])
        self._centres = kmeans(profiles, min(clusters, len(tuning)), seed=0)[0]
        earlier = Diffusion([history[:-1] for history in histories], resources)
        gains = np.array([[_gain(earlier.scores(each[:-1], mix), each) for mix in MIXES] for each in tuning])
        members = vq(profiles, self._centres)[0]
        self.mixes = [MIXES[gains[members == cluster].sum(axis=0).argmax()] for cluster in range(len(self._centres))]

    def _profile(self, history: Ints) -> list[float]:
        return [np.log1p(len(history)), np.log(self._diffusion.degrees[history]).sum() / max(len(history), 1)]

    def scores(self, history: Ints) -> Floats:
        cluster = ((self._centres - self._profile(history)) ** 2).sum(axis=1).argmin()
        return self._diffusion.scores(history, self.mixes[cluster])


def _gain(scores: Floats, history: Ints) -> float:
    """The discounted gain of the history's last resource among those not opened before it."""
    scores[history[:-1]] = -np.inf
    return float(1 / np.log2(1 + (scores >= scores[history[-1]]).sum()))
