"""One plot of a figure: its lines, or the rows of its heat map, and the scale of its x axis."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from splh_bench.report.model.estimates import Estimate
from splh_bench.report.style import Style

_MOST_UNEVEN = 4  # the widest gap over the narrowest, on a linear axis


@dataclass
class Line:
    label: str
    style: Style
    dataset: str
    points: dict[Any, Estimate | None]
    """The estimate at each x. None leaves a gap."""


@dataclass
class Panel:
    title: str
    x_label: str
    y_label: str
    lines: list[Line]
    evenly_spaced: bool = False
    """Whether the x values are steps, such as names, and not positions on a scale."""
    logarithmic: bool = False
    frontier: int = 0
    """1 adds a line through the highest y that is reached up to each x, and −1 the lowest."""
    rows_label: str = ""
    """If set, the panel is a heat map with a row for each line, and this labels the rows."""

    logarithmic_y: bool = False
    chosen: Any = None
    """The x that a dotted line marks."""
    is_scatter: bool = False
    """Whether x is itself a result, so that a reference is a point like any other."""
    ticks_at_points: bool = False
    """Whether the ticks are the x values themselves, if those are few."""

    @property
    def is_heat_map(self) -> bool:
        return bool(self.rows_label)

    def xs(self) -> list[Any]:
        """Return the x values of all lines, in order of first appearance."""
        return list(dict.fromkeys(x for line in self.lines for x in line.points))

    def means(self) -> list[float]:
        """Return the mean of every point that is drawn."""
        return [point.mean for line in self.lines for point in line.points.values() if point]


def are_numbers(values: Iterable[Any]) -> bool:
    """Return whether all values are integers or floats. Booleans are not."""
    return all(type(value) in (int, float) for value in values)


def panel_of_settings(title: str, x_label: str, y_label: str, lines: list[Line]) -> Panel:
    """Return a panel whose x is a setting. Numbers get a linear or a logarithmic axis."""
    panel = Panel(title, x_label, y_label, lines, ticks_at_points=True)
    if not (panel.xs() and are_numbers(panel.xs())):
        panel.evenly_spaced = True
    elif len(xs := sorted(panel.xs())) > 2 and xs[0] >= 0:
        gaps = np.diff(xs)
        panel.logarithmic = bool(gaps.max() > _MOST_UNEVEN * gaps.min())
    return panel
