"""The paper's tables, on real data where it is at hand and on small files in the same layouts."""

import itertools
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from splh_bench.config.experiment_config import experiment_config
from splh_bench.plugins import load
from splh_bench.records import provenance as machine
from tests.helpers import TESTS, clusters, composer, read_csv, record_files, save_mat

SMALL = "bits=8 seed=0 jobs=1"


@pytest.mark.slow
def test_splh_and_hcoh_on_mnist_match_the_paper_and_the_authors_code(cli, shipped_data):
    cli("experiment=table6 method=splh,hcoh bits=32 jobs=1")
    splh, hcoh = read_csv("outputs/tables/table6_mnist_comparison.csv")
    assert float(splh["map_paper"]) == 0.774
    assert float(splh["map_measured"]) == pytest.approx(0.774, abs=0.02)
    assert float(splh["map_difference"]) == pytest.approx(float(splh["map_measured"]) - 0.774)
    (theirs,) = [
        float(run["map_mean"])
        for run in read_csv(TESTS / "reference" / "authors_code_mnist.csv")
        if (run["method"], run["bits"]) == ("HCOH", "32")
    ]
    assert float(hcoh["map_measured"]) == pytest.approx(theirs, abs=0.03)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("table", "dataset", "file", "floor"),
    [
        ("table4", "cifar10_resnet18", "cifar10_resnet18.h5", 0.25),
        ("table5", "cifar100_resnet18", None, 0.04),
    ],
)
def test_stand_ins_are_labelled_and_not_set_beside_the_paper(
    cli, real_data, shipped_data, table, dataset, file, floor
):
    if file:
        real_data(file)
    ended = cli(f"experiment={table} dataset={dataset} method=splh", SMALL)
    assert float(ended.runs[0]["map"]) > floor
    for path in Path("outputs/tables").iterdir():
        assert dataset in path.name
        assert "stand-in" in path.read_text()
        assert "difference" not in path.read_text()


@pytest.mark.slow
@pytest.mark.parametrize("version", ["5", "7.3"])
def test_tables_4_and_5_read_the_authors_layouts(cli, version):
    X, y = clusters(600, 64, 10)
    y = y[:, None].astype(float)
    cifar = {"trainCNN": X[:500], "testCNN": X[500:], "trainLabels": y[:500], "testLabels": y[500:]}
    save_mat("data/CIFAR10_VGG16_fc7.mat", cifar, version)
    save_mat("data/Places205_AlexNet_fc7_PCA128.mat", {"pca_feats": X, "labels": y}, version)
    for table, stem, column in (
        ("table4", "cifar10", "map_8"),
        ("table5", "places205", "map_at_1000_8"),
    ):
        out = cli(f"experiment={table}", SMALL).out
        rows = {row["method"]: row for row in read_csv(f"outputs/tables/{table}_{stem}.csv")}
        assert len(rows) == 10
        assert float(rows["HCOH"][column]) > float(rows["OSH (released)"][column])
        assert "Stand-in for" in out
        assert "difference" not in out


@pytest.mark.slow
def test_every_experiment_is_well_formed():
    config = composer().files
    for name in config.names("experiment"):
        experiment = experiment_config(composer(), name)
        assert experiment.parts or callable(load(experiment.draw))
        assert set(experiment.parts + experiment.report) <= set(config.names("experiment"))
        assert set(experiment.datasets) <= set(config.names("dataset"))
        assert set(experiment.grid.get("method", [])) <= set(config.names("method"))


@pytest.mark.slow
def test_an_output_over_datasets_draws_those_at_hand_and_names_the_rest(cli):
    X, y = clusters(300, 16, 5)
    save_mat("data/Places205_AlexNet_fc7_PCA128.mat", {"pca_feats": X, "labels": y}, "5")
    brief = cli("experiment=all method=hcoh,osh", SMALL)
    assert re.findall("^(?:Table|Fig|The report).{,3}", brief.out, re.M) == [
        "Table V:",
        "The report",
    ]
    assert brief.out.endswith("report.{html,md}\n")
    assert re.search(r"Skipped, wholly or in part: Table IV, .* verbose=true", brief.err)
    ended = cli("experiment=all method=hcoh,osh verbose=true", SMALL)
    assert {row["line"] for row in read_csv("outputs/figures/fig6.csv")} == {"HCOH", "OSH"}
    skipped = ended.err.partition("Skipped")[2]
    assert "- Table IV\n  CIFAR-10: cifar10_vgg16.h5 is missing" in skipped
    assert re.search(r"- .*Fig\. 3.*\n  CIFAR-10: cifar10_vgg16.h5 is missing", skipped)
    assert "Not available: CIFAR-10, MNIST" in Path("outputs/report.md").read_text()


@pytest.mark.slow
def test_outputs_are_redrawn_from_records_alone(cli, own_file):
    command = f"experiment=fig5 dataset={own_file} method=hcoh,splh {SMALL}"
    cli(command)
    drawn = {path: path.read_bytes() for path in Path("outputs/figures").iterdir()}
    for folder in ("cache", "outputs/figures"):
        shutil.rmtree(folder)
    Path(own_file).unlink()
    cli(command, "train=false")
    assert {path: path.read_bytes() for path in drawn} == drawn
    assert not Path("cache").exists()


def test_records_elsewhere_are_reused_and_left_alone(cli):
    cli("experiment=table6 dataset=digits method=hcoh results_dir=published", SMALL)
    cli("experiment=table6 dataset=digits method=hcoh,lsh reuse=published", SMALL)
    assert [len(record_files(folder)) for folder in ("published", "outputs")] == [1, 1]
    assert all(row["map_8"] for row in read_csv("outputs/tables/table6_digits.csv"))


