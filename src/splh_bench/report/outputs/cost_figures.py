"""Quality against what it costs: time, and re-encoding the database."""

from dataclasses import replace
from functools import partial

from splh_bench.records.record import Record
from splh_bench.report.captions import BANDS
from splh_bench.report.figure import Figure
from splh_bench.report.helpers.cells import (
    dataset_table,
    in_table_order,
    mean_cell,
    method_cell,
    ungrouped,
)
from splh_bench.report.helpers.gists import best_on_each_dataset
from splh_bench.report.helpers.lines import (
    at_one_length,
    at_other_lengths,
    labelled_figure,
    method_lines,
)
from splh_bench.report.model.estimates import Estimate, Metric, final, mean_over_stream
from splh_bench.report.model.panel import Line, Panel
from splh_bench.report.model.table import Cell, Table
from splh_bench.report.notes import Note, Scope
from splh_bench.report.outputs.curve_figures import (
    figure_groups,
    figure_of,
    over_stream,
    panel_groups,
)
from splh_bench.report.results import Results, training_time
from splh_bench.views import qualified

_ABOUT_TIMES = (
    "The grey line is the best score within each time. Runs were timed alone, on one thread."
)
_ABOUT_COSTS = {
    "bytes_per_item": "A line joins a method's code lengths. The model itself is not counted.",
    "search_ms": "A search encodes a query and finds its 100 nearest items. Its time is CPU time,"
    " on one thread, with the queries in one batch.",
}
_ABOUT_STRETCHES = (
    "A stretch is the part of the stream since the checkpoint before. Its"
    " time includes solving for the hash function, and no encoding, and it zigzags where a chunk"
    " spans several checkpoints. The state is all that the method has learned or stored."
)


def against_time(results: Results) -> list[Figure | Table]:
    """Return the score against the times of training and encoding, and a table of all costs."""
    figures = [_against_time(runs) for runs in figure_groups(results.without_references())]
    outputs: list[Figure | Table] = [replace(one, is_for_appendix=True) for one in figures]
    for runs in results.by(lambda spec: (spec.dataset, spec.bits)).values():
        is_first = runs.spec.dataset == results.spec.dataset
        is_for_appendix = at_other_lengths(runs, results) or not is_first
        outputs.append(replace(_cost_table(runs), is_for_appendix=is_for_appendix))
    outputs[0].gist = shortest_training(at_one_length(results))
    return outputs


def shortest_training(results: Results) -> str:
    """Return a sentence on the supervised method that trains fastest."""
    runs = results.where(lambda outcome: outcome.request.spec.traits.supervised)
    subject = "the shortest training of the supervised methods"
    return best_on_each_dataset(runs, subject, training_time(results), is_higher_better=False)


def against_storage_and_search(results: Results) -> list[Figure]:
    """Return the score against an item's bytes, and against a search's time."""
    score, figures = results.scores("map")[0], []
    for cost, explanation in _ABOUT_COSTS.items():
        panels = [
            Panel(
                runs.spec.dataset.title,
                runs.label(cost),
                runs.label(score),
                _lines_by_ranking(runs, final(cost), final(score)),
                logarithmic=True,
                is_scatter=True,
            )
            for runs in results.by_dataset()
        ]
        subject = f"{results.label(score)} against {results.label(cost).lower()}"
        stem = qualified(results.suffix, cost)
        figures.append(labelled_figure(results, subject, stem, panels, explanation=[explanation]))
    figures[-1].gist = _search_times(figures[-1].panels[0])
    return figures


def _search_times(panel: Panel) -> str:
    times = {line.label: min(line.points) for line in panel.lines if line.points}
    if not times:
        return ""
    fastest, slowest = (pick(times, key=times.__getitem__) for pick in (min, max))
    return (
        f"On {panel.title}, a search takes from {times[fastest]:.2g} ms with “{fastest}” to"
        f" {times[slowest]:.2g} ms with “{slowest}”, each at its fastest code length."
    )


def _lines_by_ranking(runs: Results, cost: Metric, quality: Metric) -> list[Line]:
    """Return a line through each method's lengths. A later variant's lines are broken."""
    lines = []
    for number, (variant, of_variant) in enumerate(runs.by_variant().items()):
        for line in method_lines(of_variant, partial(_quality_by_cost, cost, quality)):
            if number:
                line.label = f"{line.label}, {variant}"
                line.style = replace(
                    line.style, is_variant=True, dashes=("-.", "--", ":")[number % 3]
                )
            lines.append(line)
    return lines


def _cost_table(runs: Results) -> Table:
    unit, encoding = _unit_and_encoding(runs)
    seconds = unit[0].upper() + unit[1:]
    costs = {
        (seconds, "training"): (training_time(runs), ".3f"),
        (seconds, "encoding"): (encoding, ".3f"),
        ("", runs.label("search_ms")): (final("search_ms"), ".3f"),
        ("", runs.label("bytes_per_item")): (final("bytes_per_item"), ",.0f"),
    }
    methods, block_starts = in_table_order(runs)
    rows = [
        [method_cell(one), *(mean_cell(one, metric, style) for metric, style in costs.values())]
        for one in methods.values()
    ]
    about = _ABOUT_COSTS["search_ms"], "Encoding is of queries and database."
    explanation = [Note(text, Scope.REPORT) for text in about]
    subject, columns = f"time and storage at {runs.spec.bits} bits", [("", "Method"), *costs]
    table = dataset_table(
        runs, subject, columns, rows, str(runs.spec.bits), explanation=explanation
    )
    table.block_starts = block_starts
    return table


def _unit_and_encoding(runs: Results) -> tuple[str, Metric]:
    if runs.was_busy:
        return "CPU seconds", final("encode_cpu_seconds")
    return "seconds", final("encode_seconds")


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
    unit, encoding = _unit_and_encoding(runs)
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
    """Return a point for each variant and length, in order of mean cost."""
    points = {}
    for group in runs.group_by("variant", "bits"):
        if x := group.estimate(cost):
            points[x.mean] = group.estimate(quality)
    return dict(sorted(points.items()))


def _millions_of_bits(record: Record) -> float:
    return record.checkpoints[-1]["reencoded_bits"] / 1e6
