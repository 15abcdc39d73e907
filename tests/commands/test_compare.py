"""A results section about the user's own method, and baselines that are tuned alike."""

import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy.stats import ttest_rel
from sklearn.datasets import load_digits

import splh_bench
from tests.helpers import ROOT, clusters, read_csv, record_files, write

SMALL = "dataset=digits dataset.stream=500 jobs=1"


@pytest.fixture
def mine():
    shutil.copytree(ROOT / "examples" / "nearest_mean", "mine")
    return "--config-dir=mine"


@pytest.mark.slow
def test_the_tutorial_goes_from_a_method_and_a_file_to_a_compiled_page(mine):
    X, y = clusters(400, 16, 8, spread=1.5)
    np.savez("features.npz", features=X.reshape(-1, 4, 4), labels=y)
    page = (ROOT / "docs" / "guides" / "results-section.md").read_text("utf-8")
    commands = re.findall(r"(?m)^splh-bench (.*mine.*)", page)[:2]
    for command in commands:
        small = "budget=2" if "tune" in command else "bits=8,16 seed=0,1"
        splh_bench.run(*f"{command} {small} method=lsh,hcoh,nearest_mean jobs=1".split())
    (folder,) = Path("outputs").glob("compare*")
    assert {path.name.partition("_features")[0] for path in folder.glob("figures/*.pdf")} == {
        "curves", "cost", "sensitivity", "retrieved"
    }  # fmt: skip
    html = re.sub(r'"data:[^"]*"', "", (folder / "report.html").read_text())
    assert not re.search("paper|SPLH", html)
    assert "of HCOH and Nearest mean were tuned on validation data, in up to 2 trials." in html
    sections = [path.read_text("utf-8") for path in folder.rglob("*.tex")]
    assert " ".join(sections).count("were tuned on") == 1
    assert re.findall(r"@\w+{(\w+),", (folder / "results.bib").read_text()) == [
        "charikar2002lsh",
        "lin2018hcoh",
    ]
    if shutil.which("pdflatex"):
        Path("page.tex").write_text(re.search(r"(?s)```latex\n(.*?)```", page)[1])
        for step in ("pdflatex", "bibtex", "pdflatex", "pdflatex"):
            options = ["-interaction=nonstopmode"] * (step == "pdflatex")
            subprocess.run([step, *options, "page"], check=True, capture_output=True)
        assert not re.search(r"Overfull \\hbox|undefined", Path("page.log").read_text("latin-1"))


@pytest.mark.slow
def test_a_section_on_two_datasets_with_streams_needs_no_editing(cli, mine):
    X, y = clusters(400, 16, 8, spread=1.5)
    np.savez("twice.npz", features=np.r_[X, X[:9]], labels=np.r_[y, y[:9]])
    choices = "method=lsh,hcoh,classifier bits=8,16,32 seed=0,1 jobs=1 ties=average"
    cli(mine, "experiment=compare dataset=digits,twice.npz streams=tasks@2,label_noise", choices)
    (folder,) = Path("outputs").glob("compare*")
    (main,) = (path for path in folder.glob("tables/main*.csv") if "precision" not in path.name)
    table = pd.read_csv(main)
    means = table[[name for name in table if name.endswith("_bits")]]
    assert means.shape == (4, 6)
    assert table.mean_rank.tolist() == pytest.approx(means.rank(ascending=False).mean(axis=1), 1e-5)
    (curves,) = folder.glob("figures/curves_digits_twice_npz_ties_average.csv")
    assert pd.read_csv(curves).panel.nunique() == 2
    (streams,) = folder.glob("tables/streams_digits_32_ties_average.csv")
    assert {"2_tasks_forgetting", "20_wrong_labels_map"} <= {*pd.read_csv(streams)}
    text = " ".join(path.read_text("utf-8") for path in folder.rglob("*.tex"))
    assert not re.search(r"ties=|no\\_hit|Repeat the|\bours\b|splh-bench", text)
    assert text.count("items repeat another") == text.count("20 queries a class") == 1
    protocol = (folder / "protocol.tex").read_text("utf-8")
    assert "averaged over all orders" in protocol
    assert "centred on the mean of all items" in protocol
    assert (
        {*re.findall(r"\\ref{(.*?)}", protocol)} <= {*re.findall(r"\\label{(.*?)}", text)} != set()
    )
    printed, rest = (
        re.findall(r"/((?:tables|figures)/.*)}", (folder / name).read_text())
        for name in ("results.tex", "appendix.tex")
    )
    written = [
        path.relative_to(folder).with_suffix("").as_posix() for path in folder.glob("*/*.tex")
    ]
    assert sorted(printed + rest) == sorted(written)
    assert len(printed) < len(rest)


@pytest.mark.slow
def test_a_focus_that_cannot_run_is_refused_before_any_baseline_does(cli, mine):
    X, y = clusters(400, 16, 8)
    np.savez("tagged.npz", features=X, labels=np.c_[np.eye(8)[y], y < 4])
    error = cli(mine, "experiment=compare dataset=tagged.npz", status=2).err
    assert "nothing to compare: Nearest mean needs one class a sample" in error
    assert not record_files()


