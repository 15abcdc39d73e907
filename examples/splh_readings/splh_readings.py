"""Other ways to read what the paper leaves open. docs/findings.md has their scores."""

from dataclasses import dataclass

import numpy as np

from splh_bench import SPLH


@dataclass(eq=False, kw_only=True)
class Reading(SPLH):
    """SPLH with another form of labels, or with more or fewer updates of the linkage."""

    labels: str = "signs"  # or indicators (0/1), or centred on the chunk's mean
    sweeps: int = 1  # rounds of Eqs. 16–19 in a chunk; with 0, C and U stay random
    rescale: bool = False  # keep C and U from shrinking

    def _link(self, L: np.ndarray, F: np.ndarray) -> np.ndarray:
        L = {"signs": L, "indicators": (L + 1) / 2, "centred": L - L.mean(axis=0)}[self.labels]
        B = np.where(L @ self.C_ @ self.U_.T > 0, 1.0, -1.0)
        for _ in range(self.sweeps):
            B = super()._link(L, F)
        if self.rescale:
            self.C_, self.U_ = (M / np.sqrt(np.mean(M**2)) for M in (self.C_, self.U_))
        return B
