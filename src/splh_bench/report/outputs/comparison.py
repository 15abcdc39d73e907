"""One method, the focus, against the others: the tables and curves of a results section."""

from dataclasses import replace

import numpy as np
import pandas as pd

from splh_bench.report.captions import about_the_test, as_general
from splh_bench.report.helpers.cells import (
    best_three,
    cited_method_cell,
    dataset_table,
    in_table_order,
    method_cell,
    tested_cells,
    ungrouped,
)
from splh_bench.report.helpers.lines import (
    at_one_length,
    dataset_titles,
    stem_of_each_score,
)
from splh_bench.report.model.figure import Figure
from splh_bench.report.model.results import Results, final
from splh_bench.report.model.table import Cell, Table, number
from splh_bench.report.outputs.cost_figures import cost_over_stream
from splh_bench.report.outputs.curve_figures import (
    against_length,
    learning_curves,
    precision_recall,
    score_label,
)
from splh_bench.report.outputs.task_matrix_figure import task_matrices
from splh_bench.report.text import with_and
from splh_bench.views import qualified

_Columns = dict[tuple[str, str], dict[str, Cell]]
"""Each column's cells by method, under its group and name."""

_MOST_COLUMNS = 6  # of mean ± spread, on a page
_ABOUT_RANKS = "The rank is the mean over the columns, where a collapsed method comes last."


