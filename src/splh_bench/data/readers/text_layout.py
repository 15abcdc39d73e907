"""How a text file is laid out: its delimiter, its decimal mark, and any title and header."""

import csv
import itertools
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

import chardet

from splh_bench.data.advice import RefusalError, Remedy
from splh_bench.data.readers import cells
from splh_bench.data.readers.cells import Form
from splh_bench.data.readers.column_names import is_label_name
from splh_bench.errors import InputError, unknown_name

# Numbers are too unlike prose to tell all code pages apart, and labels need only stay distinct.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32",
              "cp1252", "cp932", "gb18030"]  # fmt: skip
_BYTES_FOR_ENCODING = 1 << 16
_SAMPLED_ROWS, _SAMPLED_LETTERS, _LEAST_LINES = 200, 1 << 17, 12
_ROWS_FOR_DELIMITER = 8

_THOUSANDS = {"comma": ",", "point": ".", "none": ""}
_GROUPED = {
    ",": re.compile(r"[-+−]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?"),
    ".": re.compile(r"[-+−]?[1-9]\d{0,2}(\.\d{3})+(,\d+)?"),
}

Row = list[str]


@dataclass(frozen=True)
class Layout:
    delimiter: str
    decimal: str
    thousands: str
    """The mark between groups of three digits, or ""."""
    n_skipped: int
    """The rows of any title and header."""
    names: list[str]
    """Without a header, the columns' numbers. Columns past the header's end have no name."""
    forms: list[Form]
    row_length: float
    """In letters, on average."""


def open_text(path: Path) -> TextIO:
    with path.open("rb") as file:
        start = file.read(_BYTES_FOR_ENCODING)
    found = chardet.detect(start, include_encodings=_ENCODINGS, no_match_encoding="utf-8")
    return path.open(encoding=found["encoding"], errors="backslashreplace")


def first_lines(path: Path) -> list[str]:
    with open_text(path) as file:
        lines = file.readlines(_SAMPLED_LETTERS)
        return [*lines, *itertools.islice(file, max(_LEAST_LINES - len(lines), 0))]


def layout_of(path: Path, thousands: str | None = None) -> Layout:
    """`thousands` is a key of `_THOUSANDS`, or None to go by the file."""
    if thousands not in (None, *_THOUSANDS):
        raise unknown_name("thousands", str(thousands), _THOUSANDS)
    lines = first_lines(path)
    delimiter = min("\t;,| ", key=lambda mark: _misfit(lines, mark))
    rows = _split(lines, delimiter)
    grouping = _THOUSANDS[thousands] if thousands else _thousands_in(rows)
    rows = [without_thousands(row, grouping) for row in rows]
    n_skipped, names = _header(rows)
    body = [row for row in rows[n_skipped:] if any(row)]
    columns = list(itertools.zip_longest(*body, fillvalue=""))
    columns += [()] * (len(names) - len(columns))
    names += [""] * (len(columns) - len(names))
    marks = {
        mark
        for name, column in zip(names, columns, strict=True)
        for cell in column
        for mark in ".,"
        if mark in cell and not is_label_name(name) and cells.NUMBER.fullmatch(cell)
    }
    decimal = "," if marks == {","} and (delimiter != "," or thousands) else "."
    row_length = sum(len(cell) + 1 for row in body for cell in row) / max(len(body), 1)
    forms = [
        cells.form_of(column, could_be_tags=is_label_name(name))
        for name, column in zip(names, columns, strict=True)
    ]
    return Layout(
        delimiter,
        "," if grouping == "." else decimal,
        grouping,
        n_skipped,
        names,
        forms,
        max(row_length, 1),
    )


def without_thousands(row: Row, mark: str) -> Row:
    if not mark:
        return row
    return [
        cell.replace(mark, "") if _GROUPED[mark].fullmatch(cell.strip()) else cell for cell in row
    ]


def _thousands_in(rows: list[Row]) -> str:
    """Return the mark that groups digits. Refuse one that could as well be the decimal mark."""
    columns = [
        {cell for cell in column[1:] if re.fullmatch(r"[-+−]?[\d.,]+", cell)}
        for column in itertools.zip_longest(*rows, fillvalue="")
        if not any(map(is_label_name, column[:1]))
    ]
    for name, mark in (("comma", ","), ("point", ".")):
        marked = {cell for column in columns for cell in column if mark in cell}
        if not marked or not all(map(_GROUPED[mark].fullmatch, marked)):
            continue
        if not all(map(cells.NUMBER.fullmatch, marked)):  # such as 1,300,000 or 1,300.5
            return mark
        # Three decimals after a point are usual, unless whole numbers in their column have none.
        if mark == "," or any(one & marked and any(map(str.isdecimal, one)) for one in columns):
            example = min(marked)
            raise RefusalError(
                f"the {name} in numbers such as {example} could separate thousands or decimals",
                Remedy({"thousands": name}, f"if that is {example.replace(mark, '')}"),
                Remedy({"thousands": "none"}, "if it is a decimal mark"),
            )
    return ""


