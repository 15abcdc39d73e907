"""The rule for verdicts, and each claim on made-up records that bear it out or do not."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import ttest_rel

from splh_bench.commands.config import Config
from splh_bench.data.description import DatasetInfo
from splh_bench.data.protocol import Protocol
from splh_bench.report import paper
from splh_bench.report.claims import claim_tables
from splh_bench.report.results import Estimate, Results, final
from splh_bench.report.verdicts import FAILS, HOLDS, NOT_RUN, TOO_CLOSE, Comparison, decide
from splh_bench.runs.outcomes import Outcome, Problem, Request
from splh_bench.runs.records import Record
from splh_bench.runs.spec import MethodSpec, RunSpec


def estimate(*values):
    return Estimate({(seed, 0): value for seed, value in enumerate(values)})


def test_a_comparison_is_a_paired_t_test():
    rng, seen = np.random.default_rng(0), set()
    for _ in range(100):
        n = rng.integers(2, 6)
        first, second = rng.normal(rng.normal(), size=n), rng.normal(size=n)
        p = ttest_rel(first, second, alternative="greater").pvalue
        seen.add(expected := HOLDS if p < 0.05 else FAILS if p > 0.95 else TOO_CLOSE)
        assert Comparison("", estimate(*first), estimate(*second)).verdict == expected
    assert len(seen) == 3


def test_the_worst_comparison_decides():
    high, low = estimate(0.9, 0.91), estimate(0.1, 0.1)
    comparisons = {
        HOLDS: Comparison("", high, low),
        TOO_CLOSE: Comparison("one seed", estimate(0.9), estimate(0.1)),
        NOT_RUN: Comparison("", high, None),
        FAILS: Comparison("", low, high),
    }
    for count, verdict in enumerate(comparisons, start=1):
        assert decide(list(comparisons.values())[:count])[0] == verdict


def outcome(method, bits, seed, score, role="mnist", variant="", **parameters):
    dataset = DatasetInfo(role, role, "paper", role, "0", 9, 9, 3, 3, False, 0)
    protocol = Protocol(1, 4, 2, None, False, "test", 0, "stable", "drop")
    spec = RunSpec(dataset, protocol, MethodSpec(method, method, "", parameters), bits, seed)
    score += seed / 1000
    checkpoint = {
        "map": score,
        "precision_h2": score,
        "precision_at_k": [score],
        "train_seconds": 1 - score,
    }
    return Outcome(Request(spec, True, variant), Record(spec, "", True, [checkpoint], {}, ""))


AS_CLAIMED = {
    "r": lambda r: 0.8 if 60 <= r <= 120 else 0.7,
    "sigma": lambda _: 0.8,
    "lambda1": lambda value: 0.8 if value else 0.6,
    "lambda2": lambda value: 0.8 if value else 0.6,
    "n_t": lambda n_t: 0.8 - n_t / 10_000,
}


def verdicts(rival=lambda method, bits: 0.5, role="mnist", **curves):
    scores = [
        outcome(method, bits, seed, 0.8 if method == "splh" else rival(method, bits), role)
        for method in paper.METHODS
        for bits in paper.BITS
        for seed in range(3)
    ]
    swept = [
        outcome("splh", 32, seed, (AS_CLAIMED | curves)[name](value), role, name, **{name: value})
        for name, grid in Config().experiment("fig9").variants.items()
        for value in grid[f"method.{name}"]
        for seed in range(3)
    ]
    kinds = dict.fromkeys(["scores", "learning_auc", "precision_auc", "times"], scores)
    sections = [
        Results("", "", kind, runs) for kind, runs in (kinds | {"sensitivity": swept}).items()
    ]
    rows = claim_tables(sections, Results("claims", "", "", scores))[0].rows
    return {number: row[1].text for number, row in enumerate(rows, start=1) if row[1].text != HOLDS}


def test_records_that_bear_the_paper_out_make_every_claim_hold():
    assert verdicts() == {}


@pytest.mark.parametrize(
    ("change", "failing"),
    [
        (
            {"rival": lambda method, bits: 0.9 if (method, bits) == ("osh", 16) else 0.5},
            [1, 2, 3, 4],
        ),
        ({"rival": lambda method, bits: 0.9 if method == "bsodh" else 0.5}, [1, 2, 3, 4, 10]),
        ({"r": lambda r: min(r, 60) / 100}, []),
        ({"r": lambda r: r / 200}, [5]),
        ({"sigma": lambda sigma: 0.7 if sigma == 10 else 0.8}, [6]),
        ({"lambda1": lambda value: 0.8 if value else 0.78}, [7]),
        ({"lambda2": lambda _: 0.8}, [8]),
        ({"n_t": lambda n_t: n_t / 2000}, [9]),
    ],
)
def test_each_claim_can_fail(change, failing):
    found = verdicts(**change)
    assert found == (dict.fromkeys(failing, FAILS) or {5: TOO_CLOSE})


def test_the_papers_own_exceptions_are_allowed():
    assert 1 not in verdicts(lambda _, bits: 0.9 if bits == 64 else 0.5, "places205")
    assert 2 not in verdicts(lambda _, bits: 0.9 if bits == 128 else 0.5, "cifar10")


def test_runs_that_differ_are_never_averaged():
    first, second = outcome("splh", 32, 0, 0.5), outcome("splh", 32, 1, 0.5)
    spec = second.request.spec
    deeper = replace(spec, protocol=replace(spec.protocol, top_k=1000))
    with pytest.raises(ValueError, match="must not be averaged"):
        Results("", "", "", [first, replace(second, request=Request(deeper))]).estimate(
            final("map")
        )
    failed = Outcome(second.request, None, Problem("failed", "diverged"))
    assert Results("", "", "", [first, failed]).estimate(final("map")) is None
