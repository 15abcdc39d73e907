"""A table from CSV or TSV, as spreadsheets and data frames save them."""

import itertools
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TextIO

import numpy as np

from splh_bench.data.readers.cells import Form
from splh_bench.data.readers.table import Column, Table
from splh_bench.data.readers.table_building import Chunk, Source, build_table
from splh_bench.data.readers.text_layout import (
    Layout,
    layout_of,
    open_text,
    rows_in,
    without_thousands,
)
from splh_bench.errors import InputError

MAX_BYTES = 4 << 30

_CHUNK_LETTERS = 1 << 17


def read_text_table(path: Path, thousands: str | None = None) -> Table:
    """The cells below any title and header. Columns with neither a name nor a cell are dropped."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"it is past the limit of {MAX_BYTES >> 30} GB for text; save it as .h5")
    layout = layout_of(path, thousands)
    for name, count in Counter(filter(None, layout.names)).items():
        if count > 1:
            raise InputError(f"two columns are named '{name}'")
    chunks = partial(_chunks, path, layout)
    table = build_table(Source(layout.names, layout.forms, chunks, True, layout.decimal))
    table.columns = [column for column in table.columns if column.name or not _is_empty(column)]
    return table


def _chunks(path: Path, layout: Layout, _: list[Form]) -> Iterator[Chunk]:
    n_rows = max(int(_CHUNK_LETTERS / layout.row_length), 1)
    with open_text(path) as file:
        rows = _rows(file, layout)
        while some := dict(itertools.islice(rows, n_rows)):
            yield Chunk(np.array(list(some.values()), dtype=object), np.array(list(some)))


def _rows(file: TextIO, layout: Layout) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not blank, each with its line and with a cell for every name."""
    reader, width = rows_in(file, layout.delimiter), len(layout.names)
    unnamed = [j for j, name in enumerate(layout.names) if j and not name]
    n_needed = max(j + 1 for j, name in enumerate(layout.names) if name or not j)
    line = 1
    for number, row in enumerate(reader):
        if number >= layout.n_skipped and any(map(str.strip, row)):
            if len(row) < n_needed:
                raise InputError(f"line {line} has only {len(row)} of {n_needed} cells")
            if len(row) != width or unnamed:
                row += [""] * (width - len(row))
                if "".join([*row[width:], *(row[j] for j in unnamed)]).strip():
                    raise InputError(f"line {line} has more cells than the others")
            yield line, without_thousands(row[:width], layout.thousands)
        line = reader.line_num + 1


def _is_empty(column: Column) -> bool:
    return column.texts is None and bool(np.isnan(column.numbers).all())
