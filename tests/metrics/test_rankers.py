"""Rankings by real values, against sorting in plain NumPy."""

import itertools
from dataclasses import replace
from pathlib import Path

import faiss
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits
from sklearn.preprocessing import normalize

from splh_bench import evaluate, load_model, search
from splh_bench.errors import InputError
from splh_bench.metrics.codes import pack
from splh_bench.metrics.evaluation import score
from splh_bench.metrics.rankers import HAMMING, Reranked
from splh_bench.metrics.search_set import SearchSet
from splh_bench.metrics.vector_rankers import Euclidean
from tests.helpers import read_csv, rows_of, write
from tests.oracles.metrics import average_precision


def map_by_sorting(distances, query_labels, database_labels, top_k=None):
    order = np.argsort(distances, axis=1, kind="stable")[:, :top_k]
    relevant = database_labels[order] == query_labels[:, None]
    return np.nanmean([average_precision(row) for row in relevant])


def asymmetric_case(seed, n_items, n_bits, n_codes):
    """Queries have few sizes of value, so different codes tie too."""
    rng = np.random.default_rng(seed)
    codes = (rng.random((n_codes, n_bits)) < 0.5)[rng.integers(n_codes, size=n_items)]
    values = rng.normal(size=(12, n_bits))
    values[::2] = rng.choice([-2, -0.5, 0.5, 2], (6, n_bits))
    return values, codes, rng.integers(3, size=12), rng.integers(3, size=n_items)


@pytest.mark.parametrize("top_k", [None, 7, 120])
@pytest.mark.parametrize(("n_bits", "n_codes"), [(8, 40), (12, 3000), (40, 3000)])
def test_asymmetric_scores_equal_sorting(top_k, n_bits, n_codes):
    values, codes, *labels = asymmetric_case(n_bits, 4000, n_bits, n_codes)
    found = evaluate(values, codes, *labels, top_k=top_k, ranking="asymmetric")
    assert found.map == pytest.approx(map_by_sorting(-values @ (2 * codes.T - 1), *labels, top_k))
    assert found.precision_h2 == evaluate(values > 0, codes, *labels).precision_h2


@pytest.mark.parametrize("top_k", [None, 3])
def test_averaged_ties_are_the_mean_over_all_orders_of_the_database(top_k):
    values, codes, asking, labels = asymmetric_case(1, 6, 4, 3)
    keys = {"top_k": top_k, "ranking": "asymmetric", "no_hit": "zero", "threads": 1}
    each = [
        evaluate(values[:3], codes[[*order]], asking[:3], labels[[*order]], **keys).map
        for order in itertools.permutations(range(6))
    ]
    assert np.ptp(each) > 0.01
    found = evaluate(values[:3], codes, asking[:3], labels, ties="average", **keys)
    assert found.map == pytest.approx(np.mean(each))


@pytest.mark.parametrize("ties", ["stable", "average"])
@pytest.mark.parametrize("is_within", [False, True])
@pytest.mark.parametrize("offset", [0, 1000])
def test_a_search_in_float32_gives_what_ranking_everything_does(
    ties, is_within, offset, monkeypatch
):
    rng = np.random.default_rng(0)
    X = (rng.integers(4, size=(3000, 6)) + offset).astype(np.float32)  # with many equal distances
    y = rng.integers(3, size=3000)
    own = np.arange(20) if is_within else None
    rows, ranker = Euclidean.numbered(X), Euclidean(X.__getitem__)
    search_set = SearchSet(X[:20], rows, y[:20], y, 50, own_places=own, ranker=ranker)
    assert search_set.is_shallow
    searched = score(search_set, ties)
    monkeypatch.setattr(SearchSet, "is_shallow", False)
    assert searched.map == pytest.approx(score(replace(search_set), ties).map)
    if ties == "stable":
        distances = cdist(X[:20], X) + (np.eye(20, 3000) * 1e9 if is_within else 0)
        assert searched.map == pytest.approx(map_by_sorting(distances, y[:20], y, 50))


