"""The nearest items of each query, for a user's own codes."""

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from splh_bench.errors import InputError
from splh_bench.metrics.codes import unpack
from splh_bench.metrics.evaluation import checked_search_set
from splh_bench.metrics.rankers import HAMMING


def search(
    queries: ArrayLike,
    database: ArrayLike,
    k: int,
    *,
    ranking: str = "hamming",
    threads: int | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows (queries, k) of each query's k nearest items, and their distances.

    The nearest comes first, and equally distant items keep the database's order.

    Parameters
    ----------
    queries, database : (n, bits), as booleans, 0/1 or ±1.
    ranking : with "asymmetric", the queries are real values u, and the distance of a code b is
        −Σ uⱼ bⱼ, with b as ±1.
    threads : all cores by default.
    """
    sizes = (len(np.asarray(side)) if np.ndim(side) else 0 for side in (queries, database))
    no_labels: Any = tuple(np.zeros(size, int) for size in sizes)
    search_set = checked_search_set((queries, database), no_labels, None, threads, ranking=ranking)
    if not (isinstance(k, Integral) and 1 <= k <= search_set.n_items):
        raise InputError(
            f"k must be from 1 to the database's {search_set.n_items:,} items, not {k!r}"
        )
    rows = np.empty((len(search_set.queries), k), dtype=np.int64)

    def find(some: np.ndarray) -> None:
        rows[some] = search_set.ranker.search(search_set.of_queries(some), k)

    search_set.for_each(
        find, np.array_split(np.arange(len(rows)), min(search_set.threads, len(rows)))
    )
    pairs = zip(search_set.queries, (search_set.database[found] for found in rows), strict=True)
    if search_set.ranker is HAMMING:
        return rows, np.array([np.bitwise_count(b ^ u).sum(axis=1, dtype=int) for u, b in pairs])
    return rows, np.array(
        [np.where(unpack(b, search_set.n_bits), -u, u).sum(axis=1) for u, b in pairs]
    )
