"""A table whose cells have been parsed, and what each of its columns looks like."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from fnmatch import fnmatchcase
from functools import cached_property

import numpy as np
import pandas as pd

from splh_bench.data.advice import ROWS_SHOWN, aligned, as_cell
from splh_bench.errors import unknown_name

_SAMPLED_ROWS = 2000
_COLUMNS_AT_EACH_END = 3
_PLAIN_NAME = re.compile(r"\w([\w .-]*\w)?")


class Kind(Enum):
    """What a column holds."""

    TEXT = auto()
    MEASURES = auto()
    WHOLE = auto()
    BITS = auto()
    SIGNS = auto()
    TRUTH = auto()
    VECTORS = auto()


BINARY = (Kind.BITS, Kind.SIGNS, Kind.TRUTH)


@dataclass(eq=False)
class Column:
    name: str
    numbers: np.ndarray
    """(rows,), or (rows, width) for vectors and words. NaN where there is no number."""
    texts: pd.Categorical | None = None
    """The cells as they were written, if they are text."""
    odd_cells: dict[int, str] = field(default_factory=dict)
    """Without `texts`: by its row, the first cell that is neither a number nor empty."""
    is_truth: bool = False

    @cached_property
    def kind(self) -> Kind:
        if self.numbers.ndim == 2:
            return Kind.VECTORS
        if self.is_truth:
            return Kind.TRUTH
        if self.texts is not None and (np.isnan(self.numbers) & (self.texts != "")).mean() > 0.5:
            return Kind.TEXT
        if _has_fractions(self.sample) or _has_fractions(self._values):
            return Kind.MEASURES
        if np.isin(self._values, (0, 1)).all():
            return Kind.BITS
        return Kind.SIGNS if np.isin(self._values, (-1, 0, 1)).all() else Kind.WHOLE

    @property
    def width(self) -> int:
        return self.numbers.shape[1] if self.numbers.ndim == 2 else 1

    @property
    def sample(self) -> np.ndarray:
        """Evenly spaced rows."""
        return self.numbers[:: len(self.numbers) // _SAMPLED_ROWS + 1]

    @cached_property
    def _values(self) -> np.ndarray:
        """The distinct numbers."""
        values = pd.unique(self.numbers)
        return values[np.isfinite(values)]

    @cached_property
    def n_distinct(self) -> int:
        """Vectors are not compared, and all count as distinct."""
        if self.texts is not None:
            return len(self.texts.categories)
        return len(self.numbers) if self.kind is Kind.VECTORS else len(self._values)

    @property
    def classes(self) -> np.ndarray:
        """Each row's value, numbered by first appearance."""
        if self.texts is None and self.numbers.ndim == 2:
            return pd.factorize(np.unique(self.numbers, axis=0, return_inverse=True)[1].ravel())[0]
        values = self.numbers if self.texts is None else self.texts
        return pd.factorize(values, use_na_sentinel=False)[0]

    @property
    def could_be_classes(self) -> bool:
        if self.kind is Kind.VECTORS:
            return bool(np.isin(np.nan_to_num(self.sample), (-1, 0, 1)).all())
        return self.kind is not Kind.MEASURES and 2 <= self.n_distinct <= len(self.numbers) / 2

    def cell(self, row: int) -> str:
        if self.texts is not None:
            return as_cell(self.texts[row])
        return as_cell(self.odd_cells.get(row, self.numbers[row]))


def _has_fractions(numbers: np.ndarray) -> bool:
    return numbers.dtype.kind == "f" and bool((numbers > np.floor(numbers)).any())


@dataclass
class Table:
    columns: list[Column]
    lines: np.ndarray | None = None
    """The line of each row, if the file is text."""
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.columns[0].numbers)

    def place(self, row: int) -> str:
        return f"row {row} (counting from 0)" if self.lines is None else f"line {self.lines[row]}"

    def matching(self, patterns: str) -> list[Column]:
        """By name, by number from 0, with *, or as FIRST:LAST; commas join several."""
        columns = self.columns
        if found := [column for column in columns if column.name == patterns]:
            return found
        if "," in patterns:
            return [column for part in patterns.split(",") for column in self.matching(part)]
        if found := [column for column in columns if fnmatchcase(column.name, patterns)]:
            return found
        if re.fullmatch(r"-?\d+", patterns) and -len(columns) <= int(patterns) < len(columns):
            return [columns[int(patterns)]]
        if re.fullmatch(r"[^:]+:[^:]+", patterns):
            first, last = (columns.index(self.matching(end)[0]) for end in patterns.split(":"))
            if first <= last:
                return columns[first : last + 1]
        raise unknown_name("column", patterns, [column.name for column in columns[:50]])

    def pattern_for(self, chosen: Collection[Column]) -> str:
        """What `matching` takes to give these columns."""
        chosen, runs = set(chosen), [[]]  # type: ignore[var-annotated]
        for place, column in enumerate(self.columns):
            if column not in chosen:
                runs.append([])
            elif _PLAIN_NAME.fullmatch(column.name):
                runs[-1].append(column.name)
            else:  # counted from the end, as a number from 0 may be another column's name
                runs[-1].append(str(place - len(self.columns)))
        return ",".join(
            f"{run[0]}:{run[-1]}" if len(run) > 2 else ",".join(run) for run in runs if run
        )

    def preview(self, in_question: Sequence[Column] = ()) -> str:
        """The first rows of the columns at both ends, and of the first few that are in question."""
        ends = [*self.columns[:_COLUMNS_AT_EACH_END], *self.columns[-_COLUMNS_AT_EACH_END:]]
        shown, rows = {*ends, *in_question[:_COLUMNS_AT_EACH_END]}, range(len(self))[:ROWS_SHOWN]
        cells = [["row", *map(str, rows)]]
        if self.lines is not None:
            cells = [["line", *map(str, self.lines[:ROWS_SHOWN])]]
        gap = ["…"] * len(cells[0])
        for column in self.columns:
            if column in shown:
                cells.append([f"'{as_cell(column.name)}'", *map(column.cell, rows)])
            elif cells[-1] is not gap:
                cells.append(gap)
        return aligned(cells)


@dataclass(frozen=True)
class ColumnMatrix:
    """Columns as one matrix, whose rows are only gathered when they are asked for."""

    columns: list[Column]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.columns[0].numbers), sum(column.width for column in self.columns)

    def __getitem__(self, rows: slice) -> np.ndarray:
        parts = [column.numbers[rows] for column in self.columns]
        return np.column_stack(parts)