@pytest.mark.slow
def test_other_settings_never_replace_the_usual_table(cli):
    for change in ("", "dataset.top_k=10", "ties=average"):
        cli("experiment=table6 dataset=digits method=lsh", change, SMALL)
    assert len(list(Path("outputs/tables").glob("*_comparison*.tex"))) == 3


@pytest.mark.slow
def test_a_busy_machine_gives_cpu_time_until_it_is_idle(cli, monkeypatch):
    command = "experiment=table7 dataset=digits method=splh seed=0"
    cli("dataset=digits")
    monkeypatch.setattr(machine.LoadWatch, "was_busy", lambda _: True)
    ticks = itertools.count()
    clocks = {"perf_counter": lambda: 7 * next(ticks), "process_time": lambda: next(ticks)}
    monkeypatch.setattr("splh_bench.runs.shared_work.time", type("Clock", (), clocks))
    ended = cli(command)
    assert "training time in CPU seconds" in ended.out
    (row,) = read_csv("outputs/tables/table7_digits.csv")
    (run,) = (run for run in ended.runs if run["timed"] == "True")
    assert (row["clock"], row["digits_demo_data_measured"]) == ("CPU", run["train_cpu_seconds"])
    assert float(run["train_seconds"]) == 7 * float(run["train_cpu_seconds"])
    assert "Runs to do: 0" in cli(command).err
    monkeypatch.setattr(machine.LoadWatch, "was_busy", lambda _: False)
    assert "Runs to do: 1" in cli(command).err
    again = cli(command)
    assert "Runs to do: 0" in again.err
    assert "CPU" not in again.out
    elsewhere = machine.provenance() | {"machine": "another"}
    monkeypatch.setattr("splh_bench.records.lookup.provenance", lambda: elsewhere)
    assert "Runs to do: 1" in cli(command).err


@pytest.mark.parametrize("scale", [1, 0.015])
@pytest.mark.parametrize(
    ("own", "all_cores", "busy"), [(10, 10.5, False), (10, 20, True), (5, 5, True)]
)
def test_load_is_judged_from_the_clocks(monkeypatch, own, all_cores, busy, scale):
    clocks = iter([(0, 0, 0), (10 * scale, own * scale, all_cores * scale)])
    monkeypatch.setattr(machine.LoadWatch, "_clocks", lambda _: next(clocks))
    monkeypatch.setattr(machine.psutil, "cpu_count", lambda: 2)
    assert machine.LoadWatch().was_busy() == busy


@pytest.mark.slow
def test_the_experiments_beyond_the_paper(cli, own_file):
    ended = cli(f"experiment=beyond dataset={own_file} method=lsh,hcoh,splh", SMALL)
    unseen = read_csv("outputs/tables/unseen_own_npz.csv")[1]
    usual = [r for r in ended.runs if r["ranking"] == "hamming" and not r["rerank"]]
    folds = [float(r["map"]) for r in usual if (r["method"], r["split"]) == ("hcoh", "unseen")]
    assert len(folds) == 4
    assert float(unseen["map_unseen_classes"]) == pytest.approx(np.mean(folds), abs=1e-6)
    anchors = read_csv("outputs/tables/anchors_own_npz.csv")[1]
    assert (
        anchors["map_plain_features"] == unseen["map_seen_classes"] != anchors["map_1000_anchors"]
    )
    panels = {row["panel"] for row in read_csv("outputs/figures/by_class_own_npz.csv")}
    assert panels == {"All queries, 8 bits", "Queries of the first class, 8 bits"}
    assert 1 < float(read_csv("outputs/tables/diagnostics_own_npz.csv")[0]["distinct_codes"]) <= 256
    assert "## Unseen classes" in Path("outputs/report_own_npz.md").read_text()


def test_the_leaderboard_ranks_by_the_seen_classes_and_plots_the_unseen(cli):
    ended = cli("experiment=leaderboard dataset=digits method=lsh,hcoh bits=8 seed=0 jobs=1")
    first, second = read_csv("outputs/tables/leaderboard_digits.csv")
    of_hcoh = [run for run in ended.runs if (run["method"], run["timed"]) == ("hcoh", "False")]
    seen, unseen, frozen = (
        np.mean([float(run["map"]) for run in of_hcoh if run[key] == value])
        for key, value in (("split", "test"), ("split", "unseen"), ("database_codes", "frozen"))
    )
    assert (first["method"], second["method"]) == ("HCOH", "LSH")
    assert float(first["unseen_classes_untuned_8_bits"]) == pytest.approx(unseen, abs=1e-6)
    point = read_csv("outputs/figures/leaderboard_digits.csv")[1]
    assert (float(point["x"]), float(point["mean"])) == pytest.approx((seen, unseen), abs=1e-6)
    growing = read_csv("outputs/tables/leaderboard_digits_growing.csv")[0]
    assert float(growing["map_8_bits_frozen"]) == pytest.approx(frozen, abs=1e-6)


def test_each_update_policy_gets_its_cost(cli):
    cli("experiment=updates dataset=digits method=hcoh bits=8 seed=0 jobs=1")
    costs = {row["policy"]: row for row in read_csv("outputs/tables/updates_digits.csv")}
    assert float(costs["Never"]["re_encoded_bits"]) == 0
    assert float(costs["Every 100"]["re_encoded_bits"]) == 15 * 1597 * 8
