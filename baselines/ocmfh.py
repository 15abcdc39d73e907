"""OCMFH (Wang, Wang, An, Gao and Tian, "Online Collective Matrix Factorization Hashing", 2020).

Both views are factorised as Xₘ ≈ HUₘ with one real H (n, k), and H ≈ XₘWₘ gives the hash functions.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from splh_bench.hashing.cross_modal import CrossModalHasher
from splh_bench.hashing.learner import Views
from splh_bench.hashing.linear_form import LinearForm
from splh_bench.hashing.maths.algebra import factor_ridge, solve_factored, solve_ridge
from splh_bench.hashing.parameters import Count, Fraction, NonNegative, Positive

_FIRST_ROUNDS, _LEAST_GAIN = 100, 0.01


@dataclass(eq=False, kw_only=True)
class OCMFH(CrossModalHasher):
    """Unsupervised. It keeps H for every pair, and revises it after each chunk.

    Parameters
    ----------
    lam : weight of the images' factorisation. That of the texts is 1 − lam.
    mu : weight of the hash functions' fit.
    gamma : ridge on every factor.
    rounds : of the updates on each chunk after the first.
    mended : count a chunk once and not once a round, put the ridge on U, and centre the features in
        the hash functions. The released code does none of these.
    """

    lam: Fraction = 0.5
    mu: NonNegative = 100.0
    gamma: Positive = 0.001
    rounds: Count = 10
    mended: bool = False

    supervised: ClassVar[bool] = False
    own_codes: ClassVar[str] = "features"

    def _start(self) -> None:
        self.W_ = [self.rng_.random((size, self.n_bits)) for size in self.view_sizes_]
        self.H_ = np.empty((0, self.n_bits))
        self.means_ = [np.zeros(size) for size in self.view_sizes_]

    def _update(self, views: Views, y: np.ndarray) -> None:
        n_seen = len(self.H_) + len(y)
        for mean, X in zip(self.means_, views, strict=True):
            mean += (X.sum(axis=0, dtype=float) - len(X) * mean) / n_seen
        centred = [X - mean for X, mean in zip(views, self.means_, strict=True)]
        if len(self.H_):
            self._learn_later_chunk(centred)
        else:
            self._learn_first_chunk(centred)

    def _learn_first_chunk(self, views: Views) -> None:
        """The offline method CMFH, until its objective settles."""
        H, objective = self._random_start(len(views[0])), np.inf
        self.XtX_ = [X.T @ X for X in views]
        factors = [factor_ridge(gram.copy(), self.gamma) for gram in self.XtX_]
        self.XtH_ = [X.T @ H for X in views]
        for _ in range(_FIRST_ROUNDS):
            self.U_ = [solve_ridge(H.T @ H, self.gamma, XtH.T) for XtH in self.XtH_]
            H = self._best_factor(views)
            self.XtH_ = [X.T @ H for X in views]
            self.W_ = [solve_factored(*pair) for pair in zip(factors, self.XtH_, strict=True)]
            before, objective = objective, self._objective(views, H)
            if before - objective < _LEAST_GAIN:
                break
        self.H_, self.HtH_, self.HtX_ = H, H.T @ H, [XtH.T.copy() for XtH in self.XtH_]

    def _learn_later_chunk(self, views: Views) -> None:
        old_U, grams = self._joint_basis(), [X.T @ X for X in views]
        earlier = self.HtH_, self.HtX_, self.XtH_, self.XtX_
        H = self._best_factor(views)
        for _ in range(self.rounds):
            if self.mended:
                self.HtH_, self.HtX_, self.XtH_, self.XtX_ = earlier
            self.HtH_ = self.HtH_ + H.T @ H
            self.HtX_ = [total + H.T @ X for total, X in zip(self.HtX_, views, strict=True)]
            ridged = self.HtH_ + (self.gamma if self.mended else 0) * np.eye(self.n_bits)
            self.U_ = [np.linalg.lstsq(ridged, HtX)[0] for HtX in self.HtX_]
            H = self._best_factor(views)
            self.XtH_ = [total + X.T @ H for total, X in zip(self.XtH_, views, strict=True)]
            self.XtX_ = [total + gram for total, gram in zip(self.XtX_, grams, strict=True)]
            sums = zip(self.XtX_, self.XtH_, strict=True)
            self.W_ = [solve_ridge(XtX.copy(), self.gamma, XtH) for XtX, XtH in sums]
        U = self._joint_basis()
        to_new_basis = solve_ridge(U @ U.T, self.gamma, U @ old_U.T).T
        self.H_ = np.concatenate([self.H_ @ to_new_basis, H])

    def _best_factor(self, views: Views) -> np.ndarray:
        """Return H = Σ Xₘ(λₘUₘᵀ + μWₘ) · (Σ λₘUₘUₘᵀ + (2μ + γ)I)⁻¹."""
        gram, pull = np.zeros((self.n_bits, self.n_bits)), np.zeros((len(views[0]), self.n_bits))
        for X, U, W, weight in zip(views, self.U_, self.W_, self._weights(), strict=True):
            gram += weight * U @ U.T
            pull += X @ (weight * U.T + self.mu * W)
        return solve_ridge(gram, 2 * self.mu + self.gamma, pull.T).T

    def _objective(self, views: Views, H: np.ndarray) -> float:
        """The released code adds norms that are not squared."""
        norm = np.linalg.norm
        total = self.gamma * norm(H)
        for X, U, W, weight in zip(views, self.U_, self.W_, self._weights(), strict=True):
            total += weight * norm(X - H @ U) + self.mu * norm(H - X @ W)
            total += self.gamma * (norm(U) + norm(W))
        return float(total)

    def _weights(self) -> tuple[float, float]:
        return self.lam, 1 - self.lam

    def _joint_basis(self) -> np.ndarray:
        return np.hstack([weight * U for weight, U in zip(self._weights(), self.U_, strict=True)])

    def _random_start(self, n: int) -> np.ndarray:
        return self.rng_.random((n, self.n_bits))

    def _linear_form(self, view: int) -> LinearForm:
        W = self.W_[view]
        threshold = self.H_.sum(axis=0) / max(len(self.H_), 1)
        if self.mended:
            threshold += self.means_[view] @ W
        return LinearForm(W.astype(self.dtype_), -threshold.astype(self.dtype_))

    def _stored_codes(self, view: int) -> np.ndarray:
        return self.H_.mean(axis=0) < self.H_
