"""The matrix of tasks: how well each task's queries are answered after each later task."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from splh_bench.records.record import Record
from splh_bench.report.drawing import wrap_to_width
from splh_bench.report.helpers.lines import labelled_figure
from splh_bench.report.model.figure import Figure, Line, Panel
from splh_bench.report.model.results import Results
from splh_bench.report.style import COLUMN_INCHES, PAGE_INCHES, nth_style
from splh_bench.views import qualified

_MOST_COLUMNS, _MOST_TASKS_WITH_NUMBERS = 6, 5
_EXPLANATION = (
    "Row t holds the mAP of each task's queries with the codes at the end of task t, in the"
    " database as it was when their own task ended. Values that fall down a column are forgetting."
    " Each is a mean over seeds."
)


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
        for position, panel in enumerate(self.panels, start=1):
            axes = drawing.add_subplot(n_rows, n_columns, position)
            image = _draw_matrix(axes, panel)
            axes.set_title(wrap_to_width(panel.title, side + 0.2))
        drawing.colorbar(image, ax=drawing.axes, label=panel.y_label, shrink=0.8, aspect=30)
        drawing.suptitle(wrap_to_width(self.heading, width), fontsize=8)
        drawing.supxlabel(wrap_to_width(f"{panel.x_label}. {self.footer}", width), fontsize=8)
        drawing.supylabel(panel.rows_label, fontsize=8)
        return drawing


def _draw_matrix(axes: Any, panel: Panel) -> Any:
    n_tasks = len(panel.lines)
    means = np.full((n_tasks, n_tasks), np.nan)
    for row, line in enumerate(panel.lines):
        means[row, : row + 1] = [point.mean if point else np.nan for point in line.points.values()]
    image = axes.imshow(means, vmin=0, vmax=1)
    ticks = range(0, n_tasks, math.ceil(n_tasks / 5))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(ticks, [str(tick + 1) for tick in ticks], fontsize=7)
    axes.tick_params(length=0)
    axes.grid(False)
    for (row, column), mean in np.ndenumerate(means):
        if n_tasks <= _MOST_TASKS_WITH_NUMBERS and not np.isnan(mean):
            text = f"{mean:.2f}".removeprefix("0").replace("1.00", "1")  # all fit their squares
            colour = "white" if mean < 0.55 else "black"
            axes.text(column, row, text, color=colour, size=7, ha="center", va="center")
    return image


def task_matrices(results: Results) -> list[Figure]:
    """Return a figure for each dataset, variant and length that has tasks, and a panel a method."""
    with_tasks = results.where(lambda o: o.record and "task_matrix" in o.record.checkpoints[-1])
    figures = []
    for variant, of_variant in with_tasks.by_variant().items():
        for runs in of_variant.by(lambda spec: (spec.dataset, spec.bits)).values():
            methods = [group for group in runs.by_method().values() if not group.collapsed]
            is_a_sweep = any(len(group.records) > len(group.seeds) for group in methods)
            if methods and not is_a_sweep:
                figures.append(_figure(runs, list(map(_panel, methods)), variant))
    return figures


def _figure(runs: Results, panels: list[Panel], variant: str) -> Figure:
    dataset, bits = runs.spec.dataset, runs.spec.bits
    heading = f"{dataset.title}, {bits} bits"
    stem = qualified(dataset.name, "task_matrix", variant, str(bits))
    subject = f"the matrix of tasks on {heading}"
    figure = labelled_figure(runs, subject, stem, panels, heading, explanation=[_EXPLANATION])
    return TaskMatrices(**vars(figure))


def _panel(runs: Results) -> Panel:
    def value(after: int, task: int, record: Record) -> float:
        return record.checkpoints[after]["task_matrix"][task]

    lines = []
    for after in range(len(runs.records[0].checkpoints)):
        points = {task + 1: runs.estimate(partial(value, after, task)) for task in range(after + 1)}
        lines.append(Line(str(after + 1), nth_style(0), runs.spec.dataset.label, points))
    label = runs.label("map")
    x_label = "Task of the queries, in the database as that task left it"
    return Panel(runs.method_label, x_label, label, lines, rows_label="After task")
