"""The authors' preprocessing: subtract a mean, then scale each row to unit length."""

import math

import numpy as np

from splh_bench.compiled import kernel


@kernel
def _centre_and_scale(
    features: np.ndarray, rows: np.ndarray, mean: np.ndarray, out: np.ndarray
) -> None:
    for i in range(len(rows)):
        source, target, squares = features[rows[i]], out[i], 0.0
        for j in range(len(mean)):
            value = target[j] = source[j] - mean[j]
            squares += np.float64(value) * value
        scale = np.float32(1 / math.sqrt(squares) if squares > 1e-70 else 0)
        for j in range(len(mean)):
            target[j] *= scale


def unit_rows(features: np.ndarray, rows: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """These rows, centred and scaled, in one pass. A row that equals the mean stays zero."""
    out = np.empty((len(rows), features.shape[1]), dtype=np.float32)
    _centre_and_scale(features, rows, mean.astype(np.float32), out)
    return out


def mean_of(features: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The mean of these rows, without gathering them all at once."""
    blocks = np.array_split(np.sort(rows), len(rows) // 4096 + 1)
    sums = [features[block].sum(axis=0, dtype=float) for block in blocks]
    return np.sum(sums, axis=0) / len(rows)


class RunningMean:
    """Centring that uses only the samples seen so far."""

    def __init__(self, n_features: int) -> None:
        self.mean, self._n_seen = np.zeros(n_features), 0

    def unit_rows(self, X: np.ndarray) -> np.ndarray:
        """Centre each row on the mean of the stream up to and including it."""
        counts = self._n_seen + np.arange(1, len(X) + 1)[:, None]
        means = (self._n_seen * self.mean + X.cumsum(axis=0, dtype=float)) / counts
        self.mean, self._n_seen = means[-1].copy(), self._n_seen + len(X)
        return unit_rows((X - means).astype(np.float32), np.arange(len(X)), np.zeros(X.shape[1]))
