"""A stream in which some classes are common and others rare."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from splh_bench.data.description import DatasetInfo
from splh_bench.protocol.rules import Protocol
from splh_bench.protocol.split import Rows, Split

_THIRDS = ("head", "middle", "tail")


@dataclass(kw_only=True)
class LongTail(Split):
    """In a random order of the c classes, class i keeps a share ratio^(−i/(c−1)) of its samples.

    Every class of the usual stream keeps at least one. Queries and database stay as they are.
    Head, middle and tail are thirds of the classes by their counts in the thinned stream.
    """

    ratio: float = 100.0

    version: ClassVar[int] = 2

    def rows(
        self, usual: Rows, labels: np.ndarray, protocol: Protocol, rng: np.random.Generator
    ) -> Rows:
        n_classes, streamed = labels.max() + 1, labels[usual.stream]
        ranks = rng.permutation(n_classes)
        is_kept = np.zeros(len(streamed), dtype=bool)
        for label, rank in enumerate(ranks):
            members = np.flatnonzero(streamed == label)
            count = max(round(len(members) * self.ratio ** (-rank / (n_classes - 1))), 1)
            is_kept[rng.permutation(members)[:count]] = True  # so that all arrive at an even pace
        counts = np.bincount(streamed[is_kept], minlength=n_classes)
        by_count = np.lexsort((ranks, -counts)).argsort()
        thirds = np.where(labels >= 0, (by_count * len(_THIRDS) // n_classes)[labels], -1)
        return replace(usual, stream=usual.stream[is_kept], parts=thirds)

    def query_groups(self, rows: Rows, labels: np.ndarray) -> dict[str, np.ndarray]:
        return {name: rows.parts[rows.queries] == third for third, name in enumerate(_THIRDS)}

    def why_not(self, dataset: DatasetInfo, protocol: Protocol) -> str | None:
        if self.ratio < 1:
            return f"split.ratio must be 1 or more, not {self.ratio:g}"
        if dataset.multi_hot:
            return f"split={protocol.split} needs one class an item, and these labels are multi-hot"
        if dataset.n_classes < len(_THIRDS):
            return f"split={protocol.split} needs three or more classes"
        return None
