"""The plots of a sweep: lines, a heat map, the trials of a search, and precision against recall."""

from dataclasses import dataclass, replace
from itertools import cycle
from string import ascii_lowercase

from splh_bench.report.captions import figure_footer, figure_notes
from splh_bench.report.figure import Figure
from splh_bench.report.helpers.directions import in_each_direction
from splh_bench.report.helpers.heat_maps import heat_maps
from splh_bench.report.helpers.swept_keys import (
    describe,
    describe_fixed,
    is_parameter,
    key_label,
    n_values,
    points_by,
    swept_keys,
    value_of,
)
from splh_bench.report.helpers.trials import merit
from splh_bench.report.model.estimates import final
from splh_bench.report.model.panel import Line, Panel, are_numbers, panel_of_settings
from splh_bench.report.outputs.curve_figures import learning_curves, precision_recall
from splh_bench.report.outputs.task_matrix_figure import task_matrices
from splh_bench.report.results import Results
from splh_bench.report.style import Style, method_styles, nth_style
from splh_bench.report.text import lower_first

_NOT_THE_REAL_DATA = ("rebuilt", "stand-in", "look-alike", "synthetic")


def curve_figures(results: Results) -> list[Figure]:
    """Return the chosen curves and any matrix of tasks, for each value of the swept keys.

    The dataset, the method and the length are no such keys: a figure already tells them apart.
    """
    keys = [key for key in swept_keys(results) if key not in ("dataset", "method", "bits")]
    figures = []
    for runs in results.group_by(*keys):
        changes = [*results.changes, *(f"{key}={value_of(runs, key)}" for key in keys)]
        figures += in_each_direction(_curves, replace(runs, changes=changes))
    return figures


def _curves(runs: Results) -> list[Figure]:
    figures = [*precision_recall(runs), *task_matrices(runs)]
    costs = [name for name in runs.chosen_scores if name in ("stretch_seconds", "state_mb")]
    if costs and any(record.checkpoints[1:] for record in runs.records):
        figures += learning_curves(
            replace(runs, chosen_scores=costs, name=f"{runs.name}_{costs[0]}")
        )
    return figures


@dataclass(frozen=True)
class _Layout:
    """Which of the swept keys is the x axis, which give the lines, and which the panels."""

    x: str
    lines: list[str]
    panels: list[str]


def _choose_layout(results: Results, keys: list[str]) -> _Layout:
    """Put the key with the most values on the x axis. The method, or else the next, gives lines."""
    # A line only joins runs that are scored alike, so keys of the protocol go to the panels.
    alike = {"method", "bits", *(one.name for spec in results.specs for one in spec.corruptions)}
    comparable = [k for k in keys if is_parameter(k) or k in alike or k.startswith("split.")]
    comparable.sort(key=lambda key: (key == "method", -n_values(results, [key])))
    candidates = comparable or [key for key in keys if key != "dataset"] or ["method"]
    x = candidates[0]
    lines = ["method"] if "method" in comparable[1:] else comparable[1:2]
    return _Layout(x, lines, [key for key in keys if key not in (x, *lines)])


def _independent(results: Results, keys: list[str]) -> list[str]:
    """Return the keys less those that follow from earlier ones, as after method.r=${bits}."""
    sizes = [n_values(results, keys[:n]) for n in range(len(keys) + 1)]
    return [key for n, key in enumerate(keys) if sizes[n + 1] > sizes[n]]


def line_plot(results: Results, keys: list[str], stem: str) -> Figure:
    """Return the first score against one of the swept keys. The others give lines and panels."""
    keys = _independent(results, keys)
    parameters, score = list(filter(is_parameter, keys)), results.scores("map")[0]
    if len(parameters) > 2:
        return _each_parameter(results, keys, parameters, stem)
    layout = _choose_layout(results, keys)
    styles = _styles(results, layout.lines)
    panels = [
        _panel(runs, describe(runs, layout.panels), layout.x, layout.lines, styles)
        for runs in results.group_by(*layout.panels)
    ]
    x_label = key_label(results, layout.x)
    x_label = x_label if is_parameter(layout.x) else lower_first(x_label)
    title = f"{results.label(score)} against {x_label}"
    return _figure(results, title, stem, panels, describe_fixed(results, keys))


