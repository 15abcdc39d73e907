"""Encoding many hash functions in one pass gives what encoding each alone does."""

import numpy as np
import pytest

from splh_bench import Anchored, LinearForm
from splh_bench.baselines.classifier import Classifier
from splh_bench.baselines.hcoh import HCOH
from splh_bench.baselines.okh import OKH
from splh_bench.errors import DivergenceError
from splh_bench.metrics.codes import unpack
from splh_bench.protocol.centring import Features
from splh_bench.runs import encoding
from tests.helpers import clusters

X, Y = clusters(700, 20, 5)
FEATURES = Features(X, [slice(0, 20)])
ROWS = np.random.default_rng(0).permutation(700)[:600]


def order(encoder, function, n_bits):
    return encoder.order(function, n_bits, (FEATURES, 0, ROWS), np.zeros(2))


@pytest.mark.parametrize("threads", [1, 2])
def test_each_checkpoint_keeps_its_own_hash_function(threads, monkeypatch):
    monkeypatch.setattr(encoding, "_BLOCK_VALUES", 1)
    encoder, ordered = encoding.Encoder(threads), []
    for bits in (8, 33):
        anchored = Anchored(bits, method=HCOH(), n_anchors=30)
        for model in (HCOH(bits), OKH(bits, n_anchors=30), Classifier(bits), anchored):
            for part in np.array_split(np.arange(700), 3):
                model.partial_fit(X[part], Y[part])
                codes = order(encoder, model._hash_function(0), bits)
                ordered.append((codes, model.transform(X[ROWS])))
    for codes, expected in ordered:
        assert np.array_equal(unpack(codes(), expected.shape[1]), expected)
    assert encoder.n_flushes == 1


def test_equal_feature_maps_are_computed_once():
    calls, encoder = [], encoding.Encoder()

    def shifted(block, origin):
        calls.append(len(block))
        return block - origin

    forms = [LinearForm(X[:20, :4], None, shifted, (X[i].copy(),)) for i in (0, 0, 0, 1)]
    ordered = [order(encoder, form, 4) for form in forms]
    assert np.array_equal(unpack(ordered[3](), 4), (X[ROWS] - X[1]) @ X[:20, :4] > 0)
    assert sum(calls) == 2 * len(ROWS)


def test_one_diverged_function_fails_alone():
    encoder = encoding.Encoder()
    good, bad = (order(encoder, LinearForm(np.full((20, 4), w)), 4) for w in (1.0, np.nan))
    assert np.array_equal(unpack(good(), 4)[:, 0], X[ROWS].sum(axis=1) > 0)
    with pytest.raises(DivergenceError):
        bad()


def test_forms_that_fill_the_memory_are_encoded_early_and_give_the_same_scores(cli, monkeypatch):
    words = "dataset=digits method=hcoh bits=8 jobs=1"
    flush, flushes = encoding.Encoder.flush, []
    monkeypatch.setattr(encoding.Encoder, "flush", lambda encoder: flushes.append(flush(encoder)))
    together = [run["map"] for run in cli(words).runs]
    assert len(flushes) == 1
    cli("runs --delete method=hcoh")
    monkeypatch.setattr(encoding, "_MOST_BYTES", 64 * 8)  # less than the model's one matrix
    assert [run["map"] for run in cli(words).runs] == together
    assert len(flushes) == 1 + 6
