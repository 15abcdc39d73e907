"""Which rows are queries, database and stream. A seed fixes them for all methods alike."""

from dataclasses import dataclass

import numpy as np

from splh_bench.data.protocol import N_FOLDS, Protocol

_SPLIT_SEED = 1  # keeps these draws apart from those of a method with the same seed


@dataclass(frozen=True)
class Split:
    """Row numbers, in the order in which they are ranked or streamed."""

    queries: np.ndarray
    database: np.ndarray
    stream: np.ndarray


def make_split(labels: np.ndarray, is_query: np.ndarray, protocol: Protocol, seed: int) -> Split:
    rng = np.random.default_rng([_SPLIT_SEED, seed])
    rows = rng.permutation(len(labels))
    chosen = is_query[rows] if protocol.own_split else _first_of_each(labels[rows], protocol)
    queries, database = rows[chosen], rows[~chosen]

    if protocol.split == "validation":
        # From the far end of the database, which the stream does not reach.
        chosen = _first_of_each(labels[database[::-1]], protocol)[::-1]
        queries, database = database[chosen], database[~chosen]
    stream = database[: protocol.stream]
    if protocol.split in ("by_class", "unseen"):
        turn = rng.permutation(labels.max() + 1)[labels]
        if protocol.split == "by_class":
            stream = stream[np.argsort(turn[stream], kind="stable")]
        else:
            unseen = turn % N_FOLDS == protocol.fold
            stream = database[~unseen[database]][: protocol.stream]
            queries, database = queries[unseen[queries]], database[unseen[database]]
    return Split(queries, database, stream)


def _first_of_each(labels: np.ndarray, protocol: Protocol) -> np.ndarray:
    """A mask of each class's first queries; for multi-hot labels, of as many first rows."""
    positions = np.arange(len(labels))
    if labels.ndim == 2:
        return positions < min(protocol.queries_per_class * labels.shape[1], len(labels) // 2)
    by_class = np.argsort(labels.astype(np.min_scalar_type(labels.max())), kind="stable")
    sizes = np.bincount(labels)
    place_in_class = np.empty_like(positions)
    place_in_class[by_class] = positions - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return place_in_class < protocol.queries_per_class
