"""Binary codes, packed into 32-bit words."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from splh_bench.compiled import kernel
from splh_bench.errors import InputError

MAX_BITS = 32768  # distances are 16-bit integers
_MOST_POSITIVE_BY_CHANCE = 32


def as_bits(codes: ArrayLike, name: str) -> np.ndarray:
    """Return codes (n, bits) as booleans. They may be given as booleans, 0/1 or ±1."""
    array = np.asarray(codes)
    if array.ndim != 2 or not array.size:
        raise InputError(f"{name} must be a matrix (items, bits), not of shape {array.shape}")
    if array.shape[1] > MAX_BITS:
        raise InputError(f"{name} has {array.shape[1]} bits a row; the limit is {MAX_BITS}")
    if array.dtype == bool:
        return array
    bits = array == 1
    n_clear = array.size - np.count_nonzero(bits)
    if not any(np.count_nonzero(array == clear) == n_clear for clear in (0, -1)):
        middle = 0.5 if 0 <= array.min() <= array.max() <= 1 else 0
        advice = f"binarise real values first (codes > {middle})"
        if array.dtype.kind in "iu" and not np.isin(array, (-1, 0, 1)).all():
            advice = "if these are packed bytes, unpack them first (numpy.unpackbits, axis=1)"
        raise InputError(f"{name} must hold only booleans, 0/1 or ±1: {advice}")
    return bits


def as_values(values: ArrayLike, name: str) -> np.ndarray:
    """Return the real values (n, bits) whose signs are some codes."""
    array = np.asarray(values)
    if array.ndim != 2 or not array.size or array.dtype.kind not in "biuf":
        raise InputError(f"{name} must be a matrix (items, bits), not of shape {array.shape}")
    if not np.isfinite(array).all():
        raise InputError(f"{name} holds NaN or infinity")
    are_bits = np.isin(array, (0, 1)).all() or (np.abs(array) == 1).all()
    may_be_chance = len(array) == 1 or array.size <= _MOST_POSITIVE_BY_CHANCE
    if are_bits or (array.min() >= 0 and not may_be_chance):
        raise InputError(
            f"for an asymmetric ranking, {name} must be the real values before the sign, above 0"
            " where a bit is set and below 0 elsewhere, and not bits or probabilities"
        )
    return array.astype(float)


def pack(bits: np.ndarray) -> np.ndarray:
    """Pack booleans (n, bits) into uint32 (n, words). The last word is filled with zeros."""
    n, n_bits = bits.shape
    if n_bits % 32:
        padded = np.zeros((n, n_bits + -n_bits % 32), dtype=bool)
        padded[:, :n_bits] = bits
        bits = padded
    return np.packbits(bits, bitorder="little").view(np.uint32).reshape(n, -1)


def unpack(packed: np.ndarray, n_bits: int) -> np.ndarray:
    return np.unpackbits(packed.view(np.uint8), axis=1, count=n_bits, bitorder="little").view(bool)


def distinct(packed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the different codes in order of appearance, and each row's index among them."""
    groups = EqualRows(packed)
    return packed.take(groups.firsts, axis=0), groups.index


class EqualRows:
    """The groups of equal rows in a matrix of 32-bit values, numbered in order of appearance."""

    def __init__(self, rows: np.ndarray) -> None:
        firsts, self.index = np.empty((2, len(rows)), dtype=np.int32)
        table = np.full(2 << len(rows).bit_length(), -1, dtype=np.int32)
        self.firsts = firsts[: _number_rows(rows.view(np.uint32), table, firsts, self.index)]

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.index)

    def members(self, groups: np.ndarray) -> np.ndarray:
        """Return the rows of these groups, one group after another."""
        rows, ends = self._by_group
        sizes = self.sizes[groups]
        return rows[np.repeat(ends[groups] - sizes.cumsum(), sizes) + np.arange(sizes.sum())]

    @cached_property
    def _by_group(self) -> tuple[np.ndarray, np.ndarray]:
        return sorted_by_value(self.index, self.sizes), self.sizes.cumsum()


def sorted_by_value(values: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Return a stable `argsort` of small whole numbers, given how often each occurs."""
    rows = np.empty(len(values), dtype=np.uint32)
    _place_rows(values, np.cumsum(counts) - counts, rows)
    return rows


@kernel
def _place_rows(values: np.ndarray, next_place: np.ndarray, rows: np.ndarray) -> None:
    for row in range(len(values)):
        rows[next_place[values[row]]] = row
        next_place[values[row]] += 1


@kernel
def _number_rows(rows: np.ndarray, table: np.ndarray, firsts: np.ndarray, index: np.ndarray) -> int:
    """Number the rows with a hash table, which is about ten times as fast as sorting them."""
    n_groups, last_slot = 0, len(table) - 1
    for row in range(len(rows)):
        mixed = np.uint64(0)
        for word in range(rows.shape[1]):
            mixed = (mixed ^ np.uint64(rows[row, word])) * np.uint64(0x9E3779B97F4A7C15)
            mixed ^= mixed >> np.uint64(32)
        slot = np.int64(mixed & np.uint64(last_slot))
        while table[slot] >= 0:
            same = True
            for word in range(rows.shape[1]):
                same &= rows[table[slot], word] == rows[row, word]
            if same:
                break
            slot = (slot + 1) & last_slot
        if table[slot] < 0:
            table[slot], firsts[n_groups], index[row] = row, row, n_groups
            n_groups += 1
        index[row] = index[table[slot]]
    return n_groups