@pytest.mark.parametrize("top_k", [None, 20, 100])
def test_reranking_sorts_the_first_items_and_keeps_the_rest(top_k):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(3010, 10)).astype(np.float32), rng.integers(3, size=3010)
    ranker, rows = Reranked(HAMMING, 50, lambda rows: X[rows]), np.arange(3010)
    sides = pack(X[:10] > 0), pack(X[10:] > 0), y[:10], y[10:]
    search_set = SearchSet(*sides, top_k, 1, 10, None, None, rows[:10], rows[10:], ranker=ranker)
    order = np.argsort(cdist(X[:10] > 0, X[10:] > 0, "hamming"), axis=1, kind="stable")
    for row, distances in zip(order, cdist(X[:10], X[10:]), strict=True):
        row[:50] = row[np.argsort(distances[row[:50]])]
    assert score(search_set).map == pytest.approx(
        map_by_sorting(order.argsort(), y[:10], y[10:], top_k)
    )
    assert_array_equal(ranker.search(search_set, 60), order[:, :60])


@pytest.mark.parametrize("ranking", ["hamming", "asymmetric"])
@pytest.mark.parametrize("k", [1, 30, 2000])
def test_search_returns_the_nearest_items_and_their_distances(ranking, k):
    values, codes, *_ = asymmetric_case(2, 2000, 40, 1500)
    queries, all_distances = values, -values @ (2 * codes.T - 1)
    if ranking == "hamming":
        queries, all_distances = values > 0, 40 * cdist(values > 0, codes, "hamming")
    rows, distances = search(queries, codes, k, ranking=ranking, threads=2)
    assert_array_equal(rows, np.argsort(all_distances.round(9), axis=1, kind="stable")[:, :k])
    assert_allclose(distances, np.sort(all_distances)[:, :k], atol=1e-9)


def test_bad_input_to_a_search_or_a_ranking_is_refused():
    values, codes, *labels = asymmetric_case(0, 50, 8, 50)
    with pytest.raises(InputError, match="k must be from 1 to the database's 50"):
        search(values > 0, codes, 51)
    with pytest.raises(InputError, match="real values before the sign"):
        evaluate(values > 0, codes, *labels, ranking="asymmetric")


DIGITS, Y = load_digits(return_X_y=True)
X, ROWS = normalize(DIGITS - DIGITS.mean(axis=0)).astype(np.float32), rows_of(Y)
QUERIES, DATABASE, LABELS = X[ROWS.queries], X[ROWS.database], (Y[ROWS.queries], Y[ROWS.database])


def test_float_search_runs_once_for_all_lengths_and_has_no_ball(cli):
    ended = cli("experiment=table6 dataset=digits method=float_search bits=8,16 seed=0")
    (row,) = read_csv("outputs/tables/table6_digits.csv")
    expected = map_by_sorting(cdist(QUERIES, DATABASE), *LABELS)
    assert [float(row["map_8"]), float(row["map_16"])] == pytest.approx([expected] * 2, abs=1e-5)
    assert "Runs to do: 1." in ended.err
    assert (row["precision_h2_8"], "no meaning" in row["note"]) == ("", True)


