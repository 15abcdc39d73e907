"""One query's ranking, for the scores and the kinds of relevance that the kernels do not know.

Under `ties=average`, every value is its expectation over all orders of equally distant items.
"""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from splh_bench.metrics import averaged_ties
from splh_bench.metrics.kernels.top_k_search import RADIUS
from splh_bench.metrics.rankers import HAMMING, NoBitsError
from splh_bench.metrics.search_set import QueryScores, Ranked, SearchSet


class Ranking:
    """One query's ranking. `gains` are the numbers of labels that each item shares with it."""

    def __init__(self, search_set: SearchSet, query: int, ranked: Ranked, ties: str) -> None:
        self.places, self._levels = ranked
        self.gains = search_set.gains(query, self.places)
        self.relevant = self.gains > 0
        self._is_stable = ties == "stable"
        self._n_distances = (
            32 * search_set.queries.shape[1] + 1 if search_set.ranker is HAMMING else 0
        )

    @property
    def distances(self) -> np.ndarray:
        """Each item's Hamming distance."""
        if not self._n_distances:
            raise NoBitsError("needs a ranking by distances in bits")
        return self._levels

    def by_distance(self, values: np.ndarray | None = None) -> np.ndarray:
        """Return the sum of the items' values at each Hamming distance, or else their number."""
        return np.bincount(self.distances, values, self._n_distances)

    def by_rank(self, values: np.ndarray, depth: int | None = None) -> np.ndarray:
        """Return the items' values, nearest first."""
        if self._is_stable:
            return values[self._order[:depth]]
        sizes = np.bincount(self._levels)
        taken = np.diff(np.minimum(sizes.cumsum(), depth or len(values)), prepend=0)
        return np.repeat(np.bincount(self._levels, values) / np.maximum(sizes, 1), taken)

    @cached_property
    def _order(self) -> np.ndarray:
        return np.argsort(self._levels, kind="stable")

    def ndcg(self, depth: int | None) -> float:
        """Return NDCG over the top `depth`, or NaN if nothing in the database is relevant."""
        if not self.relevant.any():
            return np.nan
        worth = np.exp2(self.gains, dtype=float) - 1
        found, best = self.by_rank(worth, depth), -np.sort(-worth[self.relevant])[:depth]
        discounts = 1 / np.log2(np.arange(len(found)) + 2)
        return found @ discounts / (best @ discounts[: len(best)])

    def weighted_ap(self, gains: np.ndarray, depth: int | None) -> tuple[float, float, float]:
        """Return WAP, the chance of any hit, and WAP before the division by the hits.

        WAP is the mean, over the hits, of the mean gain so far.

        With gains of 0 and 1 this is AP. It is 0 without a hit.
        """
        if not self._is_stable:
            n, p, total = (
                np.bincount(self._levels, values) for values in (None, self.relevant, gains)
            )
            cutoff = min(depth or len(gains), len(gains))
            return averaged_ties.expected_weighted_ap(n, p, total, cutoff)
        ranked = self.by_rank(gains, depth)
        hits = np.flatnonzero(ranked)
        so_far = ranked[hits].cumsum() / (hits + 1)
        return (np.mean(so_far), 1, so_far.sum()) if hits.size else (0, 0, 0)


def rankings(
    search_set: SearchSet, ties: str, queries: np.ndarray, depth: int | None = None
) -> Iterator[Ranking]:
    """Yield the queries' rankings, one at a time. With `depth`, they may end there."""
    for query, ranked in zip(
        queries, search_set.ranker.rank(search_set, queries, depth), strict=True
    ):
        yield Ranking(search_set, query, ranked, ties)


def of_each_query(
    search_set: SearchSet, ties: str, measure: Callable[[Ranking], Any], depth: int | None = None
) -> np.ndarray:
    """Return `measure` of each query's ranking, of which it may look at the top `depth`."""
    rows: list[Any] = [None] * len(search_set.queries)

    def fill(queries: np.ndarray) -> None:
        rows[queries[0] : queries[-1] + 1] = map(
            measure, rankings(search_set, ties, queries, depth)
        )

    search_set.for_each(
        fill, np.array_split(np.arange(len(rows)), min(search_set.threads, len(rows)))
    )
    return np.array(rows, dtype=float)


def mean_over_queries(values: np.ndarray, no_hit: str) -> Any:
    """Return the mean. NaN marks a query with nothing relevant, which is dropped or is 0."""
    counted = np.isfinite(values).sum(axis=0) if no_hit == "drop" else len(values)
    return np.nansum(values, axis=0) / np.maximum(counted, 1)


def score_queries(search_set: SearchSet, ties: str) -> QueryScores:
    """Score each query. Only a ranking by Hamming distance has a ball to count."""
    has_ball = search_set.ranker is HAMMING

    def measure(ranking: Ranking) -> list[float]:
        in_ball = ranking.relevant[ranking.distances <= RADIUS] if has_ball else np.empty(0)
        hits = ranking.by_rank(ranking.relevant, search_set.ks[-1]).cumsum()[search_set.ks - 1]
        ap = ranking.weighted_ap(ranking.relevant, search_set.cutoff)
        return [*ap, len(in_ball), in_ball.sum(), *hits]

    depth = search_set.depth if search_set.is_shallow and not has_ball else None
    scores, values = QueryScores(search_set), of_each_query(search_set, ties, measure, depth)
    scores.average_precision, scores.has_hit, scores.precision_sum = values.T[:3]
    scores.in_ball, scores.relevant_in_ball = values.T[3:5]
    scores.hits_at_k = values[:, 5:]
    return scores
