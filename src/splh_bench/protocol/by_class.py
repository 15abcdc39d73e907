"""A stream in which the classes arrive one after another."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from splh_bench.data.description import DatasetInfo
from splh_bench.protocol.rules import Protocol
from splh_bench.protocol.split import Rows, Split


@dataclass(kw_only=True)
class ByClass(Split):
    """The usual samples, sorted by class. The first class's queries show what is forgotten."""

    centre_on: ClassVar[str] = "past"
    is_ordered: ClassVar[bool] = True

    def rows(
        self, usual: Rows, labels: np.ndarray, protocol: Protocol, rng: np.random.Generator
    ) -> Rows:
        turn = rng.permutation(labels.max() + 1)[labels[usual.stream]]
        return replace(usual, stream=usual.stream[np.argsort(turn, kind="stable")])

    def query_groups(self, rows: Rows, labels: np.ndarray) -> dict[str, np.ndarray]:
        return {"first_class": labels[rows.queries] == labels[rows.stream[0]]}

    def why_not(self, dataset: DatasetInfo, protocol: Protocol) -> str | None:
        if dataset.multi_hot:
            return f"split={protocol.split} needs one class an item, and these labels are multi-hot"
        return None
