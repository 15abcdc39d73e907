"""A plug-in's parameters as plain values, which YAML files, records and saved models can hold.

A path is its text. A member of an enum is its value if it equals that, and otherwise its name.
"""

import inspect
import json
from enum import Enum
from functools import cache
from pathlib import Path, PurePath
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin

from splh_bench.hashing.parameters import ParameterError, type_hints

_SUPPORTED = (
    "a finite number, a text, true, false, null, a list or mapping of those, a Path or an enum"
)


def as_plain(cls: type, values: dict[str, Any]) -> dict[str, Any]:
    """Return the values in their plain form. Refuse one that has none, by its name."""
    plain = {}
    for name, value in values.items():
        plain[name] = plain_value(value) if name in rich_types(cls) else value
        if not _is_plain(plain[name]):
            raise ParameterError(cls.__name__, name, _SUPPORTED, value)
    return plain


def as_declared(cls: type, values: dict[str, Any]) -> dict[str, Any]:
    """Return the values, with a Path or a member of an enum wherever the class declares one."""
    declared = dict(values)
    for name, kind in rich_types(cls).items():
        if (value := values.get(name)) is None or isinstance(value, kind):
            continue
        if issubclass(kind, Enum):
            declared[name] = _member(cls, name, kind, value)
        elif isinstance(value, str):
            declared[name] = Path(value)
        else:
            raise ParameterError(cls.__name__, name, "a path", value)
    return declared


def plain_value(value: Any) -> Any:
    """Return a path or a member of an enum in its plain form, and any other value as it is."""
    if isinstance(value, Enum):
        return value.value if isinstance(value, str | int | float) else value.name
    return value.as_posix() if isinstance(value, PurePath) else value


@cache
def rich_types(cls: type) -> dict[str, type]:
    """Return the parameters that are paths or enums, by their default or else their annotation."""
    found = {}
    for name, parameter in inspect.signature(cls).parameters.items():
        hint = type_hints(cls).get(name, parameter.annotation)
        members = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
        kinds = [kind for kind in members if kind is not NoneType]
        for kind in [type(parameter.default), *(kinds if len(kinds) == 1 else [])]:
            if isinstance(kind, type) and issubclass(kind, Enum | PurePath):
                found[name] = Path if issubclass(kind, PurePath) else kind
                break
    return found


def _member(cls: type, name: str, kind: type[Enum], value: Any) -> Enum:
    """Return the member with this name or value. Where values are texts too, those come first."""
    is_a_name = isinstance(value, str) and value in kind.__members__
    if is_a_name and not issubclass(kind, str):
        return kind[value]
    try:
        return kind(value)
    except ValueError:
        if is_a_name:
            return kind[value]
    choices = ", ".join(str(plain_value(member)) for member in kind)
    raise ParameterError(cls.__name__, name, f"one of {choices}", value)


def _is_plain(value: Any) -> bool:
    if isinstance(value, Enum):
        return False
    if isinstance(value, dict | list | tuple):
        items = [*value, *value.values()] if isinstance(value, dict) else value
        if not all(map(_is_plain, items)):
            return False
    try:
        json.dumps(value, sort_keys=True, allow_nan=False)
    except (TypeError, ValueError):
        return False
    return True
