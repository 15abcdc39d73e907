"""A table, apart from how it is written."""

import re
from collections.abc import Container
from dataclasses import dataclass, field, replace
from itertools import groupby
from string import ascii_lowercase
from typing import Any

import pandas as pd

from splh_bench.report.notes import Medium, Note, Scope, in_own_file, shown_in
from splh_bench.report.text import as_frame, distinct, rounded

BETTER, WORSE = "•", "◦"
_KEY = Note("The best of a column is in bold, and the second best is underlined.", Scope.REPORT)
_KEY_BESIDE_REFERENCES = (
    "The references are not ranked, and may score higher than the best in bold."
)


@dataclass
class Cell:
    text: str
    value: float | None = None
    """What the CSV gets in place of the text."""
    std: float | None = None
    footnote: str = ""
    rank: int = 0
    """1 for the best of its column, 2 for the second."""
    is_number: bool = False
    """Whether it is aligned and stored as a number, even if it has no number to show."""
    mark: str = ""
    """`BETTER` or `WORSE`, if a test found that the focus method is."""
    is_tested: bool = False
    cite: str = ""
    """A BibTeX key."""
    is_from_labels: bool = False
    """Whether it comes from codes that were learned from labels, which are ranked on their own."""
    is_reference: bool = False
    """Whether it is that of a reference, which is not ranked."""
    has_spread: bool = False
    """Whether the CSV has a column for `std`, which a single seed leaves empty."""
    method_note: str = ""
    """The note of the method that the cell names. It is a footnote too."""
    tone: str = ""
    """The cell's colour in the HTML report: "good", "bad", "open" or "faint"."""
    warnings: tuple[str, ...] = ()
    """What was recorded with its runs. Each is a footnote too."""
    is_ranked: bool = True
    """If not, it is never the best of its column, as a size or a count is not."""

    @property
    def footnotes(self) -> list[str]:
        return distinct([self.method_note, self.footnote, *self.warnings])

    def shown_in(self, medium: Medium) -> "Cell":
        """Return the cell with the footnotes that the medium shows."""
        kept = shown_in(medium, self.footnotes)
        return replace(self, method_note="", footnote="", warnings=tuple(kept))


def number(value: float | None, style: str = ".3f") -> Cell:
    """Return a cell that shows a number in a format, or a dash for None."""
    text = "–" if value is None else format(value, style)
    return Cell(text.replace("-", "−"), value, is_number=True)


def count(value: int | None, style: str = ",d") -> Cell:
    """Return a cell with a size or a count, which is no result and so is not ranked."""
    return replace(number(value, style), is_ranked=False)


