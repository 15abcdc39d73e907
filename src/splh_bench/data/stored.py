"""Converted data, as a run sees it. Runs depend on its content, not on how it was read."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from splh_bench.data.description import DatasetInfo


@dataclass(frozen=True)
class Dataset:
    """Arrays on disk. It is cheap to send to a worker."""

    info: DatasetInfo
    folder: Path
    n_shared_rows: int
    """How many of the file's own queries are also in its database."""
    labels_from: str
    """The file's column or variable that was taken for the labels."""

    def array(self, name: str) -> np.ndarray:
        """features (float32, as stored), mean, labels or is_query, mapped read-only."""
        return np.asarray(np.load(self.folder / f"{name}.npy", mmap_mode="r"))
