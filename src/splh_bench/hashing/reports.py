"""The named values, such as a loss, that a method reports as it learns."""

from collections import defaultdict
from typing import Any

import numpy as np

_MOST_POINTS = 200


class Reports:
    """Each value is noted with its chunk. Those within one chunk are spread evenly over it."""

    def __init__(self) -> None:
        self._chunk = 0, 0
        self._noted: dict[tuple[str, str], list[tuple[int, int, float]]] = defaultdict(list)

    def start_chunk(self, n_samples: int) -> None:
        self._chunk = self._chunk[1], self._chunk[1] + n_samples

    def add(self, values: dict[str, Any]) -> None:
        for name, value in values.items():
            for line, number in value.items() if isinstance(value, dict) else [("", value)]:
                self._noted[name, str(line)].append((*self._chunk, float(number)))

    def curves(self) -> dict[str, dict[str, list[list[float]]]]:
        """Return points [samples, value] by name and line. Neighbours are averaged if too many."""
        curves: dict[str, dict[str, list[list[float]]]] = defaultdict(dict)
        for (name, line), noted in self._noted.items():
            starts, ends, values = np.transpose(noted)
            firsts, lasts = (np.searchsorted(ends, ends, side) for side in ("left", "right"))
            shares = (np.arange(len(ends)) + 1 - firsts) / (lasts - firsts)
            points = np.c_[starts + shares * (ends - starts), values][np.isfinite(values)]
            if len(points):
                parts = np.array_split(points, min(len(points), _MOST_POINTS))
                curves[name][line] = [part.mean(axis=0).tolist() for part in parts]
        return dict(curves)
