"""Supervised Online Hashing via Similarity Distribution Learning (Lin et al., arXiv 1905.13382).

In a chunk, P is a distribution over pairs from the labels, and Q = T/ΣT one from the relaxed codes
H = tanh(XW). Both are symmetric, so only the blocks on and above the diagonal are computed.
"""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from splh_bench.compiled import kernel
from splh_bench.hashing.base import OnlineHasher
from splh_bench.hashing.linear_form import LinearForm
from splh_bench.hashing.maths.algebra import moved
from splh_bench.hashing.parameters import Auto, Count, NonNegative, Positive

_BLOCK, _MAX_STEPS = 64, 1000
# About those of MNIST's pixels over 255: the samples' distance from their mean, and its length.
_SPREAD, _MEAN_LENGTH = 7.0, 6.0


@kernel
def _to_kernel(products: np.ndarray, squares: np.ndarray, rates: np.ndarray) -> None:
    """Turn hᵢ·hⱼ into Tᵢⱼ = 1/(1 + rateᵢⱼ‖hᵢ − hⱼ‖²)."""
    one = products.dtype.type(1)
    for i in range(len(products)):
        row = products[i]
        for j in range(len(row)):
            distance = squares[i] + squares[j] - row[j] - row[j]
            row[j] = one / (one + rates[i, j] * max(distance, one - one))


@kernel
def _to_forces(T: np.ndarray, P: np.ndarray, total: float) -> None:
    """Turn T into M = (P − T/total) ⊙ T."""
    scale = T.dtype.type(1 / total)
    for i in range(len(T)):
        for j in range(T.shape[1]):
            T[i, j] *= P[i, j] - scale * T[i, j]


def divergence_and_gradient(
    H: np.ndarray, P: list[np.ndarray], rates: list[np.ndarray], T: list[np.ndarray]
) -> tuple[float, np.ndarray]:
    """KL(P‖Q) up to a constant, and (diag(M1) − M)H. `T` is scratch space of the form of `P`."""
    squares, total, expected_log = np.vecdot(H, H), 0.0, 0.0
    for start, p, rate, t in zip(range(0, len(H), _BLOCK), P, rates, T, strict=True):
        np.matmul(H[start : start + _BLOCK], H[start:].T, out=t)
        _to_kernel(t, squares[start:], rate)
        logs, size = np.vecdot(p, np.log(t)), len(t)  # the diagonal block holds its pairs twice
        expected_log += 2 * logs.sum(dtype=float) - np.vdot(p[:, :size], np.log(t[:, :size]))
        np.fill_diagonal(t, 0)
        total += 2 * t.sum(axis=1).sum(dtype=float) - t[:, :size].sum(dtype=float)
    with_ones = np.hstack([H, np.ones((len(H), 1), dtype=H.dtype)])
    sums = np.zeros_like(with_ones)
    for start, p, t in zip(range(0, len(H), _BLOCK), P, T, strict=True):
        _to_forces(t, p, total)
        stop = start + len(t)
        sums[start:stop] += t @ with_ones[start:]
        sums[stop:] += t[:, len(t) :].T @ with_ones[start:stop]
    return math.log(total) - expected_log, sums[:, -1:] * H - sums[:, :-1]


@dataclass(eq=False, kw_only=True)
class SDOH(OnlineHasher):
    """Descend KL(P‖Q) on each chunk until it stops falling. It takes features as they are stored.

    Parameters
    ----------
    n_t, eta : samples in a chunk, and the step size.
    sigma : a pair of two classes weighs exp(−1/2σ²) in P. With multi-hot labels, their cosine does.
    tol : the least fall in KL for which another step is taken.
    scale_similar, scale_dissimilar : s in T = 1/(1 + ‖hᵢ − hⱼ‖²/4s), for each kind of pair.
    unit : the features are divided by this; by the first chunk's largest value if it is 0.
        With "auto" they are moved and scaled until the first chunk has the spread of MNIST's
        pixels, and a mean as long as theirs. Their own offset and scale then make no difference.
    """

    n_t: Count | Auto = 2000
    eta: Positive = 2.0
    sigma: Positive = 0.3
    tol: NonNegative = 1e-3
    scale_similar: Positive = 1.0
    scale_dissimilar: Positive = 1.0
    unit: NonNegative | Auto = "auto"

    learns_multi_hot: ClassVar[bool] = True
    takes_raw_features: ClassVar[bool] = True

    origin_ = None

    def _start(self) -> None:
        super()._start()
        self.unit_ = 0.0 if self.unit == "auto" else self.unit
        self.n_steps_, self.is_multi_hot_ = 0, False

    def _chunk_size(self) -> int:
        return self._chunk_for(self.n_t)

    def _update(self, X: np.ndarray, y: np.ndarray) -> None:
        if not self.unit_:
            self._choose_unit(X)
        self.is_multi_hot_ |= bool((y.sum(axis=1) != 1).any())
        X, (P, rates) = moved(X, self.origin_) / self.unit_, self._pairs(y)
        if not any(map(np.any, P)):
            return
        self.W_ -= X.T @ self._descend(X, P, rates)

    def _descend(self, X: np.ndarray, P: list[np.ndarray], rates: list[np.ndarray]) -> np.ndarray:
        """Return the sum of the steps G. Each takes XᵀG from W, and so XXᵀG from the values XW."""
        gram = X @ X.T if len(X) < X.shape[1] else None  # cheaper than two products with X
        values = X @ self.W_
        T, total, last = [np.empty_like(block) for block in P], np.zeros_like(values), math.inf
        for _ in range(_MAX_STEPS):
            H = np.tanh(values)
            divergence, by_codes = divergence_and_gradient(H, P, rates, T)
            step = self.eta * by_codes * (1 - H * H)
            total += step
            self.n_steps_ += 1
            if not last - divergence > self.tol:
                break
            values -= X @ (X.T @ step) if gram is None else gram @ step
            last = divergence
        return total

    def _choose_unit(self, X: np.ndarray) -> None:
        if self.unit != "auto":
            self.unit_ = float(np.abs(X).max()) or 1.0
            return
        self.unit_ = math.sqrt(X.var(axis=0, dtype=float).sum()) / _SPREAD or 1.0
        # SDOH has no intercept, and a mean that is not zero serves as one.
        new_mean = _MEAN_LENGTH / math.sqrt(X.shape[1])
        self.origin_ = (X.mean(axis=0, dtype=float) - new_mean * self.unit_).astype(X.dtype)

    def _linear_form(self) -> LinearForm:
        return LinearForm(self.W_, feature_map=moved, arguments=(self.origin_,))

    def _pairs(self, y: np.ndarray) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """P and 1/4s, as blocks of rows from the diagonal on."""
        L = y.astype(self.dtype_)
        L /= np.sqrt(np.maximum(L.sum(axis=1, keepdims=True), 1))
        P = [L[start : start + _BLOCK] @ L[start:].T for start in range(0, len(L), _BLOCK)]
        of_kind = 0.25 / np.array([self.scale_similar, self.scale_dissimilar], dtype=self.dtype_)
        rates = [np.where(block > 0, *of_kind) for block in P]
        for block in P:
            np.maximum(
                block, 0 if self.is_multi_hot_ else math.exp(-0.5 / self.sigma**2), out=block
            )
            np.fill_diagonal(block, 0)
        total = sum(2 * p.sum(dtype=float) - p[:, : len(p)].sum(dtype=float) for p in P)
        return [block / float(total or 1) for block in P], rates
