"""A stream in the order of its file, for data that drifts with time."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from splh_bench.protocol.rules import Protocol
from splh_bench.protocol.split import Rows, Split


@dataclass(kw_only=True)
class InOrder(Split):
    """The usual samples, which are drawn from all over the file, arrive in the file's order.

    The database is still ranked in random order, or a sorted file would decide the ties.
    """

    centre_on: ClassVar[str] = "past"
    is_ordered: ClassVar[bool] = True
    version: ClassVar[int] = 2

    def rows(
        self, usual: Rows, labels: np.ndarray, protocol: Protocol, rng: np.random.Generator
    ) -> Rows:
        return replace(usual, stream=np.sort(usual.stream))