def main_tables(results: Results) -> list[Table]:
    """Return methods × lengths for one dataset, or methods × (dataset × length) for several."""
    tables = []
    for variant, runs in results.by_variant().items():
        scores = runs.scores("map")
        if len(runs.by_dataset()) > 1:
            tables += [_across_datasets(runs, score, variant) for score in scores]
            continue
        at_once = max(_MOST_COLUMNS // len(runs.by_bits()), 1)
        for start in range(0, len(scores), at_once):
            tables.append(_on_one_dataset(runs, scores[start : start + at_once], variant))
    return tables


def _on_one_dataset(runs: Results, scores: list[str], variant: str) -> Table:
    columns: _Columns = {}
    for score in scores:
        columns |= _columns(runs, score, runs.label(score))
    table = _main_table(runs, scores, columns, variant)
    table.gist = _gist(runs, scores[0], variant)
    return table


def _across_datasets(results: Results, score: str, variant: str) -> Table:
    columns: _Columns = {}
    for runs in results.by_dataset():
        heading = runs.spec.dataset.label
        if runs.label(score) != results.label(score):
            heading = f"{heading}, {runs.label(score)}"
        columns |= _columns(runs, score, heading)
    table = _main_table(results, [score], columns, variant)
    ranks = _mean_ranks([row[2:] for row in table.rows], results.higher_is_better(score))
    table.columns.append(("", "Mean rank"))
    for row, rank in zip(table.rows, ranks, strict=True):
        row.append(replace(number(rank, ".1f"), is_from_labels=row[2].is_from_labels))
    table.notes += as_general(results, [_ABOUT_RANKS])
    table.title = table.title.removesuffix(results.spec.dataset.title) + dataset_titles(results)
    table.stem = results.stem(results.suffix, variant, _stem_of([score], results))
    table.csv_only = {}
    table.gist = _gist(results, score, variant)
    lowest_in = range(len(table.columns))
    return table.rank_columns(lowest_in[-1:] if results.higher_is_better(score) else lowest_in)


def _gist(results: Results, score: str, variant: str) -> str:
    sentences = [best_three(runs, score) for runs in results.by_dataset()]
    return " ".join([f"{variant.capitalize()}.", *sentences] if variant else sentences)


def _columns(runs: Results, score: str, group: str) -> _Columns:
    """Return a column for each length on one dataset, as its cells by method."""
    return {
        (group, f"{bits} bits"): tested_cells(one, score) for bits, one in runs.by_bits().items()
    }


def _main_table(runs: Results, scores: list[str], columns: _Columns, variant: str) -> Table:
    methods, block_starts = in_table_order(runs)
    rows = [
        [
            cited_method_cell(of_method),
            _tuned_cell(of_method),
            *(cells.get(name, number(None)) for cells in columns.values()),
        ]
        for name, of_method in methods.items()
    ]
    labels = " and ".join(map(runs.label, scores))
    subject = ", ".join(filter(None, [labels, variant, "mean ± standard deviation,"]))
    table = dataset_table(
        runs,
        subject,
        [*ungrouped("Method", "Tuned"), *columns],
        rows,
        qualified(variant, _stem_of(scores, runs)),
        explanation=about_the_test(runs),
    )
    table.has_notes_in_caption, table.block_starts = True, block_starts
    lower = [runs.label(score) for score in scores if not runs.higher_is_better(score)]
    return table.rank_columns([i for i, (group, _) in enumerate(table.columns) if group in lower])


def _tuned_cell(runs: Results) -> Cell:
    possible = runs.where(lambda outcome: not outcome.request.spec.traits.obstacle)
    trials = {one.spec.dataset.label: one.spec.method.trials for one in possible.by_dataset()}
    if not (counts := sorted(set(trials.values()) - {0})):
        return Cell("no")
    text = f"{' to '.join(map(str, dict.fromkeys([counts[0], counts[-1]])))} trials"
    untuned = [label for label, count in trials.items() if not count]
    return Cell(text, footnote=f"Not tuned on {with_and(untuned)}." if untuned else "")


def _stem_of(scores: list[str], runs: Results) -> str:
    return "" if scores[0] == runs.scores("map")[0] else scores[0]


def _mean_ranks(rows: list[list[Cell]], higher_is_better: bool) -> list[float | None]:
    """Return each row's mean rank, or None if a column lacks it. Ties share their ranks."""
    cells = pd.DataFrame(rows)
    losses = cells.map(lambda cell: cell.value).astype(float) * (-1 if higher_is_better else 1)
    losses = losses.mask(cells.map(lambda cell: cell.tone == "bad"), np.inf)
    losses = losses.mask(cells.map(lambda cell: cell.is_reference))
    kinds = losses.groupby([row[0].is_from_labels for row in rows])
    ranks = kinds.rank().where(kinds.transform("count") > 1).mean(axis=1, skipna=False)
    return [None if np.isnan(rank) else rank for rank in ranks]


def curves(results: Results) -> list[Figure]:
    """Return the figures of a results section that need every checkpoint."""
    scores = results.scores("map") if results.has_chosen_scores else results.scores("map")[:1]
    running = [score for score in scores if results.score(score).create().at_every_checkpoint]
    figures = learning_curves(replace(results, chosen_scores=running)) if running else []
    if len(results.by_bits()) > 1:
        figures += [
            against_length(results, final(score), score_label(score), qualified(stem, "length"))
            for score, stem in stem_of_each_score(replace(results, chosen_scores=scores)).items()
        ]
    figures += precision_recall(replace(results, curves=results.curves or ["pr_rank"]))
    if results.is_standalone:  # any other experiment gets its matrices in any case
        figures += task_matrices(at_one_length(results))
    return figures + cost_over_stream(results.without_references())


def before_and_after(results: Results) -> list[Table]:
    """Return methods × variants for each dataset and length, tested against the focus method."""
    return [
        _before_and_after(group)
        for runs in results.by_dataset()
        for group in runs.by_bits().values()
    ]


def _before_and_after(runs: Results) -> Table:
    score, bits, variants = runs.scores("map")[0], runs.spec.bits, runs.by_variant()
    columns_of_cells = [tested_cells(of_variant, score) for of_variant in variants.values()]
    rows = [
        [
            method_cell(of_method),
            *(cells[name] for cells in columns_of_cells),
            Cell(_changed_parameters(of_method)),
        ]
        for name, of_method in runs.by_method().items()
    ]
    label = runs.label(score)
    columns = [("", "Method"), *((label, variant) for variant in variants), ("", "Changed")]
    table = dataset_table(
        runs,
        f"{label} at {bits} bits",
        columns,
        rows,
        str(bits),
        explanation=about_the_test(runs),
    )
    return table.rank_columns([] if runs.higher_is_better(score) else range(len(columns)))


def _changed_parameters(runs: Results) -> str:
    """Return the parameters of a method's last variant that differ from those of its first."""
    variants = list(runs.by_variant().values())
    old, new = variants[0].spec.method.parameters, variants[-1].spec.method.parameters
    return ", ".join(f"{name}={value}" for name, value in new.items() if value != old[name])
