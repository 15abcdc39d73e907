"""Different sets of labels, numbered as classes are."""

import numpy as np


def number_sets(known: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return `known` (sets, classes) with the new sets in `y` added, and each row's number."""
    rows = np.concatenate([np.pad(known, ((0, 0), (0, y.shape[1] - known.shape[1]))), y])
    firsts, numbers = distinct_rows(np.packbits(rows, axis=1))
    return rows[firsts], numbers[len(known) :]


def distinct_rows(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return where each different row first appears, and each row's number among those."""
    number_of: dict[bytes, int] = {}
    numbers = np.array([number_of.setdefault(row.tobytes(), len(number_of)) for row in rows])
    return np.unique(numbers, return_index=True)[1], numbers
