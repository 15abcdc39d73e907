"""The values of a method's parameters that are worth trying."""

from typing import Any

from splh_bench import plugins
from splh_bench.config.schema import Grid
from splh_bench.errors import InputError, unknown_name
from splh_bench.hashing.parameters import checked_fields
from splh_bench.hashing.plain_parameters import as_declared, as_plain
from splh_bench.specs import MethodSpec

_FACTORS = (0.1, 0.3, 1, 3, 10)


def search_space(method: MethodSpec) -> dict[str, list[Any]]:
    """Return the file's `search`, or else multiples of each number, with the current values."""
    declared = method.search
    if not declared:
        guesses = {name: _values_around(value) for name, value in method.parameters.items()}
        declared = {n: [v for v in some if _is_valid(method, n, v)] for n, some in guesses.items()}
    space = {}
    for name, values in declared.items():
        if name not in method.parameters:
            raise unknown_name(
                f"parameter under search in method/{method.name}.yaml,", name, method.parameters
            )
        if not isinstance(values, list):
            raise InputError(f"method/{method.name}.yaml: search.{name} must be a list of values")
        cls = plugins.load(method.target)
        given = [as_declared(cls, {name: value}) for value in (*values, method.parameters[name])]
        typed = [as_plain(cls, checked_fields(cls, one))[name] for one in given]
        values = [value for i, value in enumerate(typed) if value not in typed[:i]]
        space[name] = sorted(values) if all(isinstance(v, int | float) for v in values) else values
    return {name: values for name, values in space.items() if len(values) > 1}


def ablations(method: MethodSpec) -> dict[str, dict[str, Any]]:
    """Return the file's `ablations`; or else each switch turned over and each weight set to 0."""
    if method.ablations:
        return method.ablations
    changes = {
        name: not value if isinstance(value, bool) else 0.0
        for name, value in method.parameters.items()
        if isinstance(value, bool) or (isinstance(value, float) and value)
    }
    return {
        f"{name} = {value:g}" if type(value) is float else f"{name} = {value}": {name: value}
        for name, value in changes.items()
        if _is_valid(method, name, value)
    }


def variants_of(method: MethodSpec, vary: str) -> dict[str, Grid]:
    """Return the variants that an experiment's `vary` stands for, each with its keys' values."""
    if vary == "nothing":
        return {"": {}}
    if vary == "ablations":
        variants = {
            name: {f"method.{key}": [value] for key, value in keys.items()}
            for name, keys in ablations(method).items()
        }
        return {method.label: {}} | variants if variants else {}
    space = search_space(method)
    if vary == "search":  # the unnamed variant has the values that are in use
        lines = {key: {f"method.{key}": values} for key, values in space.items()}
        return lines | {"": {}} if lines else {}
    if len(pair := method.heat_map or list(space)[:2]) < 2:
        return {}
    if len(pair) > 2 or not {*pair} <= space.keys():
        raise InputError(f"method/{method.name}.yaml: heat_map takes two names from search")
    return {"": {f"method.{key}": space[key] for key in pair}}


def _values_around(value: Any) -> list[Any]:
    if isinstance(value, bool):
        return [False, True]
    if isinstance(value, int):
        return [round(value * factor) for factor in (0.25, 0.5, 2, 4) if value * factor >= 1]
    return (
        [float(f"{value * factor:.3g}") for factor in _FACTORS] if isinstance(value, float) else []
    )


def _is_valid(method: MethodSpec, name: str, value: Any) -> bool:
    cls = plugins.load(method.target)
    try:
        checked_fields(cls, as_declared(cls, {name: value}))
    except InputError:
        return False
    return True
