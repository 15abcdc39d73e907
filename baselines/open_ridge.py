"""Streamed kernel ridge regression, with an unsupervised code beneath its votes.

Every part is known: PCA, anchor features, ridge regression from running sums, output codes,
within-class whitening and ITQ. Where the classes' votes are weak or divided, as for a class that
the stream never held, the ITQ term decides the bits.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.linalg import get_blas_funcs

from splh_bench.hashing.algebra import fit_ridge, solve_ridge, with_rows
from splh_bench.hashing.anchors import WIDTH_SAMPLES, mean_squared_distance
from splh_bench.hashing.base import OnlineHasher
from splh_bench.hashing.codewords import separated_codewords
from splh_bench.hashing.parameters import Count, Fraction, NonNegative, Positive
from splh_bench.hashing.rotation import itq_rotation, principal_directions, random_rotation

_FEWEST_DIRECTIONS, _MOST_DIRECTIONS = 48, 160
_PILOT_ANCHORS, _PILOT_RIDGE = 300, 0.01
_WHITENING = 0.4  # of 0.5, which would leave no direction ahead but those between known classes
_WIDEST_LINEAR = 4096  # features; the sums grow with the square of their number


def kernel_features(Z: np.ndarray, anchors: np.ndarray, scale: float) -> np.ndarray:
    """exp(−‖z − a‖² / scale). With few directions, passes cost most: the norms join the product."""
    rows = np.c_[Z, np.vecdot(Z, Z), np.ones(len(Z), Z.dtype)]
    columns = np.c_[-2 * anchors, np.ones(len(anchors), Z.dtype), np.vecdot(anchors, anchors)]
    exponent = rows @ (columns.T / -scale)
    return np.exp(exponent, out=exponent)


def upper_gram(F: np.ndarray) -> np.ndarray:
    """The half of FᵀF that `solve_ridge` reads. Mirroring it would take a third as long again."""
    return get_blas_funcs("syrk", [F])(1, F.T, lower=True).T


def hardest(Z: np.ndarray, Y: np.ndarray, scale: float, count: int) -> np.ndarray:
    """The rows that a small kernel regression fits worst. They lie where classes meet."""
    features = kernel_features(Z, Z[:_PILOT_ANCHORS], scale).astype(float)
    errors = features @ fit_ridge(features, Y.astype(float), _PILOT_RIDGE) - Y
    return np.sort(np.argsort(-np.vecdot(errors, errors), kind="stable")[:count])


def quieting(Z: np.ndarray, Y: np.ndarray) -> np.ndarray:
    """A map that shrinks the directions in which a class varies, since new ones vary there too."""
    labels = Y.astype(float)
    within = Z - labels @ fit_ridge(labels, Z.astype(float), _PILOT_RIDGE)
    squares, directions = np.linalg.eigh(within.T @ within)
    floor = 0.01 * squares.mean() or 1
    return ((directions * (squares / floor + 1) ** -_WHITENING) @ directions.T).astype(Z.dtype)


@dataclass(eq=False, kw_only=True)
class OpenRidge(OnlineHasher):
    """A bit is the sign of the classes' votes for their codewords, plus `alpha` times ITQ's value.

    Parameters
    ----------
    warmup : the first samples, which also fix the directions, the anchors and ITQ's rotation.
    variance : the kernel sees the principal directions that hold this share, 48 to 160 of them.
    n_anchors : anchors, the hardest of those samples.
    width : the kernel is exp(−‖x − a‖² / (width · mean squared distance)).
    linear : where those directions are too few, up to 4,096 plain features join at this length.
    ridge : the regression's penalty.
    alpha : the deviation of the ITQ term, if classes are fitted perfectly. A typical vote is 1.
    """

    warmup: Count = 4000
    variance: Fraction = 0.8
    n_anchors: Count = 3000
    width: Positive = 0.7
    linear: NonNegative = 0.15
    ridge: Positive = 0.003
    alpha: NonNegative = 0.5

    learns_multi_hot: ClassVar[bool] = True

    def _start(self) -> None:
        self.n_learned_ = 0

    def _chunk_size(self) -> int:
        return WIDTH_SAMPLES if self.n_learned_ else max(self.warmup, self.n_anchors)

    def _update(self, X: np.ndarray, y: np.ndarray) -> None:
        if not self.n_learned_:
            self._warm_up(X, y)
        parts = self._features(X, self._principal(X))
        F = np.hstack(parts) if self.linear_scale_ else parts[0]
        if not self.n_learned_:
            # Sums around the first chunk's mean lose fewer digits than sums around zero.
            self.origin_, size = F.mean(axis=0), F.shape[1]
            self.gram_, self.sums_ = np.zeros((size, size)), np.zeros(size)
            self.class_sums_, self.counts_ = np.zeros((0, size)), np.zeros(0)
        F -= self.origin_
        self.gram_ += upper_gram(F)
        self.sums_ += F.sum(axis=0, dtype=float)
        self.class_sums_ = with_rows(self.class_sums_, y.shape[1]) + y.T.astype(F.dtype) @ F
        self.counts_ = with_rows(self.counts_, y.shape[1]) + y.sum(axis=0)
        self.n_learned_ += len(X)

    def _warm_up(self, X: np.ndarray, y: np.ndarray) -> None:
        directions, shares = principal_directions(X, min(_MOST_DIRECTIONS, X.shape[1]), self.rng_)
        enough = int(np.searchsorted(shares.cumsum(), self.variance)) + 1
        self.directions_ = directions[:, : max(enough, _FEWEST_DIRECTIONS)].copy()
        self.mean_ = X.mean(axis=0)
        Z = self._principal(X)
        self.scale_ = self.width * mean_squared_distance(Z, Z)
        self.anchors_ = Z[hardest(Z, y, self.scale_, self.n_anchors)]
        needs_linear = enough > _MOST_DIRECTIONS and X.shape[1] <= _WIDEST_LINEAR
        self.linear_scale_ = needs_linear * self.linear * (2 / mean_squared_distance(X, X)) ** 0.5
        A = quieting(Z, y)
        count = min(max(3 * self.n_bits // 4, 1), len(A))
        A = A @ principal_directions(Z @ A, count, self.rng_)[0]
        A = A @ itq_rotation(Z @ A, random_rotation(self.n_bits, self.rng_)[:count])
        self.itq_ = A / (float((Z @ A).std()) or 1)

    def _principal(self, X: np.ndarray) -> np.ndarray:
        return X @ self.directions_ - self.mean_ @ self.directions_

    def _features(self, X: np.ndarray, Z: np.ndarray) -> list[np.ndarray]:
        kernel = kernel_features(Z, self.anchors_, self.scale_)
        return [kernel, (X - self.mean_) * self.linear_scale_] if self.linear_scale_ else [kernel]

    def _finish(self) -> None:
        n, mean = self.n_learned_, self.sums_ / self.n_learned_
        for row, value in zip(self.gram_, self.sums_, strict=True):  # spares a second such matrix
            row -= value * mean
        # A penalty below the rounding error of the sums could leave the system indefinite.
        noise = 4 * np.finfo(self.dtype_).eps * self.gram_.trace() / np.sqrt(len(mean))
        moments = self.class_sums_.T - np.outer(mean, self.counts_)
        W = solve_ridge(self.gram_, max(self.ridge, noise), moments)
        own_score = (np.vdot(moments, W) + self.counts_ @ self.counts_ / n) / max(
            self.counts_.sum(), 1
        )
        self.W_ = (W / (own_score or 1)).astype(self.dtype_)
        intercept = self.counts_ / n - (self.origin_ + mean) @ W
        self.intercept_ = (intercept / (own_score or 1)).astype(self.dtype_)
        codewords = separated_codewords(max(len(self.counts_), 1), self.n_bits, self.rng_)
        # Centred, a bit that few classes differ in is still decided by the strongest.
        self.codewords_ = (codewords - codewords.mean(axis=0))[: len(self.counts_)].astype(
            self.dtype_
        )
        self.itq_ *= self.alpha * float(own_score) ** 2  # doubtful votes can bear less of it
        del self.gram_

    def _class_scores(self, X: np.ndarray, Z: np.ndarray) -> np.ndarray:
        parts = zip(self._features(X, Z), np.split(self.W_, [len(self.anchors_)]), strict=False)
        return sum((F @ W for F, W in parts), self.intercept_)

    def _project(self, X: np.ndarray) -> np.ndarray:
        Z = self._principal(X)
        votes = np.maximum(self._class_scores(X, Z), 0)
        return votes @ self.codewords_ + Z @ self.itq_
