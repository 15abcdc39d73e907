"""A set that is searched within itself."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from splh_bench.protocol.rules import Protocol
from splh_bench.protocol.split import Rows, Split


@dataclass(kw_only=True)
class Within(Split):
    """The usual queries are the database too, and each is left out of its own ranking."""

    control: ClassVar[str] = "within"

    def rows(
        self, usual: Rows, labels: np.ndarray, protocol: Protocol, rng: np.random.Generator
    ) -> Rows:
        return replace(usual, database=usual.queries)
