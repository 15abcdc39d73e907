"""A line for each method, and a figure with the caption that its runs need."""

from collections.abc import Callable, Sequence
from typing import Any

from splh_bench.report.captions import BANDS, figure_footer, figure_notes
from splh_bench.report.figure import Figure
from splh_bench.report.model.estimates import Estimate
from splh_bench.report.model.panel import Line, Panel
from splh_bench.report.results import Results
from splh_bench.report.style import method_styles
from splh_bench.report.text import with_and

Points = Callable[[Results], dict[Any, Estimate | None]]
"""Returns the estimate at each x, from the runs of one line."""

_USUAL_BITS = 32


def method_lines(runs: Results, points: Points) -> list[Line]:
    """Return a line for each method, through the points that its runs give."""
    by_method = runs.by_method()
    styles, dataset = method_styles(by_method, runs.styles), runs.spec.dataset.label
    return [
        Line(group.method_label, styles[name], dataset, points(group))
        for name, group in by_method.items()
    ]


def labelled_figure(
    runs: Results,
    subject: str,
    stem: str,
    panels: list[Panel],
    heading: str = "",
    *,
    explanation: Sequence[str] = (BANDS,),
) -> Figure:
    """Return a figure that names, in the picture itself, the runs that it lacks.

    `explanation` tells how to read the figure, and opens its notes.
    """
    labels = {
        of_dataset.method_label: method.method_label
        for method in runs.by_method().values()
        for of_dataset in method.by_dataset()
    }
    for line in (line for panel in panels for line in panel.lines):
        line.label = labels.get(line.label, line.label)  # so that a legend names a method once
    footer, notes = figure_footer(runs), figure_notes(runs, explanation)
    if runs.changes and not runs.is_standalone:  # whose figures never go without their captions
        footer = f"{footer} With {' '.join(runs.changes)}.".strip()
    return Figure(f"{runs.title}: {subject}", runs.stem(stem), panels, heading, footer, notes)


def stem_of_each_score(results: Results) -> dict[str, str]:
    """Return the scores that get a figure each, with their parts of its file name.

    The first score adds nothing to the name.
    """
    first, *others = results.scores("map")
    return {first: "", **{name: name for name in others}}


def at_one_length(runs: Results) -> Results:
    """Return the runs whose code length is nearest to 32 bits."""
    by_bits = runs.by_bits()
    return by_bits[min(by_bits, key=lambda bits: abs(bits - _USUAL_BITS))]


def at_other_lengths(runs: Results, whole: Results) -> bool:
    """Return whether the runs lack the one length that a paper would print."""
    return at_one_length(whole).spec.bits not in runs.by_bits()


def dataset_titles(results: Results) -> str:
    """Return a phrase such as "MNIST and CIFAR-10"."""
    return with_and([runs.spec.dataset.title for runs in results.by_dataset()])
