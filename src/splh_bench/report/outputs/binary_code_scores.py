"""Tables and figures of codes that were scored without a run."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from splh_bench.files import file_stem
from splh_bench.records.record import PRECISION_KS
from splh_bench.report.figure import Figure
from splh_bench.report.model.estimates import Estimate
from splh_bench.report.model.panel import Line, Panel
from splh_bench.report.model.table import Cell, Table, count, number
from splh_bench.report.style import nth_style
from splh_bench.specs import PluginSpec


@dataclass
class Scored:
    """One file of codes, with its scores."""

    name: str
    n_queries: int
    n_items: int
    bits: int
    values: dict[str, Any]
    notes: list[str]
    cautions: list[str]
    ground_truth: str
    """Equal for files that have the same queries and database, which alone can be ranked."""


@dataclass(frozen=True)
class ConventionScores:
    """One file's scores at one top K, under one rule for ties."""

    top_k: int | None
    ties: str
    map_dropping: float
    """Queries without a hit are left out."""
    map_zeroing: float
    """Queries without a hit count as 0."""
    precision_h2: float
    empty_h2: float
    precision_at_1: float
    map_trec: float


def _stem(scored: list[Scored], *more: str) -> str:
    return file_stem("score", *(Path(one.name).stem for one in scored), *more)


def conventions(one: Scored, by_convention: list[ConventionScores]) -> Table:
    """Return one file's scores, with a row for each top K and rule for ties."""
    headings = {
        "map_dropping": ("mAP", "no_hit=drop"),
        "map_zeroing": ("mAP", "no_hit=zero"),
        "precision_h2": ("", "Precision@H2"),
        "empty_h2": ("", "empty balls"),
        "precision_at_1": ("", "Precision@1"),
        "map_trec": ("", "TREC mAP"),
    }
    rows = [
        [
            Cell(f"{scores.top_k:,}" if scores.top_k else "all"),
            Cell(scores.ties),
            *(number(getattr(scores, name), ".4f") for name in headings),
        ]
        for scores in by_convention
    ]
    columns = [("", "top K"), ("", "ties"), *headings.values()]
    note = (
        "ties=stable ranks equally distant items in the file's order; ties=average takes the"
        " expectation over all orders. no_hit=drop leaves out queries with no relevant item in"
        " the top K; no_hit=zero counts them as 0."
    )
    title = f"{one.name}: {one.n_queries:,} queries, {one.n_items:,} items, {one.bits} bits"
    about_trec = "TREC mAP divides each AP by all relevant items, found or not."
    notes = [note, about_trec, *(f"Warning: {text}" for text in one.cautions)]
    return Table(title, columns, rows, notes, _stem([one], "conventions"))


def comparison(
    scored: list[Scored], specs: list[PluginSpec], top_k: int | None, ties: str, no_hit: str
) -> Table:
    """Return a table with a row for each file of codes, and a column for each score."""
    specs = [spec for spec in specs if not spec.create().is_curve]
    rows = [
        [
            Cell(one.name, footnote=" ".join([*one.notes, *one.cautions])),
            *(count(size) for size in (one.bits, one.n_queries, one.n_items)),
            *(number(one.values[spec.name], ".4f") for spec in specs),
        ]
        for one in scored
    ]
    labels = [
        f"{s.label}@{top_k:,}"
        if top_k and s.create().follows_top_k and "@" not in s.label
        else s.label
        for s in specs
    ]
    columns = [("", name) for name in ("Codes", "Bits", "Queries", "Items", *labels)]
    table = Table(f"Scores with ties={ties}, no_hit={no_hit}", columns, rows, stem=_stem(scored))
    if len({one.ground_truth for one in scored}) == 1:
        table.rank_columns([4 + i for i, s in enumerate(specs) if not s.create().higher_is_better])
    else:
        table.notes.append("Warning: their queries or databases differ, so they are not ranked.")
    return table


def code_figures(scored: list[Scored], specs: list[PluginSpec]) -> list[Figure]:
    """Return Precision@K against K, and each chosen curve, with a line for each file."""

    def figure(title: str, name: str, axes: tuple[str, str], points: list[Any]) -> Figure:
        lines = [
            Line(one.name, nth_style(i), one.name, {x: Estimate({(0, 0): y}) for x, y in some})
            for i, (one, some) in enumerate(zip(scored, points, strict=True))
        ]
        return Figure(title, _stem(scored, name), [Panel("", *axes, lines)])

    at_k = [zip(PRECISION_KS, one.values["precision_at_k"], strict=False) for one in scored]
    figures = [figure("Precision@K against K", "precision_at_k", ("K", "Precision@K"), at_k)]
    for spec in (spec for spec in specs if spec.create().is_curve):
        curves = [_first_at_each_recall(one.values[spec.name]) for one in scored]
        figures.append(figure(spec.label.capitalize(), spec.name, ("Recall", "Precision"), curves))
    return figures


def _first_at_each_recall(curve: list[list[float]]) -> list[tuple[float, float]]:
    return sorted({round(recall, 6): precision for _, recall, precision in curve[::-1]}.items())
