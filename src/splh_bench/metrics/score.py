"""What a score is, and what it is given."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from splh_bench.errors import InputError
from splh_bench.metrics.evaluation import NoHit, Scores, Ties, score
from splh_bench.metrics.task import Task


class Retrieval:
    """The queries' and the database's codes at one checkpoint, and the run's conventions."""

    def __init__(self, task: Task, ties: Ties, no_hit: NoHit) -> None:
        self._task, self.top_k, self.ties, self.no_hit = task, task.top_k, ties, no_hit
        self._standard: dict[Ties, Scores] = {}

    def distances(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each query, the Hamming distance and the relevance of every item, in their order."""
        task = self._task
        for code, label in zip(task.queries, task.query_labels, strict=True):
            labels = task.database_labels
            relevant = labels == label if labels.ndim == 1 else labels @ label
            yield np.bitwise_count(task.database ^ code).sum(axis=1, dtype=np.uint16), relevant

    def rankings(self) -> Iterator[np.ndarray]:
        """For each query, whether each item is relevant, nearest first and as far as `top_k`."""
        if self.ties != "stable":
            raise InputError(f"a score that is made from rankings cannot follow ties={self.ties}")
        for distances, relevant in self.distances():
            yield relevant[np.argsort(distances, kind="stable")[: self.top_k]]

    def standard(self, ties: Ties | None = None) -> Scores:
        """What `evaluate` returns. It is computed once for all scores."""
        ties = ties or self.ties
        if ties not in self._standard:
            self._standard[ties] = score(self._task, ties, self.no_hit)
        return self._standard[ties]

    def n_distinct_codes(self) -> int:
        """How many different codes the database holds."""
        return self._task.n_distinct_codes()

    def of_queries(self, chosen: np.ndarray) -> "Retrieval":
        task = self._task
        task = replace(task, queries=task.queries[chosen], query_labels=task.query_labels[chosen])
        return Retrieval(task, self.ties, self.no_hit)


@dataclass(kw_only=True)
class Score:
    """A measure of retrieval. A subclass is a dataclass of its parameters and writes `__call__`."""

    higher_is_better: ClassVar[bool] = True
    at_every_checkpoint: ClassVar[bool] = True
    """If not, only the end of the stream is scored."""
    follows_top_k: ClassVar[bool] = False
    """Whether its label gains "@K" where the dataset has a `top_k`."""

    def __call__(self, retrieval: Retrieval) -> float | list[float]:
        raise NotImplementedError(f"{type(self).__name__} must define __call__")
