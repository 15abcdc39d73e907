"""What a split is. A seed fixes its rows for all methods alike."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import ClassVar

import numpy as np

from splh_bench.data.description import DATABASE, QUERY, TRAINING, DatasetInfo
from splh_bench.errors import InputError
from splh_bench.labels import has_label, share_a_label_with_any
from splh_bench.protocol.rules import Protocol, n_random_queries

_SPLIT_SEED = 1  # keeps these draws apart from those of a method with the same seed


@dataclass(frozen=True)
class Rows:
    """Row numbers, in the order in which they are ranked or streamed."""

    queries: np.ndarray
    database: np.ndarray
    stream: np.ndarray
    streamable: np.ndarray = field(default_factory=lambda: np.empty(0, dtype=int))
    """Of the usual rows: all that may be streamed, which are the database or a training part."""
    parts: np.ndarray = field(default_factory=lambda: np.empty(0, dtype=int))
    """For a split's own use: the number of the task or group of each of the dataset's rows."""


@dataclass(kw_only=True)
class Split:
    """The usual split: some queries of each class, and a stream from the rest, in random order.

    A subclass is a dataclass of its parameters and writes `rows`.
    """

    version: ClassVar[int] = 1
    """A built-in subclass raises this when its results change, which outdates reused records."""
    n_folds: ClassVar[int] = 1
    centre_on: ClassVar[str] = "all"
    """Whose mean is subtracted from the features: "all" rows, the "stream", or the "past"."""
    has_tasks: ClassVar[bool] = False
    """Whether it writes `task_ends` and `task_of_queries`, so that forgetting can be scored."""
    control: ClassVar[str] = "test"
    """The split that searches the same database with the same queries, after a shuffled stream."""
    is_ordered: ClassVar[bool] = False
    """Whether classes may arrive late, so that wrong labels must not show them early."""

    def rows(
        self, usual: Rows, labels: np.ndarray, protocol: Protocol, rng: np.random.Generator
    ) -> Rows:
        """Return this split's rows, given the usual ones and the labels of all rows.

        Labels are class numbers from 0, or a boolean matrix if they are multi-hot. An item of
        class −1, or with a row of zeros, has no label: it is in the database, but is neither a
        query nor streamed.
        """
        return usual

    def database_at(self, rows: Rows, n_seen: int) -> np.ndarray:
        """Return the rows that are searched once `n_seen` samples have arrived."""
        return rows.database

    def queries_at(self, rows: Rows, labels: np.ndarray, n_seen: int) -> np.ndarray:
        """Return a mask of the queries that are scored once `n_seen` samples have arrived.

        By default, a query waits if its class is not yet in a database that grows.
        """
        now, at_the_end = (self.database_at(rows, n) for n in (n_seen, len(rows.stream)))
        if np.array_equal(now, at_the_end):
            return np.ones(len(rows.queries), dtype=bool)
        has_arrived, will_arrive = (
            share_a_label_with_any(labels[rows.queries], labels[some]) for some in (now, at_the_end)
        )
        return has_arrived | ~will_arrive

    def task_ends(self, rows: Rows) -> list[int]:
        """Return the number of samples seen at the end of each task. These are the checkpoints."""
        return []

    def task_of_queries(self, rows: Rows) -> np.ndarray:
        """Return the task of each query, counted from 0."""
        return np.zeros(len(rows.queries), dtype=int)

    def query_groups(self, rows: Rows, labels: np.ndarray) -> dict[str, np.ndarray]:
        """Return masks over `rows.queries`, by name. Each is also scored alone, as `map_NAME`."""
        return {}

    def why_not(self, dataset: DatasetInfo, protocol: Protocol) -> str | None:
        """Return why the dataset cannot be split so, or None if it can."""
        return None


def draw_rows(
    split: Split,
    labels: np.ndarray,
    sides: np.ndarray,
    protocol: Protocol,
    seed: int,
    first: Split | None = None,
) -> Rows:
    """Return the split's rows. It starts from those of the split `first`, if one is given."""
    rng, order = _shuffled(len(labels), seed)
    if protocol.own_split:
        queries, database, training = (
            order[sides[order] & s > 0] for s in (QUERY, DATABASE, TRAINING)
        )
    else:
        chosen = first_of_each(labels[order], protocol)
        queries, database, training = order[chosen], order[~chosen], order[:0]
    streamable = training if training.size else database
    is_labelled = has_label(labels)
    queries, streamable = queries[is_labelled[queries]], streamable[is_labelled[streamable]]
    usual = Rows(queries, database, streamable[: protocol.stream], streamable)
    if first:
        usual = first.rows(usual, labels, protocol, rng)
    rows = split.rows(usual, labels, protocol, rng)
    arrays = {name: np.asarray(getattr(rows, name)) for name in ("queries", "database", "stream")}
    rows = replace(rows, streamable=order[:0], **arrays)
    if fault := _fault_of(rows, len(labels)):
        raise InputError(f"split={protocol.split}: {fault}")
    return rows


