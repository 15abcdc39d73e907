"""Features and labels from CSV or TSV, as spreadsheets and data frames save them."""

import csv
import io
import itertools
import re
from collections import Counter
from fnmatch import fnmatchcase
from pathlib import Path

import charset_normalizer
import numpy as np
import pandas as pd

from splh_bench.data.layouts import Samples, check_size
from splh_bench.errors import InputError, unknown_name
from splh_bench.labels import as_labels

MAX_BYTES = 4 << 30

_LABEL_NAMES = ("label", "labels", "class", "target", "category", "y",
                "label[_ ]id", "class[_ ]id", "category[_ ]id", "label?*")  # fmt: skip
_ID_NAME = re.compile(
    r"|unnamed: \d+|index|(.*[_ ])?(id|name|path|file)|file(name|path)", re.IGNORECASE
)
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|[-+]?inf|nan", re.IGNORECASE)
_IS_QUERY = {"query": True, "test": True, "database": False, "train": False}
_LINES_SAMPLED = 200
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "latin_1"]


def read_delimited(path: Path, features: str | None, labels: str | None) -> Samples:
    """`features` and `labels` choose columns by name, by a pattern with *, or by number from 0."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"it is past the limit of {MAX_BYTES >> 30} GB for text; save it as .h5")
    # Numbers are too unlike prose to tell code pages apart, and labels need only stay distinct.
    decoded = charset_normalizer.from_path(path, cp_isolation=_ENCODINGS, threshold=10).best()
    table = _parse(str(decoded))
    if len(table) < 2:
        raise InputError("it has no rows of data, or only one")
    is_query = _own_split(table)
    label_columns = _matching(table, labels) if labels else _find_labels(table)
    others = [name for name in table if name not in label_columns and not _ID_NAME.fullmatch(name)]
    columns = _matching(table.drop(columns=label_columns), features) if features else others
    check_size("the features", (len(table), len(columns)))
    first, *more = label_columns
    origin = f"columns '{first}' to '{more[-1]}'" if more else f"column '{first}'"
    return Samples([_numbers(table[columns])], _labels(table[label_columns]), is_query, origin)


def _parse(text: str) -> pd.DataFrame:
    """The cells below any title and header, indexed by line number."""
    lines = list(itertools.islice(io.StringIO(text, newline=None), _LINES_SAMPLED))
    # Tabs and semicolons come first, because the numbers between them may have decimal commas.
    delimiter = max("\t;,| ", key=lambda mark: min(_usual_width(_split(lines, mark)), 3))
    rows = _split(lines, delimiter)
    width = _usual_width(rows)
    if width < 2:
        raise InputError("it needs columns of features and a column of labels")
    first, names = _header(rows, width)
    has_commas = any(
        "," in cell and _NUMBER.fullmatch(cell) for row in rows[first:] for cell in row
    )
    table = pd.read_csv(
        io.StringIO(text, newline=None),
        sep=delimiter,
        decimal="," if has_commas and delimiter != "," else ".",
        names=range(max(len(names), *map(len, rows))),
        skiprows=first,
        skip_blank_lines=False,
        skipinitialspace=True,
        keep_default_na=False,
        na_values=[""],
        low_memory=False,
    )
    table.index += first + 1
    table = table.dropna(how="all")
    names += [""] * (table.shape[1] - len(names))
    named = {i: name for i, name in enumerate(names) if name or table[i].notna().any()}
    for i in named:
        if i and not named[i]:
            raise InputError(f"line {table[i].first_valid_index()} has more cells than the others")
        if names.count(named[i]) > 1 and named[i]:
            raise InputError(f"two columns are named '{named[i]}'")
    return table[list(named)].rename(columns=named)


def _split(lines: list[str], delimiter: str) -> list[list[str]]:
    rows = (next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)) for line in lines)
    return [[cell.strip() for cell in row] for row in rows]


def _width(row: list[str]) -> int:
    return max((i + 1 for i, cell in enumerate(row) if cell), default=0)


def _usual_width(rows: list[list[str]]) -> int:
    widths = Counter(_width(row) for row in rows if any(row))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _header(rows: list[list[str]], width: int) -> tuple[int, list[str]]:
    """The first row of data, and the columns' names; without a header, their numbers."""
    start = next(
        i
        for i, row in enumerate(rows)
        if (2 * sum(map(bool, row)) > width and not row[0].startswith("# ")) or _width(row) == width
    )
    top = rows[start][:width]
    below = next((i for i in range(start + 1, len(rows)) if any(rows[i])), start)
    text_above_numbers = any(
        cell and not _NUMBER.fullmatch(cell) and _NUMBER.fullmatch(under)
        for cell, under in zip(top, rows[below], strict=False)
    )
    # A data frame without names numbers its columns, perhaps after a blank above its index.
    numbers = top[not top[0] : -1]
    counts_up = len(numbers) > 2 and numbers == [str(i) for i in range(len(numbers))]
    if text_above_numbers or counts_up:
        return start + 1, [top[0].lstrip("# "), *top[1:]]
    return start, [str(i) for i in range(width)]


