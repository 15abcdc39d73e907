"""The paper's own numbers. They are for comparison only."""

import csv
from functools import cache
from importlib.resources import files

from splh_bench.report.results import Results

BITS = (8, 16, 32, 48, 64, 128)
METHODS = ("okh", "sketchhash_released", "sketchhash", "adapthash",
           "osh_released", "osh", "mihash", "hcoh", "bsodh", "splh")  # fmt: skip
"""The paper's eight, two of them both as released and as working."""

FOOTNOTES = {
    "osh_released": "The paper's OSH row is compared with this variant: the released code loses its"
    " state after each sample, so that all classes get one codeword. OSH is the working method.",
    "sketchhash_released": "The paper's SketchHash row is compared with this variant: the released"
    " code loses its sketch, and is PCA of the last 50 samples. SketchHash is the working method.",
}


def is_comparable(runs: Results) -> bool:
    """Whether these runs, on one dataset, have the paper's data and protocol."""
    protocol = runs.spec.protocol
    conventions = protocol.split, protocol.ties, protocol.no_hit
    return (
        runs.spec.dataset.kind in ("paper", "rebuilt")
        and conventions == ("test", "stable", "drop")
        and not runs.changes
    )


def value(role: str, method: str, bits: int, metric: str) -> float | None:
    """The paper's figure for one of our methods, if it gives one."""
    if f"{method}_released" in METHODS:
        return None
    return _values().get((role, method.removesuffix("_released"), bits, metric))


@cache
def _values() -> dict[tuple[str, str, int, str], float]:
    text = (files("splh_bench.report") / "reference" / "paper_tables.csv").read_text("utf-8")
    return {
        (
            row["dataset"],
            row["method"],
            int(row["bits"]),
            row["metric"].removesuffix("_at_1000"),
        ): float(row["value"])
        for row in csv.DictReader(text.splitlines())
        if row["value"]
    }
