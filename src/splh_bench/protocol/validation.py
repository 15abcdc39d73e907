"""The split for tuning, which never sees the test queries."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from splh_bench.data.description import DatasetInfo
from splh_bench.errors import InputError
from splh_bench.labels import UNLABELLED
from splh_bench.protocol.rules import Protocol, too_few
from splh_bench.protocol.split import Rows, Split, first_of_each, queries_of_seeds


@dataclass(kw_only=True)
class Validation(Split):
    """New queries from the far end of the database, which the stream reaches last.

    The test queries of the run's own seed, and of the first `reported_seeds` seeds, are set aside.
    """

    reported_seeds: int = 5

    centre_on: ClassVar[str] = "stream"
    control: ClassVar[str] = "validation"

    def rows(
        self, usual: Rows, labels: np.ndarray, protocol: Protocol, rng: np.random.Generator
    ) -> Rows:
        # A file's own queries are the same for every seed, and in neither of these two parts.
        seeds = range(0 if protocol.own_split else self.reported_seeds)
        is_set_aside = queries_of_seeds(labels, protocol, seeds)
        database = usual.database[~is_set_aside[usual.database]]
        streamable = usual.streamable[~is_set_aside[usual.streamable]]
        _check_enough_remain(labels, database, protocol)
        chosen = first_of_each(labels[database[::-1]], protocol)[::-1]
        queries = database[chosen]
        streamable = streamable[~np.isin(streamable, queries)]
        return Rows(queries, database[~chosen], streamable[: protocol.stream], streamable)

    def why_not(self, dataset: DatasetInfo, protocol: Protocol) -> str | None:
        if self.reported_seeds < 1:
            return f"split.reported_seeds must be 1 or more, not {self.reported_seeds}"
        return too_few(dataset, protocol, n_sets=1 if protocol.own_split else 2)


def _check_enough_remain(labels: np.ndarray, database: np.ndarray, protocol: Protocol) -> None:
    """Refuse to go on if the validation queries would take all that is left of a class."""
    is_query = first_of_each(labels[database], protocol) if len(database) else np.ones(0, bool)
    rest = labels[database[~is_query]]
    by_class = labels.ndim == 1 and not protocol.queries and not protocol.own_split
    if not len(rest) or (by_class and np.setdiff1d(labels, [UNLABELLED, *np.unique(rest)]).size):
        raise InputError(
            "Too few items are left for validation once the test queries are set aside. Lower"
            " split.reported_seeds, or the number of queries"
        )
