"""The paper's own numbers. They are for comparison only."""

import csv
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from splh_bench.report.notes import Note, Scope
from splh_bench.report.results import Results

BITS = (8, 16, 32, 48, 64, 128)
SPLH = "splh"
BASELINES = ("okh", "sketchhash_released", "sketchhash", "adapthash",
             "osh_released", "osh", "mihash", "hcoh", "bsodh")  # fmt: skip
"""The paper's seven baselines, two of them both as released and as working."""
METHODS = (*BASELINES, SPLH)

_ROWS_OF_RELEASED_CODE = {"osh_released": "osh", "sketchhash_released": "sketchhash"}
"""The paper ran the released code of these methods, so its rows belong to those variants."""


class _Sizes(NamedTuple):
    queries_per_class: int
    stream: int
    top_k: int | None


_SIZES = {
    "mnist": _Sizes(100, 20_000, None),
    "cifar10": _Sizes(100, 20_000, None),
    "places205": _Sizes(20, 100_000, 1000),
}

_ABOUT_METHODS = {
    "okh": "A reconstruction: its authors ship their update in obfuscated form only.",
    "osh_released": "The paper's OSH row is compared with this variant: the released code loses its"
    " state after each sample, so that all classes get one codeword. OSH is the working method.",
    "sketchhash_released": "The paper's SketchHash row is compared with this variant: the released"
    " code loses its sketch, and is PCA of the last 50 samples. SketchHash is the working method.",
}
_LABELS = {
    "okh": "OKH",
    "osh_released": "OSH (released)",
    "sketchhash_released": "SketchHash (released)",
}
FOOTNOTES = {name: Note(text, Scope.METHOD, _LABELS[name]) for name, text in _ABOUT_METHODS.items()}


def is_papers_data(runs: Results) -> bool:
    """Return whether runs on one dataset are on the paper's, as published or rebuilt.

    A user's own file counts only if its config says whose numbers it is to be compared with.
    """
    dataset = runs.spec.dataset
    if dataset.kind == "own":
        return bool(dataset.numbers_of)
    return dataset.kind in ("paper", "rebuilt")


def is_comparable(runs: Results) -> bool:
    """Return whether these runs, on one dataset, have the paper's data and protocol."""
    protocol = runs.spec.protocol
    sizes = _Sizes(protocol.queries_per_class, protocol.stream, protocol.top_k)
    conventions = protocol.split, protocol.own_split, protocol.ties, protocol.no_hit
    return (
        sizes == _SIZES.get(runs.spec.dataset.numbers_of)
        and conventions == ("test", False, "stable", "drop")
        and not runs.changes
    )


def value(dataset: str, method: str, bits: int, metric: str) -> float | None:
    """Return the paper's value for one of our methods, or None if it gives none."""
    if method in _ROWS_OF_RELEASED_CODE.values():
        return None
    row = _ROWS_OF_RELEASED_CODE.get(method, method)
    return _values().get((dataset, row, bits, metric))


@cache
def _values() -> dict[tuple[str, str, int, str], float]:
    text = (files("splh_bench.paper") / "numbers.csv").read_text("utf-8")
    values = {}
    for row in csv.DictReader(text.splitlines()):
        if row["value"]:
            metric = row["metric"].removesuffix("_at_1000")  # the protocol holds the top K
            values[row["dataset"], row["method"], int(row["bits"]), metric] = float(row["value"])
    return values
