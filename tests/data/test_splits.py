from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from splh_bench.data.protocol import Protocol
from splh_bench.data.scaling import RunningMean, unit_rows
from splh_bench.data.splits import make_split

LABELS = np.random.default_rng(0).integers(12, size=2000)
PROTOCOL = Protocol(10, 700, 100, None, False, "test", 0, "stable", "drop")


def split(seed=0, is_query=None, **changes):
    return make_split(LABELS, is_query, replace(PROTOCOL, **changes), seed)


@pytest.mark.parametrize("seed", range(3))
def test_queries_and_database_share_out_the_rows(seed):
    rows = split(seed)
    assert_array_equal(np.bincount(LABELS[rows.queries]), [10] * 12)
    assert sorted([*rows.queries, *rows.database]) == list(range(2000))
    assert len(set(rows.stream) & set(rows.database)) == 700
    assert_array_equal(rows.stream, split(seed).stream)
    assert set(rows.queries) != set(split(seed + 1).queries)


def test_validation_never_touches_the_queries_and_keeps_the_stream():
    test, validation = split(), split(split="validation")
    assert sorted([*validation.queries, *validation.database]) == sorted(test.database)
    assert_array_equal(validation.stream, test.stream)
    assert not set(split(split="validation", stream=1880).stream) & set(validation.queries)


def test_each_class_is_unseen_in_one_fold():
    unseen = []
    for fold in range(4):
        rows = split(split="unseen", fold=fold)
        classes = set(LABELS[rows.queries])
        assert classes == set(LABELS[rows.database]) == set(LABELS) - set(LABELS[rows.stream])
        assert len(classes) == 3
        unseen += classes
    assert sorted(unseen) == list(range(12))


def test_classes_arrive_one_after_another():
    stream = split(split="by_class").stream
    assert np.count_nonzero(np.diff(LABELS[stream])) == 11
    assert set(stream) == set(split().stream)


def test_a_files_own_queries_are_kept():
    assert sorted(split(is_query=np.arange(2000) < 50, own_split=True).queries) == list(range(50))


def test_rows_get_unit_length_and_the_mean_stays_zero():
    X = np.array([[1, 2], [4, 6], [-2, -2]], dtype=np.float32)
    rows = unit_rows(X, np.array([2, 0, 1]), X.mean(axis=0))
    assert_allclose(rows, [[-0.6, -0.8], [0, 0], [0.6, 0.8]], rtol=1e-6)


def test_the_running_mean_knows_nothing_of_later_rows():
    X, running = np.random.default_rng(0).normal(size=(30, 5)), RunningMean(5)
    rows = np.concatenate([running.unit_rows(X[:7]), running.unit_rows(X[7:])])
    for i in range(1, 30):
        centred = X[i] - X[: i + 1].mean(axis=0)
        assert_allclose(rows[i], centred / np.linalg.norm(centred), atol=1e-6)
