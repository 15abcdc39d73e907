"""Retrieval among classes that the stream does not hold."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from splh_bench.data.description import DatasetInfo
from splh_bench.labels import UNLABELLED
from splh_bench.protocol.rules import Protocol
from splh_bench.protocol.split import Rows, Split


@dataclass(kw_only=True)
class Unseen(Split):
    """Each fold keeps another quarter of the classes for its queries and database."""

    n_folds: ClassVar[int] = 4
    centre_on: ClassVar[str] = "stream"
    control: ClassVar[str] = "unseen"

    def rows(
        self, usual: Rows, labels: np.ndarray, protocol: Protocol, rng: np.random.Generator
    ) -> Rows:
        unseen = rng.permutation(labels.max() + 1)[labels] % self.n_folds == protocol.fold
        queries, database = usual.queries, usual.database
        stream = usual.streamable[~unseen[usual.streamable]][: protocol.stream]
        is_searched = unseen | (labels == UNLABELLED)
        return Rows(queries[unseen[queries]], database[is_searched[database]], stream)

    def why_not(self, dataset: DatasetInfo, protocol: Protocol) -> str | None:
        if dataset.multi_hot:
            return f"split={protocol.split} needs one class an item, and these labels are multi-hot"
        if dataset.n_classes < (least := 2 * self.n_folds):
            return (
                f"split={protocol.split} needs at least {least} classes,"
                f" and there are {dataset.n_classes}"
            )
        return None
