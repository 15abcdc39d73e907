"""A figure of line plots, written as PDF, PNG and the CSV behind them."""

import io
import textwrap
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from splh_bench.files import replacing, write_text
from splh_bench.report.escaping import csv_text
from splh_bench.report.results import Estimate
from splh_bench.report.style import COLUMN_INCHES, PAGE_INCHES, RC_PARAMS, Style

_PANEL_INCHES, _TEXT_LINE_INCHES, _LETTER_INCHES, _DPI = 1.85, 0.16, 0.055, 250
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass
class Line:
    label: str
    style: Style
    dataset: str
    points: dict[Any, Estimate | None]
    """None leaves a gap."""


@dataclass
class Panel:
    title: str
    x_label: str
    y_label: str
    lines: list[Line]
    evenly_spaced: bool = False
    """Whether the x values are steps, such as decades or names, and not places on a scale."""
    logarithmic: bool = False


@dataclass
class Figure:
    title: str
    stem: str
    panels: list[Panel]
    heading: str = ""
    """Drawn above the legend."""
    footer: str = ""
    """Drawn below the panels."""
    notes: list[str] = field(default_factory=list)


def write_figure(figure: Figure, folder: Path) -> list[Path]:
    import matplotlib  # here, as below: slow to import, and many commands draw nothing
    from PIL import Image

    pdf, png, csv = (folder / f"{figure.stem}.{suffix}" for suffix in ("pdf", "png", "csv"))
    with matplotlib.rc_context(RC_PARAMS):
        drawing, pixels = draw_figure(figure), io.BytesIO()
        drawing.savefig(pixels, format="tiff", dpi=_DPI)
        drawing.set_layout_engine("none")  # keeps the layout that was just worked out
        with replacing(pdf) as temporary:
            drawing.savefig(
                temporary, format="pdf", metadata={"CreationDate": None, "Title": figure.title}
            )
    with replacing(png) as temporary:  # a palette makes the file a third of the size
        image = (
            Image.open(pixels)
            .convert("RGB")
            .quantize(method=Image.Quantize.MEDIANCUT, dither=Image.Dither.NONE)
        )
        image.save(temporary, format="png", dpi=(_DPI, _DPI))
    write_text(csv, _as_csv(figure))
    return [pdf, png, csv]


def draw_figure(figure: Figure) -> Any:
    """The matplotlib figure. The legend has a band of its own above the panels."""
    from matplotlib.figure import Figure as Drawing
    from matplotlib.lines import Line2D

    n_panels = len(figure.panels)
    n_columns = 2 if n_panels == 4 else min(n_panels, 3)
    n_rows, width = -(-n_panels // n_columns), COLUMN_INCHES if n_panels == 1 else PAGE_INCHES
    styles = {
        line.label: line.style for panel in figure.panels for line in panel.lines if line.label
    }
    longer_half = sorted(map(len, styles))[len(styles) // 2 :]  # a column is as wide as its longest
    most_entries = max(int(width / (0.55 + _LETTER_INCHES * np.mean(longer_half or 1))), 1)
    legend_rows = -(-len(styles) // most_entries)
    footer = textwrap.wrap(figure.footer, int(width / _LETTER_INCHES))
    text_lines = legend_rows + bool(figure.heading) + len(footer)
    drawing = Drawing(
        (width, n_rows * _PANEL_INCHES + (text_lines + 1) * _TEXT_LINE_INCHES), layout="constrained"
    )
    for place, panel in enumerate(figure.panels, start=1):
        _draw_panel(drawing.add_subplot(n_rows, n_columns, place), panel, width / n_columns)
    handles = [Line2D([], [], **style.arguments()) for style in styles.values()]
    if styles or figure.heading:
        ncols = -(-len(styles) // legend_rows) if styles else 1
        drawing.legend(
            handles,
            list(styles),
            loc="outside upper center",
            ncols=ncols,
            title=figure.heading or None,
            columnspacing=1.2,
        )
    if footer:
        drawing.supxlabel("\n".join(footer), fontsize=7, color="0.3")
    return drawing


def _draw_panel(axes: Any, panel: Panel, inches: float) -> None:
    xs = list(dict.fromkeys(x for line in panel.lines for x in line.points))
    for line in panel.lines:
        places = [xs.index(x) if panel.evenly_spaced else x for x in line.points]
        mean = np.array([point.mean if point else np.nan for point in line.points.values()])
        std = np.array([(point.std or 0) if point else np.nan for point in line.points.values()])
        axes.plot(
            places, mean, markevery=0.12 if len(places) > 24 else None, **line.style.arguments()
        )
        if len(places) > 1:
            axes.fill_between(
                places, mean - std, mean + std, color=line.style.colour, alpha=0.15, linewidth=0
            )
        else:
            axes.errorbar(places, mean, std, color=line.style.colour)
    if panel.evenly_spaced:
        labels = _step_labels(xs)
        crowded = len(xs) * max(map(len, labels)) * _LETTER_INCHES > inches - 0.5
        axes.set_xticks(
            range(len(xs)), labels, **({"rotation": 40, "ha": "right"} if crowded else {})
        )
    elif panel.logarithmic:
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter(lambda x, _: _tick(x))
        axes.tick_params(axis="x", which="minor", labelbottom=False)
    else:
        n_steps = 4 if max(xs, default=0) >= 1000 else 6  # long labels need more room
        axes.locator_params(axis="x", nbins=n_steps, steps=[1, 2, 4, 5, 10])
        axes.xaxis.set_major_formatter(lambda x, _: _tick(x))
    if not any(point for line in panel.lines for point in line.points.values()):
        axes.set_ylim(0, 1)  # matplotlib would show negative scores
    title = textwrap.fill(panel.title, int((inches - 0.3) / _LETTER_INCHES))
    axes.set(title=title, xlabel=panel.x_label, ylabel=panel.y_label)


def _step_labels(xs: list[Any]) -> list[str]:
    """Powers of ten, which are short enough for a narrow panel, if all the steps are such."""
    powers = {0: "0"} | {
        float(f"1e{n}"): f"10{str(n).translate(_SUPERSCRIPTS)}" for n in range(-12, 13)
    }
    if all(x in powers for x in xs) and any(0 < x < 0.01 for x in xs):
        return [powers[x] for x in xs]
    return [_tick(x) for x in xs]


def _tick(x: Any) -> str:
    return f"{x:,g}" if isinstance(x, int | float) and not isinstance(x, bool) else str(x)


def _as_csv(figure: Figure) -> str:
    rows = [
        [
            line.dataset,
            panel.title,
            line.label,
            panel.x_label,
            x,
            panel.y_label,
            round(point.mean, 6),
            point.std and round(point.std, 6),
            len(point.values),
        ]
        for panel in figure.panels
        for line in panel.lines
        for x, point in line.points.items()
        if point
    ]
    return csv_text(
        ["dataset", "panel", "line", "x_name", "x", "metric", "mean", "std", "n_runs"], rows
    )
