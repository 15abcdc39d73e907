"""The most literal reading of SPLH, which falls short of the paper's tables."""

from dataclasses import dataclass

import numpy as np

from splh_bench.hashing.algebra import fit_ridge, sign, sweep_bits
from splh_bench.hashing.parameters import Positive
from splh_bench.hashing.splh import REFERENCE_BITS, SPLH


def update_codes(
    B: np.ndarray, LC: np.ndarray, U: np.ndarray, V: np.ndarray, F: np.ndarray
) -> np.ndarray:
    """Eq. 16: each bit in turn, the others held fixed."""
    return sweep_bits(B, (LC + V) @ U.T + F, 2 * U @ U.T)


def update_map(
    inputs: np.ndarray, other_side: np.ndarray, V: np.ndarray, sigma: float
) -> np.ndarray:
    """Eq. 17 for C, from L and BU; Eq. 18 for U, from B and LC."""
    return fit_ridge(inputs, (other_side + V) / 2, sigma / 2)


def update_linkage(LC: np.ndarray, BU: np.ndarray) -> np.ndarray:
    """Eq. 19."""
    return (LC + BU) / 2


@dataclass(eq=False, kw_only=True)
class LiteralSPLH(SPLH):
    """SPLH with V carried over, B started from the hash function, and pairs drawn at random.

    The step is `eta` · 32/k, and the pair term is not scaled.
    """

    eta: Positive = 1.0

    def _start(self) -> None:
        super()._start()
        self.V_ = self.rng_.standard_normal((self.n_t, self.r))

    def _link(self, L: np.ndarray, F: np.ndarray) -> np.ndarray:
        V = self.V_[: len(L)]
        B = update_codes(sign(F).astype(float), L @ self.C_, self.U_, V, F)
        self.C_ = update_map(L, B @ self.U_, V, self.sigma)
        self.U_ = update_map(B, L @ self.C_, V, self.sigma)
        V[:] = update_linkage(L @ self.C_, B @ self.U_)
        return B

    def _pair_weights(self, similar: np.ndarray) -> np.ndarray:
        """One random partner of each kind for each sample that has any."""
        weights = np.zeros(similar.shape, dtype=self.dtype_)
        tickets = 1 + self.rng_.random(similar.shape)
        for partners, weight in (
            (similar, self.similar_weight),
            (~similar, self.dissimilar_weight),
        ):
            rows = np.flatnonzero(partners.any(axis=1))
            weights[rows, (tickets * partners)[rows].argmax(axis=1)] = weight
        return weights

    def _step_size(self) -> float:
        return float(self.eta) * REFERENCE_BITS / self.n_bits
