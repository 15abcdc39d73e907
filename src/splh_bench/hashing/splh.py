"""Similarity-Preserving Linkage Hashing (Lin, Ji, Chen, Sun and Lin, IEEE TIP 2020).

Equation numbers are the paper's. Samples are rows here, so each equation is transposed:

    X (n, d) features    L (n, c) ±1 labels      B (n, k) ±1 codes    F = tanh(XW)
    W (d, k) projection  C (c, r) label map      U (k, r) code map    V (n, r) linkage space

The authors published no code. docs/reference/methods.md lists what the paper leaves open.
"""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from splh_bench.compiled import kernel
from splh_bench.hashing.base import OnlineHasher
from splh_bench.hashing.maths.algebra import fit_ridge, share_a_class, sign, sweep_bits
from splh_bench.hashing.parameters import Count, NonNegative, Positive

REFERENCE_BITS = 32
"""The code length at which `eta` is the step size as it stands."""


def update_codes(
    B: np.ndarray, LC: np.ndarray, U: np.ndarray, V: np.ndarray, F: np.ndarray
) -> np.ndarray:
    """Eq. 16: set each bit of B in turn, with the others held fixed."""
    return sweep_bits(B, (LC + V) @ U.T + F, (2 * U) @ U.T)


def update_map(
    inputs: np.ndarray, other_side: np.ndarray, V: np.ndarray, sigma: float
) -> np.ndarray:
    """Eq. 17 for C, from L and BU; Eq. 18 for U, from B and LC."""
    return fit_ridge(inputs, (other_side + V) / 2, sigma / 2)


def update_linkage(LC: np.ndarray, BU: np.ndarray) -> np.ndarray:
    """Eq. 19: V is the mean of the labels' and the codes' images in the linkage space."""
    return (LC + BU) / 2


