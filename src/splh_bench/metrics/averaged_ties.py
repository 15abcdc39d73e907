"""Scores as expectations over all orders of tied items (He, Cakir, Bargal, Sclaroff, CVPR 2018).

They need only the number of items, and of relevant items, at each distance.
"""

from functools import lru_cache

import numpy as np
from scipy.special import gammaln

from splh_bench.metrics.codes import distinct
from splh_bench.metrics.kernels import top_k_search as hamming
from splh_bench.metrics.kernels.bit_planes import Planes, histogram_size
from splh_bench.metrics.search_set import QueryScores, SearchSet
from splh_bench.metrics.stable_ties import search

_QUERY_GROUP = 128


def score_queries(search_set: SearchSet) -> QueryScores:
    scores = QueryScores(search_set)
    _expect(*count_by_distance(search_set), search_set, scores)
    return scores


def count_by_distance(search_set: SearchSet) -> tuple[np.ndarray, np.ndarray]:
    """Return how many items, and relevant items, each query has at each distance.

    The counts are exact as far as the search set's depth.

    Trained codes repeat, and a repeated query is counted only once.
    """
    items_at = search_set.near_counts
    if items_at is None:
        items_at = (
            search(search_set, QueryScores(search_set))
            if search_set.is_shallow
            else _count_all(search_set)
        )
    relevant_at = np.empty_like(items_at)

    def count_relevant(rows: np.ndarray, members: np.ndarray) -> None:
        own, index = distinct(search_set.queries[rows])
        relevant_at[rows] = Planes(search_set.database.take(members, axis=0)).histograms(own)[index]

    search_set.for_each_label(count_relevant)
    return items_at, relevant_at


def _count_all(search_set: SearchSet) -> np.ndarray:
    """Count all items by distance. A class's queries go together, as their codes are alike."""
    order = np.lexsort(search_set.query_labels.reshape(len(search_set.queries), -1).T)
    codes, index = distinct(search_set.queries[order])
    layers = [(weight, Planes(layer)) for weight, layer in _by_multiplicity(search_set.database)]
    items_at = np.zeros((len(codes), histogram_size(codes.shape[1])), dtype=np.int64)

    def count(first: int) -> None:
        part = slice(first, first + _QUERY_GROUP)
        for weight, planes in layers:
            items_at[part] += weight * planes.histograms(codes[part])

    search_set.for_each(count, range(0, len(codes), _QUERY_GROUP))
    return items_at[index[np.argsort(order)]]


def _by_multiplicity(database: np.ndarray) -> list[tuple[int, np.ndarray]]:
    """Return the distinct codes in layers of weight 1, 2, 4 and so on.

    A code that the database holds 5 times is in the layers of weight 1 and 4.
    """
    codes, index = distinct(database)
    copies = np.bincount(index)
    weights = [1 << bit for bit in range(int(copies.max()).bit_length())]
    return [(weight, codes.compress(copies & weight, axis=0)) for weight in weights]


def _expect(n: np.ndarray, p: np.ndarray, search_set: SearchSet, scores: QueryScores) -> None:
    """Fill `scores` from the n items, p of them relevant, that each query has at each distance."""
    N, P = n.cumsum(axis=1) - n, p.cumsum(axis=1) - p  # the same, for all closer distances
    scores.in_ball[:], scores.relevant_in_ball[:] = (
        N[:, hamming.RADIUS + 1],
        P[:, hamming.RADIUS + 1],
    )

    def at_ranks(ranks: np.ndarray) -> list[np.ndarray]:
        """n, p, N and P at the distances that hold these ranks, each (queries, ranks)."""
        offsets = (
            len(search_set.database) * np.arange(len(n))[:, None]
        )  # makes all of N one ascending run
        cells = np.searchsorted((N + offsets).ravel(), ranks + offsets) - 1
        return [counts.take(cells) for counts in (n, p, N, P)]

    tied, relevant, closer, found = at_ranks(search_set.ks)
    scores.hits_at_k[:] = found + relevant * (search_set.ks - closer) / tied

    H = _harmonic_numbers(search_set.cutoff)
    whole = N + n <= search_set.cutoff
    sums = _precision_sum(n * whole, p * whole, N * whole, P, H).sum(axis=1)
    found = (p * whole).sum(axis=1)
    scores.average_precision[:], scores.has_hit[:] = sums / np.maximum(found, 1), found > 0
    scores.precision_sum[:] = sums

    # Where the cutoff splits a tie, the number of hits, AP's denominator, is itself random.
    tied, relevant, closer, _ = (counts[:, 0] for counts in at_ranks(np.array([search_set.cutoff])))
    for query in np.flatnonzero((closer + tied > search_set.cutoff) & (relevant > 0)):
        taken = search_set.cutoff - closer[query]
        hits, chance = _hypergeometric(tied[query], relevant[query], taken)
        total = sums[query] + _precision_sum(taken, hits, closer[query], found[query], H)
        scores.average_precision[query] = chance @ (total / np.maximum(found[query] + hits, 1))
        scores.precision_sum[query] = chance @ total
        scores.has_hit[query] = chance @ (found[query] + hits > 0)


def expected_weighted_ap(
    n: np.ndarray, p: np.ndarray, gains: np.ndarray, cutoff: int
) -> tuple[float, float, float]:
    """Return one query's WAP, its chance of any hit, and WAP before the division by the hits.

    The arrays hold its items, relevant items and summed gains at each distance.

    A tie's hits are alike in expectation, so each counts with their mean gain.
    """
    p, mean_gain = p.astype(int), np.where(p > 0, gains / np.maximum(p, 1), 1)
    N, before = n.cumsum() - n, (gains.cumsum() - gains) / mean_gain
    H, cut = _harmonic_numbers(cutoff), np.searchsorted(N, cutoff) - 1  # the last tie that counts
    whole = mean_gain[:cut] @ _precision_sum(n[:cut], p[:cut], N[:cut], before[:cut], H)
    hits, chance = _hypergeometric(n[cut], p[cut], cutoff - N[cut])
    total = whole + mean_gain[cut] * _precision_sum(cutoff - N[cut], hits, N[cut], before[cut], H)
    n_hits = p[:cut].sum() + hits
    return chance @ (total / np.maximum(n_hits, 1)), chance @ (n_hits > 0), chance @ total


@lru_cache(maxsize=4)
def _harmonic_numbers(last: int) -> np.ndarray:
    return np.append(0, np.cumsum(1 / np.arange(1, last + 1)))


def _precision_sum(
    n: np.ndarray, p: np.ndarray, N: np.ndarray, P: np.ndarray, H: np.ndarray
) -> np.ndarray:
    """The expected sum of the precisions at p relevant items among n tied ones."""
    m = (p - 1) / np.maximum(n - 1, 1)
    return p / np.maximum(n, 1) * (m * n + (P + 1 - m * (N + 1)) * (H[N + n] - H[N]))


def _hypergeometric(n: int, p: int, taken: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the possible hits among `taken` of n items, p of them relevant, and their chances."""
    hits = np.arange(max(taken - (n - p), 0), min(p, taken) + 1)
    cells = np.array([hits, p - hits, taken - hits, n - p - taken + hits])
    log_odds = -gammaln(cells + 1).sum(axis=0)
    odds = np.exp(log_odds - log_odds.max())
    return hits, odds / odds.sum()
