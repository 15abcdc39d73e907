"""Cells that name a method or hold a mean, and a table with the caption that its runs need."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from splh_bench.report.captions import (
    ABOUT_CONTROLS,
    NO_MEANING,
    collapse_word,
    method_note,
    table_notes,
)
from splh_bench.report.model.estimates import Metric, final
from splh_bench.report.model.significance import Decision, judge, pair_runs
from splh_bench.report.model.table import BETTER, WORSE, Cell, Table, number
from splh_bench.report.notes import Note, Scope
from splh_bench.report.results import Results
from splh_bench.report.text import with_and

_MARKS = {Decision.FOR: BETTER, Decision.AGAINST: WORSE}


def method_cell(runs: Results, text: str = "", footnote: str = "") -> Cell:
    """Return a cell with the method's label, or with `text`, and the method's note."""
    cell = Cell(text or runs.method_label, footnote=footnote, method_note=method_note(runs.spec))
    return replace(cell, warnings=tuple(_marks_of_some_datasets(runs)))


def _marks_of_some_datasets(runs: Results) -> Iterator[str]:
    """Yield a sentence for each mark, such as "extended", that the method's label lacks here."""
    marked: dict[str, set[str]] = {}
    for spec in runs.specs:
        for mark in spec.traits.marks:
            marked.setdefault(mark, set()).add(spec.dataset.label)
    for mark, datasets in marked.items():
        if datasets != {spec.dataset.label for spec in runs.specs}:
            yield f"{mark.capitalize()} on {with_and(sorted(datasets))}."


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
        reasons.append(Note(NO_MEANING, Scope.METHOD, runs.method_label))
    if runs.collapsed:
        word = collapse_word(runs)
        if not (problem and problem.status == "failed"):
            cell.text, cell.tone = word, "bad"
        reasons.append(f"{word.capitalize()}: {runs.describe_collapse()}.")
    cell.footnote = " ".join(reasons) if reasons[1:] else next(iter(reasons), "")
    cell.warnings = tuple(Note(text, Scope.METHOD, runs.method_label) for text in runs.cautions)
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


def in_table_order(runs: Results) -> tuple[dict[str, Results], list[int]]:
    """Return the methods with the focus last and references below, and the row of the first."""
    methods = runs.by_method()
    names = sorted(methods, key=lambda name: (methods[name].is_reference, name == runs.focus))
    starts = [row for row, name in enumerate(names) if row and methods[name].is_reference]
    return {name: methods[name] for name in names}, starts[:1]


def year_cell(runs: Results) -> Cell:
    """Return the year of a method's paper, or say that it has none."""
    if runs.spec.method.is_control:
        return Cell("control", footnote=Note(ABOUT_CONTROLS, Scope.METHOD, runs.method_label))
    return Cell(runs.year)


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
