"""Exact Euclidean search on the features: what a user gets with no hashing at all.

It uses no labels, so it is no upper bound.
"""

from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np

from splh_bench.metrics.vector_rankers import Euclidean
from splh_bench.runs.code_sources import CodeSource, OrderedCodes
from splh_bench.specs import RunSpec, Traits

_ABOUT = "A reference uses no labels, and ranks by Euclidean distance from a real-valued query."


class Reference(CodeSource):
    """A way to store and search vectors that is not hashing. `ranking` does not change it."""

    may_collapse: ClassVar[bool] = True

    def traits(self, spec: RunSpec) -> Traits:
        has_two_views = len(spec.dataset.views) > 1
        obstacle = "takes one view of each item" if has_two_views else self._obstacle(spec)
        marks = {"reference": _ABOUT}
        return Traits(obstacle, marks, is_reference=True, takes_other_views=has_two_views)

    def _obstacle(self, spec: RunSpec) -> str | None:
        if spec.protocol.database_codes == "own" or spec.protocol.updates:
            return "has no hash function, and so cannot follow updates or database_codes=own"
        return None

    def has_codes(self) -> bool:
        """Figures show it as a level line, so only a score that compares checkpoints needs them."""
        return self.inputs.needs_history


@dataclass(kw_only=True)
class FloatSearch(Reference):
    has_length: ClassVar[bool] = False

    def order_codes(self, queries: np.ndarray, database: np.ndarray) -> OrderedCodes:
        features = self.features()
        sides = features.of_view(0, queries), Euclidean.numbered(features.stored)[database]
        return OrderedCodes([lambda: sides], ranker=Euclidean(partial(features.of_view, 0)))