@dataclass
class Table:
    """A column is (group, name); neighbours in one group share a heading."""

    title: str
    columns: list[tuple[str, str]]
    rows: list[list[Cell]]
    notes: list[str] = field(default_factory=list)
    stem: str = ""
    """The name of its files, without the suffix."""
    csv_only: dict[str, str] = field(default_factory=dict)
    """Leading columns of the CSV, which has no title to say what the data is."""
    is_detail: bool = False
    """A detail is written to its files, but neither printed nor unfolded in the report."""
    has_notes_in_caption: bool = False
    gist: str = ""
    """A sentence on what it shows, with which its section of a report opens."""
    caption: str = ""
    """LaTeX's caption, if it is not the title. LaTeX numbers tables itself, so it has no number."""
    closing: str = ""
    """The line on which the terminal ends, if this is the command's main table."""
    block_starts: list[int] = field(default_factory=list)
    """The rows above which a rule is drawn."""
    is_for_appendix: bool = False
    """Whether a results section leaves it to its appendix."""

    def to_frame(self) -> pd.DataFrame:
        """Return the numbers of its CSV, as a pandas DataFrame."""
        return as_frame(self.data_rows())

    def data_rows(self) -> list[dict[str, Any]]:
        """Return numbers as numbers. Where one is missing, the last column says why."""
        keys = _column_keys(self.columns)
        with_std, tested = (
            {
                key
                for row in self.rows
                for key, cell in zip(keys, row, strict=True)
                if getattr(cell, name)
            }
            for name in ("has_spread", "is_tested")
        )
        rows = []
        for row in self.rows:
            values: dict[str, Any] = dict(self.csv_only)
            marks = {}
            for key, cell in zip(keys, row, strict=True):
                values[key] = rounded(cell.value) if cell.is_number else cell.text
                if key in with_std:
                    values[f"{key}_std"] = rounded(cell.std)
                if key in tested:
                    marks[f"{key}_focus_is"] = {BETTER: "better", WORSE: "worse"}.get(cell.mark)
            note = " ".join(
                shown_in(in_own_file, (text for cell in row for text in cell.footnotes))
            )
            rows.append(values | marks | {"note": note})
        return rows

    def rank_columns(self, lowest_in: Container[int] = ()) -> "Table":
        """Mark each column's two highest values as printed; in the given columns, the lowest."""
        for index, whole_column in enumerate(zip(*self.rows, strict=True)):
            column = [cell for cell in whole_column if cell.is_ranked]
            usual = [cell for cell in column if not (cell.is_from_labels or cell.is_reference)]
            apart = [cell for cell in column if cell.is_from_labels and cell.value is not None]
            for cells in (usual, apart):
                _rank(cells, lowest_is_best=index in lowest_in)
        return self

    def groups(self) -> list[tuple[str, int]]:
        """Return each group's heading and number of columns; none if no column is in a group."""
        names = [group for group, _ in self.columns]
        return [(name, len(list(run))) for name, run in groupby(names)] if any(names) else []

    def name_column(self) -> int | None:
        """Return the column of the methods' names, which stays in view on a narrow screen."""
        return next((i for i, (_, name) in enumerate(self.columns) if name == "Method"), None)

    def numeric(self) -> list[bool]:
        """Return whether each column holds numbers."""
        return [any(row[i].is_number for row in self.rows) for i in range(len(self.columns))]

    def footnote_letters(self) -> dict[str, str]:
        """Return the letter of each footnote: a to z, then aa to zz, and so on."""
        footnotes = distinct(text for row in self.rows for cell in row for text in cell.footnotes)
        return {text: ascii_lowercase[i % 26] * (i // 26 + 1) for i, text in enumerate(footnotes)}

    def notes_with_key(self) -> list[str]:
        """Return the notes, with the meaning of bold and underlined cells if there are any."""
        cells = [cell for row in self.rows for cell in row]
        if not any(cell.rank for cell in cells):
            return list(self.notes)
        has_references = any(cell.is_reference and cell.value is not None for cell in cells)
        return [*self.notes, _KEY, *([_KEY_BESIDE_REFERENCES] if has_references else [])]

    def shown_in(self, medium: Medium) -> "Table":
        """Return the table with the notes, its key among them, that the medium shows."""
        rows = [[cell.shown_in(medium) for cell in row] for row in self.rows]
        return replace(self, rows=rows, notes=shown_in(medium, self.notes_with_key()))


def _rank(cells: list[Cell], lowest_is_best: bool) -> None:
    """Set the rank of each cell. Values that print alike share one, and a lone cell gets none."""
    shown = [None if cell.value is None else round(cell.value, 3) for cell in cells]
    values = {value for value in shown if value is not None}
    best_two = sorted(values, reverse=not lowest_is_best)[:2] if len(cells) > 1 else []
    for cell, value in zip(cells, shown, strict=True):
        cell.rank = best_two.index(value) + 1 if value in best_two else 0


def _column_keys(columns: list[tuple[str, str]]) -> list[str]:
    """Return the names in the CSV, such as map_at_1000_32 for ("mAP@1,000", "32")."""
    keys: list[str] = []
    for group, name in columns:
        text = re.sub(r"@(?=\d)", " at ", f"{group} {name}".replace(",", ""))
        key = re.sub(r"\W+", "_", text.lower()).strip("_")
        keys.append(f"{key}_{len(keys)}" if key in keys else key)
    return keys
