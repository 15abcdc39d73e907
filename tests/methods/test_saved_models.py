import importlib
import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from splh_bench import SPLH, load_model, save_model
from splh_bench.baselines.rohlse import ROHLSE
from splh_bench.errors import InputError
from tests.helpers import TESTS, clusters

MODELS = TESTS / "formats" / "model_v1"


@pytest.mark.parametrize("name", sorted({path.stem for path in MODELS.iterdir()} - {"expected"}))
def test_models_of_format_1_still_encode_and_learn(name):
    with np.load(MODELS / "expected.npz") as expected:
        X, y, model = expected["X"], expected["y"], load_model(MODELS / f"{name}.npz")
        assert_array_equal(model.transform(X[:20]), expected[name])
        assert_array_equal(model.partial_fit(X, y).transform(X[:20]), expected[f"{name}_later"])


@pytest.mark.parametrize("name", ["balanced", "fitted", "literal", "anchored"])
def test_the_three_former_splh_classes_become_the_one_and_learn_as_they_did(name):
    folder = TESTS / "formats" / "model_v1_splh"
    save_model(load_model(folder / f"{name}.npz"), "again.npz")
    with np.load(folder / "expected.npz") as expected:
        X, y, model = expected["X"], expected["y"], load_model("again.npz")
        assert_array_equal(model.transform(X[:20]), expected[name])
        assert_array_equal(model.partial_fit(X, y).transform(X[:20]), expected[f"{name}_later"])
        inner = getattr(model, "method_", model)
        assert (type(inner), inner.rounds) == (SPLH, 1)
        assert_allclose(inner.W_, expected[f"{name}_weights"], atol=1e-8)


@pytest.mark.parametrize(
    "name", ["lemon", "anchored", pytest.param("network", marks=pytest.mark.images)]
)
def test_models_of_format_2_still_encode_and_learn(name, monkeypatch):
    folder = TESTS / "formats" / "model_v2"
    with np.load(folder / "expected.npz") as expected:
        X, y = expected["X"], expected["y"]
        given, encoded = np.hsplit(X, [5]), (X[:20, 5:], "text")
        if name == "network":
            monkeypatch.syspath_prepend(TESTS.parent / "examples" / "small_network")
            importlib.import_module("small_network")
            given, encoded = X, (X[:20],)
        model = load_model(folder / f"{name}.npz")
        assert_array_equal(model.transform(*encoded), expected[name])
        later = model.partial_fit(given, y).transform(*encoded)
        assert_array_equal(later, expected[f"{name}_later"])


def test_rohlse_of_format_2_opens_and_learns_its_waiting_pairs_again():
    folder = TESTS / "formats" / "model_v2"
    with np.load(folder / "expected.npz") as expected:
        X, y, model = expected["X"], expected["y"], load_model(folder / "rohlse.npz")
        # How it learns them depends on the CPU. Unrelated codes would agree in half of their bits.
        assert np.mean(model.transform(X[:20, 5:], "text") == expected["rohlse"]) > 0.7
        assert model.partial_fit(np.hsplit(X, [5]), y).n_samples_seen_ == 130 + len(X)


@pytest.mark.parametrize("name", ["rohlse", "anchored_rohlse"])
def test_models_of_format_3_encode_without_learning_anything_again(name, monkeypatch):
    folder = TESTS / "formats" / "model_v3"
    with np.load(folder / "expected.npz") as expected:
        X, y, model = expected["X"], expected["y"], load_model(folder / f"{name}.npz")
        with monkeypatch.context() as patch:
            patch.setattr(ROHLSE, "_update", None)
            assert_array_equal(model.transform(X[:20, 5:], "text"), expected[name])
        assert model.partial_fit(np.hsplit(X, [5]), y).n_samples_seen_ == 130 + len(X)


def test_a_model_that_has_never_encoded_is_finished_before_it_is_saved(monkeypatch):
    X, y = clusters(130, 12, 4)
    model = SPLH(n_t=50, random_state=0).partial_fit(X, y)
    save_model(model, "model.npz")
    codes = model.transform(X)
    monkeypatch.setattr(SPLH, "_update", None)
    assert_array_equal(load_model("model.npz").transform(X), codes)


