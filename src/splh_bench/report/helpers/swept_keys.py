"""The config keys that a sweep varies, such as `bits` or `method.eta`, and their values."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from splh_bench.protocol.rules import LABELS
from splh_bench.report.model.estimates import Estimate, final
from splh_bench.report.model.panel import are_numbers
from splh_bench.report.results import Results
from splh_bench.report.text import lower_first

_SELECTORS = ("dataset", "method", "bits", "seed")
_LABELS = LABELS | {
    "label_noise": "Share of wrong labels",
    "unlabelled": "Share without a label",
    "split.n_tasks": "Tasks",
}


def swept_keys(results: Results) -> list[str]:
    """Return the keys that vary. Of those that only follow another, only parameters count."""
    settings = results.frame.drop(columns=["seed", "variant"])
    keys = [key for key in ("dataset", "method") if n_values(results, [key]) > 1]
    if n_values(results, ["tuning"]) > 1:  # the values that a tuning sets only follow it
        keys.append("tuning")
    counts = settings.groupby(["dataset", "method", "tuning"]).nunique().max()
    typed = _typed_keys(results)
    varying = sorted(counts.index[counts > 1], key=lambda key: key not in typed)
    for key in varying:
        follows = key not in typed and n_values(results, [*keys, key]) == n_values(results, keys)
        if not follows or (is_parameter(key) and "null" not in {*results.frame[key]}):
            keys.append(key)
    return keys


def _typed_keys(results: Results) -> set[str]:
    """Return the keys whose values were chosen differently, by their columns in `frame`."""
    first, *others = (spec.choices for spec in results.specs)
    differing = {key for one in others for key in {*one, *first} if one.get(key) != first.get(key)}
    return {key.removeprefix("dataset.") for key in differing}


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
    if is_parameter(key) and key != "anchors":
        return runs.symbol(key.removeprefix("method."))
    return _LABELS.get(key) or key.removeprefix("split.").replace("_", " ").capitalize()


def describe(runs: Results, keys: Iterable[str]) -> str:
    """Return the keys' values as a phrase, such as "MNIST, SPLH, bits = 32"."""
    parts = []
    for key in keys:
        value = value_of(runs, key)
        shown = "none" if value == "null" else value
        name = key_label(runs, key) if is_parameter(key) else lower_first(key_label(runs, key))
        parts.append(value if key in ("dataset", "method") else f"{name} = {shown}")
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
