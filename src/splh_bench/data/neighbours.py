"""Relevance without labels: a query's Euclidean nearest neighbours in the database."""

import numpy as np

from splh_bench.errors import InputError

NO_ITEM = -1
"""Fills up the row of a query that has fewer neighbours than another."""

_AS_NEAR = 1 + 1e-6  # of a squared distance, which float32 holds to about a tenth of that
_ROUNDING = 1e-12  # of a squared length, to which the squares are expanded
_MEGABYTES_AT_ONCE = 128


def nearest_neighbours(queries: np.ndarray | None, database: np.ndarray, count: int) -> np.ndarray:
    """Return a row for each query: the places of its `count` nearest items, and of any as near.

    Without queries, each item is searched for among the others.
    """
    from sklearn.metrics import pairwise_distances_chunked  # slow to import

    if not 1 <= count <= (n_others := len(database) - (queries is None)):
        raise InputError(f"neighbours must be from 1 to the database's {n_others:,}, not {count}")
    # The search expands squares, which loses digits far from the origin. A median of stored values
    # can be subtracted from whole numbers without rounding, so that their ties stay exact.
    centre = np.quantile(database[:: len(database) // 1000 + 1], 0.5, axis=0, method="nearest")
    items = database - centre
    asking = items if queries is None else queries - centre
    slack = _ROUNDING * np.einsum("ij,ij->i", asking, asking, dtype=float)

    def nearest_of(squares: np.ndarray, first: int) -> list[np.ndarray]:
        rows = np.arange(len(squares))
        if queries is None:
            squares[rows, first + rows] = np.inf
        limits = _AS_NEAR * np.partition(squares, count - 1)[:, count - 1] + slack[first + rows]
        return [np.flatnonzero(squares[row] <= limits[row]) for row in rows]

    options = {"reduce_func": nearest_of, "working_memory": _MEGABYTES_AT_ONCE, "squared": True}
    found = [row for rows in pairwise_distances_chunked(asking, items, **options) for row in rows]
    places = np.full((len(found), max(map(len, found))), NO_ITEM)
    for row, some in zip(places, found, strict=True):
        row[: len(some)] = some
    return places
