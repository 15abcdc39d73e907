"""From a table to its features, its labels and its own split."""

import itertools
import math
from dataclasses import replace

import numpy as np

from splh_bench.data.advice import WITHOUT_LABELS, RefusalError, Remedy, showing
from splh_bench.data.description import DATABASE, QUERY, TRAINING
from splh_bench.data.options import NO_LABELS, DatasetConfig
from splh_bench.data.readers import cells
from splh_bench.data.readers.column_names import is_id_name, is_label_name
from splh_bench.data.readers.feature_columns import find_features
from splh_bench.data.readers.label_columns import find_labels, names_rows
from splh_bench.data.readers.label_forms import LabelError, Labels, in_one_form
from splh_bench.data.readers.table import Column, ColumnMatrix, Kind, Table
from splh_bench.data.samples import Samples, check_size, listed
from splh_bench.errors import InputError

KEEP_ALL = "none"

_SIDES = {
    **dict.fromkeys(("query", "queries", "test", "testing", "probe"), QUERY),
    **dict.fromkeys(("database", "db", "gallery", "retrieval", "base"), DATABASE),
    **dict.fromkeys(("train", "training"), TRAINING),
    **dict.fromkeys(("val", "valid", "validation", "dev"), 0),
}
_N_BLOCKS, _LEAST_BLOCK_VALUES = 64, 1 << 16
_ELSEWHERE = Remedy({"labels": "COLUMN"}, "if the labels are in another column")


