"""Self-Distillation Dual-Memory Online Hashing with Hash Centers (Zhang et al., ACM MM 2023).

    Φ (n, anchors) features   L (n, c) labels   B (n, k) codes   V (n, k) relaxed codes
    Y (c, k) class codes      H (c, k) their Hadamard centres    ₘ the memory of 200 samples

Its authors' database holds B, which was learned from that database's labels: `database_codes=own`.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.linalg import hadamard

from splh_bench.hashing.anchors import gaussian_features, mean_squared_distance
from splh_bench.hashing.base import OnlineHasher
from splh_bench.hashing.linear_form import LinearForm
from splh_bench.hashing.maths.algebra import (
    share_a_class,
    solve_ridge,
    sweep_bits,
    unit_rows_of,
    with_rows,
)
from splh_bench.hashing.maths.codewords import add_random_codewords
from splh_bench.hashing.parameters import Auto, Count, NonNegative, Positive

_ROUNDS, _SWEEPS, _NEGLIGIBLE = 10, 3, 1e-6
_FEW_CLASSES = 16


def _swept(codes: np.ndarray, pull: np.ndarray, coupling: np.ndarray) -> np.ndarray:
    for _ in range(_SWEEPS):
        codes = sweep_bits(codes, pull, coupling)
    return codes


def decorrelate(Z: np.ndarray, scatter: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """Step 1: V = √n (Z̄E₁|Λ₁|^(−½)E₁ᵀ + NE₀ᵀ), for scatter = EΛEᵀ and N made from `noise`."""
    values, E = np.linalg.eigh(scatter)
    kept = np.abs(values) > max(_NEGLIGIBLE, 1e-13 * np.abs(values).max())
    V = (Z - Z.mean(axis=0)) @ (E[:, kept] / np.sqrt(np.abs(values[kept])) @ E[:, kept].T)
    if not kept.all():
        left, _, right = np.linalg.svd(noise @ E[:, ~kept], full_matrices=False)
        V += left @ (right @ E[:, ~kept].T)
    return np.sqrt(len(Z)) * V


@dataclass(eq=False, kw_only=True)
class SDOHHC(OnlineHasher):
    """Learn each chunk's codes from class codes, earlier chunks and a memory; regress W onto all.

    Parameters
    ----------
    alpha, gamma : weights of the similarity to earlier chunks, and to the memory.
    beta, eta : how much B is drawn towards V, and towards its class's code. With "auto", η is the
        authors' 100, or 0.3 once the classes outnumber the bits: 100 then merges their codes.
    theta, epsilon : how much class codes repel each other, and keep to their centres.
    delta : the ridge on W.
    n_t, n_anchors, memory : samples in a chunk, anchors, and samples in the memory.
    kept : how many of the memory's samples outlast a chunk.
    mended : mend the released code's three slips, each marked below.
    """

    alpha: NonNegative = 1.0
    beta: NonNegative = 1.0
    gamma: NonNegative = 1.0
    delta: Positive = 1.0
    theta: NonNegative = 0.1
    epsilon: NonNegative = 0.1
    eta: NonNegative | Auto = "auto"
    n_t: Count | Auto = 2000
    n_anchors: Count = 1000
    memory: Count = 200
    kept: Count = 100
    mended: bool = False

    learns_multi_hot: ClassVar[bool] = True
    own_codes: ClassVar[str] = "labels"

    def _start(self) -> None:
        self.anchors_ = np.empty((0, self.n_features_in_), dtype=self.dtype_)
        self.H_ = self.Y_ = self.sums_by_class_ = np.empty((0, self.n_bits))
        self.sum_ = np.zeros(self.n_bits)
        self.codes_: list[np.ndarray] = []

    def _chunk_size(self) -> int:
        return self._chunk_for(self.n_t)

    def _update(self, X: np.ndarray, y: np.ndarray) -> None:
        self._add_classes(y.shape[1])
        Phi, L = self._chunk_features(X), y.astype(float)
        start = self._random_codes(len(X))
        misfit = ((L - start @ self.Y_.T) ** 4).sum(axis=1)
        B, V = self._learn_codes(Phi, L, start)
        self._remember(L, Phi, B, misfit)
        self.sums_by_class_ = self.sums_by_class_ + unit_rows_of(L).T @ V
        self.sum_ += V.sum(axis=0)
        self.gram_ += Phi.T @ Phi
        self.moments_ += Phi.T @ B.astype(Phi.dtype)
        self.codes_.append(np.packbits(B > 0, axis=1))

    @property
    def _eta(self) -> float:
        if self.eta != "auto":
            return self.eta
        return 100.0 if len(self.Y_) <= max(self.n_bits, _FEW_CLASSES) else 0.3

    def _add_classes(self, n_classes: int) -> None:
        if not self.H_.size:
            order = 1 << (max(n_classes, self.n_bits) - 1).bit_length()
            block = hadamard(order, dtype=float)[:n_classes, : self.n_bits]
            self.H_ = self.rng_.permutation(self.rng_.permutation(block), axis=1)
        self.H_ = add_random_codewords(self.H_, n_classes, self.rng_)
        self.Y_ = np.vstack([self.Y_, self.H_[len(self.Y_) :]])
        self.sums_by_class_ = with_rows(self.sums_by_class_, n_classes)

    def _chunk_features(self, X: np.ndarray) -> np.ndarray:
        """By the chunk's own width and mean. Encoding keeps the first's, whatever its batch."""
        if not self.anchors_.size:
            self.anchors_ = X[: self.n_anchors].copy()
        scale = 2 * mean_squared_distance(X, self.anchors_)
        Phi = gaussian_features(X, self.anchors_, scale)
        centre = Phi.mean(axis=0)
        if not self.codes_:
            self.scale_, self.centre_ = scale, centre
            self.gram_ = np.zeros((len(centre), len(centre)))
            self.moments_ = np.zeros((len(centre), self.n_bits))
        return Phi - centre

    def _learn_codes(self, Phi: np.ndarray, L: np.ndarray, B: np.ndarray) -> tuple[np.ndarray, ...]:
        k, is_first = self.n_bits, not self.codes_
        from_memory = 0 if is_first else self.gamma * k * self._distilled(Phi, L)
        from_past = self.alpha * k * (unit_rows_of(L) @ self.sums_by_class_ - self.sum_)
        centres, noise = self.epsilon * self.H_ / (k if is_first else 1), self._noise(len(B))
        for _ in range(_ROUNDS):
            Z = self.beta * B + from_memory
            sums = Z.sum(axis=0)  # slip 1: the first chunk's scatter lacks this 1/n
            share = 1 if is_first and not self.mended else 1 / len(Z)
            V = decorrelate(Z, Z.T @ Z - share * np.outer(sums, sums), noise)
            self._update_class_codes(L, B, centres)
            U = self.beta * V + from_past
            if is_first or self.mended:  # slip 2: later chunks lose their labels' term
                U += self._eta * k * L @ self.Y_
            B = _swept(B, U, self._eta * self.Y_.T @ self.Y_)
        return B, V

    def _distilled(self, Phi: np.ndarray, L: np.ndarray) -> np.ndarray:
        """TBₘ, where T = Φ̂Φₘᵀ, or −1 for a pair without a common label."""
        labels, features, codes = self.memory_
        is_similar = share_a_class(L[:, : labels.shape[1]], labels)
        return np.where(is_similar, unit_rows_of(Phi) @ features.T, -1) @ codes

    def _update_class_codes(self, L: np.ndarray, B: np.ndarray, centres: np.ndarray) -> None:
        """Step 2: Yⱼ = sign(kGⱼ − Y¬(B¬ᵀBⱼ + ηY¬ᵀYⱼ)), column by column."""
        Y, gram = self.Y_.copy(), B.T @ B
        G = self.n_bits * (self.theta * (2 * Y - Y.sum(axis=0)) + self._eta * L.T @ B + centres)
        for j in list(range(self.n_bits)) * _SWEEPS:
            coupling = gram[j] + self._eta * (Y[:, j] @ Y)
            coupling[j] = 0
            Y[:, j] = np.sign(G[:, j] - Y @ coupling)
        self.Y_ = Y

    def _remember(self, L: np.ndarray, Phi: np.ndarray, B: np.ndarray, misfit: np.ndarray) -> None:
        if not self.codes_:
            self.memory_ = [part[: self.memory].copy() for part in (L, Phi, B)]
            return
        labels, *others = self.memory_
        old = [np.pad(labels, ((0, 0), (0, L.shape[1] - labels.shape[1]))), *others]
        kept, new = (
            self._rows_to_keep(),
            np.argsort(misfit, kind="stable")[: max(self.memory - self.kept, 0)],
        )
        parts = zip(old, kept, (L, Phi, B), strict=True)
        self.memory_ = [np.vstack([part[rows], chunk[new]]) for part, rows, chunk in parts]

    def _rows_to_keep(self) -> list[np.ndarray]:
        """Slip 3: labels, features and codes each get a draw of their own."""
        draws = [
            self.rng_.permutation(len(part))[: min(self.kept, self.memory)] for part in self.memory_
        ]
        return [draws[0]] * 3 if self.mended else draws

    def _random_codes(self, n: int) -> np.ndarray:
        return self.rng_.choice([-1.0, 1.0], (n, self.n_bits))

    def _noise(self, n: int) -> np.ndarray:
        return self.rng_.standard_normal((n, self.n_bits))

    def _finish(self) -> None:
        self.W_ = solve_ridge(self.gram_, self.delta, self.moments_).astype(self.dtype_)

    def _linear_form(self) -> LinearForm:
        kernel = self.anchors_, self.scale_
        return LinearForm(self.W_, -(self.centre_ @ self.W_), gaussian_features, kernel)

    def _stored_codes(self) -> np.ndarray:
        return np.unpackbits(np.vstack(self.codes_), axis=1, count=self.n_bits).view(bool)
