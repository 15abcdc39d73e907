"""Streamed kernel ridge regression onto class codewords.

Nothing here is new: anchor features, ridge regression from running sums, and output codes are
all standard. It is here to show how much headroom the paper's protocol leaves.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import softmax

from splh_bench.hashing.anchors import WIDTH_SAMPLES, gaussian_features, mean_squared_distance
from splh_bench.hashing.parameters import Auto, CountOrZero, Positive

from .classifier import Classifier


@dataclass(eq=False, kw_only=True)
class AnchorRidge(Classifier):
    """Class scores from Gaussian features; each bit is a vote of the classes' codewords.

    A sample whose class is clear gets that class's codeword. A doubtful one lands between the
    codewords of its likely classes, so it ranks behind the clear cases of each.

    Parameters
    ----------
    n_anchors : anchors, taken from the start of the stream; 0 for plain features.
    width : the kernel is exp(−‖x − a‖² / (width · mean squared distance)).
    ridge : the regression's penalty.
    temperature : votes are the softmax of the class scores over this. A high value tends to
        plain regression onto the codewords, a low one to the classifier's single vote. "auto"
        is 1 for up to ten classes, and falls in proportion beyond, as the scores do.
    """

    n_anchors: CountOrZero = 4000
    width: Positive = 1.0
    ridge: Positive = 0.003
    temperature: Positive | Auto = "auto"

    depends_on_chunks: ClassVar[bool] = True  # the first one gives its kernel

    def _chunk_size(self) -> int:
        return WIDTH_SAMPLES if self.counts_.size else max(WIDTH_SAMPLES, self.n_anchors)

    def _update(self, X: np.ndarray, y: np.ndarray) -> None:
        if not self.counts_.size:
            self.anchors_ = X[: self.n_anchors].copy()
            self.scale_ = self.width * mean_squared_distance(X, self.anchors_)
        super()._update(gaussian_features(X, self.anchors_, self.scale_), y)

    def _project(self, X: np.ndarray) -> np.ndarray:
        scores = self._class_scores(gaussian_features(X, self.anchors_, self.scale_))
        auto = min(10 / scores.shape[1], 1)
        votes = softmax(scores / (auto if self.temperature == "auto" else self.temperature), axis=1)
        # Only what a class gets above an even share counts, or unbalanced bits would never vary.
        return (votes - 1 / len(self.codewords_)) @ self.codewords_
