"""What a reader finds in a file, and the limits on it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

from splh_bench.data.advice import ROWS_SHOWN, aligned, as_cell
from splh_bench.errors import InputError

MAX_ITEMS, MAX_FEATURES, MAX_VALUES = 10**8, 10**6, 2 * 10**10


@dataclass
class Samples:
    """Features as matrices stacked on one another, which may still be on disk."""

    parts: list[Any]
    labels: np.ndarray
    sides: np.ndarray | None = None
    """If the file has its own split: for each row, `DATABASE`, `QUERY`, `TRAINING`, or 0."""
    labels_from: str = "the dataset"
    """Empty if there are no labels."""
    notes: list[str] = field(default_factory=list)
    """What of the file was left out, or read in a way that its user should know of."""
    unlabelled: np.ndarray | None = None
    """A mask of the items whose entry in a vector of `labels` is no class."""
    label_names: list[str] | None = None
    """Those of the columns of a matrix of `labels`, if the file gives any."""
    lines: np.ndarray | None = None
    """The line of each row, if the file is text."""
    columns: list[str] | None = None
    """The name of each feature, if the file is a table with a column for each."""
    n_image_features: int = 0
    """0 unless an item has two views. The image's features then stand before the text's."""
    view: str = ""
    """The one view that was taken of items that have two."""
    block_values: int = 1 << 23
    """The size of a block. It is large where each read from disk may unpack whole chunks."""

    @classmethod
    def without_labels(cls, parts: list[Any], **more: Any) -> "Samples":
        n_items = sum(part.shape[0] for part in parts)
        return cls(parts, np.zeros(n_items, dtype=int), labels_from="", **more)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.labels), math.prod(self.parts[0].shape[1:])

    @property
    def lacks_label(self) -> np.ndarray:
        """A mask of the items that have no label, in either form of `labels`."""
        if self.labels.ndim == 2:
            return self.labels.sum(axis=1) == 0
        return np.zeros(len(self.labels), bool) if self.unlabelled is None else self.unlabelled

    def blocks(self) -> Iterator[np.ndarray]:
        """All rows in order, a few megabytes at a time. Images are flattened."""
        n_features = self.shape[1]
        step = max(self.block_values // n_features, 1)
        for part in self.parts:
            for start in range(0, part.shape[0], step):
                yield dense(part[start : start + step]).reshape(-1, n_features)

    def forget_values(self) -> None:
        """Free the features' memory, and keep only their shape."""
        self.parts = [np.broadcast_to(np.nan, part.shape) for part in self.parts]

    def place(self, row: int) -> str:
        """Where a row stands in the file."""
        if self.lines is not None:
            return f"line {self.lines[row]}"
        for part, whose in zip(self.parts, ("", "queries' ", "training "), strict=False):
            if row < part.shape[0]:
                return f"row {row} of the {whose}features (counting from 0)"
            row -= part.shape[0]
        raise IndexError(row)

    def preview(self) -> str:
        """The first items, with their labels."""
        first = dense(self.parts[0][:ROWS_SHOWN])
        rows = range(len(first))
        places = ["row", *map(str, rows)]
        if self.lines is not None:
            places = ["line", *map(str, self.lines[: len(first)])]
        columns = [places, [f"{self.shape[1]:,} values", *map(as_cell, first)]]
        if self.labels_from:
            lacks = self.lacks_label
            columns.append(["label", *("" if lacks[i] else self.label_of(i) for i in rows)])
        return aligned(columns)

    def label_of(self, row: int) -> str:
        """A class's name; of a matrix, the names or numbers of the columns that are set."""
        if self.labels.ndim == 2:
            names = np.array(self.label_names or range(self.labels.shape[1]), dtype=str)
            return as_cell(",".join(names[self.labels[row]]))
        return as_cell(self.labels[row])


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