def rows_in(lines: TextIO | list[str], delimiter: str) -> Any:
    """A reader of the csv module."""
    csv.field_size_limit(2**31 - 1)  # with a wrong delimiter, a whole line is one field
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _split(lines: list[str], delimiter: str) -> list[Row]:
    rows = list(itertools.islice(rows_in(lines, delimiter), _SAMPLED_ROWS))
    if rows[1:] and any(cell.endswith("\n") for cell in rows[-1]):
        rows.pop()  # the sample ends inside a cell of several lines
    return [[cell.strip() for cell in row] for row in rows]


def _misfit(lines: list[str], delimiter: str) -> tuple[bool, int, int, int]:
    """The right delimiter gives rows of several cells, all as long, and mostly of values."""
    rows = [row for row in _split(lines, delimiter) if any(row)]
    last = [cell for row in rows[-_ROWS_FOR_DELIMITER:] for cell in row]
    names = [cell for cell in last if not cells.is_value(cell)]
    n_uneven = len(rows) - max(Counter(map(len, rows)).values(), default=0)
    width = _usual_width(rows)
    are_words = delimiter == " " and n_uneven > 0 and names == last  # such as "polar bear"
    return width < 2 or are_words, n_uneven, sum(map(len, names)), -width


def _width(row: Row) -> int:
    return next((len(row) - i for i, cell in enumerate(reversed(row)) if cell), 0)


def _usual_width(rows: list[Row]) -> int:
    widths = Counter(_width(row) for row in rows if any(row))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _header(rows: list[Row]) -> tuple[int, list[str]]:
    """The first row of data, and the columns' names; without a header, their numbers."""
    width = _usual_width(rows)
    filled = [i for i, row in enumerate(rows) if any(row)]
    if not filled:
        raise InputError("it has no rows of data")
    start = next(
        i
        for i in filled
        if (2 * sum(map(bool, rows[i])) > width and not rows[i][0].startswith("# "))
        or _width(rows[i]) == width
    )
    top = rows[start][: max(width, _width(rows[start]))]
    below = [rows[i] for i in filled if i > start]
    if not below:
        raise InputError("it has no rows of data, or only one")
    of_values = _columns_of_values(below[1:] or below)
    is_mostly_names = 2 * _names_in(top, of_values) >= max(len(of_values), 1)
    if not (is_mostly_names or _has_label_name(top, below) or _counts(top, below)):
        # Where the last label is often empty, the usual row is one cell short.
        n_wider = sum(_width(row) == width + 1 for row in [top, *below])
        return start, [str(i) for i in range(width + (n_wider > 1))]
    second = below[0]
    if 0 < _names_in(second, of_values) == sum(1 for j in of_values if any(second[j : j + 1])):
        raise InputError(
            f"line {rows.index(second) + 1} holds no numbers."
            " If it gives units or a second header, delete it"
        )
    names = [top[0].lstrip("# "), *top[1:]]
    firsts = {row[0] for row in below if "." not in row[0] or not cells.is_value(row[0])}
    if _width(top) == width - 1 and top[0] and len(firsts) == len(below):
        names = ["", *names[: width - 1]]  # R writes no name above the rows' names
    if all(name.isdigit() for name in names) and len({*names}) < len(names):
        names = [str(i) for i in range(len(names))]  # two data frames were joined
    return start + 1, names


def _columns_of_values(rows: list[Row]) -> dict[int, int]:
    """The columns that hold no names, each with its words' length if they are hexadecimal."""
    found = {}
    for j, column in enumerate(itertools.zip_longest(*rows[:20], fillvalue="")):
        filled = [cell for cell in column if cell.lower() not in cells.MISSING]
        if cells.are_hex_words(filled):
            found[j] = len(filled[0])
        elif filled and (
            all(map(cells.NUMBER.fullmatch, filled)) or cells.form_of(filled) is not Form.TEXT
        ):
            found[j] = 0
    return found


def _names_in(row: Row, of_values: dict[int, int]) -> int:
    """How many of the row's cells are names, where the rows below have values."""

    def is_name(cell: str, hex_length: int) -> bool:
        if hex_length and cells.HEX.fullmatch(cell) and 2 * len(cell) > hex_length:
            return False
        return cell.lower() not in cells.MISSING and not cells.is_value(cell)

    return sum(is_name(row[j], length) for j, length in of_values.items() if j < len(row))


def _has_label_name(top: Row, below: list[Row]) -> bool:
    """Whether a cell such as "label" heads a column in which it never recurs."""
    return any(
        is_label_name(cell) and not any(row[j : j + 1] == [cell] for row in below)
        for j, cell in enumerate(top)
        if not re.search(r"\d", cell)  # "label_1" may be a class
    )


def _counts(top: Row, below: list[Row]) -> bool:
    """Whether the row numbers the columns, as a data frame without names does."""
    if top == ["", "0"]:
        return True
    places = [j for j, cell in enumerate(top) if cells.NUMBER.fullmatch(cell)]
    for counted in (places, places[:-1], places[1:]):  # the labels may have a number of their own
        numbers = [top[j] for j in counted]
        for first, least in ((0, 3), (1, 5)):
            if numbers == [str(first + i) for i in range(len(numbers))]:
                under = [cell for j in counted for cell in below[0][j : j + 1]]
                are_fractions = all("." in cell or "," in cell for cell in under)
                if len(numbers) >= (2 if are_fractions else least):
                    return True
    return False