def arrival_times(rows: Rows) -> np.ndarray:
    """Return how many samples the stream has had once each item of the database has arrived.

    The items outside the stream arrive evenly over it, in the database's order.
    """
    length = len(rows.stream)
    times = np.zeros(max(rows.stream.max(), rows.database.max()) + 1, dtype=int)
    times[rows.stream[::-1]] = np.arange(length, 0, -1)
    times = times[rows.database]
    n_others = int(np.count_nonzero(times == 0))
    times[times == 0] = np.arange(n_others) * length // max(n_others, 1) + 1
    return times


def queries_of_seeds(labels: np.ndarray, protocol: Protocol, seeds: Iterable[int]) -> np.ndarray:
    """Return a mask of the rows that are drawn as queries for any of these seeds."""
    is_query = np.zeros(len(labels), dtype=bool)
    for seed in seeds:
        _, order = _shuffled(len(labels), seed)
        is_query[order[first_of_each(labels[order], protocol)]] = True
    return is_query


def _shuffled(n_items: int, seed: int) -> tuple[np.random.Generator, np.ndarray]:
    rng = np.random.default_rng([_SPLIT_SEED, seed])
    return rng, rng.permutation(n_items)


def first_of_each(labels: np.ndarray, protocol: Protocol) -> np.ndarray:
    """Return a mask of each class's first rows, or of the first rows of all for random queries."""
    if not (is_labelled := has_label(labels)).all():
        chosen = np.zeros(len(labels), dtype=bool)
        chosen[is_labelled] = first_of_each(labels[is_labelled], protocol)
        return chosen
    positions = np.arange(len(labels))
    n_tags = labels.shape[1] if labels.ndim == 2 else 0
    n_random = n_random_queries(protocol.queries, protocol.queries_per_class, len(labels), n_tags)
    if n_random:
        return positions < n_random
    by_class = np.argsort(labels.astype(np.min_scalar_type(labels.max())), kind="stable")
    sizes = np.bincount(labels)
    place_in_class = np.empty_like(positions)
    place_in_class[by_class] = positions - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return place_in_class < protocol.queries_per_class


def _fault_of(rows: Rows, n_items: int) -> str | None:
    for name in ("queries", "database", "stream"):
        part = getattr(rows, name)
        if not part.size:
            return f"it leaves no rows for the {name}"
        if part.ndim != 1 or part.dtype.kind != "i" or not 0 <= part.min() <= part.max() < n_items:
            return f"its {name} must be a vector of row numbers from 0 to {n_items - 1}"
    is_within = np.array_equal(rows.queries, rows.database) and len(rows.queries) > 1
    if np.bincount(np.concatenate([rows.queries, *[rows.database] * (not is_within)])).max() > 1:
        return "a row stands twice among its queries and database"
    if np.isin(rows.queries, rows.stream).any():
        return "its stream holds some of its queries, so methods would learn from them"
    return None
