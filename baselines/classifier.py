"""The classifier baseline of Sablayrolles, Douze, Usunier and Jégou (arXiv 1609.06753)."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from splh_bench.hashing.base import OnlineHasher
from splh_bench.hashing.maths.algebra import solve_ridge, sums_by_class, with_rows
from splh_bench.hashing.maths.codewords import separated_codewords
from splh_bench.hashing.parameters import Positive


@dataclass(eq=False, kw_only=True)
class Classifier(OnlineHasher):
    """A sample's code is the codeword of its predicted class.

    The classifier is a ridge regression onto one-hot labels, with an intercept. Its sums are
    streamed, so one pass gives exactly the batch solution. `ridge` is the penalty.
    """

    ridge: Positive = 1.0

    depends_on_chunks: ClassVar[bool] = False

    def _start(self) -> None:
        self.counts_ = np.zeros(0)

    def _update(self, X: np.ndarray, y: np.ndarray) -> None:
        if not self.counts_.size:
            # Sums around the first chunk's mean lose fewer digits than sums around zero.
            self.origin_ = X.mean(axis=0)
            self.gram_ = np.zeros((X.shape[1], X.shape[1]))
            self.class_sums_ = np.zeros((0, X.shape[1]))
        X, c = X - self.origin_, len(self.classes_)
        self.gram_ += X.T @ X
        self.class_sums_ = with_rows(self.class_sums_, c) + sums_by_class(X, y, c)
        self.counts_ = with_rows(self.counts_, c) + np.bincount(y, minlength=c)

    def _finish(self) -> None:
        n = self.counts_.sum()
        mean = self.class_sums_.sum(axis=0) / n
        self.gram_ -= np.outer(n * mean, mean)
        # A penalty below the rounding error of the sums could leave the system indefinite.
        noise = 4 * np.finfo(self.dtype_).eps * self.gram_.trace() / np.sqrt(len(mean))
        ridge = max(self.ridge, noise)
        W = solve_ridge(self.gram_, ridge, self.class_sums_.T - np.outer(mean, self.counts_))
        self.W_ = W.astype(self.dtype_)
        self.intercept_ = (self.counts_ / n - (self.origin_ + mean) @ W).astype(self.dtype_)
        codewords = separated_codewords(len(self.counts_), self.n_bits, self.rng_)
        self.codewords_ = codewords.astype(self.dtype_)

    def _class_scores(self, X: np.ndarray) -> np.ndarray:
        return X @ self.W_ + self.intercept_

    def _project(self, X: np.ndarray) -> np.ndarray:
        return self.codewords_[self._class_scores(X).argmax(axis=1)]
