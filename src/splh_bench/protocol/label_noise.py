"""A stream in which some labels are wrong."""

from dataclasses import dataclass

import numpy as np

from splh_bench.data.description import DatasetInfo
from splh_bench.errors import InputError
from splh_bench.labels import UNLABELLED
from splh_bench.protocol.stream import Corruption


@dataclass(kw_only=True)
class LabelNoise(Corruption):
    """With probability `strength`, a sample gets another of the stream's classes, drawn uniformly.

    With multi-hot labels, that share of the 1s become 0, and as many 0s become 1.
    """

    def labels(self, labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        if labels.ndim == 2:
            return self._swap_tags(labels, rng)
        classes = np.unique(labels[labels != UNLABELLED])
        if len(classes) < 2:
            raise InputError("label_noise needs two or more classes in the stream")
        is_wrong = (rng.random(len(labels)) < self.strength) & (labels != UNLABELLED)
        steps = rng.integers(1, len(classes), size=len(labels))
        others = classes[(np.searchsorted(classes, labels) + steps) % len(classes)]
        return np.where(is_wrong, others, labels)

    def _swap_tags(self, labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        ones, zeros = (rng.permutation(np.flatnonzero(cells)) for cells in (labels, ~labels))
        count = round(self.strength * len(ones))
        if count > len(zeros):
            raise InputError(
                f"label_noise={self.strength:g} needs {count:,} zeros among the stream's labels,"
                f" which have {len(zeros):,}"
            )
        labels.flat[ones[:count]], labels.flat[zeros[:count]] = False, True
        return labels

    def why_not(self, dataset: DatasetInfo) -> str | None:
        if not 0 <= self.strength <= 1:
            return f"label_noise must be a share from 0 to 1, not {self.strength:g}"
        return None if dataset.has_labels else "label_noise needs labels"
