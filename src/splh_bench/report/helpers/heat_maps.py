"""A score against two of a method's parameters."""

from splh_bench.report.drawing import tick_label
from splh_bench.report.helpers.swept_keys import (
    describe,
    is_parameter,
    key_label,
    n_values,
    points_by,
    sorted_if_numbers,
    value_of,
)
from splh_bench.report.model.panel import Line, Panel
from splh_bench.report.results import Results
from splh_bench.report.style import nth_style


def heat_maps(results: Results, keys: list[str]) -> list[Panel]:
    """Return a panel for each value of the other keys, if two parameters form a grid."""
    pair = [key for key in keys if is_parameter(key)]
    if len(pair) != 2 or n_values(results, pair) <= max(n_values(results, [key]) for key in pair):
        return []
    x_key, y_key = sorted(pair, key=lambda key: -n_values(results, [key]))
    others, score, panels = [key for key in keys if key not in pair], results.scores("map")[0], []
    for runs in results.group_by(*others):
        rows = sorted_if_numbers({value_of(row, y_key): row for row in runs.group_by(y_key)})
        lines = [
            Line(tick_label(y), nth_style(0), runs.spec.dataset.label, points_by(row, x_key, score))
            for y, row in rows.items()
        ]
        x_label, y_label = key_label(runs, x_key), key_label(runs, y_key)
        title = describe(runs, others)
        panels.append(Panel(title, x_label, runs.label(score), lines, True, rows_label=y_label))
    return panels
