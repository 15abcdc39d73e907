"""Whether a new hash function can search a database that an old one has encoded.

C[t, j] is the mAP of the queries as checkpoint t encodes them, in the database as checkpoint j
has it. The criterion is that of backward-compatible training (Shen et al., CVPR 2020).
"""

from statistics import fmean
from typing import ClassVar

from splh_bench.metrics.score import Retrieval, Score


class _OfCheckpoints(Score):
    needs_history: ClassVar[bool] = True
    by_group: ClassVar[bool] = False


class Compatibility(_OfCheckpoints):
    """The mean of C[t, j] − C[j, j] over the checkpoints j before the current one, t."""

    def applies(self, retrieval: Retrieval) -> bool:
        return bool(retrieval.earlier)

    def __call__(self, retrieval: Retrieval) -> float:
        return fmean(
            then.with_queries_of(retrieval).standard().map - then.standard().map
            for then in retrieval.earlier
        )


class CompatibilityMatrixRow(_OfCheckpoints):
    """C[t, j] for the current checkpoint t and each checkpoint j so far."""

    is_list: ClassVar[bool] = True

    def __call__(self, retrieval: Retrieval) -> list[float]:
        earlier = [then.with_queries_of(retrieval) for then in retrieval.earlier]
        return [one.standard().map for one in (*earlier, retrieval)]
