"""The search of readings tries what it says, and its winner is the method of the tables."""

import importlib

import numpy as np
import pytest
from numpy.testing import assert_allclose

from splh_bench.baselines.okh import OKH
from splh_bench.hashing.splh_fitted import FittedSPLH
from tests.helpers import ROOT, clusters, read_csv


@pytest.fixture
def search(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts" / "readings")
    return importlib.import_module("search")


def test_the_published_winner_is_splh_fitted(search):
    rows = read_csv(ROOT / "results" / "readings" / "splh.csv")
    winner = next(row for row in rows if row["round"] == rows[-1]["round"])
    defaults = search.OpenSPLH().get_params()
    reading = {key: type(defaults[key])(value) for key, value in winner.items() if key in defaults}
    X, y = clusters(500, 12, 4)
    searched = search.OpenSPLH(8, random_state=0, **reading).fit(X, y)

    class WithTheSameDraws(FittedSPLH):
        def _start(self):
            super()._start()
            self.rng_.standard_normal((self.n_t, self.n_bits))  # the B that other readings carry

    assert_allclose(searched.W_, WithTheSameDraws(8, random_state=0).fit(X, y).W_, atol=1e-6)


def test_the_plain_reading_of_okh_is_the_baseline(search):
    X, y = clusters(60, 12, 4)  # later, scores that hover at 0 make rounding count
    searched = search.OpenOKH(8, random_state=0).fit(np.c_[X, np.ones(60)].astype("f4"), y)
    theirs = OKH(8, random_state=0, n_anchors=0).fit(X, y)
    assert_allclose(searched._finished().W_, theirs._finished().W_, atol=1e-6)


def test_a_round_keeps_the_nearest_and_not_the_highest(search, monkeypatch, tmp_path):
    monkeypatch.setattr(search, "validation_map", lambda model, _: model.eta)
    rounds = [
        search.Round([search.Cell("mnist", 32)], keep=1, switches={"eta": [0.1, 0.77, 0.99]}),
        search.Round([search.Cell("mnist", 32)], keep=1, eta_times=(0.5, 1.0)),
    ]
    with search.joblib.parallel_config("threading"):
        rows = search.search("splh", search.Family(search.OpenSPLH, rounds), tmp_path)
    assert [row["eta"] for row in rows] == [0.77, 0.99, 0.1, 0.77, 0.385]
    assert rows[0]["mean_gap"] == 0.004  # the paper has 0.774
