"""The evaluator against the authors' output, sorting, and enumeration of tie orders."""

import os
import subprocess
import sys
import tracemalloc
from itertools import permutations

import numpy as np
import pytest
from numpy.testing import assert_allclose

from splh_bench import evaluate
from splh_bench.errors import InputError
from tests.helpers import ROOT, vector
from tests.oracles import metrics as oracle


@pytest.mark.parametrize("bits", [8, 48, 128])
def test_the_authors_vectors(bits):
    v = vector("metrics")
    search_set = v[f"query_codes_{bits}"], v[f"db_codes_{bits}"], v["query_y"], v["db_y"]
    scores = evaluate(*search_set)
    assert scores.map == pytest.approx(v[f"map_{bits}"], abs=1e-9)
    assert scores.precision_h2 == pytest.approx(v[f"precision_h2_{bits}"], abs=1e-9)
    for k, expected in zip(v["top_k"], v[f"precision_at_k_{bits}"], strict=True):
        assert scores.precision_at_k[k] == pytest.approx(expected, abs=1e-9)
    for n, expected in zip(v["top_n"], v[f"map_at_n_{bits}"], strict=True):
        assert evaluate(*search_set, top_k=n).map == pytest.approx(expected, abs=1e-9)


def random_task(seed):
    """Any length, light or heavy ties, single or multi-hot labels, and sizes around a tile's."""
    rng = np.random.default_rng(seed)
    bits = rng.choice([1, 3, 8, 12, 32, 33, 48, 64, 100, 128, 256])
    n_queries, n = rng.integers(1, 12), rng.choice([1, 63, 64, 65, 700, 2500, 7000])
    centres = rng.random((rng.choice([2, 20, 5000]), bits)) < 0.5
    codes = centres[rng.integers(len(centres), size=n_queries + n)]
    codes ^= rng.random(codes.shape) < rng.choice([0, 0.03])
    labels = rng.integers(rng.choice([2, 10, 300]), size=len(codes))
    if rng.random() < 0.3:
        labels = (rng.random((len(codes), rng.choice([3, 40]))) < 0.1).astype(int)
    top_k = [None, 1, 7, 100, 10_000][rng.integers(5)]
    return (codes[:n_queries], codes[n_queries:], labels[:n_queries], labels[n_queries:]), top_k


def check_against_sorting(seed):
    search_set, top_k = random_task(seed)
    for no_hit, threads in (("drop", 1), ("zero", 3)):
        scores = evaluate(*search_set, top_k=top_k, no_hit=no_hit, threads=threads)
        expected_map, ball, at_k = oracle.scores(*search_set, top_k, no_hit)
        assert_allclose([scores.map, scores.precision_h2], [expected_map, ball], atol=1e-12)
        assert scores.precision_at_k == pytest.approx(at_k, abs=1e-12)
    ranked = list(oracle.rankings(*search_set))
    assert scores.empty_h2 == np.mean([distances[0] > 2 for distances, _ in ranked])
    averaged = evaluate(*search_set, ties="average", no_hit="zero")
    assert averaged.map == pytest.approx(np.mean([expected_ap(*pair) for pair in ranked]), abs=1e-9)
    assert averaged.precision_h2 == pytest.approx(ball)


def expected_ap(distances, relevant):
    """Place by place: the chance that it holds a relevant item, times the precision there."""
    total = 0.0
    for distance in np.unique(distances):
        tied, closer = relevant[distances == distance], relevant[distances < distance]
        place = np.arange(len(tied))
        hits = closer.sum() + 1 + place * (tied.sum() - 1) / max(len(tied) - 1, 1)
        total += tied.mean() * (hits / (len(closer) + place + 1)).sum()
    return total / max(relevant.sum(), 1)


@pytest.mark.parametrize("seed", range(80))
def test_scores_equal_those_by_sorting(seed):
    check_against_sorting(seed)


@pytest.mark.slow
def test_the_kernels_are_right_without_vector_instructions(tmp_path):
    script = (
        "from tests.metrics.test_evaluate import *\nfor s in range(40): check_against_sorting(s)"
    )
    plain = {
        "NUMBA_CPU_NAME": "generic",
        "NUMBA_CPU_FEATURES": "",
        "NUMBA_CACHE_DIR": str(tmp_path),
    }
    ended = subprocess.run([sys.executable, "-c", script], cwd=ROOT, env=os.environ | plain)
    assert ended.returncode == 0


@pytest.mark.parametrize("seed", range(12))
def test_averaged_ties_are_the_mean_over_all_orders(seed):
    rng = np.random.default_rng(seed)
    query, codes, labels = np.zeros((1, 2), bool), rng.random((6, 2)) < 0.5, rng.integers(2, size=6)
    top_k = [None, 1, 2, 4][seed % 4]
    each = [
        oracle.scores(query, codes[[*order]], [1], labels[[*order]], top_k, "zero")
        for order in permutations(range(6))
    ]
    scores = evaluate(query, codes, [1], labels, top_k=top_k, ties="average", no_hit="zero")
    assert scores.map == pytest.approx(np.mean([ap for ap, _, _ in each]))
    assert scores.precision_at_k[5] == pytest.approx(np.mean([at_k[5] for _, _, at_k in each]))
    dropped = evaluate(query, codes, [1], labels, top_k=top_k, ties="average").map
    assert dropped == pytest.approx(np.mean([ap for ap, _, _ in each if ap] or [0]))


