"""A set of queries with their database, what ranks it, and the scores of each query."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from splh_bench.errors import InputError
from splh_bench.labels import UNLABELLED
from splh_bench.metrics.codes import EqualRows, distinct, pack, sorted_by_value
from splh_bench.metrics.kernels.top_k_search import Tiles

PRECISION_KS = (1, 5, 10, 20, 30, 40, 50, 60, 70, 80, 90, 100)

_SEARCH_BELOW = 1 / 20  # of the database; past that, ranking all of it is faster

Item = TypeVar("Item")


Ranked = tuple[np.ndarray, np.ndarray]
"""Some items' ascending places in the database, and their levels. A level is a small whole number:
a lower one is nearer, and items of one level tie."""


class Ranker:
    """It reads a search set's `queries` and `database`, whose form is its own affair."""

    def rank(
        self, search_set: "SearchSet", queries: np.ndarray, depth: int | None
    ) -> Iterator[Ranked]:
        """Yield each query's items: at least the nearest `depth` and all that tie with those."""
        raise NotImplementedError

    def search(self, search_set: "SearchSet", k: int) -> np.ndarray:
        """Return the places (queries, k) of the nearest items, with ties in their order."""
        ranked = self.rank(search_set, np.arange(len(search_set.queries)), k)
        return np.array(
            [places[np.argsort(levels, kind="stable")[:k]] for places, levels in ranked]
        )

    def query_codes(self, search_set: "SearchSet") -> np.ndarray | None:
        """Return the queries' packed codes, or None if the database holds no binary codes."""
        return None

    def widths(self, n_bits: int) -> tuple[int, int] | None:
        """Return the columns of the queries and of the database, if the code length fixes them."""
        return None

    def bytes_per_item(self, search_set: "SearchSet") -> int:
        return -(-search_set.n_bits // 8)


@dataclass
class SearchSet:
    """Queries and a database, in the form that the `ranker` takes, such as packed codes.

    Labels are class numbers from 0 (−1 for none), or boolean matrices.
    """

    queries: np.ndarray
    database: np.ndarray
    query_labels: np.ndarray
    database_labels: np.ndarray
    top_k: int | None = None
    threads: int = 1
    n_bits: int = 0
    own_places: np.ndarray | None = None
    """Where each query stands in the database, to be left out of its own ranking."""
    neighbours: np.ndarray | None = None
    """In place of the labels: the places of each query's relevant items, filled up with −1."""
    ranker: Ranker = field(kw_only=True)
    query_rows: Any = None
    database_rows: Any = None
    """The rows of both sides in their dataset, for a ranker that looks their features up."""
    no_label: int | None = None
    """The class that unlabelled queries were given. No item of the database has it."""
    near_counts: np.ndarray | None = field(default=None, init=False)
    """Each query's items by distance, which a search leaves behind for the other tie rule."""

    def __post_init__(self) -> None:
        """Unlabelled queries and unlabelled items each get a class that the other side lacks."""
        self._check_shapes()
        queries, items = self.query_labels, self.database_labels
        if queries.ndim == 1 and min(queries.min(initial=0), items.min(initial=0)) == UNLABELLED:
            self.no_label = int(max(queries.max(initial=0), items.max(initial=0))) + 1
            self.query_labels = np.where(queries == UNLABELLED, self.no_label, queries)
            self.database_labels = np.where(items == UNLABELLED, self.no_label + 1, items)

    def _check_shapes(self) -> None:
        """The kernels check no bounds, so a wrong shape would have them read any memory."""
        sides = {
            "queries": (self.queries, self.query_labels),
            "database's codes": (self.database, self.database_labels),
        }
        for side, (rows, labels) in sides.items():
            if rows.ndim != 2 or len(rows) != len(labels):
                raise InputError(f"the {side} of shape {rows.shape} have {len(labels):,} labels")
        widths = self.queries.shape[1], self.database.shape[1]
        if (expected := self.ranker.widths(self.n_bits)) and self.n_bits and widths != expected:
            raise InputError(
                f"queries and database of {widths[0]} and {widths[1]} columns are no codes of"
                f" {self.n_bits} bits"
            )

    @property
    def query_has_label(self) -> np.ndarray:
        labels = self.query_labels
        return labels != self.no_label if labels.ndim == 1 else labels.sum(axis=1) > 0

    @cached_property
    def n_relevant(self) -> np.ndarray:
        """The number of items that are relevant to each query."""
        counts = np.empty(len(self.queries), dtype=np.int64)

        def count_members(rows: np.ndarray, members: np.ndarray) -> None:
            counts[rows] = len(members)

        if self.own_places is None and self.neighbours is None:
            self.for_each_label(count_members)
        else:
            for query in range(len(counts)):
                (places,) = self.without_itself(query, self.all_places)
                counts[query] = np.count_nonzero(self.gains(query, places))
        return counts

    @property
    def n_items(self) -> int:
        """The length of a ranking."""
        return len(self.database) - (self.own_places is not None)

    def of_queries(self, chosen: np.ndarray) -> "SearchSet":
        return self._part(
            chosen, "queries", "query_labels", "query_rows", "own_places", "neighbours"
        )

    def in_part(self, chosen: np.ndarray) -> "SearchSet":
        """Return the same queries with a part of the database. Relevance must go by labels."""
        return self._part(chosen, "database", "database_labels", "database_rows")

    def _part(self, chosen: np.ndarray, *names: str) -> "SearchSet":
        given = {name: rows for name in names if (rows := getattr(self, name)) is not None}
        return replace(self, **{name: rows[chosen] for name, rows in given.items()})

    @cached_property
    def all_places(self) -> np.ndarray:
        return np.arange(len(self.database))

    @cached_property
    def groups(self) -> EqualRows:
        return EqualRows(self.database)

    @cached_property
    def tiles(self) -> Tiles:
        return Tiles(self.database, self.n_bits)

    def without_itself(self, query: int, places: np.ndarray, *more: np.ndarray) -> Any:
        """Return the places, and `more` about them, less the query's own if it has one."""
        if self.own_places is None:
            return places, *more
        is_other = places != self.own_places[query]
        return tuple(values[is_other] for values in (places, *more))

    def gains(self, query: int, places: np.ndarray) -> np.ndarray:
        """Return how many labels the query shares with each item at these ascending places."""
        if self.neighbours is not None:
            return np.isin(places, self.neighbours[query], kind="table").view(np.uint8)
        chosen: Any = slice(None) if len(places) == len(self.database) else places
        if (label := self.query_labels[query]).ndim:
            rows = (self._labels_by_class[tag, chosen] for tag in np.flatnonzero(label))
            return sum(rows, np.zeros(len(places), int))
        return (self.database_labels[chosen] == label).view(np.uint8)

    @property
    def cutoff(self) -> int:
        """The number of ranked items that AP looks at."""
        return min(self.top_k or self.n_items, self.n_items)

    @cached_property
    def ks(self) -> np.ndarray:
        """The values of K for Precision@K that the database is large enough for."""
        return np.array([k for k in PRECISION_KS if k <= self.n_items])

    @property
    def depth(self) -> int:
        """The number of ranked items that any score looks at."""
        return max(self.cutoff, int(self.ks[-1]))

    @property
    def is_shallow(self) -> bool:
        """Whether to search for the nearest items, rather than rank them all."""
        return self.depth < _SEARCH_BELOW * len(self.database)

    def n_distinct_codes(self) -> int:
        """How many different codes the database holds."""
        return len(self.groups.firsts)

    def for_each(self, work: Callable[[Item], None], items: Iterable[Item]) -> None:
        """Do `work`, which writes only its own queries' results, on all threads."""
        with ThreadPoolExecutor(self.threads) as pool:
            list(pool.map(work, items) if self.threads > 1 else map(work, items))

    def for_each_label(self, work: Callable[[np.ndarray, np.ndarray], None]) -> None:
        """Call `work(queries, members)` with the rows of alike queries and their relevant items."""
        if self.query_labels.ndim == 1:
            groups, members_of = self.query_labels, self._members_of_class
            self._class_members  # noqa: B018 - built before the threads share it
        else:
            groups, members_of = distinct(pack(self.query_labels))[1], self._members_of_any
        # Large groups are cut up, so that few classes still keep every thread busy.
        size = -(-len(groups) // self.threads)
        pieces = [
            rows[start : start + size]
            for rows in _rows_by_value(groups, groups.max() + 1)
            for start in range(0, len(rows), size)
        ]
        self.for_each(lambda rows: work(rows, members_of(self.query_labels[rows[0]])), pieces)

    def relevant(self, queries: np.ndarray, items: np.ndarray) -> np.ndarray:
        """Whether `items[i, j]` is relevant to `queries[i]`, both given as rows."""
        if self.query_labels.ndim == 1:
            return self.database_labels[items] == self.query_labels[queries, None]
        own = pack(self.query_labels[queries])
        return (self._packed_labels[items] & own[:, None]).any(axis=2)

    @cached_property
    def _packed_labels(self) -> np.ndarray:
        return pack(self.database_labels)

    @cached_property
    def _labels_by_class(self) -> np.ndarray:
        return np.ascontiguousarray(self.database_labels.T)

    @cached_property
    def _class_members(self) -> list[np.ndarray]:
        return _rows_by_value(self.database_labels, self.query_labels.max() + 1)

    def _members_of_class(self, label: np.ndarray) -> np.ndarray:
        return self._class_members[label]

    def _members_of_any(self, label: np.ndarray) -> np.ndarray:
        return np.flatnonzero(self._labels_by_class[label].any(axis=0)).astype(np.uint32)


def _rows_by_value(values: np.ndarray, n_values: int) -> list[np.ndarray]:
    """Return, for each value from 0 on, the ascending rows that hold it."""
    counts = np.bincount(values, minlength=n_values)
    return np.split(sorted_by_value(values, counts), np.cumsum(counts)[:-1])


class QueryScores:
    """One row for each query. With averaged ties, each value is an expectation."""

    def __init__(self, search_set: SearchSet) -> None:
        n = len(search_set.queries)
        self.average_precision = np.zeros(n)
        """0 without a hit."""
        self.precision_sum = np.zeros(n)
        """Over the hits: AP, before it is divided."""
        self.has_hit = np.zeros(n)
        self.hits_at_k = np.zeros((n, len(search_set.ks)))
        self.in_ball = np.zeros(n, dtype=np.int64)
        self.relevant_in_ball = np.zeros(n, dtype=np.int64)
