"""Precision and recall at any rank or radius, and the curves through all of them."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from splh_bench.errors import InputError
from splh_bench.metrics.ranking import Ranking
from splh_bench.metrics.score import Retrieval, Score

_CURVE_STEPS = 40


def _recall(hits: np.ndarray, ranking: Ranking) -> np.ndarray:
    return hits / (ranking.relevant.sum() or np.nan)


def _in_balls(ranking: Ranking) -> tuple[np.ndarray, np.ndarray]:
    """Return the number of relevant items, and of all items, within each radius."""
    return ranking.by_distance(ranking.relevant).cumsum(), ranking.by_distance().cumsum()


@dataclass(kw_only=True)
class Precision(Score):
    k: int

    def __call__(self, retrieval: Retrieval) -> float:
        if self.k > retrieval.n_items:
            raise InputError(f"Precision@{self.k} needs more than {retrieval.n_items:,} items")
        return retrieval.mean(lambda r: r.by_rank(r.relevant, self.k).mean(), self.k)


@dataclass(kw_only=True)
class Recall(Score):
    k: int

    def __call__(self, retrieval: Retrieval) -> float:
        return retrieval.mean(lambda r: _recall(r.by_rank(r.relevant, self.k).sum(), r))


@dataclass(kw_only=True)
class PrecisionInRadius(Score):
    """Precision within a Hamming radius. A query with no item that near scores 0."""

    radius: int

    def __call__(self, retrieval: Retrieval) -> float:
        def of(ranking: Ranking) -> float:
            inside = ranking.relevant[ranking.distances <= self.radius]
            return inside.mean() if inside.size else 0

        return retrieval.hamming().mean(of)


@dataclass(kw_only=True)
class RecallInRadius(Score):
    radius: int

    def __call__(self, retrieval: Retrieval) -> float:
        def of(ranking: Ranking) -> np.ndarray:
            return _recall(ranking.relevant[ranking.distances <= self.radius].sum(), ranking)

        return retrieval.hamming().mean(of)


@dataclass(kw_only=True)
class CurveByRadius(Score):
    """`pooled` divides sums over all query–item pairs, in place of averaging each query's ratio."""

    pooled: bool = False

    at_every_checkpoint: ClassVar[bool] = False
    is_curve: ClassVar[bool] = True

    def __call__(self, retrieval: Retrieval) -> list[list[float]]:
        def ratios(ranking: Ranking) -> list[np.ndarray]:
            hits, items = _in_balls(ranking)
            return [_recall(hits, ranking), hits / np.maximum(items, 1)]

        if self.pooled:
            hits, items = retrieval.hamming().mean(_in_balls)
            recall, precision = hits / (hits[-1] or 1), hits / np.where(items, items, 1)
        else:
            recall, precision = retrieval.hamming().mean(ratios)
        return np.c_[np.arange(len(recall)), recall, precision][: retrieval.n_bits + 1].tolist()


class CurveByRank(Score):
    """Half of its ranks are evenly spaced, and half in even ratios, where the curve is steep."""

    at_every_checkpoint: ClassVar[bool] = False
    is_curve: ClassVar[bool] = True

    def __call__(self, retrieval: Retrieval) -> list[list[float]]:
        spaced = [
            space(1, retrieval.n_items, _CURVE_STEPS) for space in (np.geomspace, np.linspace)
        ]
        ranks = np.sort(np.concatenate(spaced).round()).astype(int)

        def ratios(ranking: Ranking) -> list[np.ndarray]:
            hits = ranking.by_rank(ranking.relevant).cumsum()[ranks - 1]
            return [_recall(hits, ranking), hits / ranks * (ranking.relevant.any() or np.nan)]

        return np.c_[ranks, *retrieval.mean(ratios)].tolist()
