"""A method of your own. See docs/guides/add-a-method.md."""

from dataclasses import dataclass

import numpy as np

from splh_bench import OnlineHasher


@dataclass(eq=False, kw_only=True)
class NearestMean(OnlineHasher):
    """Each bit splits the classes at random, and asks which side's means a sample is closer to."""

    shrinkage: float = 1.0  # the count added to each class, which pulls rare ones towards zero

    depends_on_chunks = False  # it keeps sums, so the length of a chunk makes no difference

    def _start(self) -> None:
        self.sums_ = np.zeros((0, self.n_features_in_))
        self.counts_ = np.zeros(0)

    def _update(self, X: np.ndarray, y: np.ndarray) -> None:
        n_new = len(self.classes_) - len(self.counts_)  # classes may appear at any time
        self.sums_ = np.pad(self.sums_, ((0, n_new), (0, 0)))
        self.counts_ = np.pad(self.counts_, (0, n_new))
        members = y == np.arange(len(self.counts_))[:, None]
        self.sums_ += members @ X
        self.counts_ += members.sum(axis=1)

    def _finish(self) -> None:
        means = self.sums_ / (self.counts_ + self.shrinkage)[:, None]
        sides = self.rng_.choice([-1.0, 1.0], (len(means), self.n_bits))
        self.W_ = (means.T @ (sides - sides.mean(axis=0))).astype(self.dtype_)
