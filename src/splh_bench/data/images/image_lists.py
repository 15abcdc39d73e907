"""A list of images: on each line a path, and then the image's labels."""

from pathlib import Path

import numpy as np

from splh_bench.data.options import DatasetConfig
from splh_bench.data.readers.label_forms import in_one_form
from splh_bench.data.readers.table import Table
from splh_bench.data.readers.table_samples import values_of
from splh_bench.data.readers.text_files import read_text_table
from splh_bench.errors import InputError


def read_image_list(path: Path) -> tuple[list[str], list[Path], list[str] | np.ndarray]:
    """The paths as they are written, the files, and the labels.

    Relative paths start at the list's folder if the first is there, and else at the current one.
    """
    table = read_text_table(path)
    first, *others = table.columns
    if first.texts is None or not others:
        raise InputError("each of its lines must hold an image's path, and then its labels")
    names = list(first.texts)
    root = path.parent if (path.parent / names[0]).is_file() else Path()
    for row, name in enumerate(names):
        if not (root / name).is_file():
            raise InputError(f"{table.place(row)} names {name}, and there is no such file")
    files = [root / name for name in names]
    values = values_of(Table(others, table.lines))
    if values.dtype.kind == "U":  # whether they are lists of tags is decided when they are used
        return names, files, values.tolist()
    labels = in_one_form([values], DatasetConfig(), [])
    if labels.unlabelled is None:
        return names, files, labels.values
    return names, files, np.where(labels.unlabelled, "", labels.values.astype(str)).tolist()
