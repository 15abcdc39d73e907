"""Tuned parameters belong to one dataset's content and one method's code, and see no query."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml

from splh_bench.protocol.validation import Validation
from tests.helpers import ROOT, TESTS, clusters, read_csv, rows_of, write

MINE = "--config-dir=mine bits=8 jobs=1 curve=false"


def features(path, seed):
    Path(path).parent.mkdir(exist_ok=True)
    X, y = clusters(400, 8, 8, seed)
    np.savez(path, X=X, y=y)


@pytest.fixture
def later(cli):
    """Tune HCOH on a/features.npz, away from a poor step. Then give a later run's η and text."""
    features("a/features.npz", 0)
    write({"mine/method/hcoh.yaml": "search: {eta: [0.001, 0.3]}\ntuned: {file: {eta: 0.001}}"})
    cli("tune", MINE, "dataset=a/features.npz method=hcoh budget=3")

    def run(*keys, status=0):
        shutil.rmtree("later", ignore_errors=True)
        words = "dataset=a/features.npz method=hcoh results_dir=later", *keys
        ended = cli(MINE, *words, status=status)
        if status:
            return ended.err
        return read_csv("later/runs.csv")[0]["method.eta"], " ".join(ended.out.split())

    return run


@pytest.mark.slow
def test_tuning_goes_by_the_datas_content(later, cli):
    features("b/features.npz", 1)
    shutil.copy("a/features.npz", "copy.npz")
    for file, eta in (("a/features", "0.3"), ("b/features", "0.001"), ("copy", "0.3")):
        used, text = later(f"dataset={file}.npz")
        assert (used, "were tuned on" in text) == (eta, eta == "0.3")
    cli("tune", MINE, "dataset=b/features.npz method=hcoh budget=1 results_dir=other")
    assert later()[0] == "0.3"
    assert len(list(Path("mine/tuned").glob("*.yaml"))) == 2


def test_a_value_that_the_user_sets_afterwards_wins(later):
    write({"mine/method/hcoh.yaml": "eta: 0.05"})
    used, text = later()
    assert (used, "were tuned on" in text, "eta was changed after" in text) == ("0.05", False, True)


@pytest.mark.slow
def test_a_value_that_the_user_sets_afterwards_wins_even_if_it_is_the_default(cli):
    features("f.npz", 0)
    write({"mine/method/hcoh.yaml": "search: {eta: [0.2, 0.8]}"})
    cli("tune", MINE, "dataset=f.npz method=hcoh method.eta=0.8 budget=1")
    assert cli(MINE, "dataset=f.npz method=hcoh").out.count("were tuned on") == 1
    write({"mine/method/hcoh.yaml": "eta: 0.2"})
    cli(MINE, "dataset=f.npz method=hcoh results_dir=later")
    assert read_csv("later/runs.csv")[0]["method.eta"] == "0.2"


@pytest.mark.parametrize("file", ["hcoh", "extending"])
def test_a_users_value_wins_over_the_built_in_one_for_a_dataset(cli, file):
    extends = "defaults: [hcoh, _self_]\n" if file == "extending" else ""
    write({f"mine/method/{file}.yaml": f"{extends}eta: 0.7"})
    (run,) = cli(MINE, f"dataset=digits dataset.parameters_of=places205 method={file}").runs
    assert run["method.eta"] == "0.7"


@pytest.mark.slow
def test_editing_the_method_outdates_its_tuning(cli):
    shutil.copytree(ROOT / "examples" / "nearest_mean", "mine")
    run = MINE, "dataset=digits method=nearest_mean"
    cli("tune", *run, "budget=1")
    assert "in one trial" in " ".join(cli(*run).out.split())
    source = Path("mine/nearest_mean.py")
    source.write_text(source.read_text().replace("[-1.0, 1.0]", "[1.0, -1.0]"))
    text = " ".join(cli(*run).out.split())
    assert ("trials" in text, "its tuning is out of date" in text) == (False, True)


@pytest.mark.slow
@pytest.mark.parametrize("keys", ["seed=5", "dataset.queries=40 dataset.stream=360"])
def test_tuned_parameters_are_never_reported_on_queries_that_the_tuning_saw(later, keys):
    assert later("seed=4")[0] == "0.3"
    assert "was tuned on items that are queries" in later(keys, status=2)
    assert later(keys, "tuning=none")[0] == "0.001"


