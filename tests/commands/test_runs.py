"""Single runs, sweeps and tuning."""

from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_digits

import splh_bench
from splh_bench import SPLH
from tests.helpers import clusters, read_csv, record_files, rows_of
from tests.oracles import metrics as oracle


def test_a_run_equals_the_protocol_carried_out_by_hand(cli):
    runs = cli("dataset=digits bits=12 seed=3").runs
    X, y = load_digits(return_X_y=True)
    X = X - X.mean(axis=0)
    X = (X / np.linalg.norm(X, axis=1, keepdims=True)).astype(np.float32)
    rows = rows_of(y, seed=3)
    assert [int(run["n_seen"]) for run in runs] == [250, 500, 750, 1000, 1250, 1500]
    for run in runs:
        seen = rows.stream[: int(run["n_seen"])]
        codes = SPLH(12, random_state=3).fit(X[seen], y[seen]).transform(X)
        expected = oracle.scores(
            codes[rows.queries], codes[rows.database], y[rows.queries], y[rows.database]
        )
        assert [float(run["map"]), float(run["precision_h2"])] == pytest.approx(
            expected[:2], abs=1e-3
        )


def test_the_columns_of_runs_csv_are_kept(cli):
    promised = """dataset dataset_kind dataset_digest method bits seed n_seen map precision_h2
        empty_h2 map_tie_aware map_first_class distinct_codes train_seconds encode_seconds
        precision_at_1 precision_at_100 anchors top_k split fold ties no_hit queries_per_class
        stream checkpoint_every own_split timed record method.r method.lambda1"""
    assert set(cli("dataset=digits").runs[0]) >= set(promised.split())


def test_scoring_checkpoints_leaves_the_result_alone_and_serves_a_table(cli):
    (last_only,) = cli("dataset=digits curve=false").runs
    curve = cli("dataset=digits").runs
    assert (len(curve), curve[-1]["map"]) == (6, last_only["map"])
    assert "Runs to do: 0" in cli("experiment=table6 dataset=digits method=splh bits=32 seed=0").err
    assert len(record_files()) == 1


def test_a_number_is_the_same_however_it_is_typed(cli):
    cli("dataset=digits method.sigma=7")
    assert "Runs to do: 0" in cli("dataset=digits method.sigma=7.0 jobs=3").err


def test_a_small_file_gets_a_scaled_protocol_which_is_printed(cli, own_file):
    ended = cli(f"dataset=file dataset.path={own_file} method=hcoh")
    assert "5 queries a class; a stream of 360, checkpoints every 50" in ended.err
    assert float(ended.runs[-1]["map"]) > 0.5


def test_any_path_can_be_typed_as_it_is(cli, own_file):
    path = Path(own_file).rename("données (v2), a=b ${x}.npz")
    cli([f"dataset.path={path}", "results_dir=out, (é)"])
    assert read_csv("out, (é)/runs.csv")[0]["dataset"] == path.name


def test_queries_inside_a_files_own_database_are_counted(cli):
    X, y = clusters(300, 8, 3)
    np.savez("split.npz", I_tr=X[:270], L_tr=y[:270], I_te=X[263:], L_te=y[263:])
    assert "Warning: 7 queries" in cli("dataset=split.npz dataset.own_split=true").err


@pytest.mark.slow
def test_a_sweep_averages_over_seeds_and_nothing_else(cli):
    ended = cli(
        "-m dataset=digits method.r=20,100 dataset.top_k=null,50",
        "split=test,validation seed=0,1 jobs=1",
    )
    (path,) = (path for path in Path("outputs/sweeps").glob("*.csv") if "plot" not in path.name)
    means, keys = read_csv(path), ("method.r", "top_k", "split")
    assert len(means) == 8
    for mean in means:
        values = [float(run["map"]) for run in ended.runs if all(run[k] == mean[k] for k in keys)]
        assert len(values) == 2
        assert float(mean["map_mean"]) == pytest.approx(np.mean(values), abs=1e-6)
        assert float(mean["map_std"]) == pytest.approx(np.std(values, ddof=1), abs=1e-6)
    (plotted,) = Path("outputs/sweeps").glob("*_plot.csv")
    assert sorted(row["mean"] for row in read_csv(plotted)) == sorted(m["map_mean"] for m in means)
    assert (
        "Runs to do: 0" in cli("experiment=table6 dataset=digits method=splh bits=32 seed=0,1").err
    )


def test_a_sweep_shows_a_parameter_that_was_set_for_all_of_its_methods():
    words = "dataset=digits method=splh,hcoh method.eta=0.2 bits=8 jobs=1"
    table, plot = splh_bench.run("-m", *words.split()).values()
    assert table.title.endswith("η = 0.2")
    assert plot.title.endswith("η = 0.2")
    assert not plot.heading


def test_tuning_picks_the_best_on_the_validation_split(cli):
    ended = cli("tune dataset=digits method=hcoh method.eta=0.0001,0.2,0.001 jobs=1")
    assert ended.out.endswith("method.eta=0.2\n")
    assert {run["split"] for run in ended.runs} == {"validation"}


def test_tuning_cannot_see_the_queries(cli):
    X, y = clusters(400, 8, 4)
    for name, queries in {"a": X[360:], "b": 9 + X[360:]}.items():
        np.savez(f"{name}.npz", X_train=X[:360], y_train=y[:360], X_test=queries, y_test=y[360:])
    runs = cli("-m dataset=a.npz,b.npz dataset.own_split=true split=validation,test jobs=1").runs
    score = {(run["dataset"], run["split"]): run["map"] for run in runs}
    assert score["a.npz", "validation"] == score["b.npz", "validation"]
    assert score["a.npz", "test"] != score["b.npz", "test"]
