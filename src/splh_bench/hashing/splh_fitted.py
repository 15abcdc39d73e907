"""The reading of SPLH that comes nearest to the paper's Tables IV and VI.

`scripts/readings/search.py` chose it on the validation split. It is the most literal reading, but
that the batches of Eq. 5 hold every pair of the chunk.
"""

from dataclasses import dataclass

import numpy as np

from splh_bench.hashing.parameters import Positive
from splh_bench.hashing.splh_literal import LiteralSPLH


@dataclass(eq=False, kw_only=True)
class FittedSPLH(LiteralSPLH):
    """Each pair of two samples counts once. The step is `eta` · 32/k."""

    eta: Positive = 0.2

    def _pair_weights(self, similar: np.ndarray) -> np.ndarray:
        of_kind = np.array([self.dissimilar_weight, self.similar_weight], dtype=self.dtype_)
        weights = np.where(similar, of_kind[1] / 2, of_kind[0] / 2)  # a pair stands here twice
        np.fill_diagonal(weights, 0)
        return weights
