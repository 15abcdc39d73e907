import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from splh_bench import Rows, Split
from splh_bench.errors import InputError
from splh_bench.protocol.by_class import ByClass
from splh_bench.protocol.unseen import Unseen
from splh_bench.protocol.validation import Validation
from splh_bench.unit_length import unit_rows
from tests.helpers import rows_of

LABELS = np.random.default_rng(0).integers(12, size=2000)


def split(seed=0, **changes):
    return rows_of(LABELS, seed, **{"queries_per_class": 10, "stream": 700} | changes)


@pytest.mark.parametrize("seed", range(3))
def test_queries_and_database_share_out_the_rows(seed):
    rows = split(seed)
    assert_array_equal(np.bincount(LABELS[rows.queries]), [10] * 12)
    assert sorted([*rows.queries, *rows.database]) == list(range(2000))
    assert len(set(rows.stream) & set(rows.database)) == 700
    assert_array_equal(rows.stream, split(seed).stream)
    assert set(rows.queries) != set(split(seed + 1).queries)


def test_validation_is_the_test_split_less_the_queries_of_every_reported_seed():
    test, validation = split(), split(split=Validation())
    set_aside = {row for seed in range(5) for row in split(seed).queries}
    assert sorted([*validation.queries, *validation.database]) == sorted({*range(2000)} - set_aside)
    kept = [row for row in test.stream if row not in set_aside]
    assert_array_equal(validation.stream[: len(kept)], kept)
    assert len(validation.stream) == 700
    assert not set(split(split=Validation(), stream=1880).stream) & set(validation.queries)


def test_each_class_is_unseen_in_one_fold():
    unseen = []
    for fold in range(4):
        rows = split(split=Unseen(), fold=fold)
        classes = set(LABELS[rows.queries])
        assert classes == set(LABELS[rows.database]) == set(LABELS) - set(LABELS[rows.stream])
        assert len(classes) == 3
        unseen += classes
    assert sorted(unseen) == list(range(12))


def test_classes_arrive_one_after_another():
    stream = split(split=ByClass()).stream
    assert np.count_nonzero(np.diff(LABELS[stream])) == 11
    assert set(stream) == set(split().stream)


def test_a_files_own_queries_are_kept():
    assert sorted(split(sides=1 + (np.arange(2000) < 50), own_split=True).queries) == list(
        range(50)
    )


def test_rows_get_unit_length_and_the_mean_stays_zero():
    X = np.array([[1, 2], [4, 6], [-2, -2]], dtype=np.float32)
    rows = unit_rows(X, np.array([2, 0, 1]), X.mean(axis=0))
    assert_allclose(rows, [[-0.6, -0.8], [0, 0], [0.6, 0.8]], rtol=1e-6)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda r: Rows(r.queries, r.database, r.queries), "would learn from them"),
        (lambda r: Rows(r.queries, np.r_[r.database, r.queries], r.stream), "stands twice"),
        (lambda r: Rows(r.queries, r.database, r.stream[:0]), "no rows for the stream"),
        (lambda r: Rows(LABELS == 0, r.database, r.stream), "vector of row numbers"),
        (lambda r: Rows(r.queries - 2000, r.database, r.stream), "from 0 to 1999"),
    ],
)
def test_a_split_that_would_mislead_is_refused(change, message):
    class Faulty(Split):
        def rows(self, usual, labels, protocol, rng):
            return change(usual)

    with pytest.raises(InputError, match=message):
        split(split=Faulty())
