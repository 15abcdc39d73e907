"""What a run costs, as a score."""

import time
import timeit
from dataclasses import dataclass
from typing import ClassVar

from splh_bench.metrics.score import Retrieval, Score


class _AnyCost(Score):
    higher_is_better: ClassVar[bool] = False
    by_group: ClassVar[bool] = False
    is_cost: ClassVar[bool] = True


@dataclass(kw_only=True)
class Cost(_AnyCost):
    """One of the costs that a run measures, by its column of `runs.csv`."""

    column: str

    def applies(self, retrieval: Retrieval) -> bool:
        return self.column in retrieval.costs

    def __call__(self, retrieval: Retrieval) -> float:
        return retrieval.costs[self.column]


class BytesPerItem(_AnyCost):
    """What has to be stored for each item of the database. The model itself is not counted."""

    at_every_checkpoint: ClassVar[bool] = False

    def __call__(self, retrieval: Retrieval) -> float:
        return retrieval.bytes_per_item()


@dataclass(kw_only=True)
class SearchTime(_AnyCost):
    """The CPU milliseconds in which a query is encoded and finds its `k` nearest items.

    Queries go in one batch, on one thread, so on an idle machine this is the time on the clock.
    A first search builds what searches share.
    """

    k: int = 100

    version: ClassVar[int] = 2
    at_every_checkpoint: ClassVar[bool] = False
    needs_timing: ClassVar[bool] = True

    def __call__(self, retrieval: Retrieval) -> float:
        retrieval.search(self.k)
        timer = timeit.Timer(lambda: retrieval.search(self.k), timer=time.process_time)
        n_searches, seconds = timer.autorange()  # enough of them for a coarse clock
        searching = seconds / n_searches
        n_encoded = retrieval.n_queries + retrieval.n_items
        encoding = retrieval.costs.get("encode_cpu_seconds", 0) / n_encoded
        return 1000 * (searching / retrieval.n_queries + encoding)
