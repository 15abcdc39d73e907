"""Tables of scores: methods by code length, and methods by variant."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from splh_bench.report.captions import table_notes
from splh_bench.report.helpers.cells import (
    dataset_table,
    in_table_order,
    mean_cell,
    method_cell,
    ungrouped,
)
from splh_bench.report.helpers.gists import best_three, in_order
from splh_bench.report.model.estimates import final
from splh_bench.report.model.table import Cell, Table, count, number
from splh_bench.report.results import Results
from splh_bench.report.text import distinct

USUAL_SCORES = ("map", "precision_h2")
_ABOUT_BOLD = "Only the rows that store no features are ranked."


def score_tables(results: Results) -> list[Table]:
    """Return a `score_table` for each dataset."""
    return [score_table(runs) for runs in results.by_dataset()]


def score_table(runs: Results, footnotes: Mapping[str, str] | None = None) -> Table:
    """Return methods or variants × each score at each length, for one dataset.

    `footnotes` holds a footnote for some of the methods, by name.
    """
    lengths, scores = list(runs.by_bits()), runs.scores(*USUAL_SCORES)
    keys = [(score, bits) for score in scores for bits in lengths]
    rows = []
    for variant, of_variant in runs.by_variant().items():
        by_method = of_variant.by_method()
        for name, of_method in by_method.items():
            label = variant or of_method.method_label
            if variant and len(by_method) > 1:
                label = f"{variant}, {of_method.method_label}"
            by_bits = of_method.by_bits()
            means = [mean_cell(by_bits.get(bits), final(score)) for score, bits in keys]
            rows.append([method_cell(of_method, label, (footnotes or {}).get(name, "")), *means])
    columns = [("", "Method"), *((runs.label(score), str(bits)) for score, bits in keys)]
    table = dataset_table(runs, score_table_subject(runs), columns, rows)
    if len(rows) > 1 and runs.higher_is_better(scores[0]):
        gains = [_gain([row[1 + i] for row in rows]) for i in range(len(lengths))]
        table.notes.append(
            f"Gain of the best {runs.label(scores[0])} over the second best: {', '.join(gains)}."
        )
    if len(runs.by_variant()) == 1:
        table.gist = best_three(runs, scores[0])
    lowest_in = [1 + i for i, (score, _) in enumerate(keys) if not runs.higher_is_better(score)]
    return table.rank_columns(lowest_in)


def score_table_subject(runs: Results) -> str:
    """Return what a `score_table` shows, such as "mAP and Precision@H2 by code length"."""
    return f"{' and '.join(map(runs.label, runs.scores(*USUAL_SCORES)))} by code length"


def _gain(cells: list[Cell]) -> str:
    values = [cell.value for cell in cells if not cell.is_from_labels]
    ranked = sorted((value for value in values if value and value > 0), reverse=True)
    return f"{ranked[0] / ranked[1] - 1:.1%}" if len(ranked) > 1 else "–"


def variants(results: Results) -> list[Table]:
    """Return a table for each dataset, with each method under each variant side by side."""
    tables = []
    for runs in results.by_dataset():
        keys = [(score, name) for score in runs.scores(*USUAL_SCORES) for name in runs.by_variant()]
        columns = [*ungrouped("Method", "Bits"), *((runs.label(s), name) for s, name in keys)]
        rows = []
        for group in runs.by_method_and_bits().values():
            groups = group.by_variant()
            means = [mean_cell(groups.get(name), final(score), spread=True) for score, name in keys]
            rows.append([method_cell(group), number(group.spec.bits, "d"), *means])
        tables.append(dataset_table(runs, "mean ± standard deviation", columns, rows))
        name, last = list(runs.by_variant().items())[-1]
        if len(last.by_bits()) == 1 and (best := best_three(last, runs.scores("map")[0])):
            tables[-1].gist = f"{name}: {best}"
    return tables


def seen_and_unseen(results: Results) -> list[Table]:
    """Return a row for each method and ranking, and for each dataset a column for each split."""
    score = results.scores("map")[0]
    columns = results.by(lambda spec: (spec.dataset, spec.split.name))
    columns = {
        key: columns[key]
        for one in results.by_dataset()
        for key in columns
        if key[0] == one.spec.dataset
    }
    rows: list[list[Cell]] = []
    block_starts = []
    for of_method in in_table_order(results)[0].values():
        if of_method.is_reference:  # `ranking` does not change it, so one of them serves
            ranking = of_method.spec.protocol.ranking
            of_method = of_method.by(lambda spec: spec.protocol.ranking)[ranking]
            block_starts.append(len(rows))
        for runs in of_method.group_by("ranking", "rerank", "bits"):
            rows.append(_row_of_ranking(runs, list(columns), score))
    headings = [
        (
            f"{runs.spec.dataset.label}, {runs.label(score)}",
            runs.spec.split.heading or "Seen classes",
        )
        for runs in columns.values()
    ]
    usual = results.by(lambda spec: spec.split.name).get("test", results)
    others = [spec for spec in results.specs if spec.split != usual.spec.split]
    explanation = [*distinct(spec.split.label for spec in others), _ABOUT_BOLD]
    if folds := sorted({s.protocol.fold for s in others if s.split.create().n_folds > 1}):
        explanation.insert(-1, f"Those means are also over folds {', '.join(map(str, folds))}.")
    table = Table(
        f"{results.title}: mean ± standard deviation of hashing, float search and PQ",
        [*ungrouped("Method", "Ranking", "Bits"), *headings],
        rows,
        table_notes(results, rows, explanation, protocol_of=usual),
        results.stem(results.suffix),
        block_starts=[start for start in block_starts[:1] if start],
        gist=_against_the_reference(results, score),
    )
    return [
        table.rank_columns([] if results.higher_is_better(score) else range(len(table.columns)))
    ]


def _row_of_ranking(runs: Results, columns: list[Any], score: str) -> list[Cell]:
    """Return one method under one ranking. It is ranked if it stores only a code for each item."""
    groups, protocol = runs.by(lambda spec: (spec.dataset, spec.split.name)), runs.spec.protocol
    ranking = "Euclidean" if runs.is_reference else protocol.ranking.capitalize()
    bits = count(runs.spec.bits)
    if protocol.rerank:
        ranking += f", top {protocol.rerank:,} by features"
        bits.text += " + features"
    if not runs.spec.method.has_length:
        bits = replace(count(None), text="features")
    is_ranked = runs.spec.method.has_length and not protocol.rerank
    means = [mean_cell(groups.get(key), final(score), spread=True) for key in columns]
    means = [replace(cell, is_ranked=is_ranked, is_reference=False) for cell in means]
    return [method_cell(runs), Cell(ranking), bits, *means]


def _against_the_reference(results: Results, score: str) -> str:
    """Return where the best supervised codes score higher than a reference of the same size."""
    plain = results.where(lambda outcome: not outcome.request.spec.protocol.rerank)
    references = plain.where(
        lambda o: o.request.spec.traits.is_reference and o.request.spec.method.has_length
    )
    if len(references.by_method()) != 1 or not results.higher_is_better(score):
        return ""
    if len(results.by_bits()) > 1:  # a mean over lengths would answer for none of them
        return ""
    supervised, sentences = plain.where(lambda o: o.request.spec.traits.supervised), []
    for ranking, of_ranking in supervised.by(lambda spec: spec.protocol.ranking).items():
        clauses = [
            f"{_datasets_won(runs, references, score)} with {(heading or 'seen classes').lower()}"
            for heading, runs in of_ranking.by(lambda spec: spec.split.heading).items()
        ]
        start = f"By Hamming distance, the best supervised method beats {references.method_label}"
        start = start if ranking == "hamming" else "Ranked asymmetrically, it does"
        sentences.append(f"{start} on {', and on '.join(clauses)}.")
    return " ".join(sentences)


def _datasets_won(runs: Results, references: Results, score: str) -> str:
    """Return a phrase such as "2 of 3 datasets"."""
    n_won = 0
    rivals = references.by(lambda spec: (spec.dataset, spec.split.name, spec.bits))
    for group in (datasets := runs.by_dataset()):
        spec, best = group.spec, max(in_order(group, final(score)).values(), default=0)
        rival = rivals.get((spec.dataset, spec.split.name, spec.bits))
        estimate = rival.group_by("ranking")[0].estimate(final(score)) if rival else None
        n_won += bool(estimate and best > estimate.mean)
    return f"{n_won} of {len(datasets)} datasets"
