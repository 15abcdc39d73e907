"""A sweep's plot can go into a paper as it is, and its CSV can redraw it."""

import itertools
from pathlib import Path

import pytest

from splh_bench.report import Results
from splh_bench.report.model.panel import Line, panel_of_settings
from splh_bench.report.style import nth_style
from splh_bench.report.sweeps.files import draw_sweep
from tests.helpers import read_csv
from tests.report.made_up import outcome


def sweep(**values):
    """Return the path of the CSV, and the plot. The score is highest at each first value."""
    outcomes = []
    for places in itertools.product(*(range(len(some)) for some in values.values())):
        parameters = {name: values[name][i] for name, i in zip(values, places, strict=True)}
        score = 0.9 - sum(places) / 10
        outcomes += [outcome("splh", 32, seed, score, parameters=parameters) for seed in (0, 1)]
    table, plot, *_ = draw_sweep(Results("sweep", "Sweep", outcomes), Path())
    return table.paths[0], plot.content


def test_the_title_is_in_the_caption_and_the_csv_starts_with_the_swept_key():
    path, plot = sweep(r=[20, 60, 100, 200])
    drawing = plot.draw()
    (axes,) = drawing.axes
    assert not (drawing.get_suptitle() or axes.get_title() or plot.heading)
    assert "bits = 32" in Path(f"{plot.stem}.tex").read_text("utf-8")
    assert list(axes.lines[0].get_xdata()) == [20, 60, 100, 200]
    assert axes.get_xscale() == "linear"
    first, second, *_ = read_csv(path)[0]
    assert (first, second[:3]) == ("method.r", "map")


@pytest.mark.parametrize(
    ("xs", "is_logarithmic", "is_even"),
    [([1, 2, 4], False, False), ([0, 0.001, 0.01, 0.1], True, False), (["a", "b"], False, True)],
)
def test_numbers_stand_on_a_scale_and_only_names_are_evenly_spaced(xs, is_logarithmic, is_even):
    panel = panel_of_settings("", "", "", [Line("", nth_style(0), "", dict.fromkeys(xs))])
    assert (panel.logarithmic, panel.evenly_spaced) == (is_logarithmic, is_even)


def test_three_parameters_get_a_panel_each_through_the_best_combination():
    _, plot = sweep(r=[20, 60], sigma=[0.1, 1.0], n_t=[50, 100])
    assert sorted(panel.xs() for panel in plot.panels) == [[0.1, 1.0], [20, 60], [50, 100]]
    assert all(panel.means() == pytest.approx([0.9005, 0.8005]) for panel in plot.panels)


def test_no_line_joins_two_names():
    _, plot = sweep(pairs=["all", "balanced"])
    assert plot.draw().axes[0].lines[0].get_linestyle() == "None"
