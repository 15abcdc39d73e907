"""The further scores against their definitions, all orders of ties, and scikit-learn."""

import itertools
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn import metrics

from splh_bench import Retrieval, evaluate
from splh_bench.data.neighbours import nearest_neighbours
from splh_bench.metrics.evaluation import checked_search_set
from tests.helpers import built_in_score
from tests.oracles import metrics as oracle


def value(name, search_set, ties="stable", no_hit="drop"):
    return built_in_score(name)(Retrieval(search_set, ties, no_hit))


def problem(seed, n_queries, n_items, bits):
    rng = np.random.default_rng(seed)
    codes, labels = (
        rng.random((n_queries + n_items, bits)) < 0.5,
        rng.random((n_queries + n_items, 4)) < 0.35,
    )
    labels[0], labels[1, :2], labels[-1] = False, True, True
    return (codes[:n_queries], codes[n_queries:]), (labels[:n_queries], labels[n_queries:])


def distances_and_gains(codes, labels):
    return (codes[0][:, None] != codes[1]).sum(axis=2), labels[0].astype(int) @ labels[1].T


def by_definition(r, k):
    """Of one ranking's gains. NaN where nothing is relevant."""
    top, ideal = r[:k], sorted(r, reverse=True)[:k]
    dcg, best = (
        sum((2**g - 1) / np.log2(i + 2) for i, g in enumerate(some)) for some in (top, ideal)
    )
    hits, n_relevant = [i for i, g in enumerate(top) if g], np.count_nonzero(r) or np.nan
    return {
        "ndcg": dcg / (best or np.nan),
        "acg": np.mean(top),
        "wap": np.mean([np.mean(top[: i + 1]) for i in hits] or [0]),
        "map_trec": sum((n + 1) / (i + 1) for n, i in enumerate(hits)) / n_relevant,
        "precision": len(hits) / k,
        "recall": len(hits) / n_relevant,
    }


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("k", [1, 3, 6])
def test_each_score_equals_its_definition_in_one_order_and_over_all(seed, k):
    codes, labels = problem(seed, 4, 6, 2)
    search_set, stable, average = checked_search_set(codes, labels), [], []
    for d, r in zip(*distances_and_gains(codes, labels), strict=True):
        orders = [o for o in itertools.permutations(range(6)) if (np.diff(d[[*o]]) >= 0).all()]
        each = [[*by_definition(r[[*order]], k).values()] for order in orders]
        stable.append(each[0])
        average.append(np.mean(each, axis=0))
    names = [f"{name}@{k}" for name in by_definition(r, k)]
    for ties, expected in (("stable", stable), ("average", average)):
        assert_allclose([value(n, search_set, ties) for n in names], np.nanmean(expected, axis=0))
        zeroed = np.nan_to_num(expected).mean(axis=0)
        assert_allclose([value(n, search_set, ties, "zero") for n in names], zeroed)


@pytest.mark.parametrize("top_k", [None, 1, 20])
@pytest.mark.parametrize("ties", ["stable", "average"])
def test_ndcg_equals_scikit_learns(top_k, ties):
    codes, labels = problem(0, 30, 200, 6)
    d, gains = distances_and_gains(codes, labels)
    closeness = -d - (ties == "stable") * np.arange(200) / 1000
    for no_hit, rows in (("zero", slice(None)), ("drop", gains.any(axis=1))):
        expected = metrics.ndcg_score(2 ** gains[rows] - 1, closeness[rows], k=top_k)
        found = evaluate(*codes, *labels, top_k=top_k, ties=ties, no_hit=no_hit).ndcg
        assert found == pytest.approx(expected)


