"""MIHash's trigger: what Hamming distance tells about sharing a class."""

import math

import numpy as np
from scipy.sparse import csr_array
from scipy.special import entr

from splh_bench.compiled import kernel
from splh_bench.metrics.codes import distinct, pack, to_tiles
from splh_bench.metrics.hamming import histograms
from splh_bench.metrics.tiles import popcount


def neighbours_of(y: np.ndarray) -> csr_array:
    """For an indicator matrix (n, classes), the pairs of items that share a class."""
    items, classes = np.divmod(np.flatnonzero(y), y.shape[1])
    membership = csr_array((np.ones(len(items), dtype=bool), (items, classes)), shape=y.shape)
    return membership @ membership.T


def mutual_information(codes: np.ndarray, neighbours: csr_array) -> float:
    """The mean, over items, of the information in bits that distance gives about neighbourhood."""
    (n, k), packed = codes.shape, pack(codes)
    different, index = distinct(packed)
    items_at = histograms(different, to_tiles(packed), n, n)
    items_at[:, k - 1] += items_at[:, k]  # the authors' last bin takes distance k too
    h = entr(np.arange(n + 1) / n) / math.log(2)
    starts, n_near = neighbours.indptr, np.diff(neighbours.indptr)
    remaining = _entropy_given_distance(packed, starts, neighbours.indices, items_at, index, h, k)
    return float((h[n_near] + h[n - n_near]).mean()) - remaining


@kernel
def _entropy_given_distance(
    packed: np.ndarray,
    starts: np.ndarray,
    neighbours: np.ndarray,
    items_at: np.ndarray,
    index: np.ndarray,
    h: np.ndarray,
    k: int,
) -> float:
    """The mean of H(near, distance) − H(distance), where h[m] is the entropy term of m items."""
    near_at = np.empty(k, dtype=np.int64)
    total = 0.0
    for i in range(len(packed)):
        near_at[:] = 0
        for j in neighbours[starts[i] : starts[i + 1]]:
            distance = 0
            for word in range(packed.shape[1]):
                distance += popcount(np.uint64(packed[i, word] ^ packed[j, word]))
            near_at[min(distance, k - 1)] += 1
        for distance in range(k):
            near, everyone = near_at[distance], items_at[index[i], distance]
            # Other bins add nothing. Without their rounding, two perfect codes tie exactly.
            if 0 < near < everyone:
                total += h[near] + h[everyone - near] - h[everyone]
    return total / len(packed)
