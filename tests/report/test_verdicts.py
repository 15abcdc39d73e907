"""The rule for verdicts: against SciPy, against Holm by the book, and by simulation."""

import numpy as np
import pytest
from scipy.stats import ttest_rel

from splh_bench.paper.verdicts import decide
from splh_bench.report.model.estimates import Estimate
from splh_bench.report.model.significance import Comparison, Decision, judge, pair_estimates


def estimate(*values):
    return Estimate({(seed, 0): value for seed, value in enumerate(values)})


def difference(first, second):
    return pair_estimates(first, second).difference()


def test_one_comparison_is_a_paired_t_test_with_its_interval():
    rng = np.random.default_rng(0)
    for n in range(2, 12):
        first, second = rng.normal(1, size=n), rng.normal(size=n)
        (finding,) = judge([difference(estimate(*first), estimate(*second))])
        test = ttest_rel(first, second)
        assert finding.comparison.p_value == pytest.approx(test.pvalue)
        assert finding.interval == pytest.approx(test.confidence_interval())


def test_a_family_is_judged_by_holms_adjusted_p_values():
    rng, seen = np.random.default_rng(0), set()
    for _ in range(50):
        family = [Comparison("", rng.normal(rng.normal(), size=8)) for _ in range(12)]
        p = np.array([comparison.p_value for comparison in family])
        adjusted = np.empty(12)
        adjusted[p.argsort()] = np.maximum.accumulate(np.sort(p) * np.arange(12, 0, -1))
        for finding, is_decided in zip(judge(family), adjusted < 0.05, strict=True):
            side = Decision.FOR if finding.comparison.effects.mean() > 0 else Decision.AGAINST
            assert finding.decision == (side if is_decided else Decision.UNDECIDED)
            assert (np.prod(finding.interval) > 0) == is_decided
            seen.add(finding.decision)
    assert len(seen) == 3


@pytest.mark.slow
@pytest.mark.parametrize("n_seeds", [3, 10])
def test_equal_methods_are_called_different_in_at_most_one_trial_in_twenty(n_seeds):
    """As in claim 1: one method against nine at six lengths, with an effect that a seed shares."""
    rng, n_trials, corrected, uncorrected = np.random.default_rng(0), 600, 0, 0
    for _ in range(n_trials):
        scores = rng.normal(0, 0.01, (10, 6, n_seeds)) + rng.normal(0.7, 0.03, n_seeds)
        family = [Comparison("", row) for row in (scores[0] - scores[1:]).reshape(-1, n_seeds)]
        corrected += any(finding.decision != Decision.UNDECIDED for finding in judge(family))
        uncorrected += any(comparison.p_value < 0.05 for comparison in family)
    assert corrected / n_trials <= 0.05 + 2 * np.sqrt(0.05 * 0.95 / n_trials)
    assert uncorrected / n_trials > 0.5


def test_seeds_are_paired_by_number_and_their_folds_count_once():
    first = Estimate({(seed, fold): seed + fold for seed in (5, 1, 9) for fold in (0, 1)})
    second = Estimate({(seed, fold): 0.0 for seed in (1, 5, 7) for fold in (0, 1)})
    assert list(difference(first, second).effects) == [1.5, 5.5]


def test_the_worst_comparison_decides():
    high, low = estimate(0.9, 0.901), estimate(0.1, 0.1)
    comparisons = {
        "reproduced": difference(high, low),
        "undecided": difference(estimate(0.9), estimate(0.1)),
        "not run": difference(high, None),
        "not reproduced": difference(low, high),
    }
    for count, verdict in enumerate(comparisons, start=1):
        assert decide(judge(list(comparisons.values())[:count]))[0] == verdict
