"""Online Kernel Hashing (Huang, Yang and Zheng, IJCAI 2013).

The authors ship their update only in obfuscated form. This one is a reconstruction, and could
not be checked against their code.
"""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from splh_bench.compiled import kernel
from splh_bench.hashing.anchors import WIDTH_SAMPLES, gaussian_features, mean_squared_distance
from splh_bench.hashing.base import OnlineHasher
from splh_bench.hashing.linear_form import LinearForm
from splh_bench.hashing.maths.algebra import consecutive_similarity
from splh_bench.hashing.maths.rank_one import step_through
from splh_bench.hashing.parameters import CountOrZero, Fraction, Positive


@kernel
def _passive_aggressive_steps(
    scores: np.ndarray,
    gram: np.ndarray,
    similar: np.ndarray,
    steps: np.ndarray,
    C: float,
    alpha: float,
) -> None:
    """W += min(C, ℓ/‖E‖²)·E, with E = x₁(g₁ − h₁)ᵀ + x₂(g₂ − h₂)ᵀ for codes h and targets g."""
    k = scores.shape[1]
    weakness = np.empty(k)
    for i in range(0, len(scores) - 1, 2):
        u, v = np.dot(gram[i], steps), np.dot(gram[i + 1], steps)
        distance = 0
        for j in range(k):
            u[j] += scores[i, j]
            v[j] += scores[i + 1, j]
            differs = (u[j] > 0) != (v[j] > 0)
            distance += differs
            weakness[j] = min(abs(u[j]), abs(v[j])) if differs == similar[i] else np.inf
        R = distance if similar[i] else alpha * k - distance
        if R <= 0:
            continue
        loss, squared_norm = math.sqrt(R), 0.0
        for j in range(k):
            rank = 0
            for other in range(k):
                rank += (weakness[other] < weakness[j]) | (
                    (weakness[other] == weakness[j]) & (other < j)
                )
            if rank < R:  # one of the ⌈R⌉ weakest offending bits: flip it where that is cheaper
                row, score = (i, u[j]) if abs(u[j]) <= abs(v[j]) else (i + 1, v[j])
                steps[row, j] = -2 if score > 0 else 2
                loss += 2 * abs(score)
                squared_norm += 4 * gram[row, row]
        size = min(C, loss / squared_norm)
        for j in range(k):
            steps[i, j] *= size
            steps[i + 1, j] *= size


@dataclass(eq=False, kw_only=True)
class OKH(OnlineHasher):
    """Passive-aggressive updates on consecutive pairs, over Gaussian features and a constant.

    Parameters
    ----------
    C : the largest step.
    alpha : the share of bits in which dissimilar samples should differ.
    n_anchors : anchors, taken from the start of the stream; 0 for plain features.
    """

    C: Positive = 0.001
    alpha: Fraction = 0.3
    n_anchors: CountOrZero = 300

    learns_multi_hot: ClassVar[bool] = True
    shares_work: ClassVar[bool] = True

    @property
    def depends_on_chunks(self) -> bool:  # type: ignore[override]
        """It learns pair by pair, but the first chunk gives its kernel."""
        return self.n_anchors > 0

    def _start(self) -> None:
        self.W_ = np.empty((0, self.n_bits), dtype=self.dtype_)

    def _chunk_size(self) -> int:
        return max(WIDTH_SAMPLES, self.n_anchors + self.n_anchors % 2)

    def _update(self, X: np.ndarray, y: np.ndarray) -> None:
        if not len(self.W_):
            self._choose_anchors(X)
        features = self._shared(gaussian_features, X, self.anchors_, self.scale_)
        features = np.hstack([features, np.ones((len(X), 1), dtype=X.dtype)])
        similar = consecutive_similarity(y)
        step_through(self.W_, features, similar, _passive_aggressive_steps, self.C, self.alpha)

    def _choose_anchors(self, X: np.ndarray) -> None:
        self.anchors_ = X[: self.n_anchors].copy()
        # The authors use the mean squared distance as the standard deviation, squaring it again.
        self.scale_ = 2 * mean_squared_distance(X, self.anchors_) ** 2
        self.W_ = self._random_projection((len(self.anchors_) or X.shape[1]) + 1)

    def _linear_form(self) -> LinearForm:
        kernel = self.anchors_, self.scale_
        return LinearForm(self.W_[:-1], self.W_[-1], gaussian_features, kernel)