def test_a_shallow_tie_aware_search_is_the_mean_over_shuffles():
    rng = np.random.default_rng(0)
    codes, labels = rng.random((20_000, 10)) < 0.5, rng.integers(3, size=20_000)
    search_set = codes[:5], codes, labels[:5], labels
    orders = (rng.permutation(20_000) for _ in range(300))
    shuffled = [evaluate(codes[:5], codes[o], labels[:5], labels[o], top_k=50).map for o in orders]
    assert evaluate(*search_set, top_k=50, ties="average").map == pytest.approx(
        np.mean(shuffled), abs=0.005
    )


def ranked(pattern, **options):
    """One query, with items at distances 0, 1, 2, …; + is a relevant one."""
    codes = np.tri(len(pattern), k=-1, dtype=bool)
    return evaluate(codes[:1], codes, ["+"], list(pattern), **options).map


@pytest.mark.parametrize(
    ("pattern", "top_k", "expected"), [("+--+", 3, 1), ("+-+", None, 5 / 6), ("--+", None, 1 / 3)]
)
def test_average_precision_by_hand(pattern, top_k, expected):
    assert ranked(pattern, top_k=top_k) == pytest.approx(expected)


def test_tie_order_decides_stable_ap_only():
    codes, orders = np.zeros((4, 8), bool), sorted(set(permutations([0, 0, 1, 1])))
    stable = [evaluate(codes[:1], codes, [1], order).map for order in orders]
    averaged = [evaluate(codes[:1], codes, [1], order, ties="average").map for order in orders]
    assert (min(stable), max(stable)) == pytest.approx((5 / 12, 1))
    assert averaged == pytest.approx([49 / 72] * 6)


@pytest.mark.parametrize(("no_hit", "expected"), [("drop", 1), ("zero", 0.5)])
def test_a_query_without_a_hit(no_hit, expected):
    scores = evaluate([[0], [0]], [[0], [1]], [0, 1], [0, 1], top_k=1, no_hit=no_hit)
    assert (scores.map, scores.no_hit) == (expected, no_hit)


def test_forms_of_labels_and_codes_give_one_result():
    rng = np.random.default_rng(0)
    codes, y = rng.random((200, 12)) < 0.5, rng.integers(4, size=200)
    expected = evaluate(codes[:20], codes[20:], y[:20], y[20:])
    for labels in (
        y[:, None],
        y + 1,
        1000 * y - 7,
        y + 0.0,
        np.eye(4)[y],
        np.array(list("dcab"))[y],
    ):
        assert evaluate(codes[:20], codes[20:], labels[:20], labels[20:]).map == pytest.approx(
            expected.map, abs=1e-12
        )
    for form in (codes.astype(np.uint8), 2.0 * codes - 1, np.asfortranarray(codes), codes.tolist()):
        assert evaluate(form[:20], form[20:], y[:20], y[20:]) == expected


@pytest.mark.parametrize("bits", [128, 256])
@pytest.mark.parametrize("ties", ["stable", "average"])
def test_opposite_codes_are_the_farthest(bits, ties):
    database = np.ones((2, bits), np.int8)
    database[1, 0] = -1
    scores = evaluate(-database[:1], database, [1], [1, 0], ties=ties)
    assert (scores.map, scores.empty_h2) == (0.5, 1)


@pytest.mark.parametrize("options", [{}, {"top_k": 100}, {"ties": "average"}])
def test_no_array_has_a_value_for_every_pair(options):
    rng = np.random.default_rng(0)
    codes, labels = rng.random((100_000, 32)) < 0.5, rng.integers(10, size=100_000)
    evaluate(codes[:9], codes, labels[:9], labels, **options)
    tracemalloc.start()
    evaluate(codes[:2000], codes, labels[:2000], labels, threads=1, **options)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2000 * 100_000 / 8


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"query_codes": [[0.3, 1]]}, "binarise real values"),
        ({"query_codes": [[np.nan, 1]]}, "only booleans"),
        ({"query_codes": [[0, 1, 1]]}, "3 bits, the database 2"),
        ({"database_codes": np.zeros((0, 2))}, "must be a matrix"),
        ({"database_labels": [0]}, "2 database codes but 1 database labels"),
        ({"query_labels": ["cat"]}, "the same form"),
        ({"top_k": 0}, "top_k must be"),
        ({"ties": "avg"}, "Did you mean 'average'"),
    ],
)
def test_bad_input_is_named(change, message):
    search_set = {
        "query_codes": [[0, 1]],
        "database_codes": [[0, 1], [1, 1]],
        "query_labels": [0],
        "database_labels": [0, 1],
    }
    with pytest.raises(InputError, match=message):
        evaluate(**(search_set | change))
