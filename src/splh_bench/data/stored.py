"""Converted data, as a run sees it. Runs depend on its content, not on how it was read."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from splh_bench.data.description import DatasetInfo
from splh_bench.errors import InputError
from splh_bench.files import stamp

ARRAYS = ("features", "mean", "labels", "sides")


@dataclass(frozen=True)
class Dataset:
    """Arrays on disk. It is cheap to send to a worker."""

    info: DatasetInfo
    folder: Path
    stamps: list[str]
    """Those of the arrays' files when their content was checked."""
    notes: list[str]
    """What the reader left out, or read in a way that its user should know of."""
    labels_from: str
    """The file's column or variable that was taken for the labels."""
    item_shape: tuple[int, ...]
    """Of one item, before it was flattened."""
    class_names: list[str]
    """The file's label for each number of a class. Multi-hot labels have none."""

    _mapped: dict[str, np.ndarray] = field(default_factory=dict, init=False, compare=False)

    def array(self, name: str) -> np.ndarray:
        """One of `ARRAYS`, mapped read-only. The features are float32, as stored."""
        if name not in self._mapped:
            self._mapped[name] = np.asarray(np.load(self.folder / f"{name}.npy", mmap_mode="r"))
        return self._mapped[name]

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_mapped": {}}

    def check_unchanged(self) -> None:
        if stamps_of(self.folder) != self.stamps:
            raise InputError(f"the cache in {self.folder} was changed: repeat the command")


def stamps_of(folder: Path) -> list[str]:
    return [stamp(folder / f"{name}.npy") for name in ARRAYS]


def mean_of(features: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The mean of these rows, without gathering them all at once."""
    blocks = np.array_split(np.sort(rows), len(rows) // 4096 + 1)
    sums = [features[block].sum(axis=0, dtype=float) for block in blocks]
    return np.sum(sums, axis=0) / len(rows)
