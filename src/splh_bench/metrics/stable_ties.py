"""Scores with tied items ranked in database order, as the authors' evaluator has them."""

import numpy as np

from splh_bench.compiled import kernel
from splh_bench.metrics.codes import distinct
from splh_bench.metrics.kernels import top_k_search as hamming
from splh_bench.metrics.kernels.bit_planes import Planes, histogram_size
from splh_bench.metrics.search_set import QueryScores, SearchSet

_SCRATCH_VALUES = 1 << 18  # queries go in groups small enough for this many ranks


def score_queries(search_set: SearchSet) -> QueryScores:
    """Score each query. Trained codes repeat, and a repeated query is ranked only once."""
    scores = QueryScores(search_set)
    (search if search_set.is_shallow else _rank_all)(search_set, scores)
    return scores


def _rank_all(search_set: SearchSet, scores: QueryScores) -> None:
    planes = Planes(search_set.database)

    def score_label(rows: np.ndarray, members: np.ndarray) -> None:
        codes, index = distinct(search_set.queries[rows])
        step = max(_SCRATCH_VALUES // max(len(members), 1), 1)
        rank, in_ball = planes.ranker(members), np.empty(len(codes), dtype=np.int64)
        summary = np.zeros((len(codes), 3 + len(search_set.ks)))
        for start in range(0, len(codes), step):
            part = slice(start, start + step)
            ranks, closer = rank(codes[part])
            in_ball[part] = closer[:, hamming.RADIUS + 1]
            _summarise(ranks, in_ball[part], search_set.cutoff, search_set.ks, summary[part])
        scores.in_ball[rows] = in_ball[index]
        average_precision, n_hits = summary[index, :2].T
        scores.average_precision[rows], scores.has_hit[rows] = average_precision, n_hits > 0
        scores.precision_sum[rows] = average_precision * n_hits
        scores.relevant_in_ball[rows], scores.hits_at_k[rows] = (
            summary[index, 2],
            summary[index, 3:],
        )

    search_set.for_each_label(score_label)


@kernel
def _summarise(
    ranks: np.ndarray, in_ball: np.ndarray, cutoff: int, ks: np.ndarray, summary: np.ndarray
) -> None:
    """Return AP and the hits in all, in the ball and at each K, from the hits' sorted ranks."""
    for query in range(len(summary)):
        row = ranks[query]
        n_hits, total = _count_up_to(row, cutoff), 0.0
        for hit in range(n_hits):
            total += (hit + 1) / row[hit]
        summary[query, 0], summary[query, 1] = total / max(n_hits, 1), n_hits
        summary[query, 2] = _count_up_to(row, in_ball[query])
        for i in range(len(ks)):
            summary[query, 3 + i] = _count_up_to(row, ks[i])


@kernel
def _count_up_to(ascending: np.ndarray, largest: int) -> int:
    low, high = 0, len(ascending)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if ascending[middle] <= largest else (low, middle)
    return low


def search(search_set: SearchSet, scores: QueryScores) -> np.ndarray:
    """Return each query's items by distance, exact as far as the search set's depth."""
    tiles, (codes, index) = search_set.tiles, distinct(search_set.queries)
    counts = np.empty((len(codes), histogram_size(codes.shape[1])), dtype=np.int64)
    step = min(max(_SCRATCH_VALUES // search_set.depth, 1), -(-len(codes) // search_set.threads))
    places = np.arange(1, search_set.cutoff + 1)

    def score_codes(first: int) -> None:
        top, counts[first : first + step] = tiles.nearest(
            codes[first : first + step], search_set.depth
        )
        asking = np.flatnonzero((index >= first) & (index < first + step))
        for rows in np.array_split(asking, -(-len(asking) // step)):
            relevant = search_set.relevant(rows, top[index[rows] - first])
            hits = relevant.cumsum(axis=1, dtype=np.int32)
            n_hits = hits[:, search_set.cutoff - 1]
            precisions = ((hits * relevant)[:, : search_set.cutoff] / places).sum(axis=1)
            scores.average_precision[rows] = precisions / np.maximum(n_hits, 1)
            scores.precision_sum[rows] = precisions
            scores.has_hit[rows], scores.hits_at_k[rows] = n_hits > 0, hits[:, search_set.ks - 1]

    def count_relevant_in_ball(rows: np.ndarray, members: np.ndarray) -> None:
        rows = rows[scores.in_ball[rows] > 0]
        if len(rows) and len(members):
            relevant = hamming.Tiles(search_set.database.take(members, axis=0), search_set.n_bits)
            scores.relevant_in_ball[rows] = _in_ball(
                relevant.nearest(search_set.queries[rows], 1)[1]
            )

    search_set.for_each(score_codes, range(0, len(codes), step))
    search_set.near_counts, scores.in_ball = counts[index], _in_ball(counts)[index]
    search_set.for_each_label(count_relevant_in_ball)
    return search_set.near_counts


def _in_ball(counts: np.ndarray) -> np.ndarray:
    return counts[:, : hamming.RADIUS + 1].sum(axis=1)
