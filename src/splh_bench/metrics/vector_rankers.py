"""Rankings for real-valued queries, which come down to products with a vector for each item.

Equal items are ranked once, so that they tie exactly. A search for the nearest items goes through
the database in float32, and then puts what it has found in order in float64.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from splh_bench.metrics.codes import EqualRows, pack, unpack
from splh_bench.metrics.kernels.smallest_values import SmallestValues
from splh_bench.metrics.search_set import Ranked, Ranker, SearchSet

_ITEMS_AT_ONCE, _QUERIES_AT_ONCE, _VALUES_AT_ONCE = 1024, 1024, 1 << 24
_ROUNDING = 1e-5  # of float32, as a share of the terms of a value
_SPARE = 32  # candidates beyond the depth, among which rounding may have put a nearer item


class VectorRanker(Ranker):
    """An item's value is `offsets(x) − q·x` for its vector x, and lower is nearer."""

    def vectors(self, stored: np.ndarray, search_set: SearchSet) -> np.ndarray:
        """Return the float32 vectors of some rows of the search set's database."""
        raise NotImplementedError

    def offsets(self, vectors: np.ndarray) -> np.ndarray:
        """Return ‖x‖²/2, which makes the order that of Euclidean distance."""
        return np.einsum("ij,ij->i", vectors, vectors) / 2

    def rank(
        self, search_set: SearchSet, queries: np.ndarray, depth: int | None
    ) -> Iterator[Ranked]:
        depth = depth and depth + (search_set.own_places is not None)
        count = depth + depth // 50 + _SPARE if depth else len(search_set.database)
        is_a_search = 4 * count < len(search_set.groups.firsts)
        size = _VALUES_AT_ONCE // (4 * count if is_a_search else len(search_set.groups.firsts))
        for group in np.array_split(
            queries, -(-len(queries) // np.clip(size, 1, _QUERIES_AT_ONCE))
        ):
            asking = search_set.queries[group]
            if depth and is_a_search:
                found = self._search(search_set, asking, depth, count)
            else:
                found = (
                    self._among_all(search_set, row, depth)
                    for row in self._values(search_set, asking)
                )
            for query, ranked in zip(group, found, strict=True):
                yield search_set.without_itself(query, *ranked)

    def _blocks(
        self, search_set: SearchSet, firsts: np.ndarray
    ) -> Iterator[tuple[int, np.ndarray]]:
        for start in range(0, len(firsts), _ITEMS_AT_ONCE):
            stored = search_set.database.take(firsts[start : start + _ITEMS_AT_ONCE], axis=0)
            yield start, self.vectors(stored, search_set)

    def _values(
        self, search_set: SearchSet, asking: np.ndarray, among: np.ndarray | None = None
    ) -> np.ndarray:
        """Return the float64 values (queries, groups) of all groups of equal items, or of some."""
        firsts = search_set.groups.firsts if among is None else search_set.groups.firsts[among]
        asking, values = asking.astype(float), np.empty((len(asking), len(firsts)))
        for start, block in self._blocks(search_set, firsts):
            vectors = block.astype(float)
            values[:, start : start + len(block)] = self.offsets(vectors) - asking @ vectors.T
        return values

    def _among_all(self, search_set: SearchSet, values: np.ndarray, depth: int | None) -> Ranked:
        if depth:
            last = min(depth, len(values)) - 1
            near = np.flatnonzero(values <= np.partition(values, last)[last])
            return _members(search_set, near, values[near], depth)[0]
        return search_set.all_places, _levels(values)[search_set.groups.index]

    def _search(
        self, search_set: SearchSet, asking: np.ndarray, depth: int, count: int
    ) -> Iterator[Ranked]:
        smallest, single = SmallestValues(len(asking), count), asking.astype(np.float32)
        largest_offset = longest = 0.0
        for start, vectors in self._blocks(search_set, search_set.groups.firsts):
            offsets = self.offsets(vectors)
            smallest.offer(single @ vectors.T, offsets, start)
            largest_offset = max(largest_offset, float(offsets.max()))
            longest = max(longest, float(np.einsum("ij,ij->i", vectors, vectors).max()) ** 0.5)
        errors = _ROUNDING * (largest_offset + longest * np.linalg.norm(asking, axis=1))
        for query, (candidates, limit) in enumerate(smallest):
            one = asking[query : query + 1]
            ranked, last = _members(
                search_set, candidates, self._values(search_set, one, candidates)[0], depth
            )
            is_whole = last + errors[query] < limit  # or an item that was passed over may belong
            yield (
                ranked
                if is_whole
                else self._among_all(search_set, self._values(search_set, one)[0], depth)
            )


def _levels(values: np.ndarray) -> np.ndarray:
    """The smallest type is the quickest to sort."""
    return np.unique(values, return_inverse=True)[1].astype(np.min_scalar_type(len(values)))


def _members(
    search_set: SearchSet, groups: np.ndarray, values: np.ndarray, depth: int
) -> tuple[Ranked, float]:
    """Return the items of the nearest groups, as far as `depth` and its tie, and the last value."""
    levels, sizes = _levels(values), search_set.groups.sizes[groups]
    is_near = levels <= np.searchsorted(np.bincount(levels, sizes).cumsum(), depth)
    places = search_set.groups.members(groups[is_near])
    order = np.argsort(places)
    return (places[order], np.repeat(levels[is_near], sizes[is_near])[order]), values[is_near].max()


@dataclass(frozen=True)
class Euclidean(VectorRanker):
    """The database holds one column of row numbers, since a copy of its features may not fit."""

    features: Callable[[np.ndarray], np.ndarray]
    """From some of those numbers to their float32 features."""

    @staticmethod
    def numbered(stored: np.ndarray) -> np.ndarray:
        """Return that column for all stored rows. Equal rows get the number of the first."""
        groups = EqualRows(stored)
        return groups.firsts[groups.index, None]

    def vectors(self, stored: np.ndarray, search_set: SearchSet) -> np.ndarray:
        return self.features(stored[:, 0].astype(int))

    def bytes_per_item(self, search_set: SearchSet) -> int:
        return search_set.queries[0].nbytes


class Asymmetric(VectorRanker):
    """Items are ranked by Σ uⱼ bⱼ, for a query's real values u and an item's code b as ±1."""

    def offsets(self, vectors: np.ndarray) -> np.ndarray:
        return np.zeros(len(vectors), vectors.dtype)

    def vectors(self, stored: np.ndarray, search_set: SearchSet) -> np.ndarray:
        return np.float32(2) * unpack(stored, search_set.n_bits) - np.float32(1)

    def query_codes(self, search_set: SearchSet) -> np.ndarray:
        return pack(search_set.queries > 0)

    def widths(self, n_bits: int) -> tuple[int, int]:
        return n_bits, -(-n_bits // 32)
