"""A class-incremental stream: tasks of new classes, one after another."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from splh_bench.data.description import DatasetInfo
from splh_bench.errors import InputError
from splh_bench.protocol.rules import Protocol
from splh_bench.protocol.split import Rows, Split


@dataclass(kw_only=True)
class Tasks(Split):
    """The classes are dealt at random into `n_tasks` tasks, and the database is the stream so far.

    With multi-hot labels, an item belongs to the task of its last label to arrive. The usual
    centring never changes, so that only what the method does counts as forgetting.
    """

    n_tasks: int = 5
    centre_on: Literal["all", "past"] = "all"  # type: ignore[misc]

    version: ClassVar[int] = 2
    has_tasks: ClassVar[bool] = True
    control: ClassVar[str] = "growing"
    is_ordered: ClassVar[bool] = True

    def rows(
        self, usual: Rows, labels: np.ndarray, protocol: Protocol, rng: np.random.Generator
    ) -> Rows:
        n_classes = labels.shape[1] if labels.ndim == 2 else labels.max() + 1
        task_of_class = rng.permutation(n_classes) * self.n_tasks // n_classes
        tasks = (labels * task_of_class).max(axis=1) if labels.ndim == 2 else task_of_class[labels]
        for name, rows in {"samples": usual.stream, "queries": usual.queries}.items():
            if (sizes := np.bincount(tasks[rows], minlength=self.n_tasks)).min() == 0:
                raise InputError(
                    f"split={protocol.split}: task {sizes.argmin() + 1} of {self.n_tasks} has no"
                    f" {name}. Lower split.n_tasks"
                )
        stream = usual.stream[np.argsort(tasks[usual.stream], kind="stable")]
        # In the stream's order, ties would always be broken in favour of the earlier tasks.
        return Rows(usual.queries, usual.stream, stream, parts=tasks)

    def task_ends(self, rows: Rows) -> list[int]:
        return np.bincount(rows.parts[rows.stream]).cumsum().tolist()

    def task_of_queries(self, rows: Rows) -> np.ndarray:
        return rows.parts[rows.queries]

    def database_at(self, rows: Rows, n_seen: int) -> np.ndarray:
        return rows.database[np.isin(rows.database, rows.stream[:n_seen])]

    def queries_at(self, rows: Rows, labels: np.ndarray, n_seen: int) -> np.ndarray:
        return self.task_of_queries(rows) <= rows.parts[rows.stream[n_seen - 1]]

    def query_groups(self, rows: Rows, labels: np.ndarray) -> dict[str, np.ndarray]:
        tasks = self.task_of_queries(rows)
        return {f"task_{task + 1}": tasks == task for task in range(self.n_tasks)}

    def why_not(self, dataset: DatasetInfo, protocol: Protocol) -> str | None:
        if protocol.neighbours or not dataset.has_labels:
            return f"split={protocol.split} needs relevance by labels, not by dataset.neighbours"
        if not 2 <= self.n_tasks <= dataset.n_classes:
            return (
                f"split.n_tasks must be from 2 to the number of classes, {dataset.n_classes},"
                f" not {self.n_tasks}"
            )
        return None
