"""What the supervised cross-modal methods share: codes that are learned a chunk at a time.

Samples are rows. A chunk has features X₁ and X₂, 0/1 labels L (n, classes) and ±1 codes B (n, k).
{AᵀB} is AᵀB for this chunk, plus its final value in each earlier chunk.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import linalg

from splh_bench.hashing.cross_modal import CrossModalHasher
from splh_bench.hashing.learner import Views
from splh_bench.hashing.maths.algebra import solve_ridge

_NEGLIGIBLE = 1e-6  # of the largest singular value


def polar_factor(matrix: np.ndarray) -> np.ndarray:
    """Return ACᵀ for the SVD AΣCᵀ: the orthogonal matrix that is nearest to `matrix`."""
    left, _, right = linalg.svd(matrix, full_matrices=False, check_finite=False)
    return left @ right


def whitened(Z: np.ndarray) -> np.ndarray:
    """Return the V nearest to Z whose columns have mean 0 and variance 1, and are uncorrelated.

    Directions that Z lacks are left out, and not filled at random. That gives the authors' mAP.
    """
    left, values, right = np.linalg.svd(Z - Z.mean(axis=0), full_matrices=False)
    kept = values > _NEGLIGIBLE * values[0]
    return np.sqrt(len(Z)) * left[:, kept] @ right[kept]


def padded(array: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Return the array with zeros added for the classes that have appeared since it was made."""
    return np.pad(array, [(0, new - old) for old, new in zip(array.shape, shape, strict=True)])


@dataclass(eq=False, kw_only=True)
class LearnedCodes(CrossModalHasher):
    """Stores each pair's learned code, and keeps the sums from which both views are fitted to it.

    The code is the same for both views and is never revised.
    """

    own_codes: ClassVar[str] = "labels"

    def _start(self) -> None:
        super()._start()
        self.sums_: dict[str, np.ndarray] = {}
        self.codes_: list[np.ndarray] = []

    def _stored_codes(self, view: int) -> np.ndarray:
        return np.concatenate(self.codes_) > 0

    def _random_codes(self, n_samples: int) -> np.ndarray:
        return self.rng_.choice([-1.0, 1.0], (n_samples, self.n_bits))

    def _total(self, name: str, current: np.ndarray) -> np.ndarray:
        """Return this chunk's value of a sum, plus that of the earlier chunks."""
        if name not in self.sums_:
            return current.copy()
        return current + padded(self.sums_[name], current.shape)

    def _keep(self, **final_values: np.ndarray) -> None:
        """Add this chunk's final values to the sums."""
        self.sums_ |= {name: self._total(name, value) for name, value in final_values.items()}

    def _store(self, views: Views, B: np.ndarray) -> None:
        """Store the chunk's codes, and add to {XᵀX} and {XᵀB} of each view."""
        self.codes_.append(B.astype(np.int8))
        for view, X in enumerate(views):
            X = X.astype(float, copy=False)
            self._keep(**{f"XtX{view}": X.T @ X, f"XtB{view}": X.T @ B})

    def _fit_views(self, ridge: float) -> None:
        """Set W = ({XᵀX} + ridge·I)⁻¹{XᵀB} for each view. Without a ridge, take the least W."""
        self.W_ = []
        for view in range(self.n_views):
            gram, right_side = self.sums_[f"XtX{view}"], self.sums_[f"XtB{view}"]
            if ridge:
                W = solve_ridge(gram.copy(), ridge, right_side)
            else:
                # A direction that only the rounding of the features fills counts as empty.
                noise = max(np.finfo(float).eps, float(np.finfo(self.dtype_).eps) ** 2)
                W = linalg.pinvh(gram, rtol=len(gram) * noise) @ right_side
            self.W_.append(W.astype(self.dtype_))
