"""Seeded Gaussian classes at the size of the paper's data, for timing. They are not real data."""

import numpy as np

from splh_bench.data.samples import Samples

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


def generate(n_items: int, n_features: int, n_classes: int) -> Samples:
    rng = np.random.default_rng(0)
    labels = rng.permutation(n_items) % n_classes
    return Samples([_Features(labels, n_features, rng)], labels)
