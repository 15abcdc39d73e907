"""Paired tests over seeds, with Holm's correction for their number."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from splh_bench.report.model.estimates import Estimate, Metric
from splh_bench.report.model.run_group import RunGroup

LEVEL = 0.05


class Decision(Enum):
    """What a test says about the statement of a `Comparison`."""

    FOR = auto()
    AGAINST = auto()
    UNDECIDED = auto()
    NOT_RUN = auto()
    COLLAPSED = auto()


def how_it_is_tested(family: str) -> str:
    """Return a note on the tests. `family` says which comparisons are corrected together."""
    return (
        "Runs with one seed share their split and stream, so each comparison is a two-sided t-test"
        " on the seeds' paired differences. Holm's correction keeps the chance of any false call"
        f" among the comparisons of one {family} at {LEVEL:.0%}. An interval is at the level to"
        " which Holm's procedure holds its comparison, so it is wider than a plain 95% interval."
    )


@dataclass(frozen=True)
class Comparison:
    """The statement that an effect, one value for each seed, is above `bound`, or below it."""

    subject: str
    effects: np.ndarray
    bound: float = 0.0
    below: bool = False
    unit: str = ""
    """Empty for a difference, "%" for a share, and "×" for the logarithm of a ratio."""
    has_collapsed: bool = False
    """Whether there are no effects because a run on either side collapsed."""
    only_counts_against: bool = False
    """Whether a claim can be reproduced without it, as long as it is not decided against."""

    @cached_property
    def lead(self) -> float:
        """How far the mean lies on the stated side of the bound."""
        distance = self.effects.mean() - self.bound
        return -distance if self.below else distance

    @cached_property
    def standard_error(self) -> float:
        return self.effects.std(ddof=1) / np.sqrt(len(self.effects))

    @cached_property
    def p_value(self) -> float:
        if len(self.effects) < 2 or not self.lead:
            return 1.0
        t = abs(self.lead) / self.standard_error if self.standard_error else np.inf
        return float(2 * stdtr(len(self.effects) - 1, -t))

    def format(self, value: float) -> str:
        """Return an effect as it is printed, in the comparison's unit."""
        if self.unit == "×":
            return f"{np.exp(min(value, 99)):.3g}×"
        return format(value, "+z.1%" if self.unit == "%" else "+z.3f").replace("-", "−")


@dataclass(frozen=True)
class Pairs:
    """A metric of two groups of runs, on the seeds that both have."""

    first: np.ndarray
    second: np.ndarray
    has_collapsed: bool = False

    def difference(self, subject: str = "", below: bool = False) -> Comparison:
        """Return the statement that the first is above the second, or below it."""
        effects = self.first - self.second
        return Comparison(subject, effects, below=below, has_collapsed=self.has_collapsed)


def pair_runs(first: RunGroup | None, second: RunGroup | None, metric: Metric) -> Pairs:
    """Pair two groups of runs by seed. There are no pairs if either is missing or collapsed."""
    if any(runs and runs.collapsed for runs in (first, second)):
        return Pairs(np.empty(0), np.empty(0), has_collapsed=True)
    return pair_estimates(
        first.estimate(metric) if first else None, second.estimate(metric) if second else None
    )


def pair_estimates(first: Estimate | None, second: Estimate | None) -> Pairs:
    """Pair two estimates by seed. A seed's folds share their data, so they are averaged."""
    if first is None or second is None:
        return Pairs(np.empty(0), np.empty(0))
    both = pd.concat(map(pd.Series, (first.values, second.values)), axis=1).dropna()
    by_seed = both.groupby(level=0).mean()
    return Pairs(by_seed[0].to_numpy(), by_seed[1].to_numpy())


@dataclass(frozen=True)
class Finding:
    """A comparison, with what its test decided."""

    comparison: Comparison
    decision: Decision
    interval: tuple[float, float] | None = None

    @property
    def n_seeds(self) -> int:
        return len(self.comparison.effects)

    def effect(self) -> str:
        """Return the mean effect and its interval, or why there is none."""
        comparison = self.comparison
        if not self.n_seeds:
            return "collapsed" if comparison.has_collapsed else "not run"
        mean = comparison.format(comparison.effects.mean())
        if self.interval is None:
            return mean
        low, high = map(comparison.format, self.interval)
        return f"{mean} [{low}, {high}]"

    def __str__(self) -> str:
        text = f"{self.comparison.subject}: {self.effect()}"
        if not self.n_seeds:
            return text
        return f"{text}, one seed" if self.n_seeds == 1 else f"{text}, {self.n_seeds} seeds"


def judge(family: list[Comparison], fewest_seeds: int = 2) -> list[Finding]:
    """Test each comparison by Holm's procedure, and return the findings in the same order."""
    testable = [i for i, comparison in enumerate(family) if len(comparison.effects) >= fewest_seeds]
    levels, n_undecided = {}, len(testable)
    for i in sorted(testable, key=lambda i: family[i].p_value):
        levels[i] = LEVEL / n_undecided
        if family[i].p_value < levels[i]:
            n_undecided -= 1
    return [
        _test(comparison, levels[i]) if i in levels else _untested(comparison)
        for i, comparison in enumerate(family)
    ]


def _untested(comparison: Comparison) -> Finding:
    if comparison.has_collapsed:
        return Finding(comparison, Decision.COLLAPSED)
    return Finding(comparison, Decision.UNDECIDED if len(comparison.effects) else Decision.NOT_RUN)


def _test(comparison: Comparison, level: float) -> Finding:
    mean = comparison.effects.mean()
    half_width = stdtrit(len(comparison.effects) - 1, 1 - level / 2) * comparison.standard_error
    decision = Decision.UNDECIDED
    if comparison.p_value < level:
        decision = Decision.FOR if comparison.lead > 0 else Decision.AGAINST
    return Finding(comparison, decision, (mean - half_width, mean + half_width))
