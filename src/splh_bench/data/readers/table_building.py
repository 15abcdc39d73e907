"""A table from chunks of rows, in little more memory than its numbers take in float32."""

import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from splh_bench.data.advice import as_cell
from splh_bench.data.checks import Rounding
from splh_bench.data.readers import cells
from splh_bench.data.readers.cells import Form
from splh_bench.data.readers.table import Column, Table
from splh_bench.errors import InputError

_LARGEST_IN_FLOAT32 = 2**24  # of the whole numbers
_SHORTENED = (
    "holds a vector that was shortened with three dots as it was printed, so most of its numbers"
    " are lost. Save the vectors as lists, or as .npz"
)


@dataclass(frozen=True)
class Chunk:
    """Some rows. A cell is text, a number, an array, or None."""

    cells: np.ndarray
    index: np.ndarray
    """Each row's line in a text file, and otherwise its number."""


@dataclass
class Source:
    names: list[str]
    forms: list[Form]
    """As the first rows suggest."""
    chunks: Callable[[list[Form]], Iterator[Chunk]]
    """Reads the file anew. The cells of a column whose form is text must be strings."""
    is_text_file: bool
    decimal: str = "."

    def fault(self, index: int, column: int, what: str) -> InputError:
        place = f"line {index}" if self.is_text_file else f"row {index} (counting from 0)"
        return InputError(f"{place}, column '{self.names[column]}' {what}")


def build_table(source: Source) -> Table:
    """The file is read a second time if a column turns out to hold text, or to need float64."""
    first = _Reading(source, source.forms, set())
    table = first.table()
    late_text = {j for j in first.with_text if not _is_mostly_fractions(table.columns[j])}
    needs_float64 = first.spoilt_by_float32()
    if not (late_text or needs_float64):
        return table
    del first, table
    forms = [Form.TEXT if j in late_text else form for j, form in enumerate(source.forms)]
    return _Reading(source, forms, needs_float64).table()


def _is_mostly_fractions(column: Column) -> bool:
    return bool((column.sample > np.floor(column.sample)).mean() > 0.5)


@dataclass
class _Rows:
    """A matrix that grows in place."""

    dtype: type
    width: int = 0
    rounding: Rounding = field(default_factory=Rounding)
    _bytes: bytearray = field(default_factory=bytearray)

    def add(self, exact: np.ndarray) -> None:
        with np.errstate(over="ignore", invalid="ignore"):
            block: np.ndarray = np.ascontiguousarray(exact, dtype=self.dtype)
            self.rounding.add(exact, block)
        self.width = block.shape[1]
        self._bytes += block.tobytes()

    def matrix(self) -> np.ndarray:
        return np.frombuffer(self._bytes, self.dtype).reshape(-1, self.width)

    def spoilt(self) -> np.ndarray:
        """The columns that rounding has flattened, or whose whole numbers it may have changed."""
        return np.union1d(self.rounding.collapsed(), self.rounding.beyond(_LARGEST_IN_FLOAT32))


@dataclass
class _Texts:
    """A column of text that holds each distinct cell once."""

    _numbers: dict[str, int] = field(default_factory=dict)
    _blocks: list[np.ndarray] = field(default_factory=list)

    def add(self, column: np.ndarray) -> None:
        codes, distinct = pd.factorize(column)
        tidy = (unicodedata.normalize("NFC", cell.strip()) for cell in distinct)
        numbers = [self._numbers.setdefault(cell, len(self._numbers)) for cell in tidy]
        self._blocks.append(np.array(numbers, dtype=np.int32)[codes])

    def categorical(self) -> pd.Categorical:
        distinct = pd.Index(list(self._numbers), dtype=object)
        return pd.Categorical.from_codes(np.concatenate(self._blocks), distinct)


