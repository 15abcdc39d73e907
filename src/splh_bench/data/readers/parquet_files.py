"""A table from Parquet. It needs the `parquet` extra."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from splh_bench.command_text import install_command
from splh_bench.data.readers.cells import Form, form_of
from splh_bench.data.readers.column_names import is_label_name
from splh_bench.data.readers.table import Table
from splh_bench.data.readers.table_building import Chunk, Source, build_table
from splh_bench.data.readers.variable import parsing
from splh_bench.data.samples import check_size, listed
from splh_bench.errors import InputError

_CHUNK_VALUES, _LEAST_CHUNK_ROWS, _MOST_CHUNK_ROWS, _SAMPLED_ROWS = 1 << 17, 64, 1024, 50


@parsing()
def read_parquet_table(path: Path) -> Table:
    try:
        from pyarrow import parquet, types
    except ImportError as error:
        install = install_command("pyarrow")
        raise InputError(f"Parquet needs the parquet extra: {install}") from error
    with parquet.ParquetFile(path) as file:
        n_rows = file.metadata.num_rows
        nested = [f.name for f in file.schema_arrow if types.is_struct(f.type)]
        names = [name for name in file.schema_arrow.names if name not in nested]
        # The metadata counts each value of a vector, so nothing has to be unpacked for this.
        groups = map(file.metadata.row_group, range(file.metadata.num_row_groups))
        n_values = sum(one.column(j).num_values for one in groups for j in range(one.num_columns))
        width = max(n_values // max(n_rows, 1), len(names))
        check_size("the table", (n_rows, width))

        size = min(max(_CHUNK_VALUES // width, _LEAST_CHUNK_ROWS), _MOST_CHUNK_ROWS)

        def chunks(forms: list[Form]) -> Iterator[Chunk]:
            start = 0
            for batch in file.iter_batches(size, columns=names):
                frame = batch.to_pandas(ignore_metadata=True, integer_object_nulls=True)
                cells = frame.astype(object).to_numpy(copy=True)
                for j in (j for j, form in enumerate(forms) if form is Form.TEXT):
                    cells[:, j] = list(map(_spelled, cells[:, j]))
                yield Chunk(cells, start + np.arange(len(cells)))
                start += len(cells)

        sample = next(chunks([])).cells[:_SAMPLED_ROWS]
        forms = [
            form_of(list(map(_spelled, column)), could_be_tags=is_label_name(name))
            for name, column in zip(names, sample.T, strict=True)
        ]
        table = build_table(Source(names, forms, chunks, is_text_file=False))
    if nested:
        table.notes.append(f"Columns of records left out: {listed(nested)}.")
    return table


def _spelled(cell: Any) -> str:
    """As the cell would stand in a text file. Bytes become a hexadecimal word."""
    if isinstance(cell, np.ndarray):
        return f"[{','.join(map(_spelled, cell))}]"
    if isinstance(cell, bytes):
        return f"0x{cell.hex()}"
    return "" if pd.isna(cell) else str(cell)
