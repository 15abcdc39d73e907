"""LEMON (Wang, Luo and Xu, "Label Embedding Online Hashing for Cross-Modal Retrieval", 2020).

The labels are embedded in a real space V, which a rotation R brings near the codes. G is L with
unit rows, so that k(2GGᵀ − 1) is the similarity that inner products of codes are to have.
"""

from dataclasses import dataclass

import numpy as np

from splh_bench.baselines.learned_codes import LearnedCodes, polar_factor, whitened
from splh_bench.hashing.learner import Views
from splh_bench.hashing.maths.algebra import solve_ridge, unit_rows_of
from splh_bench.hashing.maths.rotation import random_rotation
from splh_bench.hashing.parameters import Count, NonNegative, Positive


@dataclass(eq=False, kw_only=True)
class LEMON(LearnedCodes):
    """The codes come from the labels alone, and each view is then regressed onto them.

    Parameters
    ----------
    alpha, beta : weights of the similarity term and of the label term.
    gamma, xi : ridges on the map from V to the labels, and on the hash functions.
    rounds : of the updates on each chunk.
    """

    alpha: NonNegative = 1e4
    beta: NonNegative = 1e4
    gamma: Positive = 0.1
    xi: Positive = 1.0
    rounds: Count = 5

    def _update(self, views: Views, y: np.ndarray) -> None:
        L = y.astype(float)
        G = unit_rows_of(L)
        B, V, R = self._random_start(len(L))
        for _ in range(self.rounds):
            P = solve_ridge(self._total("VtV", V.T @ V), self.gamma, self._total("VtL", V.T @ L))
            V = whitened(B @ R.T + self.beta * L @ P.T + self.alpha * self._similarity(G, B, "B"))
            R = polar_factor(self._total("VtB", V.T @ B))
            B = np.sign(V @ R + self.alpha * self._similarity(G, V, "V"))
        self._keep(VtV=V.T @ V, VtL=V.T @ L, VtB=V.T @ B, GtB=G.T @ B, GtV=G.T @ V)
        self._keep(sum_B=B.sum(axis=0), sum_V=V.sum(axis=0))
        self._store(views, B)

    def _finish(self) -> None:
        self._fit_views(self.xi)

    def _random_start(self, n: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        V = self.rng_.standard_normal((n, self.n_bits))
        return self._random_codes(n), V, random_rotation(self.n_bits, self.rng_)

    def _similarity(self, G: np.ndarray, A: np.ndarray, name: str) -> np.ndarray:
        """Return k(2G{GᵀA} − 1{1ᵀA}): the similarity to all samples so far, times their A."""
        by_class = self._total(f"Gt{name}", G.T @ A)
        return self.n_bits * (2 * G @ by_class - self._total(f"sum_{name}", A.sum(axis=0)))
