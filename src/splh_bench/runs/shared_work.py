"""Work that is the same at every code length, and is done once for the runs that need it."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

from splh_bench.fingerprint import content_of

_MOST_BYTES = 256 << 20


def clocks() -> np.ndarray:
    """Return the seconds on the clock and of the CPU."""
    return np.array([time.perf_counter(), time.process_time()])


class SharedWork:
    """Keeps the results of functions for the runs of one method at several code lengths.

    A run that finds a result here is still charged the time that it took, so its seconds mean the
    same as if it had run alone.
    """

    def __init__(self) -> None:
        self._results: dict[tuple[Any, ...], tuple[Any, np.ndarray]] = {}
        self._n_bytes = 0
        self._spared_seconds = np.zeros(2)

    def clocks(self) -> np.ndarray:
        """Return the seconds on the clock and of the CPU, plus all that sharing has spared."""
        return clocks() + self._spared_seconds

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Return `function(*arguments)`, which must take arrays and numbers and change none."""
        key = (function, *map(content_of, arguments))
        if key in self._results:
            result, seconds = self._results[key]
            self._spared_seconds += seconds
            return result
        start = self.clocks()
        result = function(*arguments)
        parts = result if isinstance(result, tuple) else [result]
        arrays = [part for part in parts if isinstance(part, np.ndarray)]
        size = sum(array.nbytes for array in arrays)
        if self._n_bytes + size <= _MOST_BYTES:
            for array in arrays:
                array.flags.writeable = False
            self._results[key] = result, self.clocks() - start
            self._n_bytes += size
        return result
