"""MIHash's trigger: what Hamming distance tells about sharing a class."""

import math

import numpy as np
from scipy.sparse import csr_array
from scipy.special import entr

from splh_bench.compiled import inlined, kernel
from splh_bench.metrics.codes import distinct, pack
from splh_bench.metrics.kernels.bit_planes import Planes
from splh_bench.metrics.kernels.simd import count_bits


def neighbours_of(y: np.ndarray) -> csr_array:
    """Return the pairs of items that share a class, given an indicator matrix (n, classes)."""
    items, classes = np.divmod(np.flatnonzero(y), y.shape[1])
    membership = csr_array((np.ones(len(items), dtype=bool), (items, classes)), shape=y.shape)
    return membership @ membership.T


def mutual_information(codes: np.ndarray, neighbours: csr_array) -> float:
    """The mean, over items, of the information in bits that distance gives about neighbourhood."""
    return Distances(codes).information(neighbours)


class Distances:
    """For each code of a set, how many of the set's codes lie at each distance from it."""

    def __init__(self, codes: np.ndarray) -> None:
        self._packed, self._n_bits = pack(codes), codes.shape[1]
        different, index = distinct(self._packed)
        self._items_at = Planes(self._packed).histograms(different)[index]

    def replace(self, places: np.ndarray, codes: np.ndarray) -> None:
        """Replace some codes. For a few places, this is far quicker than counting anew."""
        for place, code in zip(places, pack(codes) if len(places) else [], strict=True):
            _replace(self._packed, self._items_at, place, code)

    def information(self, neighbours: csr_array) -> float:
        n, starts = len(self._packed), neighbours.indptr
        h, n_near = entr(np.arange(n + 1) / n) / math.log(2), np.diff(starts)
        remaining = _entropy_given_distance(
            self._packed, starts, neighbours.indices, self._items_at, h, self._n_bits
        )
        return float((h[n_near] + h[n - n_near]).mean()) - remaining


@inlined
def _distance(packed: np.ndarray, i: int, j: int | np.uint32) -> np.uint64:
    distance = count_bits(np.uint64(packed[i, 0] ^ packed[j, 0]))
    for word in range(1, packed.shape[1]):
        distance += count_bits(np.uint64(packed[i, word] ^ packed[j, word]))
    return distance


@kernel
def _replace(packed: np.ndarray, items_at: np.ndarray, place: int, code: np.ndarray) -> None:
    for i in range(len(packed)):
        items_at[i, _distance(packed, i, place)] -= 1
    for word in range(len(code)):
        packed[place, word] = code[word]
    items_at[place] = 0
    for i in range(len(packed)):
        distance = _distance(packed, i, place)
        items_at[i, distance] += i != place
        items_at[place, distance] += 1


@kernel
def _entropy_given_distance(
    packed: np.ndarray,
    starts: np.ndarray,
    neighbours: np.ndarray,
    items_at: np.ndarray,
    h: np.ndarray,
    k: int,
) -> float:
    """The mean of H(near, distance) − H(distance), where h[m] is the entropy term of m items."""
    near_at = np.zeros(k + 1, dtype=np.int64)
    total = 0.0
    for i in range(len(packed)):
        for at in range(starts[i], starts[i + 1]):
            near_at[_distance(packed, i, np.uint32(neighbours[np.uint32(at)]))] += 1
        near_at[k - 1] += near_at[k]  # the authors' last bin takes distance k too
        for distance in range(k):
            near = near_at[distance]
            everyone = items_at[i, distance] + (distance == k - 1) * items_at[i, k]
            # Other bins add nothing. Without their rounding, two perfect codes tie exactly.
            if 0 < near < everyone:
                total += h[near] + h[everyone - near] - h[everyone]
        near_at[:] = 0
    return total / len(packed)
