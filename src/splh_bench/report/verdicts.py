"""The rule by which a claim is decided from a few seeds."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from splh_bench.report.results import Estimate

HOLDS, FAILS, TOO_CLOSE, NOT_RUN = "holds", "does not hold", "too close to call", "not run"

RULE = (
    "A claim is a set of comparisons. Runs with one seed share their split and stream, so each"
    " comparison is a paired, one-sided t-test over seeds at the 5% level, in either direction."
    " A claim does not hold if any comparison is decided against it; otherwise it is not run if"
    " any lacks its runs, holds if all are decided for it, and is else too close to call."
    " One seed decides nothing."
)


@dataclass(frozen=True)
class Comparison:
    """The statement that `higher` exceeds `factor` times `lower`."""

    subject: str
    higher: Estimate | None
    lower: Estimate | None
    factor: float = 1.0

    @property
    def differences(self) -> np.ndarray:
        if not (self.higher and self.lower):
            return np.empty(0)
        higher, lower = self.higher.values, self.lower.values
        return np.array(
            [higher[seed] - self.factor * lower[seed] for seed in higher if seed in lower]
        )

    @property
    def verdict(self) -> str:
        differences = self.differences
        if (n := len(differences)) < 2:
            return TOO_CLOSE if n else NOT_RUN
        margin = stdtrit(n - 1, 0.95) * differences.std(ddof=1) / np.sqrt(n)
        if abs(differences.mean()) <= margin:
            return TOO_CLOSE
        return HOLDS if differences.mean() > 0 else FAILS

    def __str__(self) -> str:
        if not (self.higher and self.lower):
            return self.subject
        return f"{self.subject}, {self.higher.mean:.3f} and {self.lower.mean:.3f}"


def decide(comparisons: list[Comparison]) -> tuple[str, str]:
    """The verdict, and the evidence: a count, and the comparison least in the claim's favour."""
    for verdict, counted in (
        (FAILS, "against"),
        (NOT_RUN, "not run"),
        (TOO_CLOSE, "undecided"),
        (HOLDS, "for"),
    ):
        if found := [comparison for comparison in comparisons if comparison.verdict == verdict]:
            evidence = f"{len(found)} of {len(comparisons)} {counted}."
            if verdict != NOT_RUN:
                evidence += f" Weakest: {min(found, key=lambda one: one.differences.mean())}."
            return verdict, evidence
    return NOT_RUN, ""
