"""A compiled search for the nearest items, which sorts nothing and holds no value for every pair.

A tile has 64 items, and a row for each byte of their codes. A mask is an integer with bit i set for
item i of a tile.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from splh_bench.compiled import inlined, kernel
from splh_bench.metrics.kernels.bit_planes import histogram_size, to_counts_before
from splh_bench.metrics.kernels.simd import (
    Lanes,
    aligned_zeros,
    below,
    count_bits,
    load,
    store,
    widen,
    zeros_for,
)

RADIUS = 2
_TILE = 64
_BYTES_IN_CACHE = 24_000  # of the database, which serve every query before the next are read
_ROWS_IN_A_BYTE = 31  # their distance fits in one


class Tiles:
    """Packed codes. Bytes beyond `n_bits`, where that is known, are left out."""

    def __init__(self, packed: np.ndarray, n_bits: int) -> None:
        (self._n_items, n_words), n_tiles = packed.shape, -(-len(packed) // _TILE)
        self._n_bytes = -(-n_bits // 8) or 4 * n_words
        self._rows = aligned_zeros((n_tiles * self._n_bytes, _TILE), np.uint8)
        _to_rows(packed.view(np.uint8), self._n_bytes, self._rows)

    def nearest(self, queries: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Return each query's k nearest items, ties in their order, and the counts by distance.

        The numbers are complete out to `RADIUS`, and to the distance of the last of those items.
        """
        counts = np.zeros((len(queries), histogram_size(queries.shape[1])), dtype=np.int64)
        own = np.ascontiguousarray(queries.view(np.uint8)[:, : self._n_bytes])
        spread = aligned_zeros((self._n_bytes, _TILE), np.uint8)
        return _nearest(own, spread, self._rows, self._n_items, k, counts), counts


@kernel
def _to_rows(codes: np.ndarray, n_bytes: int, rows: np.ndarray) -> None:
    for item in range(len(codes)):
        for byte in range(n_bytes):
            rows[item // _TILE * n_bytes + byte, item % _TILE] = codes[item, byte]


@inlined
def _distances(rows: np.ndarray, tile: int, query: np.ndarray) -> Lanes:
    distances, first = widen(zeros_for(rows)), 0
    while first < len(query):
        some, stop = zeros_for(rows), min(first + _ROWS_IN_A_BYTE, len(query))
        while first < stop:
            some = some + count_bits(
                load(rows, tile * len(query) + first, 0) ^ load(query, first, 0)
            )
            first += 1
        distances = distances + widen(some)
    return distances


@inlined
def _next_tile(rows: np.ndarray, tile: int, stop: int, query: np.ndarray, limit: int) -> int:
    """Return the first tile with an item closer than `limit`. Most of a search is spent here."""
    while tile < stop and not below(_distances(rows, tile, query), limit):
        tile += 1
    return tile


@inlined
def _scan(
    rows: np.ndarray,
    tiles: tuple[int, int],
    n_items: int,
    query: np.ndarray,
    k: int,
    state: tuple[np.ndarray, np.ndarray, np.ndarray],
    scratch: np.ndarray,
) -> None:
    """Collect the items that are closer than a limit, and lower it once k of them are."""
    (progress, candidates, counts), (tile, stop) = state, tiles
    limit, n_closer, n_stored = progress[0], progress[1], progress[2]
    while True:
        reach = max(limit, RADIUS) + 1
        tile = _next_tile(rows, tile, stop, query, reach)
        if tile == stop:
            break
        distances, start = _distances(rows, tile, query), tile * _TILE
        real = ~np.uint64(0) >> np.uint64(max(start + _TILE - n_items, 0))
        for tied_at in range(limit, reach):
            equal = below(distances, tied_at + 1) ^ below(distances, tied_at)
            counts[tied_at] += np.int64(count_bits(equal & real))
        hits = below(distances, limit) & real
        store(scratch, 0, 0, distances)
        while hits:
            lane = np.int64(trailing_zeros(hits))
            hits &= hits - np.uint64(1)
            distance = np.int64(scratch[0, lane])
            counts[distance] += 1
            if distance < limit:
                candidates[n_stored, 0], candidates[n_stored, 1] = start + lane, distance
                n_stored, n_closer = n_stored + 1, n_closer + 1
                while n_closer >= k:
                    limit -= 1
                    n_closer -= counts[limit]
        if n_stored >= 4 * k:
            n_stored = _drop_beyond(candidates, n_stored, limit)
        tile += 1
    progress[0], progress[1], progress[2] = limit, n_closer, n_stored


@inlined
def _drop_beyond(candidates: np.ndarray, n_stored: int, limit: int) -> int:
    kept = 0
    for i in range(n_stored):
        candidates[kept, 0], candidates[kept, 1] = candidates[i, 0], candidates[i, 1]
        kept += candidates[i, 1] <= limit
    return kept


@kernel
def _nearest(
    queries: np.ndarray,
    spread: np.ndarray,
    rows: np.ndarray,
    n_items: int,
    k: int,
    counts: np.ndarray,
) -> np.ndarray:
    """Return each query's k nearest items. `spread` is room for 64 copies of a query's bytes."""
    (n_queries, n_bytes), n_tiles = queries.shape, len(rows) // queries.shape[1]
    # Fewer than k candidates lie below the limit and at most k at it, so 4k leaves room to spare.
    candidates = np.empty((n_queries, 4 * k + _TILE, 2), dtype=np.uint32)
    progress = np.zeros((n_queries, 3), dtype=np.int64)
    scratch = np.empty((1, _TILE), np.uint16)
    block = max(_BYTES_IN_CACHE // n_bytes // _TILE, 1)
    for first in range(0, n_tiles, block):
        for query in range(n_queries):
            if not first:
                progress[query, 0] = 8 * n_bytes + 1
            for byte in range(n_bytes):
                store(spread, byte, 0, zeros_for(rows) | queries[query, byte])
            state = progress[query], candidates[query], counts[query]
            _scan(rows, (first, min(first + block, n_tiles)), n_items, spread, k, state, scratch)
    top = np.empty((n_queries, k), dtype=np.uint32)
    for query in range(n_queries):
        place = counts[query].copy()
        to_counts_before(place)
        for i in range(progress[query, 2]):
            distance = candidates[query, i, 1]
            if place[distance] < k:
                top[query, place[distance]] = candidates[query, i, 0]
                place[distance] += 1
    return top
