"""MIHash's steps: the mutual information of soft histograms of distances, and its ascent.

Codes are relaxed to t = 2·sigmoid(A·Wᵀx) − 1 = tanh(A·Wᵀx / 2). A step changes W by rank one, so
it moves each stored item's scores by the step times its overlap with the sample. One pass over the
stored items applies the last step, relaxes their codes, and sums these by the distance's bin.
"""

import math

import numpy as np

from splh_bench.compiled import inlined, kernel
from splh_bench.metrics.kernels.simd import (
    BYTES,
    Lanes,
    aligned_zeros,
    clip,
    lane_count,
    load,
    store,
    total,
    zeros_for,
)

_BLOCK = 32  # items whose relaxed codes wait for their bins


@inlined
def _tanh(x: Lanes, n_halvings: int) -> Lanes:
    """Lambert's continued fraction, cut to p/q, at x/2ⁿ; then n times tanh 2y = 2pq / (p² + q²)."""
    y = clip(x, 8.0 * n_halvings + 1) * 0.5**n_halvings
    z = y * y
    p = (((z + 378) * z + 17325) * z + 135135) * y
    q = ((z * 28 + 3150) * z + 62370) * z + 135135
    for _ in range(n_halvings):
        p, q = (p + p) * q, p * p + q * q
    return p / q


@inlined
def _sum_by_bin(
    stored: np.ndarray,
    overlaps: np.ndarray,
    near: np.ndarray,
    step_and_code: np.ndarray,
    k: int,
    scratch: tuple[np.ndarray, np.ndarray],
    mass: np.ndarray,
    sums: np.ndarray,
) -> None:
    """A distance is (k − product)/2, and is shared between the two histogram centres around it.

    `mass` and `sums` have a row for each bin of the far items, then for each of the near ones.
    `mass` counts a bin's items, and what they give to its upper centre.
    """
    (relaxed, products), width, bins = scratch, lane_count(stored), len(sums) // 2
    n_parts, n_halvings = stored.shape[1] // width, 1 if width == 16 else 3  # float32 needs fewer
    to_position = products.dtype.type(0.5 * bins / k)
    for first in range(0, len(near), _BLOCK):
        n = min(_BLOCK, len(near) - first)
        for i in range(n):
            overlap, product = overlaps[np.uint64(first + i)], zeros_for(stored)
            for part in range(n_parts):
                j = part * width
                scores = load(step_and_code, 0, j) * overlap + load(stored, first + i, j)
                store(stored, first + i, j, scores)
                t = _tanh(scores, n_halvings)
                store(relaxed, i, j, t)
                product = product + t * load(step_and_code, 1, j)
            products[i] = total(product)
        for i in range(n):
            position = (products.dtype.type(k) - products[i]) * to_position
            centre = min(int(position), bins - 1) if position > 0 else 0
            row = np.uint64(near[np.uint64(first + i)] * bins + centre)
            mass[row, 0] += 1
            mass[row, 1] += position - centre
            for part in range(n_parts):
                j = part * width
                store(sums, row, j, load(sums, row, j) + load(relaxed, i, j))


@kernel
def _slopes(mass: np.ndarray, k: int, n: int) -> np.ndarray:
    """For each row of `mass`, the derivative of the information, in bits, by an item's distance."""
    bins = len(mass) // 2
    at_centre, sizes = np.zeros((2, bins + 1)), np.zeros(2)
    for row in range(2 * bins):
        group, centre = divmod(row, bins)
        at_centre[group, centre] += mass[row, 0] - mass[row, 1]
        at_centre[group, centre + 1] += mass[row, 1]
        sizes[group] += mass[row, 0]
    slopes = np.empty(2 * bins)
    for group in range(2):
        before = 0.0
        for centre in range(bins + 1):
            share = at_centre[group, centre] / (at_centre[0, centre] + at_centre[1, centre])
            pointwise = math.log2(share * n / sizes[group]) if at_centre[group, centre] > 0 else 0.0
            if centre:
                slopes[group * bins + centre - 1] = (pointwise - before) * bins / (k * n)
            before = pointwise
    return slopes


