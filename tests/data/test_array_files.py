"""Every way of saving the same samples as arrays must give the same dataset."""

import io
import zipfile
from pathlib import Path

import h5py
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from splh_bench.data.advice import RefusalError
from splh_bench.errors import InputError
from tests.helpers import clusters, load, save_mat

X, Y = clusters(60, 7, 3)
X = X.astype(np.float32)
NAMES = np.array(["cat", "dög", "a horse"])[Y]
FORMATS = ["npz", "h5", "5", "7", "7.3"]


def save(variables, form):
    if form == "npz":
        np.savez("f.npz", **variables)
    elif form == "h5":
        with h5py.File("f.h5", "w") as file:
            for name, value in variables.items():
                file[name] = value.astype(object) if value.dtype.kind == "U" else value
    else:
        save_mat("f.mat", variables, form)
    return f"f.{form if form in ('npz', 'h5') else 'mat'}"


def first_advice(path, **options):
    with pytest.raises(RefusalError) as refusal:
        load(path, **options)
    return refusal.value.remedies[0].options


def assert_is_the_sample(data):
    assert_array_equal(data.array("features"), X)
    labels = data.array("labels")
    assert_array_equal(labels[:, None] == labels, Y[:, None] == Y)


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("names", ["features labels", "X y", "x Y", "pca_feats labels", "fea gnd"])
def test_known_names_are_found(form, names):
    assert_is_the_sample(load(save(dict(zip(names.split(), (X, Y), strict=True)), form)))


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize(
    "names",
    [
        "trainCNN trainLabels testCNN testLabels",
        "trainMNIST trainLabel testMNIST testLabel",
        "traindata traingnd testdata testgnd",
        "I_tr L_tr I_te L_te",
    ],
)
def test_split_layouts_are_pooled_and_remember_their_queries(form, names):
    parts = X[:48], Y[:48, None] + 1.0, X[48:], Y[48:, None] + 1.0
    data = load(save(dict(zip(names.split(), parts, strict=True)), form))
    assert_is_the_sample(data)
    assert_array_equal(data.array("sides") == 2, np.arange(60) >= 48)


@pytest.mark.parametrize("form", FORMATS)
def test_every_form_of_labels_and_either_orientation_gives_one_dataset(form):
    one_hot = np.eye(3)[Y]
    forms = [Y, Y[:, None], Y[None], Y + 1.0, 1000 * Y - 7, one_hot, one_hot.T, 2 * one_hot - 1]
    forms += [Y.astype(np.uint8), one_hot > 0]
    forms += [NAMES] if form in ("npz", "h5") else [NAMES.astype(object)[:, None]]
    reference = load(save({"X": X, "y": Y}, "npz")).info.digest
    for labels in forms:
        for features in (X, X.T.astype(float)):
            assert load(save({"X": features, "y": labels}, form)).info.digest == reference


@pytest.mark.parametrize("form", FORMATS)
def test_one_matrix_has_its_labels_in_the_last_column(form):
    assert_is_the_sample(load(save({"all": np.c_[X, Y]}, form)))


def test_sparse_matrices_and_images_are_read():
    assert_is_the_sample(load(save({"X": sparse.csc_array(X.astype(float)), "y": Y}, "5")))
    assert_is_the_sample(load(save({"X": X.reshape(60, 7, 1), "y": Y}, "npz")))


def test_matlabs_sparse_matrices_in_version_7_3_are_read():
    path, matrix = save({"y": Y}, "7.3"), sparse.csc_array(X)
    with h5py.File(path, "a") as file:
        group = file.create_group("X")
        group.attrs["MATLAB_sparse"] = len(X)
        group.update(data=matrix.data, ir=matrix.indices, jc=matrix.indptr)
    assert_is_the_sample(load(path))


@pytest.mark.parametrize("form", ["5", "7.3"])
def test_fields_of_matlab_structs_are_read(form):
    assert_is_the_sample(load(save({"data": {"X": X, "y": Y, "note": "mine"}}, form)))
    parts = {"train": {"X": X[:50], "y": Y[:50]}, "test": {"X": X[50:], "y": Y[50:]}}
    path = save({"d": parts}, form)
    assert_is_the_sample(load(path, features="d.train.X+d.test.X", labels="d.train.y+d.test.y"))


def test_other_names_can_be_given():
    path = save({"a": X[:50], "b": X[50:], "c": Y[:50], "d": Y[50:]}, "npz")
    assert_is_the_sample(load(path, features="a+b", labels="c+d"))
    assert first_advice(path) == {"features": "NAME", "labels": "NAME"}
    assert_is_the_sample(load(save({"a": X, "c": Y, "ids": np.arange(60)}, "npz")))


