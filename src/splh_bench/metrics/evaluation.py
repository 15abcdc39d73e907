"""Retrieval scores for binary codes."""

import warnings
from dataclasses import InitVar, dataclass
from functools import cached_property
from numbers import Integral
from typing import Any, Literal

import joblib
import numpy as np
from numpy.typing import ArrayLike

from splh_bench.errors import InputError, unknown_name
from splh_bench.labels import as_labels, marked_as_unlabelled, number_classes
from splh_bench.metrics import averaged_ties, stable_ties
from splh_bench.metrics.codes import as_bits, as_values, pack
from splh_bench.metrics.rankers import HAMMING, by_hamming
from splh_bench.metrics.ranking import mean_over_queries, of_each_query, score_queries
from splh_bench.metrics.search_set import QueryScores, Ranker, SearchSet
from splh_bench.metrics.vector_rankers import Asymmetric

Ties = Literal["stable", "average"]
NoHit = Literal["drop", "zero"]

RANKERS: dict[str, Ranker] = {"hamming": HAMMING, "asymmetric": Asymmetric()}
"""The values of `ranking`."""

_TIE_RULES = {"stable": stable_ties.score_queries, "average": averaged_ties.score_queries}


@dataclass(frozen=True)
class Scores:
    """Means over the queries, with the conventions that they were computed under."""

    map: float
    precision_h2: float
    """Precision within Hamming radius 2. An empty ball scores 0."""
    precision_at_k: dict[int, float]
    """By K = 1, 5, 10, 20, …, 100, as far as the database reaches."""
    empty_h2: float
    """The share of queries whose ball of radius 2 is empty."""
    top_k: int | None
    ties: Ties
    no_hit: NoHit
    search_set: InitVar[SearchSet | None] = None
    precision_sums: InitVar[np.ndarray | None] = None

    def __post_init__(
        self, search_set: SearchSet | None, precision_sums: np.ndarray | None
    ) -> None:
        vars(self).update(_search_set=search_set, _precision_sums=precision_sums)

    @cached_property
    def map_trec(self) -> float:
        """mAP with each AP divided by all relevant items, found or not, as trec_eval has it.

        `no_hit` drops or zeroes only a query to which nothing in the database is relevant.
        """
        n_relevant = vars(self)["_search_set"].n_relevant
        each = vars(self)["_precision_sums"] / np.where(n_relevant > 0, n_relevant, np.nan)
        return float(mean_over_queries(each, self.no_hit))

    @cached_property
    def ndcg(self) -> float:
        """NDCG over the top K, with shared labels as the gain. It is computed when it is read."""
        each = of_each_query(vars(self)["_search_set"], self.ties, lambda r: r.ndcg(self.top_k))
        return float(mean_over_queries(each, self.no_hit))


def evaluate(
    query_codes: ArrayLike,
    database_codes: ArrayLike,
    query_labels: ArrayLike | None = None,
    database_labels: ArrayLike | None = None,
    *,
    top_k: int | None = None,
    ties: Ties = "stable",
    no_hit: NoHit = "drop",
    threads: int | None = None,
    within: bool = False,
    neighbours: ArrayLike | None = None,
    ranking: str = "hamming",
) -> Scores:
    """Rank the database by Hamming distance from each query, and score the rankings.

    Parameters
    ----------
    query_codes, database_codes : (n, bits), as booleans, 0/1 or ±1.
    query_labels, database_labels : (n,), (n, 1), one-hot or multi-hot. An item is relevant to a
        query if they have a label in common. Among classes counted from 0, −1 means no label.
    top_k : compute AP over this many items, dividing by the relevant ones among them.
    ties : "stable" ranks equally distant items in database order; "average" takes the
        expectation over all their orders.
    no_hit : "drop" leaves a query with no relevant item in its top K out of the mAP; "zero"
        counts it as 0. If no query has one, the mAP is 0.
    threads : all cores by default. The scores do not depend on it.
    within : the queries are the database, and each is left out of its own ranking.
    neighbours : (queries, k), in place of the labels: the rows of each query's relevant items.
        A query that has fewer than k has −1 in the other places.
    ranking : with "asymmetric", `query_codes` are real values u, and items are ranked by Σ uⱼ bⱼ
        for their codes b as ±1. The ball of radius 2 is then that of the signs of u.
    """
    if ties not in _TIE_RULES:
        raise unknown_name("tie rule", str(ties), _TIE_RULES)
    if no_hit not in ("drop", "zero"):
        raise unknown_name("no-hit rule", str(no_hit), ("drop", "zero"))
    codes, labels = (query_codes, database_codes), (query_labels, database_labels)
    search_set = checked_search_set(codes, labels, top_k, threads, within, neighbours, ranking)
    if not within and len(search_set.queries) > 1 and queries_are_the_database(search_set):
        warnings.warn(
            "The queries are the database, so each finds itself first. Add within=True.",
            stacklevel=2,
        )
    return score(search_set, ties, no_hit)


def queries_are_the_database(search_set: SearchSet) -> bool:
    """Return whether both sides have the same codes and labels, row for row."""
    same_codes = np.array_equal(search_set.ranker.query_codes(search_set), search_set.database)  # type: ignore[arg-type]
    has_label = search_set.query_has_label
    return same_codes and np.array_equal(
        search_set.query_labels[has_label], search_set.database_labels[has_label]
    )


