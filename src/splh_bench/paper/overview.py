"""What the report opens on: our scores and the paper's, in one picture and in its tables' shape."""

from dataclasses import replace

from splh_bench.paper import numbers
from splh_bench.paper.tables import distance_from_the_paper
from splh_bench.report.figure import Figure
from splh_bench.report.helpers.cells import dataset_table, mean_cell, method_cell
from splh_bench.report.model.estimates import Estimate, final
from splh_bench.report.model.panel import Line, Panel
from splh_bench.report.model.table import Cell, Table
from splh_bench.report.outputs.curve_figures import against_length, score_label
from splh_bench.report.outputs.score_tables import USUAL_SCORES
from splh_bench.report.results import Results

_IN_THE_PICTURE = (numbers.SPLH, "hcoh", "mihash")
_TABLE_NUMBERS = {"cifar10": "IV", "places205": "V", "mnist": "VI"}


def overview(results: Results) -> list[Table | Figure]:
    """Return the picture and the tables. Without any of the paper's data, only a picture."""
    comparable = [runs for runs in results.by_dataset() if numbers.is_comparable(runs)]
    if not comparable:
        score = results.scores("map")[0]
        return [against_length(results, final(score), score_label(score))]
    shown = replace(results, outcomes=[one for runs in comparable for one in runs.outcomes])
    tables = [_table(runs, score) for score in USUAL_SCORES for runs in comparable]
    return [*_picture(replace(shown, missing=[])), *tables]


def _picture(results: Results) -> list[Figure]:
    chosen = results.where(lambda outcome: outcome.request.spec.method.name in _IN_THE_PICTURE)
    if not chosen.outcomes:
        return []
    figure = against_length(chosen, final("map"), score_label("map"))
    for panel, runs in zip(figure.panels, chosen.by_dataset(), strict=True):
        _add_the_papers_lines(panel, runs)
    figure.notes.insert(0, "Solid lines are ours, and dashed lines the paper's.")
    return [replace(figure, gist="")]  # the tables say how far we are from the paper


def _add_the_papers_lines(panel: Panel, runs: Results) -> None:
    lines = []
    for name, ours in zip(runs.by_method(), panel.lines, strict=True):
        values = {
            bits: numbers.value(runs.spec.dataset.numbers_of, name, bits, "map")
            for bits in ours.points
        }
        points = {bits: Estimate({(0, 0): v}) if v else None for bits, v in values.items()}
        style = replace(ours.style, is_variant=True)
        lines += [ours, Line(f"{ours.label}, in the paper", style, ours.dataset, points)]
    panel.lines = lines


def _table(runs: Results, score: str) -> Table:
    dataset, lengths, rows = runs.spec.dataset.numbers_of, list(runs.by_bits()), []
    for name, group in runs.by_method().items():
        row = [method_cell(group, footnote=numbers.FOOTNOTES.get(name, ""))]
        for bits in lengths:
            theirs = numbers.value(dataset, name, bits, score)
            row.append(_beside(mean_cell(group.by_bits().get(bits), final(score)), theirs))
        rows.append(row)
    columns = [("", "Method"), *(("", f"{bits} bits") for bits in lengths)]
    table = dataset_table(runs, "", columns, rows, score)
    table.title = (
        f"Table {_TABLE_NUMBERS[dataset]}, {runs.label(score)} on {runs.spec.dataset.title}: ours,"
        " and in brackets the paper's"
    )
    table.is_detail = score != "map"
    table.gist = "" if table.is_detail else distance_from_the_paper(runs)
    return table


def _beside(ours: Cell, theirs: float | None) -> Cell:
    return replace(ours, text=f"{ours.text} ({'–' if theirs is None else f'{theirs:.3f}'})")
