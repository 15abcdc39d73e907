"""Figs 6, 9 and 11. The others are `report`'s usual curves."""

from collections.abc import Callable
from string import ascii_lowercase
from typing import Any

from splh_bench.report.curves import against_length, each_score, labelled_figure
from splh_bench.report.figure import Figure, Line, Panel
from splh_bench.report.results import Results, final, mean_over_k, mean_over_stream
from splh_bench.report.style import nth_style, symbol

_IN_DECADES = ("sigma", "lambda1", "lambda2")


def labelled(score: str, start: str = "") -> Callable[[Results], str]:
    return lambda runs: start + runs.label(score)


def learning_areas(results: Results) -> list[Figure]:
    """Fig. 6."""
    return [
        against_length(results, mean_over_stream(score), labelled(score, "AUC of "), stem)
        for score, stem in each_score(results).items()
    ]


def precision_areas(results: Results) -> list[Figure]:
    """Fig. 11."""
    return [against_length(results, mean_over_k, lambda _: "AUC of Precision@K")]


def by_parameter(runs: Results, name: str) -> dict[Any, Results]:
    return runs.by(lambda spec: spec.method.parameters[name])


def sensitivity(results: Results) -> list[Figure]:
    """Fig. 9: a panel for each parameter, a line for each dataset."""
    return [_sensitivity(results, *each) for each in each_score(results).items()]


def _sensitivity(results: Results, score: str, stem: str) -> Figure:
    panels, lengths, methods = [], list(results.by_bits()), results.by_method()
    y_label = results.label(score)
    for letter, (name, varied) in zip(ascii_lowercase, results.by_variant().items(), strict=False):
        lines = []
        groups = varied.by(lambda spec: (spec.dataset, spec.method.name, spec.bits))
        for index, runs in enumerate(groups.values()):
            dataset = runs.spec.dataset.label
            label = [
                dataset,
                *[runs.label(score)] * (runs.label(score) != y_label),
                *[runs.method_label] * (len(methods) > 1),
                *[f"{runs.spec.bits} bits"] * (len(lengths) > 1),
            ]
            values = by_parameter(runs, name)
            points = {value: group.estimate(final(score)) for value, group in values.items()}
            lines.append(Line(", ".join(label), nth_style(index), dataset, points))
        panels.append(Panel(f"({letter})", symbol(name), y_label, lines, name in _IN_DECADES))
    whose = " and ".join(runs.method_label for runs in methods.values())
    subject = f"{y_label} of {whose} at {', '.join(map(str, lengths))} bits against each parameter"
    return labelled_figure(results, subject, f"{results.suffix}{stem}".strip("_"), panels)
