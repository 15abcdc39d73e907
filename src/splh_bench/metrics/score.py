"""What a score is, and what it is given."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from splh_bench.errors import InputError
from splh_bench.metrics.evaluation import NoHit, Scores, Ties, score
from splh_bench.metrics.rankers import HAMMING, NoBitsError, by_hamming
from splh_bench.metrics.ranking import Ranking, mean_over_queries, of_each_query, rankings
from splh_bench.metrics.search_set import SearchSet


class Retrieval:
    """The queries and the database at one checkpoint, their ranking, and the run's conventions."""

    def __init__(self, search_set: SearchSet, ties: Ties, no_hit: NoHit) -> None:
        self._search_set, self.ties, self.no_hit = search_set, ties, no_hit
        self.top_k, self.n_bits = search_set.top_k, search_set.n_bits
        self.n_queries, self.n_items = len(search_set.queries), search_set.n_items
        self.has_bits = search_set.ranker.query_codes(search_set) is not None
        self.costs: dict[str, float] = {}
        """What the run has cost by now, by column of `runs.csv`."""
        self.reports: dict[str, Any] = {}
        """What the method has reported, if a score needs that: points by name and line."""
        self.tasks: list[Retrieval] = []
        """For each task so far: its queries, in the database as it was when that task ended."""
        self.earlier: list[Retrieval] = []
        """Those at the earlier checkpoints, if a score needs them. Each keeps its last task."""
        self.all_queries = search_set
        """The search set that also holds the queries whose class has not arrived."""
        self._standard: dict[tuple[Ties, int | None], Scores] = {}

    def distances(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield each query's Hamming distances and relevances, in the database's order."""
        for ranking in rankings(self._search_set, self.ties, np.arange(self.n_queries)):
            yield ranking.distances, ranking.relevant

    def nearest(self, query: int, count: int) -> list[list[int]]:
        """Return a query's nearest items as pairs: the place in the database, and 1 if relevant."""
        (ranking,) = rankings(self._search_set, "stable", np.array([query]), count)
        return ranking.by_rank(np.c_[ranking.places, ranking.relevant], count).tolist()

    def mean(self, measure: Callable[[Ranking], Any], depth: int | None = None) -> Any:
        """Return the mean of `measure` over the queries. NaN is treated as `no_hit` says.

        If it looks at no more than the top `depth`, saying so makes it faster.
        """
        return mean_over_queries(
            of_each_query(self._search_set, self.ties, measure, depth), self.no_hit
        )

    def rankings(self) -> Iterator[np.ndarray]:
        """Yield whether each item is relevant to a query, nearest first, as far as `top_k`."""
        if self.ties != "stable":
            raise InputError(f"a score that is made from rankings cannot follow ties={self.ties}")
        for ranking in rankings(self._search_set, self.ties, np.arange(self.n_queries), self.top_k):
            yield ranking.by_rank(ranking.relevant, self.top_k)

    def hamming(self) -> "Retrieval":
        """Return the same codes ranked by Hamming distance, for a score within a radius."""
        if self._search_set.ranker is HAMMING:
            return self
        return Retrieval(by_hamming(self._search_set), self.ties, self.no_hit)

    def with_queries_of(self, later: "Retrieval") -> "Retrieval":
        """Return this database and these queries, with the queries encoded as they are `later`."""
        search_set, all_queries = self._search_set, later.all_queries
        queries = all_queries.queries[np.isin(all_queries.query_rows, search_set.query_rows)]
        changed = replace(search_set, queries=queries, ranker=all_queries.ranker)
        return Retrieval(changed, self.ties, self.no_hit)

    def standard(self, ties: Ties | None = None, top_k: int | None = None) -> Scores:
        """Return what `evaluate` would. It is computed once for all scores."""
        key = ties, top_k = ties or self.ties, top_k or self.top_k
        if key not in self._standard:
            search_set = (
                self._search_set if top_k == self.top_k else replace(self._search_set, top_k=top_k)
            )
            self._standard[key] = score(search_set, ties, self.no_hit)
        return self._standard[key]

    def n_distinct_codes(self) -> int:
        """How many different codes the database holds."""
        return self._search_set.n_distinct_codes()

    def bytes_per_item(self) -> int:
        return self._search_set.ranker.bytes_per_item(self._search_set)

    def search(self, k: int) -> np.ndarray:
        """Return the places (queries, k) of each query's nearest items, in one thread."""
        return self._search_set.ranker.search(self._search_set, min(k, self.n_items))

    def of_queries(self, chosen: np.ndarray) -> "Retrieval":
        return Retrieval(self._search_set.of_queries(chosen), self.ties, self.no_hit)

    def in_part(self, chosen: np.ndarray) -> "Retrieval":
        return Retrieval(self._search_set.in_part(chosen), self.ties, self.no_hit)


@dataclass(kw_only=True)
class Score:
    """A measure of retrieval. A subclass is a dataclass of its parameters and writes `__call__`."""

    version: ClassVar[int] = 1
    """A built-in subclass raises this when its results change, which outdates reused records."""
    higher_is_better: ClassVar[bool] = True
    at_every_checkpoint: ClassVar[bool] = True
    """If not, only the end of the stream is scored."""
    follows_top_k: ClassVar[bool] = False
    """Whether its label gains "@K" where the dataset has a `top_k`."""
    is_list: ClassVar[bool] = False
    """Whether it returns a list, which only an output made for it can show."""
    is_curve: ClassVar[bool] = False
    """Whether it returns a list of points [place, recall, precision], which get a figure."""
    by_group: ClassVar[bool] = True
    """Whether each of a split's groups of queries is also scored alone."""
    needs_tasks: ClassVar[bool] = False
    """Whether it is only defined for a split that has tasks."""
    needs_history: ClassVar[bool] = False
    """Whether it reads `earlier`, so that every checkpoint has to be scored."""
    needs_reports: ClassVar[bool] = False
    """Whether it returns the method's `reports`, which are then collected."""
    is_cost: ClassVar[bool] = False
    """Whether it is no measure of quality, so that a table shows it only if the user asks."""
    needs_timing: ClassVar[bool] = False
    """Whether it measures time, so that its runs have the machine to themselves."""

    def applies(self, retrieval: Retrieval) -> bool:
        """Return whether the score has a value here. If not, tables show a dash."""
        return True

    def __call__(self, retrieval: Retrieval) -> float | list[Any] | dict[str, Any]:
        raise NotImplementedError(f"{type(self).__name__} must define __call__")


def measure(
    scores: dict[str, Score], retrieval: Retrieval, groups: dict[str, np.ndarray], is_last: bool
) -> dict[str, Any]:
    """Return the scores by name, and as NAME_GROUP those of each group that has queries."""
    due = {
        name: score
        for name, score in scores.items()
        if (is_last or score.at_every_checkpoint) and score.applies(retrieval)
    }
    values: dict[str, Any] = {}
    for name, one in due.items():
        try:
            values[name] = one(retrieval)
        except NoBitsError as error:
            if retrieval.has_bits:  # otherwise it has no meaning, and tables show a dash
                raise InputError(
                    f"the score {name} {error}. Leave out ranking and rerank, or have it read"
                    " retrieval.hamming()"
                ) from error
    for name, value in values.items():
        if np.ndim(value) and not (scores[name].is_curve or scores[name].is_list):
            raise InputError(f"the score {name} must be a finite number, not a list")
    by_group = [name for name in values if due[name].by_group and not np.ndim(values[name])]
    for group, chosen in groups.items():
        if chosen.any():
            part = retrieval.of_queries(chosen)
            values |= {f"{name}_{group}": due[name](part) for name in by_group}
    for name, value in values.items():
        is_numeric = np.asarray(value).dtype.kind in "iuf" and np.isfinite(value).all()
        if not (is_numeric or (name in due and due[name].needs_reports)):
            raise InputError(f"the score {name} must be a finite number, not {value!r:.60}")
    return {name: np.asarray(value).tolist() for name, value in values.items()}
