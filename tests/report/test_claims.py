"""Each claim, on made-up records that bear it out or do not."""

from dataclasses import replace
from itertools import product

import pytest

from splh_bench.config.experiment_config import experiment_config
from splh_bench.paper import numbers
from splh_bench.paper.verdicts import verdict_tables
from splh_bench.records.record import Outcome, Problem, Request
from splh_bench.report.model.estimates import final
from splh_bench.report.outputs.difference_table import differences
from splh_bench.report.results import Results
from tests.helpers import composer
from tests.report.made_up import SCORES, outcome

CLAIMS = experiment_config(composer(), "claims")

AS_CLAIMED = {
    "r": lambda r: 0.8 if 60 <= r <= 120 else 0.7,
    "sigma": lambda _: 0.8,
    "lambda1": lambda value: 0.8 if value else 0.6,
    "lambda2": lambda value: 0.8 if value else 0.6,
    "n_t": lambda n_t: 0.8 - n_t / 10_000,
}


def tables(rival=lambda method, bits: {}, place="mnist", kind="paper", **curves):
    """SPLH scores 0.8, and the others 0.5 but for what `rival` returns.

    A curve returns None for a value at which SPLH collapses.
    """
    data = {"place": place, "kind": kind}
    ranking = [
        outcome(method, bits, seed, 0.8, variant, **data)
        if method == numbers.SPLH
        else outcome(method, bits, seed, 0.5, variant, rival(method, bits), **data)
        for variant in ("ranking", "times")
        for method in CLAIMS.variants[variant]["method"]
        for bits in numbers.BITS
        for seed in range(3)
    ]
    swept = []
    for name, curve in (AS_CLAIMED | curves).items():
        for value, seed in product(CLAIMS.variants[name][f"method.{name}"], range(3)):
            odd = {} if curve(value) else {"distinct_codes": 1}
            swept.append(
                outcome(
                    numbers.SPLH,
                    32,
                    seed,
                    curve(value) or 0.1,
                    name,
                    odd,
                    parameters={name: value},
                    **data,
                )
            )
    return verdict_tables(Results("claims", "", ranking + swept))


def verdicts(*arguments, **curves):
    """The verdicts that are not "reproduced", by the claim's number."""
    texts = [row[1].text for row in tables(*arguments, **curves)[0].rows]
    return {number: text for number, text in enumerate(texts, start=1) if text != "reproduced"}


def test_records_that_bear_the_paper_out_reproduce_every_claim():
    assert verdicts() == {}
    on_places205 = {
        "r": lambda r: 0.8 if 40 <= r <= 100 else 0.7,
        "n_t": lambda n_t: 0.7 + min(n_t, 1000) / 10_000,
    }
    assert verdicts(place="places205", **on_places205) == {}


@pytest.mark.parametrize("kind", ["stand-in", "look-alike", "synthetic", "demo", "own"])
def test_other_data_than_the_papers_gets_no_verdict(kind):
    (overview,) = tables(kind=kind)
    assert {row[1].text for row in overview.rows} == {"no verdict"}
    assert not overview.gist


def test_a_curve_that_falls_and_then_levels_off_reproduces_claim_9():
    assert verdicts(n_t={100: 0.7, 500: 0.51, 800: 0.453, 1000: 0.465, 1500: 0.453}.get) == {}


def test_a_collapsed_run_is_not_tested():
    assert verdicts(lambda2=lambda value: 0.8 if value else None) == {8: "undecided"}
    collapsed = {"map": 0.9, "distinct_codes": 1}
    overview, evidence = tables(lambda *cell: collapsed if cell == ("hcoh", 8) else {})
    assert overview.rows[0][1].text == "reproduced"
    assert evidence.rows[0][2].text == "53 for, 1 collapsed"


@pytest.mark.parametrize(
    ("ahead_in", "failing"),
    [("map", 1), ("precision_h2", 2), ("middle", 3), ("at_k", 3), ("first", 4), ("speed", 10)],
)
def test_each_lead_is_judged_by_its_own_score(ahead_in, failing):
    found = verdicts(lambda *cell: {ahead_in: 0.95} if cell == ("bsodh", 32) else {})
    assert found == {failing: "not reproduced"}


@pytest.mark.parametrize(
    ("change", "failing"),
    [
        ({"r": lambda r: min(r, 60) / 100}, [5]),
        ({"r": lambda r: 0.8 if 60 <= r <= 120 else 0.793}, [5]),
        ({"r": lambda r: r / 200}, [5]),
        ({"sigma": lambda sigma: 0.7 if sigma == 10 else 0.8}, [6]),
        ({"sigma": lambda sigma: 0.9 if sigma == 1 else 0.8}, [6]),
        ({"lambda1": lambda value: 0.8 if value else 0.78}, [7]),
        ({"lambda2": lambda _: 0.8}, [8]),
        ({"n_t": lambda n_t: n_t / 2000}, [9]),
        ({"n_t": lambda _: 0.8}, [9]),
        ({"n_t": lambda n_t: {100: 0.7, 1500: 0.6}.get(n_t, 0.8)}, [9]),
    ],
)
def test_each_claim_about_a_parameter_can_fail(change, failing):
    assert verdicts(**change) == dict.fromkeys(failing, "not reproduced")


def test_the_effect_and_its_interval_stand_beside_the_verdict():
    rows = tables(lambda *cell: {"map": 0.9} if cell == ("osh", 16) else {})[0].rows
    assert rows[0][2].text == "mAP less osh's, 16 bits: −0.100 [−0.100, −0.100], 3 seeds"
    assert rows[7][2].text.startswith("mAP from λ2 = 0.01 to 0: −25.0% [−25.")


def test_the_papers_own_exceptions_are_allowed():
    assert 1 not in verdicts(
        lambda *cell: {"map": 0.9} if cell == ("hcoh", 64) else {}, "places205"
    )
    assert 1 in verdicts(lambda *cell: {"map": 0.9} if cell == ("osh", 64) else {}, "places205")
    assert 2 not in verdicts(lambda _, k: {"precision_h2": 0.9} if k == 128 else {}, "cifar10")


def test_the_papers_numbers_for_splh_belong_to_splh_alone():
    assert numbers.value("mnist", "splh", 32, "map") == 0.774
    assert numbers.value("mnist", "splh_fitted", 32, "map") is None
    assert numbers.value("mnist", "osh_released", 32, "map") == 0.130
    assert numbers.value("mnist", "osh", 32, "map") is None


def test_differences_are_taken_from_a_variants_first_method():
    scores = {"a": 0.5, "b": 0.7, "c": 0.4, "d": 0.5}
    runs = [
        outcome(name, 8, seed, scores[name], variant="v") for name in scores for seed in range(3)
    ]
    rows = differences(Results("", "", runs))[0].rows
    assert [(row[1].text, row[4].text, row[7].text) for row in rows] == [
        ("b − a", "+0.200", "higher"),
        ("c − a", "−0.100", "lower"),
        ("d − a", "+0.000", "undecided"),
    ]


def test_runs_that_differ_are_never_averaged():
    first, second = outcome("splh", 32, 0, 0.5), outcome("splh", 32, 1, 0.5)
    spec = second.request.spec
    deeper = replace(spec, protocol=replace(spec.protocol, top_k=1000))
    with pytest.raises(ValueError, match="must not be averaged"):
        Results("", "", [first, replace(second, request=Request(deeper, SCORES))]).estimate(
            final("map")
        )
    failed = Outcome(second.request, None, Problem("failed", "diverged"))
    assert Results("", "", [first, failed]).estimate(final("map")) is None
