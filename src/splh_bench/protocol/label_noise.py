"""A stream in which some labels are wrong."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from splh_bench.data.description import DatasetInfo
from splh_bench.errors import InputError
from splh_bench.labels import UNLABELLED
from splh_bench.protocol.stream import Corruption


@dataclass(kw_only=True)
class LabelNoise(Corruption):
    """With probability `strength`, a sample gets another of the stream's classes, drawn uniformly.

    With multi-hot labels, that share of the 1s become 0, and as many 0s become 1. Where
    classes arrive late, a wrong label is one of those that have arrived.
    """

    version: ClassVar[int] = 2

    def labels(self, labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        if labels.ndim == 2:
            return self._swap_tags(labels, rng)
        classes = np.unique(labels[labels != UNLABELLED])
        if len(classes) < 2:
            raise InputError("label_noise needs two or more classes in the stream")
        is_wrong = (rng.random(len(labels)) < self.strength) & (labels != UNLABELLED)
        if self.is_ordered:
            return np.where(is_wrong, _earlier_class(labels, rng), labels)
        steps = rng.integers(1, len(classes), size=len(labels))
        others = classes[(np.searchsorted(classes, labels) + steps) % len(classes)]
        return np.where(is_wrong, others, labels)

    def _swap_tags(self, labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        has_arrived = np.logical_or.accumulate(labels) | (not self.is_ordered)
        cells = labels, ~labels & has_arrived
        ones, zeros = (rng.permutation(np.flatnonzero(some)) for some in cells)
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


def _earlier_class(labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return another class for each sample, from those so far. The first class has only itself."""
    classes, firsts = np.unique(labels, return_index=True)
    order = np.argsort(np.where(classes == UNLABELLED, len(labels), firsts))
    n_arrived = np.searchsorted(np.sort(firsts[classes != UNLABELLED]), range(len(labels)), "right")
    own = order.argsort()[np.searchsorted(classes, labels)]
    steps = rng.integers(1, np.maximum(n_arrived, 2))
    return classes[order[(own + steps) % np.maximum(n_arrived, 1)]]