def _matching(table: pd.DataFrame, pattern: str) -> list[str]:
    names = [name for name in table.columns if name == pattern or fnmatchcase(name, pattern)]
    if not names and pattern.isdigit() and int(pattern) < table.shape[1]:
        names = [table.columns[int(pattern)]]
    if not names:
        raise unknown_name("column", pattern, table.columns[:50])
    return names


def _find_labels(table: pd.DataFrame) -> list[str]:
    """Columns with a usual name; else the only one of text or without a number; else the last."""
    for pattern in _LABEL_NAMES:
        if names := [name for name in table.columns if fnmatchcase(name.lower(), pattern)]:
            return names
    usable = [
        name for name in table.columns if not (_ID_NAME.fullmatch(name) and table[name].is_unique)
    ]
    text = [name for name in usable if _as_numbers(table[name]).isna().all()]
    unnumbered = [name for name in usable if not re.search(r"\d", name)]
    return next((names for names in (text, unnumbered) if len(names) == 1), [table.columns[-1]])


def _own_split(table: pd.DataFrame) -> np.ndarray | None:
    """Take a column named `split` out of the table."""
    name = next((name for name in table.columns if name.lower() == "split"), None)
    if name is None:
        return None
    cells = table.pop(name).astype(str)
    is_query = cells.str.strip().str.lower().map(_IS_QUERY)
    if is_query.isna().any():
        line = is_query.isna().idxmax()
        raise InputError(
            f"line {line}: split is '{cells[line]}', not one of {', '.join(_IS_QUERY)}"
        )
    return is_query.to_numpy(dtype=bool)


def _as_numbers(column: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(column):
        return column
    cells = column.astype(str).str.strip().str.lower().replace({"true": "1", "false": "0"})
    return pd.to_numeric(cells.str.replace("−", "-"), errors="coerce")


def _numbers(table: pd.DataFrame) -> np.ndarray:
    values = table.apply(_as_numbers).to_numpy(dtype=float)
    if (wrong := np.argwhere(~np.isfinite(values))).size:
        row, column = wrong[0]
        cell = table.iloc[row, column]
        found = "is empty" if pd.isna(cell) else f"holds '{cell}'"
        raise InputError(
            f"line {table.index[row]}, column '{table.columns[column]}' {found};"
            " every feature must be a finite number. dataset.features=PATTERN chooses columns"
        )
    return values


def _labels(table: pd.DataFrame) -> np.ndarray:
    if table.shape[1] > 1:
        return as_labels(_numbers(table), "the label columns")
    column = table.iloc[:, 0]
    numbers = _as_numbers(column)
    wrong = column.isna() | (numbers.notna().all() & (numbers % 1 != 0))
    if wrong.any():
        line = wrong.idxmax()
        found = "no label" if pd.isna(column[line]) else f"{column[line]}, which is no class,"
        raise InputError(
            f"line {line} has {found} in column '{column.name}'."
            " If the labels are elsewhere, name their column with dataset.labels=NAME"
        )
    if numbers.notna().all():
        return as_labels(numbers.to_numpy())
    return column.astype(str).str.strip().str.normalize("NFC").to_numpy(dtype=str)
