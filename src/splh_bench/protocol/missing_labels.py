"""A stream in which some samples come without a label."""

from dataclasses import dataclass

import numpy as np

from splh_bench.data.description import DatasetInfo
from splh_bench.labels import UNLABELLED
from splh_bench.protocol.stream import Corruption


@dataclass(kw_only=True)
class MissingLabels(Corruption):
    """A share `strength` of the stream, drawn at random, loses its labels."""

    def labels(self, labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        hidden = rng.permutation(len(labels))[: round(self.strength * len(labels))]
        labels[hidden] = False if labels.ndim == 2 else UNLABELLED
        return labels

    def why_not(self, dataset: DatasetInfo) -> str | None:
        if not 0 <= self.strength <= 1:
            return f"unlabelled must be a share from 0 to 1, not {self.strength:g}"
        return None if dataset.has_labels else "unlabelled needs labels to take away"