def test_what_the_finished_copy_repeats_is_written_once():
    X, y = clusters(100, 300, 4)
    save_model(SPLH(n_t=50).partial_fit(X, y), "model.npz")
    with np.load("model.npz") as file:
        assert sum(file[name].shape == (300, SPLH().n_bits) for name in file) == 1


class WithAClosure(SPLH):
    def _finish(self):
        self.unsavable_ = lambda: None


def test_a_finished_copy_that_cannot_be_saved_is_made_anew():
    X, y = clusters(60, 4, 2)
    model = WithAClosure(n_t=50).partial_fit(X, y)
    save_model(model, "model.npz")
    assert_array_equal(load_model("model.npz").transform(X), model.transform(X))


def rewritten(change):
    save_model(SPLH().fit(*clusters(50, 4, 2)), "model.npz")
    with np.load("model.npz") as file:
        arrays = dict(file)
    header = json.loads(arrays["header"].item())
    change(header, arrays)
    np.savez("model.npz", **(arrays | {"header": json.dumps(header)}))
    return "model.npz"


def test_a_newer_format_is_named():
    with pytest.raises(InputError, match="newer release"):
        load_model(rewritten(lambda header, _: header.update(format_version=99)))


def test_loading_runs_no_code(monkeypatch):
    Path("planted.py").write_text("open('ran', 'w')")
    monkeypatch.syspath_prepend(".")
    with pytest.raises(InputError, match="import that class"):
        load_model(rewritten(lambda header, _: header["model"]["method"].__setitem__(0, "planted")))
    assert not Path("ran").exists()
    with pytest.raises(InputError, match="not a saved model"):
        load_model(rewritten(lambda _, arrays: arrays.update(array_0=np.array([print]))))


def test_a_cut_off_model_is_named():
    path = Path(rewritten(lambda *_: None))
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(InputError, match=r"model\.npz is damaged"):
        load_model(path)


def test_a_failed_save_keeps_the_old_file():
    model = SPLH().fit(*clusters(50, 4, 2))
    save_model(model, "model.npz")
    model.extra_ = {1, 2}
    with pytest.raises(InputError, match="A set cannot be saved"):
        save_model(model, "model.npz")
    assert load_model("model.npz").n_samples_seen_ == 50


@pytest.mark.parametrize("model", [[1, 2], "text", {"trained": {"dict": []}}, {"other": 1}, None])
def test_a_malformed_model_is_named(model):
    with pytest.raises(InputError, match="damaged, or is not a saved model"):
        load_model(rewritten(lambda header, _: header.update(model=model)))


class CannotFinish(SPLH):
    def _finish(self):
        raise ZeroDivisionError


def test_a_model_that_cannot_finish_is_saved_with_a_warning():
    with pytest.warns(UserWarning, match="cannot encode as it is. ZeroDivisionError"):
        save_model(CannotFinish().fit(*clusters(50, 4, 2)), "model.npz")
    assert load_model("model.npz").n_samples_seen_ == 50


def test_two_names_for_one_array_stay_one():
    model = SPLH().fit(*clusters(50, 4, 2))
    model.layers_, model.copy_ = [model.W_], model.W_.copy()
    save_model(model, "model.npz")
    loaded = load_model("model.npz")
    assert loaded.layers_[0] is loaded.W_ is not loaded.copy_


@pytest.mark.parametrize("folder", ["model_v3_open_ridge", "model_v4", "model_v5"])
def test_later_models_keep_their_codes_and_go_on_as_they_did(folder):
    with np.load(TESTS / "formats" / folder / "expected.npz") as expected:
        X, y, model = (
            expected["X"],
            expected["y"],
            load_model(TESTS / "formats" / folder / "model.npz"),
        )
        assert_array_equal(model.transform(X), expected["codes"])
        assert np.mean(model.partial_fit(X, y).transform(X) == expected["later"]) > 0.99
