"""Codes and neighbours as people who search embeddings store them, against brute force."""

from pathlib import Path

import faiss
import h5py
import numpy as np
import pytest
from scipy.spatial.distance import cdist

import splh_bench
from splh_bench.data.neighbours import nearest_neighbours
from tests.helpers import clusters, write

X, Y = clusters(360, 64, 6, spread=2.0)
N_QUERIES = 40
OWN = "dataset=sides.npz dataset.own_split=true"
IMPORTED = f"{OWN} method=imported method.path=codes.npz bits=64 jobs=1"


def as_faiss_packs(values):
    packed = np.empty((len(values), 8), np.uint8)
    values = np.ascontiguousarray(values, np.float32)
    faiss.real_to_binary(values.size, faiss.swig_ptr(values), faiss.swig_ptr(packed))
    return packed


PACKERS = {
    "numpy": lambda values: np.packbits(values > 0, axis=1),
    "faiss": as_faiss_packs,
    "sentence-transformers": lambda values: (
        np.packbits(values > 0, axis=1) - np.int16(128)
    ).astype("i1"),
}


def map_of(distances, relevant):
    hits = np.take_along_axis(relevant, np.argsort(distances, axis=1, kind="stable"), axis=1)
    precisions = hits.cumsum(axis=1) / np.arange(1, hits.shape[1] + 1)
    return np.mean((precisions * hits).sum(axis=1) / hits.sum(axis=1))


def asymmetric_map():
    products = X[:N_QUERIES] @ np.sign(X[N_QUERIES:]).T
    return map_of(-products, Y[:N_QUERIES, None] == Y[N_QUERIES:])


@pytest.fixture
def exported(cli):
    """The features of the exported split's queries and database, and its split_id."""
    sides = {"query": slice(N_QUERIES), "database": slice(N_QUERIES, None)}
    arrays = {"features": X, "labels": Y}
    np.savez("sides.npz", **{f"{s}_{a}": arrays[a][sides[s]] for s in sides for a in arrays})
    cli("export", OWN, "seed=0")
    folder = Path("outputs/exports/sides_npz")
    with np.load(folder / "seed0.npz") as split, h5py.File(folder / "data.h5") as data:
        return *(data["features"][:][split[f"{side}_rows"]] for side in sides), split["split_id"]


@pytest.mark.parametrize("order", PACKERS)
def test_an_imported_packed_database_needs_its_bit_order(cli, exported, order):
    queries, database, split_id = exported
    np.savez(
        "codes.npz", query_codes=queries, database_codes=PACKERS[order](database), split_id=split_id
    )
    assert f"method.bit_order={order}" in cli(IMPORTED, "ranking=asymmetric", status=1).err
    (run,) = cli(IMPORTED, f"ranking=asymmetric method.bit_order={order}").runs
    assert float(run["map"]) == pytest.approx(asymmetric_map(), abs=1e-5)


def test_unpacked_queries_beside_a_packed_database_need_it_too_and_two_packed_sides_do_not(
    cli, exported
):
    queries, database, split_id = exported
    packed = PACKERS["numpy"](database)
    np.savez("codes.npz", query_codes=queries > 0, database_codes=packed, split_id=split_id)
    assert "method.bit_order" in cli(IMPORTED, status=1).err
    with_order = cli(IMPORTED, "method.bit_order=numpy").runs[-1]["map"]
    np.savez(
        "codes.npz", query_codes=PACKERS["numpy"](queries), database_codes=packed, split_id=split_id
    )
    assert {run["map"] for run in cli(IMPORTED).runs} == {with_order}


def test_packed_queries_never_reach_the_asymmetric_kernel(cli, exported):
    queries, database = map(PACKERS["sentence-transformers"], exported[:2])
    np.savez("codes.npz", query_codes=queries, database_codes=database, split_id=exported[2])
    assert "real-valued queries" in cli(IMPORTED, "ranking=asymmetric", status=1).err


def test_two_sides_without_a_split_id_are_refused(cli, exported):
    np.savez("codes.npz", query_codes=X[:N_QUERIES] > 0, database_codes=X[N_QUERIES:] > 0)
    assert "no split_id" in cli(IMPORTED, status=1).err


@pytest.mark.parametrize("order", PACKERS)
def test_score_ranks_real_queries_against_a_packed_database(cli, order):
    labels = {"query_labels": Y[:N_QUERIES], "database_labels": Y[N_QUERIES:]}
    np.savez(
        "a.npz", query_codes=X[:N_QUERIES], database_codes=PACKERS[order](X[N_QUERIES:]), **labels
    )
    words = "score a.npz --ranking asymmetric --packed 64"
    assert f"--bit-order {order}" in cli(words, status=2).err
    assert f"{asymmetric_map():.4f}" in cli(words, f"--bit-order {order}").out


def test_exact_search_finds_all_true_neighbours_of_rows_whose_lengths_differ(cli):
    lengths = np.random.default_rng(0).uniform(0.5, 2, (len(X), 1))
    np.save("rows.npy", (X * lengths + 1).astype(np.float32))
    words = "dataset=rows.npy dataset.labels=none dataset.neighbours=10 curve=false"
    assert float(cli(words, "method=float_search").runs[0]["map"]) == 1


def test_an_item_that_ties_with_the_last_neighbour_is_a_neighbour():
    bits = (X > 0).astype(np.float32)
    distances = cdist(bits[:N_QUERIES], bits[N_QUERIES:], "cityblock")
    expected = distances <= np.sort(distances)[:, [9]]
    found = nearest_neighbours(bits[:N_QUERIES], bits[N_QUERIES:], 10)
    assert expected.sum(axis=1).max() > 10
    assert [row[row >= 0].tolist() for row in found] == [
        np.flatnonzero(row).tolist() for row in expected
    ]


def test_one_real_query_between_zero_and_one_is_searched_for():
    query, database = np.array([[0.2, 0.9, 0.5]]), np.array([[1, 0, 0], [0, 1, 0], [0, 1, 1]])
    rows, distances = splh_bench.search(query, database, 3, ranking="asymmetric")
    assert rows.tolist() == [[2, 1, 0]]
    assert distances[0] == pytest.approx([-1.2, -0.2, 1.2])


def test_export_numbers_the_classes_as_they_appear(cli):
    write(
        {"own.csv": "a,b,label\n" + "\n".join(f"{i},{i * i % 7},{'zam'[i % 3]}" for i in range(90))}
    )
    cli("export dataset=own.csv dataset.features=a,b seed=0")
    with h5py.File("outputs/exports/own_csv/data.h5") as data:
        assert data["labels"][:3].tolist() == [0, 1, 2]