def test_multi_hot_labels_stay_whole():
    labels = np.c_[np.eye(3)[Y], Y > 0]
    data = load(save({"X": X, "y": labels}, "7.3"))
    assert data.info.multi_hot
    assert_array_equal(data.array("labels"), labels)


def test_a_square_matrix_needs_its_orientation():
    square = np.resize(X, (60, 60))
    path = save({"X": square, "y": Y}, "npz")
    with pytest.raises(InputError, match=r"(?s)square.*dataset\.samples_in"):
        load(path)
    assert_array_equal(load(path, samples_in="columns").array("features"), square.T)


def with_value(value):
    changed = X.astype(float)
    changed[41, 2] = value
    return changed


@pytest.mark.parametrize("form", ["npz", "7.3"])
@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"X": with_value(np.nan), "y": Y}, "row 41 .*NaN or infinity"),
        ({"X": with_value(-np.inf), "y": Y}, "row 41 .*NaN or infinity"),
        ({"X": with_value(1e300), "y": Y}, "row 41 "),
        ({"X": X, "y": Y[1:]}, r"counts differ.*\(60, 7\).*59"),
        ({"X": X, "y": np.r_[Y[1:], 9]}, "class '9' has only one item"),
        ({"X": X, "y": 0 * Y}, "all its items have one label"),
        ({"X": X, "y": np.r_[np.nan, Y[1:]]}, "row 0 of 'y' .* the only empty label"),
        ({"X": X, "y": np.r_[np.inf, Y[1:]]}, "row 0 of 'y' .* holds inf, which is no class"),
        ({"X": X, "y": np.r_[1e30, Y[1:]]}, "row 0 of 'y' .* no class"),
        ({"X": X * 1j, "y": Y}, "real numbers"),
        ({"X": X}, "none could hold classes"),
        ({"I_tr": X, "L_tr": Y, "I_te": X[:, 1:], "L_te": Y}, "two parts differ"),
    ],
)
def test_bad_content_is_named_and_not_cached(form, variables, message):
    path = save(variables, form)
    with pytest.raises(InputError, match=f"^{path}: .*{message}"):
        load(path)
    assert not list(Path("cache").rglob("*.npy"))


@pytest.mark.parametrize("form", FORMATS)
def test_a_file_cut_off_anywhere_is_named(form):
    path = Path(save({"X": X, "y": Y}, form))
    whole = path.read_bytes()
    for length in (0, 3, 100, 200, len(whole) // 2, len(whole) - 9):
        path.write_bytes(whole[:length])
        with pytest.raises(InputError, match=f"^{path}: .*(empty|cut off)"):
            load(path)
    assert not list(Path("cache").rglob("*.npy"))


def test_a_web_page_saved_as_mat_is_named():
    Path("f.mat").write_text("\n<!DOCTYPE html><title>Quota exceeded</title>")
    with pytest.raises(InputError, match=r"f\.mat: it is a web page.*Download it again"):
        load("f.mat")


class Planted:
    def __reduce__(self):
        return open, ("ran", "w")


def test_nothing_is_unpickled():
    np.savez("f.npz", X=X, y=np.array([Planted()] * 60))
    with pytest.raises(InputError, match=r"'y' holds Python objects.* never unpickled.*dtype=str"):
        load("f.npz")
    assert not Path("ran").exists()


@pytest.mark.parametrize("shape", [(10**9, 8), (8, 10**7), (10**7, 10**4)])
def test_sizes_past_the_limits_are_refused_from_the_header(shape):
    with zipfile.ZipFile("f.npz", "w") as archive:
        for name, size in {"X": shape, "y": shape[:1]}.items():
            header = {"descr": "<f4", "fortran_order": False, "shape": size}
            np.lib.format.write_array_header_1_0(file := io.BytesIO(), header)
            archive.writestr(f"{name}.npy", file.getvalue())
    with pytest.raises(InputError, match="past the limits"):
        load("f.npz")


def test_a_file_is_converted_once_and_again_when_it_changes():
    first = load(save({"X": X, "y": Y}, "npz"))
    stamp = (first.folder / "features.npy").stat().st_mtime_ns
    assert (load("f.npz").folder / "features.npy").stat().st_mtime_ns == stamp
    assert_array_equal(load(save({"X": -X, "y": Y}, "npz")).array("features"), -X)
    assert not first.folder.exists()
