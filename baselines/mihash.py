"""Online Hashing with Mutual Information (Cakir, He, Bargal and Sclaroff, ICCV 2017).

The reservoir's scores are computed once a chunk, and follow the steps from there.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from splh_bench.hashing.base import OnlineHasher
from splh_bench.hashing.maths.algebra import with_rows
from splh_bench.hashing.parameters import Count, NonNegative, Positive
from splh_bench.metrics.mutual_information import Distances, neighbours_of

from .mihash_steps import ascend, padded, scratch_for

_TRIGGER_INTERVAL = 100


@dataclass(eq=False, kw_only=True)
class MIHash(OnlineHasher):
    """Ascend the mutual information between a sample's distances and its neighbours in a reservoir.

    Parameters
    ----------
    theta : the gain in mutual information that makes the trained weights the hash function.
    reservoir_size : samples kept, drawn uniformly from the stream.
    A : steepness of the sigmoid.
    bins : intervals of the distance histograms.
    eta, decay : step t has size eta / (1 + decay·t).
    exact_gradient : use the true derivative of the distance, not the released code's.
    """

    theta: float = 0.0
    reservoir_size: Count = 1000
    A: Positive = 10.0
    bins: Count = 16
    eta: Positive = 1.0
    decay: NonNegative = 0.0
    exact_gradient: bool = False

    learns_multi_hot: ClassVar[bool] = True
    depends_on_chunks: ClassVar[bool] = False

    def _start(self) -> None:
        super()._start()
        self.W_trained_ = self.W_.copy()
        self.reservoir_ = np.empty((0, self.n_features_in_), dtype=self.dtype_)
        self.reservoir_y_ = np.empty((0, 0), dtype=bool)
        self.n_offered_ = self.n_steps_ = 0

    def _chunk_size(self) -> int:
        # While the reservoir fills, it grows at every trigger.
        return _TRIGGER_INTERVAL * (1 if self.n_offered_ < self.reservoir_size else 20)

    def _update(self, X: np.ndarray, y: np.ndarray) -> None:
        self._make_room(len(X), y.shape[1])
        stored = padded(self.A / 2 * (self.reservoir_ @ self.W_trained_))
        by_class, published = self.reservoir_y_.T.copy(), Distances(self.reservoir_ @ self.W_ > 0)
        for start in range(0, len(X), _TRIGGER_INTERVAL):
            rows = slice(start, start + _TRIGGER_INTERVAL)
            slots = self._draw_slots(len(X[rows]))
            self._ascend(X[rows], y[rows], slots, stored, by_class)
            places = self._replace(X[rows], y[rows], slots)
            published.replace(places, self.reservoir_[places] @ self.W_ > 0)
            trained, near = (
                Distances(stored[:, : self.n_bits] > 0),
                neighbours_of(self.reservoir_y_),
            )
            if trained.information(near) - published.information(near) > self.theta:
                self.W_, published = self.W_trained_.copy(), trained

    def _check_weights(self) -> None:
        self._check_size(self.W_trained_)  # the trigger would never publish diverged weights

    def _make_room(self, n_new: int, n_classes: int) -> None:
        """Add empty places while the reservoir fills, and a column for each new class."""
        added = min(n_new, self.reservoir_size - len(self.reservoir_))
        if added:
            self.reservoir_ = with_rows(self.reservoir_, len(self.reservoir_) + added)
        new_classes = n_classes - self.reservoir_y_.shape[1]
        self.reservoir_y_ = np.pad(self.reservoir_y_, ((0, added), (0, new_classes)))

    def _draw_slots(self, n_new: int) -> np.ndarray:
        """Reservoir sampling: the place that each sample takes, which may lie past the end."""
        order = self.n_offered_ + np.arange(n_new)
        return np.where(order < self.reservoir_size, order, self.rng_.integers(order + 1))

    def _ascend(
        self,
        X: np.ndarray,
        y: np.ndarray,
        slots: np.ndarray,
        stored: np.ndarray,
        by_class: np.ndarray,
    ) -> None:
        """Steps begin once a tenth of the reservoir is filled."""
        n_filled = np.minimum(self.n_offered_ + np.arange(len(X)), self.reservoir_size)
        is_step = n_filled >= max(self.reservoir_size // 10, 1)
        sizes = is_step * self.A * self.eta / (1 + self.decay * (self.n_steps_ + is_step.cumsum()))
        scaled, scratch = self.A / 2 * X, scratch_for(stored, self.bins)
        products = scaled @ self.W_trained_, scaled @ X.T, scaled @ self.reservoir_.T
        steps = ascend(
            *products, y, slots, sizes, n_filled, stored, by_class, scratch, self.exact_gradient
        )
        self.W_trained_ += X.T @ steps
        self.n_offered_, self.n_steps_ = (
            self.n_offered_ + len(X),
            self.n_steps_ + int(is_step.sum()),
        )

    def _replace(self, X: np.ndarray, y: np.ndarray, slots: np.ndarray) -> np.ndarray:
        """Return the places that have changed."""
        for i in np.flatnonzero(slots < self.reservoir_size):
            self.reservoir_[slots[i]], self.reservoir_y_[slots[i]] = X[i], y[i]
        return np.unique(slots[slots < self.reservoir_size])
