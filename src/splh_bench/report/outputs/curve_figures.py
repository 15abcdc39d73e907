"""Figures with a line for each method: learning curves, precision curves, scores by length."""

from collections.abc import Callable
from functools import partial
from itertools import product

from splh_bench.records.record import PRECISION_KS
from splh_bench.report.captions import BANDS
from splh_bench.report.figure import Figure
from splh_bench.report.helpers.gists import best_on_each_dataset, leaders_at_both_ends
from splh_bench.report.helpers.lines import (
    Points,
    at_one_length,
    dataset_titles,
    labelled_figure,
    method_lines,
    stem_of_each_score,
)
from splh_bench.report.model.estimates import Estimate, Metric
from splh_bench.report.model.panel import Panel
from splh_bench.report.results import Results
from splh_bench.views import qualified


def learning_curves(results: Results) -> list[Figure]:
    """Return a score against the samples seen: a figure a dataset, and a panel a length."""
    figures = []
    for runs in figure_groups(results):
        for score, stem in stem_of_each_score(runs).items():
            panels = _panels(runs, "Samples seen", score_label(score), partial(over_stream, score))
            subject = f"{runs.label(score)} against samples seen"
            figures.append(figure_of(runs, subject, panels, stem))
            figures[-1].notes += _about_queries_left_out(runs)
            if runs.higher_is_better(score):
                figures[-1].gist = _gist(runs, panels, "after {} samples".format)
    return figures


def _about_queries_left_out(runs: Results) -> list[str]:
    counts = [record.checkpoints[0].get("queries_left_out", 0) for record in runs.records]
    if not any(counts):
        return []
    return [
        "Queries whose class has not arrived are left out: up to"
        f" {max(counts):,} at the first checkpoint."
    ]


def precision_curves(results: Results) -> list[Figure]:
    """Return Precision@K against K: a figure a dataset, and a panel a length."""
    figures = []
    for runs in figure_groups(results):
        panels = _panels(runs, "K", lambda _: "Precision@K", _over_k)
        figures.append(figure_of(runs, "Precision@K against K", panels))
        figures[-1].gist = _gist(runs, panels, "at K = {}".format)
    return figures


def _gist(runs: Results, panels: list[Panel], at: Callable[[str], str]) -> str:
    """Return the leaders in the first panel that has the usual code length."""
    bits = at_one_length(runs).spec.bits
    pairs = zip(panels, panel_groups(runs).values(), strict=True)
    panel, group = next(pair for pair in pairs if pair[1].spec.bits == bits)
    return leaders_at_both_ends(panel, f"{group.spec.dataset.title} at {bits} bits", at)


def precision_recall(results: Results) -> list[Figure]:
    """Return precision against recall: a figure for each chosen curve, dataset and variant."""
    figures = []
    for curve, of_dataset in product(results.curves, figure_groups(results)):
        for variant, runs in of_dataset.by_variant().items():
            points = partial(_over_recall, curve)
            panels = _panels(runs, "Recall", lambda _: "Precision", points)
            stem = qualified(curve, variant)
            figures.append(figure_of(runs, runs.label(curve), panels, stem, variant))
    return figures


def against_length(
    results: Results, metric: Metric, y_label: Callable[[Results], str], stem: str = ""
) -> Figure:
    """Return a metric against the code length, with a panel for each dataset.

    `y_label` gives a dataset's label for the metric, which may depend on its top K.
    """

    def points(runs: Results) -> dict[int, Estimate | None]:
        return {bits: group.estimate(metric) for bits, group in runs.by_bits().items()}

    panels = [
        Panel(
            runs.spec.dataset.title,
            "Bits",
            y_label(runs),
            method_lines(runs, points),
            evenly_spaced=True,
        )
        for runs in results.by_dataset()
    ]
    subject = f"{y_label(results)} against code length"
    figure = labelled_figure(results, subject, qualified(results.suffix, stem), panels)
    figure.gist = best_on_each_dataset(results, f"the highest mean {y_label(results)}", metric)
    return figure


def score_label(score: str, prefix: str = "") -> Callable[[Results], str]:
    """Return a `y_label` for `against_length` that gives a score's heading."""
    return lambda runs: prefix + runs.label(score)


def over_stream(score: str, runs: Results) -> dict[float, Estimate | None]:
    """Return a score by the number of samples seen, at the checkpoints that all runs have.

    Where seeds end their tasks or their streams at other places, a point lies at their mean.
    """
    return runs.points(lambda one: [(c["n_seen"], c[score]) for c in one.checkpoints if score in c])


def _over_k(runs: Results) -> dict[float, Estimate | None]:
    return runs.points(
        lambda one: list(zip(PRECISION_KS, one.checkpoints[-1]["precision_at_k"], strict=False))
    )


def _over_recall(curve: str, runs: Results) -> dict[float, Estimate | None]:
    """Return precision by recall, both averaged over the runs at each radius or rank."""
    return runs.points(lambda one: [point[1:] for point in one.checkpoints[-1].get(curve, [])])


def figure_groups(results: Results) -> list[Results]:
    """Return the runs of each figure. A results section shows all its datasets in one."""
    by_dataset = results.by_dataset()
    return [at_one_length(results)] if results.is_standalone and by_dataset[1:] else by_dataset


def panel_groups(runs: Results) -> dict[str, Results]:
    """Return the runs of each panel by its title: of each dataset if there are several."""
    if len(by_dataset := runs.by_dataset()) > 1:
        return {f"{one.spec.dataset.title}, {one.spec.bits} bits": one for one in by_dataset}
    return {f"{bits} bits": group for bits, group in runs.by_bits().items()}


def _panels(
    runs: Results, x_label: str, y_label: Callable[[Results], str], points: Points
) -> list[Panel]:
    return [
        Panel(title, x_label, y_label(group), method_lines(group, points))
        for title, group in panel_groups(runs).items()
    ]


def figure_of(
    runs: Results,
    subject: str,
    panels: list[Panel],
    stem: str = "",
    variant: str = "",
    explanation: str = BANDS,
) -> Figure:
    """Return the figure of one of `figure_groups`."""
    name, heading = runs.spec.dataset.name, runs.spec.dataset.title
    if len(runs.by_dataset()) > 1:
        name, heading = runs.suffix, ""
    heading = ", ".join(filter(None, [heading, variant]))
    subject = f"{subject} on {dataset_titles(runs)}"
    return labelled_figure(
        runs, subject, qualified(name, stem), panels, heading, explanation=[explanation]
    )
