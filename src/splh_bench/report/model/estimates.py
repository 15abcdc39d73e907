"""Reading one number from a record, and that number over the seeds."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from splh_bench.errors import InputError
from splh_bench.records.record import Record

Metric = Callable[[Record], float]


class MissingScoreError(InputError):
    """A record lacks the score `name`."""

    def __init__(self, name: str) -> None:
        super().__init__(f"These runs have no {name}. List the score under the experiment's scores")
        self.name = name


def final(name: str) -> Metric:
    """Return the metric that reads a score at the end of the stream."""

    def read(record: Record) -> float:
        if name not in record.checkpoints[-1]:
            if name.endswith("_seconds"):  # imported codes have no times
                return np.nan
            raise MissingScoreError(name)
        return record.checkpoints[-1][name]

    return read


def mean_over_stream(name: str) -> Metric:
    """Return the metric that averages a score's checkpoints, which this field calls its AUC."""

    def read(record: Record) -> float:
        values = [at[name] for at in record.checkpoints if name in at]
        return float(np.mean(values)) if values else final(name)(record)

    return read


def mean_over_k(record: Record) -> float:
    """Return the mean of the final Precision@K over K, which this field calls its AUC."""
    return float(np.mean(record.checkpoints[-1]["precision_at_k"]))


@dataclass(frozen=True)
class Estimate:
    """One value for each seed and fold."""

    values: dict[tuple[int, int], float]

    @property
    def mean(self) -> float:
        return float(np.mean(list(self.values.values())))

    @property
    def std(self) -> float | None:
        return float(np.std(list(self.values.values()), ddof=1)) if len(self.values) > 1 else None
