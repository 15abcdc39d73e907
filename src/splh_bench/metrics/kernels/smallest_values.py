"""The smallest values of each of some rows, which come by a block of columns at a time."""

from collections.abc import Iterator

import numpy as np

from splh_bench.compiled import kernel

_RUN = 64  # columns that are first tested together, in vector registers


class SmallestValues:
    """Keeps each row's `count` smallest values, in a list that is cut back whenever it is full."""

    def __init__(self, n_rows: int, count: int) -> None:
        self._count, room = count, 2 * count + _RUN
        self._values = np.empty((n_rows, room), np.float32)
        self._columns = np.empty((n_rows, room), np.uint32)
        self._lengths, self._limits = np.zeros(n_rows, int), np.full(n_rows, np.inf, np.float32)

    def offer(self, products: np.ndarray, offsets: np.ndarray, first_column: int) -> None:
        """Take the values `offsets − products`."""
        state = self._values, self._columns, self._lengths, self._limits
        _offer(products, offsets, first_column, self._count, *state)

    def __iter__(self) -> Iterator[tuple[np.ndarray, float]]:
        """Yield each row's columns that were kept, and a value that no other column is below."""
        for values, columns, length in zip(self._values, self._columns, self._lengths, strict=True):
            smallest = np.argpartition(values[:length], self._count - 1)[: self._count]
            yield columns[smallest], float(values[smallest[-1]])


@kernel
def _offer(
    products: np.ndarray,
    offsets: np.ndarray,
    first_column: int,
    count: int,
    values: np.ndarray,
    columns: np.ndarray,
    lengths: np.ndarray,
    limits: np.ndarray,
) -> None:
    for row in range(len(products)):
        length, limit = lengths[row], limits[row]
        for start in range(0, len(offsets), _RUN):
            some, theirs = products[row, start : start + _RUN], offsets[start : start + _RUN]
            is_any_below = False
            for i in range(len(some)):
                is_any_below |= theirs[i] - some[i] < limit
            if not is_any_below:
                continue
            for i in range(len(some)):
                values[row, length] = theirs[i] - some[i]
                columns[row, length] = first_column + start + i
                length += theirs[i] - some[i] < limit
            if length >= 2 * count:
                limit, length = _cut_back(values[row, :length], columns[row], count), count
        lengths[row], limits[row] = length, limit


@kernel
def _cut_back(values: np.ndarray, columns: np.ndarray, count: int) -> float:
    """Move the `count` smallest to the front, and return the largest of them."""
    limit = np.partition(values, count - 1)[count - 1]
    n_tied, kept = count - np.count_nonzero(values < limit), 0
    for i in range(len(values)):
        is_tied = values[i] == limit and n_tied > 0
        if values[i] < limit or is_tied:
            values[kept], columns[kept] = values[i], columns[i]
            kept, n_tied = kept + 1, n_tied - is_tied
    return limit
