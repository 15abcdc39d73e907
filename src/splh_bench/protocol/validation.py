"""The split for tuning, which never sees the test queries."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from splh_bench.data.description import DatasetInfo
from splh_bench.protocol.rules import Protocol, too_few
from splh_bench.protocol.split import Rows, Split, first_of_each


@dataclass(kw_only=True)
class Validation(Split):
    """New queries from the far end of the database, which the stream reaches last."""

    centre_on: ClassVar[str] = "stream"

    def rows(
        self, usual: Rows, labels: np.ndarray, protocol: Protocol, rng: np.random.Generator
    ) -> Rows:
        chosen = first_of_each(labels[usual.database[::-1]], protocol)[::-1]
        queries = usual.database[chosen]
        stream = usual.streamable[~np.isin(usual.streamable, queries)][: protocol.stream]
        return Rows(queries, usual.database[~chosen], stream)

    def why_not(self, dataset: DatasetInfo, protocol: Protocol) -> str | None:
        return too_few(dataset, protocol, n_sets=1 if protocol.own_split else 2)