@pytest.mark.slow
def test_following_the_advice_makes_room_for_more_seeds(later, cli):
    advised = next(word for word in later("seed=6", status=2).split() if "reported_seeds" in word)
    cli("tune", MINE, "dataset=a/features.npz method=hcoh budget=3", advised)
    assert "were tuned on" in later("seed=6")[1]


@pytest.mark.parametrize("is_multi_hot", [False, True])
@pytest.mark.parametrize("seed", [0, 3, 100])
def test_validation_holds_no_test_query_of_the_reported_seeds(seed, is_multi_hot):
    rng = np.random.default_rng(seed)
    labels = rng.random((2000, 6)) < 0.3 if is_multi_hot else rng.integers(6, size=2000)
    rows = rows_of(labels, seed, Validation())
    seen = np.concatenate([rows.queries, rows.database, rows.stream])
    for reported in [*range(5), seed]:
        assert not np.isin(rows_of(labels, reported).queries, seen).any()
    assert np.isin(rows_of(labels, 5).queries, seen).any()


@pytest.mark.slow
def test_a_file_of_format_1_opens_and_says_how_to_confirm_it(cli):
    shutil.copytree(TESTS / "formats" / "tuned_v1", "mine")
    before = Path("mine/tuned/digits.yaml").read_bytes()
    run = MINE, "dataset=digits method=oselh"
    ended = cli(*run)
    assert "To confirm it, run `splh-bench tune` again, or put its values (C: 0.3" in ended.err
    assert (ended.runs[0]["method.C"], "were tuned on" in ended.out) == ("1.0", False)
    cli("tune", *run, "budget=1")
    assert "were tuned on" in cli(*run).out
    assert Path("mine/tuned/digits.yaml").read_bytes() == before


@pytest.mark.parametrize("version", [2, 3, 4, 5])
def test_a_file_of_a_later_format_opens_whole(cli, version):
    shutil.copytree(TESTS / "formats" / f"tuned_v{version}", "mine")
    before = yaml.safe_load(Path("mine/tuned/digits.yaml").read_text())
    cli("tune", MINE, "dataset=digits method=osh budget=1")
    after = yaml.safe_load(Path("mine/tuned/digits.yaml").read_text())
    assert [*after["methods"]] == ["hcoh", "osh"]
    kept = before["methods"]["hcoh"]
    if version == 2:
        kept = [kept | {"anchors": 0, "neighbours": None, "stream": {}}]
    for new, old in zip(after["methods"]["hcoh"], kept, strict=True):
        assert new.items() >= old.items()


@pytest.mark.slow
def test_a_tuning_is_used_only_for_the_task_that_it_was_made_on(cli, later):
    for keys in ("anchors=20", "dataset.neighbours=5", "split=unseen"):
        eta, text = later(keys)
        assert (eta, "HCOH is not tuned: its tuning" in text) == ("0.001", True)
    cli("tune", MINE, "dataset=a/features.npz method=hcoh budget=3 anchors=20")
    assert "were tuned on" in later("anchors=20")[1]
    assert "its tuning was for anchors=20" in later()[1]


@pytest.mark.slow
def test_no_route_claims_a_tuning_on_a_seed_that_it_saw(cli, later):
    assert "queries of seed 7" in later("seed=7 method.eta=0.3", status=2)
    later("seed=7 method.eta=0.3 tuning=none")
    redraw = MINE, "dataset=a/features.npz method=hcoh results_dir=later seed=7 train=false"
    assert "queries of seed 7" in cli(*redraw, status=2).err


def test_tuning_names_a_parameter_that_its_budget_never_reached(cli):
    ended = cli("tune --config-dir mine dataset=digits method=splh bits=8 budget=2")
    text = " ".join(ended.out.split())
    assert "No other value of n_t was tried" in text
    assert "No other value of eta" not in text


@pytest.mark.slow
def test_a_tuning_on_a_shortened_stream_replaces_no_other(cli, later):
    cli("tune", MINE, "dataset=a/features.npz method=hcoh budget=1 dataset.stream=100")
    assert (later()[0], later("dataset.stream=100")[0]) == ("0.3", "0.001")
    eta, text = later("dataset.stream=150")
    assert (eta, "its tuning was for dataset.stream=" in text) == ("0.001", True)
