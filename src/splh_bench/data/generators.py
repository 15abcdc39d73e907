"""Datasets that need no file: scikit-learn's digits, and synthetic classes."""

import numpy as np

from splh_bench.data.options import DatasetConfig
from splh_bench.data.readers.two_views import joined
from splh_bench.data.samples import Samples, check_size
from splh_bench.errors import InputError

_LATENT, _SEPARATION, _NOISE, _ROWS_A_SEED = 64, 0.6, 0.5, 4096


class _Features:
    """Rows made on demand: class centres and scatter in a small space, mixed into a large one."""

    def __init__(self, labels: np.ndarray, n_features: int, rng: np.random.Generator) -> None:
        self.shape, self._labels = (len(labels), n_features), labels
        self._centres = _SEPARATION * rng.standard_normal((labels.max() + 1, _LATENT))
        self._mixing = rng.standard_normal((_LATENT, n_features)) / np.sqrt(_LATENT)

    def __getitem__(self, rows: slice) -> np.ndarray:
        start, stop, _ = rows.indices(self.shape[0])
        first = start - start % _ROWS_A_SEED
        made = np.concatenate([self._make(row) for row in range(first, stop, _ROWS_A_SEED)])
        return made[start - first : stop - first]

    def _make(self, start: int) -> np.ndarray:
        rng = np.random.default_rng([1, start])
        latent = rng.normal(self._centres[self._labels[start : start + _ROWS_A_SEED]])
        return rng.normal(latent @ self._mixing, _NOISE).astype(np.float32)


def synthetic(config: DatasetConfig) -> Samples:
    """Return seeded Gaussian classes of any size, for timing. They are not real data."""
    if not (config.shape and config.n_classes):
        raise InputError("Synthetic data needs dataset.shape and dataset.n_classes")
    n_items, n_features = config.shape
    check_size("dataset.shape", (n_items, n_features))
    rng = np.random.default_rng(0)
    labels = rng.permutation(n_items) % config.n_classes
    return Samples([_Features(labels, n_features, rng)], labels)


def digits(config: DatasetConfig) -> Samples:
    return _columns_of_digits(slice(None))


def digit_halves(config: DatasetConfig) -> Samples:
    """Return the left and the right half of each digit, as two views."""
    return joined(_columns_of_digits(slice(4)), _columns_of_digits(slice(4, 8)), config.view)


def _columns_of_digits(columns: slice) -> Samples:
    from sklearn.datasets import load_digits  # slow to import

    features, labels = load_digits(return_X_y=True)
    return Samples([features.reshape(-1, 8, 8)[:, :, columns]], labels)