def samples_of(table: Table, config: DatasetConfig) -> Samples:
    """The columns that the config names, or else those that nothing else could be."""
    with showing(table.preview):
        table, notes = _with_hex_words(table, config), list(table.notes)
        ignored = table.matching(config.ignore) if config.ignore else []
        labels = table.matching(config.labels) if config.labels not in (None, NO_LABELS) else []
        rest = _without(table.columns, ignored, labels)
        split = _split_column(table, rest, ignored)
        rest = _without(rest, split)
        named = _without(table.matching(config.features), split) if config.features else []
        if not config.labels:
            unnamed = _without(rest, named)
            labels = find_labels(table, unnamed or rest, has_features=bool(named and unnamed))
        found = _labels(table, labels, config, notes) if labels else None
        features = _without(named, labels, ignored)
        if not named:
            features = find_features(table, _without(rest, labels), labels, ignored, config.holds)
        _check_features(table, features, ignored)
    if left_out := _without(rest, features, labels):
        notes.append(f"Columns left out: {listed(c.name or 'the index' for c in left_out)}.")
    samples = Samples.without_labels([ColumnMatrix(features)], notes=notes, lines=table.lines)
    samples.block_values = max(math.prod(samples.shape) // _N_BLOCKS, _LEAST_BLOCK_VALUES)
    if len(features) == samples.shape[1]:
        samples.columns = [column.name for column in features]
    if split:
        samples.sides = _sides(split[0], notes)
    if found:
        found.put_on(samples, _origin(labels))
    return samples


def values_of(table: Table) -> np.ndarray:
    """A table that holds only features or only labels, perhaps beside columns that name rows."""
    columns = _without(table.columns, _names_of_rows(table))
    if len(columns) == 1 and columns[0].width == 1:
        is_text = columns[0].texts is not None and columns[0].numbers.dtype.kind == "f"
        return np.asarray(columns[0].texts, dtype=str) if is_text else columns[0].numbers
    if fault := _first_fault(table, columns):
        raise InputError(fault[1])
    return ColumnMatrix(columns)[:]


def features_of(table: Table, config: DatasetConfig, notes: list[str]) -> np.ndarray:
    """The features of a table whose labels are in another file, checked as any table's are."""
    columns = _without(table.columns, _names_of_rows(table))
    if len(columns) == 1 or config.ignore == KEEP_ALL:
        return values_of(table)
    ignored = table.matching(config.ignore) if config.ignore else []
    try:
        features = find_features(table, _without(columns, ignored), [], ignored, config.holds)
    except RefusalError as error:  # among several files, `features` names files and not columns
        leave_out = [remedy for remedy in error.remedies if "ignore" in remedy.options]
        keep = Remedy({"ignore": KEEP_ALL}, "to keep every column")
        raise RefusalError(error.cause, *leave_out, keep, preview=error.preview) from error
    _check_features(table, features, ignored)
    if left_out := _without(columns, features):
        notes.append(f"Columns left out: {listed(column.name for column in left_out)}.")
    return ColumnMatrix(features)[:]


def check_same_order(first: Table, second: Table) -> None:
    """Refuse two tables that name the same items in different orders."""
    for one, other in itertools.product(_names_of_rows(first), _names_of_rows(second)):
        names = [np.asarray(c.numbers if c.texts is None else c.texts) for c in (one, other)]
        if {*names[0]} == {*names[1]} and not np.array_equal(names[0], names[1]):
            raise InputError(
                f"its features and its labels list the same items in different orders, by column"
                f" '{one.name}'. Sort both files by it; or delete it, if the rows do correspond"
            )


def _names_of_rows(table: Table) -> list[Column]:
    """The first column if it names the rows, and any whose name says that it does."""
    found = [
        column
        for column in table.columns
        if column.width == 1 and not is_label_name(column.name)
        if is_id_name(column.name) or (column is table.columns[0] and names_rows(column))
    ]
    return found if len(found) < len(table.columns) else found[:-1]


def _without(columns: list[Column], *others: list[Column]) -> list[Column]:
    taken = {column for some in others for column in some}
    return [column for column in columns if column not in taken]


def _with_hex_words(table: Table, config: DatasetConfig) -> Table:
    """Hexadecimal words are codes if they are asked for, or if nothing else could be the codes."""
    asked = table.matching(config.features) if config.features else []
    n_numbers = sum(c.width for c in table.columns if c.kind is not Kind.TEXT)

    def as_bits(column: Column) -> Column:
        if column.texts is None or column.width > 1 or is_label_name(column.name):
            return column
        is_the_only_choice = not asked and n_numbers < 4 and not is_id_name(column.name)
        words = column.texts.categories.tolist()
        is_long = 2 * sum(len(w) >= 8 and bool(cells.HEX.fullmatch(w)) for w in words) > len(words)
        if not (asked == [column] or (is_the_only_choice and (is_long or config.holds == "codes"))):
            return column
        if not cells.are_hex_words(words):
            if is_long and column.kind is Kind.TEXT:
                raise InputError(_odd_word(table, column))
            return column
        bits = cells.bits_of_words(cells.hex_as_bit_words(words))
        return Column(column.name, bits[column.texts.codes], column.texts)

    return replace(table, columns=list(map(as_bits, table.columns)))


def _odd_word(table: Table, column: Column) -> str:
    words = np.asarray(column.texts, dtype=str)
    lengths = np.char.str_len(words)
    usual = np.bincount(lengths).argmax()
    row = int(np.argmin((lengths == usual) & [bool(cells.HEX.fullmatch(word)) for word in words]))
    return (
        f"{table.place(row)}, column '{column.name}' holds '{column.cell(row)}',"
        f" among hexadecimal words of {usual} digits"
    )


def _split_column(table: Table, columns: list[Column], ignored: list[Column]) -> list[Column]:
    """The column named "split", or else the one that holds only words such as train and test."""

    def names_sides(column: Column) -> bool:
        return column.texts is not None and all(
            word.lower() in _SIDES for word in column.texts.categories
        )

    found = [column for column in columns if column.name.lower() == "split"] or [
        c for c in columns if names_sides(c) and c.n_distinct > 1 and not is_label_name(c.name)
    ]
    if found[1:]:
        raise RefusalError(
            f"each of the columns {listed(column.name for column in found)} could be its split",
            *(
                Remedy(
                    {"ignore": table.pattern_for([*ignored, *_without(found, [column])])},
                    f"to take '{column.name}'",
                )
                for column in found
            ),
        )
    if found and not names_sides(column := found[0]):
        row = next(row for row in range(len(table)) if column.cell(row).lower() not in _SIDES)
        raise RefusalError(
            f"{table.place(row)}: split is '{column.cell(row)}', not one of {', '.join(_SIDES)}",
            Remedy({"ignore": table.pattern_for([*ignored, column])}, "to leave that column out"),
        )
    return found


def _sides(column: Column, notes: list[str]) -> np.ndarray:
    """Without a database, the training part is the database."""
    assert column.texts is not None
    sides = np.array([_SIDES[word.lower()] for word in column.texts.categories], dtype=np.uint8)
    if DATABASE not in sides:
        sides[sides == TRAINING] = DATABASE
    if column.name.lower() != "split":
        notes.append(f"Column '{column.name}' is taken for the file's own split.")
    sides = sides[column.texts.codes]
    if n_aside := np.count_nonzero(sides == 0):
        notes.append(f"Its {n_aside:,} rows for validation are no part of its own split.")
    return sides


def _check_features(table: Table, features: list[Column], ignored: list[Column]) -> None:
    if not features:
        raise RefusalError(
            "no column is left for the features. If it lists images, `splh-bench extract` computes"
            " theirs",
            Remedy({"features": "COLUMNS"}, "if some of its columns are the features"),
        )
    check_size("the features", ColumnMatrix(features).shape)
    if fault := _first_fault(table, features):
        column, what = fault
        raise RefusalError(
            f"{what}; every feature must be a finite number",
            Remedy({"ignore": table.pattern_for([*ignored, column])}, "to leave that column out"),
            preview=table.preview([column]),
        )


def _first_fault(table: Table, columns: list[Column]) -> tuple[Column, str] | None:
    """The first cell that is no finite number: its column, and a sentence about it."""
    rows = {}
    for column in columns:
        is_finite = np.isfinite(column.numbers).reshape(len(table), -1).all(axis=1)
        if not is_finite.all():
            rows[column] = int(is_finite.argmin())
    if not rows:
        return None
    # One odd cell can hide that the rest have decimal commas, and it alone is to blame.
    column = min(rows, key=lambda c: (bool(cells.NUMBER.fullmatch(c.cell(rows[c]))), rows[c]))
    cell = column.cell(rows[column])
    found = f"holds '{cell}'" if cell.strip("[ …]") else "is empty"
    return column, f"{table.place(rows[column])}, column '{column.name}' {found}"


def _origin(labels: list[Column]) -> str:
    if labels[1:]:
        return f"columns '{labels[0].name}' to '{labels[-1].name}'"
    return f"column '{labels[0].name}'"


def _labels(table: Table, columns: list[Column], config: DatasetConfig, notes: list[str]) -> Labels:
    first = columns[0]
    if columns[1:]:
        if fault := _first_fault(table, columns):
            raise InputError(f"{fault[1]}; each column of labels must hold 0 or 1")
        values = ColumnMatrix(columns)[:]
    elif first.width > 1 and not (first.texts is not None and config.tags == "none"):
        if first.texts is not None:
            notes.append(
                f"Each label is read as {first.width} multi-hot bits. If it names one class, set"
                " the separator of tags to none."
            )
        values = np.where(np.isnan(first.numbers).all(axis=1, keepdims=True), 0, first.numbers)
    elif first.texts is None or (first.width == 1 and not np.isnan(first.numbers).any()):
        values = first.numbers
    else:
        values = np.asarray(first.texts, dtype=str)
    try:
        found = in_one_form([values], config, notes)
    except LabelError as error:
        where = _origin(columns)
        where = where if error.row is None else f"{table.place(error.row)}, {where}"
        raise RefusalError(f"{where} {error.fault}", _ELSEWHERE, WITHOUT_LABELS) from error
    if found.lone_empty == len(table) - 1:
        raise RefusalError(
            f"{table.place(found.lone_empty)} is the last, and the only one without a label."
            " If it holds totals or is cut off, delete it",
            Remedy({"unlabelled": "empty"}, "if it is an item"),
        )
    return replace(found, names=[column.name for column in columns]) if columns[1:] else found
