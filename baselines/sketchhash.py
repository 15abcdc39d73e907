"""Online Sketching Hashing (Leng, Wu, Cheng, Bai and Lu, CVPR 2015)."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import linalg

from splh_bench.hashing.base import OnlineHasher
from splh_bench.hashing.linear_form import LinearForm
from splh_bench.hashing.parameters import Count


def shrink(rows: np.ndarray, keep: int) -> np.ndarray:
    """Frequent Directions: lower each squared singular value by the one after the first `keep`."""
    if len(rows) <= keep:
        return rows
    squares, directions = linalg.eigh(rows @ rows.T, driver="evd", check_finite=False)
    floor, kept = max(squares[-keep - 1], 0), slice(len(rows) - keep, None)
    ratios = np.divide(
        floor, squares[kept], out=np.ones_like(squares[kept]), where=squares[kept] > floor
    )
    return (directions[:, kept] * np.sqrt(1 - ratios)).T @ rows


def insert(
    sketch: np.ndarray, has_been_full: bool, rows: np.ndarray, size: int
) -> tuple[np.ndarray, bool]:
    if has_been_full:  # the authors shrink at every chunk from then on, room or not
        sketch = shrink(sketch, size // 2)
    while len(rows) > (room := size - len(sketch)):
        sketch = shrink(np.vstack([sketch, rows[:room]]), size // 2)
        has_been_full, rows = True, rows[room:]
    return np.vstack([sketch, rows]), has_been_full


def sketch_after(
    sketch: np.ndarray,
    has_been_full: bool,
    mean: np.ndarray,
    seen: int,
    X: np.ndarray,
    n_t: int,
    size: int,
) -> tuple[np.ndarray, bool, np.ndarray, int]:
    """Each chunk goes in centred on its own mean, with a row for how far the mean has moved."""
    for start in range(0, len(X), n_t):
        chunk = X[start : start + n_t]
        new, chunk_mean = len(chunk), chunk.mean(axis=0)
        rows = chunk - chunk_mean
        if seen:
            rows = np.vstack([rows, math.sqrt(seen * new / (seen + new)) * (chunk_mean - mean)])
        mean, seen = mean + new / (seen + new) * (chunk_mean - mean), seen + new
        sketch, has_been_full = insert(sketch, has_been_full, rows, size)
    return sketch, has_been_full, mean, seen


def rotated_directions(rows: np.ndarray, n_bits: int, rng: np.random.Generator) -> np.ndarray:
    """The top right singular vectors of `rows`, times a random rotation."""
    padded = np.pad(rows, ((0, max(n_bits - len(rows), 0)), (0, 0)))
    directions = np.linalg.svd(padded, full_matrices=False)[2][:n_bits]
    # A singular vector's sign is LAPACK's choice, which differs between builds.
    directions *= np.sign(directions @ rng.standard_normal(rows.shape[1]))[:, None]
    rotation = np.linalg.qr(rng.standard_normal((n_bits, n_bits)))[0]
    return (directions.T @ rotation).astype(rows.dtype)


@dataclass(eq=False, kw_only=True)
class SketchHash(OnlineHasher):
    """PCA hashing on a Frequent Directions sketch of the centred stream. Labels are not used.

    Parameters
    ----------
    sketch_size : rows of the sketch.
    n_t : samples in a chunk.
    """

    sketch_size: Count = 200
    n_t: Count = 50

    supervised: ClassVar[bool] = False
    shares_work: ClassVar[bool] = True
    depends_on_chunks: ClassVar[bool] = False

    def _start(self) -> None:
        self.sketch_ = np.empty((0, self.n_features_in_), dtype=self.dtype_)
        self.mean_ = np.zeros(self.n_features_in_, dtype=self.dtype_)
        self.n_sketched_ = 0
        self.has_been_full_ = False

    def _chunk_size(self) -> int:
        return self.n_t * math.ceil(super()._chunk_size() / self.n_t)

    def _max_bits(self, n_features: int) -> float:
        return min(self.sketch_size, n_features)

    def _update(self, X: np.ndarray, y: np.ndarray) -> None:
        state = self.sketch_, self.has_been_full_, self.mean_, self.n_sketched_
        state = self._shared(sketch_after, *state, X, self.n_t, self.sketch_size)
        self.sketch_, self.has_been_full_, self.mean_, self.n_sketched_ = state

    def _finish(self) -> None:
        self.W_ = rotated_directions(self.sketch_, self.n_bits, self.rng_)

    def _linear_form(self) -> LinearForm:
        return LinearForm(self.W_, -(self.mean_ @ self.W_))


@dataclass(eq=False, kw_only=True)
class ReleasedSketchHash(OnlineHasher):
    """What the released code computes, having lost its sketch: PCA of the last `n_t` samples."""

    n_t: Count = 50

    supervised: ClassVar[bool] = False
    depends_on_chunks: ClassVar[bool] = False

    def _start(self) -> None:
        self.latest_ = np.empty((0, self.n_features_in_), dtype=self.dtype_)

    def _max_bits(self, n_features: int) -> float:
        return min(self.n_t, n_features)

    def _update(self, X: np.ndarray, y: np.ndarray) -> None:
        self.latest_ = np.vstack([self.latest_, X[-self.n_t :]])[-self.n_t :]

    def _finish(self) -> None:
        centred = self.latest_ - self.latest_.mean(axis=0)
        self.W_ = rotated_directions(centred, self.n_bits, self.rng_)
