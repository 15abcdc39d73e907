"""A figure in matplotlib: its grid of panels and its legend, their content, and their axes."""

import math
import textwrap
from collections.abc import Callable
from typing import Any

import numpy as np

from splh_bench.report.model.panel import Line, Panel
from splh_bench.report.style import COLUMN_INCHES, PAGE_INCHES, RC_PARAMS
from splh_bench.report.text import plain, with_dollars

_TEXT_LINE_INCHES = 0.16
_NARROWEST_LEGEND_ENTRY_INCHES = 0.7
_MOST_MARKERS = 24
PANEL_INCHES = 1.85
"""The height of a panel."""

_LETTER_INCHES = 0.055
_LONGEST_TICK = 28
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def rendered(lay_out: Callable[[], Any]) -> Any:
    """Return the matplotlib figure that `lay_out` gives, in the style of all figures."""
    import matplotlib  # slow to import, and many commands draw nothing

    with matplotlib.rc_context(RC_PARAMS):
        drawing = with_maths_set(lay_out())
        drawing.draw_without_rendering()  # ticks take their style when they are first drawn
    return drawing


def with_maths_set(artist: Any) -> Any:
    """Have matplotlib set the maths that was declared in the artist's texts, and nothing else."""
    from matplotlib.text import Text

    for text in artist.findobj(Text):
        if plain(content := text.get_text()) != content:
            text.set(
                text=with_dollars(content, lambda part: part.replace("$", r"\$")), parse_math=True
            )
    return artist


def draw_figure(panels: list[Panel], heading: str, footer: str) -> Any:
    """Return a matplotlib figure that is as wide as a column or a page, and as high as it needs."""
    from matplotlib.figure import Figure

    n_columns = 2 if len(panels) == 4 else min(len(panels), 3)
    n_rows = math.ceil(len(panels) / n_columns)
    width = COLUMN_INCHES if len(panels) == 1 else PAGE_INCHES
    drawing = Figure((width, 1), layout="constrained")
    legend_height = _add_legend(drawing, panels, heading)
    means = [mean for panel in panels for mean in panel.means()]
    first_of_scale: dict[tuple[str, ...], Any] = {}
    for position, panel in enumerate(panels, start=1):
        scale = panel.y_label, *(line.dataset for line in panel.lines[:1])
        same_scale = None if panel.is_heat_map else first_of_scale.get(scale)
        axes = drawing.add_subplot(n_rows, n_columns, position, sharey=same_scale)
        first_of_scale.setdefault(scale, axes)
        if panel.is_heat_map:
            alike = [one for one in panels if one.lines[0].dataset == panel.lines[0].dataset]
            values = [mean for one in alike for mean in one.means()]
            colour_range = min(values, default=0), max(values, default=0)
            draw_heat_map(axes, panel, colour_range, is_wide=len(panels) < 3)
        else:
            draw_lines(axes, panel)
        label_axes(axes, panel, width / n_columns)
    if not means and not panels[0].is_heat_map:
        drawing.axes[0].set_ylim(0, 1)  # matplotlib would show negative scores
    footer = wrap_to_width(footer, width)
    if footer:
        drawing.supxlabel(footer, fontsize=7, color="0.3")
    text_lines = len(footer.splitlines()) + n_rows * _extra_text_lines(drawing) + 0.5
    drawing.set_figheight(legend_height + n_rows * PANEL_INCHES + text_lines * _TEXT_LINE_INCHES)
    return drawing


def _extra_text_lines(drawing: Any) -> float:
    """Return the height, in lines, that wrapped titles and rotated ticks add to a row of panels."""
    wrapped = max(
        axes.get_title().count("\n") + axes.get_xlabel().count("\n") for axes in drawing.axes
    )
    ticks = [tick for axes in drawing.axes for tick in axes.xaxis.get_majorticklabels()]
    rotated_letters = max((len(t.get_text()) for t in ticks if t.get_rotation()), default=0)
    return wrapped + rotated_letters / 5


