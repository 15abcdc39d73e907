"""Triangles of scores: of each task after each later one, and of new queries in old codes."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from splh_bench.records.record import Record
from splh_bench.report.drawing import wrap_to_width
from splh_bench.report.figure import Figure
from splh_bench.report.helpers.lines import labelled_figure
from splh_bench.report.model.panel import Line, Panel
from splh_bench.report.results import Results
from splh_bench.report.style import COLUMN_INCHES, PAGE_INCHES, nth_style
from splh_bench.views import qualified

_MOST_COLUMNS, _MOST_TASKS_WITH_NUMBERS = 6, 6


@dataclass(frozen=True)
class _Kind:
    subject: str
    x_label: str
    rows_label: str
    explanation: str


_KINDS = {
    "task_matrix": _Kind(
        "the matrix of tasks",
        "Task of the queries, in the database as that task left it",
        "After task",
        "Row t holds the mAP of each task's queries at the end of task t. Values that fall down a"
        " column are forgetting. Each is a mean over seeds.",
    ),
    "compatibility_matrix": _Kind(
        "the matrix of compatibility",
        "Checkpoint that encoded the database",
        "Checkpoint that encoded the queries",
        "Values that rise down a column mean that new queries gain without any new encoding of the"
        " database. Each is a mean over seeds.",
    ),
}
"""By the score that holds the matrix's rows."""


@dataclass
class TaskMatrices(Figure):
    """Small heat maps with one colour scale."""

    def lay_out(self) -> Any:
        from matplotlib.figure import Figure as Drawing

        n_rows = math.ceil(len(self.panels) / _MOST_COLUMNS)
        n_columns = math.ceil(len(self.panels) / n_rows)
        width = COLUMN_INCHES if len(self.panels) == 1 else PAGE_INCHES
        side = min((width - 1) / n_columns, 1.9)
        drawing = Drawing((width, n_rows * (side + 0.3) + 0.7), layout="constrained")
        matrices = [_means_of(panel) for panel in self.panels]
        limits = min(map(np.nanmin, matrices)), max(map(np.nanmax, matrices))
        for position, (panel, means) in enumerate(zip(self.panels, matrices, strict=True), start=1):
            axes = drawing.add_subplot(n_rows, n_columns, position)
            image = _draw_matrix(axes, means, limits)
            axes.set_title(wrap_to_width(panel.title, side + 0.2))
        drawing.colorbar(image, ax=drawing.axes, label=panel.y_label, shrink=0.8, aspect=30)
        drawing.suptitle(wrap_to_width(self.heading, width), fontsize=8)
        x_label = ". ".join(filter(None, [panel.x_label, self.footer]))
        drawing.supxlabel(wrap_to_width(x_label, width), fontsize=8)
        drawing.supylabel(panel.rows_label, fontsize=8)
        return drawing


def _means_of(panel: Panel) -> np.ndarray:
    means = np.full((len(panel.lines), len(panel.lines)), np.nan)
    for row, line in enumerate(panel.lines):
        means[row, : row + 1] = [point.mean if point else np.nan for point in line.points.values()]
    return means


def _draw_matrix(axes: Any, means: np.ndarray, limits: tuple[float, float]) -> Any:
    image, n_tasks = axes.imshow(means, clim=limits), len(means)
    ticks = range(0, n_tasks, math.ceil(n_tasks / 5))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(ticks, [str(tick + 1) for tick in ticks], fontsize=7)
    axes.tick_params(length=0)
    axes.grid(False)
    for (row, column), mean in np.ndenumerate(means):
        if n_tasks <= _MOST_TASKS_WITH_NUMBERS and not np.isnan(mean):
            text = f"{mean:.2f}".removeprefix("0").replace("1.00", "1")  # all fit their squares
            colour = "white" if image.norm(mean) < 0.55 else "black"
            axes.text(column, row, text, color=colour, size=7, ha="center", va="center")
    return image


def task_matrices(results: Results) -> list[Figure]:
    """Return a figure for each kind, dataset, variant and length, and a panel a method."""
    return [figure for score in _KINDS for figure in _figures(results, score)]


def _figures(results: Results, score: str) -> Iterator[Figure]:
    having = results.where(lambda one: one.record and score in one.record.checkpoints[-1])
    for variant, of_variant in having.by_variant().items():
        for runs in of_variant.by(lambda spec: (spec.dataset, spec.bits)).values():
            methods = [group for group in runs.by_method().values() if not group.collapsed]
            if not methods or any(len(group.records) > len(group.seeds) for group in methods):
                continue
            kind, dataset, bits = _KINDS[score], runs.spec.dataset, runs.spec.bits
            heading = f"{dataset.title}, {bits} bits"
            figure = labelled_figure(
                runs,
                f"{kind.subject} on {heading}",
                qualified(dataset.name, score, variant, str(bits)),
                [_panel(group, score) for group in methods],
                heading,
                explanation=[kind.explanation],
            )
            yield TaskMatrices(**vars(figure))


def _panel(runs: Results, score: str) -> Panel:
    def value(row: int, column: int, record: Record) -> float:
        return record.checkpoints[row][score][column]

    lines = []
    for row in range(min(len(record.checkpoints) for record in runs.records)):
        points = {i + 1: runs.estimate(partial(value, row, i)) for i in range(row + 1)}
        lines.append(Line(str(row + 1), nth_style(0), runs.spec.dataset.label, points))
    kind = _KINDS[score]
    return Panel(
        runs.method_label, kind.x_label, runs.label("map"), lines, rows_label=kind.rows_label
    )
