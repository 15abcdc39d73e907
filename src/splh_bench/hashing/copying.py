"""A copy of a method that shares nothing with it, not even through a function that it has made."""

import copy
from contextlib import suppress
from types import CellType, FunctionType, ModuleType
from typing import Any, TypeVar

from splh_bench.fingerprint import is_in_a_library

Model = TypeVar("Model")


def independent_copy(model: Model) -> Model:
    """Return a deep copy. A function in its attributes then reads the copy's state.

    `deepcopy` alone leaves `lambda X: X @ self.W_` bound to the original.
    """
    copies: dict[int, Any] = {}
    copied = copy.deepcopy(model, copies)
    vars(copied).update({name: _rebound(value, copies) for name, value in vars(copied).items()})
    return copied


def _rebound(value: Any, copies: dict[int, Any]) -> Any:
    """Return the value with its functions bound to the copies. A container is changed in place."""
    if isinstance(value, FunctionType):
        return _rebound_function(value, copies)
    if type(value) is tuple:
        return tuple(_rebound(item, copies) for item in value)
    if type(value) in (list, dict) and id(value) not in copies:
        copies[id(value)] = value  # it may hold itself
        for key in value if type(value) is dict else range(len(value)):
            value[key] = _rebound(value[key], copies)
    return value


def _rebound_function(function: FunctionType, copies: dict[int, Any]) -> FunctionType:
    if id(function) in copies or not (function.__closure__ or function.__defaults__):
        return copies.get(id(function), function)
    is_a_wrapper = is_in_a_library(function.__code__.co_filename)

    def own(held: Any) -> Any:
        if isinstance(held, ModuleType) or (is_a_wrapper and not isinstance(held, FunctionType)):
            return copies.get(id(held), held)
        return _rebound(copy.deepcopy(held, copies), copies)

    cells = tuple(CellType() for _ in function.__closure__ or ())
    new = copies[id(function)] = FunctionType(
        function.__code__, function.__globals__, closure=cells
    )
    vars(new).update(vars(function))
    new.__defaults__ = tuple(map(own, function.__defaults__ or ())) or None
    new.__kwdefaults__ = function.__kwdefaults__
    for cell, old in zip(cells, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # the cell is empty
            cell.cell_contents = own(old.cell_contents)
    return new
