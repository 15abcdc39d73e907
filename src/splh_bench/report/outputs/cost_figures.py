"""Quality against what it costs: time, and re-encoding the database."""

from functools import partial

from splh_bench.records.record import Record
from splh_bench.report.captions import BANDS
from splh_bench.report.helpers.cells import dataset_table, mean_cell, method_cell, ungrouped
from splh_bench.report.helpers.lines import at_one_length, labelled_figure, method_lines
from splh_bench.report.model.figure import Figure, Panel
from splh_bench.report.model.results import (
    Estimate,
    Metric,
    Results,
    final,
    mean_over_stream,
    training_time,
)
from splh_bench.report.model.table import Cell, Table
from splh_bench.report.outputs.curve_figures import (
    figure_groups,
    figure_of,
    over_stream,
    panel_groups,
)

_ABOUT_TIMES = (
    "Points are means over seeds, and bars span the lowest to the highest seed. The grey line is"
    " the best score within each time. Runs were timed one at a time, on one thread; encoding is of"
    " all queries and the database."
)
_ABOUT_STRETCHES = (
    "A stretch is the part of the stream since the checkpoint before. Its time includes solving for"
    " the hash function, and no encoding. The state is all that the method has learned or stored."
    " Level lines are constant cost. A line zigzags where a chunk spans several checkpoints,"
    " since the unfinished chunk is learned anew at each."
)


def against_time(results: Results) -> list[Figure]:
    """Return the score against training time and against encoding time, for each dataset."""
    return [_against_time(runs) for runs in figure_groups(results)]


def against_reencoding(results: Results) -> list[Figure | Table]:
    """Return a figure and a table for each dataset. Each variant is a policy of `updates`."""
    outputs: list[Figure | Table] = []
    for runs in results.by_dataset():
        outputs += [_reencoding_figure(runs), _reencoding_table(runs)]
    return outputs


def cost_over_stream(results: Results) -> list[Figure]:
    """Return the training time of each stretch and the state's size, against the samples seen."""
    costs = {"CPU seconds per stretch": "stretch_cpu_seconds", "State, MB": "state_mb"}
    figures = []
    for runs in map(at_one_length, figure_groups(results)):
        panels = [
            Panel(
                title,
                "Samples seen",
                label,
                method_lines(group, partial(over_stream, name)),
                logarithmic_y=True,
            )
            for title, group in panel_groups(runs).items()
            for label, name in costs.items()
        ]
        subject = "the cost of learning against samples seen"
        figures.append(figure_of(runs, subject, panels, "cost", explanation=_ABOUT_STRETCHES))
    return figures


def _against_time(runs: Results) -> Figure:
    score = runs.scores("map")[0]
    unit, encoding = "seconds", final("encode_seconds")
    if runs.was_busy:
        unit, encoding = "CPU seconds", final("encode_cpu_seconds")
    costs = {f"Training, {unit}": training_time(runs), f"Encoding, {unit}": encoding}
    panels = [
        Panel(
            title,
            label,
            group.label(score),
            method_lines(group, partial(_quality_by_cost, cost, final(score))),
            logarithmic=True,
            frontier=1 if runs.higher_is_better(score) else -1,
        )
        for title, group in panel_groups(runs).items()
        for label, cost in costs.items()
    ]
    return figure_of(runs, f"{runs.label(score)} against time", panels, explanation=_ABOUT_TIMES)


def _reencoding_figure(runs: Results) -> Figure:
    score, dataset = runs.scores("map")[0], runs.spec.dataset
    points = partial(_quality_by_cost, _millions_of_bits, mean_over_stream(score))
    panels = [
        Panel(
            f"{bits} bits",
            "Re-encoded bits, millions",
            f"{runs.label(score)} over the stream",
            method_lines(group, points),
            logarithmic=True,
        )
        for bits, group in runs.by_bits().items()
    ]
    subject = f"{runs.label(score)} against the cost of re-encoding on {dataset.title}"
    explanation = ["A point is an update policy; the table names them.", BANDS]
    return labelled_figure(
        runs, subject, dataset.name, panels, dataset.title, explanation=explanation
    )


def _reencoding_table(runs: Results) -> Table:
    score = runs.scores("map")[0]
    shown = {
        ("", "Table updates"): (final("table_updates"), ".1f"),
        ("", "Re-encoded bits"): (final("reencoded_bits"), ",.0f"),
        (runs.label(score), "over the stream"): (mean_over_stream(score), ".3f"),
        (runs.label(score), "at its end"): (final(score), ".3f"),
    }
    rows = []
    for group in runs.by_method_and_bits().values():
        for policy, of_policy in group.by_variant().items():
            means = [mean_cell(of_policy, metric, style) for metric, style in shown.values()]
            rows.append([method_cell(group), Cell(str(group.spec.bits)), Cell(policy), *means])
    columns = [*ungrouped("Method", "Bits", "Policy"), *shown]
    return dataset_table(runs, "each policy's cost", columns, rows)


def _quality_by_cost(cost: Metric, quality: Metric, runs: Results) -> dict[float, Estimate | None]:
    """Return a point for each variant, in order of mean cost."""
    points = {}
    for group in runs.by_variant().values():
        if x := group.estimate(cost):
            points[x.mean] = group.estimate(quality)
    return dict(sorted(points.items()))


def _millions_of_bits(record: Record) -> float:
    return record.checkpoints[-1]["reencoded_bits"] / 1e6
