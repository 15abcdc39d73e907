"""Labels as files hold them: as text or tag lists, with gaps, in another form for each part."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from splh_bench.data.advice import RefusalError, Remedy, as_cell
from splh_bench.data.options import DatasetConfig
from splh_bench.data.readers import cells as cell_forms
from splh_bench.data.samples import Samples
from splh_bench.errors import InputError, unknown_name
from splh_bench.labels import is_whole, marked_as_unlabelled

_SEPARATORS = {"comma": ",", "semicolon": ";", "bar": "|", "space": " "}
_NUMPY_SCALAR = re.compile(r"np\.\w+\(('[^']*'|[^()]*)\)")  # as NumPy 2 prints one in a list
_WRITTEN_FOR_NO_VALUE = ("nan", "<na>", "#n/a")
_INTEGER = re.compile(r"[-+]?\d{1,15}(\.0*)?")


@dataclass
class Labels:
    values: np.ndarray
    """Integers or strings (n,), or a boolean matrix (n, classes)."""
    unlabelled: np.ndarray | None = None
    """Beside a vector: a mask of the items that have no label."""
    lone_empty: int | None = None
    """The row of the only item without a label, if its label is empty and no option allows it."""
    names: list[str] | None = None
    """Of a matrix's columns."""

    def put_on(self, samples: Samples, origin: str) -> None:
        samples.labels, samples.labels_from = self.values, origin
        samples.unlabelled, samples.label_names = self.unlabelled, self.names


class LabelError(InputError):
    """`fault` completes a sentence about the labels, or about their `row`."""

    def __init__(self, fault: str, row: int | None = None) -> None:
        where = "the labels" if row is None else f"row {row} of the labels (counting from 0)"
        super().__init__(f"{where} {fault}")
        self.fault, self.row = fault, row


def in_one_form(parts: list[np.ndarray], config: DatasetConfig, notes: list[str]) -> Labels:
    """The parts' labels, one after another."""
    if config.tags not in (None, "none", *_SEPARATORS):
        raise unknown_name("separator of tags", str(config.tags), ["none", *_SEPARATORS])
    parts = [part[:, 0] if part.shape[1:] == (1,) else part for part in parts]
    starts = np.cumsum([0, *map(len, parts)])
    are_classes = config.tags == "none"
    parsed = [_parsed(part, start, are_classes) for part, start in zip(parts, starts, strict=False)]
    if any(part.values.ndim == 2 for part in parsed):
        return Labels(_as_one_matrix(parsed, config))
    if len({part.values.dtype.kind for part in parsed}) > 1 or config.tags not in (None, "none"):
        values = np.concatenate([np.where(p.unlabelled, "", p.values.astype(str)) for p in parsed])
    else:
        values = np.concatenate([part.values for part in parsed])
    is_empty = np.concatenate([part.unlabelled for part in parsed])
    unlabelled = is_empty | _is_marked(values, is_empty, config.unlabelled)
    if unlabelled.all():
        raise LabelError("is empty throughout")
    is_text = values.dtype.kind == "U"
    if is_text and not config.unlabelled:
        _check_marks_of_no_label(values[~unlabelled], notes)
    if is_text and (tags := _as_tags(np.where(unlabelled, "", values), config.tags, notes)):
        return tags
    if len({part.values.dtype.kind for part in parsed if not part.unlabelled.all()}) > 1:
        raise InputError("the labels of one part are text, and those of another are numbers")
    is_lone = is_empty.any() and unlabelled.sum() == 1 and not config.unlabelled
    return Labels(values, unlabelled, int(is_empty.argmax()) if is_lone else None)


@dataclass
class _Part:
    values: np.ndarray
    unlabelled: np.ndarray
    """Only the empty labels."""


