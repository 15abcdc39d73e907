"""Items with an image and a text: reading them, and scoring both directions."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import splh_bench
from splh_bench.errors import InputError
from tests.helpers import ROOT, TESTS, clusters, load, read_csv, save_mat, write

HALVES = "dataset=digit_halves bits=16 jobs=1"
X, Y = clusters(300, 20, 5)
IMAGES, TEXTS, ONE_HOT = X[:, :12], X[:, 12:], np.eye(5)[Y]
FIRST, LAST = slice(250), slice(250, None)


def parts(*names_and_rows):
    arrays = IMAGES, TEXTS, ONE_HOT
    return {
        name: array[rows]
        for names, rows in names_and_rows
        for name, array in zip(names.split(), arrays, strict=True)
    }


LAYOUTS = {
    "tr and te": parts(("I_tr T_tr L_tr", FIRST), ("I_te T_te L_te", LAST)),
    "db and te": parts(("I_db T_db L_db", FIRST), ("I_te T_te L_te", LAST)),
    "db, te and tr": parts(
        ("I_db T_db L_db", FIRST), ("I_te T_te L_te", LAST), ("I_tr T_tr L_tr", slice(100))
    ),
    "DLFH": parts(("XDatabase YDatabase databaseL", FIRST), ("XTest YTest testL", LAST))
    | {"VDatabase": X[FIRST], "VTest": X[LAST]},
    "all": parts(("XAll YAll LAll", slice(None))),
    "flag": {"image": IMAGES, "text": TEXTS, "y": Y, "is_query": np.arange(300) >= 250},
}


def assert_is_both_views(data):
    assert (data.info.n_image_features, data.info.n_classes) == (12, 5)
    assert np.array_equal(data.array("features"), X.astype(np.float32))
    assert len(np.unique(np.c_[data.array("labels"), Y], axis=0)) == 5


@pytest.mark.parametrize("version", ["5", "7.3"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_usual_layouts_are_read_as_two_views(layout, version):
    save_mat("pairs.mat", LAYOUTS[layout], version)
    assert_is_both_views(data := load("pairs.mat"))
    assert data.info.n_own_queries == (0 if layout == "all" else 50)
    assert data.notes == (["Variables left out: 'VDatabase', 'VTest'."] * (layout == "DLFH"))


def test_options_name_the_views_of_any_other_file():
    np.savez("pairs.npz", a=IMAGES.T, b=TEXTS.T, c=Y)
    assert_is_both_views(load("pairs.npz", image_features="a", text_features="b", labels="c"))
    names = [*(f"img{i}" for i in range(12)), *(f"txt{i}" for i in range(8))]
    pd.DataFrame(X, columns=names).assign(label=Y).to_csv("pairs.csv", index=False)
    assert_is_both_views(load("pairs.csv", image_features="img*", text_features="txt*"))


def test_one_view_is_the_dataset_that_naming_its_variables_gives():
    save_mat("pairs.mat", LAYOUTS["tr and te"], "5")
    picked = load("pairs.mat", view="text").info
    assert picked.n_features == 8
    assert picked.digest == load("pairs.mat", features="T_tr+T_te", labels="L_tr+L_te").info.digest


def test_the_border_between_the_views_is_part_of_the_content():
    np.savez("a.npz", image=X[:, :12], text=X[:, 12:], y=Y)
    np.savez("b.npz", image=X[:, :11], text=X[:, 11:], y=Y)
    assert load("a.npz").info.digest != load("b.npz").info.digest


@pytest.mark.parametrize(
    ("variables", "options", "message"),
    [
        ({"image": IMAGES, "text": TEXTS[1:], "y": Y}, {}, "counts differ"),
        ({"features": X, "labels": Y}, {"view": "text"}, "have one view"),
        (LAYOUTS["flag"], {"view": "txt"}, "Did you mean 'text'"),
        (LAYOUTS["flag"], {"image_features": "image"}, "go together"),
        (LAYOUTS["flag"], {"image_features": "text", "text_features": "text"}, "the same"),
        (LAYOUTS["all"] | LAYOUTS["tr and te"], {}, "several layouts"),
    ],
)
def test_refusals(variables, options, message):
    np.savez("pairs.npz", **variables)
    with pytest.raises(InputError, match=message):
        load("pairs.npz", **options)


def test_a_method_needs_its_own_number_of_views(cli):
    assert "dataset.view=image" in cli(HALVES, "method=hcoh", status=2).err
    assert "text view" in cli(HALVES, "method=hcoh dataset.view=text").out
    assert "is cross-modal" in cli("dataset=digits method=lemon", status=2).err


@pytest.mark.parametrize("kind", ["rehashed", "own"])
def test_each_direction_is_what_the_saved_model_gives(cli, kind):
    from sklearn.datasets import load_digits

    ended = cli(HALVES, f"method=lemon database_codes={kind} split=growing save=split,model")
    (folder,) = Path("outputs/saved").glob("*/*")
    model, split = splh_bench.load_model(folder / "model.npz"), np.load(folder / "split.npz")
    halves = np.split(load_digits().images, 2, axis=2)
    codes = {
        view: model.transform(half.reshape(-1, 32), view)
        for view, half in zip(("image", "text"), halves, strict=True)
    }
    last = ended.runs[-1]
    for asking, asked in (("image", "text"), ("text", "image")):
        stored = model.stored_codes(asked) if kind == "own" else codes[asked][split["stream_rows"]]
        labels = split["query_labels"], split["stream_labels"]
        expected = splh_bench.evaluate(codes[asking][split["query_rows"]], stored, *labels).map
        assert float(last[f"map_{asking}_to_{asked}"]) == pytest.approx(expected, abs=1e-4)
    both = float(last["map_image_to_text"]), float(last["map_text_to_image"])
    assert float(last["map"]) == pytest.approx(np.mean(both), abs=1e-6)
    assert ("codes from labels" in ended.out) == (kind == "own")


def test_tables_have_a_block_for_each_direction(cli):
    methods = "method=lemon,ocmfh focus=lemon seed=0"
    runs = cli("experiment=main_table", HALVES, methods).runs
    rows = read_csv("outputs/tables/main_table_digit_halves.csv")
    assert [(row["task"], row["method"]) for row in rows] == [
        (task, method) for task in ("I→T", "T→I") for method in ("OCMFH", "LEMON")
    ]
    lemon = [run for run in runs if run["method"] == "lemon"][-1]
    shown = [rows[1]["map_16_bits"], rows[3]["map_16_bits"]]
    assert shown == [lemon["map_image_to_text"], lemon["map_text_to_image"]]
    assert Path("outputs/tables/main_table_digit_halves.tex").read_text().count("midrule\n") == 2


def test_exported_pairs_come_back_as_imported_codes(cli):
    import h5py

    cli("export dataset=digit_halves seed=0")
    with h5py.File("outputs/exports/digit_halves/data.h5") as file:
        codes = {f"{view}_codes": file[view][:, 8:24] > 4 for view in ("image", "text")}
    np.savez("codes.npz", **codes)
    split = np.load("outputs/exports/digit_halves/seed0.npz")
    expected = splh_bench.evaluate(
        codes["text_codes"][split["query_rows"]],
        codes["image_codes"][split["database_rows"]],
        split["query_labels"],
        split["database_labels"],
    )
    (run,) = cli(HALVES, "method=imported method.path=codes.npz").runs
    assert float(run["map_text_to_image"]) == pytest.approx(expected.map, abs=1e-6)


def test_raw_features_reach_the_method_as_they_are_stored(cli):
    cli(HALVES, "method=codeword_ridge raw_features=true curve=false save=model")
    (path,) = Path("outputs/saved").glob("*/*/model.npz")
    assert splh_bench.load_model(path).sums_["XtX0"].min() == 0  # pixels are never negative


def test_the_example_passes_the_contract(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples" / "shared_means")
    from shared_means import SharedMeans

    splh_bench.check_method(SharedMeans(n_t=200))


@pytest.mark.slow
def test_a_users_method_is_tuned_and_compared_with_the_cross_modal_baselines(cli):
    shutil.copytree(ROOT / "examples" / "shared_means", "mine")
    write({"mine/method/rohlse.yaml": "n_anchors: 100"})
    assert "Left out" not in cli("tune --config-dir=mine budget=2", HALVES).err
    cli("--config-dir=mine experiment=compare streams=tasks seed=0,1", HALVES)
    (folder,) = Path("outputs").glob("compare_*")
    rows = read_csv(folder / "tables" / "main_table_digit_halves.csv")
    assert len(rows) == 2 * 7 and {row["tuned"] for row in rows} == {"2 trials"}
    assert rows[-1]["method"] == "Shared means" and float(rows[-1]["map_16_bits"]) > 0.3


@pytest.mark.slow
@pytest.mark.parametrize("method", ["ocmfh", "lemon", "doch", "rohlse", "docmh", "dlfh"])
def test_wikipedia_is_near_the_authors_code(cli, real_data, method):
    """Within 0.03, or within the spread of the seeds where that is larger."""
    real_data("cross_modal/wiki.npz")
    words = "raw_features=true,false database_codes=own,rehashed seed=0,1,2 jobs=1"
    cli("-m dataset=wiki", f"method={method}", words)
    runs = pd.read_csv("outputs/runs.csv")
    authors = pd.read_csv(TESTS / "reference" / "authors_code_wiki.csv")
    for (is_raw, kind), ours in runs.groupby(["raw_features", "database_codes"]):
        features = "raw" if is_raw else "centred_unit"
        theirs = authors[(authors.method == method.upper()) & (authors.features == features)]
        for direction, short in (("image_to_text", "i2t"), ("text_to_image", "t2i")):
            column = f"map_{short}_{'stored' if kind == 'own' else kind}_mean"
            scores = ours[f"map_{direction}"]
            assert abs(scores.mean() - theirs[column].item()) < max(0.03, np.ptp(scores))
