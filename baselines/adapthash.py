"""Adaptive Hashing (Cakir and Sclaroff, ICCV 2015).

The orthogonality penalty multiplies W by a k × k matrix, and the gradient adds the pair itself.
Within a block, W therefore stays a mix of its first columns and the block's samples, W = basisᵀ·A.
Only the small matrix A is updated, so a step's cost does not depend on the number of features.
"""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from splh_bench.compiled import kernel
from splh_bench.hashing.base import OnlineHasher
from splh_bench.hashing.maths.algebra import consecutive_similarity
from splh_bench.hashing.parameters import Auto, Fraction, NonNegative, Positive

_BLOCK = 16


@kernel
def _pair_gradient(
    u: np.ndarray, v: np.ndarray, similar: bool, alpha: float, by_u: np.ndarray, by_v: np.ndarray
) -> bool:
    """Whether the pair has a loss; if so, the gradient of (f(u)·f(v) − ks)² on its worst bits."""
    k = len(u)
    severity = np.empty(k)
    distance = 0
    for j in range(k):
        differs = (u[j] > 0) != (v[j] > 0)
        distance += differs
        severity[j] = max(abs(u[j]), abs(v[j])) if differs == similar else -1.0
    loss = distance - (1 - alpha) * k if similar else alpha * k - distance
    if loss <= 0:
        return False
    residual = -float(k) if similar else float(k)
    for j in range(k):
        by_u[j], by_v[j] = math.tanh(u[j] / 2), math.tanh(v[j] / 2)  # f = 2·sigmoid − 1
        residual += by_u[j] * by_v[j]
    for j in range(k):
        rank = 0
        for other in range(k):
            rank += (severity[other] > severity[j]) | (
                (severity[other] == severity[j]) & (other < j)
            )
        fu, fv = by_u[j], by_v[j]
        chosen = residual if rank < loss else 0.0
        by_u[j], by_v[j] = chosen * (1 - fu * fu) * fv, chosen * (1 - fv * fv) * fu
    return True


@kernel
def _mix_after_block(
    gram: np.ndarray, similar: np.ndarray, k: int, alpha: float, lam: float, eta: float
) -> np.ndarray:
    """A, from the Gram matrix of the basis: k columns of W, then the block's samples."""
    size = len(gram)
    A = np.zeros((size, k), dtype=gram.dtype)
    for j in range(k):
        A[j, j] = 1
    projections = np.dot(gram, A)
    by_u, by_v = np.empty(k), np.empty(k)
    for i in range(k, size - 1, 2):
        if not _pair_gradient(
            projections[i], projections[i + 1], similar[i - k], alpha, by_u, by_v
        ):
            continue
        shrink = np.dot(A.T, projections)  # WᵀW, about to become I − λ(WᵀW − I)
        for row in range(k):
            for j in range(k):
                shrink[row, j] *= gram.dtype.type(-lam)
            shrink[row, row] += 1 + lam
        A = np.dot(A, shrink)
        for j in range(k):
            A[i, j], A[i + 1, j] = -eta * by_u[j], -eta * by_v[j]
        projections = np.dot(gram, A)
        _to_unit_columns(A, projections)
    return A


@kernel
def _to_unit_columns(A: np.ndarray, projections: np.ndarray) -> None:
    size, k = A.shape
    scales = np.zeros(k, dtype=A.dtype)
    for row in range(size):
        for j in range(k):
            scales[j] += A[row, j] * projections[row, j]
    for j in range(k):
        # An overflow must surface as NaN, not as a column of zeros.
        scales[j] = 1 / math.sqrt(scales[j]) if scales[j] < np.inf else np.nan
    for row in range(size):
        for j in range(k):
            A[row, j] *= scales[j]
            projections[row, j] *= scales[j]


@dataclass(eq=False, kw_only=True)
class AdaptHash(OnlineHasher):
    """Gradient steps on the bits that a consecutive pair gets most wrong.

    Parameters
    ----------
    alpha : the share of bits that similar samples should share, and dissimilar ones should not.
    lam : λ, the weight of the orthogonality penalty.
    eta : step size. "auto" is 0.2 up to 32 bits, and falls with the square of a longer length.
    """

    alpha: Fraction = 0.8
    lam: NonNegative = 0.01
    eta: Positive | Auto = 0.2

    learns_multi_hot: ClassVar[bool] = True
    depends_on_chunks: ClassVar[bool] = False

    def _update(self, X: np.ndarray, y: np.ndarray) -> None:
        similar = consecutive_similarity(y)
        eta = 0.2 * min(32 / self.n_bits, 1) ** 2 if self.eta == "auto" else self.eta
        settings = self.n_bits, float(self.alpha), float(self.lam), float(eta)
        columns = self.W_.T
        for start in range(0, len(X), _BLOCK):
            rows = slice(start, start + _BLOCK)
            basis = np.concatenate([columns, X[rows]])
            columns = _mix_after_block(basis @ basis.T, similar[rows], *settings).T @ basis
        self.W_ = np.ascontiguousarray(columns.T)
