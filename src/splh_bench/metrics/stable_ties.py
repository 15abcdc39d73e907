"""Scores with tied items ranked in database order, as the authors' evaluator has them."""

import numpy as np

from splh_bench.compiled import kernel
from splh_bench.metrics.codes import distinct
from splh_bench.metrics.kernels import top_k_search as hamming
from splh_bench.metrics.kernels.bit_planes import Planes, histogram_size
from splh_bench.metrics.task import QueryScores, Task

_SCRATCH_VALUES = 1 << 18  # queries go in groups small enough for this many ranks


def score_queries(task: Task) -> QueryScores:
    """Score each query. Trained codes repeat, and a repeated query is ranked only once."""
    scores = QueryScores(task)
    (search if task.is_shallow else _rank_all)(task, scores)
    return scores


def _rank_all(task: Task, scores: QueryScores) -> None:
    planes = Planes(task.database)

    def score_label(rows: np.ndarray, members: np.ndarray) -> None:
        codes, index = distinct(task.queries[rows])
        step = max(_SCRATCH_VALUES // max(len(members), 1), 1)
        rank, in_ball = planes.ranker(members), np.empty(len(codes), dtype=np.int64)
        summary = np.zeros((len(codes), 3 + len(task.ks)))
        for start in range(0, len(codes), step):
            part = slice(start, start + step)
            ranks, closer = rank(codes[part])
            in_ball[part] = closer[:, hamming.RADIUS + 1]
            _summarise(ranks, in_ball[part], task.cutoff, task.ks, summary[part])
        scores.in_ball[rows] = in_ball[index]
        average_precision, n_hits = summary[index, :2].T
        scores.average_precision[rows], scores.has_hit[rows] = average_precision, n_hits > 0
        scores.precision_sum[rows] = average_precision * n_hits
        scores.relevant_in_ball[rows], scores.hits_at_k[rows] = (
            summary[index, 2],
            summary[index, 3:],
        )

    task.for_each_label(score_label)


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


def search(task: Task, scores: QueryScores) -> np.ndarray:
    """Return each query's items by distance, exact as far as the task's depth."""
    tiles, (codes, index) = task.tiles, distinct(task.queries)
    counts = np.empty((len(codes), histogram_size(codes.shape[1])), dtype=np.int64)
    step = min(max(_SCRATCH_VALUES // task.depth, 1), -(-len(codes) // task.threads))
    places = np.arange(1, task.cutoff + 1)

    def score_codes(first: int) -> None:
        top, counts[first : first + step] = tiles.nearest(codes[first : first + step], task.depth)
        asking = np.flatnonzero((index >= first) & (index < first + step))
        for rows in np.array_split(asking, -(-len(asking) // step)):
            relevant = task.relevant(rows, top[index[rows] - first])
            hits = relevant.cumsum(axis=1, dtype=np.int32)
            n_hits = hits[:, task.cutoff - 1]
            precisions = ((hits * relevant)[:, : task.cutoff] / places).sum(axis=1)
            scores.average_precision[rows] = precisions / np.maximum(n_hits, 1)
            scores.precision_sum[rows] = precisions
            scores.has_hit[rows], scores.hits_at_k[rows] = n_hits > 0, hits[:, task.ks - 1]

    def count_relevant_in_ball(rows: np.ndarray, members: np.ndarray) -> None:
        rows = rows[scores.in_ball[rows] > 0]
        if len(rows) and len(members):
            relevant = hamming.Tiles(task.database.take(members, axis=0), task.n_bits)
            scores.relevant_in_ball[rows] = _in_ball(relevant.nearest(task.queries[rows], 1)[1])

    task.for_each(score_codes, range(0, len(codes), step))
    task.near_counts, scores.in_ball = counts[index], _in_ball(counts)[index]
    task.for_each_label(count_relevant_in_ball)
    return task.near_counts


def _in_ball(counts: np.ndarray) -> np.ndarray:
    return counts[:, : hamming.RADIUS + 1].sum(axis=1)
