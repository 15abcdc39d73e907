"""From a file's variables to its features, its labels and its own split."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from splh_bench.data.advice import RefusalError, Remedy, showing
from splh_bench.data.description import DATABASE, QUERY, TRAINING
from splh_bench.data.options import NO_LABELS, DatasetConfig
from splh_bench.data.readers.code_forms import bits_in_text
from splh_bench.data.readers.label_forms import LabelError, Labels, in_one_form
from splh_bench.data.readers.table import Column, Table
from splh_bench.data.readers.table_samples import check_same_order, features_of, samples_of
from splh_bench.data.readers.variable import Variable
from splh_bench.data.readers.variable_names import Pairs, Variables, choose_variables, preview_of
from splh_bench.data.samples import Samples, check_size, dense, listed
from splh_bench.errors import InputError, unknown_name

LEFT_OUT = "Variables left out:"


def find_samples(variables: Variables, config: DatasetConfig) -> Samples:
    """Read the variables of a known layout, or those that the config names."""
    if config.samples_in not in (None, "rows", "columns"):
        raise unknown_name("samples_in", config.samples_in, ("rows", "columns"))
    if not variables:
        raise InputError("it holds no arrays")
    if len(variables) == 1:
        return _from_one_matrix(*next(iter(variables.items())), config)
    if config.ignore and not any(variable.table for variable in variables.values()):
        raise InputError("it has variables and no columns, so no column can be ignored")
    with showing(partial(preview_of, variables)):
        return _from_pairs(choose_variables(variables, config), variables, config)


def _from_pairs(pairs: Pairs, variables: Variables, config: DatasetConfig) -> Samples:
    for name in (name for pair in pairs for name in pair):
        if name in variables and not variables[name].shape:
            variables[name].load()  # one that cannot be read says why
    is_last = _items_are_last(variables, pairs, config.samples_in)
    notes: list[str] = []
    parts = [_features(pair, variables, is_last, config, notes) for pair in pairs]
    if len({part.shape[1:] for part in parts}) > 1 and config.holds != "codes":  # one may be packed
        shapes = ", ".join(f"'{name}' {variables[name].shape}" for name, _ in pairs)
        raise InputError(f"its two parts differ in their number of features: {shapes}")
    samples, sizes = Samples.without_labels(parts), [part.shape[0] for part in parts]
    samples.notes += filter(None, dict.fromkeys(notes))
    if unread := [name for name in variables if not any(name in pair for pair in pairs)]:
        samples.notes.append(f"{LEFT_OUT} {listed(unread)}.")
    if pairs[1:]:
        sides = np.array([DATABASE, QUERY, TRAINING], np.uint8)
        samples.sides = np.repeat(sides[: len(sizes)], sizes)
    if pairs[0][1] != NO_LABELS:
        arrays = _label_arrays(variables, pairs, sizes, is_last)
        found = _labels(arrays, [name for _, name in pairs], config, samples.notes)
        found.put_on(samples, " and ".join(f"'{name}'" for _, name in pairs))
    return samples


def _features(
    pair: tuple[str, str],
    variables: Variables,
    is_last: bool,
    config: DatasetConfig,
    notes: list[str],
) -> Any:
    name, of_labels = pair[0], variables.get(pair[1])
    variable = variables[name].last_axis_first() if is_last else variables[name]
    notes.append(variables[name].note)
    if variable.table:
        if of_labels and of_labels.table:
            check_same_order(variable.table, of_labels.table)
        values = features_of(variable.table, config, notes)
        variable = Variable(values.shape, lambda: values)
    elif config.ignore:
        raise InputError(f"'{name}' has no columns, so no column can be ignored")
    return _matrix(name, variable, config)


def _items_are_last(variables: Variables, pairs: Pairs, samples_in: str | None) -> bool:
    """Whether the features' last axis counts the items, as the labels' shapes tell."""
    if samples_in:
        return samples_in == "columns"
    if pairs[0][1] == NO_LABELS:
        shapes = [variables[name].shape for name, _ in pairs]
        return len({shape[1:] for shape in shapes}) > 1 == len({shape[:-1] for shape in shapes})
    both = [(variables[features].shape, variables[labels].shape) for features, labels in pairs]
    first, last = (
        sum(shape[axis] for shape, _ in both)
        if all(shape and shape[axis] in of_labels for shape, of_labels in both)
        else 0
        for axis in (0, -1)
    )
    if first == last > 0 and len(both[0][0]) > 1:
        raise RefusalError(
            f"'{pairs[0][0]}' is square, {both[0][0]}, so its items could be rows or columns",
            Remedy({"samples_in": "rows"}, "if each row is an item"),
            Remedy({"samples_in": "columns"}, "if each column is an item"),
        )
    return last > first  # where both fit, there are more items than classes


def _label_arrays(
    variables: Variables, pairs: Pairs, sizes: list[int], is_last: bool
) -> list[np.ndarray]:
    """With a row for each item."""
    shapes = [variables[name].shape for _, name in pairs]
    for (features, name), shape, n in zip(pairs, shapes, sizes, strict=True):
        if n not in shape:
            raise InputError(
                f"the counts differ: '{features}' has shape {variables[features].shape},"
                f" but '{name}' has shape {shape}"
            )
        check_size(name, (n, int(np.prod(shape)) // n))
    # A square matrix lies as the other parts' labels do, or else as the features.
    lying = [shape[0] != n for shape, n in zip(shapes, sizes, strict=True) if shape != (n, n)]
    turn = [
        [*lying, is_last][0] if s == (n, n) else s[0] != n
        for s, n in zip(shapes, sizes, strict=True)
    ]
    arrays = [dense(variables[name].load()) for _, name in pairs]
    return [array.T if turned else array for array, turned in zip(arrays, turn, strict=True)]


def _labels(
    arrays: list[np.ndarray], names: list[str], config: DatasetConfig, notes: list[str]
) -> Labels:
    def place(row: int | None) -> str:
        for name, array in zip(names, arrays, strict=True):
            if row is not None and row < len(array):
                return f"row {row} of '{name}' (counting from 0)"
            row = row and row - len(array)
        return f"'{names[0]}'"

    try:
        found = in_one_form(arrays, config, notes)
    except LabelError as error:
        elsewhere = Remedy({"labels": "NAME"}, "if the labels are in another variable")
        raise RefusalError(f"{place(error.row)} {error.fault}", elsewhere) from error
    if found.lone_empty is not None:
        raise RefusalError(
            f"{place(found.lone_empty)} is the only empty label, which may be a slip",
            Remedy({"unlabelled": "empty"}, "if that item has no label"),
        )
    return found


def _matrix(name: str, variable: Variable, config: DatasetConfig) -> Any:
    """Codes may also be a vector of whole numbers or of words."""
    is_of_codes = config.holds == "codes"
    is_vector = is_of_codes and len(variable.shape) == 1
    check_size(name, (*variable.shape, 1) if is_vector else variable.shape)
    matrix = variable.load()
    if is_vector:
        matrix = dense(matrix)[:, None]
    if is_of_codes and matrix.dtype.kind in "SUO" and matrix.shape[1:] == (1,):
        return bits_in_text(dense(matrix)[:, 0], f"'{name}'")
    if matrix.dtype == "V2":
        raise InputError(
            f"'{name}' holds two bytes without a type, as NumPy saves bfloat16. Save it as float32,"
            " or in a .safetensors file"
        )
    if matrix.dtype.kind not in "biuf":
        raise InputError(f"'{name}' must hold real numbers, not {matrix.dtype}")
    return matrix


def _from_one_matrix(name: str, variable: Variable, config: DatasetConfig) -> Samples:
    """Its columns are chosen as a table's are."""
    if not variable.shape:
        variable.load()  # one that cannot be read says why
    variable = variable.last_axis_first() if config.samples_in == "columns" else variable
    matrix = _matrix(name, variable, config)
    if config.labels == NO_LABELS and config.features in (None, name) and not config.ignore:
        return Samples.without_labels([matrix])
    if len(matrix.shape) != 2:
        raise InputError(f"it holds only '{name}', of shape {matrix.shape}, and no labels")
    values = dense(matrix)
    values = values.view(np.uint8) if values.dtype == bool else values
    values = values.astype(values.dtype.newbyteorder("="), copy=False)
    values = values.astype(np.float32) if values.dtype == np.float16 else values
    table = Table([Column(str(number), column) for number, column in enumerate(values.T)])
    config = replace(config, features=None) if config.features == name else config
    samples = samples_of(table, config)
    if samples.labels_from:
        samples.labels_from += f" of '{name}'"
    return samples
