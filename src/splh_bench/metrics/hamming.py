"""Compiled scans of a packed database. None sorts, and none holds queries × database values.

Queries are (n, words) uint32. The database is (words, n), padded to whole tiles.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from splh_bench.compiled import kernel
from splh_bench.metrics.tiles import (
    GROUP,
    TILE,
    closer,
    count_distances,
    equal_to,
    popcount,
    store_distances,
)

RADIUS = 2
_WORDS_IN_CACHE = 6144  # 24 kB of the database serve every query before the next are read


@kernel
def histogram_size(n_words: int) -> int:
    """Counts for every possible distance, rounded up to whole groups."""
    return 32 * n_words + GROUP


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
            counts[query] += popcount(inside & _real_items(start, n_items))
    return counts


@kernel
def rank_members(
    queries: np.ndarray,
    database: np.ndarray,
    n_items: int,
    members: np.ndarray,
    ranks: np.ndarray,
    in_ball: np.ndarray,
) -> None:
    """Rank the whole database, ties in its own order, by counting.

    `ranks[query]` gets the places, from 1 and ascending, of the items whose ascending indices are
    `members`. `in_ball[query]` gets the number of all items within `RADIUS`.
    """
    distances = np.empty(TILE, dtype=np.uint16)
    items_at = np.empty(histogram_size(len(database)), dtype=np.int64)
    members_at = np.empty(len(items_at), dtype=np.int64)
    member_distances = np.empty(len(members), dtype=np.uint16)
    among_ties = np.empty(len(members), dtype=np.uint32)
    one = np.uint64(1)
    for query in range(len(queries)):
        items_at[:] = 0
        members_at[:] = 0
        member = np.uint64(0)
        for start in range(0, n_items, TILE):
            store_distances(database, start, queries, query, distances)
            while member < np.uint64(len(members)) and members[member] < start + TILE:
                lane = np.uint64(members[member]) % np.uint64(TILE)
                distance = member_distances[member] = distances[lane]
                earlier = equal_to(distances, distance) & ((one << lane) - one)
                among_ties[member] = items_at[distance] + popcount(earlier) + 1
                members_at[distance] += 1
                member += one
            count_distances(distances, _real_items(start, n_items), items_at)
        _to_counts_before(items_at)
        _to_counts_before(members_at)
        in_ball[query] = items_at[RADIUS + 1]
        for i in range(len(members)):
            distance = member_distances[i]
            ranks[query, np.uint64(members_at[distance])] = items_at[distance] + among_ties[i]
            members_at[distance] += 1


@kernel
def _to_counts_before(counts: np.ndarray) -> None:
    total = 0
    for i in range(len(counts)):
        counts[i], total = total, total + counts[i]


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
    distances = np.empty(TILE, dtype=np.uint16)
    block = _block_size(database)
    for first in range(0, n_items, block):
        for query in range(n_queries):
            limit, below, stored = progress[query, 0], progress[query, 1], progress[query, 2]
            for start in range(first, min(first + block, n_items), TILE):
                if not closer(database, start, queries, query, max(limit, RADIUS + 1)):
                    continue
                real = _real_items(start, n_items)
                in_ball[query] += popcount(
                    closer(database, start, queries, query, RADIUS + 1) & real
                )
                hits = closer(database, start, queries, query, limit) & real
                store_distances(database, start, queries, query, distances)
                while hits:
                    lane = trailing_zeros(hits)
                    hits &= hits - np.uint64(1)
                    distance = distances[lane]
                    if distance < limit:
                        candidates[query, stored, 0] = start + np.int64(lane)
                        candidates[query, stored, 1] = distance
                        found_at[query, distance] += 1
                        stored, below = stored + 1, below + 1
                        while below >= k:
                            limit -= 1
                            below -= found_at[query, limit]
                if stored >= 4 * k:
                    stored = _drop_beyond(candidates[query], stored, limit)
            progress[query, 0], progress[query, 1], progress[query, 2] = limit, below, stored
    for query in range(n_queries):
        _to_counts_before(found_at[query])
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
def histograms(queries: np.ndarray, database: np.ndarray, n_items: int, depth: int) -> np.ndarray:
    """The number of items at each distance from each query.

    Counts are complete out to `RADIUS`, and to the distance where they first add up to `depth`.
    Tiles with only farther items are skipped.
    """
    size = histogram_size(len(database))
    counts = np.zeros((len(queries), size), dtype=np.int64)
    limits = np.full(len(queries), size)
    distances = np.empty(TILE, dtype=np.uint16)
    block = _block_size(database)
    for first in range(0, n_items, block):
        for query in range(len(queries)):
            row, limit = counts[query], limits[query]
            for start in range(first, min(first + block, n_items), TILE):
                if limit == size or closer(database, start, queries, query, limit):
                    store_distances(database, start, queries, query, distances)
                    count_distances(distances, _real_items(start, n_items), row)
            total = 0
            for distance in range(limit):
                total += row[distance]
                if total >= depth and distance >= RADIUS:
                    limits[query] = distance + 1
                    break
    return counts
