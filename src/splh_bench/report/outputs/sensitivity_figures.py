"""What a method's own parameters do: figures of sensitivity and convergence, and ablations."""

from dataclasses import replace
from functools import partial
from itertools import cycle
from string import ascii_lowercase
from typing import Any

from splh_bench.records.record import Record
from splh_bench.report.captions import BANDS
from splh_bench.report.figure import Figure
from splh_bench.report.helpers.cells import dataset_table, mean_cell, method_cell
from splh_bench.report.helpers.gists import spread_of_lines
from splh_bench.report.helpers.heat_maps import heat_maps
from splh_bench.report.helpers.lines import labelled_figure, stem_of_each_score
from splh_bench.report.helpers.swept_keys import swept_keys
from splh_bench.report.model.estimates import final
from splh_bench.report.model.panel import Line, Panel, panel_of_settings
from splh_bench.report.model.significance import judge, pair_runs
from splh_bench.report.model.table import Cell, Table
from splh_bench.report.results import Results
from splh_bench.report.style import Style, nth_style
from splh_bench.report.text import distinct, with_and
from splh_bench.views import qualified

_UNNAMED = Style("#444444", "", dashes="-.")
_FEWEST_SEEDS = 3  # with two, an interval is wider than the range of a score
_ABOUT_CHANGES = "A change is paired by seed. Its 95% interval is widened by Holm's correction."
_NO_EFFECT = (
    "The change had no effect on the codes' scores: they equal the full method's in every run, so"
    " nothing is tested."
)


def by_parameter(runs: Results, name: str) -> dict[Any, Results]:
    """Group the runs by the value of one of their method's parameters."""
    return runs.by(lambda spec: spec.method.parameters[name])


def sensitivity(results: Results) -> list[Figure]:
    """Return a figure for each score, with a panel for each variant and a line for each dataset.

    A variant is named after the parameter that it varies. An unnamed one has the values in use.
    """
    whose = " and ".join(one.method_label for one in results.by_method().values())
    lengths, variants = ", ".join(map(str, results.by_bits())), results.by_variant()
    in_use, where = variants.pop("", None), ""
    explanation: list[str] = [BANDS]
    if len(results.by_dataset()) > 1:
        in_use = None
    elif in_use:
        explanation.append("A dotted line marks the value in use.")
        where = f" on {results.spec.dataset.title}"
    figures = []
    for score, stem in stem_of_each_score(results).items():
        panels = [
            _panel(results, f"({letter})", parameter, score)
            for letter, parameter in zip(cycle(ascii_lowercase), variants)
        ]
        for panel, parameter in zip(panels, variants if in_use else (), strict=False):
            panel.chosen = in_use and in_use.spec.method.parameters[parameter]
        subject = (
            f"{results.label(score)} of {whose} at {lengths} bits against each parameter{where}"
        )
        stem = qualified(results.suffix, stem)
        figures.append(labelled_figure(results, subject, stem, panels, explanation=explanation))
        figures[-1].gist = _largest_effects(panels)
    return figures


def sensitivity_by_dataset(results: Results) -> list[Figure]:
    """Return those figures for each dataset apart. A paper prints the first."""
    figures = [
        figure
        for runs in results.by_dataset()
        for figure in sensitivity(replace(runs, suffix=runs.spec.dataset.name))
    ]
    return [*figures[:1], *(replace(one, is_for_appendix=True, gist="") for one in figures[1:])]


def _largest_effects(panels: list[Panel]) -> str:
    """Return by how much each parameter moves the score, with the largest effect first."""
    effects = [
        f"{spread_of_lines(panel):.3f} with {panel.x_label}"
        for panel in sorted(panels, key=spread_of_lines, reverse=True)
    ]
    return (
        f"Over the values that were tried, {panels[0].y_label} moves by up to {with_and(effects)}."
    )


def _panel(results: Results, title: str, parameter: str, score: str) -> Panel:
    varied, lines = results.by_variant()[parameter], []
    groups = varied.by(lambda spec: (spec.dataset, spec.method.name, spec.bits))
    for index, runs in enumerate(groups.values()):
        by_value = by_parameter(runs, parameter)
        points = {value: group.estimate(final(score)) for value, group in by_value.items()}
        label = _line_label(runs, results, score)
        lines.append(Line(label, nth_style(index), runs.spec.dataset.label, points))
    return panel_of_settings(title, varied.symbol(parameter), results.label(score), lines)


def two_parameters(results: Results) -> list[Figure]:
    """Return a heat map of the two parameters that vary, with a panel for each dataset."""
    keys, score = swept_keys(results), results.scores("map")[0]
    if not (panels := heat_maps(results, keys)):
        return []
    names = f"{panels[0].x_label} and {panels[0].rows_label}"
    lengths = ", ".join(map(str, results.by_bits()))
    subject = f"{results.label(score)} of {results.method_label} at {lengths} bits against {names}"
    explanation = [f"Values are {results.describe_seeds()}."]
    return [labelled_figure(results, subject, results.suffix, panels, explanation=explanation)]