class _Reading:
    """One pass over the file."""

    def __init__(self, source: Source, forms: list[Form], in_float64: set[int]) -> None:
        self._source, self._forms = source, forms
        scalars = [j for j, form in enumerate(forms) if form in (Form.NUMBER, Form.TRUTH)]
        groups = {
            np.float32: [j for j in scalars if j not in in_float64],
            np.float64: [j for j in scalars if j in in_float64],
        }
        self._scalars = [(places, _Rows(dtype)) for dtype, places in groups.items() if places]
        self._vectors = {
            j: _Rows(np.float64 if j in in_float64 else np.float32)
            for j, form in enumerate(forms)
            if form is Form.VECTOR
        }
        self._texts = {j: _Texts() for j, form in enumerate(forms) if form is Form.TEXT}
        self._odd_cells: dict[int, dict[int, str]] = {}
        self._n_rows = 0
        self.with_text: set[int] = set()
        """The columns of numbers in which a cell is text, and no mark of a missing number."""

    def table(self) -> Table:
        indices = []
        for chunk in self._source.chunks(self._forms):
            for places, rows in self._scalars:
                rows.add(self._numbers(chunk, places))
            for j, rows in self._vectors.items():
                rows.add(self._parse_vectors(chunk, j, rows.width))
            for j, texts in self._texts.items():
                texts.add(chunk.cells[:, j])
            indices.append(chunk.index.astype(np.uint32))
            self._n_rows += len(chunk.index)
        if self._n_rows < 2:
            raise InputError("it has no rows of data, or only one")
        index = np.concatenate(indices)
        return Table(self._columns(index), index if self._source.is_text_file else None)

    def spoilt_by_float32(self) -> set[int]:
        scalars = {places[int(i)] for places, rows in self._scalars for i in rows.spoilt()}
        return scalars | {j for j, rows in self._vectors.items() if rows.spoilt().size}

    def _columns(self, index: np.ndarray) -> list[Column]:
        names, columns = self._source.names, {}
        for places, rows in self._scalars:
            for j, numbers in zip(places, rows.matrix().T, strict=True):
                odd, is_truth = self._odd_cells.get(j, {}), self._forms[j] is Form.TRUTH
                columns[j] = Column(names[j], numbers, odd_cells=odd, is_truth=is_truth)
        for j, rows in self._vectors.items():
            columns[j] = Column(names[j], rows.matrix())
        for j, texts in self._texts.items():
            written = texts.categorical()
            columns[j] = Column(names[j], self._parse_texts(written, j, index), written)
        return [columns[j] for j in range(len(names))]

    def _numbers(self, chunk: Chunk, places: list[int]) -> np.ndarray:
        block = chunk.cells[:, places]
        numbers = cells.as_numbers(block, self._source.decimal)
        for row, place in np.argwhere(np.isnan(numbers)).tolist():
            if isinstance(cell := block[row, place], str) and (text := cell.strip()):
                self._odd_cells.setdefault(places[place], {self._n_rows + row: text})
                if text.lower() not in cells.MISSING:
                    self.with_text.add(places[place])
        return numbers

    def _parse_vectors(self, chunk: Chunk, j: int, width: int) -> np.ndarray:
        """An empty cell gives a row of NaN."""
        vectors = {}
        for row, (index, cell) in enumerate(zip(chunk.index, chunk.cells[:, j], strict=True)):
            if isinstance(cell, str) and cell.strip().lower() not in cells.MISSING:
                vector = cells.vector_in(cell.strip())
            elif isinstance(cell, np.ndarray):
                vector = cell
            else:
                continue
            if vector is None and cells.is_shortened_vector(cell):
                raise self._source.fault(index, j, _SHORTENED)
            if vector is None:
                raise self._source.fault(index, j, f"holds '{as_cell(cell)}', which is no vector")
            width = width or len(vector)
            if len(vector) != width:
                what = f"holds a vector of {len(vector)} numbers, and those above have {width}"
                raise self._source.fault(index, j, what)
            vectors[row] = vector
        block = np.full((len(chunk.index), width), np.nan)
        for row, vector in vectors.items():
            block[row] = vector
        return block

    def _parse_texts(self, texts: pd.Categorical, j: int, index: np.ndarray) -> np.ndarray:
        """Words of bits give a column for each bit."""
        distinct = texts.categories.tolist()
        words = [cell for cell in distinct if cell]
        if words and cells.is_shortened_vector(words[0]):
            raise self._source.fault(index[np.argmax(texts == words[0])], j, _SHORTENED)
        if not cells.are_bit_words(words):
            return cells.as_exact_numbers(distinct, self._source.decimal)[texts.codes]
        n_bits = max(map(len, words))
        if short := next((word for word in words if len(word) < n_bits), None):
            raise self._source.fault(
                index[np.argmax(texts == short)],
                j,
                f"holds '{short}', which has fewer than the {n_bits} bits of other cells."
                " A spreadsheet drops leading zeros unless the column is formatted as text",
            )
        bits = np.full((len(distinct), n_bits), np.nan, dtype=np.float32)
        bits[list(map(bool, distinct))] = cells.bits_of_words(words)
        return bits[texts.codes]