def _each_parameter(results: Results, keys: list[str], parameters: list[str], stem: str) -> Figure:
    """Return a panel for each parameter, in which the others keep their best values."""
    others = [key for key in keys if key not in parameters]
    styles, panels = _styles(results, others), []
    best = max(results.group_by(*parameters), key=merit)
    for letter, x in zip(cycle(ascii_lowercase), parameters):
        held = [key for key in parameters if key != x]
        runs = next(
            one for one in results.group_by(*held) if describe(one, held) == describe(best, held)
        )
        panels.append(_panel(runs, f"({letter})", x, others, styles))
        panels[-1].chosen = value_of(best, x)
    title = f"{results.label(results.scores('map')[0])} against each parameter"
    figure = _figure(results, title, stem, panels, describe_fixed(results, keys))
    figure.notes.insert(
        0,
        "In each panel the other parameters keep their values of the best combination, which dotted"
        f" lines mark: {describe(best, parameters)}.",
    )
    return figure


def _styles(results: Results, keys: list[str]) -> dict[str, Style]:
    """Return the style of the line for each of these keys' values, by its label."""
    by_method, styles = method_styles(results.by_method(), results.styles), {}
    for index, runs in enumerate(results.group_by(*keys)):
        style = by_method[runs.spec.method.name] if keys == ["method"] else nth_style(index)
        styles[describe(runs, keys)] = style
    return styles


def _panel(runs: Results, title: str, x: str, keys: list[str], styles: dict[str, Style]) -> Panel:
    """Return the first score against `x`, with a line for each value of the keys."""
    score, lines = runs.scores("map")[0], []
    for group in runs.group_by(*keys):
        label = describe(group, keys)
        lines.append(
            Line(label, styles[label], group.spec.dataset.label, points_by(group, x, score))
        )
    return panel_of_settings(title, key_label(runs, x), runs.label(score), lines)


def trials_plot(results: Results, keys: list[str], stem: str) -> Figure:
    """Return a panel for each key of a search, with a point for each trial."""
    score, trials, panels = results.scores("map")[0], results.group_by(*keys), []
    for key in keys:
        xs = [value_of(trial, key) for trial in trials]
        lines = [
            Line("", nth_style(0), trial.spec.dataset.label, {x: trial.estimate(final(score))})
            for x, trial in zip(xs, trials, strict=True)
        ]
        panels.append(
            Panel(
                "",
                key_label(results, key),
                results.label(score),
                lines,
                evenly_spaced=not are_numbers(xs),
                logarithmic=are_numbers(xs) and 0 < 10 * min(xs) < max(xs),
            )
        )
    title = f"{results.label(score)} of each trial"
    return _figure(results, title, stem, panels, describe_fixed(results, keys, with_split=True))


def heat_map(results: Results, keys: list[str], stem: str) -> Figure | None:
    """Return a heat map if two of a method's parameters form a grid. Other keys give panels."""
    if not (panels := heat_maps(results, keys)):
        return None
    title = f"{panels[0].y_label} by {panels[0].x_label} and {panels[0].rows_label}"
    return _figure(results, title, stem, panels, describe_fixed(results, keys))


def _figure(results: Results, title: str, stem: str, panels: list[Panel], fixed: str) -> Figure:
    """Return a figure for a paper: what is `fixed` is in its caption, not in its picture."""
    explanation = [f"{results.describe_seeds().capitalize()}."]
    if results.seeds[1:] and not panels[0].is_heat_map:
        explanation.append("Bands or bars span one standard deviation on each side.")
    # Without its caption, the picture must still not pass for one on the real data.
    datasets = dict.fromkeys(spec.dataset for spec in results.specs)
    labels = [f"{one.title}." for one in datasets if one.kind in _NOT_THE_REAL_DATA]
    footer = " ".join([*labels, figure_footer(results)]).strip()
    notes = figure_notes(results, explanation)
    return Figure(f"{title}: {fixed}" if fixed else title, stem, panels, "", footer, notes)
