"""What a method's own parameters do: a figure of its sensitivity, and a table of ablations."""

from itertools import cycle
from string import ascii_lowercase
from typing import Any

from splh_bench.records.record import Record
from splh_bench.report.helpers.cells import dataset_table, mean_cell, method_cell
from splh_bench.report.helpers.lines import labelled_figure, stem_of_each_score
from splh_bench.report.model.figure import Figure, Line, Panel, suit_a_scale
from splh_bench.report.model.results import Results, final
from splh_bench.report.model.significance import judge, pair_runs
from splh_bench.report.model.table import Cell, Table
from splh_bench.report.style import nth_style, symbol
from splh_bench.views import qualified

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

    A variant is named after the parameter that it varies.
    """
    whose = " and ".join(runs.method_label for runs in results.by_method().values())
    lengths = ", ".join(map(str, results.by_bits()))
    figures = []
    for score, stem in stem_of_each_score(results).items():
        panels = [
            _panel(results, f"({letter})", parameter, score)
            for letter, parameter in zip(cycle(ascii_lowercase), results.by_variant())
        ]
        subject = f"{results.label(score)} of {whose} at {lengths} bits against each parameter"
        figures.append(labelled_figure(results, subject, qualified(results.suffix, stem), panels))
    return figures


def _panel(results: Results, title: str, parameter: str, score: str) -> Panel:
    varied, lines = results.by_variant()[parameter], []
    groups = varied.by(lambda spec: (spec.dataset, spec.method.name, spec.bits))
    for index, runs in enumerate(groups.values()):
        by_value = by_parameter(runs, parameter)
        points = {value: group.estimate(final(score)) for value, group in by_value.items()}
        label = _line_label(runs, results, score)
        lines.append(Line(label, nth_style(index), runs.spec.dataset.label, points))
    evenly_spaced = not suit_a_scale(list(lines[0].points))
    return Panel(title, symbol(parameter), results.label(score), lines, evenly_spaced)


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
    return [_ablation(runs) for runs in results.by_dataset()]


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
    findings = dict(zip(family, judge(list(family.values())), strict=True))
    rows = []
    for name, by_bits in groups.items():
        row = [method_cell(runs, name) if name == full else Cell(name)]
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
    subject = f"{runs.method_label} with each part changed"
    table = dataset_table(runs, subject, columns, rows, explanation=[_ABOUT_CHANGES])
    table.has_notes_in_caption = True
    return table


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
