"""Cells that name a method or hold a mean, and a table with the caption that its runs need."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from splh_bench.report.captions import (
    ABOUT_CONTROLS,
    BETTER,
    NO_MEANING,
    WORSE,
    as_general,
    collapse_word,
    table_notes,
)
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
    cell.is_reference = runs.is_reference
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
    elif runs.is_reference and not estimate:
        reasons.append(NO_MEANING)
    if runs.collapsed:
        word = collapse_word(runs)
        if not (problem and problem.status == "failed"):
            cell.text, cell.tone = word, "bad"
        reasons.append(f"{word.capitalize()}: {runs.describe_collapse()}.")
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
    """Return a sentence that names the three methods with the best mean over all lengths.

    Codes from labels get a sentence of their own.
    """
    sentences = []
    by_kind = runs.without_references().by(lambda spec: spec.traits.stores_labels)
    for stores_labels, of_kind in by_kind.items():
        means = {}
        for group in of_kind.by_method().values():
            estimates = [one.estimate(final(score)) for one in group.by_bits().values()]
            if all(estimates):
                means[group.method_label] = fmean(one.mean for one in estimates if one)
        best = sorted(means, key=means.__getitem__, reverse=runs.higher_is_better(score))[:3]
        if listed := ", ".join(f"{label} {means[label]:.3f}" for label in best):
            kind = " with codes from features" if len(by_kind) > 1 and not stores_labels else ""
            sentences.append(
                f"Mean {runs.label(score)} on {runs.spec.dataset.title}{kind}: {listed}."
            )
    return " ".join(sentences)


def in_table_order(runs: Results) -> tuple[dict[str, Results], list[int]]:
    """Return the methods with the focus last and references below, and the row of the first."""
    methods = runs.by_method()
    names = sorted(methods, key=lambda name: (methods[name].is_reference, name == runs.focus))
    starts = [row for row, name in enumerate(names) if row and methods[name].is_reference]
    return {name: methods[name] for name in names}, starts[:1]


def year_cell(runs: Results) -> Cell:
    """Return the year of a method's paper, or say that it has none."""
    return (
        Cell("control", footnote=ABOUT_CONTROLS) if runs.spec.method.is_control else Cell(runs.year)
    )


def tested_cells(column: Results, score: str) -> dict[str, Cell]:
    """Return each method's cell, marked if it differs from the focus method's.

    A column is one family of tests, so that it has the same marks in whatever table it stands.
    """
    methods, family = column.by_method(), {}
    cells = {name: mean_cell(runs, final(score), spread=True) for name, runs in methods.items()}
    focus = methods.pop(str(column.focus), None)
    for name, runs in methods.items():
        is_alike = focus and runs.spec.traits.stores_labels == focus.spec.traits.stores_labels
        if is_alike and not runs.is_reference:
            pairs = pair_runs(focus, runs, final(score))
            family[name] = pairs.difference(below=not column.higher_is_better(score))
    for name, finding in zip(family, judge(list(family.values())), strict=True):
        cells[name].mark, cells[name].is_tested = _MARKS.get(finding.decision, ""), True
    return cells
