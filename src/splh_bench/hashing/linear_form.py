"""A hash function that is a fixed feature map followed by weights."""

from collections.abc import Callable
from dataclasses import dataclass
from types import FunctionType, NoneType
from typing import Any

import numpy as np

from splh_bench.fingerprint import is_ours


@dataclass(frozen=True, eq=False)
class LinearForm:
    """The values `feature_map(X, *arguments) @ weights + offset`, whose signs are the bits.

    Without a map, or with one of splh-bench's own, the harness joins the weights of all
    checkpoints and code lengths into one product. Any other form is applied at its checkpoint.
    """

    weights: np.ndarray
    offset: np.ndarray | None = None
    feature_map: Callable[..., np.ndarray] | None = None
    arguments: tuple[Any, ...] = ()

    @property
    def is_plain(self) -> bool:
        """Whether it consists of nothing but arrays, numbers and functions of splh-bench."""
        return all(
            type(part) in (np.ndarray, int, float, NoneType)
            or isinstance(part, np.generic)
            or (isinstance(part, FunctionType) and is_ours(part.__module__))
            for part in (self.weights, self.offset, self.feature_map, *self.arguments)
        )

    def features(self, X: np.ndarray) -> np.ndarray:
        return self.feature_map(X, *self.arguments) if self.feature_map else X

    def __call__(self, X: np.ndarray) -> np.ndarray:
        values = self.features(X) @ self.weights
        return values if self.offset is None else values + self.offset
