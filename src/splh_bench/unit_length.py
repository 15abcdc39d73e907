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


def centred_rows(
    features: np.ndarray, rows: np.ndarray, mean: np.ndarray, scale: float | None
) -> np.ndarray:
    """These rows less the mean, each of unit length, or else all divided by one `scale`."""
    if scale is None:
        return unit_rows(features, rows, mean)
    return (features[rows] - mean.astype(np.float32)) / np.float32(scale)


def less_the_past(X: np.ndarray, total: np.ndarray, n_seen: int) -> tuple[np.ndarray, np.ndarray]:
    """Return each row less the mean of the stream up to and including it, and the new `total`."""
    # Adding row by row gives the same rounding wherever the stream is cut.
    sums = np.vstack([total, X]).cumsum(axis=0)[1:]
    counts = n_seen + np.arange(1, len(X) + 1)[:, None]
    return (X - sums / counts).astype(np.float32), sums[-1].copy()
