"""However a user's method is written, it gets its right score. A bad one is exposed."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits
from sklearn.preprocessing import normalize

from splh_bench import OnlineHasher, check_method, evaluate, load_model
from tests.helpers import TESTS, clusters, read_csv, rows_of

pytestmark = pytest.mark.slow

FOLDER = TESTS / "commands" / "careless"


@pytest.fixture
def curve(cli):
    """Return a run's score at each checkpoint."""

    def run(words, score="map"):
        folder = f"run{len(list(Path().glob('run*')))}"
        cli([f"--config-dir={FOLDER}"], "dataset=digits bits=16", words, f"results_dir={folder}")
        return [float(row[score] or "nan") for row in read_csv(f"{folder}/runs.csv")]

    return run


def test_state_behind_a_closure_is_scored_at_its_checkpoint(curve):
    careful = curve("method=careful")
    assert careful[0] < careful[-1] - 0.02
    assert curve("method=closures") == pytest.approx(careful, abs=1e-4)
    assert curve("method=uncopied") == pytest.approx(careful, abs=1e-3)


def test_state_that_no_copy_reaches_cannot_follow_an_update_policy(cli):
    words = "dataset=digits method=uncopied updates=700 split=by_class"
    assert "deepcopy reaches" in cli([f"--config-dir={FOLDER}"], words, status=1).err


def test_a_feature_map_that_works_in_place_changes_nothing_else(curve):
    right = curve("method=in_place method.copies=true")
    assert curve("method=in_place") == right
    assert curve("method=in_place curve=false") == right[-1:]


def test_no_code_of_a_method_sees_more_than_its_own_stream(cli):
    cli([f"--config-dir={FOLDER}"], "-m dataset=digits method=watcher seed=0,1 bits=8,16 jobs=1")
    X, y = load_digits(return_X_y=True)
    X = normalize(X - X.mean(axis=0))
    for seed in (0, 1):
        shown = np.fromfile(f"shown-{seed}", np.float32).reshape(-1, 64)
        assert {*(shown @ X.T).argmax(axis=1)} == {*rows_of(y, seed).stream}


def test_anchors_keep_a_methods_own_transform(curve, cli):
    assert curve("method=two_bits anchors=100 curve=false", "distinct_codes") == [4]
    words = "dataset=digits method=two_bits ranking=asymmetric"
    assert "its own decision_function" in cli([f"--config-dir={FOLDER}"], words, status=2).err


def test_the_contract_gives_a_method_for_several_labels_such_a_row():
    class OneLabelOnly(OnlineHasher):
        learns_multi_hot = True

        def _update(self, X, y):
            self.W_[:, 0] += X.T @ np.nonzero(y)[1]

    with pytest.raises(AssertionError, match="several_labels_are_learned_or_refused"):
        check_method(OneLabelOnly())


def test_frozen_codes_and_compatibility_expose_a_method_that_scrambles_its_bits(curve):
    assert curve("method=scrambler") == pytest.approx(curve("method=careful"))
    frozen = "database_codes=frozen curve=false"
    assert curve(f"method=scrambler {frozen}")[0] < 0.3 < 0.5 < curve(f"method=careful {frozen}")[0]
    scrambled, careful = (
        curve(f"method={name} score=compatibility", "compatibility")[-1]
        for name in ("scrambler", "careful")
    )
    assert scrambled < -0.3 < -0.02 < careful
    assert curve("method=lsh score=compatibility", "compatibility")[1:] == [0] * 5


def test_frozen_codes_give_nothing_for_memorising_after_the_first_batch(curve):
    keys = "split=growing dataset.freeze_every=50 curve=false"
    careful, memoriser = (
        curve(f"method={name} database_codes=frozen {keys}")[0] for name in ("careful", "memoriser")
    )
    assert memoriser == pytest.approx(careful, abs=0.02)
    assert (
        curve("method=memoriser split=growing")[-1]
        > curve("method=careful split=growing")[-1] + 0.1
    )


def test_wrong_labels_expose_a_method_that_memorises(curve):
    careful, memoriser = (
        curve(f"method={name} label_noise=0.6 curve=false")[0] for name in ("careful", "memoriser")
    )
    assert memoriser < careful - 0.05


@pytest.mark.parametrize("split", ["tasks", "by_class"])
def test_classes_in_turn_expose_a_method_that_forgets(curve, split):
    score = {"tasks": "map_task_1", "by_class": "map_first_class"}[split]
    careful, forgetter = (
        curve(f"method={name} split={split}", score)[-1] for name in ("careful", "forgetter")
    )
    assert forgetter < careful - 0.15


def test_unseen_classes_and_a_long_tail_expose_a_method_that_only_classifies(curve):
    def gain_over_lsh(keys, score="map"):
        return curve(f"method=voter {keys}", score)[0] - curve(f"method=lsh {keys}", score)[0]

    assert gain_over_lsh("curve=false") > 0.2
    assert gain_over_lsh("split=unseen bits=64 curve=false") < 0
    assert gain_over_lsh("split=long_tail bits=64 curve=false", "map_tail") < 0


def test_a_method_that_learns_nothing_is_neither_ranked_nor_tested_nor_tuned(cli):
    words = [f"--config-dir={FOLDER}", "dataset=digits", "bits=8", "jobs=1"]
    cli(words, "experiment=main_table method=idle,lsh focus=careful seed=0,1 score=map")
    (table,) = Path("outputs/tables").glob("main_table*.md")
    (row,) = (line for line in table.read_text().splitlines() if line.startswith("| Idle"))
    assert "untrained" in row
    assert "•" not in row
    ended = cli("tune", words, "method=idle", status=2)
    assert ended.err.count("Runs to do") == 1
    assert "learns nothing" in ended.err


@pytest.mark.parametrize("method", ["bsodh", "foh"])
def test_chunks_follow_the_labelled_samples(curve, method):
    keys = "unlabelled=0.9 curve=false"
    assert curve(f"method={method} {keys}")[0] > curve(f"method=lsh {keys}")[0] + 0.1


@pytest.mark.parametrize("keys", ["", "split=in_order", "raw_features=true anchors=40"])
def test_a_saved_model_takes_the_files_own_features_and_labels(cli, keys):
    X, y = clusters(600, 12, 4, spread=1.5)
    X, names = (5 + 3 * X).astype(np.float32), np.array(["oak", "ash", "fir", "elm"])[y]
    pd.DataFrame(X).add_prefix("x").assign(label=names).to_csv("trees.csv", index=False)
    words = f"dataset=trees.csv method=hcoh save=model,split,codes curve=false {keys}"
    (run,) = cli(words).runs
    (folder,) = Path("outputs/saved").glob("*/*")
    model, split = load_model(folder / "model.npz"), np.load(folder / "split.npz")
    queries, database = split["query_rows"], split["database_rows"]

    def score():
        sides = model.transform(X[queries]), model.transform(X[database])
        return evaluate(*sides, y[queries], y[database]).map

    assert score() == pytest.approx(float(run["map"]), abs=1e-3)
    model.partial_fit(X[database], names[database])
    assert len(model.method.classes_ or model.method.method_.classes_) == 4
    assert score() > float(run["map"]) - 0.03