def test_radii_and_curves_equal_scikit_learns():
    codes, labels = problem(1, 12, 90, 5)
    search_set, (d, gains) = checked_search_set(codes, labels), distances_and_gains(codes, labels)
    truth, options = gains > 0, {"zero_division": 0}
    curve, pooled = (
        np.array(value(name, search_set, no_hit="zero"))
        for name in ("pr_radius", "pr_radius_pooled")
    )
    assert curve[:, 0].tolist() == [*range(6)]
    for radius in range(6):
        for found, how in ((curve, "samples"), (pooled, "micro")):
            expected = metrics.precision_recall_fscore_support(
                truth, d <= radius, average=how, **options
            )
            assert_allclose(found[radius, 1:], expected[1::-1])
        alone = [
            value(f"{name}_h@{radius}", search_set, no_hit="zero")
            for name in ("recall", "precision")
        ]
        assert_allclose(alone, curve[radius, 1:])
    places, findable = d.argsort(kind="stable").argsort(), truth.any(axis=1)
    for rank, *found in value("pr_rank", search_set)[::9]:
        taken = places[findable] < rank
        expected = metrics.precision_recall_fscore_support(
            truth[findable], taken, average="samples"
        )
        assert_allclose(found, expected[1::-1])


def test_map_at_several_depths():
    codes, labels = problem(2, 10, 150, 8)
    for k in (1, 7, 1000):
        expected = oracle.scores(*codes, *labels, k)[0]
        assert value(f"map@{k}", checked_search_set(codes, labels, top_k=50)) == pytest.approx(
            expected
        )


@pytest.mark.parametrize("ties", ["stable", "average"])
@pytest.mark.parametrize("top_k", [None, 9])
def test_within_and_neighbours_equal_one_plain_task_for_each_query(ties, top_k):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(40, 3)), rng.integers(4, size=40)
    codes, options = (
        X @ rng.normal(size=(3, 5)) > 0,
        {"ties": ties, "top_k": top_k, "no_hit": "zero"},
    )
    near = nearest_neighbours(None, X + 1e7, 6)
    assert near.tolist() == np.sort(cdist(X, X).argsort()[:, 1:7]).tolist()
    for given, relevant in (
        ({"query_labels": y, "database_labels": y}, y[:, None] == y),
        ({"neighbours": near}, (near[:, :, None] == np.arange(40)).any(axis=1)),
    ):
        found = evaluate(codes, codes, **given, within=True, **options)
        each = [
            evaluate(
                codes[[i]], np.delete(codes, i, 0), [1], np.delete(relevant[i], i) * 1, **options
            )
            for i in range(40)
        ]
        for of in (
            lambda s: [s.map, s.precision_h2, s.empty_h2, s.ndcg],
            lambda s: [*s.precision_at_k.values()],
        ):
            assert_allclose(of(found), np.mean([of(s) for s in each], axis=0))


@pytest.mark.parametrize("name", ["ndcg", "wap@500", "pr_rank", "pr_radius"])
def test_memory_does_not_grow_with_the_pairs(name):
    search_set = checked_search_set(*problem(0, 300, 20_000, 16), threads=1)
    score = built_in_score(name)
    tracemalloc.start()
    score(Retrieval(search_set, "average", "drop"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 300 * 20_000 / 2


@pytest.mark.parametrize("top_k", [7, 300, None])  # a search, a cut ranking, and a whole one
@pytest.mark.parametrize("within", [False, True])
def test_trec_map_divides_by_all_relevant_items(top_k, within):
    rng = np.random.default_rng(5)
    codes, labels = rng.random((3000, 10)) < 0.5, rng.integers(-1, 5, 3000)
    database = slice(400) if within else slice(30, None)
    queries, each = database if within else slice(30), []
    for row, (code, label) in enumerate(zip(codes[queries], labels[queries], strict=True)):
        order = np.argsort((codes[database] != code).sum(axis=1), kind="stable")
        relevant = labels[database][order[order != row] if within else order] == label
        found = np.nan_to_num(oracle.average_precision(relevant[:top_k])) * relevant[:top_k].sum()
        each.append(found / relevant.sum() if label >= 0 else np.nan)
    search_set = codes[queries], codes[database], labels[queries], labels[database]
    for no_hit, expected in {"drop": np.nanmean(each), "zero": np.nansum(each) / len(each)}.items():
        scores = evaluate(*search_set, top_k=top_k, no_hit=no_hit, within=within)
        assert scores.map_trec == pytest.approx(expected)
