"""Online Hashing with Efficient Updating of Binary Codes (Weng and Zhu, AAAI 2020).

The database stores only fixed ITQ codes h. Its codes are sgn(hP), so bringing them up to date needs
no features. Under `database_codes=own`, queries are sgn(xQ).
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from splh_bench.compiled import kernel
from splh_bench.hashing.base import OnlineHasher
from splh_bench.hashing.maths.rank_one import step_through
from splh_bench.hashing.maths.rotation import itq_rotation, principal_directions, random_rotation
from splh_bench.hashing.parameters import Count, Positive


@kernel
def _released_steps(
    scores: np.ndarray, gram: np.ndarray, targets: np.ndarray, steps: np.ndarray, C: float
) -> None:
    """A += vᵀ(g ⊙ t), with t = min(C, 1 − g ⊙ vA/‖v‖²), which may be negative."""
    for i in range(len(scores)):
        moved, scale = np.dot(gram[i], steps), 1 / max(gram[i, i], 1e-30)
        for j in range(len(moved)):
            t = 1 - targets[i, j] * (scores[i, j] + moved[j]) * scale
            steps[i, j] = targets[i, j] * min(C, t)


@kernel
def _passive_aggressive_steps(
    scores: np.ndarray, gram: np.ndarray, targets: np.ndarray, steps: np.ndarray, C: float
) -> None:
    """The same with t = clip((1 − g ⊙ vA)/‖v‖², 0, C)."""
    for i in range(len(scores)):
        moved, scale = np.dot(gram[i], steps), 1 / max(gram[i, i], 1e-30)
        for j in range(len(moved)):
            t = (1 - targets[i, j] * (scores[i, j] + moved[j])) * scale
            steps[i, j] = targets[i, j] * min(C, max(t, 0))


@dataclass(eq=False, kw_only=True)
class OHWEU(OnlineHasher):
    """Map fixed codes (by P) and features (by Q) to the signs of a random projection of the labels.

    Parameters
    ----------
    C : the largest step.
    warmup : the first samples, to which ITQ is fitted.
    mended : take true passive-aggressive steps, not the released code's.
    """

    C: Positive = 0.1
    warmup: Count = 300
    mended: bool = False

    learns_multi_hot: ClassVar[bool] = True
    own_codes: ClassVar[str] = "features"

    def _start(self) -> None:
        self.W_codes_ = self._random_projection(self.n_bits)  # P
        self.W_queries_ = self._random_projection(self.n_features_in_)  # Q
        self.label_projection_ = np.empty((0, self.n_bits))  # G
        self.itq_ = np.empty((0, self.n_bits), dtype=self.dtype_)

    def _chunk_size(self) -> int:
        return max(self.warmup, super()._chunk_size())

    def _max_bits(self, n_features: int) -> float:
        return n_features

    def _update(self, X: np.ndarray, y: np.ndarray) -> None:
        if not self.itq_.size:
            first = X[: self.warmup]
            U = principal_directions(first, self.n_bits, self.rng_)[0]
            self.itq_ = U @ itq_rotation(first @ U, random_rotation(self.n_bits, self.rng_))
        new = self.rng_.standard_normal(
            (max(y.shape[1] - len(self.label_projection_), 0), self.n_bits)
        )
        self.label_projection_ = np.vstack([self.label_projection_, new])
        targets = np.sign(y @ self.label_projection_[: y.shape[1]]).astype(self.dtype_)
        rule = _passive_aggressive_steps if self.mended else _released_steps
        step_through(self.W_queries_, X, targets, rule, self.C)
        step_through(self.W_codes_, np.sign(X @ self.itq_), targets, rule, self.C)

    def _project(self, X: np.ndarray) -> np.ndarray:
        return np.sign(X @ self.itq_) @ self.W_codes_

    def _project_queries(self, X: np.ndarray) -> np.ndarray:
        return X @ self.W_queries_