def _parsed(labels: np.ndarray, first_row: int, are_classes: bool = False) -> _Part:
    if labels.ndim != 1:
        return _Part(_indicators(labels, first_row), np.zeros(len(labels), dtype=bool))
    if labels.dtype.kind in "SOU":
        text = np.char.decode(labels, "utf-8") if labels.dtype.kind == "S" else labels.astype(str)
        return _parsed_text(np.char.strip(text), first_row, are_classes)
    if labels.dtype.kind not in "biuf":
        raise LabelError(f"must be whole numbers or text, not {labels.dtype}")
    is_empty = np.isnan(labels)
    labels = np.where(is_empty, 0, labels)
    if labels.dtype.kind == "f" and not is_whole(labels).all():
        row = int(is_whole(labels).argmin())
        raise LabelError(f"holds {as_cell(labels[row])}, which is no class", first_row + row)
    return _Part(labels.astype(np.int64), is_empty)


def _parsed_text(labels: np.ndarray, first_row: int, are_classes: bool) -> _Part:
    """Numbers that are spelled as text become numbers, so that "1.0" is the 1 of another part."""
    distinct, index = np.unique(labels, return_inverse=True)
    is_missing = np.array([cell.lower() in cell_forms.MISSING for cell in distinct])
    filled = distinct[~is_missing].tolist()
    if not are_classes and cell_forms.are_bit_words(filled) and len({*map(len, filled)}) == 1:
        rows = list(cell_forms.bits_of_words(filled))
    elif not are_classes and cell_forms.are_vectors(filled):
        rows = list(map(cell_forms.vector_in, filled))
    else:
        if filled and all(map(_INTEGER.fullmatch, filled)):
            numbers = np.where(is_missing, "0", distinct).astype(float).astype(np.int64)
            if len({*numbers[~is_missing]}) == len(filled):
                return _Part(numbers[index], is_missing[index])
        return _Part(labels, labels == "")
    width = Counter(len(row) for row in rows if row is not None).most_common(1)[0][0]
    matrix = np.zeros((len(distinct), width), dtype=np.float32)
    for number, row in zip(np.flatnonzero(~is_missing), rows, strict=True):
        if row is None or len(row) != width:
            fault = f"holds '{as_cell(distinct[number])}', among vectors of {width} numbers"
            raise LabelError(fault, first_row + int(np.argmax(index == number)))
        matrix[number] = row
    return _parsed(matrix[index], first_row)


def _indicators(labels: np.ndarray, first_row: int) -> np.ndarray:
    if labels.ndim != 2 or labels.dtype.kind not in "biuf":
        raise LabelError(f"must be a vector or a 0/1 matrix, not {labels.dtype} {labels.shape}")
    is_right = ((labels == 0) | (np.abs(labels) == 1)).all(axis=1)
    if not is_right.all():
        row = int(is_right.argmin())
        fault = f"holds {as_cell(labels[row])}, which is not one-hot or multi-hot (0/1 or ±1)"
        raise LabelError(fault, first_row + row)
    return labels > 0


def _is_marked(labels: np.ndarray, is_empty: np.ndarray, mark: str | None) -> np.ndarray:
    """Where the label is `mark`; by default, where it is a −1 that is no class."""
    is_marked = np.zeros(len(labels), dtype=bool)
    if mark is None and labels.dtype.kind == "U":
        return (labels == "-1") & ~np.isin(labels, ("-1", "1", "")).all()
    if mark is None:
        is_marked[~is_empty] = marked_as_unlabelled(labels[~is_empty])
    elif mark != "empty":
        is_marked = (labels.astype(str) == mark) & ~is_empty
        if not is_marked.any():
            raise InputError(f"no item has the label '{mark}', which was to mean that it has none")
    return is_marked


def _check_marks_of_no_label(names: np.ndarray, notes: list[str]) -> None:
    """People name a class NA or None, but only programs write the marks that are refused."""
    for name in np.unique(names).tolist():
        if name.lower() in _WRITTEN_FOR_NO_VALUE:
            raise RefusalError(
                f"the label '{name}' could be a class, or could mean that an item has none",
                Remedy({"unlabelled": name}, "if such items have no label"),
                Remedy({"unlabelled": "empty"}, "if it is a class"),
            )
        if name.lower() in cell_forms.MISSING:
            notes.append(
                f"The label '{name}' is read as a class. If it means no label, name it under the"
                " option `unlabelled`."
            )


