"""Tables and figures of the experiments that the paper does not have."""

from functools import partial

from splh_bench.report import paper
from splh_bench.report.figure import Figure, Panel
from splh_bench.report.paper_figures import (
    against_length,
    labelled_figure,
    method_lines,
    over_stream,
)
from splh_bench.report.paper_tables import dataset_table, score_table
from splh_bench.report.results import Results, final
from splh_bench.report.table import Cell, Table, mean_cell, number

_COST_BITS = 32


def headroom(results: Results) -> list[Table | Figure]:
    """Every method's scores, how far the best lies above the paper's methods, and the cost."""
    outputs: list[Table | Figure] = [against_length(results, final("map"), "mAP")]
    for runs in results.by_dataset():
        table = score_table(runs)
        if gains := _gains_over_the_paper(runs):
            table.notes.append(
                f"Gain of the best over the best of the paper's eight methods: {gains}."
            )
        outputs += [table, _costs(runs)]
    return outputs


def _gains_over_the_paper(runs: Results) -> str:
    gains = []
    for group in runs.by_bits().values():
        means = {
            name: estimate.mean
            for name, of_method in group.by_method().items()
            if (estimate := of_method.estimate(final("map")))
        }
        theirs = max((mean for name, mean in means.items() if name in paper.METHODS), default=0)
        if not theirs:
            return ""
        gains.append(f"{max(means.values()) / theirs - 1:.1%}")
    return ", ".join(gains)


def _costs(runs: Results) -> Table:
    by_bits = runs.by_bits()
    bits = min(by_bits, key=lambda bits: abs(bits - _COST_BITS))
    rows = [
        [
            Cell(group.method_label),
            mean_cell(group, final("map")),
            *(mean_cell(group, final(name), ".2f") for name in ("train_seconds", "encode_seconds")),
        ]
        for group in by_bits[bits].by_method().values()
    ]
    columns = [
        ("", "Method"),
        ("", runs.map_label),
        ("Seconds", "training"),
        ("Seconds", "encoding"),
    ]
    table = dataset_table(runs, f"cost at {bits} bits", columns, rows, "cost")
    table.notes.append(
        "Encoding is of the whole database and the queries. These times are rough:"
        " the runs shared the machine."
    )
    return table


def readings(results: Results) -> list[Table]:
    """A row for each of the experiment's variants."""
    return [score_table(runs) for runs in results.by_dataset()]


def _rows(runs: Results) -> list[tuple[list[Cell], Results]]:
    groups = runs.by(lambda spec: (spec.method.name, spec.bits)).values()
    return [([Cell(group.method_label), number(group.spec.bits, "d")], group) for group in groups]


def variants(results: Results) -> list[Table]:
    """Each method under each of the experiment's variants, side by side."""
    tables = []
    for runs in results.by_dataset():
        names, metrics = (
            list(runs.by_variant()),
            {"map": runs.map_label, "precision_h2": "Precision@H2"},
        )
        columns = [
            ("", "Method"),
            ("", "Bits"),
            *((label, name) for label in metrics.values() for name in names),
        ]
        rows = [
            [
                *start,
                *(
                    mean_cell(group.by_variant().get(name), final(metric), spread=True)
                    for metric in metrics
                    for name in names
                ),
            ]
            for start, group in _rows(runs)
        ]
        table = dataset_table(runs, "mean ± standard deviation", columns, rows)
        if "unseen" in runs.by(lambda spec: spec.protocol.split):
            table.notes.append(
                "With unseen classes, the stream holds three quarters of the classes, and database"
                " and queries the rest; the mean is also over four folds. Fewer classes raise the"
                " score of chance, so compare each column with its own LSH row."
            )
        tables.append(table)
    return tables


def diagnostics(results: Results) -> list[Table]:
    """What the standard scores hide."""
    tables = []
    for runs in results.by_dataset():
        shown = {
            (runs.map_label, "as scored"): ("map", ".3f"),
            (runs.map_label, "tie-aware"): ("map_tie_aware", ".3f"),
            ("Radius 2", "precision"): ("precision_h2", ".3f"),
            ("Radius 2", "empty balls"): ("empty_h2", ".1%"),
            ("", "Distinct codes"): ("distinct_codes", ",.0f"),
        }
        rows = [
            [*start, *(mean_cell(group, final(name), style) for name, style in shown.values())]
            for start, group in _rows(runs)
        ]
        tables.append(
            dataset_table(
                runs,
                "ties, empty balls and distinct codes",
                [("", "Method"), ("", "Bits"), *shown],
                rows,
            )
        )
    return tables


def forgetting(results: Results) -> list[Figure]:
    """mAP while the classes arrive one after another: of all queries, and of the first class's."""
    figures = []
    for runs in results.by_dataset():
        panels = [
            Panel(
                f"{queries}, {bits} bits",
                "Samples seen",
                runs.map_label,
                method_lines(group, partial(over_stream, name)),
            )
            for bits, group in runs.by_bits().items()
            for name, queries in (
                ("map", "All queries"),
                ("map_first_class", "Queries of the first class"),
            )
        ]
        dataset = runs.spec.dataset
        subject = f"{runs.map_label} as the classes arrive one after another, on {dataset.label}"
        figures.append(labelled_figure(runs, subject, dataset.name, panels, dataset.label))
    return figures
