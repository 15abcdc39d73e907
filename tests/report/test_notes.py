"""What the notes of tables and figures say about the runs."""

from dataclasses import replace
from pathlib import Path

import pytest

from splh_bench.paper import extra_experiments, tables, verdicts
from splh_bench.report import Cell, Results, Table, dataset_table
from splh_bench.report.formats.latex_table import as_latex
from splh_bench.report.formats.tables import as_markdown
from splh_bench.report.outputs import (
    comparison,
    cost_figures,
    curve_figures,
    score_tables,
    sensitivity_figures,
)
from splh_bench.report.outputs.difference_table import differences
from splh_bench.report.outputs.leaderboard import leaderboard
from splh_bench.report.sweeps.files import draw_sweep
from splh_bench.report.sweeps.tables import checkpoint_table
from tests.report.made_up import outcome

NOTE, TUNING_NOTE = "Its authors published no code.", "The tuning of splh is out of date."


def results(*variants):
    notes = {"note": NOTE, "tuning_note": TUNING_NOTE}
    outcomes = [
        outcome(name, bits, seed, 0.5, variant, parameters={"r": 9}, **of_method)
        for variant in variants or [""]
        for name, of_method in {"splh": notes, "other": {}}.items()
        for bits in (8, 32)
        for seed in (0, 1)
    ]
    return Results("name", "Title", outcomes, focus="splh")


def only_splh(runs):
    return runs.by_method()["splh"]


def written_by_sweep(runs):
    return [output.content for output in draw_sweep(runs, Path())]


OUTPUTS = {
    "paper's scores": lambda: tables.scores(results()),
    "paper's times": lambda: tables.times(results()),
    "claims": lambda: verdicts.verdict_tables(results("ranking")),
    "headroom": lambda: extra_experiments.headroom(results()),
    "variants": lambda: score_tables.variants(results("a", "b")),
    "rows of variants": lambda: score_tables.score_tables(results("a", "b")),
    "main table": lambda: comparison.main_tables(results()),
    "before and after": lambda: comparison.before_and_after(results("a", "b")),
    "differences": lambda: differences(results()),
    "leaderboard": lambda: leaderboard(results("seen", "unseen", "time", "frozen")),
    "curves": lambda: curve_figures.learning_curves(results()),
    "cost": lambda: cost_figures.against_time(results()),
    "sensitivity": lambda: sensitivity_figures.sensitivity(results("r")),
    "ablation": lambda: sensitivity_figures.ablation(only_splh(results("a", "b"))),
    "single run": lambda: [checkpoint_table(only_splh(results()))],
    "sweep of methods": lambda: written_by_sweep(results()),
    "sweep of one method": lambda: written_by_sweep(only_splh(results())),
    "a user's": lambda: [dataset_table(results(), "mine", [("", "A")], [[Cell("splh")]])],
}


@pytest.mark.parametrize("name", OUTPUTS)
def test_a_methods_notes_are_in_each_output_once(name):
    outputs = OUTPUTS[name]()
    assert outputs
    for output in outputs:
        text = as_markdown(output) if isinstance(output, Table) else " ".join(output.notes)
        assert text.count(NOTE) == 1
        assert output.notes.count(TUNING_NOTE) == 1
        assert not (isinstance(output, Table) and TUNING_NOTE in text)  # it is for the terminal


def test_the_leaderboard_keeps_a_warning_whatever_its_words():
    def with_warning(one):
        dataset = replace(one.request.spec.dataset, label="labels.npz", cautions="It leaks labels.")
        spec = replace(one.request.spec, dataset=dataset)
        return replace(one, request=replace(one.request, spec=spec))

    runs = results("seen", "unseen", "time")
    ranking = leaderboard(replace(runs, outcomes=[*map(with_warning, runs.outcomes)]))[0]
    assert "Warning on labels.npz: It leaks labels." in ranking.notes


def test_the_leaderboard_gives_a_collapsed_method_no_rank():
    outcomes = [
        outcome(name, 32, 0, score, variant, {"distinct_codes": n_codes})
        for name, score, n_codes in [("few", 0.9, 1), ("low", 0.4, 99), ("high", 0.6, 99)]
        for variant in ("seen", "unseen", "time")
    ]
    rows = leaderboard(Results("", "", outcomes))[0].rows
    assert [(row[0].text, row[1].text) for row in rows] == [
        ("1", "high"),
        ("2", "low"),
        ("–", "few"),
    ]


def test_latex_captions_of_the_papers_tables_have_no_number():
    runs = replace(results(), title="Table VI")
    for table in [*tables.scores(runs), *tables.times(runs)]:
        assert table.title.startswith("Table VI: ")
        assert "Table VI" not in as_latex(table)


@pytest.mark.parametrize(
    ("entry", "year"),
    [
        ("@article{k, title = {The year = 1999 problem}, year = {2020}}", "2020"),
        ('@Article{k, Journal = TIP, YEAR = "2021",}', "2021"),
        ("@misc{k, year = 2022}", "2022"),
        ("@misc{k, title = {Undated}}", ""),
        ("", ""),
    ],
)
def test_a_references_year(entry, year):
    runs = Results("", "", [outcome("m", 8, 0, 0.5, cite="k")], references={"k": entry})
    assert runs.year == year