def _as_one_matrix(parts: list[_Part], config: DatasetConfig) -> np.ndarray:
    widths = {part.values.shape[1] for part in parts if part.values.ndim == 2}
    if len(widths) > 1:
        raise InputError(f"its parts differ in their number of classes: {sorted(widths)}")
    if config.tags or config.unlabelled:
        what = "separator of tags" if config.tags else "mark of unlabelled items"
        raise InputError(f"a {what} has no effect: the labels are a matrix")
    return np.concatenate([_as_matrix(part, *widths) for part in parts])


def _as_matrix(part: _Part, width: int) -> np.ndarray:
    if part.values.ndim == 2:
        return part.values
    has_label = ~(part.unlabelled | marked_as_unlabelled(part.values))
    classes = part.values[has_label]
    fits = [
        first
        for first in ((0, 1) if classes.dtype.kind == "i" else ())
        if ((first <= classes) & (classes < first + width)).all()
    ]
    if len(fits) != 1:
        raise InputError(
            f"one part's labels are {width} one-hot columns, and nothing says which of them each"
            " of another part's classes is. Save both in one form"
        )
    return (part.values[:, None] - fits[0] == np.arange(width)) & has_label[:, None]


def _as_tags(labels: np.ndarray, separator: str | None, notes: list[str]) -> Labels | None:
    """A column for each tag; None if the labels are names of classes."""
    cells, index = np.unique(labels, return_inverse=True)
    if not (lists := _tag_lists(cells.tolist(), separator)):
        return None
    names = sorted({tag for some in lists for tag in some})
    notes.append(f"The labels are read as lists of {len(names)} tags.")
    column = {name: number for number, name in enumerate(names)}
    matrix = np.zeros((len(cells), len(names)), dtype=bool)
    for row, some in enumerate(lists):
        matrix[row, [column[tag] for tag in some]] = True
    return Labels(matrix[index], names=names)


def _tag_lists(cells: list[str], chosen: str | None) -> list[list[str]] | None:
    """For each different cell, its tags; None if the cells are names of classes."""
    if chosen == "none":
        return None
    in_brackets = all(re.fullmatch(r"[\[({].*[\])}]|", cell) for cell in cells)
    if chosen or in_brackets:
        return [
            _split(cell, _SEPARATORS[chosen or ("comma" if "," in "".join(cells) else "space")])
            for cell in cells
        ]
    for name, separator in _SEPARATORS.items():
        lists = [_split(cell, separator) for cell in cells]
        if not (several := [tags for tags in lists if len(tags) > 1]):
            continue
        uses = Counter(tag for tags in lists for tag in set(tags))
        alone = {tags[0] for tags in lists if len(tags) == 1}
        # A name such as "polar bear" has a word of its own; tags recur in any combination.
        each_stands_alone = all({*tags} <= alone for tags in several)
        most_recur = 2 * sum(min(map(uses.__getitem__, t)) > 1 for t in several) >= len(several)
        if all(tag.isdigit() for tag in uses):
            return lists
        if not (each_stands_alone or most_recur):
            continue
        are_many = len(cells) >= 2 * len(uses)  # names have about as many words as there are names
        is_certain = {
            "comma": each_stands_alone or are_many,
            "space": each_stands_alone and are_many,
        }
        if is_certain.get(name, True):
            return lists
        example = cells[lists.index(several[0])]
        raise RefusalError(
            f"a label such as '{example}' could be one class or a list of tags",
            Remedy({"tags": name}, "if it is a list of tags"),
            Remedy({"tags": "none"}, "if it is one class"),
        )
    return None


def _split(cell: str, separator: str) -> list[str]:
    bare = _NUMPY_SCALAR.sub(r"\1", cell).strip("[](){}")
    return list(filter(None, (tag.strip(" '\"") for tag in bare.split(separator))))
