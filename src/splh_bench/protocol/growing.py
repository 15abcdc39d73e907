"""A database that is the stream so far."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from splh_bench.protocol.rules import Protocol
from splh_bench.protocol.split import Rows, Split


@dataclass(kw_only=True)
class Growing(Split):
    control: ClassVar[str] = "growing"

    def rows(
        self, usual: Rows, labels: np.ndarray, protocol: Protocol, rng: np.random.Generator
    ) -> Rows:
        return replace(usual, database=usual.stream)

    def database_at(self, rows: Rows, n_seen: int) -> np.ndarray:
        return rows.stream[:n_seen]
