"""One method, the focus, against the others: the tables and curves of a results section."""

from dataclasses import replace

import numpy as np
import pandas as pd

from splh_bench.report.captions import about_the_test
from splh_bench.report.figure import Figure
from splh_bench.report.helpers.cells import (
    cited_method_cell,
    dataset_table,
    in_table_order,
    method_cell,
    tested_cells,
    ungrouped,
)
from splh_bench.report.helpers.gists import best_score_on_each_dataset, best_three
from splh_bench.report.helpers.lines import (
    at_one_length,
    dataset_titles,
    stem_of_each_score,
)
from splh_bench.report.model.estimates import final
from splh_bench.report.model.table import Cell, Table, number
from splh_bench.report.notes import Note, Scope
from splh_bench.report.outputs.cost_figures import cost_over_stream
from splh_bench.report.outputs.curve_figures import (
    against_length,
    learning_curves,
    precision_recall,
    score_label,
)
from splh_bench.report.outputs.task_matrix_figure import task_matrices
from splh_bench.report.results import Results
from splh_bench.report.text import with_and
from splh_bench.views import qualified

_Columns = dict[tuple[str, str], dict[str, Cell]]
"""Each column's cells by method, under its group and name."""

_MOST_COLUMNS = 6  # of mean ± spread, on a page
_ABOUT_RANKS = Note(
    "The rank is the mean over the columns, where a collapsed method comes last.", Scope.REPORT
)


def main_tables(results: Results) -> list[Table]:
    """Return methods × lengths for one dataset, or methods × (dataset × length) for several."""
    tables = []
    for variant, runs in results.by_variant().items():
        scores = runs.scores("map")
        if len(runs.by_dataset()) > 1:
            first, *others = (_across_datasets(runs, score, variant) for score in scores)
        else:
            at_once = max(_MOST_COLUMNS // len(runs.by_bits()), 1)
            groups = [scores[start : start + at_once] for start in range(0, len(scores), at_once)]
            first, *others = (_on_one_dataset(runs, some, variant) for some in groups)
        tables += [first, *(replace(one, is_for_appendix=True, gist="") for one in others)]
    return tables


def _on_one_dataset(runs: Results, scores: list[str], variant: str) -> Table:
    columns: _Columns = {}
    for score in scores:
        columns |= _columns(runs, score, runs.label(score))
    table = _main_table(runs, scores, columns, variant)
    table.gist = _with_variant(best_three(runs, scores[0]), variant)
    return table


def _across_datasets(results: Results, score: str, variant: str) -> Table:
    columns: _Columns = {}
    for runs in results.by_dataset():
        heading = runs.spec.dataset.label
        if runs.label(score) != results.label(score):
            heading = f"{heading}, {runs.label(score)}"
        columns |= _columns(runs, score, heading)
    ranks = ("", "Mean rank")
    columns[ranks] = _mean_ranks(columns, results.higher_is_better(score))
    table = _main_table(results, [score], columns, variant)
    is_higher_better = results.higher_is_better(score)
    lowest_in = [i for i, key in enumerate(table.columns) if key == ranks or not is_higher_better]
    return replace(
        table,
        title=table.title.removesuffix(results.spec.dataset.title) + dataset_titles(results),
        notes=[*table.notes, _ABOUT_RANKS],
        stem=results.stem(results.suffix, variant, _stem_of([score], results)),
        csv_only={},
        gist=_with_variant(best_score_on_each_dataset(results, score), variant),
    ).rank_columns(lowest_in)


def _with_variant(gist: str, variant: str) -> str:
    return f"{variant.capitalize()}: {gist}" if variant and gist else gist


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


def _mean_ranks(columns: _Columns, higher_is_better: bool) -> dict[str, Cell]:
    """Return each method's mean rank, or a dash if a column lacks it. Ties share their ranks."""
    first = {name: cell for column in reversed(columns.values()) for name, cell in column.items()}
    rows = [[column.get(name, number(None)) for column in columns.values()] for name in first]
    cells = pd.DataFrame(rows)
    losses = cells.map(lambda cell: cell.value).astype(float) * (-1 if higher_is_better else 1)
    losses = losses.mask(cells.map(lambda cell: cell.tone == "bad"), np.inf)
    losses = losses.mask(cells.map(lambda cell: cell.is_reference))
    kinds = losses.groupby([cell.is_from_labels for cell in first.values()])
    ranks = kinds.rank().where(kinds.transform("count") > 1).mean(axis=1, skipna=False)
    return {
        name: replace(
            number(None if np.isnan(rank) else rank, ".1f"), is_from_labels=cell.is_from_labels
        )
        for (name, cell), rank in zip(first.items(), ranks, strict=True)
    }


def curves(results: Results) -> list[Figure]:
    """Return the figures of a results section that need every checkpoint."""
    scores = results.scores("map") if results.has_chosen_scores else results.scores("map")[:1]
    running = [score for score in scores if results.score(score).create().at_every_checkpoint]
    figures = learning_curves(replace(results, chosen_scores=running)) if running else []
    printed, figures = figures[:1], figures[1:]
    if len(results.by_bits()) > 1:
        figures += [
            against_length(results, final(score), score_label(score), qualified(stem, "length"))
            for score, stem in stem_of_each_score(replace(results, chosen_scores=scores)).items()
        ]
    figures += precision_recall(replace(results, curves=results.curves or ["pr_rank"]))
    figures += task_matrices(at_one_length(results))
    figures += cost_over_stream(results.without_references())
    return [*printed, *(replace(figure, is_for_appendix=True, gist="") for figure in figures)]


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
    table.gist = best_three(list(variants.values())[-1], score)
    return table.rank_columns([] if runs.higher_is_better(score) else range(len(columns)))


def _changed_parameters(runs: Results) -> str:
    """Return the parameters of a method's last variant that differ from those of its first."""
    variants = list(runs.by_variant().values())
    old, new = variants[0].spec.method.parameters, variants[-1].spec.method.parameters
    return ", ".join(f"{name}={value}" for name, value in new.items() if value != old[name])
