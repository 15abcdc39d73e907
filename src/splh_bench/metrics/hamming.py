"""Compiled searches for the nearest items. None sorts, and none holds queries × database values.

Queries are (n, words) uint32. The database is (words, n), padded to whole tiles. A mask is an
integer with bit i set for item i of a tile.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from splh_bench.compiled import inlined, kernel
from splh_bench.lanes import below, count_bits, load, zeros_for
from splh_bench.metrics.codes import TILE
from splh_bench.metrics.planes import to_counts_before

RADIUS = 2
_WORDS_IN_CACHE = 6144  # 24 kB of the database serve every query before the next are read


@inlined
def closer(
    database: np.ndarray, start: int, queries: np.ndarray, query: int, limit: int
) -> np.uint64:
    """The mask of the tile's items that are closer to the query than `limit`."""
    a = b = c = d = zeros_for(database)
    for word in range(len(database)):
        own = queries[query, word]
        a = a + count_bits(load(database, word, start) ^ own)
        b = b + count_bits(load(database, word, start + 16) ^ own)
        c = c + count_bits(load(database, word, start + 32) ^ own)
        d = d + count_bits(load(database, word, start + 48) ^ own)
    first = below(a, limit) | below(b, limit) << np.uint64(16)
    return first | below(c, limit) << np.uint64(32) | below(d, limit) << np.uint64(48)


@inlined
def _distance(database: np.ndarray, item: int, queries: np.ndarray, query: int) -> int:
    distance = 0
    for word in range(len(database)):
        distance += np.int64(count_bits(database[word, item] ^ queries[query, word]))
    return distance


@kernel
def _real_items(start: int, n_items: int) -> np.uint64:
    """A mask of the tile's items that are not padding."""
    return ~np.uint64(0) >> np.uint64(max(start + TILE - n_items, 0))


@kernel
def _block_size(database: np.ndarray) -> int:
    return max(_WORDS_IN_CACHE // len(database) // TILE, 1) * TILE


@kernel
def count_in_ball(queries: np.ndarray, database: np.ndarray, n_items: int) -> np.ndarray:
    """How many items lie within `RADIUS` of each query."""
    counts = np.zeros(len(queries), dtype=np.int64)
    for query in range(len(queries)):
        for start in range(0, n_items, TILE):
            inside = closer(database, start, queries, query, RADIUS + 1)
            counts[query] += np.int64(count_bits(inside & _real_items(start, n_items)))
    return counts


@kernel
def nearest(
    queries: np.ndarray, database: np.ndarray, n_items: int, top: np.ndarray, in_ball: np.ndarray
) -> None:
    """Fill `top[query]` with its nearest items, ties in database order, and count its ball.

    An item is a candidate only if it is closer than the query's limit, which falls as soon as
    enough closer items have been seen. Nearly every tile then fails one vector comparison.
    """
    n_queries, k = top.shape
    n_distances = 32 * len(database) + 1
    # Fewer than k candidates lie below the limit and at most k at it, so 4k leaves room to spare.
    candidates = np.empty((n_queries, 4 * k + TILE, 2), dtype=np.uint32)
    found_at = np.zeros((n_queries, n_distances + 1), dtype=np.uint32)
    progress = np.zeros((n_queries, 3), dtype=np.int64)
    progress[:, 0] = n_distances
    block = _block_size(database)
    for first in range(0, n_items, block):
        for query in range(n_queries):
            limit, n_below, stored = progress[query, 0], progress[query, 1], progress[query, 2]
            for start in range(first, min(first + block, n_items), TILE):
                if not closer(database, start, queries, query, max(limit, RADIUS + 1)):
                    continue
                real = _real_items(start, n_items)
                inside = closer(database, start, queries, query, RADIUS + 1) & real
                in_ball[query] += np.int64(count_bits(inside))
                hits = closer(database, start, queries, query, limit) & real
                while hits:
                    item = start + np.int64(trailing_zeros(hits))
                    hits &= hits - np.uint64(1)
                    distance = _distance(database, item, queries, query)
                    if distance < limit:
                        candidates[query, stored, 0] = item
                        candidates[query, stored, 1] = distance
                        found_at[query, distance] += 1
                        stored, n_below = stored + 1, n_below + 1
                        while n_below >= k:
                            limit -= 1
                            n_below -= found_at[query, limit]
                if stored >= 4 * k:
                    stored = _drop_beyond(candidates[query], stored, limit)
            progress[query, 0], progress[query, 1], progress[query, 2] = limit, n_below, stored
    for query in range(n_queries):
        to_counts_before(found_at[query])
        for i in range(progress[query, 2]):
            distance = candidates[query, i, 1]
            if found_at[query, distance] < k:
                top[query, found_at[query, distance]] = candidates[query, i, 0]
                found_at[query, distance] += 1


@kernel
def _drop_beyond(candidates: np.ndarray, stored: int, limit: int) -> int:
    kept = 0
    for i in range(stored):
        candidates[kept, 0], candidates[kept, 1] = candidates[i, 0], candidates[i, 1]
        kept += candidates[i, 1] <= limit
    return kept


@kernel
def count_nearest(
    queries: np.ndarray, database: np.ndarray, n_items: int, depth: int, counts: np.ndarray
) -> None:
    """Add to `counts` the number of items at each distance from each query.

    Counts are complete out to `RADIUS`, and to the distance where they first add up to `depth`.
    """
    limits = np.full(len(queries), counts.shape[1])
    block = _block_size(database)
    for first in range(0, n_items, block):
        for query in range(len(queries)):
            limit = limits[query]
            for start in range(first, min(first + block, n_items), TILE):
                hits = closer(database, start, queries, query, limit) & _real_items(start, n_items)
                while hits:
                    item = start + np.int64(trailing_zeros(hits))
                    hits &= hits - np.uint64(1)
                    counts[query, _distance(database, item, queries, query)] += 1
            total = 0
            for distance in range(limit):
                total += counts[query, distance]
                if total >= depth and distance >= RADIUS:
                    limits[query] = distance + 1
                    break
