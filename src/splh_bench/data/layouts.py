"""Finding the features and the labels among a file's variables."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from splh_bench.data.containers import Variable
from splh_bench.errors import InputError, unknown_name
from splh_bench.labels import as_labels

MAX_ITEMS, MAX_FEATURES, MAX_VALUES = 10**8, 10**6, 2 * 10**10

_BLOCK_VALUES = 1 << 23

# Features and labels; where there are four names, the last two belong to the queries.
_LAYOUTS = [
    "features labels",
    "X y",
    "codes labels",
    "fea gnd",
    "pca_feats labels",
    "trainCNN trainLabels testCNN testLabels",
    "trainMNIST trainLabel testMNIST testLabel",
    "traindata traingnd testdata testgnd",
    "I_tr L_tr I_te L_te",
    "X_train y_train X_test y_test",
    "database_features database_labels query_features query_labels",
    "database_codes database_labels query_codes query_labels",
]


@dataclass
class Samples:
    """Features as matrices stacked on one another, which may still be on disk."""

    parts: list[Any]
    labels: np.ndarray
    is_query: np.ndarray | None = None
    """The file's own split, if it has one."""
    labels_from: str = "the dataset"

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.labels), math.prod(self.parts[0].shape[1:])

    def blocks(self) -> Iterator[np.ndarray]:
        """All rows in order, a few megabytes at a time. Images are flattened."""
        n_features = self.shape[1]
        step = max(_BLOCK_VALUES // n_features, 1)
        for part in self.parts:
            for start in range(0, part.shape[0], step):
                yield _dense(part[start : start + step]).reshape(-1, n_features)


def _dense(matrix: Any) -> np.ndarray:
    return matrix.toarray() if sparse.issparse(matrix) else np.asarray(matrix[:])


def find_samples(
    variables: dict[str, Variable], features: str | None, labels: str | None, samples_in: str | None
) -> Samples:
    """Read the variables of a known layout, or those named; "a+b" names a database and queries."""
    if samples_in not in (None, "rows", "columns"):
        raise unknown_name("samples_in", samples_in, ("rows", "columns"))
    if len(variables) == 1 and not labels:
        return _label_in_last_column(*next(iter(variables.items())))
    pairs = _names(variables, features, labels)
    if samples_in is None:
        samples_in = _orientation(variables, pairs)
    parts, label_parts = [], []
    for feature_name, label_name in pairs:
        part = variables[feature_name]
        part = part.transposed() if samples_in == "columns" else part
        check_size(feature_name, part.shape)
        label_parts.append(_labels_for(part.shape[0], feature_name, label_name, variables))
        parts.append(_numeric(feature_name, part.load()))
    if len({part.shape[1:] for part in parts}) > 1 or len({y.shape[1:] for y in label_parts}) > 1:
        shapes = ", ".join(f"'{name}' {variables[name].shape}" for pair in pairs for name in pair)
        raise InputError(f"its two parts differ in their number of features or classes: {shapes}")
    is_query = np.repeat([False, True], [len(y) for y in label_parts]) if len(pairs) == 2 else None
    origin = " and ".join(f"'{label_name}'" for _, label_name in pairs)
    return Samples(parts, np.concatenate(label_parts), is_query, origin)


def check_size(name: str, shape: tuple[int, ...]) -> None:
    """Refuse what is empty or past the limits, from its shape alone."""
    if len(shape) < 2 or 0 in shape:
        raise InputError(
            f"'{name}' must be a matrix with a row for each item, not of shape {shape}"
        )
    if shape[0] > MAX_ITEMS or math.prod(shape[1:]) > MAX_FEATURES or math.prod(shape) > MAX_VALUES:
        raise InputError(
            f"'{name}' of shape {shape} is past the limits: {MAX_ITEMS:,} items,"
            f" {MAX_FEATURES:,} features and {MAX_VALUES:,} values"
        )


def _names(
    variables: dict[str, Variable], features: str | None, labels: str | None
) -> list[tuple[str, str]]:
    wanted = {0: features.split("+") if features else [], 1: labels.split("+") if labels else []}
    for name in wanted[0] + wanted[1]:
        if name not in variables:
            raise unknown_name("variable", name, variables)
    # A field of a struct or group goes by its own name, unless another has that too.
    endings = [re.split(r"[./]", name)[-1].lower() for name in variables]
    spelling = {
        ending: name
        for ending, name in zip(endings, variables, strict=True)
        if endings.count(ending) == 1 or ending == name.lower()
    }
    for layout in [*_LAYOUTS, "? ? ? ?"]:
        known = [
            name if name in variables else spelling.get(name.lower()) for name in layout.split()
        ]
        sides = [wanted[side] or known[side::2] for side in (0, 1)]
        if len(sides[0]) == len(sides[1]) and all(sides[0] + sides[1]):
            return list(zip(*sides, strict=True))
    found = ", ".join(f"{name} {variable.shape}" for name, variable in variables.items())
    raise InputError(
        f"no known layout among its variables: {found or 'there are none'}.\n"
        "Name them with dataset.features=NAME dataset.labels=NAME; a+b is a database and queries"
    )


def _orientation(variables: dict[str, Variable], pairs: list[tuple[str, str]]) -> str:
    """Whether samples are rows or columns, from the count that features and labels share."""
    for feature_name, label_name in pairs:
        shape, label_shape = variables[feature_name].shape, variables[label_name].shape
        if len(shape) != 2:
            return "rows"
        shared = [size for size in shape if size in label_shape]
        if shape[0] != shape[1] or not shared:
            return "columns" if shared and max(shared) != shape[0] else "rows"
    raise InputError(
        f"'{feature_name}' is square, {shape}, so its samples could be rows or columns."
        " Say which with dataset.samples_in=rows or dataset.samples_in=columns"
    )


def _labels_for(n: int, feature_name: str, name: str, variables: dict[str, Variable]) -> np.ndarray:
    variable = variables[name]
    if n not in variable.shape:
        raise InputError(
            f"the counts differ: '{feature_name}' has shape {variables[feature_name].shape},"
            f" but '{name}' has shape {variable.shape}"
        )
    check_size(name, (max(variable.shape), math.prod(variable.shape) // max(variable.shape)))
    labels = _dense(variable.load())
    return as_labels(labels if len(labels) == n else labels.T, f"'{name}'")


def _numeric(name: str, matrix: Any) -> Any:
    if matrix.dtype.kind not in "biuf":
        raise InputError(f"'{name}' must hold real numbers, not {matrix.dtype}")
    return matrix


def _label_in_last_column(name: str, variable: Variable) -> Samples:
    check_size(name, variable.shape)
    matrix = _dense(_numeric(name, variable.load()))
    if matrix.ndim != 2 or matrix.shape[1] < 2:
        raise InputError(f"it holds only '{name}', of shape {matrix.shape}, and no labels")
    role = f"its only variable is '{name}', whose last column must then be the labels"
    labels = as_labels(matrix[:, -1], role)
    return Samples([matrix[:, :-1]], labels, labels_from=f"the last column of '{name}'")
