"""How figures look. A method has one colour and one marker in all of them."""

import re
import unicodedata
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product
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
    "mathtext.fontset": "stix",
}


@dataclass(frozen=True)
class Style:
    colour: str
    marker: str
    is_variant: bool = False
    """A variant is dashed and hollow."""
    dashes: str | None = None
    """One of matplotlib's line styles, which replaces the solid or dashed line."""
    is_focus: bool = False
    is_level: bool = False
    """Whether a lone point is drawn as a level line across its panel, as a reference's is."""

    def arguments(self) -> dict[str, Any]:
        """Return the keyword arguments of matplotlib's `plot`."""
        arguments: dict[str, Any] = {
            "color": self.colour,
            "marker": self.marker,
            "linestyle": self.dashes or ("--" if self.is_variant else "-"),
            "markerfacecolor": "white" if self.is_variant else self.colour,
        }
        if self.is_focus:
            arguments |= {"linewidth": 2.0, "markersize": 7.5, "zorder": 3}
        return arguments


FOCUS = Style("#CC3311", "*", is_focus=True)

# Marker, fill and dashes tell any two apart without colour, also from those in styles.yaml.
_OTHERS = [
    Style(("#0077BB", "#EE3377", "#009988", "#BB5500", "#5544AA")[i % 5], marker, is_hollow, "-.")
    for i, (is_hollow, marker) in enumerate(product((False, True), "osD^v<>pPXhd"))
]
_OKABE_ITO = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "osD^vP<>X"
_DASHES = ("-", "--", ":", "-.")
_SYMBOLS = {unicodedata.name(letter).split()[-1].lower(): letter for letter in "αβγδεηθκμνρστω"}
_SYMBOLS |= {"lam": "λ", "lambda": "λ", "n_t": "nₜ"}


def method_styles(names: Iterable[str], fixed: dict[str, Style]) -> dict[str, Style]:
    """Return each method's style: its fixed one, or else a free one that its name selects."""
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
    """Return a parameter's name as it is printed unless its method says otherwise: σ for sigma."""
    name, number = re.findall(r"(.*?)(\d*)$", parameter)[0]
    if name not in _SYMBOLS:
        return parameter
    return _SYMBOLS[name] + "".join(chr(ord("₀") + int(digit)) for digit in number)


def nth_style(index: int) -> Style:
    """Return the style of a line that stands for something other than a method."""
    cycle, position = divmod(index, len(_MARKERS))
    return Style(
        colour=_OKABE_ITO[index % len(_OKABE_ITO)],
        marker=_MARKERS[position],
        is_variant=cycle % 2 == 1,
        dashes=_DASHES[cycle % len(_DASHES)],
    )
