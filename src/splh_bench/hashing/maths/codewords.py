"""Target codes for classes, as ±1 rows."""

import math

import numpy as np
from scipy.linalg import hadamard

# A few hundred classes settle within both. With thousands, the closest pair stops gaining after
# three sweeps, and a sweep's cost grows with the square of their number.
_MAX_SWEEPS, _MAX_VISITS = 30, 8000


def add_random_codewords(
    codewords: np.ndarray, n_classes: int, rng: np.random.Generator
) -> np.ndarray:
    """Return `codewords` with a random row added for each class that lacks one."""
    shape = (max(n_classes - len(codewords), 0), codewords.shape[1])
    return np.concatenate([codewords, rng.choice([-1, 1], shape).astype(codewords.dtype)])


def add_hadamard_codewords(
    codewords: np.ndarray, n_classes: int, rng: np.random.Generator
) -> np.ndarray:
    """Return `codewords` with HCOH's choice of a row added for each class that lacks one.

    Where no Hadamard matrix of order k serves all classes, HCOH takes sgn(HG), for a larger H and
    a Gaussian G. H is orthogonal, so HG is Gaussian again, and those rows are plain random signs.
    """
    k = codewords.shape[1]
    if not len(codewords) and n_classes <= k and k.bit_count() == 1:
        return rng.permutation(hadamard(k)).astype(codewords.dtype)
    return add_random_codewords(codewords, n_classes, rng)


def separated_codewords(n_classes: int, n_bits: int, rng: np.random.Generator) -> np.ndarray:
    """Return codewords (n_classes, n_bits) that lie far apart, for any two sizes.

    They start as rows of a Hadamard matrix and their negatives, which is optimal where the order
    is `n_bits`, and as random rows once those run out. Single bits are then flipped while that
    lowers Σ exp(−2·distance) over all pairs, a sum that the closest pairs dominate.
    """
    H = hadamard(1 << (n_bits - 1).bit_length(), dtype=float)[:, -n_bits:]
    start = np.concatenate([rng.permutation(H), -rng.permutation(H)])[:n_classes]
    codewords = add_random_codewords(start, n_classes, rng)
    for _ in range(min(_MAX_SWEEPS, math.ceil(_MAX_VISITS / n_classes))):
        if not sum(_push_away(codewords, index) for index in range(n_classes)):
            break
    return codewords


def _push_away(codewords: np.ndarray, index: int) -> bool:
    """Flip the bit of one codeword that lowers the sum most, if any does."""
    if len(codewords) == 1:
        return False
    word = codewords[index]
    agreement = codewords @ word  # k − 2·distance
    agreement[index] = -np.inf
    closeness = np.exp(agreement - agreement.max())
    # A flip divides the terms of words that share the bit by e², and multiplies the rest by e².
    after = np.cosh(2) - np.sinh(2) * word * (closeness @ codewords) / closeness.sum()
    bit = after.argmin()
    if after[bit] >= 1 - 1e-9:
        return False
    word[bit] = -word[bit]
    return True
