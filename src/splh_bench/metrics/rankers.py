"""The rankings by Hamming distance, and by reranking the first items of another."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from splh_bench.errors import InputError
from splh_bench.metrics.search_set import Ranked, Ranker, SearchSet


class NoBitsError(InputError):
    """A score has asked for distances in bits, and the ranking does not go by those."""


class Hamming(Ranker):
    """Both sides are packed codes, and a level is a distance in bits."""

    def rank(
        self, search_set: SearchSet, queries: np.ndarray, depth: int | None
    ) -> Iterator[Ranked]:
        for query in queries:
            differing = np.bitwise_count(search_set.database ^ search_set.queries[query])
            distances = differing.sum(axis=1, dtype=np.uint16)
            places, distances = search_set.without_itself(query, search_set.all_places, distances)
            if depth:
                is_near = distances <= np.searchsorted(np.bincount(distances).cumsum(), depth)
                places, distances = places[is_near], distances[is_near]
            yield places, distances

    def search(self, search_set: SearchSet, k: int) -> np.ndarray:
        if search_set.own_places is not None:
            return super().search(search_set, k)
        groups = np.array_split(search_set.queries, -(-len(search_set.queries) * k // 2**18))
        return np.concatenate(
            [search_set.tiles.nearest(group, k)[0] for group in groups if len(group)]
        )

    def query_codes(self, search_set: SearchSet) -> np.ndarray:
        return search_set.queries

    def widths(self, n_bits: int) -> tuple[int, int]:
        return -(-n_bits // 32), -(-n_bits // 32)


HAMMING = Hamming()


def by_hamming(search_set: SearchSet) -> SearchSet:
    """Return the same codes, ranked by their Hamming distance."""
    if (codes := search_set.ranker.query_codes(search_set)) is None:
        raise NoBitsError("needs binary codes")
    return replace(search_set, queries=codes, ranker=HAMMING)


@dataclass(frozen=True)
class Reranked(Ranker):
    """The `count` items that `first` puts first are sorted again by Euclidean distance.

    Where `first` has a tie at the last of these places, the database's order decides.
    """

    first: Ranker
    count: int
    features: Callable[[np.ndarray], np.ndarray]
    """From some of the search set's `query_rows` or `database_rows` to their features."""

    def rank(
        self, search_set: SearchSet, queries: np.ndarray, depth: int | None
    ) -> Iterator[Ranked]:
        ranked = self.first.rank(search_set, queries, depth and max(depth, self.count))
        for query, (places, levels) in zip(queries, ranked, strict=True):
            top = np.argsort(levels, kind="stable")[: self.count]
            keys = np.c_[self._distances(search_set, query, places[top]), levels[top]]
            later = levels.astype(np.int64) + len(top)
            later[top] = np.unique(keys, axis=0, return_inverse=True)[1].ravel()
            yield places, later

    def search(self, search_set: SearchSet, k: int) -> np.ndarray:
        found = self.first.search(search_set, min(max(k, self.count), search_set.n_items))
        for query, top in enumerate(found[:, : self.count]):
            top[:] = top[np.argsort(self._distances(search_set, query, top), kind="stable")]
        return found[:, :k]

    def _distances(self, search_set: SearchSet, query: int, places: np.ndarray) -> np.ndarray:
        own = self.features(search_set.query_rows[[query]]).astype(float)
        differences = self.features(search_set.database_rows[places]) - own
        return np.einsum("ij,ij->i", differences, differences)

    def query_codes(self, search_set: SearchSet) -> np.ndarray | None:
        return self.first.query_codes(search_set)

    def widths(self, n_bits: int) -> tuple[int, int] | None:
        return self.first.widths(n_bits)

    def bytes_per_item(self, search_set: SearchSet) -> int:
        return (
            self.first.bytes_per_item(search_set) + self.features(search_set.query_rows[:1]).nbytes
        )
