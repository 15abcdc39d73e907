"""The refusal of a file: what it holds, and the keys that would let it be read."""

import math
import shlex
import textwrap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from splh_bench.errors import InputError

ROWS_SHOWN = 3

_CELL_WIDTH, _VALUES_SHOWN = 40, 4
Spelling = Callable[[str, str], str]
"""From an option's name and value to the words that a user types."""


def as_cell(value: Any) -> str:
    """A number or a text in short, or the first values of a row."""
    if np.ndim(value):
        values = np.ravel(value)
        more = ["…"] if len(values) > _VALUES_SHOWN else []
        return f"[{' '.join([*map(as_cell, values[:_VALUES_SHOWN]), *more])}]"
    if isinstance(value, float | np.floating):
        if math.isnan(value):
            return ""
        is_whole = value.is_integer() and math.fabs(value) < 1e15
        return f"{value:.0f}" if is_whole else f"{value:.5g}"
    text = "".join(letter if letter.isprintable() else " " for letter in str(value))
    return text if len(text) <= _CELL_WIDTH else f"{text[: _CELL_WIDTH - 1]}…"


def aligned(columns: Sequence[Sequence[str]]) -> str:
    """Columns of equal length, side by side."""
    widths = [max(map(len, column)) for column in columns]
    lines = ("  ".join(map(str.ljust, row, widths)) for row in zip(*columns, strict=True))
    return "\n".join(line.rstrip() for line in lines)


def as_key(name: str, value: str) -> str:
    """An option as a run takes it."""
    return f"dataset.{name}={shlex.quote(value)}"


@dataclass(frozen=True)
class Remedy:
    """Options by name, and the case in which they are right."""

    options: dict[str, str]
    when: str


WITHOUT_LABELS = Remedy(
    {"labels": "none", "neighbours": "N"},
    "if there are no labels; each query's N nearest items are then the relevant ones",
)


class RefusalError(InputError):
    """`preview` shows the file as it was understood. `spell` is set by the command that asked."""

    def __init__(self, cause: str, *remedies: Remedy, preview: str = "") -> None:
        super().__init__(cause)
        self.cause, self.remedies, self.preview = cause, remedies, preview
        self.spell: Spelling = as_key

    def __str__(self) -> str:
        lines = [f"{self.cause}."]
        if self.preview:
            lines += ["It was understood as:", textwrap.indent(self.preview, "    ")]
        if self.remedies:
            lines.append("Add one of these:" if self.remedies[1:] else "Add:")
        for remedy in self.remedies:
            words = " ".join(self.spell(name, value) for name, value in remedy.options.items())
            lines.append(f"  {words}   ({remedy.when})")
        return "\n".join(lines)


@contextmanager
def showing(preview: Callable[[], str]) -> Iterator[None]:
    """Give this preview to a refusal that is raised in the block without one."""
    try:
        yield
    except RefusalError as error:
        error.preview = error.preview or preview()
        raise
