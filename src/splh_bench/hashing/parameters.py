"""Types for a method's parameters. Annotating a field with one is all the checking it needs."""

import math
from functools import cache
from numbers import Integral, Real
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints

from splh_bench.errors import InputError

MAX_BITS = 4096

Bits = Annotated[int, f"a whole number from 1 to {MAX_BITS}", lambda value: 1 <= value <= MAX_BITS]
Count = Annotated[int, "a whole number, 1 or more", lambda value: value >= 1]
CountOrZero = Annotated[int, "a whole number, 0 or more", lambda value: value >= 0]
Positive = Annotated[float, "a number above 0", lambda value: value > 0]
NonNegative = Annotated[float, "a number, 0 or more", lambda value: value >= 0]
Fraction = Annotated[float, "a number from 0 to 1", lambda value: 0 <= value <= 1]
Auto = Literal["auto"]
"""For a value that the method can work out from the data, as in `Count | Auto`."""

_PLAIN = {int: "a whole number", float: "a finite number", bool: "true or false"}


class ParameterError(InputError):
    """The parameter `name` of the class `owner` was given a `value` that is not as `expected`."""

    def __init__(self, owner: str, name: str, expected: str, value: Any) -> None:
        super().__init__(owner, name, expected, value)
        self.owner, self.name, self.expected, self.value = owner, name, expected, value

    def __str__(self) -> str:
        return f"{self.owner}: {self.name} must be {self.expected}, not {self.value!r}"


def checked_parameters(method: Any) -> dict[str, Any]:
    """Return the method's parameters, checked and cast to their types (7 becomes 7.0)."""
    return checked_fields(type(method), method.get_params(deep=False))


def checked_fields(cls: type, values: dict[str, Any]) -> dict[str, Any]:
    """Return the values of a dataclass's fields, checked and cast to their types."""
    hints = type_hints(cls)
    return {
        name: _checked(cls.__name__, name, value, hints.get(name)) for name, value in values.items()
    }


@cache
def type_hints(cls: type) -> dict[str, Any]:
    return get_type_hints(cls, include_extras=True)


def _checked(owner: str, name: str, value: Any, hint: Any) -> Any:
    if get_origin(hint) is Literal:
        if value not in get_args(hint):
            raise ParameterError(
                owner, name, f"one of {', '.join(map(str, get_args(hint)))}", value
            )
        return value
    alternative = ""
    if Auto in get_args(hint):
        if isinstance(value, str) and value == "auto":
            return value
        hint = next(member for member in get_args(hint) if member != Auto)
        alternative = ", or auto"
    if get_origin(hint) is Annotated:
        kind, expected, allowed = get_args(hint)
    elif hint in _PLAIN:
        kind, expected, allowed = hint, _PLAIN[hint], lambda value: True
    else:
        return value
    right_kind = isinstance(value, {int: Integral, float: Real, bool: bool}[kind])
    if not (right_kind and math.isfinite(value) and allowed(value)):
        raise ParameterError(owner, name, expected + alternative, value)
    return kind(value)
