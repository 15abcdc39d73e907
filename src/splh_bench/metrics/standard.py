"""The scores that every run records. Most share one pass of the Hamming kernels."""

from dataclasses import dataclass
from typing import Any, ClassVar

from splh_bench.metrics.score import Retrieval, Score


@dataclass(kw_only=True)
class MeanAveragePrecision(Score):
    """mAP over the top `k` items, or over the dataset's `top_k` if `k` is not given."""

    k: int | None = None

    follows_top_k: ClassVar[bool] = True

    def __call__(self, retrieval: Retrieval) -> float:
        return retrieval.standard(top_k=self.k).map


class TrecMeanAveragePrecision(MeanAveragePrecision):
    """AP is divided by all relevant items, also by those beyond the top K."""

    def __call__(self, retrieval: Retrieval) -> float:
        return retrieval.standard(top_k=self.k).map_trec


class TieAwareMeanAveragePrecision(Score):
    at_every_checkpoint: ClassVar[bool] = False
    follows_top_k: ClassVar[bool] = True

    def __call__(self, retrieval: Retrieval) -> float:
        return retrieval.standard("average").map


class PrecisionInBall(Score):
    def __call__(self, retrieval: Retrieval) -> float:
        return retrieval.hamming().standard().precision_h2


class EmptyBalls(Score):
    higher_is_better: ClassVar[bool] = False

    def __call__(self, retrieval: Retrieval) -> float:
        return retrieval.hamming().standard().empty_h2


class TopTen(Score):
    at_every_checkpoint: ClassVar[bool] = False
    is_list: ClassVar[bool] = True

    def __call__(self, retrieval: Retrieval) -> list[list[list[int]]]:
        return [retrieval.nearest(query, 10) for query in range(min(3, retrieval.n_queries))]


class PrecisionAtK(Score):
    is_list: ClassVar[bool] = True
    at_every_checkpoint: ClassVar[bool] = False

    def __call__(self, retrieval: Retrieval) -> list[float]:
        return list(retrieval.standard().precision_at_k.values())


class DistinctCodes(Score):
    at_every_checkpoint: ClassVar[bool] = False
    by_group: ClassVar[bool] = False

    def __call__(self, retrieval: Retrieval) -> float:
        return retrieval.n_distinct_codes()


class Convergence(Score):
    """What the method has passed to `_report`."""

    at_every_checkpoint: ClassVar[bool] = False
    by_group: ClassVar[bool] = False
    is_list: ClassVar[bool] = True
    needs_reports: ClassVar[bool] = True

    def __call__(self, retrieval: Retrieval) -> dict[str, Any]:
        return retrieval.reports