def pair_gradient(F: np.ndarray, similar: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Eq. 26 up to the chain rule: half the derivative by F of Σ_{i≤j} weightᵢⱼ (fᵢ·fⱼ ∓ k)²."""
    residuals = F @ F.T.copy()  # the copy avoids BLAS's symmetric product, slow at this size
    _weigh_residuals(residuals, similar, weights, F.shape[1])
    return residuals @ F


@kernel
def _weigh_residuals(
    products: np.ndarray, similar: np.ndarray, weights: np.ndarray, k: int
) -> None:
    target = products.dtype.type(k)
    for i in range(len(products)):
        for j in range(len(products)):
            residual = products[i, j] - (target if similar[i, j] else -target)
            products[i, j] = weights[i, j] * residual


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


@dataclass(eq=False, kw_only=True)
class SPLH(OnlineHasher):
    """SPLH. The defaults of `rounds` and `eta` were chosen to match the paper's tables.

    Parameters
    ----------
    r : dimension of the linkage space.
    sigma : ridge on C and U.
    lambda1, lambda2 : weights of the linkage term and of the pair term.
    n_t : samples in a chunk.

    The paper leaves the rest open.

    rounds : how often the updates are repeated on each chunk. Algorithm 1 prints one round.
    eta : step size at 32 bits.
    length_power : at k bits, the step size is `eta` · (32/k) to this power.
    gradient : whether the gradient is the "mean" or the "sum" over a chunk's samples.
    linkage_start : "carried" keeps V from the round before, and starts B at sgn(F). "labels"
        starts V at LC, and B at sgn(VUᵀ).
    pairs : "all" counts each pair of two samples once. With "balanced", a sample's similar
        partners share a weight of 32/k, and so do its dissimilar ones. "sampled" draws one
        partner of each kind for each sample.
    similar_weight, dissimilar_weight : factors on the pairs of each kind.
    """

    r: Count = 100
    sigma: Positive = 0.1
    lambda1: NonNegative = 0.1
    lambda2: NonNegative = 0.01
    n_t: Count = 100
    rounds: Count = 10
    eta: Positive = 1.5
    length_power: NonNegative = 0.5
    gradient: Literal["mean", "sum"] = "mean"
    linkage_start: Literal["carried", "labels"] = "carried"
    pairs: Literal["all", "balanced", "sampled"] = "all"
    similar_weight: NonNegative = 1.0
    dissimilar_weight: NonNegative = 1.0

    learns_multi_hot: ClassVar[bool] = True

    def _start(self) -> None:
        super()._start()
        # float64 always: with more bits than classes only σ keeps Eq. 18 from being singular.
        self.C_ = np.empty((0, self.r))
        self.U_ = self.rng_.standard_normal((self.n_bits, self.r))
        if self.linkage_start == "carried":
            self.V_ = self.rng_.standard_normal((self.n_t, self.r))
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
        L, similar = 2.0 * y - 1, share_a_class(y, y)
        weights, step_size = self._pair_weights(similar), self._step_size(len(X))
        # A step XᵀG on W is the step XXᵀG on the scores XW, so W itself changes only once.
        scores = X @ self.W_
        gram = X @ X.T if self.rounds > 1 and len(X) < X.shape[1] else None
        steps = np.zeros_like(scores)
        for round_number in range(1, self.rounds + 1):
            F = np.tanh(scores)
            B = self._link(L, F)
            if self._is_reporting and round_number in (1, 2, self.rounds):
                terms = self._objective(L, F, B, similar, weights)
                self._report(**{name: {f"round {round_number}": terms[name]} for name in terms})
            by_pairs = pair_gradient(F, similar, weights)
            gradient = gradient_by_scores(F, B, by_pairs, float(self.lambda1), float(self.lambda2))
            step = step_size * gradient
            steps += step
            if round_number < self.rounds:
                scores -= X @ (X.T @ step) if gram is None else gram @ step
        self.W_ -= X.T @ steps  # Eq. 20

    def _link(self, L: np.ndarray, F: np.ndarray) -> np.ndarray:
        """Update B, C, U and V by Eqs. 16–19, in that order, and return B."""
        LC = L @ self.C_
        if self.linkage_start == "carried":
            V, B = self.V_[: len(L)], sign(F).astype(float)
        else:
            V, B = LC, sign(LC @ self.U_.T)
        B = update_codes(B, LC, self.U_, V, F)
        self.C_ = update_map(L, B @ self.U_, V, self.sigma)
        LC = L @ self.C_
        self.U_ = update_map(B, LC, V, self.sigma)
        V[:] = update_linkage(LC, B @ self.U_)
        return B

    def _objective(
        self, L: np.ndarray, F: np.ndarray, B: np.ndarray, similar: np.ndarray, weights: np.ndarray
    ) -> dict[str, float]:
        """Eq. 8 and its two terms, for each sample of the chunk, with V as Eq. 19 sets it."""
        LC, BU = L @ self.C_, B @ self.U_
        V, ridges = update_linkage(LC, BU), np.vdot(self.C_, self.C_) + np.vdot(self.U_, self.U_)
        misfit = sum(np.vdot(gap, gap) for gap in (LC - BU, LC - V, BU - V, F - B))
        linkage = self.lambda1 * (misfit + self.sigma * ridges) / len(F)
        residuals = F @ F.T - np.where(similar, self.n_bits, -self.n_bits)
        pairs = self.lambda2 * np.vdot(weights, residuals**2) / 2 / len(F)
        return {"objective": linkage + pairs, "linkage_term": linkage, "pair_term": pairs}

    def _pair_weights(self, similar: np.ndarray) -> np.ndarray:
        """Return the weight of each pair of the chunk's samples, as a symmetric matrix."""
        weights = np.zeros(similar.shape, dtype=self.dtype_)
        kinds = (similar, self.similar_weight), (~similar, self.dissimilar_weight)
        if self.pairs == "all":
            for partners, weight in kinds:
                weights += partners * self.dtype_.type(weight)
            np.fill_diagonal(weights, 0)
            return weights
        if self.pairs == "balanced":
            for partners, weight in kinds:
                n_partners = partners.sum(axis=1, keepdims=True).clip(min=1)
                weights += partners * (weight * REFERENCE_BITS / self.n_bits / n_partners)
        else:
            tickets = 1 + self.rng_.random(similar.shape)
            for partners, weight in kinds:
                rows = np.flatnonzero(partners.any(axis=1))
                weights[rows, (tickets * partners)[rows].argmax(axis=1)] = weight
        return weights + weights.T  # each of a pair's two samples may have chosen the other

    def _step_size(self, n_samples: int) -> float:
        size = float(self.eta) * (REFERENCE_BITS / self.n_bits) ** self.length_power
        return size / n_samples if self.gradient == "mean" else size
