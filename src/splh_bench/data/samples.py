"""What a reader finds in a file, and the limits on it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

from splh_bench.errors import InputError

MAX_ITEMS, MAX_FEATURES, MAX_VALUES = 10**8, 10**6, 2 * 10**10

_BLOCK_VALUES = 1 << 23


@dataclass
class Samples:
    """Features as matrices stacked on one another, which may still be on disk."""

    parts: list[Any]
    labels: np.ndarray
    sides: np.ndarray | None = None
    """If the file has its own split: for each row, `DATABASE`, `QUERY` or `TRAINING`."""
    labels_from: str = "the dataset"
    notes: list[str] = field(default_factory=list)
    """What of the file was left out, or read in a way that its user should know of."""

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.labels), math.prod(self.parts[0].shape[1:])

    def blocks(self) -> Iterator[np.ndarray]:
        """All rows in order, a few megabytes at a time. Images are flattened."""
        n_features = self.shape[1]
        step = max(_BLOCK_VALUES // n_features, 1)
        for part in self.parts:
            for start in range(0, part.shape[0], step):
                yield dense(part[start : start + step]).reshape(-1, n_features)


def dense(matrix: Any) -> np.ndarray:
    return matrix.toarray() if sparse.issparse(matrix) else np.asarray(matrix[:])


def check_size(name: str, shape: tuple[int, ...]) -> None:
    """Refuse what is empty or past the limits, from its shape alone."""
    if len(shape) < 2 or 0 in shape:
        raise InputError(
            f"'{name}' must be a matrix with a row for each item, not of shape {shape}"
        )
    if shape[0] > MAX_ITEMS or math.prod(shape[1:]) > MAX_FEATURES or math.prod(shape) > MAX_VALUES:
        raise InputError(
            f"'{name}' of shape {shape} is past the limits: {MAX_ITEMS:,} items,"
            f" {MAX_FEATURES:,} features and {MAX_VALUES:,} values"
        )


def listed(names: Any, most: int = 12) -> str:
    names = [f"'{name}'" for name in names]
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")
