"""Principal directions, and the rotation that brings projections nearest to binary codes."""

import numpy as np
from scipy import linalg
from sklearn.utils.extmath import randomized_svd

_EXACT_UP_TO = 1024  # features or samples; beyond, an exact decomposition takes many seconds


def principal_directions(
    X: np.ndarray, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return the directions (features, count), and the share of the variance along each.

    Where the samples span fewer, random ones stand in for the rest.
    """
    centred, (n, d) = X - X.mean(axis=0), X.shape
    if d <= _EXACT_UP_TO:
        squares, directions = linalg.eigh((centred.T @ centred).astype(float), driver="evd")
        squares, directions = squares[::-1][:count], directions[:, ::-1][:, :count]
    else:
        seed = int(rng.integers(2**31))
        _, values, rows = randomized_svd(
            centred, min(count, n), n_oversamples=20, n_iter=4, random_state=seed
        )
        lacking = rng.standard_normal((d, count - len(rows))) / np.sqrt(d)
        squares, directions = np.pad(values**2, (0, count - len(rows))), np.c_[rows.T, lacking]
    # An eigenvector's sign is LAPACK's choice, which differs between builds.
    directions = directions * np.sign(rng.standard_normal(d) @ directions)
    return directions.astype(X.dtype), squares / (np.vdot(centred, centred) or 1)


def random_rotation(size: int, rng: np.random.Generator) -> np.ndarray:
    return np.linalg.qr(rng.standard_normal((size, size)))[0]


def itq_rotation(V: np.ndarray, start: np.ndarray, n_steps: int = 51) -> np.ndarray:
    """Return ITQ's rotation R, by alternating B = sgn(VR) with the R that best fits B."""
    R = start.astype(V.dtype)
    for _ in range(n_steps):
        B = 2 * (V @ R >= 0).astype(V.dtype) - 1
        left, _, right = np.linalg.svd(V.T @ B, full_matrices=False)
        R = left @ right
    return R
