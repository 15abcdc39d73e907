"""What can make a score meaningless although the file was read rightly."""

from collections.abc import Callable, Iterator

import numpy as np
import xxhash

from splh_bench.data.description import DATABASE, QUERY

_BLOCK_VALUES = 1 << 18
_ROWS_TO_TELL = 20
_TOLERATED_ROUNDING = 0.01  # of a feature's range
_OUTWEIGHING = 100  # times the spread of any other feature


class Rounding:
    """How far float32 moves each feature, beside the range that the feature spans."""

    def __init__(self) -> None:
        self._low, self._high, self._error = np.array(np.inf), np.array(-np.inf), np.array(0.0)

    def add(self, exact: np.ndarray, rounded: np.ndarray) -> None:
        if not np.can_cast(exact.dtype, rounded.dtype):
            self._low = np.fmin(self._low, np.fmin.reduce(exact))
            self._high = np.fmax(self._high, np.fmax.reduce(exact))
            self._error = np.fmax(self._error, np.fmax.reduce(np.abs(exact - rounded)))

    def collapsed(self) -> np.ndarray:
        span = self._high - self._low
        return np.flatnonzero((span > 0) & (self._error > _TOLERATED_ROUNDING * span))

    def beyond(self, size: float) -> np.ndarray:
        """The features that were rounded, and have a value of at least this size."""
        return np.flatnonzero((self._error > 0) & (np.maximum(-self._low, self._high) >= size))


def cautions_about(
    features: np.ndarray, labels: np.ndarray, sides: np.ndarray, rounding: Rounding
) -> Iterator[str]:
    if (columns := _counting(features)).size:
        yield f"{_features(columns)} the rows, which reflects the file's order and not the items."
    if (columns := _giving_away(features, labels)).size:
        yield f"{_features(columns, 'give')} the label away, being constant within every class."
    if (columns := rounding.collapsed()).size:
        yield (
            f"{_features(columns, 'collapse')} in float32, in which runs compute:"
            " subtract the mean or rescale before saving."
        )
    if (columns := _outweighing(features)).size:
        yield (
            f"{_features(columns, 'outweigh')} all others, with over {_OUTWEIGHING} times their"
            " spread. If it is a serial number, leave it out; if not, rescale it."
        )
    yield from _repeats(features, sides)
    yield from about_unlabelled(labels.sum(axis=1) == 0 if labels.ndim == 2 else labels < 0)
    yield from about_sizes(sides & QUERY > 0, sides & DATABASE > 0)


def about_unlabelled(lacks_label: np.ndarray) -> Iterator[str]:
    if lacks_label.any():
        yield (
            f"There is no label for {lacks_label.sum():,} of the {len(lacks_label):,} items."
            " They are relevant to nothing. An empty label and -1 count as none."
        )


def about_sizes(is_query: np.ndarray, in_database: np.ndarray) -> Iterator[str]:
    if is_query.sum() > in_database.sum() > 0:
        yield (
            f"The file has more queries ({is_query.sum():,}) than database items"
            f" ({in_database.sum():,}). Are the two swapped? In A+B, the database comes first."
        )


def _outweighing(features: np.ndarray) -> np.ndarray:
    n_sampled = max(_BLOCK_VALUES // features.shape[1], 100)
    spreads = features[:: len(features) // n_sampled + 1].std(axis=0, dtype=float)
    widest = np.argsort(-spreads)
    if len(widest) > 2 and spreads[widest[0]] > _OUTWEIGHING * spreads[widest[1]] > 0:
        return widest[:1]
    return widest[:0]


def _features(columns: np.ndarray, verb: str = "count") -> str:
    if len(columns) == 1:
        return f"Feature {columns[0]} (counting from 0) {verb}s"
    return f"{len(columns):,} features, from number {columns[0]} on (counting from 0), {verb}"


def _true_of_all_rows(
    features: np.ndarray, holds: Callable[[np.ndarray, np.ndarray], np.ndarray]
) -> np.ndarray:
    """The columns for which `holds(rows, columns)`. Nearly all fail in the first block."""
    columns, start = np.arange(features.shape[1]), 0
    while columns.size and start < len(features):
        stop = min(start + max(_BLOCK_VALUES // len(columns), 2), len(features))
        columns, start = columns[holds(np.arange(start, stop), columns)], stop
    return columns


def _counting(features: np.ndarray) -> np.ndarray:
    def holds(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        steps = features[np.ix_(rows, columns)] - features[np.ix_(np.maximum(rows - 1, 0), columns)]
        usual = features[1, columns] - features[0, columns]
        # Each part of a file may count anew.
        return (usual != 0) & ((~np.isclose(steps, usual, rtol=0.1, atol=0)).sum(axis=0) <= 3)

    return _true_of_all_rows(features, holds) if len(features) >= _ROWS_TO_TELL else np.empty(0)


def _giving_away(features: np.ndarray, labels: np.ndarray) -> np.ndarray:
    _, firsts, groups = np.unique(labels, axis=0, return_index=True, return_inverse=True)
    if len(labels) < len(firsts) + _ROWS_TO_TELL:
        return np.empty(0)

    def holds(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        alike = firsts[groups.ravel()[rows]]
        return (features[np.ix_(rows, columns)] == features[np.ix_(alike, columns)]).all(axis=0)

    columns = _true_of_all_rows(features, holds)
    # One that sets only a stray item apart says nothing about classes.
    of_groups = features[np.ix_(firsts[np.bincount(groups.ravel()) > 1], columns)]
    return columns[(of_groups != of_groups[:1]).any(axis=0)]


def _repeats(features: np.ndarray, sides: np.ndarray) -> Iterator[str]:
    digests = np.fromiter(map(xxhash.xxh3_64_intdigest, np.asarray(features)), np.uint64)
    is_query = (sides & QUERY) > 0
    n_shared = 0
    if is_query.any():
        n_shared = int(np.isin(digests[is_query], digests[(sides & DATABASE) > 0]).sum())
    if n_shared:
        yield f"{n_shared:,} queries of the file are also in its database."
    digests.sort()
    if (n_repeated := np.count_nonzero(digests[1:] == digests[:-1])) > n_shared:
        yield f"{n_repeated:,} items repeat another, so a query may find its own copy."
