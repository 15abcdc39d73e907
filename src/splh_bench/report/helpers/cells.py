"""Cells that name a method or hold a mean, and a table with the caption that its runs need."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from splh_bench.report.captions import BETTER, WORSE, as_general, table_notes
from splh_bench.report.model.results import Metric, Results, final
from splh_bench.report.model.significance import Decision, judge, pair_runs
from splh_bench.report.model.table import Cell, Table, number

_MARKS = {Decision.FOR: BETTER, Decision.AGAINST: WORSE}


def method_cell(runs: Results, text: str = "", footnote: str = "") -> Cell:
    """Return a cell with the method's label, or with `text`, and the method's note."""
    (note,) = as_general(runs, [runs.spec.method.note])
    return Cell(text or runs.method_label, footnote=footnote, method_note=note)


def cited_method_cell(runs: Results) -> Cell:
    return replace(method_cell(runs), cite=runs.spec.method.cite)


def mean_cell(
    runs: Results | None, metric: Metric, style: str = "z.3f", spread: bool = False
) -> Cell:
    """Return a cell with the mean of the runs, or with the reason why there is none.

    `spread` adds the standard deviation.
    """
    if runs is None:
        return number(None)
    estimate, problem = runs.estimate(metric), runs.problem
    cell = number(estimate.mean if estimate else None, style)
    cell.has_spread, cell.is_from_labels = spread, runs.spec.traits.stores_labels
    if estimate and spread and estimate.std is not None:
        cell.text, cell.std = f"{cell.text} ± {estimate.std:{style}}", estimate.std
    reasons = []
    if problem and estimate:
        share = f"{len(estimate.values)} of {len(runs.outcomes)} runs"
        reasons.append(f"From {share}; for the rest, {problem.reason}.")
    elif problem and problem.status == "impossible":
        reasons.append(f"{problem.reason}.")
    elif problem:
        cell.text, cell.tone = problem.status, "bad" if problem.status == "failed" else "faint"
        reasons.append(f"{problem.status.capitalize()}: {problem.reason}.")
    if runs.collapsed:
        if not (problem and problem.status == "failed"):
            cell.text, cell.tone = "collapsed", "bad"
        reasons.append(f"Collapsed: {runs.describe_collapse()}.")
    cell.footnote = " ".join([*reasons, *runs.cautions])
    return cell


def dataset_table(
    runs: Results,
    subject: str,
    columns: list[tuple[str, str]],
    rows: list[list[Cell]],
    stem: str = "",
    *,
    explanation: Sequence[str] = (),
    protocol_of: Results | None = None,
) -> Table:
    """Return a table about one dataset, whose notes state the data and the protocol.

    `explanation` tells how to read the table, and follows the protocol. `protocol_of` gives the
    runs whose protocol is stated, if not all.
    """
    dataset = runs.spec.dataset
    return Table(
        title=f"{runs.title}: {subject} on {dataset.title}",
        columns=columns,
        rows=rows,
        notes=table_notes(runs, rows, explanation, protocol_of or runs),
        stem=runs.stem(dataset.name, stem),
        csv_only={"dataset": dataset.label},
    )


def ungrouped(*names: str) -> list[tuple[str, str]]:
    """Return columns that belong to no group."""
    return [("", name) for name in names]


def best_three(runs: Results, score: str) -> str:
    """Return a sentence that names the three methods with the best mean over all lengths."""
    means = {}
    for group in runs.by_method().values():
        estimates = [of_length.estimate(final(score)) for of_length in group.by_bits().values()]
        if all(estimates) and not group.spec.traits.stores_labels:
            means[group.method_label] = fmean(estimate.mean for estimate in estimates if estimate)
    if not means:
        return ""
    best = sorted(means, key=means.__getitem__, reverse=runs.higher_is_better(score))[:3]
    listed = ", ".join(f"{label} {means[label]:.3f}" for label in best)
    return f"Mean {runs.label(score)} on {runs.spec.dataset.title}: {listed}."


def tested_cells(column: Results, score: str) -> dict[str, Cell]:
    """Return each method's cell, marked if it differs from the focus method's.

    A column is one family of tests, so that it has the same marks in whatever table it stands.
    """
    methods, family = column.by_method(), {}
    cells = {name: mean_cell(runs, final(score), spread=True) for name, runs in methods.items()}
    focus = methods.pop(str(column.focus), None)
    for name, runs in methods.items():
        if focus and runs.spec.traits.stores_labels == focus.spec.traits.stores_labels:
            pairs = pair_runs(focus, runs, final(score))
            family[name] = pairs.difference(below=not column.higher_is_better(score))
    for name, finding in zip(family, judge(list(family.values())), strict=True):
        cells[name].mark, cells[name].is_tested = _MARKS.get(finding.decision, ""), True
    return cells
