"""Streamed kernel ridge regression, with an unsupervised code beneath its votes.

Every part is known: PCA, anchor features, ridge regression from running sums, output codes,
within-class whitening and ITQ. Where the classes' votes are weak or divided, as for a class that
the stream never held, the ITQ term decides the bits.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.linalg import eigh, get_blas_funcs
from scipy.special import softmax

from splh_bench.hashing.anchors import WIDTH_SAMPLES, mean_squared_distance
from splh_bench.hashing.base import OnlineHasher
from splh_bench.hashing.maths.algebra import fit_ridge, solve_ridge, with_rows
from splh_bench.hashing.maths.codewords import separated_codewords
from splh_bench.hashing.maths.rotation import itq_rotation, principal_directions, random_rotation
from splh_bench.hashing.parameters import Auto, Count, CountOrZero, Fraction, NonNegative, Positive

_FEWEST_DIRECTIONS, _MOST_DIRECTIONS = 48, 160
_PILOT_ANCHORS, _PILOT_RIDGE = 300, 0.01
_WHITENING = 0.4  # of 0.5, which would leave no direction ahead but those between known classes
_WIDEST_LINEAR = 4096  # features; the sums grow with the square of their number
_ANCHORS_FOR_THE_RIDGE, _RIDGES = 500, np.geomspace(0.003, 100, 46)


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


def cross_validated_ridge(gram: np.ndarray, moments: np.ndarray, total: float, n: int) -> float:
    """Return half the λ of generalised cross-validation, times the share of variance left.

    That λ has the least RSS(λ) / (1 − Σ sᵢ/(sᵢ + λ) / n)², for the eigenvalues sᵢ of `gram`. More
    anchors than these need less of it, the more so the cleaner the labels are. `total` is the
    centred targets' sum of squares.
    """
    values, directions = eigh(gram, lower=False, driver="evd")
    values, ridges = np.maximum(values, 0), _RIDGES[:, None]
    squares = ((directions.T @ moments) ** 2).sum(axis=1)
    errors = total - (squares * (values + 2 * ridges) / (values + ridges) ** 2).sum(axis=1)
    best = np.argmin(errors / (n - (values / (values + ridges)).sum(axis=1)) ** 2)
    return max(float(_RIDGES[best] / 2 * errors[best] / (total or 1)), _RIDGES[0])


def shrink_class_directions(Z: np.ndarray, Y: np.ndarray) -> np.ndarray:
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
    whole_up_to : with no more features than this, it sees all of them.
    n_anchors : anchors, the hardest of those samples.
    width : the kernel is exp(−‖x − a‖² / (width · mean squared distance)).
    linear : where those directions are too few, up to 4,096 plain features join at this length.
    ridge : the regression's penalty. "auto" follows cross-validation on 500 of the
        anchors, so that wrong or few labels give a larger one.
    temperature : each class's score is divided by its mean on the class's own samples, and votes
        are the softmax of that over this. With 0, votes are the positive parts of the plain scores.
    alpha : the deviation of the ITQ term, if classes are fitted perfectly. A typical vote is 1.
    """

    warmup: Count = 4000
    variance: Fraction = 0.8
    whole_up_to: CountOrZero = 160
    n_anchors: Count = 3000
    width: Positive = 0.7
    linear: NonNegative = 0.15
    ridge: Positive | Auto = "auto"
    temperature: NonNegative = 0.5
    alpha: NonNegative = 0.5

    version: ClassVar[int] = 2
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
        is_whole = X.shape[1] <= self.whole_up_to
        most = X.shape[1] if is_whole else min(_MOST_DIRECTIONS, X.shape[1])
        directions, shares = principal_directions(X, most, self.rng_)
        enough = int(np.searchsorted(shares.cumsum(), self.variance)) + 1
        fewest = most if is_whole else _FEWEST_DIRECTIONS
        self.directions_ = directions[:, : max(enough, fewest)].copy()
        self.mean_ = X.mean(axis=0)
        Z = self._principal(X)
        self.scale_ = self.width * mean_squared_distance(Z, Z)
        self.anchors_ = Z[hardest(Z, y, self.scale_, self.n_anchors)]
        needs_linear = enough > max(most, _MOST_DIRECTIONS) and X.shape[1] <= _WIDEST_LINEAR
        self.linear_scale_ = needs_linear * self.linear * (2 / mean_squared_distance(X, X)) ** 0.5
        A = shrink_class_directions(Z, y)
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
        W = solve_ridge(self.gram_, max(self._ridge(moments), noise), moments)
        n_labels = max(self.counts_.sum(), 1)
        own_score = (np.vdot(moments, W) + self.counts_ @ self.counts_ / n) / n_labels
        units, shares = np.full(W.shape[1], own_score), self.counts_ / n
        if self.temperature:  # a class's frequency leaves its vote
            units, shares = (moments * W).sum(axis=0) / np.maximum(self.counts_, 1), 0 * shares
        units[units <= 0] = 1
        self.W_ = (W / units).astype(self.dtype_)
        self.intercept_ = ((shares - (self.origin_ + mean) @ W) / units).astype(self.dtype_)
        codewords = separated_codewords(max(len(self.counts_), 1), self.n_bits, self.rng_)
        # Centred, a bit that few classes differ in is still decided by the strongest.
        self.codewords_ = (codewords - codewords.mean(axis=0))[: len(self.counts_)].astype(
            self.dtype_
        )
        self.itq_ *= self.alpha * float(own_score) ** 2  # doubtful votes can bear less of it
        del self.gram_

    def _ridge(self, moments: np.ndarray) -> float:
        if self.ridge != "auto":
            return self.ridge
        some = slice(0, len(self.anchors_), -(-len(self.anchors_) // _ANCHORS_FOR_THE_RIDGE))
        n, total = self.n_learned_, self.counts_ @ (1 - self.counts_ / self.n_learned_)
        return cross_validated_ridge(self.gram_[some, some], moments[some], float(total), n)

    def _votes(self, scores: np.ndarray) -> np.ndarray:
        """A typical sample's vote for its own class is 1. Several labels do not compete."""
        n_classes = scores.shape[1]
        if not self.temperature or self.counts_.sum() > self.n_learned_ or n_classes < 2:
            return np.maximum(scores, 0)
        typical = np.append(1, np.full(n_classes - 1, -1 / (n_classes - 1)))
        unit = float(softmax(typical / self.temperature)[0] - 1 / n_classes)
        return (softmax(scores / self.temperature, axis=1) - 1 / n_classes) / unit

    def _class_scores(self, X: np.ndarray, Z: np.ndarray) -> np.ndarray:
        parts = zip(self._features(X, Z), np.split(self.W_, [len(self.anchors_)]), strict=False)
        return sum((F @ W for F, W in parts), self.intercept_)

    def _project(self, X: np.ndarray) -> np.ndarray:
        Z = self._principal(X)
        return self._votes(self._class_scores(X, Z)) @ self.codewords_ + Z @ self.itq_
