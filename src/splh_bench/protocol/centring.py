"""Whose mean is subtracted from the features, at each moment of a run."""

from dataclasses import dataclass, replace

import numpy as np

from splh_bench.data.stored import Dataset, mean_of
from splh_bench.protocol.stream import Stream
from splh_bench.unit_length import centred_rows, less_the_past

_ROWS_FOR_THE_SCALE = 1000


@dataclass(frozen=True, eq=False)
class Features:
    """Rows as methods get them at one moment. Each view is centred and scaled on its own."""

    stored: np.ndarray
    views: list[slice]
    """The columns of each view."""
    mean: np.ndarray | None = None
    """None leaves the rows as they are stored."""
    n_averaged: int = 0
    """The samples behind a mean that follows the stream. It is 0 for a fixed mean."""
    scales: tuple[float, ...] = ()
    """The one number by which each view is divided. Without them, each row gets unit length."""

    def of(self, rows: np.ndarray) -> list[np.ndarray]:
        return [self.of_view(view, rows) for view in range(len(self.views))]

    def of_view(self, view: int, rows: np.ndarray) -> np.ndarray:
        columns = self.views[view]
        if self.mean is None:
            return self.stored[rows, columns]
        scale = self.scales[view] if self.scales else None
        return centred_rows(self.stored[:, columns], rows, self.mean[columns], scale)


class Uncentred:
    """Gives the stream's features as they arrive, and in `features` those of the dataset's rows.

    If it `keeps_distances`, no row is scaled on its own, so that its neighbours stay the same.
    """

    def __init__(self, data: Dataset, stream: Stream, keeps_distances: bool = False) -> None:
        self._source, self._places = data.array("features"), stream.rows
        if stream.features is not None:
            self._source, self._places = stream.features, np.arange(len(stream.rows))
        self.features = Features(data.array("features"), data.info.views, self._mean(data))
        if keeps_distances and self.features.mean is not None:
            first = self._source[self._places[:_ROWS_FOR_THE_SCALE]]
            scales = tuple(_typical_length(first[:, view]) for view in data.info.views)
            self.features = replace(self.features, scales=scales)

    def _mean(self, data: Dataset) -> np.ndarray | None:
        return None

    def arriving(self, part: slice) -> list[np.ndarray]:
        """Return the next part of the stream, with a matrix for each view."""
        return replace(self.features, stored=self._source).of(self._places[part])


class _CentredOnAll(Uncentred):
    def _mean(self, data: Dataset) -> np.ndarray:
        return data.array("mean")


class _CentredOnStream(Uncentred):
    def _mean(self, data: Dataset) -> np.ndarray:
        return mean_of(self._source, self._places)


class _CentredOnPast(Uncentred):
    def _mean(self, data: Dataset) -> np.ndarray:
        self._total = np.zeros(data.info.n_features)
        return self._total

    def arriving(self, part: slice) -> list[np.ndarray]:
        """Each row is centred on the mean of the stream up to and including it."""
        X, n_seen = self._source[self._places[part]], self.features.n_averaged
        X, self._total = less_the_past(X, self._total, n_seen)
        n_seen += len(X)
        self.features = replace(self.features, mean=self._total / n_seen, n_averaged=n_seen)
        return replace(self.features, stored=X, mean=0 * self._total).of(np.arange(len(X)))


def _typical_length(X: np.ndarray) -> float:
    """Return the root mean square of the rows' distances from their mean, or 1 if that is 0."""
    return float(np.sqrt(X.var(axis=0, dtype=float).sum())) or 1.0


CENTRINGS = {"all": _CentredOnAll, "stream": _CentredOnStream, "past": _CentredOnPast}
"""By a split's `centre_on`."""
