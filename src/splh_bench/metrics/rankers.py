"""What puts the database in order for a query. Hamming distance is one kind of it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from splh_bench.errors import InputError

if TYPE_CHECKING:
    from splh_bench.metrics.task import Task

Ranked = tuple[np.ndarray, np.ndarray]
"""Some items' ascending places in the database, and their levels. A level is a small whole number:
a lower one is nearer, and items of one level tie."""


class NoBitsError(InputError):
    """A score has asked for distances in bits, and the ranking does not go by those."""


class Ranker:
    """It reads a task's `queries` and `database`, whose form is its own affair."""

    def rank(self, task: Task, queries: np.ndarray, depth: int | None) -> Iterator[Ranked]:
        """Yield each query's items: at least the nearest `depth` and all that tie with those."""
        raise NotImplementedError

    def search(self, task: Task, k: int) -> np.ndarray:
        """Return the places (queries, k) of the nearest items, with ties in their order."""
        ranked = self.rank(task, np.arange(len(task.queries)), k)
        return np.array(
            [places[np.argsort(levels, kind="stable")[:k]] for places, levels in ranked]
        )

    def query_codes(self, task: Task) -> np.ndarray | None:
        """Return the queries' packed codes, or None if the database holds no binary codes."""
        return None

    def widths(self, n_bits: int) -> tuple[int, int] | None:
        """Return the columns of the queries and of the database, if the code length fixes them."""
        return None

    def bytes_per_item(self, task: Task) -> int:
        return -(-task.n_bits // 8)


class Hamming(Ranker):
    """Both sides are packed codes, and a level is a distance in bits."""

    def rank(self, task: Task, queries: np.ndarray, depth: int | None) -> Iterator[Ranked]:
        for query in queries:
            differing = np.bitwise_count(task.database ^ task.queries[query])
            distances = differing.sum(axis=1, dtype=np.uint16)
            places, distances = task.without_itself(query, task.all_places, distances)
            if depth:
                is_near = distances <= np.searchsorted(np.bincount(distances).cumsum(), depth)
                places, distances = places[is_near], distances[is_near]
            yield places, distances

    def search(self, task: Task, k: int) -> np.ndarray:
        if task.own_places is not None:
            return super().search(task, k)
        groups = np.array_split(task.queries, -(-len(task.queries) * k // 2**18))
        return np.concatenate([task.tiles.nearest(group, k)[0] for group in groups if len(group)])

    def query_codes(self, task: Task) -> np.ndarray:
        return task.queries

    def widths(self, n_bits: int) -> tuple[int, int]:
        return -(-n_bits // 32), -(-n_bits // 32)


HAMMING = Hamming()


@dataclass(frozen=True)
class Reranked(Ranker):
    """The `count` items that `first` puts first are sorted again by Euclidean distance.

    Where `first` has a tie at the last of these places, the database's order decides.
    """

    first: Ranker
    count: int
    features: Callable[[np.ndarray], np.ndarray]
    """From some of the task's `query_rows` or `database_rows` to their features."""

    def rank(self, task: Task, queries: np.ndarray, depth: int | None) -> Iterator[Ranked]:
        ranked = self.first.rank(task, queries, depth and max(depth, self.count))
        for query, (places, levels) in zip(queries, ranked, strict=True):
            top = np.argsort(levels, kind="stable")[: self.count]
            keys = np.c_[self._distances(task, query, places[top]), levels[top]]
            later = levels.astype(np.int64) + len(top)
            later[top] = np.unique(keys, axis=0, return_inverse=True)[1].ravel()
            yield places, later

    def search(self, task: Task, k: int) -> np.ndarray:
        found = self.first.search(task, min(max(k, self.count), task.n_items))
        for query, top in enumerate(found[:, : self.count]):
            top[:] = top[np.argsort(self._distances(task, query, top), kind="stable")]
        return found[:, :k]

    def _distances(self, task: Task, query: int, places: np.ndarray) -> np.ndarray:
        own = self.features(task.query_rows[[query]]).astype(float)
        differences = self.features(task.database_rows[places]) - own
        return np.einsum("ij,ij->i", differences, differences)

    def query_codes(self, task: Task) -> np.ndarray | None:
        return self.first.query_codes(task)

    def widths(self, n_bits: int) -> tuple[int, int] | None:
        return self.first.widths(n_bits)

    def bytes_per_item(self, task: Task) -> int:
        return self.first.bytes_per_item(task) + self.features(task.query_rows[:1]).nbytes
