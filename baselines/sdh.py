"""Supervised Discrete Hashing (Shen, Shen, Liu and Shen, CVPR 2015), as an offline reference."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from splh_bench.hashing.anchors import gaussian_features
from splh_bench.hashing.linear_form import LinearForm
from splh_bench.hashing.maths.algebra import solve_ridge, sweep_bits
from splh_bench.hashing.offline import OfflineHasher
from splh_bench.hashing.parameters import Count, NonNegative, Positive

_ROUNDS, _SWEEPS = 5, 10


@dataclass(eq=False, kw_only=True)
class SDH(OfflineHasher):
    """Codes B from which a linear map G recovers the labels, and a kernel regression W onto B.

    Parameters
    ----------
    n_anchors, sigma : the features Φ are exp(−‖x − a‖² / 2σ²) on the first samples a, and a 1.
    lam, delta : λ and δ, the ridges on G and on W.
    nu : ν, how much B is drawn towards ΦW.
    """

    n_anchors: Count = 1000
    sigma: Positive = 0.4
    lam: Positive = 1.0
    delta: Positive = 0.01
    nu: NonNegative = 1e-5

    def _solve(self, X: np.ndarray, y: np.ndarray) -> None:
        self.anchors_ = X[: self.n_anchors].copy()
        start = self.rng_.choice([-1.0, 1.0], (len(X), self.n_bits))
        self.W_ = self._alternate(self._features(X), y.astype(float), start)[0]

    def _alternate(self, Phi: np.ndarray, L: np.ndarray, B: np.ndarray) -> tuple[np.ndarray, ...]:
        """Return W, G and B."""
        gram = (Phi.T @ Phi).astype(float)
        factor = cho_factor(gram + self.delta * np.eye(len(gram)))

        def fit(B: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            W = cho_solve(factor, Phi.T @ B.astype(Phi.dtype)).astype(Phi.dtype)
            return W, solve_ridge(B.T @ B, self.lam, B.T @ L)

        W, G = fit(B)
        for _ in range(_ROUNDS):
            Q, coupling = L @ G.T + self.nu * (Phi @ W), G @ G.T
            for _ in range(_SWEEPS):
                B, before = sweep_bits(B, Q, coupling), B
                if np.array_equal(B, before):
                    break
            W, G = fit(B)
        return W, G, B

    def _features(self, X: np.ndarray) -> np.ndarray:
        kernel = gaussian_features(X, self.anchors_, 2 * self.sigma**2)
        return np.hstack([kernel, np.ones((len(X), 1), dtype=X.dtype)])

    def _linear_form(self) -> LinearForm:
        kernel = self.anchors_, 2 * self.sigma**2
        return LinearForm(self.W_[:-1], self.W_[-1], gaussian_features, kernel)
