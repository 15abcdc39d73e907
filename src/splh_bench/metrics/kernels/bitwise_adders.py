"""Hamming distances of 512 items at once, added up as a circuit would.

A plane holds one bit of each of the 512. The digits of their distances are planes too: one for the
ones, one for the twos, and so on. The items at a given distance are a mask of those digits, and
counting them is a popcount.

Queries that are ranked together tend to be alike. So the distances to one reference code are added
up first, and a query pays only for the bits in which it differs from that.
"""

import numpy as np

from splh_bench.compiled import inlined, kernel
from splh_bench.metrics.kernels.simd import Lanes, below, count_bits, load, store, zeros_for

GROUP = 8
"""Planes are added, and distances counted, this many at a time."""
ALL = np.uint64(2**64 - 1)
REAL, BLANK = -2, -1
"""The planes after those of a code's bits: the items that are not padding, and none."""


@kernel
def terms_for(bits: np.ndarray, reference: np.ndarray) -> tuple[np.ndarray, int]:
    """Return a row for each bit that differs from the reference, and the number of such bits.

    The rows are filled up to whole groups.

    A row is a plane, and what turns it into that of the items which differ from `bits`.
    """
    terms = np.zeros((len(bits), 2), dtype=np.uint64)
    n_terms = 0
    for bit in range(len(bits)):
        if bits[bit] != reference[bit]:
            terms[n_terms, 0], terms[n_terms, 1] = bit, ALL if bits[bit] else np.uint64(0)
            n_terms += 1
    for row in range(n_terms, n_terms + -n_terms % GROUP):
        terms[row, 0] = len(bits) + 2 + BLANK
    return terms[: n_terms + -n_terms % GROUP], n_terms


@inlined
def _add(a: Lanes, b: Lanes, c: Lanes) -> tuple[Lanes, Lanes]:
    """A full adder: the sum of three planes, and their carry."""
    return a ^ b ^ c, (a & b) | (c & (a | b))


@inlined
def _term(planes: np.ndarray, terms: np.ndarray, i: int) -> Lanes:
    return load(planes, terms[i, 0], 0) ^ terms[i, 1]


@inlined
def add_terms(planes: np.ndarray, terms: np.ndarray, digits: np.ndarray, lowest: int) -> None:
    """Add each term to the numbers in `digits`, with the weight of digit `lowest`."""
    ones, twos, fours = (
        load(digits, lowest, 0),
        load(digits, lowest + 1, 0),
        load(digits, lowest + 2, 0),
    )
    for group in range(len(terms) // GROUP):
        i = GROUP * group
        ones, a = _add(ones, _term(planes, terms, i), _term(planes, terms, i + 1))
        ones, b = _add(ones, _term(planes, terms, i + 2), _term(planes, terms, i + 3))
        ones, c = _add(ones, _term(planes, terms, i + 4), _term(planes, terms, i + 5))
        ones, d = _add(ones, _term(planes, terms, i + 6), _term(planes, terms, i + 7))
        twos, first = _add(twos, a, b)
        twos, second = _add(twos, c, d)
        fours, carry = _add(fours, first, second)
        for place in range(lowest + 3, len(digits)):
            digit = load(digits, place, 0)
            store(digits, place, 0, digit ^ carry)
            carry = digit & carry
    store(digits, lowest, 0, ones)
    store(digits, lowest + 1, 0, twos)
    store(digits, lowest + 2, 0, fours)


@inlined
def add_up_distances(
    planes: np.ndarray, terms: np.ndarray, offset: int, reference: np.ndarray, digits: np.ndarray
) -> None:
    """Set `digits` to the distances from the query: `reference` + 2·terms − `offset`.

    Each bit in which the query differs from the reference code moves an item 1 nearer or farther.
    """
    carry = none = zeros_for(digits)
    for place in range(len(digits)):
        digit, carry = _add(
            load(reference, place, 0), none ^ np.uint64(-(-offset >> place & 1)), carry
        )
        store(digits, place, 0, digit)
    add_terms(planes, terms, digits, 1)


@inlined
def mask_by_distance(planes: np.ndarray, digits: np.ndarray, masks: np.ndarray) -> None:
    """Fill `masks`, so that the items at distance 8g + j are `masks[j] & masks[8 + g]`."""
    ones, twos, fours = load(digits, 0, 0), load(digits, 1, 0), load(digits, 2, 0)
    for j in range(GROUP):
        store(masks, j, 0, _is(ones, j & 1) & _is(twos, j & 2) & _is(fours, j & 4))
    eights, sixteens = load(digits, 3, 0), load(digits, 4, 0)
    for word in range((len(masks) - GROUP) // 4):
        items = load(planes, len(planes) + REAL, 0)
        for place in range(5, len(digits)):
            items = items & (load(digits, place, 0) ^ np.uint64((word >> place - 5 & 1) - 1))
        for j in range(4):
            store(masks, GROUP + 4 * word + j, 0, items & _is(eights, j & 1) & _is(sixteens, j & 2))
    store(masks, len(masks) - 1, 0, _farthest(planes, digits, len(planes) - 2))


@inlined
def _farthest(planes: np.ndarray, digits: np.ndarray, n_bits: int) -> Lanes:
    """Return the items at the largest distance, for which only that number's digits matter."""
    items = load(planes, len(planes) + REAL, 0)
    for place in range(5, len(digits)):
        if n_bits >> place & 1:
            items = items & load(digits, place, 0)
    return items


@inlined
def _is(plane: Lanes, is_set: int) -> Lanes:
    return plane if is_set else plane ^ ALL


@inlined
def count(masks: np.ndarray, counts: np.ndarray) -> None:
    """Add the items at each distance to its row of `counts`, lane by lane."""
    for group in range(len(masks) - GROUP):
        items = load(masks, GROUP + group, 0)
        if below(items, 1) != 0xFF:
            for j in range(GROUP):
                row = GROUP * group + j
                store(counts, row, 0, load(counts, row, 0) + count_bits(items & load(masks, j, 0)))
