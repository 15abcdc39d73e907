"""Kernels that rank or count a whole database, built on `bitwise_adders`.

The database is cut into eight parts, one for each lane, and a slab takes 64 items from every part.
A lane thus runs through its part in order, and its count so far tells how many equally distant
items come before a given one.
"""

from collections.abc import Callable

import numpy as np

from splh_bench.compiled import inlined, kernel
from splh_bench.metrics.codes import unpack
from splh_bench.metrics.kernels import bitwise_adders as circuits
from splh_bench.metrics.kernels.bitwise_adders import ALL, GROUP, REAL
from splh_bench.metrics.kernels.simd import (
    aligned_zeros,
    below,
    count_bits,
    load,
    store,
    total,
    zeros_for,
)

PARTS, _WORD = 8, 64

Scratch = tuple[np.ndarray, np.ndarray, np.ndarray]
"""Digits, masks and counts."""
Members = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]
Reference = tuple[np.ndarray, np.ndarray]
"""A code's bits, and for each slab the digits of the distances to it."""


def histogram_size(n_words: int) -> int:
    """Return the number of possible distances, rounded up to whole groups."""
    return 32 * n_words + GROUP


class Planes:
    """Packed codes, laid out as (slabs, planes, parts)."""

    def __init__(self, packed: np.ndarray) -> None:
        self._packed, (n, n_words) = packed, packed.shape
        n_slabs = -(-n // (PARTS * _WORD))
        by_word = np.zeros((n_words, n_slabs * PARTS * _WORD), dtype=np.uint32)
        by_word[:, :n] = packed.T
        self._slabs = aligned_zeros((n_slabs, 32 * n_words + 2, PARTS), np.uint64)
        _transpose(by_word, n, self._slabs)

    def histograms(self, queries: np.ndarray) -> np.ndarray:
        """The number of items at each distance from each query."""
        return _histograms(self._slabs, *self._prepare(queries))

    def ranker(self, members: np.ndarray) -> Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]:
        """Return a function that ranks all items for some queries, with ties in the items' order.

        It returns the places of the ascending `members`, from 1 and in ascending order, and the
        number of all items that are closer than each distance.
        """
        by_slab = _by_slab(members, self._packed, len(self._slabs))
        return lambda queries: _rank(self._slabs, *self._prepare(queries), queries, *by_slab)

    def _prepare(self, queries: np.ndarray) -> tuple[np.ndarray, Reference, Scratch]:
        n_bits, size = 32 * queries.shape[1], histogram_size(queries.shape[1])
        bits, n_digits = unpack(queries, n_bits), n_bits.bit_length()
        majority = 2 * bits.sum(axis=0) > len(bits)
        distances = aligned_zeros((len(self._slabs), n_digits, PARTS), np.uint64)
        _distances_to(majority, ~majority, self._slabs, distances)
        digits, masks, counts = (
            aligned_zeros((rows, PARTS), np.uint64)
            for rows in (n_digits, GROUP + size // GROUP, size)
        )
        return bits, (majority, distances), (digits, masks, counts)


@kernel
def _transpose(by_word: np.ndarray, n_items: int, planes: np.ndarray) -> None:
    n_slabs, n_planes, _ = planes.shape
    for slab in range(n_slabs):
        for part in range(PARTS):
            first = (part * n_slabs + slab) * _WORD
            for bit in range(n_planes + REAL):
                clear = np.uint64(0)
                for i in range(0, _WORD, 16):
                    words = load(by_word, bit // 32, first + i) & (1 << bit % 32)
                    clear |= below(words, 1) << np.uint64(i)
                planes[slab, bit, part] = ~clear
            if first < n_items:
                planes[slab, REAL, part] = ALL >> np.uint64(max(first + _WORD - n_items, 0))


@kernel
def _distances_to(
    bits: np.ndarray, opposite: np.ndarray, slabs: np.ndarray, digits: np.ndarray
) -> None:
    terms, _ = circuits.terms_for(bits, opposite)
    for slab in range(len(slabs)):
        circuits.add_terms(slabs[slab], terms, digits[slab], 0)


@inlined
def _scan(
    slabs: np.ndarray,
    terms: np.ndarray,
    offset: int,
    distances: np.ndarray,
    scratch: Scratch,
    members: Members,
) -> None:
    """Count the items in each cell, and note each member's rank within its cell.

    A cell is 8·distance + part, so the ranking runs through the cells in order.
    """
    digits, masks, counts = scratch
    starts, places, cells, nth_item, nth_member, members_in = members
    parts, word = np.uint64(PARTS), np.uint64(_WORD)
    flat_masks, items_in = masks.flat, counts.flat
    for slab in range(len(slabs)):
        circuits.add_up_distances(slabs[slab], terms, offset, distances[slab], digits)
        circuits.mask_by_distance(slabs[slab], digits, masks)
        for i in range(np.uint64(starts[slab]), np.uint64(starts[slab + 1])):
            cell = np.uint64(cells[i])
            group = (np.uint64(GROUP) + cell // word) * parts + cell % parts
            tied = flat_masks[cell % word] & flat_masks[group]
            nth_item[i] = items_in[cell] + count_bits(tied << ~np.uint64(places[i]) % word)
            nth_member[i] = earlier = members_in[cell]
            members_in[cell] = earlier + 1
        circuits.count(masks, counts)


@kernel
def _histograms(
    slabs: np.ndarray, queries: np.ndarray, reference: Reference, scratch: Scratch
) -> np.ndarray:
    (usual, distances), counts = reference, scratch[2]
    found = np.empty((len(queries), len(counts)), dtype=np.int64)
    none = np.zeros(len(slabs) + 1, dtype=np.uint32)
    for query in range(len(queries)):
        terms, offset = circuits.terms_for(queries[query], usual)
        _scan(slabs, terms, offset, distances, scratch, (none, none, none, none, none, none))
        for distance in range(len(counts)):
            found[query, distance] = total(load(counts, distance, 0))
            store(counts, distance, 0, zeros_for(counts))
    return found


@kernel
def _by_slab(
    members: np.ndarray, packed: np.ndarray, n_slabs: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Sort the members by slab. Return their 64·part + bit, each slab's start, and the codes."""
    words = members // np.uint32(_WORD)
    parts = words // np.uint32(n_slabs)
    slabs = words - parts * np.uint32(n_slabs)
    starts = np.zeros(n_slabs + 1, dtype=np.uint32)
    for slab in slabs:
        starts[slab] += 1
    to_counts_before(starts)
    places, free = np.empty(len(members), dtype=np.uint32), starts.copy()
    codes = np.empty((packed.shape[1], len(members)), dtype=np.uint32)
    for i in range(len(members)):
        at = free[slabs[i]]
        places[at], free[slabs[i]] = parts[i] * _WORD + members[i] % _WORD, at + 1
        for word in range(len(codes)):
            codes[word, at] = packed[members[i], word]
    return places, starts, codes


@kernel
def _rank(
    slabs: np.ndarray,
    queries: np.ndarray,
    reference: Reference,
    scratch: Scratch,
    packed_queries: np.ndarray,
    places: np.ndarray,
    starts: np.ndarray,
    codes: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    (usual, distances), counts = reference, scratch[2]
    ranks = np.empty((len(queries), len(places)), dtype=np.uint32)
    closer = np.empty((len(queries), len(counts)), dtype=np.int64)
    cells, nth_item, nth_member = (
        np.empty_like(places),
        np.empty_like(places),
        np.empty_like(places),
    )
    items_in, members_in = counts.reshape(-1), np.empty(counts.size, dtype=np.uint32)
    members = starts, places, cells, nth_item, nth_member, members_in
    for query in range(len(queries)):
        terms, offset = circuits.terms_for(queries[query], usual)
        _find_cells(packed_queries[query], codes, places, cells)
        items_in[:] = 0
        members_in[:] = 0
        _scan(slabs, terms, offset, distances, scratch, members)
        to_counts_before(items_in)
        to_counts_before(members_in)
        for distance in range(len(counts)):
            closer[query, distance] = counts[distance, 0]
        row = ranks[query]
        for i in range(len(cells)):
            row[members_in[cells[i]] + nth_member[i]] = items_in[cells[i]] + nth_item[i]
    return ranks, closer


@kernel
def _find_cells(query: np.ndarray, codes: np.ndarray, places: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(out)):
        out[i] = places[i] // _WORD
    for word in range(len(codes)):
        own, row = query[word], codes[word]
        for i in range(len(out)):
            out[i] += np.uint32(PARTS) * count_bits(np.uint32(row[i] ^ own))


@kernel
def to_counts_before(counts: np.ndarray) -> None:
    so_far = np.int64(0)
    for i in range(len(counts)):
        counts[i], so_far = so_far, so_far + np.int64(counts[i])
