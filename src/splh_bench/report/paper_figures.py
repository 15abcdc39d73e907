"""Figs 3 to 11."""

from collections.abc import Callable
from functools import partial
from string import ascii_lowercase
from typing import Any

from splh_bench.report.figure import Figure, Line, Panel
from splh_bench.report.results import Estimate, Metric, Results, final, map_auc, precision_auc
from splh_bench.report.style import method_styles, nth_style, symbol
from splh_bench.runs.records import PRECISION_KS, Record

Points = Callable[[Results], dict[Any, Estimate | None]]

_IN_DECADES = ("sigma", "lambda1", "lambda2")


def method_lines(runs: Results, points: Points) -> list[Line]:
    by_method = runs.by_method()
    styles, dataset = method_styles(by_method), runs.spec.dataset.label
    return [
        Line(group.method_label, styles[name], dataset, points(group))
        for name, group in by_method.items()
    ]


def over_stream(name: str, runs: Results) -> dict[int, Estimate | None]:
    """A score at each checkpoint, by the number of samples seen."""

    def at(index: int, record: Record) -> float:
        return record.checkpoints[index][name]

    checkpoints = runs.records[0].checkpoints if runs.records else []
    return {
        checkpoint["n_seen"]: runs.estimate(partial(at, i))
        for i, checkpoint in enumerate(checkpoints)
    }


def _over_k(runs: Results) -> dict[int, Estimate | None]:
    def at(index: int, record: Record) -> float:
        return record.checkpoints[-1]["precision_at_k"][index]

    n_values = len(runs.records[0].checkpoints[-1]["precision_at_k"]) if runs.records else 0
    return {k: runs.estimate(partial(at, i)) for i, k in enumerate(PRECISION_KS[:n_values])}


def labelled_figure(
    runs: Results, subject: str, stem: str, panels: list[Panel], heading: str = ""
) -> Figure:
    """A figure that names, in the picture itself, whatever it lacks."""
    statuses = {
        f"{outcome.request.spec.method.label} ({outcome.problem.status})": None
        for outcome in runs.outcomes
        if outcome.problem and outcome.problem.status != "impossible"
    }
    footer = [f"Not at hand: {', '.join(runs.missing)}."] if runs.missing else []
    footer += [f"Incomplete: {', '.join(statuses)}."] if statuses else []
    footer += [f"With {' '.join(runs.changes)}."] if runs.changes else []
    reasons = dict.fromkeys(
        f"{o.problem.reason}." for o in runs.outcomes if o.problem and o.problem.status != "not run"
    )
    notes = ["Bands span one standard deviation over seeds each way.", *runs.caveats(), *reasons]
    return Figure(
        f"{runs.title}: {subject}", runs.stem(stem), panels, heading, " ".join(footer), notes
    )


def _panel_for_each_length(runs: Results, x_label: str, y_label: str, points: Points) -> Figure:
    dataset = runs.spec.dataset
    panels = [
        Panel(f"{bits} bits", x_label, y_label, method_lines(group, points))
        for bits, group in runs.by_bits().items()
    ]
    subject = (
        f"{y_label} against {x_label if x_label == 'K' else x_label.lower()} on {dataset.label}"
    )
    return labelled_figure(runs, subject, dataset.name, panels, dataset.label)


def learning_curves(results: Results) -> list[Figure]:
    """Figs 3, 4 and 5."""
    points = partial(over_stream, "map")
    return [
        _panel_for_each_length(runs, "Samples seen", runs.map_label, points)
        for runs in results.by_dataset()
    ]


def precision_curves(results: Results) -> list[Figure]:
    """Figs 7, 8 and 10."""
    return [
        _panel_for_each_length(runs, "K", "Precision@K", _over_k) for runs in results.by_dataset()
    ]


def against_length(results: Results, metric: Metric, y_label: str) -> Figure:
    """A panel for each dataset. "mAP" in `y_label` becomes that dataset's kind of mAP."""

    def points(runs: Results) -> dict[int, Estimate | None]:
        return {bits: group.estimate(metric) for bits, group in runs.by_bits().items()}

    panels = [
        Panel(
            runs.spec.dataset.label,
            "Bits",
            y_label.replace("mAP", runs.map_label),
            method_lines(runs, points),
            evenly_spaced=True,
        )
        for runs in results.by_dataset()
    ]
    return labelled_figure(results, f"{y_label} against code length", results.suffix, panels)


def learning_areas(results: Results) -> list[Figure]:
    """Fig. 6."""
    return [against_length(results, map_auc, "AUC of mAP")]


def precision_areas(results: Results) -> list[Figure]:
    """Fig. 11."""
    return [against_length(results, precision_auc, "AUC of Precision@K")]


def by_parameter(runs: Results, name: str) -> dict[Any, Results]:
    return runs.by(lambda spec: spec.method.parameters[name])


def sensitivity(results: Results) -> list[Figure]:
    """Fig. 9: a panel for each parameter, a line for each dataset."""
    panels, lengths = [], list(results.by_bits())
    for letter, (name, of_parameter) in zip(
        ascii_lowercase, results.by_variant().items(), strict=False
    ):
        lines = []
        for index, runs in enumerate(
            of_parameter.by(lambda spec: (spec.dataset, spec.bits)).values()
        ):
            dataset = runs.spec.dataset.label
            label = [
                dataset,
                *[runs.map_label] * (runs.map_label != results.map_label),
                *[f"{runs.spec.bits} bits"] * (len(lengths) > 1),
            ]
            points = {
                value: group.estimate(final("map"))
                for value, group in by_parameter(runs, name).items()
            }
            lines.append(Line(", ".join(label), nth_style(index), dataset, points))
        panels.append(
            Panel(
                f"({letter})",
                symbol(name),
                results.map_label,
                lines,
                evenly_spaced=name in _IN_DECADES,
            )
        )
    bits = ", ".join(map(str, lengths))
    subject = f"{results.method_label}'s {results.map_label} at {bits} bits against each parameter"
    return [labelled_figure(results, subject, results.suffix, panels)]