def _add_legend(drawing: Any, panels: list[Panel], heading: str) -> float:
    """Add the legend above the panels, in as few rows as fit, and return its height in inches."""
    from matplotlib.lines import Line2D

    width = drawing.get_figwidth()
    lines = [line for panel in panels for line in panel.lines if not panel.is_heat_map]
    styles = {line.label: line.style for line in lines if line.label and any(line.points.values())}
    if not (styles or heading):
        return 0
    handles = [Line2D([], [], **style.arguments()) for style in styles.values()]
    labels = [wrap_to_width(label, COLUMN_INCHES - 0.6) for label in styles]
    for n_columns in _column_counts(len(styles), int(width / _NARROWEST_LEGEND_ENTRY_INCHES)):
        legend = drawing.legend(
            handles,
            labels,
            loc="outside upper center",
            ncols=n_columns,
            title=wrap_to_width(heading, width) or None,
            columnspacing=1.2,
            handlelength=2.6,
        )
        legend_width, legend_height = with_maths_set(legend).get_window_extent().size / drawing.dpi
        if legend_width <= width - 0.1 or n_columns == 1:
            break
        legend.remove()
    return legend_height


def _column_counts(n_entries: int, most: int) -> list[int]:
    """Return the numbers of columns that fill a legend's rows evenly, from `most` down to 1."""
    counts = {1} | {math.ceil(n_entries / n_rows) for n_rows in range(1, n_entries + 1)}
    return sorted((count for count in counts if count <= most), reverse=True)


def draw_lines(axes: Any, panel: Panel) -> None:
    steps = panel.xs()
    for line in panel.lines:
        positions = [steps.index(x) if panel.evenly_spaced else x for x in line.points]
        if line.style.is_level and len(positions) == 1 and not panel.is_scatter:
            for point in filter(None, line.points.values()):
                axes.axhline(point.mean, **line.style.arguments() | {"marker": ""})
        else:
            _draw_line(axes, line, positions)
    if panel.chosen in steps:
        place = steps.index(panel.chosen) if panel.evenly_spaced else panel.chosen
        axes.axvline(place, color="0.4", linestyle=":", linewidth=0.9)
    if panel.logarithmic_y and max(panel.means(), default=0) > 0:
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter(lambda y, _: f"{y:g}")
        axes.yaxis.set_minor_formatter(lambda *_: "")
    if panel.frontier and panel.means():
        _draw_frontier(axes, panel)


def _draw_line(axes: Any, line: Line, positions: list[Any]) -> None:
    """Draw the means ± one standard deviation, as a band. A lone point or a name gets a bar."""
    points = line.points.values()
    means = [point.mean if point else np.nan for point in points]
    spreads = np.array([(point.std or 0) if point else np.nan for point in points])
    lows, highs = means - spreads, means + spreads
    style, colour = line.style.arguments(), line.style.colour
    are_names = all(isinstance(x, str) for x in line.points)
    if are_names:
        style["linestyle"] = "none"  # nothing lies between two names
    if len(positions) > 1 and not are_names:
        axes.fill_between(positions, lows, highs, color=colour, alpha=0.15, linewidth=0)
    else:
        axes.vlines(positions, lows, highs, color=colour, linewidth=0.7)
        style["markersize"] = style.get("markersize", RC_PARAMS["lines.markersize"]) + 1.5
    axes.plot(positions, means, markevery=0.12 if len(positions) > _MOST_MARKERS else None, **style)


def _draw_frontier(axes: Any, panel: Panel) -> None:
    points = [(x, point.mean) for line in panel.lines for x, point in line.points.items() if point]
    costs, scores = np.transpose(sorted(points))
    best = panel.frontier * np.maximum.accumulate(panel.frontier * scores)
    axes.step(costs, best, where="post", color="0.6", linewidth=0.8, zorder=1)


def draw_heat_map(
    axes: Any, panel: Panel, colour_range: tuple[float, float], is_wide: bool
) -> None:
    """Draw a row of colours for each line, with the values written in if there is room."""
    xs = panel.xs()
    means = np.full((len(panel.lines), len(xs)), np.nan)
    for row, line in enumerate(panel.lines):
        for x, point in line.points.items():
            if point:
                means[row, xs.index(x)] = point.mean
    lowest, highest = colour_range
    image = axes.imshow(means, origin="lower", aspect="auto", vmin=lowest, vmax=highest)
    axes.figure.colorbar(image, label=panel.y_label)
    axes.set_yticks(range(len(means)), [line.label for line in panel.lines])
    axes.grid(False)
    if len(xs) > (7 if is_wide else 3) or len(means) > 10:
        return
    for (row, column), mean in np.ndenumerate(means):
        text = "–" if np.isnan(mean) else f"{mean:.3f}"
        colour = "white" if image.norm(mean) < 0.55 else "black"
        axes.text(column, row, text, color=colour, size=6, ha="center", va="center")


