"""Converts stored models and records of methods that have since changed their parameters."""

from typing import Any

SPLH_TARGET = "splh_bench.SPLH"

_ONE_ROUND = {"rounds": 1, "gradient": "sum", "linkage_start": "carried", "length_power": 1.0}
_BALANCED = _ONE_ROUND | {"pairs": "balanced", "linkage_start": "labels", "length_power": 0.0}
_CHOICES_BY_CLASS = {
    SPLH_TARGET: _BALANCED,
    "splh_bench.hashing.splh.SPLH": _BALANCED,
    "splh_bench.hashing.splh_fitted.FittedSPLH": _ONE_ROUND | {"pairs": "all"},
    "splh_bench.hashing.splh_literal.LiteralSPLH": _ONE_ROUND | {"pairs": "sampled"},
}


def former_splh_choices(class_path: str, parameters: dict[str, Any]) -> dict[str, Any]:
    """Return the parameters that a former SPLH class fixed in its code; none for anything else."""
    if "rounds" in parameters:
        return {}
    return _CHOICES_BY_CLASS.get(class_path, {})


def former_parameters(cls: type) -> dict[str, Any]:
    """Return the values that a stored model had in effect for parameters which came later."""
    is_open_ridge = any(base.__module__.endswith("baselines.open_ridge") for base in cls.__mro__)
    return {"whole_up_to": 0, "temperature": 0.0} if is_open_ridge else {}
