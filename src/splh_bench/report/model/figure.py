"""A figure of line plots or heat maps, apart from how it is drawn."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from splh_bench.report.drawing import draw_figure, rendered
from splh_bench.report.model.results import Estimate
from splh_bench.report.style import Style
from splh_bench.report.text import as_frame, rounded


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
    """Whether the x values are steps, such as decades or names, and not positions on a scale."""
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


def suit_a_scale(values: list[Any]) -> bool:
    """Return whether the values are many numbers, and not crowded at one end as decades are."""
    if len(values) <= 6 or not are_numbers(values):
        return False
    gaps = np.diff(values)
    return gaps.max() < 10 * gaps.min()


@dataclass
class Figure:
    title: str
    stem: str
    """The name of its files, without the suffix."""
    panels: list[Panel]
    heading: str = ""
    """Drawn above the legend."""
    footer: str = ""
    """Drawn below the panels."""
    notes: list[str] = field(default_factory=list)
    """The sentences of the caption, after the title."""

    def draw(self) -> Any:
        """Return a new matplotlib figure, to show, restyle or save."""
        return rendered(self.lay_out)

    def lay_out(self) -> Any:
        """Return a matplotlib figure that has not been rendered. Call it under `RC_PARAMS`."""
        return draw_figure(self.panels, self.heading, self.footer)

    def data_rows(self) -> list[dict[str, Any]]:
        """Return a row for each point that is drawn."""
        return [
            {"dataset": line.dataset, "panel": panel.title, "line": line.label}
            | {"x_name": panel.x_label, "x": x, "metric": panel.y_label}
            | {"mean": rounded(point.mean), "std": rounded(point.std), "n_runs": len(point.values)}
            for panel in self.panels
            for line in panel.lines
            for x, point in line.points.items()
            if point
        ]

    def to_frame(self) -> pd.DataFrame:
        """Return the numbers of its CSV, as a pandas DataFrame."""
        return as_frame(self.data_rows())
