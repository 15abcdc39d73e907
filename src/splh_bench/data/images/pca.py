"""Exact PCA of rows that come in blocks."""

from collections.abc import Iterable

import numpy as np


def fit_pca(blocks: Iterable[np.ndarray], n_components: int) -> tuple[np.ndarray, np.ndarray]:
    """The mean, and the directions (n_components, features) by falling variance."""
    n, total, gram = 0, np.zeros(1), np.zeros(1)
    for block in blocks:
        rows = block.astype(float)
        n, total, gram = n + len(rows), total + rows.sum(axis=0), gram + rows.T @ rows
    mean = total / n
    directions = np.linalg.eigh(gram - n * np.outer(mean, mean))[1].T[::-1][:n_components]
    largest = np.take_along_axis(directions, np.abs(directions).argmax(axis=1)[:, None], axis=1)
    return mean, directions * np.sign(largest)  # signs that do not depend on the LAPACK build
