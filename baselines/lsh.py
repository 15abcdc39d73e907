"""Random-projection LSH (Charikar, STOC 2002): the floor that learning must beat."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from splh_bench.hashing.base import OnlineHasher


@dataclass(eq=False)
class LSH(OnlineHasher):
    """The signs of Gaussian projections."""

    supervised: ClassVar[bool] = False
    learns: ClassVar[bool] = False

    def _update(self, X: np.ndarray, y: np.ndarray) -> None:
        """The projection is drawn at the start and never changes."""
