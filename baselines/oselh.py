"""Online Hashing with Bit Selection (Weng and Zhu, IEEE TMM 2021)."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from splh_bench.compiled import kernel
from splh_bench.hashing.base import OnlineHasher
from splh_bench.hashing.maths.codewords import add_random_codewords
from splh_bench.hashing.maths.rank_one import step_through
from splh_bench.hashing.parameters import Count, NonNegative, Positive


@kernel
def _clipped_steps(
    scores: np.ndarray, gram: np.ndarray, targets: np.ndarray, steps: np.ndarray, C: float
) -> None:
    """W += xᵀ(g ⊙ clip(t, 0, C)), with t = 1 − g ⊙ xW/‖x‖²."""
    for i in range(len(scores)):
        moved, scale = np.dot(gram[i], steps), 1 / max(gram[i, i], 1e-30)
        for j in range(len(moved)):
            t = 1 - targets[i, j] * (scores[i, j] + moved[j]) * scale
            steps[i, j] = targets[i, j] * min(max(t, 0), C)


def select_bits(W: np.ndarray, counts: np.ndarray, n_bits: int, alpha: float) -> list[int]:
    """Greedily, the columns that were most often right by a margin, and are least alike."""
    unit = W.astype(float) / np.linalg.norm(W, axis=0)
    unlikeness = 1 - np.abs(unit.T @ unit) / (1 + alpha)
    chosen: list[int] = []
    diversity = np.ones(len(counts))
    for _ in range(n_bits):
        merit = (counts + counts[chosen].sum() + 1e-8) * diversity
        merit[chosen] = -np.inf
        chosen.append(int(merit.argmax()))
        diversity *= unlikeness[chosen[-1]]
    return chosen


@dataclass(eq=False, kw_only=True)
class OSelH(OnlineHasher):
    """Fit more bits than are needed to random codewords, and encode with the best of them.

    Parameters
    ----------
    C : the largest step.
    alpha : the larger, the less it matters that two chosen bits are alike.
    candidates : bits that are trained for each that is kept.
    """

    C: Positive = 1.0
    alpha: NonNegative = 10.0
    candidates: Count = 3

    learns_multi_hot: ClassVar[bool] = True
    depends_on_chunks: ClassVar[bool] = False

    def _start(self) -> None:
        blocks = [self._random_projection(self.n_features_in_) for _ in range(self.candidates)]
        self.W_, self.W_all_ = blocks[0], np.hstack(blocks)
        self.codewords_ = np.empty((0, self.W_all_.shape[1]), dtype=self.dtype_)
        self.counts_ = np.zeros(self.W_all_.shape[1])

    def _update(self, X: np.ndarray, y: np.ndarray) -> None:
        """A sample is learned once for each of its labels."""
        self.codewords_ = add_random_codewords(self.codewords_, y.shape[1], self.rng_)
        rows, classes = np.nonzero(y)
        if y.sum(axis=1).max() > 1:  # in the order of the labels' columns, not of their appearance
            order = np.lexsort((np.array(self.classes_)[classes], rows))
            rows, classes = rows[order], classes[order]
        steps = step_through(self.W_all_, X[rows], self.codewords_[classes], _clipped_steps, self.C)
        self.counts_ += (steps == 0).sum(axis=0)

    def _finish(self) -> None:
        self.W_ = self.W_all_[:, select_bits(self.W_all_, self.counts_, self.n_bits, self.alpha)]
