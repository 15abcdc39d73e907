"""From a checkpoint's codes to its scores, in each direction of retrieval."""

from typing import Any, cast

import numpy as np

from splh_bench.data.neighbours import nearest_neighbours
from splh_bench.data.stored import Dataset
from splh_bench.errors import InputError
from splh_bench.labels import share_a_label_with_any
from splh_bench.metrics.evaluation import NoHit, Ties
from splh_bench.metrics.score import Retrieval, Score, measure
from splh_bench.metrics.search_set import Ranker, SearchSet
from splh_bench.protocol.split import Rows
from splh_bench.runs.code_sources import Codes, OrderedCodes
from splh_bench.specs import RunSpec
from splh_bench.views import directions, qualified


class Scorer:
    """Scores one run's checkpoints, in their order."""

    def __init__(
        self, spec: RunSpec, data: Dataset, rows: Rows, scores: dict[str, Score], threads: int
    ) -> None:
        self._spec, self._data, self._rows = spec, data, rows
        self._scores, self._threads = scores, threads
        self._split, self._labels = spec.split.create(), data.array("labels")
        self._earlier: dict[str, list[Retrieval]] = {}
        self._neighbours: dict[bytes, np.ndarray] = {}
        self.search_sets: dict[str, SearchSet] = {}
        """The codes and labels of the latest checkpoint, by direction."""

    def score(self, n_seen: int, ordered: OrderedCodes) -> dict[str, Any]:
        """Return each score as NAME_DIRECTION, and its mean over the directions as NAME."""
        split, rows, labels = self._split, self._rows, self._labels
        (codes, costs), database = ordered.collect(), self._spec.database_at(rows, n_seen)
        is_scored = self._queries_at(n_seen, database)
        groups = {name: mask[is_scored] for name, mask in split.query_groups(rows, labels).items()}
        found = {}
        for direction, (asking, asked) in directions(len(codes)).items():
            whole = self._search_set((codes[asking][0], codes[asked][1]), ordered.ranker, database)
            search_set = self.search_sets[direction] = (
                whole if is_scored.all() else whole.of_queries(is_scored)
            )
            retrieval = self._retrieval(direction, search_set, is_scored, n_seen)
            retrieval.costs, retrieval.reports, retrieval.all_queries = (
                costs,
                ordered.reports,
                whole,
            )
            found[direction] = measure(self._scores, retrieval, groups, n_seen == len(rows.stream))
        first = next(iter(found.values()))
        values = {name: _mean([of[name] for of in found.values()]) for name in first}
        for direction, of_direction in found.items():
            values |= {qualified(name, direction): value for name, value in of_direction.items()}
        if split.has_tasks or not is_scored.all():
            values["queries_left_out"] = int(np.sum(~is_scored))
        return {"n_seen": n_seen, **values, **costs}

    def _queries_at(self, n_seen: int, database: np.ndarray) -> np.ndarray:
        if self._spec.protocol.neighbours:  # every query has neighbours in any database
            return np.ones(len(self._rows.queries), dtype=bool)
        is_scored = np.asarray(self._split.queries_at(self._rows, self._labels, n_seen), bool)
        if self._spec.protocol.database_codes == "frozen" and n_seen < len(self._rows.stream):
            asking, arrived = self._labels[self._rows.queries], self._labels[database]
            is_scored = is_scored & share_a_label_with_any(asking, arrived)
        if not is_scored.any():
            raise InputError(f"no query's class has arrived after {n_seen:,} samples")
        return is_scored

    def _search_set(self, codes: Codes, ranker: Ranker, database: np.ndarray) -> SearchSet:
        queries = self._rows.queries
        is_within = np.array_equal(queries, database)
        return SearchSet(
            *codes,
            self._labels[queries],
            self._labels[database],
            self._spec.protocol.top_k,
            self._threads,
            self._spec.bits,
            np.arange(len(queries)) if is_within else None,
            self._nearest(None if is_within else queries, database),
            queries,
            database,
            ranker=ranker,
        )

    def _retrieval(
        self, direction: str, search_set: SearchSet, is_scored: np.ndarray, n_seen: int
    ) -> Retrieval:
        """Return what scores are given. Under a split with tasks, that holds their history."""
        split, rows, protocol = self._split, self._rows, self._spec.protocol
        retrieval = Retrieval(search_set, cast(Ties, protocol.ties), cast(NoHit, protocol.no_hit))
        if ends := [end for end in split.task_ends(rows) if end <= n_seen]:
            database, tasks = search_set.database_rows, split.task_of_queries(rows)
            for number, end in enumerate(ends):
                of_task = retrieval.of_queries(tasks[is_scored] == number)
                then = np.isin(database, self._spec.database_at(rows, end))
                retrieval.tasks.append(of_task.in_part(then))
        if ends or any(score.needs_history for score in self._scores.values()):
            retrieval.earlier = self._earlier.get(direction, [])
            self._earlier[direction] = [*retrieval.earlier, retrieval]
            for earlier in retrieval.earlier[-1:]:
                del earlier.tasks[:-1]  # or memory would grow with the square of the tasks
        return retrieval

    def _nearest(self, queries: np.ndarray | None, database: np.ndarray) -> np.ndarray | None:
        if not (count := self._spec.protocol.neighbours):
            return None
        if (key := database.tobytes()) not in self._neighbours:
            stored = self._data.array("features")
            asking = None if queries is None else stored[queries]
            self._neighbours = {key: nearest_neighbours(asking, stored[database], count)}
        return self._neighbours[key]


def _mean(values: list[Any]) -> Any:
    return (
        np.mean(values, axis=0).tolist()
        if values[1:] and not isinstance(values[0], dict)
        else values[0]
    )
