"""Online Hashing with Mutual Information (Cakir, He, Bargal and Sclaroff, ICCV 2017).

Codes are relaxed to t = 2·sigmoid(A·Wᵀx) − 1 = tanh(A·Wᵀx / 2). A step changes W by rank one, so
the reservoir's projections are updated after each sample and recomputed only once a chunk.
"""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from splh_bench.compiled import kernel
from splh_bench.hashing.algebra import share_a_class, with_rows
from splh_bench.hashing.base import OnlineHasher
from splh_bench.hashing.parameters import Count, NonNegative, Positive
from splh_bench.metrics.information import mutual_information, neighbours_of

_TRIGGER_INTERVAL = 100


@kernel
def _information_slopes(products: np.ndarray, near: np.ndarray, k: int, bins: int) -> np.ndarray:
    """The derivative of the mutual information, in bits, by the distance to each stored item.

    A distance is (k − product)/2, and is shared between the two histogram centres around it.
    """
    n, width = len(products), k / bins
    lower = np.empty(n, dtype=np.uint32)
    mass = np.zeros((2, bins + 1))
    sizes = np.zeros(2)
    for i in range(n):
        position = (k - products[i]) * (0.5 / width)
        centre = min(int(position), bins - 1) if position > 0 else 0
        group = int(near[i])
        lower[i] = centre
        mass[group, centre] += centre + 1 - position
        mass[group, centre + 1] += position - centre
    pointwise = np.zeros((2, bins + 1))
    for group in range(2):
        for centre in range(bins + 1):
            sizes[group] += mass[group, centre]
        for centre in range(bins + 1):
            overall = (mass[0, centre] + mass[1, centre]) / n
            if mass[group, centre] > 0:
                pointwise[group, centre] = math.log2(mass[group, centre] / sizes[group] / overall)
    slopes = np.empty(n, dtype=products.dtype)
    for i in range(n):
        row = pointwise[int(near[i])]
        slopes[i] = (row[lower[i] + 1] - row[lower[i]]) * (1 / (width * n))
    return slopes


@kernel
def _ascent(
    code: np.ndarray, stored: np.ndarray, near: np.ndarray, bins: int, exact: bool
) -> np.ndarray:
    """The gradient of the mutual information by A·Wᵀx, for relaxed codes (k,) and (k, n)."""
    slopes = _information_slopes(np.dot(code, stored), near, len(code), bins)
    gradient, total = np.dot(stored, slopes), 0.0
    for i in range(len(slopes)):
        total += slopes[i]
    for j in range(len(code)):
        # A distance changes with φ by −(2φᵣ − 1); the released code has −φᵣ/2.
        by_phi = -gradient[j] if exact else -(gradient[j] + total) / 4
        gradient[j] = by_phi * (1 - code[j] * code[j]) / 4
    return gradient


@kernel
def _add_outer(projections: np.ndarray, step: np.ndarray, overlaps: np.ndarray) -> None:
    for j in range(len(step)):
        for i in range(len(overlaps)):
            projections[j, i] += step[j] * overlaps[i]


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

    def _start(self) -> None:
        super()._start()
        self.W_trained_ = self.W_.copy()
        self.reservoir_ = np.empty((0, self.n_features_in_), dtype=self.dtype_)
        self.reservoir_y_ = np.empty((0, 0), dtype=bool)
        self.n_offered_ = self.n_steps_ = 0

    def _chunk_size(self) -> int:
        return _TRIGGER_INTERVAL

    def _update(self, X: np.ndarray, y: np.ndarray) -> None:
        self._make_room(len(X), y.shape[1])
        slots = self._draw_slots(len(X))
        self._ascend(X, y, slots)
        self._replace(X, y, slots)
        self._publish_if_better()

    def _make_room(self, n_new: int, n_classes: int) -> None:
        """Add empty places while the reservoir fills, and a column for each new class."""
        added = min(n_new, self.reservoir_size - len(self.reservoir_))
        self.reservoir_ = with_rows(self.reservoir_, len(self.reservoir_) + added)
        new_classes = n_classes - self.reservoir_y_.shape[1]
        self.reservoir_y_ = np.pad(self.reservoir_y_, ((0, added), (0, new_classes)))

    def _draw_slots(self, n_new: int) -> np.ndarray:
        """Reservoir sampling: the place that each sample takes, which may lie past the end."""
        order = self.n_offered_ + np.arange(n_new)
        return np.where(order < self.reservoir_size, order, self.rng_.integers(order + 1))

    def _ascend(self, X: np.ndarray, y: np.ndarray, slots: np.ndarray) -> None:
        """One step for each sample, against the reservoir as it stands at that moment."""
        half_A = self.A / 2
        scores, gram = half_A * (X @ self.W_trained_), half_A * (X @ X.T)
        stored = half_A * self.W_trained_.T @ self.reservoir_.T
        overlaps = (half_A * X) @ self.reservoir_.T
        near, near_in_chunk = share_a_class(y, self.reservoir_y_), share_a_class(y, y)
        steps, relaxed = np.zeros_like(scores), np.empty_like(stored)
        for i, slot in enumerate(slots.tolist()):
            filled = min(self.n_offered_, self.reservoir_size)
            if filled >= max(self.reservoir_size // 10, 1):
                code = np.tanh(scores[i] + gram[i] @ steps)
                codes = np.tanh(
                    stored[:, :filled], out=relaxed if filled == stored.shape[1] else None
                )
                gradient = _ascent(code, codes, near[i], self.bins, self.exact_gradient)
                self.n_steps_ += 1
                steps[i] = self.A * self.eta / (1 + self.decay * self.n_steps_) * gradient
                _add_outer(stored, steps[i], overlaps[i])
            if slot < self.reservoir_size:
                stored[:, slot] = scores[i] + gram[i] @ steps
                overlaps[:, slot], near[:, slot] = gram[i], near_in_chunk[i]
            self.n_offered_ += 1
        self.W_trained_ += X.T @ steps

    def _replace(self, X: np.ndarray, y: np.ndarray, slots: np.ndarray) -> None:
        for i in np.flatnonzero(slots < self.reservoir_size):
            self.reservoir_[slots[i]], self.reservoir_y_[slots[i]] = X[i], y[i]

    def _publish_if_better(self) -> None:
        neighbours = neighbours_of(self.reservoir_y_)
        trained, published = (
            mutual_information(self.reservoir_ @ W > 0, neighbours)
            for W in (self.W_trained_, self.W_)
        )
        if trained - published > self.theta:
            self.W_ = self.W_trained_.copy()
