"""Relevance without labels: a query's Euclidean nearest neighbours in the database."""

import numpy as np

from splh_bench.errors import InputError


def nearest_neighbours(queries: np.ndarray | None, database: np.ndarray, count: int) -> np.ndarray:
    """Return the places in the database (queries, count) of each query's nearest items.

    Without queries, each item is searched for among the others.
    """
    from sklearn.neighbors import NearestNeighbors  # slow to import

    if not 1 <= count <= (n_others := len(database) - (queries is None)):
        raise InputError(f"neighbours must be from 1 to the database's {n_others:,}, not {count}")
    # The search expands squares, which loses digits far from the origin.
    centre = database.mean(axis=0)
    search = NearestNeighbors(n_neighbors=count, algorithm="brute").fit(database - centre)
    return search.kneighbors(None if queries is None else queries - centre, return_distance=False)