@pytest.mark.slow
def test_marks_follow_scipys_paired_test_with_holms_correction_by_column(cli, mine):
    write({"mine/method/twin.yaml": "defaults: [hcoh, _self_]\neta: 0.21"})
    ended = cli(
        mine,
        "experiment=main_table focus=hcoh method=lsh,twin,classifier bits=8,16 score=map",
        SMALL,
    )
    runs = [run for run in ended.runs if run["n_seen"] == "500"]

    def values(method, bits):
        return [float(r["map"]) for r in runs if (r["method"], r["bits"]) == (method, bits)]

    places = [(method, bits) for method in ("lsh", "twin", "classifier") for bits in ("8", "16")]
    tests = {place: ttest_rel(values("hcoh", place[1]), values(*place)) for place in places}
    expected = dict.fromkeys(places, "")
    for bits in ("8", "16"):
        column = sorted((p for p in places if p[1] == bits), key=lambda p: tests[p].pvalue)
        for rank, place in enumerate(column):
            if tests[place].pvalue >= 0.05 / (len(column) - rank):
                break
            expected[place] = "better" if tests[place].statistic > 0 else "worse"
    rows = read_csv(next(Path("outputs/tables").glob("main_table*.csv")))
    assert [row["method"] for row in rows] == ["LSH", "HCOH [twin]", "Classifier", "HCOH [hcoh]"]
    found = [row[f"map_{bits}_bits_focus_is"] for row in rows[:3] for bits in (8, 16)]
    assert found == [*expected.values()]
    assert {*found} == {"better", "worse", ""}


@pytest.mark.slow
@pytest.mark.parametrize("words", ["experiment=fig9 method=nearest_mean", "experiment=sensitivity"])
def test_sensitivity_follows_the_methods_own_space(cli, mine, words):
    runs = cli(mine, words, SMALL, "seed=0").runs
    assert sorted(float(run["method.shrinkage"]) for run in runs) == [1, 10, 100, 1000]


def test_an_ablation_takes_each_part_away(cli):
    runs = cli("experiment=ablation focus=splh seed=0,1", SMALL).runs
    rows = read_csv(next(Path("outputs/tables").glob("ablation*.csv")))
    assert [row["variant"] for row in rows][:3] == ["SPLH", "λ1 = 0", "λ2 = 0"]
    without = np.mean([float(run["map"]) for run in runs if run["method.lambda2"] == "0.0"])
    assert float(rows[2]["map_32_bits_mean"]) == pytest.approx(without, abs=1e-5)


def test_the_retrieved_images_are_the_nearest(cli):
    outputs = splh_bench.run(
        *f"experiment=retrieved focus=hcoh method=hcoh save=split,codes {SMALL}".split()
    )
    (gallery,) = outputs.values()
    (folder,) = Path("outputs/saved").glob("*/*")
    codes, split = np.load(folder / "codes.npz"), np.load(folder / "split.npz")
    digits = load_digits()
    for query, found in enumerate(gallery.found["HCOH"]):
        distances = (codes["database_codes"] != codes["query_codes"][query]).sum(axis=1)
        rows = split["database_rows"][np.argsort(distances, kind="stable")[:10]]
        assert [(picture > 0).tolist() for picture, _ in found] == (
            digits.images[rows] > 0
        ).tolist()
        is_relevant = digits.target[rows] == digits.target[split["query_rows"][query]]
        assert [hit for _, hit in found] == is_relevant.tolist()


def test_extracted_features_lead_back_to_their_images(cli, photos, network):
    cli("extract photos sub/photos.h5")
    outputs = splh_bench.run(
        "experiment=retrieved", "focus=lsh", "method=lsh", "dataset=sub/photos.h5"
    )
    (gallery,) = outputs.values()
    assert gallery.queries[0].shape[2] == 3


@pytest.mark.slow
def test_tuning_spends_one_budget_on_validation_and_later_runs_find_the_winners(cli):
    write({"mine/method/hcoh.yaml": "eta: 0.025"})
    ended = cli("tune -cd mine method=hcoh,osh,lsh budget=5", SMALL)
    saved = yaml.safe_load(Path("mine/tuned/digits.yaml").read_text())["methods"]
    assert {run["split"] for run in ended.runs} == {"validation"}
    assert [*saved] == ["hcoh", "osh"]
    for method, (winner,) in saved.items():
        runs = [run for run in ended.runs if run["method"] == method]
        best = max(runs, key=lambda run: float(run["map"]))
        assert (len(runs), winner["parameters"]["eta"]) == (5, float(best["method.eta"]))
    eta = str(saved["hcoh"][0]["parameters"]["eta"])
    for folder, (keys, used, is_tuned) in enumerate(
        [("", eta, True), ("tuning=none", "0.025", False), ("method.eta=0.07", "0.07", False)]
    ):
        shown = cli("-cd mine method=hcoh", SMALL, keys, f"results_dir=later{folder}").out
        assert read_csv(f"later{folder}/runs.csv")[0]["method.eta"] == used
        assert ("were tuned on" in shown) == is_tuned
    assert float(eta) > 0.025


