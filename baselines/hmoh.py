"""Hadamard Matrix guided Online Hashing (Lin, Ji, Liu, Sun, Chen and Tian, IJCV 2020)."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from splh_bench.compiled import kernel
from splh_bench.hashing.anchors import WIDTH_SAMPLES, gaussian_features, mean_squared_distance
from splh_bench.hashing.base import OnlineHasher
from splh_bench.hashing.linear_form import LinearForm
from splh_bench.hashing.maths.algebra import moved
from splh_bench.hashing.maths.codewords import add_hadamard_codewords
from splh_bench.hashing.maths.rank_one import step_through
from splh_bench.hashing.parameters import CountOrZero, Positive

_FAR = 10  # the squared length of the mean, over the samples' variance; MNIST has 0.7


@kernel
def _perceptron_steps(
    scores: np.ndarray, gram: np.ndarray, targets: np.ndarray, steps: np.ndarray, eta: float
) -> None:
    """wⱼ += η bⱼ x wherever bit j is wrong."""
    for i in range(len(scores)):
        moved = np.dot(gram[i], steps)
        for j in range(len(moved)):
            if (scores[i, j] + moved[j] > 0) != (targets[i, j] > 0):
                steps[i, j] = eta * targets[i, j]


def _features(
    X: np.ndarray, origin: np.ndarray | None, anchors: np.ndarray, scale: float
) -> np.ndarray:
    return gaussian_features(moved(X, origin), anchors, scale)


@dataclass(eq=False, kw_only=True)
class HMOH(OnlineHasher):
    """A perceptron for each bit of a Hadamard codeword; the hash function sums all past weights.

    Parameters
    ----------
    eta : step size.
    n_anchors : anchors, taken from the start of the stream; 0 for plain features.
    width : the kernel's variance, as a share of the mean squared distance to the anchors.
    """

    eta: Positive = 0.1
    n_anchors: CountOrZero = 300
    width: Positive = 1 / 6

    takes_raw_features: ClassVar[bool] = True

    origin_ = None

    def _start(self) -> None:
        self.codewords_ = np.empty((0, self.n_bits), dtype=self.dtype_)
        self.mistakes_ = np.zeros(self.n_bits, dtype=int)
        self.W_last_ = np.empty((0, self.n_bits), dtype=self.dtype_)

    def _chunk_size(self) -> int:
        return max(WIDTH_SAMPLES, self.n_anchors)

    def _update(self, X: np.ndarray, y: np.ndarray) -> None:
        if not len(self.W_last_):
            self._choose_origin(X)
            self._choose_anchors(moved(X, self.origin_))
        self.codewords_ = add_hadamard_codewords(self.codewords_, len(self.classes_), self.rng_)
        features = _features(X, self.origin_, self.anchors_, self.scale_)
        self.sum_of_weights_ += len(X) * self.W_last_
        steps = step_through(
            self.W_last_, features, self.codewords_[y], _perceptron_steps, self.eta
        )
        # A step stays in the weights of its own sample and of every later one.
        lifetimes = np.arange(len(X), 0, -1, dtype=X.dtype)[:, None]
        self.sum_of_weights_ += features.T @ (lifetimes * steps)
        self.mistakes_ += np.count_nonzero(steps, axis=0)

    def _choose_origin(self, X: np.ndarray) -> None:
        """Centre features that lie far from zero, where rounding would swamp their distances."""
        mean = X.mean(axis=0, dtype=float)
        if mean @ mean > _FAR * X.var(axis=0, dtype=float).sum() > 0:
            self.origin_ = mean.astype(X.dtype)

    def _choose_anchors(self, X: np.ndarray) -> None:
        self.anchors_ = X[: self.n_anchors].copy()
        self.scale_ = 2 * self.width * mean_squared_distance(X, self.anchors_)
        shape = (len(self.anchors_) or X.shape[1], self.n_bits)
        self.W_last_ = np.zeros(shape, dtype=X.dtype)
        self.sum_of_weights_ = np.zeros(shape)

    def _finish(self) -> None:
        self.W_ = (self.sum_of_weights_ / np.maximum(self.mistakes_, 1)).astype(self.dtype_)

    def _linear_form(self) -> LinearForm:
        kernel = self.origin_, self.anchors_, self.scale_
        return LinearForm(self.W_, feature_map=_features, arguments=kernel)
