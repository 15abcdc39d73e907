"""Saving a run, exporting splits, and bringing codes back."""

import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io
from numpy.testing import assert_array_equal
from sklearn.preprocessing import normalize

from splh_bench import evaluate, load_model
from splh_bench.baselines.hcoh import HCOH
from tests.helpers import TESTS, read_csv

SMALL = "dataset=digits dataset.stream=300 curve=false bits=12 jobs=1"
SCORES = "map,ndcg@10,recall_h@1"


@pytest.mark.slow
@pytest.mark.parametrize(
    "keys",
    [
        "",
        "dataset.top_k=20 ties=average no_hit=zero",
        "split=within",
        "dataset.neighbours=15 method=lsh",
        "split=growing database_codes=frozen",
    ],
)
def test_saved_codes_give_the_runs_own_numbers(cli, keys):
    cli(SMALL, keys, f"score={SCORES}")
    (run,) = cli(SMALL, keys, f"score={SCORES} save=codes").runs
    (path,) = Path("outputs/saved").rglob("*.npz")
    cli(["score", str(path)], f"--score {SCORES} --results-dir scored")
    (table,) = (p for p in Path("scored/tables").glob("*.csv") if "conventions" not in p.name)
    assert [*read_csv(table)[0].values()][4:7] == [run[name] for name in SCORES.split(",")]
    assert "Runs to do: 0" in cli(SMALL, keys, f"score={SCORES} save=codes").err


def test_a_saved_model_and_split_give_the_saved_codes(cli):
    cli(SMALL, "save=split,codes,model")
    cli("export dataset=digits dataset.stream=300 seed=0")
    (folder,) = Path("outputs/saved").glob("*/*")
    split, codes = np.load(folder / "split.npz"), np.load(folder / "codes.npz")
    with h5py.File("outputs/exports/digits/data.h5") as data:
        X = data["features"][:][split["database_rows"]]
    model = load_model(folder / "model.npz")
    for encoded in (model.transform(X), model.method.transform(normalize(X - split["mean"]))):
        assert np.mean(encoded == codes["database_codes"]) > 0.999
    for_matlab = scipy.io.loadmat("outputs/exports/digits/seed0.mat")
    assert_array_equal(for_matlab["stream_rows"][:, 0], split["stream_rows"] + 1)


def encode_elsewhere(seed, form):
    split = np.load(f"outputs/exports/digits/seed{seed}.npz")
    with h5py.File("outputs/exports/digits/data.h5") as data:
        X = normalize(data["features"][:] - split["mean"]).astype(np.float32)
    model = HCOH(12, random_state=seed).fit(X[split["stream_rows"]], split["stream_labels"])
    signs = np.where(model.transform(X), 1.0, -1.0)
    parts = {f"{part}_codes": signs[split[f"{part}_rows"]].T for part in ("query", "database")}
    arrays = {"codes": signs} if form == "all rows" else parts
    scipy.io.savemat(f"12bit_seed{seed}.mat", arrays | {"split_id": split["split_id"].item()})


@pytest.mark.slow
@pytest.mark.parametrize("form", ["all rows", "parts"])
def test_codes_from_elsewhere_join_a_table_as_the_same_method_would(cli, form):
    cli("export dataset=digits dataset.stream=300")
    for seed in (0, 1, 2):
        encode_elsewhere(seed, form)
    Path("mine/method").mkdir(parents=True)
    text = "defaults: [imported, _self_]\nlabel: Mine\npath: '{bits}bit_seed{seed}.mat'"
    Path("mine/method/mine.yaml").write_text(text)
    command = "-cd mine experiment=table6 method=hcoh,mine", SMALL, "bits=12,16"
    ended = cli(*command)
    ours, mine = read_csv(next(Path("outputs/tables").glob("table6_digits_dataset*.csv")))
    assert float(mine["map_12"]) == pytest.approx(float(ours["map_12"]), abs=2e-3)
    assert (mine["method"], mine["map_16"]) == ("Mine (imported)", "")
    assert "scored here, but not trained here" in " ".join(ended.out.split())
    assert {run["train_seconds"] for run in ended.runs if run["method"] == "mine"} == {""}
    shutil.copy("12bit_seed0.mat", "12bit_seed1.mat")
    assert "made for another split than seed 1's" in cli(*command, status=1).err


def test_files_of_format_1_still_open(cli):
    folder = TESTS / "formats" / "saved_v1"
    shown = cli(["score", str(folder / "codes.npz")], "--score map").out
    keys = f"method=imported method.path={folder}/codes.npz dataset.top_k=50"
    (run,) = cli(SMALL, keys).runs
    assert f"{float(run['map']):.4f}" in shown.splitlines()[-1]
    cli("export dataset=digits dataset.stream=300 seed=0")
    old, new = np.load(folder / "split.npz"), np.load("outputs/exports/digits/seed0.npz")
    for name in {*old} - {"format_version"}:
        assert_array_equal(old[name], new[name])


def test_codes_of_format_2_keep_their_asymmetric_ranking(cli):
    path = str(TESTS / "formats" / "saved_v2" / "codes.npz")
    with np.load(path) as file:
        names = "query_values", "database_codes", "query_labels", "database_labels"
        expected = evaluate(*(file[name] for name in names), ranking="asymmetric").map
    assert f"{expected:.4f}" in cli(["score", path], "--score map").out
    assert f"{expected:.4f}" not in cli(["score", path], "--score map --ranking hamming").out


def test_saved_codes_and_a_split_of_version_3_keep_the_neighbours_that_tie(cli):
    folder = TESTS / "formats" / "saved_v3"
    with np.load(folder / "codes.npz") as file:
        queries, database, near = (
            file[name] for name in ("query_codes", "database_codes", "neighbours")
        )
    relevant = (near[:, :, None] == np.arange(len(database))).any(axis=1)
    assert len({*relevant.sum(axis=1)}) > 1
    order = np.argsort((queries[:, None] != database).sum(axis=2), axis=1, kind="stable")
    hits = np.take_along_axis(relevant, order, axis=1)
    precisions = hits.cumsum(axis=1) / np.arange(1, len(database) + 1)
    expected = np.mean((precisions * hits).sum(axis=1) / hits.sum(axis=1))
    assert f"{expected:.4f}" in cli(["score", str(folder / "codes.npz")], "--score map").out
    with np.load(folder / "split.npz") as split:
        assert len(split["query_rows"]) == len(queries)


def test_features_without_labels_are_scored_by_their_neighbours(cli):
    np.save("bare.npy", np.random.default_rng(0).normal(size=(300, 6)))
    assert "dataset.labels=none dataset.neighbours=N" in cli("dataset=bare.npy", status=2).err
    keys = "dataset=bare.npy dataset.labels=none dataset.neighbours=10"
    assert "SPLH needs labels" in cli(keys, status=2).err
    short, long = (float(run["map"]) for run in cli("-m method=lsh bits=4,128 jobs=1", keys).runs)
    assert short < 0.3 < 0.5 < long


def test_a_curve_gets_a_figure_and_no_column(cli):
    ended = cli("experiment=table6 method=lsh,hcoh seed=0,1 score=pr_radius,map@5", SMALL)
    assert "mAP@5" in ended.out
    assert "pr_radius" not in ended.runs[0]
    (path,) = Path("outputs/figures").glob("*pr_radius*.csv")
    assert {(row["line"], row["x"]) for row in read_csv(path)} >= {("LSH", "1.0"), ("HCOH", "1.0")}