@pytest.mark.parametrize("bits", [16, 24])
def test_pq_is_faisss_own_search(cli, bits):
    (run,) = cli(f"dataset=digits method=pq bits={bits} score=map,bytes_per_item").runs
    stream, database, queries = (
        np.pad(part, ((0, 0), (0, -64 % (bits // 8))))
        for part in (X[ROWS.stream], DATABASE, QUERIES)
    )
    index = faiss.IndexPQ(stream.shape[1], bits // 8, 8)
    index.pq.cp.seed, index.pq.cp.min_points_per_centroid = 0, 1
    index.train(stream)
    index.add(database)
    order = index.search(queries, len(database))[1]
    assert float(run["map"]) == pytest.approx(map_by_sorting(order.argsort(), *LABELS), abs=5e-3)
    assert float(run["bytes_per_item"]) == bits / 8


@pytest.mark.slow
@pytest.mark.parametrize("split", ["tasks", "unseen", "within", "by_class", "long_tail", "growing"])
def test_the_references_work_with_every_split(cli, split):
    runs = cli(f"-m dataset=digits method=float_search,pq split={split} score=map,ndcg@10").runs
    assert {run["method"] for run in runs} == {"float_search", "pq"}
    assert all(0.5 < float(run["map"]) <= 1 for run in runs)
    if split == "tasks":
        assert {run["forgetting"] for run in runs if run["method"] == "float_search"} == {"0.0"}


def test_a_run_ranks_by_its_models_decision_function_and_so_do_its_saved_codes(cli):
    (run,) = cli("dataset=digits ranking=asymmetric curve=false save=model,codes").runs
    (folder,) = Path("outputs/saved").glob("*/*")
    model = load_model(folder / "model.npz")
    values, codes = (
        model.decision_function(DIGITS[ROWS.queries]),
        model.transform(DIGITS[ROWS.database]),
    )
    expected = map_by_sorting(-values.astype(float) @ (2 * codes.T - 1), *LABELS)
    assert float(run["map"]) == pytest.approx(expected, abs=1e-4)
    np.savez(
        "own.npz",
        query_codes=values,
        database_codes=codes,
        query_labels=LABELS[0],
        database_labels=LABELS[1],
    )
    for words in ([str(folder / "codes.npz")], ["own.npz", "--ranking", "asymmetric"]):
        assert f"{expected:.4f}" in cli("score", words).out
    keys = "dataset=digits method=imported method.path=own.npz ranking=asymmetric results_dir=in"
    split_id = np.load(folder / "codes.npz")["split_id"]
    np.savez("own.npz", query_codes=values, database_codes=codes, split_id=split_id)
    assert f"{expected:.4f}" in cli(keys).out


def test_reranking_everything_is_float_search(cli):
    runs = cli("-m dataset=digits method=lsh,float_search rerank=1597").runs
    assert runs[0]["map"] == runs[1]["map"]
    assert "share no space" in cli("dataset=digit_halves method=lemon rerank=9", status=2).err


def test_a_users_score_follows_the_ranking_or_is_refused_by_name(cli):
    source = "import numpy as np\nfrom splh_bench import Score\n"
    source += "class First(Score):\n def __call__(self, r):\n"
    source += "  return np.mean([x[0] for x in r.rankings()])\n"
    source += "class Far(Score):\n def __call__(self, r): return next(r.distances())[0].mean()"
    write({"mine/own.py": source})
    write({f"mine/score/{name.lower()}.yaml": f"_target_: own.{name}" for name in ("First", "Far")})
    words = "--config-dir=mine dataset=digits method=lsh ranking=asymmetric curve=false"
    (run,) = cli(words, "score=first").runs
    assert run["first"] == run["precision_at_1"]
    assert (
        "the score far needs a ranking by distances in bits"
        in cli(words, "score=far", status=1).err
    )


def test_compatibility_is_new_queries_in_old_codes(cli):
    from splh_bench.baselines.hcoh import HCOH

    cli("dataset=digits method=hcoh dataset.checkpoint_every=500 score=compatibility")
    models = [
        HCOH(random_state=0).fit(X[ROWS.stream[:n]], Y[ROWS.stream[:n]]) for n in (500, 1000, 1500)
    ]
    C = [
        [evaluate(t.transform(QUERIES), j.transform(DATABASE), *LABELS).map for j in models]
        for t in models
    ]
    expected = np.mean([C[2][j] - C[j][j] for j in (0, 1)])
    assert float(read_csv("outputs/runs.csv")[-1]["compatibility"]) == pytest.approx(
        expected, abs=1e-3
    )
    (path,) = Path("outputs/figures").glob("*compatibility_matrix*.csv")
    drawn = [float(row["mean"]) for row in read_csv(path)]
    assert drawn == pytest.approx(np.array(C)[np.tril_indices(3)], abs=1e-3)