def convergence(results: Results) -> list[Figure]:
    """Return a figure for each method and dataset, with a panel for each value that it reports."""
    figures = []
    reporting = results.where(lambda o: o.record and o.record.checkpoints[-1].get("convergence"))
    for runs in reporting.by(lambda spec: (spec.dataset, spec.method.name, spec.bits)).values():
        spec, panels = runs.spec, []
        reports = runs.records[0].checkpoints[-1]["convergence"]
        # One legend serves all panels, so a line without a name must look like none in it.
        names = distinct(line for reported in reports.values() for line in reported)
        styles = {line: nth_style(i) for i, line in enumerate(names)} | {"": _UNNAMED}
        for name, reported in reports.items():
            lines = [
                Line(
                    line,
                    styles[line],
                    spec.dataset.label,
                    runs.points(partial(_reported, name, line)),
                )
                for line in reported
            ]
            panels.append(Panel("", "Samples seen", name.replace("_", " ").capitalize(), lines))
        subject = f"{runs.method_label} as it learns at {spec.bits} bits on {spec.dataset.title}"
        stem = qualified(spec.dataset.name, spec.method.name, str(spec.bits))
        figures.append(labelled_figure(runs, subject, stem, panels))
    return figures


def _reported(name: str, line: str, record: Record) -> list[Any]:
    return record.checkpoints[-1]["convergence"].get(name, {}).get(line, [])


def _line_label(runs: Results, results: Results, score: str) -> str:
    """Return the dataset's label, and whatever else sets these runs apart from all results."""
    parts = [runs.spec.dataset.label]
    if runs.label(score) != results.label(score):
        parts.append(runs.label(score))
    if len(results.by_method()) > 1:
        parts.append(runs.method_label)
    if len(results.by_bits()) > 1:
        parts.append(f"{runs.spec.bits} bits")
    return ", ".join(parts)


def ablation(results: Results) -> list[Table]:
    """Return a table for each dataset, with each variant tested against the first."""
    first, *others = map(_ablation, results.by_dataset())
    return [first, *(replace(table, is_for_appendix=True) for table in others)]


def _ablation(runs: Results) -> Table:
    keys = [(score, bits) for score in runs.scores("map") for bits in runs.by_bits()]
    groups = {name: group.by_bits() for name, group in runs.by_variant().items()}
    full, *ablated = groups
    family = {
        (name, score, bits): pair_runs(
            groups[name][bits], groups[full][bits], final(score)
        ).difference()
        for name in ablated
        for score, bits in keys
        if not _have_equal_scores(groups[name][bits], groups[full][bits])
    }
    findings = dict(zip(family, judge(list(family.values()), _FEWEST_SEEDS), strict=True))
    rows = []
    for name, by_bits in groups.items():
        row = [method_cell(runs) if name == full else Cell(_with_symbol(runs, name))]
        for score, bits in keys:
            if name == full:
                change = Cell("")
            elif (name, score, bits) in findings:
                change = Cell(findings[name, score, bits].effect())
            else:
                change = Cell("no effect", footnote=_NO_EFFECT)
            row += [mean_cell(by_bits[bits], final(score), spread=True), change]
        rows.append(row)
    columns = [("", "Variant")]
    for score, bits in keys:
        heading = f"{runs.label(score)}, {bits} bits"
        columns += [(heading, "mean"), (heading, "change")]
    explanation = _ABOUT_CHANGES
    if len(runs.seeds) < _FEWEST_SEEDS:
        explanation = f"A change is not tested: that needs {_FEWEST_SEEDS} seeds or more."
    subject = f"{runs.method_label} with each part changed"
    table = dataset_table(runs, subject, columns, rows, explanation=[explanation])
    table.has_notes_in_caption, table.gist = True, _costliest_change(runs, groups)
    return table


def _costliest_change(runs: Results, groups: dict[str, dict[int, Results]]) -> str:
    score, bits, (full, *ablated) = runs.scores("map")[0], runs.spec.bits, groups
    changes = {
        name: pair_runs(groups[name][bits], groups[full][bits], final(score)).difference().effects
        for name in ablated
    }
    means = {name: effects.mean() for name, effects in changes.items() if effects.size}
    if not means:
        return ""
    name = max(means, key=lambda name: abs(means[name]))
    return (
        f"On {runs.spec.dataset.title}, “{_with_symbol(runs, name)}” moves {runs.label(score)}"
        f" most, by {means[name]:+z.3f}."
    )


def _with_symbol(runs: Results, name: str) -> str:
    """Return a name such as "alpha = 0" with the parameter's symbol."""
    parameter, equals, value = name.partition(" = ")
    is_known = parameter in runs.spec.method.parameters
    return runs.symbol(parameter) + equals + value if is_known else name


def _have_equal_scores(first: Results, second: Results) -> bool:
    """Return whether every score is the same in both groups, for each seed and fold of both."""
    if first.collapsed or second.collapsed:
        return False
    pairs = [
        (one, other)
        for one in first.records
        for other in second.records
        if (one.spec.seed, one.spec.protocol.fold) == (other.spec.seed, other.spec.protocol.fold)
    ]
    return bool(pairs) and all(_end_alike(one, other) for one, other in pairs)


def _end_alike(first: Record, second: Record) -> bool:
    """Return whether two runs' last checkpoints agree in all but their times."""
    ours, theirs = first.checkpoints[-1], second.checkpoints[-1]
    shared = [name for name in ours if name in theirs and not name.endswith("_seconds")]
    return all(ours[name] == theirs[name] for name in shared)
