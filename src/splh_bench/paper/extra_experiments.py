"""Tables and figures of the experiments that the paper does not have."""

from functools import partial

from splh_bench.paper import numbers
from splh_bench.report.figure import Figure
from splh_bench.report.helpers.cells import dataset_table, mean_cell, method_cell, ungrouped
from splh_bench.report.helpers.lines import (
    at_one_length,
    labelled_figure,
    method_lines,
    stem_of_each_score,
)
from splh_bench.report.model.estimates import final
from splh_bench.report.model.panel import Panel
from splh_bench.report.model.table import Table, number
from splh_bench.report.outputs.curve_figures import against_length, over_stream, score_label
from splh_bench.report.outputs.score_tables import score_table
from splh_bench.report.results import Results


def headroom(results: Results) -> list[Table | Figure]:
    """Return every method's scores and costs, and the best one's gain over the paper's methods."""
    outputs: list[Table | Figure] = [
        against_length(results, final(score), score_label(score), stem)
        for score, stem in stem_of_each_score(results).items()
    ]
    for runs in results.by_dataset():
        table = score_table(runs, numbers.FOOTNOTES)
        if not runs.chosen_scores and (gains := _gains_over_the_paper(runs)):
            table.notes.append(
                f"Gain of the best over the best of the paper's eight methods: {gains}."
            )
        outputs += [table, _costs(runs)]
    return outputs


def _gains_over_the_paper(runs: Results) -> str:
    """Return the gain in mAP at each length, or "" if a length has none of the paper's methods."""
    gains = []
    for group in runs.by_bits().values():
        means = {
            name: estimate.mean
            for name, of_method in group.by_method().items()
            if (estimate := of_method.estimate(final("map")))
        }
        theirs = max((mean for name, mean in means.items() if name in numbers.METHODS), default=0)
        if not theirs:
            return ""
        gains.append(f"{max(means.values()) / theirs - 1:.1%}")
    return ", ".join(gains)


def _costs(runs: Results) -> Table:
    timed, score = at_one_length(runs), runs.scores("map")[0]
    bits = timed.spec.bits
    rows = [
        [
            method_cell(group),
            mean_cell(group, final(score)),
            *(mean_cell(group, final(name), ".2f") for name in ("train_seconds", "encode_seconds")),
        ]
        for group in timed.by_method().values()
    ]
    columns = [
        ("", "Method"),
        ("", runs.label(score)),
        ("Seconds", "training"),
        ("Seconds", "encoding"),
    ]
    table = dataset_table(runs, f"cost at {bits} bits", columns, rows, "cost")
    table.notes.append(
        "Encoding is of the whole database and the queries. These times are rough: the runs shared"
        " the machine, and a run's encoding is its share of a pass that served several."
    )
    return table


def diagnostics(results: Results) -> list[Table]:
    """Return a table for each dataset of what the usual scores hide, such as ties."""
    tables = []
    for runs in results.by_dataset():
        shown = {
            (runs.label("map"), "as scored"): ("map", ".3f"),
            (runs.label("map"), "tie-aware"): ("map_tie_aware", ".3f"),
            ("Radius 2", "precision"): ("precision_h2", ".3f"),
            ("Radius 2", "empty balls"): ("empty_h2", ".1%"),
            ("", "Distinct codes"): ("distinct_codes", ",.0f"),
            **{("", runs.label(name)): (name, ".3f") for name in runs.chosen_scores},
        }
        rows = []
        for group in runs.by_method_and_bits().values():
            means = [mean_cell(group, final(name), style) for name, style in shown.values()]
            rows.append([method_cell(group), number(group.spec.bits, "d"), *means])
        columns = [*ungrouped("Method", "Bits"), *shown]
        tables.append(dataset_table(runs, "ties, empty balls and distinct codes", columns, rows))
        hashed = runs.without_references().records
        gaps = [abs(final("map")(one) - final("map_tie_aware")(one)) for one in hashed]
        empty = max(map(final("empty_h2"), hashed), default=0)
        tables[-1].gist = (
            f"On {runs.spec.dataset.title}, the rule for ties moves a run's mAP by at most"
            f" {max(gaps, default=0):.3f}. In one run, {empty:.0%} of the queries find no"
            " item within radius 2."
        )
    return tables


def forgetting(results: Results) -> list[Figure]:
    """Return mAP while the classes arrive in turn: of all queries, and of the first class's."""
    figures = []
    for runs in results.by_dataset():
        score = runs.scores("map")[0]
        panels = [
            Panel(
                f"{queries}, {bits} bits",
                "Samples seen",
                runs.label(score),
                method_lines(group, partial(over_stream, name)),
            )
            for bits, group in runs.by_bits().items()
            for name, queries in (
                (score, "All queries"),
                (f"{score}_first_class", "Queries of the first class"),
            )
        ]
        dataset = runs.spec.dataset
        subject = f"{runs.label(score)} as the classes arrive one after another, on {dataset.title}"
        figures.append(labelled_figure(runs, subject, dataset.name, panels, dataset.title))
    return figures
