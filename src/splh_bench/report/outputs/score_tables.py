"""Tables of scores: methods by code length, and methods by variant."""

from collections.abc import Mapping

from splh_bench.report.captions import table_notes
from splh_bench.report.helpers.cells import (
    dataset_table,
    in_table_order,
    mean_cell,
    method_cell,
    ungrouped,
)
from splh_bench.report.model.results import Results, final
from splh_bench.report.model.table import Cell, Table, number

USUAL_SCORES = ("map", "precision_h2")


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
    rows, (methods, _) = [], in_table_order(results)
    for of_method in methods.values():
        for runs in of_method.group_by("ranking", "rerank", "bits"):
            groups, protocol = (
                runs.by(lambda spec: (spec.dataset, spec.split.name)),
                runs.spec.protocol,
            )
            ranking = "Euclidean" if runs.is_reference else protocol.ranking.capitalize()
            if protocol.rerank:
                ranking += f", top {protocol.rerank:,} by features"
            bits = number(runs.spec.bits if runs.spec.method.has_length else None, "d")
            means = [mean_cell(groups.get(key), final(score), spread=True) for key in columns]
            rows.append([method_cell(runs), Cell(ranking), bits, *means])
    headings = [
        (
            f"{runs.spec.dataset.label}, {runs.label(score)}",
            runs.spec.split.heading or "Seen classes",
        )
        for runs in columns.values()
    ]
    table = Table(
        f"{results.title}: mean ± standard deviation of hashing, float search and PQ",
        [*ungrouped("Method", "Ranking", "Bits"), *headings],
        rows,
        table_notes(results, rows, protocol_of=results),
        results.stem(results.suffix),
        block_starts=[i for i, row in enumerate(rows) if i and row[-1].is_reference][:1],
    )
    table.rank_columns([] if results.higher_is_better(score) else range(len(table.columns)))
    for row in rows:
        row[2].rank = 0
    return [table]