def checked_search_set(
    codes: tuple[ArrayLike, ArrayLike],
    labels: tuple[Any, Any],
    top_k: int | None = None,
    threads: int | None = None,
    within: bool = False,
    neighbours: ArrayLike | None = None,
    ranking: str = "hamming",
) -> SearchSet:
    for name, value in (("top_k", top_k), ("threads", threads)):
        if value is not None and not (isinstance(value, Integral) and value >= 1):
            raise InputError(f"{name} must be a whole number, 1 or more, or None; not {value!r}")
    if ranking not in RANKERS:
        raise unknown_name("ranking", str(ranking), RANKERS)
    ranker = RANKERS[ranking]
    queries = (as_bits if ranker is HAMMING else as_values)(codes[0], "query_codes")
    database = as_bits(codes[1], "database_codes")
    if queries.shape[1] != database.shape[1]:
        kind = "bits" if ranker is HAMMING else "real values, which should be one for each bit"
        raise InputError(
            f"Queries have {queries.shape[1]} {kind}, the database {database.shape[1]}"
        )
    if within and not (len(queries) == len(database) > 1):
        raise InputError("within needs the same two or more items as queries and as database")
    if [side is None for side in labels] != [neighbours is not None] * 2:
        raise InputError("Give the labels of queries and database, or else neighbours")
    if neighbours is not None:
        neighbours = _checked_neighbours(np.asarray(neighbours), len(queries), len(database))
        labels = np.zeros(len(queries), int), np.zeros(len(database), int)
    numbered = _numbered_together(
        _labels_of(queries, labels[0], "query"), _labels_of(database, labels[1], "database")
    )
    threads, own_places = threads or joblib.cpu_count(), np.arange(len(queries)) if within else None
    sides = pack(queries) if ranker is HAMMING else queries, pack(database)
    return SearchSet(
        *sides, *numbered, top_k, threads, queries.shape[1], own_places, neighbours, ranker=ranker
    )


def _checked_neighbours(rows: np.ndarray, n_queries: int, n_items: int) -> np.ndarray:
    has_the_form = (
        rows.ndim == 2 and len(rows) == n_queries and rows.size and rows.dtype.kind in "iu"
    )
    in_order = np.sort(rows) if has_the_form else rows
    are_items = has_the_form and -1 <= rows.min() <= rows.max() < n_items
    if not (are_items and ((np.diff(in_order) > 0) | (in_order[:, 1:] == -1)).all()):
        raise InputError(
            f"neighbours must hold, for each of the {n_queries} queries, different rows of the"
            f" database, from 0 to {n_items - 1}, or -1 for none"
        )
    return rows.astype(np.int64)


def score(search_set: SearchSet, ties: Ties = "stable", no_hit: NoHit = "drop") -> Scores:
    """Do what `evaluate` does, for input that is already checked and packed."""
    each = ball = _of_each_query(search_set, ties)
    has_bits = search_set.ranker.query_codes(search_set) is not None
    if has_bits and search_set.ranker is not HAMMING:
        ball = _of_each_query(by_hamming(search_set), ties)
    in_ball = ball.relevant_in_ball / np.maximum(ball.in_ball, 1)
    n_counted = each.has_hit.sum() if no_hit == "drop" else len(search_set.queries)
    precisions = each.hits_at_k.mean(axis=0) / search_set.ks
    return Scores(
        map=float(each.average_precision.sum() / n_counted) if n_counted else 0.0,
        precision_h2=float(np.mean(in_ball)) if has_bits else np.nan,
        precision_at_k=dict(zip(search_set.ks.tolist(), precisions.tolist(), strict=True)),
        empty_h2=float(np.mean(ball.in_ball == 0)) if has_bits else np.nan,
        top_k=search_set.top_k,
        ties=ties,
        no_hit=no_hit,
        search_set=search_set,
        precision_sums=each.precision_sum,
    )


def _of_each_query(search_set: SearchSet, ties: Ties) -> QueryScores:
    """The kernels know the usual case: Hamming distance, and relevance by labels."""
    is_usual = (
        search_set.ranker is HAMMING
        and search_set.own_places is None
        and search_set.neighbours is None
    )
    return _TIE_RULES[ties](search_set) if is_usual else score_queries(search_set, ties)


def _labels_of(codes: np.ndarray, labels: ArrayLike, side: str) -> np.ndarray:
    array = as_labels(labels, f"{side}_labels")
    if len(array) != len(codes):
        raise InputError(f"There are {len(codes)} {side} codes but {len(array)} {side} labels")
    return array


def _numbered_together(queries: np.ndarray, database: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if queries.shape[1:] != database.shape[1:] or queries.dtype.kind != database.dtype.kind:
        raise InputError(
            f"Query labels ({queries.dtype}, shape {queries.shape}) and database labels"
            f" ({database.dtype}, shape {database.shape}) must have the same form"
        )
    labels = np.concatenate([queries, database])
    numbered = number_classes(labels, marked_as_unlabelled(labels))
    return numbered[: len(queries)], numbered[len(queries) :]
