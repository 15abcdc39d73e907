"""Parquet, LIBSVM, safetensors and the formats of vector search, each as its library writes it."""

import sys
from pathlib import Path

import h5py
import ml_dtypes
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from safetensors.numpy import save_file
from sklearn.datasets import dump_svmlight_file

from splh_bench.errors import InputError
from tests.data.test_unambiguous import FRAME, LISTS, PIXELS, TAGGED, WORDS, X, Y, assert_holds
from tests.helpers import clusters, load, save_mat

TABLES = {
    "columns": (FRAME.assign(label=Y), Y),
    "categories": (FRAME.assign(kind=pd.Categorical(WORDS[Y])), Y),
    "an index": (FRAME.assign(label=Y).set_axis(np.arange(120) ** 2), Y),
    "vectors": (pd.DataFrame({"embedding": [*X], "label": WORDS[Y]}), Y),
    "multi-hot": (pd.DataFrame({"embedding": [*X], "labels": [*TAGGED]}), TAGGED),
    "numbered tags": (FRAME.assign(labels=[some.astype(int) for some in LISTS]), TAGGED),
    "tags": (FRAME.assign(tags=[WORDS[row > 0] for row in TAGGED]), TAGGED),
    "records": (FRAME.assign(label=Y, image=[{"path": "a.png"}] * 120), Y),
    "gaps": (
        FRAME.assign(label=pd.array(np.where(Y < 3, Y, None), "Int64")),
        np.where(Y < 3, Y, -1),
    ),
}


@pytest.mark.parametrize("name", TABLES)
def test_parquet(name):
    table, labels = TABLES[name]
    table.to_parquet("f.parquet")
    assert_holds(load("f.parquet"), X, labels)


def test_parquet_names_its_extra(monkeypatch):
    FRAME.to_parquet("f.parquet")
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(InputError, match="pip install pyarrow"):
        load("f.parquet")


@pytest.mark.parametrize("name", ["f.txt", "f.libsvm", "f.scale", "a9a"])
@pytest.mark.parametrize("zero_based", [True, False])
def test_libsvm(name, zero_based):
    sparse = X * (PIXELS > 128)
    sparse[:100, -1] = sparse[5] = 0
    dump_svmlight_file(sparse, Y, name, zero_based=zero_based, comment="made for a test")
    assert_holds(load(name), sparse)


def test_libsvm_with_signs_tags_and_a_byte_order_mark():
    dump_svmlight_file(X, 2 * (Y % 2) - 1, "f.txt")
    Path("f.txt").write_text(Path("f.txt").read_text(), "utf-16", newline="\r\n")
    assert_holds(load("f.txt"), X, Y % 2)
    dump_svmlight_file(X, TAGGED, "f.txt", multilabel=True)
    assert_holds(load("f.txt"), X, TAGGED)
    with pytest.raises(InputError, match="no columns"):
        load("f.txt", ignore="3")


@pytest.mark.parametrize("kind", [np.float32, np.float16, ml_dtypes.bfloat16])
def test_safetensors(kind):
    save_file({"embeddings": X.astype(kind), "labels": Y}, "f.safetensors")
    assert_holds(load("f.safetensors"), X.astype(kind).astype(np.float32))


def save_vecs(path, matrix):
    length = np.int32(matrix.shape[1]).tobytes()
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_bytes(b"".join(length + row.tobytes() for row in matrix))
    return path


@pytest.mark.parametrize(("suffix", "kind"), [("fvecs", "<f4"), ("bvecs", "u1"), ("ivecs", "<i4")])
def test_a_file_of_vectors_has_no_labels(suffix, kind):
    data = load(save_vecs(f"f.{suffix}", PIXELS.astype(kind)))
    assert_array_equal(data.array("features"), PIXELS)
    assert not data.info.has_labels


def test_vectors_with_labels_in_a_folder():
    save_vecs("set/features.fvecs", X)
    save_vecs("set/labels.ivecs", Y[:, None].astype("<i4"))
    assert_holds(load("set"))


def test_the_benchmarks_of_vector_search_keep_their_own_split(cli):
    with h5py.File("f.hdf5", "w") as file:
        file.update(train=X[:100], test=X[100:], neighbors=PIXELS[:20], distances=X[:20])
        file.attrs["distance"] = "euclidean"
    for name, rows in {"base": X[:100], "query": X[100:], "groundtruth": X[:20]}.items():
        save_vecs(f"sift/sift_{name}.fvecs", rows)
    for path in ("f.hdf5", "sift"):
        assert_array_equal(load(path).array("features"), X)
        assert_array_equal(load(path).array("sides") == 2, np.arange(120) >= 100)
    assert "add dataset.neighbours=N" in cli("dataset=f.hdf5 method=lsh", status=2).err
    cli("dataset=f.hdf5 method=lsh dataset.neighbours=5 dataset.own_split=true")


@pytest.mark.parametrize("suffix", ["parquet", "safetensors", "fvecs"])
def test_a_file_that_is_cut_off_is_named(suffix):
    FRAME.assign(label=Y).to_parquet("f.parquet")
    save_file({"features": X, "labels": Y}, "f.safetensors")
    save_vecs("f.fvecs", X)
    whole = (path := Path(f"f.{suffix}")).read_bytes()
    for length in (2, 9, len(whole) // 2 + 1, len(whole) - 3):
        path.write_bytes(whole[:length])
        with pytest.raises(InputError, match=f"^{path}: it is cut off"):
            load(path)


def test_a_column_of_vectors_past_the_limit_is_refused_unread(monkeypatch):
    pd.DataFrame({"label": [0, 1], "v": [np.zeros(10**6 + 1, "f4")] * 2}).to_parquet("f.parquet")
    monkeypatch.setattr("pyarrow.parquet.ParquetFile.iter_batches", None)
    with pytest.raises(InputError, match="past the limits"):
        load("f.parquet")


def test_a_sparse_file_is_not_made_dense_past_the_limit(cli):
    Path("f.libsvm").write_text("".join(f"{i % 2} {i + 1}:1 900000:1\n" for i in range(2000)))
    assert "7.2 GB as a dense matrix" in cli("inspect f.libsvm", status=2).err


def test_a_cell_array_of_matrices_is_named():
    views = np.empty((2, 1), dtype=object)
    views[:, 0] = np.ones((30, 3)), np.ones((30, 4))
    save_mat("f.mat", {"X": views, "y": np.arange(30) % 2}, "5")
    with pytest.raises(InputError, match="a cell array holds several matrices"):
        load("f.mat")


def test_features_whose_queries_are_their_database_are_refused():
    X, y = clusters(60, 4, 3)
    np.savez("f.npz", X_train=X, y_train=y, X_test=X, y_test=y)
    with pytest.raises(InputError, match="its queries are its database"):
        load("f.npz")
