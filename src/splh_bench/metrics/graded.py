"""Scores for multi-label data, in which an item's gain is the number of labels that it shares."""

from dataclasses import dataclass
from typing import ClassVar

from splh_bench.metrics.score import Retrieval, Score


@dataclass(kw_only=True)
class _ToADepth(Score):
    """A score over the top `k` items, or over the dataset's `top_k` if `k` is not given."""

    k: int | None = None

    follows_top_k: ClassVar[bool] = True


class NormalisedDiscountedGain(_ToADepth):
    """Σ (2^gain − 1) / log₂(rank + 1), over the same sum for the best order of the database."""

    def __call__(self, retrieval: Retrieval) -> float:
        return retrieval.mean(lambda ranking: ranking.ndcg(self.k or retrieval.top_k))


class AverageCumulativeGain(_ToADepth):
    def __call__(self, retrieval: Retrieval) -> float:
        depth = self.k or retrieval.top_k
        return retrieval.mean(lambda ranking: ranking.by_rank(ranking.gains, depth).mean(), depth)


class WeightedAveragePrecision(_ToADepth):
    """The mean of ACG at the ranks of the hits; 0 without any."""

    def __call__(self, retrieval: Retrieval) -> float:
        depth = self.k or retrieval.top_k
        return retrieval.mean(lambda ranking: ranking.weighted_ap(ranking.gains, depth)[0], depth)
