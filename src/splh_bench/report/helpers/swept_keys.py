"""The config keys that a sweep varies, such as `bits` or `method.eta`, and their values."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from splh_bench.report.model.figure import are_numbers
from splh_bench.report.model.results import Estimate, Results, final

_SELECTORS = ("dataset", "method", "bits", "seed")


def swept_keys(results: Results) -> list[str]:
    """Return the keys that vary. One that only follows the dataset, method or tuning is not."""
    settings = results.frame.drop(columns=["seed", "variant"])
    keys = [key for key in ("dataset", "method") if n_values(results, [key]) > 1]
    if n_values(results, ["tuning"]) > 1:  # the values that a tuning sets only follow it
        keys.append("tuning")
    counts = settings.groupby(["dataset", "method", "tuning"]).nunique().max()
    return [*keys, *counts.index[counts > 1]]


def n_values(runs: Results, keys: list[str]) -> int:
    """Return how many combinations of values the keys take."""
    return len(runs.frame[keys].drop_duplicates()) if keys else 1


def is_parameter(key: str) -> bool:
    """Return whether a key sets one of a method's parameters."""
    return key.startswith("method.") or key == "anchors"


def with_changes(results: Results, chosen: Iterable[str]) -> Results:
    """Return the results with their `changes`: those of the user's keys that hold for all runs."""
    names = (key.removeprefix("dataset.") for key in chosen if key not in _SELECTORS)
    keys = [name for name in names if name in results.frame]
    fixed = [key for key in keys if n_values(results, [key]) == 1]
    return replace(results, changes=[f"{key}={value_of(results, key)}" for key in fixed])


def value_of(runs: Results, key: str) -> Any:
    """Return a key's value as it is shown: a number, a label, or else text."""
    labels = {"dataset": runs.spec.dataset.label, "method": runs.method_label}
    return labels.get(key, runs.frame[key].iloc[0])


def key_label(runs: Results, key: str) -> str:
    """Return a key as it is shown, such as η for method.eta."""
    return runs.symbol(key.removeprefix("method."))


def describe(runs: Results, keys: Iterable[str]) -> str:
    """Return the keys' values as a phrase, such as "MNIST, SPLH, bits = 32"."""
    parts = []
    for key in keys:
        value = value_of(runs, key)
        parts.append(value if key in ("dataset", "method") else f"{key_label(runs, key)} = {value}")
    return ", ".join(parts)


def describe_fixed(results: Results, swept: list[str], with_split: bool = False) -> str:
    """Return the dataset, the method, the length and any changed setting, unless swept."""
    keys = ["dataset", "method", "bits", "split"] if with_split else ["dataset", "method", "bits"]
    keys += [change.partition("=")[0] for change in results.changes]
    return describe(results, (key for key in dict.fromkeys(keys) if key not in swept))


def sorted_if_numbers(by_value: dict[Any, Any]) -> dict[Any, Any]:
    return dict(sorted(by_value.items())) if are_numbers(by_value) else by_value


def points_by(runs: Results, key: str, score: str) -> dict[Any, Estimate | None]:
    """Return the score at each of a key's values."""
    points = {value_of(group, key): group.estimate(final(score)) for group in runs.group_by(key)}
    return sorted_if_numbers(points)
