"""Which columns of a table are its labels.

They are those whose name says so, or the only one that could be. Where there is a rival, the table
is refused, with a list of the columns that could be, and the key that names one.
"""

import re

import numpy as np

from splh_bench.data.advice import WITHOUT_LABELS, RefusalError, Remedy
from splh_bench.data.readers import column_names as names
from splh_bench.data.readers.table import BINARY, Column, Kind, Table
from splh_bench.data.samples import listed

_PART = re.compile("train|test|val|dev|query|gallery|database|fold|^$", re.IGNORECASE)
_IMAGE = re.compile(r"\.(jpe?g|png|bmp|tiff?|gif|webp)$", re.IGNORECASE)


def find_labels(table: Table, columns: list[Column], has_features: bool) -> list[Column]:
    """Among `columns`. With `has_features`, the features are known to be other columns."""
    if found := _by_name(table, columns):
        return found
    columns = [column for column in columns if column.could_be_classes or not names_rows(column)]
    if has_features and len(columns) == 1:
        return columns
    candidates = [column for column in columns if column.could_be_classes]
    if not has_features:
        candidates = _unlike_the_features(candidates, columns)
    if candidates and _are_the_same(candidates) and not _is_a_flag(candidates[0]):
        return candidates[:1]
    raise _refusal(table, candidates)


def names_rows(column: Column) -> bool:
    """Whether it names or counts the items: by its own name, as paths do, or as 1, 2, 3, … does."""
    if column.kind is Kind.VECTORS:
        return False
    if names.is_id_name(column.name):
        return True
    if column.kind is Kind.TEXT:
        return column.n_distinct == len(column.numbers) or _lists_images(column)
    is_long_enough = column.kind is Kind.WHOLE and len(column.numbers) >= 30
    return is_long_enough and bool(np.mean(np.diff(column.numbers) == 1) > 0.95)


def _lists_images(column: Column) -> bool:
    return column.texts is not None and bool(_IMAGE.search(column.texts[0]))


def have_the_same_classes(first: Column, second: Column) -> bool:
    return np.array_equal(first.classes, second.classes)


def _is_a_flag(column: Column) -> bool:
    """By its name, or by words such as train_set and PublicTest."""
    if column.kind is Kind.TEXT and column.texts is not None:
        return all(map(_PART.search, column.texts.categories)) or names.is_flag_name(column.name)
    return names.is_flag_name(column.name)


def _by_name(table: Table, columns: list[Column]) -> list[Column]:
    named = [column for column in columns if names.is_label_name(column.name)]
    named.sort(key=lambda column: names.rank_as_label(column.name))
    if not any(column.name.lower() == "x" for column in table.columns):  # or y is a coordinate
        named += [c for c in columns if c.name.lower() == "y" and c.could_be_classes]
    block = [c for c in named if names.is_of_a_label_block(c.name) and c.kind in BINARY]
    if len(block) > 1 and len(block) == len(named):
        return block
    candidates = [column for column in named if column.could_be_classes]
    if not _are_the_same(candidates):
        raise _refusal(table, candidates)
    return (candidates or named)[:1]


def _unlike_the_features(candidates: list[Column], columns: list[Column]) -> list[Column]:
    """The candidates, less those that are plainly features because they are like all the rest."""
    if len(columns) == 2 and sum(column.kind is Kind.VECTORS for column in columns) == 1:
        return [column for column in candidates if column.kind is not Kind.VECTORS]
    series = names.series_among([column.name for column in columns])
    if series and len(columns) / 2 < len(series[0]) < len(columns):
        members = {*series[0]}
        if not _are_mostly_measures([column for column in columns if column.name in members]):
            return [column for column in candidates if column.name not in members]
    if _are_mostly_measures(columns) or any(column.kind is Kind.VECTORS for column in columns):
        return candidates
    for kind in BINARY:
        others = [c for c in columns if c.kind is not kind and c.n_distinct > 1]
        if 2 * len(others) < len(columns) and all(c.kind is not Kind.MEASURES for c in others):
            return [column for column in candidates if column in others] or candidates
    return candidates


def _are_mostly_measures(columns: list[Column]) -> bool:
    return 2 * sum(column.kind is Kind.MEASURES for column in columns) >= len(columns)


def _are_the_same(candidates: list[Column]) -> bool:
    """Columns that give the same classes under other names count as one."""
    return all(have_the_same_classes(candidates[0], other) for other in candidates[1:])


def _refusal(table: Table, candidates: list[Column]) -> RefusalError:
    remedy = Remedy(
        {"labels": "COLUMN"}, "by name or number; FIRST:LAST names one-hot or multi-hot columns"
    )
    cause = "no column is named for the labels, and none could hold classes"
    if candidates:
        where = listed(column.name for column in candidates)
        cause = f"nothing says which column holds the labels; it could be {where}"
    if len(candidates) == 1:
        remedy = Remedy({"labels": table.pattern_for(candidates)}, "if it holds the classes")
    if _lists_images(table.columns[0]):
        cause += ". If it only lists images and labels, `splh-bench extract` computes features"
    return RefusalError(cause, remedy, WITHOUT_LABELS, preview=table.preview(candidates))
