"""How figures look. A method has one colour and one marker in all of them."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

COLUMN_INCHES, PAGE_INCHES = 3.5, 7.16  # IEEE's widths

RC_PARAMS: Any = {
    "font.family": ["STIXGeneral", "DejaVu Sans"],  # both come with matplotlib
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.linewidth": 0.4,
    "grid.color": "0.9",
    "legend.frameon": False,
    "lines.linewidth": 1.0,
    "lines.markersize": 3.2,
    "lines.markeredgewidth": 0.7,
    "pdf.fonttype": 42,  # TrueType, since publishers refuse Type 3
    "text.parse_math": False,  # a $ in a user's label is a dollar
}


@dataclass(frozen=True)
class Style:
    colour: str
    marker: str
    is_variant: bool = False
    """A variant is dashed and hollow."""

    def arguments(self) -> dict[str, Any]:
        return {
            "color": self.colour,
            "marker": self.marker,
            "linestyle": "--" if self.is_variant else "-",
            "markerfacecolor": "white" if self.is_variant else self.colour,
        }


_OTHERS = [
    Style(colour, marker)
    for marker in "*x+12"
    for colour in ("#CC3311", "#0077BB", "#EE3377", "#009988")
]
_SYMBOLS = {"sigma": "σ", "lambda1": "λ₁", "lambda2": "λ₂", "eta": "η", "n_t": "nₜ"}


def method_styles(names: Iterable[str], fixed: dict[str, Style]) -> dict[str, Style]:
    """A method with no fixed style gets one from its name; only a clash moves it on to the next."""
    styles: dict[str, Style] = {}
    for name in sorted(names):
        if name in fixed:
            styles[name] = fixed[name]
        else:
            start = zlib.crc32(name.encode())
            choices = [_OTHERS[(start + step) % len(_OTHERS)] for step in range(len(_OTHERS))]
            styles[name] = next(
                (style for style in choices if style not in styles.values()), choices[0]
            )
    return styles


def symbol(parameter: str) -> str:
    """A parameter as it is printed."""
    return _SYMBOLS.get(parameter, parameter)


def nth_style(index: int) -> Style:
    """For lines that stand for something else than methods."""
    colours = (
        "#0072B2",
        "#D55E00",
        "#009E73",
        "#CC79A7",
        "#E69F00",
        "#56B4E9",
        "#000000",
    )  # Okabe and Ito
    return Style(
        colours[index % len(colours)], "osD^vP<>X"[index % 9], index // len(colours) % 2 == 1
    )
