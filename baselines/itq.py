"""Iterative Quantization (Gong and Lazebnik, CVPR 2011), as an offline reference."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from splh_bench.hashing.linear_form import LinearForm
from splh_bench.hashing.maths.rotation import itq_rotation, principal_directions, random_rotation
from splh_bench.hashing.offline import OfflineHasher


@dataclass(eq=False, kw_only=True)
class ITQ(OfflineHasher):
    """The top principal directions, rotated towards binary codes. Labels are not used."""

    supervised: ClassVar[bool] = False

    def _max_bits(self, n_features: int) -> float:
        return n_features

    def _solve(self, X: np.ndarray, y: np.ndarray) -> None:
        self.mean_, U = X.mean(axis=0), principal_directions(X, self.n_bits, self.rng_)[0]
        self.W_ = U @ itq_rotation(X @ U - self.mean_ @ U, random_rotation(self.n_bits, self.rng_))

    def _linear_form(self) -> LinearForm:
        return LinearForm(self.W_, -(self.mean_ @ self.W_))
