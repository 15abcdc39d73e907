"""Which runs have collapsed, and that no output scores, ranks or tests one."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from splh_bench.records.collapsed_runs import is_collapsed
from splh_bench.report.helpers.trials import doubts_about, merit
from splh_bench.report.outputs import comparison, curve_figures, score_tables, sensitivity_figures
from splh_bench.report.outputs.difference_table import differences
from splh_bench.report.results import Results
from splh_bench.report.sweeps.files import draw_sweep
from splh_bench.report.sweeps.tables import best_parameters, checkpoint_table
from tests.helpers import read_csv
from tests.report.made_up import outcome

OSH = "splh_bench.baselines.osh.OSH"
TWO_CODES = {"distinct_codes": 2}


def record(n_codes, n_classes=10, bits=32, split="test", n_depths=12, score=0.2, **of_method):
    made = outcome("m", bits, 0, score, odd={"distinct_codes": n_codes}, **of_method).record
    made.checkpoints[-1]["precision_at_k"] = [score] * n_depths
    dataset = replace(made.spec.dataset, n_classes=n_classes)
    protocol = replace(made.spec.protocol, split=split)
    return replace(made, spec=replace(made.spec, dataset=dataset, protocol=protocol))


@pytest.mark.parametrize(
    ("setting", "most_collapsed"),
    [
        ({"n_classes": 2}, 1),
        ({"n_classes": 3}, 1),
        ({"n_classes": 10}, 3),
        ({"n_classes": 10, "score": 0.9}, 3),  # a large class makes chance high
        ({"n_classes": 100}, 9),
        ({"n_classes": 1}, 3),  # no labels
        ({"n_classes": 100, "bits": 1}, 1),
        ({"n_classes": 100, "bits": 2}, 1),
        ({"n_classes": 10, "split": "unseen"}, 1),
        ({"n_classes": 100, "split": "unseen"}, 4),
        ({"n_classes": 100, "split": "a_users"}, 9),
        ({"n_classes": 100, "split": "a_users", "score": 0.9}, 1),
        ({"n_depths": 1}, 0),  # a database of fewer than 5 items
        ({"n_depths": 2}, 1),
        ({"target": OSH}, 3),
        ({"target": OSH, "parameters": {"one_codeword": True}}, 0),
        ({"target": OSH, "parameters": {"one_codeword": True}, "anchors": 50}, 0),
        ({"target": "deleted.Method"}, 3),
        ({"target": OSH, "parameters": {"deleted": 1}}, 3),
    ],
)
def test_how_few_codes_are_a_collapse(setting, most_collapsed):
    collapsed = [n for n in range(1, 30) if is_collapsed(record(n, **setting))]
    assert collapsed == list(range(1, most_collapsed + 1))


@pytest.fixture
def results():
    """The method "few" would be the best, but one of its seeds collapsed."""
    outcomes = [
        outcome(name, 32, seed, score, odd=TWO_CODES if (name, seed) == ("few", 1) else {})
        for name, score in {"focus": 0.7, "few": 0.9, "low": 0.5}.items()
        for seed in range(3)
    ]
    return Results("name", "Title", outcomes, focus="focus")


def test_its_cell_says_so_and_is_neither_ranked_nor_tested(results):
    (table,) = comparison.main_tables(results)
    assert [(row[2].text[:9], row[2].rank, row[2].mark) for row in table.rows] == [
        ("collapsed", 0, ""),
        ("0.501 ± 0", 2, "•"),
        ("0.701 ± 0", 1, ""),
    ]
    assert "few" not in table.gist
    row = score_tables.score_tables(results)[0].to_frame().iloc[1]
    assert np.isnan(row["map_32"])
    assert row["note"] == "Collapsed: 1 of 3 runs ended with at most 2 distinct codes."
    assert [row[-1].text for row in differences(results)[0].rows] == ["collapsed", "lower"]


def test_figures_leave_it_out_and_say_so(results):
    for figure in [
        *curve_figures.learning_curves(results),
        *curve_figures.precision_curves(results),
    ]:
        assert set(figure.to_frame()["line"]) == {"focus", "low"}
        assert "collapsed: few" in figure.footer


def test_a_sweep_and_a_single_run_give_it_no_score(results):
    table, plot = draw_sweep(results, Path())
    assert table.content.rows[1][1].text == "collapsed"
    row = read_csv(table.paths[0])[1]
    assert (row["map_mean"], row["note"][:9]) == ("", "collapsed")
    assert "collapsed: few" in plot.content.footer
    single = checkpoint_table(results.where(lambda o: is_collapsed(o.record)))
    assert {row[1].text for row in single.rows} == {"collapsed"}


def test_a_collapsed_trial_never_wins():
    low = outcome("m", 32, 0, 0.2, parameters={"eta": 1.0})
    high = outcome("m", 32, 0, 0.9, odd=TWO_CODES, parameters={"eta": 2.0})
    trials = {(1.0,): Results("", "", [low]), (2.0,): Results("", "", [high])}
    assert [merit(runs) for runs in trials.values()] == [0.2, -np.inf]
    assert not any("level" in text for text in doubts_about((1.0,), trials, {"eta": [1.0, 2.0]}))
    assert best_parameters(Results("", "", [low, high]))[-1].endswith("method.eta=1.0")
    assert best_parameters(Results("", "", [high]))[0].startswith("No best")


def test_an_ablation_is_measured_only_if_it_changed_the_scores():
    variants = {
        "full": {},
        "only faster": {"speed": 0.9},
        "another score differs": {"precision_h2": 0.1},
        "few codes": TWO_CODES,
    }
    outcomes = [
        outcome("m", 32, seed, 0.5, name, odd) for name, odd in variants.items() for seed in (0, 1)
    ]
    (table,) = sensitivity_figures.ablation(Results("", "", outcomes))
    changes = [row[2].text for row in table.rows]
    assert changes == ["", "no effect", "+0.000", "collapsed"]
