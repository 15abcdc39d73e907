"""Online Supervised Hashing (Cakir, Bargal and Sclaroff, CVIU 2017)."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from splh_bench.compiled import kernel
from splh_bench.hashing.base import OnlineHasher
from splh_bench.hashing.maths.codewords import add_random_codewords
from splh_bench.hashing.maths.rank_one import step_through
from splh_bench.hashing.parameters import Positive


@kernel
def _hinge_steps(
    scores: np.ndarray, gram: np.ndarray, targets: np.ndarray, steps: np.ndarray, eta: float
) -> None:
    """wⱼ += η bⱼ x wherever bⱼ wⱼᵀx < 1."""
    for i in range(len(scores)):
        moved = np.dot(gram[i], steps)
        for j in range(len(moved)):
            steps[i, j] = eta * targets[i, j] * (targets[i, j] * (scores[i, j] + moved[j]) < 1)


@kernel
def _boosting_steps(
    scores: np.ndarray, gram: np.ndarray, targets: np.ndarray, steps: np.ndarray, eta: float
) -> None:
    """In bit order, wⱼ += η bⱼ x exp(−Σ_{i≤j} bᵢ wᵢᵀx), the earlier bits already updated."""
    for i in range(len(scores)):
        moved = np.dot(gram[i], steps)
        margin = 0.0
        for j in range(len(moved)):
            margin += targets[i, j] * (scores[i, j] + moved[j])
            size = eta * math.exp(-margin)
            steps[i, j] = size * targets[i, j]
            margin += size * gram[i, i]


@dataclass(eq=False, kw_only=True)
class OSH(OnlineHasher):
    """Fit each bit to the random codeword that a class gets when first seen.

    Parameters
    ----------
    eta : step size.
    boosting : use the exponential loss of online boosting, not the hinge.
    one_codeword : give every class the same codeword, as the released code does by mistake.
    """

    eta: Positive = 0.1
    boosting: bool = False
    one_codeword: bool = False

    is_extended_here: ClassVar[bool] = True
    depends_on_chunks: ClassVar[bool] = False

    @property
    def may_collapse(self) -> bool:  # type: ignore[override]
        """With one codeword, the collapse is the released code's fault that is being shown."""
        return self.one_codeword

    def _start(self) -> None:
        super()._start()
        self.codewords_ = np.empty((0, self.n_bits), dtype=self.dtype_)

    def _update(self, X: np.ndarray, y: np.ndarray) -> None:
        self.codewords_ = add_random_codewords(self.codewords_, len(self.classes_), self.rng_)
        self._fit(X, self.codewords_[np.zeros_like(y) if self.one_codeword else y])

    def _update_multi_hot(self, X: np.ndarray, y: np.ndarray) -> None:
        """Each bit follows the majority of the sample's codewords, and a tie moves nothing."""
        self.codewords_ = add_random_codewords(self.codewords_, len(self.classes_), self.rng_)
        words = self.codewords_[np.arange(y.shape[1]) * (not self.one_codeword)]
        self._fit(X, np.sign(y.astype(self.dtype_) @ words))

    def _fit(self, X: np.ndarray, targets: np.ndarray) -> None:
        rule = _boosting_steps if self.boosting else _hinge_steps
        step_through(self.W_, X, targets, rule, self.eta)
