"""Hadamard Codebook based Online Hashing (Lin, Ji, Liu and Wu, ACM MM 2018)."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from splh_bench.compiled import kernel
from splh_bench.hashing.base import OnlineHasher
from splh_bench.hashing.maths.codewords import add_hadamard_codewords
from splh_bench.hashing.maths.rank_one import step_through
from splh_bench.hashing.parameters import Count, Positive


@kernel
def _regression_steps(
    scores: np.ndarray, gram: np.ndarray, targets: np.ndarray, steps: np.ndarray, eta: float
) -> None:
    for i in range(len(scores)):
        moved = np.dot(gram[i], steps)
        for j in range(len(moved)):
            f = math.tanh(scores[i, j] + moved[j])
            steps[i, j] = -eta * (f - targets[i, j]) * (1 - f * f)


@dataclass(eq=False, kw_only=True)
class HCOH(OnlineHasher):
    """Regress f = tanh(Wᵀx) onto the class's Hadamard codeword b.

    W ← W − η x ((f − b) ⊙ (1 − f²))ᵀ, averaged over `n_t` samples.
    """

    n_t: Count = 1
    eta: Positive = 0.2

    is_extended_here: ClassVar[bool] = True
    depends_on_chunks: ClassVar[bool] = False

    def _start(self) -> None:
        super()._start()
        self.codewords_ = np.empty((0, self.n_bits), dtype=self.dtype_)

    def _chunk_size(self) -> int:
        return self.n_t * math.ceil(super()._chunk_size() / self.n_t)

    def _update(self, X: np.ndarray, y: np.ndarray) -> None:
        self.codewords_ = add_hadamard_codewords(self.codewords_, len(self.classes_), self.rng_)
        self._regress(X, self.codewords_[y])

    def _update_multi_hot(self, X: np.ndarray, y: np.ndarray) -> None:
        """The target is the mean of the sample's codewords."""
        self.codewords_ = add_hadamard_codewords(self.codewords_, len(self.classes_), self.rng_)
        X, L = X[y.any(axis=1)], y[y.any(axis=1)].astype(self.dtype_)
        self._regress(X, L @ self.codewords_[: L.shape[1]] / L.sum(axis=1, keepdims=True))

    def _regress(self, X: np.ndarray, targets: np.ndarray) -> None:
        if self.n_t == 1:
            step_through(self.W_, X, targets, _regression_steps, self.eta)
            return
        for start in range(0, len(X), self.n_t):
            x, b = X[start : start + self.n_t], targets[start : start + self.n_t]
            f = np.tanh(x @ self.W_)
            self.W_ -= self.eta / len(x) * x.T @ ((f - b) * (1 - f * f))