@kernel
def ascend(
    scores: np.ndarray,
    gram: np.ndarray,
    overlaps: np.ndarray,
    y: np.ndarray,
    slots: np.ndarray,
    sizes: np.ndarray,
    n_filled: np.ndarray,
    stored: np.ndarray,
    by_class: np.ndarray,
    scratch: tuple[np.ndarray, ...],
    exact: bool,
) -> np.ndarray:
    """A step for each sample, against the reservoir as it stands at that moment.

    `scores` (n, k) and `stored` (reservoir, k in whole lanes) are A·Wᵀx / 2, and `gram` and
    `overlaps` are A/2 times the samples' products with each other and with the reservoir. Sample i
    meets `n_filled[i]` items, takes a step of `sizes[i]`, and then the place `slots[i]`, if there
    is one. `stored` and `by_class` (classes, reservoir) are kept up to date.
    """
    (n, k), (step_and_code, relaxed, sums) = scores.shape, scratch
    steps, near = np.zeros_like(scores), np.empty(len(stored), dtype=np.bool_)
    mass = np.empty((len(sums), 2))
    block = relaxed, np.empty(_BLOCK, dtype=scores.dtype)
    gradient, last_step, code = np.empty(k), step_and_code[0], step_and_code[1]
    last_step[:] = 0
    for i in range(n):
        moved = np.dot(gram[i], steps)
        for j in range(k):
            moved[j] += scores[i, j]
            code[j] = math.tanh(moved[j])
        _mark_near(y[i], by_class, near)
        mass[:] = sums[:] = gradient[:] = all_slopes = 0.0
        is_near, last_overlaps = near[: n_filled[i]], overlaps[max(i - 1, 0)]
        _sum_by_bin(stored, last_overlaps, is_near, step_and_code, k, block, mass, sums)
        slopes = _slopes(mass, k, n_filled[i])
        for row in range(len(mass)):
            if mass[row, 0]:
                all_slopes += slopes[row] * mass[row, 0]
                for j in range(k):
                    gradient[j] += slopes[row] * sums[row, j]
        for j in range(k):
            # A distance changes with φ by −(2φᵣ − 1); the released code has −φᵣ/2.
            by_phi = -gradient[j] if exact else -(gradient[j] + all_slopes) / 4
            last_step[j] = steps[i, j] = sizes[i] * by_phi * (1 - code[j] * code[j]) / 4
        slot = slots[i]
        if slot < len(stored):
            for j in range(k):
                stored[slot, j] = moved[j]
            for later in range(i, n):
                overlaps[later, slot] = gram[i, later]
            for label in range(len(by_class)):
                by_class[label, slot] = y[i, label]
    for item in range(len(stored)):
        for j in range(k):
            stored[item, j] += overlaps[n - 1, item] * last_step[j]
    return steps


@inlined
def _mark_near(labels: np.ndarray, by_class: np.ndarray, near: np.ndarray) -> None:
    for item in range(len(near)):
        near[item] = False
    for label in range(len(labels)):
        if labels[label]:
            for item in range(len(near)):
                near[item] |= by_class[label, item]


def padded(scores: np.ndarray) -> np.ndarray:
    """The scores, with columns of zeros up to whole lanes."""
    width = BYTES // scores.itemsize
    wide = aligned_zeros((len(scores), -(-scores.shape[1] // width) * width), scores.dtype)
    wide[:, : scores.shape[1]] = scores
    return wide


def scratch_for(stored: np.ndarray, bins: int) -> tuple[np.ndarray, ...]:
    return tuple(aligned_zeros((n, stored.shape[1]), stored.dtype) for n in (2, _BLOCK, 2 * bins))
