"""The example in PyTorch, whose state is no NumPy arrays."""

import zipfile
from pathlib import Path

import numpy as np
import pytest

import splh_bench
from tests.helpers import ROOT, clusters, read_csv

pytestmark = pytest.mark.images

FOLDER = ROOT / "examples" / "small_network"


@pytest.fixture
def network_class(monkeypatch):
    monkeypatch.syspath_prepend(FOLDER)
    from small_network import SmallNetwork

    return SmallNetwork


def test_it_passes_the_contract(network_class):
    splh_bench.check_method(network_class())


def test_it_resumes_with_its_dropout_and_adams_moments(network_class):
    X, y = clusters(640, 16, 5)
    splh_bench.save_model(network_class(16, random_state=0).fit(X[:330], y[:330]), "model.npz")
    assert all(name.endswith(".npy") for name in zipfile.ZipFile("model.npz").namelist())
    resumed = splh_bench.load_model("model.npz").partial_fit(X[330:], y[330:])
    unbroken = network_class(16, random_state=0).fit(X, y)
    assert np.array_equal(resumed._finished()._project(X), unbroken._finished()._project(X))


def test_it_stands_in_a_table_and_its_run_saves_its_model(cli):
    words = "dataset=digits method=small_network,lsh bits=16 seed=0 jobs=1 save=model"
    cli([f"--config-dir={FOLDER}"], "experiment=table6", words)
    network, lsh = read_csv("outputs/tables/table6_digits.csv")
    assert float(network["map_16"]) > float(lsh["map_16"]) + 0.2
    assert list(Path("outputs/saved").glob("*/small_network*/model.npz"))


@pytest.mark.parametrize("has_optimiser", [False, True])
def test_a_bare_parameter_goes_on_learning_after_loading(has_optimiser, monkeypatch):
    import torch

    class Bare(splh_bench.OnlineHasher):
        state_dicts = ("optimiser_",) * has_optimiser

        def _start(self):
            super()._start()
            self.device_, self.kind_ = torch.device("cpu"), torch.float64
            self.weights_ = torch.nn.Parameter(torch.tensor(self.W_, dtype=self.kind_))
            self.all_ = [self.weights_]
            if has_optimiser:
                self.optimiser_ = torch.optim.Adam(self.all_, 0.05)

        def _chunk_size(self):
            return 50

        def _update(self, X, y):
            targets = torch.eye(self.n_bits, device=self.device_)[y]
            self.weights_.grad = None
            ((torch.tensor(X) @ self.weights_ - targets) ** 2).mean().backward()
            if has_optimiser:
                self.optimiser_.step()
            else:
                self.all_[0].data -= 9 * self.all_[0].grad

        def _project(self, X):
            return X @ self.weights_.detach().numpy()

    monkeypatch.setitem(globals(), "Bare", Bare)
    X, y = clusters(400, 16, 5)
    splh_bench.save_model(Bare(8, random_state=0).fit(X[:200], y[:200]), "model.npz")
    resumed = splh_bench.load_model("model.npz").partial_fit(X[200:], y[200:])
    assert isinstance(resumed.weights_, torch.nn.Parameter)
    assert torch.equal(resumed.weights_, Bare(8, random_state=0).fit(X, y).weights_)