@pytest.mark.slow
@pytest.mark.parametrize(
    ("values", "notes"),
    [
        ("0.0001,0.001,0.2", ["edge of the grid"]),
        ("0.001,0.4,1000", []),
        ("0.001,0.4,0.4001,1000", ["level with"]),
    ],
)
def test_a_winner_at_the_edge_or_level_with_a_neighbour_is_named(cli, values, notes):
    shown = cli(f"tune method=hcoh method.eta={values}", SMALL).out
    assert re.findall("edge of the grid|level with", shown) == notes


def test_a_users_file_is_laid_over_a_built_in_method(cli):
    write({"mine/method/splh.yaml": "eta: 0.5\ntuned: {digits: {r: 7}}"})
    run = cli("-cd mine", SMALL).runs[0]
    assert (run["method.eta"], run["method.r"], run["method.n_t"]) == ("0.5", "7", "100")


def test_two_parameters_give_a_heat_map_and_python_gets_the_objects():
    outputs = splh_bench.run(
        *f"-m method=hcoh method.eta=0.01,0.1,1 method.n_t=5,1 {SMALL}".split()
    )
    (heat_map,) = (output for name, output in outputs.items() if "heat_map" in name)
    runs = {
        (r["method.n_t"], r["method.eta"]): float(r["map"]) for r in read_csv("outputs/runs.csv")
    }
    expected = [[runs[n_t, eta] for eta in ("0.01", "0.1", "1.0")] for n_t in "15"]
    assert heat_map.draw().axes[0].images[0].get_array().tolist() == expected
    assert heat_map.to_frame()["mean"].tolist() == [*np.ravel(expected)]
    (table,) = (output for name, output in outputs.items() if name.startswith("tables/"))
    assert sorted(table.to_frame()["map"]) == sorted(runs.values())


@pytest.mark.slow
def test_a_section_has_parameters_times_convergence_and_maths(cli):
    shutil.copytree(ROOT / "tests" / "commands" / "careless", "mine")
    source = Path("mine/careless.py").read_text()
    fields = "    alpha: float = 1.0\n    beta: float = 1.0\n\n    def _start(self):"
    Path("mine/careless.py").write_text(source.replace("    def _start(self):", fields, 1))
    keys = [
        "_target_: careless.Careful",
        "label: Ours 5% $l_2$",
        r"math_label: Ours 5% $\ell_2$",
        r"symbols: {beta: '$\beta_{\mathrm{pair}}$'}",
        "search: {alpha: [1.0, 100.0], beta: [1.0, 3.0]}",
    ]
    write({"mine/method/careful.yaml": "\n".join(keys)})
    X, y = clusters(400, 16, 8, spread=1.5)
    np.savez("tagged.npz", features=X, labels=np.c_[np.eye(8)[y], y < 4])
    words = "--config-dir=mine bits=8 jobs=1 method=hcoh,careful dataset=digits"
    cli("tune", words, "budget=3")
    cli(
        "experiment=compare focus=careful seed=0,1",
        words,
        "method=hcoh,pq dataset=digits,tagged.npz",
    )
    (folder,) = Path("outputs").glob("compare*")
    tex = {path.name.partition("_digits")[0]: path.read_text() for path in folder.rglob("*.tex")}
    tex["cost"] = (folder / "tables" / "cost_digits_8.tex").read_text()
    assert all(r"Ours 5\% $\ell_2$" in tex[name] for name in ("main_table", "protocol.tex", "cost"))
    assert r"$\alpha$: 1, 100; $\beta_{\mathrm{pair}}$: 1, 3" in tex["parameters"]
    assert r"against $\alpha$ and $\beta_{\mathrm{pair}}$" in tex["heat_map"]
    assert "HCOH (extended)" not in tex["main_table"]
    assert "Extended on tagged.npz" in tex["main_table"]
    assert "Not tuned on tagged.npz" in tex["main_table"]
    assert "[" not in read_csv(next(folder.glob("tables/ablation*.csv")))[1]["map_8_bits_change"]
    (main,) = (path for path in folder.glob("tables/main*.csv") if "precision" not in path.name)
    assert [row["method"] for row in read_csv(main)][1:] == ["Ours 5% $l_2$", "PQ (reference)"]
    (path,) = folder.glob("figures/convergence_digits*.csv")
    loss = pd.read_csv(path).query("metric == 'Loss'")
    assert loss.x.tolist() == [*range(70, 1500, 70), 1500]
    assert not any("\ue000" in path.read_text() for path in folder.rglob("*.[chmt]*"))


def test_only_maths_that_a_figure_can_set_is_taken(cli):
    write({"mine/method/m.yaml": "_target_: splh_bench.SPLH\nmath_label: $\\input{secret}$"})
    assert "cannot set the maths" in cli("--config-dir=mine dataset=digits method=m", status=2).err
