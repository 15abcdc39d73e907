"""DLFH (Jiang and Li, "Discrete Latent Factor Model for Cross-Modal Hashing", IEEE TIP 2019)."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from splh_bench.baselines.learned_codes import padded
from splh_bench.baselines.likelihood_sweep import sweep
from splh_bench.hashing.cross_modal import CrossModalHasher
from splh_bench.hashing.learner import Views
from splh_bench.hashing.maths.algebra import share_a_class, solve_ridge
from splh_bench.hashing.parameters import Count, Positive


@dataclass(eq=False, kw_only=True)
class DLFH(CrossModalHasher):
    """An offline reference. Each view has codes of its own, which are set against the other's.

    Parameters
    ----------
    lam : scale of the inner products, over the code length.
    gamma : ridge on the hash functions.
    rounds : of one sweep for each view.
    """

    lam: Positive = 8.0
    gamma: Positive = 1e-6
    rounds: Count = 30

    offline: ClassVar[bool] = True
    own_codes: ClassVar[str] = "labels"

    def _start(self) -> None:
        self.chunks_: list[tuple[Views, np.ndarray]] = []

    def _update(self, views: Views, y: np.ndarray) -> None:
        self.chunks_.append(([X.copy() for X in views], y.copy()))

    def _finish(self) -> None:
        chunks, self.chunks_ = self.chunks_, []
        y = np.concatenate([padded(y, (len(y), len(self.classes_))) for _, y in chunks])
        B1, B2 = self._random_start(len(y))
        for _ in range(self.rounds):
            rows = self._draw_positions(len(y))
            similar, alpha = share_a_class(y, y[rows]), self.lam / self.n_bits
            B1 = sweep(B1, B2[rows], similar, alpha, at_zero=1.0)
            B2 = sweep(B2, B1[rows], similar, alpha, at_zero=1.0)
        self.codes_, self.W_ = [B1 > 0, B2 > 0], []
        for view, B in enumerate((B1, B2)):
            X = np.concatenate([views[view] for views, _ in chunks], dtype=float)
            self.W_.append(solve_ridge(X.T @ X, self.gamma, X.T @ B).astype(self.dtype_))

    def _stored_codes(self, view: int) -> np.ndarray:
        return self.codes_[view]

    def _random_start(self, n: int) -> np.ndarray:
        return self.rng_.choice([-1.0, 1.0], (2, n, self.n_bits))

    def _draw_positions(self, size: int) -> np.ndarray:
        return self.rng_.choice(size, min(self.n_bits, size), replace=False)