def label_axes(axes: Any, panel: Panel, inches: float) -> None:
    """Set the ticks, labels and title of a panel that is `inches` wide."""
    xs = panel.xs()
    if panel.evenly_spaced:
        _tick_each_step(axes, xs, inches)
    elif panel.logarithmic and max(xs, default=0) > 4 * min(xs, default=0):
        _tick_logarithmically(axes, xs)
    else:
        n_steps = 4 if max(xs, default=0) >= 1000 else 6  # long labels need more room
        axes.locator_params(axis="x", nbins=n_steps, steps=[1, 2, 4, 5, 10])
        axes.xaxis.set_major_formatter(lambda x, _: tick_label(x))
    if panel.ticks_at_points and not panel.evenly_spaced:
        _tick_the_points(axes, sorted(xs), inches)
    axes.set(
        title=wrap_to_width(panel.title, inches - 0.5),
        xlabel=wrap_to_width(panel.x_label, inches - 0.5),
        ylabel=wrap_to_width(panel.rows_label or panel.y_label, PANEL_INCHES - 0.2),
    )


def wrap_to_width(text: str, inches: float) -> str:
    """Return the text with line breaks, so that it fits the width in the current font."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    def fits(line: str) -> bool:
        points, _, _ = text_to_path.get_text_width_height_descent(line, FontProperties(), False)
        return points / 72 <= inches - 0.15

    if plain(text) != text:  # a line break would spoil its maths
        return text
    for n_letters in range(min(len(text), int(inches / 0.04)), 3, -3):
        lines = textwrap.wrap(text, n_letters)
        if all(map(fits, lines)):
            return "\n".join(lines)
    return text


def _tick_each_step(axes: Any, xs: list[Any], inches: float) -> None:
    """Label evenly spaced steps. Crowded labels are rotated, and very many are thinned out."""
    labels = [_shortened(label) for label in _step_labels(xs)]
    rotation = {}
    if len(xs) * max(map(len, labels)) * _LETTER_INCHES > inches - 0.6:
        rotation = {
            "rotation": 90 if len(xs) > 3 * inches else 40,
            "ha": "right",
            "va": "center",
            "rotation_mode": "anchor",
        }
    every = len(xs) // int(7 * inches) + 1
    axes.set_xticks(range(len(xs))[::every], labels[::every], **rotation)


def _tick_the_points(axes: Any, xs: list[Any], inches: float) -> None:
    """Put the ticks at these values, unless their labels would touch."""
    labels, places = _step_labels(xs), axes.xaxis.get_transform().transform(np.array(xs, float))
    share = np.diff(places).min() / np.ptp(places) if xs[1:] else 1
    if share * (inches - 0.6) > (max(map(len, labels)) + 0.5) * _LETTER_INCHES:
        axes.set_xticks(xs, labels)
        axes.set_xticks([], minor=True)


def _tick_logarithmically(axes: Any, xs: list[Any]) -> None:
    """Use a logarithmic scale, with a linear stretch for zero if zero is among the values."""
    least = min(x for x in xs if x > 0)
    if min(xs) > 0:
        axes.set_xscale("log")
    else:
        axes.set_xscale("symlog", linthresh=least, linscale=0.9)
    spans_one_decade = max(xs) < 12 * least

    def minor_tick(x: float, _: Any) -> str:
        first_digit = f"{x:e}"[0]
        return tick_label(x) if spans_one_decade and first_digit in "25" else ""

    axes.xaxis.set_major_formatter(lambda x, _: tick_label(x))
    axes.xaxis.set_minor_formatter(minor_tick)


def _step_labels(xs: list[Any]) -> list[str]:
    """Return the labels of steps: as powers of ten, which are short, if all steps are such."""
    powers = {float(f"1e{n}"): f"10{str(n).translate(_SUPERSCRIPTS)}" for n in range(-12, 13)}
    powers[0] = "0"
    if all(x in powers for x in xs) and any(0 < x < 0.01 for x in xs):
        return [powers[x] for x in xs]
    return [tick_label(x) for x in xs]


def _shortened(label: str) -> str:
    if " " in label:
        return textwrap.shorten(label, _LONGEST_TICK, placeholder="…")
    return label[:_LONGEST_TICK]


def tick_label(x: Any) -> str:
    if x == "null":
        return "none"
    return f"{x:,g}" if isinstance(x, int | float) and not isinstance(x, bool) else str(x)
