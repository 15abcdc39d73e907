"""Similarity-Preserving Linkage Hashing (Lin, Ji, Chen, Sun and Lin, IEEE TIP 2020).

Equation numbers are the paper's. Samples are rows here, so each equation is transposed:

    X (n, d) features    L (n, c) ±1 labels      B (n, k) ±1 codes    F = tanh(XW)
    W (d, k) projection  C (c, r) label map      U (k, r) code map    V (n, r) linkage space

B and V have a row for each sample, so each chunk starts them from its own labels, at V = LC and
B = sgn(LCUᵀ). The updates below have that V substituted, and nothing reads the V of Eq. 19.
`splh_literal` has Eqs. 16–19 for any V.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from splh_bench.compiled import kernel
from splh_bench.hashing.algebra import fit_ridge, share_a_class, sign, solve_ridge, sweep_bits
from splh_bench.hashing.base import OnlineHasher
from splh_bench.hashing.parameters import Count, NonNegative, Positive

REFERENCE_BITS = 32
"""The pair term's gradient grows with k. Scaled by 32/k, one η serves all lengths."""


def update_codes(L: np.ndarray, C: np.ndarray, U: np.ndarray, F: np.ndarray) -> np.ndarray:
    """Eq. 16: each bit of B in turn, the others held fixed."""
    from_labels = L @ (C @ U.T)
    return sweep_bits(sign(from_labels), 2 * from_labels + F, (2 * U) @ U.T)


def update_label_map(
    L: np.ndarray, B: np.ndarray, C: np.ndarray, U: np.ndarray, sigma: float
) -> np.ndarray:
    """Eq. 17: (2LᵀL + σI)⁻¹ Lᵀ(BU + V)."""
    if len(L) < L.shape[1]:  # more classes than samples
        return fit_ridge(L, (B @ U + L @ C) / 2, sigma / 2)
    LL = L.T @ L
    return solve_ridge(2 * LL, sigma, L.T @ B @ U + LL @ C)


def update_code_map(
    L: np.ndarray, B: np.ndarray, C: np.ndarray, new_C: np.ndarray, sigma: float
) -> np.ndarray:
    """Eq. 18: (2BᵀB + σI)⁻¹ Bᵀ(L·new_C + V)."""
    return solve_ridge((2 * B.T) @ B, sigma, B.T @ L) @ (new_C + C)


def pair_gradient(F: np.ndarray, similar: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Eq. 26 up to the chain rule: half the derivative by F of Σ weightsᵢⱼ (fᵢ·fⱼ ∓ k)²."""
    residuals = F @ F.T.copy()  # the copy avoids BLAS's symmetric product, slow at this size
    _weigh_residuals(residuals, similar, weights, F.shape[1])
    return residuals @ F


@kernel
def _weigh_residuals(
    products: np.ndarray, similar: np.ndarray, weights: np.ndarray, k: int
) -> None:
    """A pair counts for both of its samples, hence the two weights."""
    target = products.dtype.type(k)
    for i in range(len(products)):
        for j in range(len(products)):
            residual = products[i, j] - (target if similar[i, j] else -target)
            products[i, j] = (weights[i, j] + weights[j, i]) * residual


@kernel
def gradient_by_scores(
    F: np.ndarray, B: np.ndarray, by_pairs: np.ndarray, lambda1: float, lambda2: float
) -> np.ndarray:
    """Eqs. 24 and 25: half the derivative of Eq. 8 by XW. Xᵀ times this is the derivative by W."""
    gradient = np.empty_like(F)
    for i in range(len(F)):
        for j in range(F.shape[1]):
            f = F[i, j]
            gradient[i, j] = (lambda1 * (f - B[i, j]) + lambda2 * by_pairs[i, j]) * (1 - f * f)
    return gradient


@kernel
def _share_weights(
    similar: np.ndarray, for_similar: float, for_dissimilar: float, out: np.ndarray
) -> None:
    n = len(similar)
    for i in range(n):
        count = 0
        for j in range(n):
            count += similar[i, j]
        each_similar = out.dtype.type(for_similar / max(count, 1))
        each_dissimilar = out.dtype.type(for_dissimilar / max(n - count, 1))
        for j in range(n):
            out[i, j] = each_similar if similar[i, j] else each_dissimilar


@dataclass(eq=False, kw_only=True)
class SPLH(OnlineHasher):
    """SPLH, in a reading of the paper that was chosen to meet its Table VI.

    Parameters
    ----------
    r : dimension of the linkage space.
    sigma : ridge on C and U.
    lambda1, lambda2 : weights of the linkage term and of the pair term.
    n_t : samples in a chunk.
    eta : step size, on the gradient summed over a chunk.
    similar_weight, dissimilar_weight : what a sample's partners of each kind weigh together.
    """

    r: Count = 100
    sigma: Positive = 0.1
    lambda1: NonNegative = 0.1
    lambda2: NonNegative = 0.01
    n_t: Count = 100
    eta: Positive = 2.0
    similar_weight: NonNegative = 1.0
    dissimilar_weight: NonNegative = 1.0

    learns_multi_hot: ClassVar[bool] = True

    def _start(self) -> None:
        super()._start()
        # float64 always: with more bits than classes only σ keeps Eq. 18 from being singular.
        self.C_ = np.empty((0, self.r))
        self.U_ = self.rng_.standard_normal((self.n_bits, self.r))
        self.n_chunks_ = 0

    def _chunk_size(self) -> int:
        return self.n_t

    def _update(self, X: np.ndarray, y: np.ndarray) -> None:
        """Algorithm 1, whose first chunk only initialises."""
        if n_new := y.shape[1] - len(self.C_):
            self.C_ = np.vstack([self.C_, self.rng_.standard_normal((n_new, self.r))])
        self.n_chunks_ += 1
        if self.n_chunks_ == 1:
            return
        F = np.tanh(X @ self.W_)
        B = self._link(2.0 * y - 1, F)
        similar = share_a_class(y, y)
        by_pairs = pair_gradient(F, similar, self._pair_weights(similar))
        gradient = gradient_by_scores(F, B, by_pairs, float(self.lambda1), float(self.lambda2))
        self.W_ -= X.T @ (self._step_size() * gradient)  # Eq. 20

    def _link(self, L: np.ndarray, F: np.ndarray) -> np.ndarray:
        """Update B, C and U, once and in that order; return B."""
        C, U = self.C_, self.U_
        B = update_codes(L, C, U, F)
        self.C_ = update_label_map(L, B, C, U, self.sigma)
        self.U_ = update_code_map(L, B, C, self.C_, self.sigma)
        return B

    def _pair_weights(self, similar: np.ndarray) -> np.ndarray:
        """All pairs: the expectation of drawing one similar and one dissimilar partner."""
        weights = np.empty(similar.shape, dtype=self.dtype_)
        scale = REFERENCE_BITS / self.n_bits
        _share_weights(
            similar, scale * self.similar_weight, scale * self.dissimilar_weight, weights
        )
        return weights

    def _step_size(self) -> float:
        return float(self.eta)
