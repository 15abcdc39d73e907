"""A figure of panels, apart from how it is drawn."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from splh_bench.report.drawing import draw_figure, rendered
from splh_bench.report.model.panel import Panel
from splh_bench.report.text import as_frame, rounded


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
    gist: str = ""
    """A sentence on what it shows, with which its section of a report opens."""
    is_for_appendix: bool = False
    """Whether a results section leaves it to its appendix."""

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
