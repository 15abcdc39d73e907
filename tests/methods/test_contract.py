"""One suite for every method config, and proof that its checks can fail."""

from dataclasses import dataclass, field

import numpy as np
import pytest

from splh_bench import SPLH, OnlineHasher, check_method, evaluate
from splh_bench.baselines.hcoh import HCOH
from splh_bench.errors import DivergenceError, InputError
from tests.helpers import built_in_method, clusters, composer

CROSS_MODAL = ["codeword_ridge", "dlfh", "doch", "docmh", "lemon", "ocmfh", "rohlse"]
METHODS = sorted(
    {*composer().files.names("method")} - {"imported", "float_search", "pq", *CROSS_MODAL}
)
# The contract needs a few chunks, which take long at full size.
SMALL = {
    "sdoh": {"n_t": 100, "tol": 0.02},
    "sdoh_hc": {"n_t": 250, "n_anchors": 50},
    "sdh": {"n_anchors": 50},
    "open_ridge": {"warmup": 200, "n_anchors": 100},
}


def build(name, anchors=None, **parameters):
    return built_in_method(name, anchors=anchors, **parameters).build(16, 0)


@pytest.mark.parametrize("name", METHODS)
def test_every_method_keeps_the_contract(name):
    anchors = 100 if name == "anchor_ridge" else None
    check_method(build(name, anchors, **SMALL.get(name, {})))


@pytest.mark.parametrize("name", ["splh", "hcoh", "sketchhash_released", "okh", "hmoh"])
def test_the_anchor_switch_keeps_the_contract(name):
    check_method(build(name, anchors=0 if name in ("okh", "hmoh") else 60))


@pytest.mark.parametrize("dataset", ["cifar10_vgg16", "places205", "digits"])
def test_every_method_builds_with_each_datasets_values(dataset):
    for name in [*METHODS, *CROSS_MODAL]:
        spec = built_in_method(name, dataset)
        assert spec.build(8, 0).get_params().items() >= spec.parameters.items()


def test_a_stand_in_takes_the_values_of_its_dataset():
    places = built_in_method("splh", "cifar100_resnet18")
    assert (places.parameters["r"], places.parameters["n_t"]) == (50, 1000)


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        *((name, {"eta": 1e30}) for name in ("splh", "splh_literal", "hcoh", "osh", "hmoh")),
        ("mihash", {"eta": 1e30}),
        ("osh_released", {"eta": 1e30}),
        ("adapthash", {"lam": 1e30}),
    ],
)
def test_diverging_weights_never_become_codes(name, parameters):
    X, y = clusters(600, 16, 4)
    model = build(name, **parameters)
    with pytest.raises(DivergenceError, match="lower its step size"):
        model.fit(X.astype(np.float32), y).transform(X)
    with pytest.raises(DivergenceError):
        model.transform(X)


@pytest.mark.parametrize("value", [1e30, np.nan])
def test_divergence_is_found_whatever_the_weights_are_called(value):
    class Mine(OnlineHasher):
        def _update(self, X, y):
            self.projection_ = np.full((X.shape[1], self.n_bits), value)

        def _project(self, X):
            return X @ self.projection_

    X, y = clusters(50, 4, 2)
    with pytest.raises(DivergenceError):
        Mine().fit(X, y).transform(X)


@pytest.mark.parametrize("name", METHODS)
def test_multi_hot_labels_are_learned_or_refused(name):
    X, y = clusters(1200, 64, 6)
    labels = np.c_[np.eye(6)[y], y < 2]
    model = build(name)
    if model.learns_multi_hot or model._extends() or not model.supervised:
        codes = model.fit(X, labels).transform(X)
        least = 0.2 if name == "osh_released" else 0.25  # chance is 0.22, and that one stays there
        assert evaluate(codes[:100], codes, labels[:100], labels).map > least
    else:
        with pytest.raises(InputError, match="cannot learn from multi-hot labels"):
            model.fit(X, labels)


@pytest.mark.parametrize(
    ("method", "message"),
    [
        (SPLH(0), "n_bits must be a whole number from 1 to 4096, not 0"),
        (SPLH(r=0), "r must be a whole number, 1 or more, not 0"),
        (SPLH(sigma=float("nan")), "sigma must be a number above 0"),
        (HCOH(eta="fast"), "eta must be a number above 0, not 'fast'"),
    ],
)
def test_bad_parameters_are_named(method, message):
    with pytest.raises(InputError, match=message):
        method.fit(*clusters(20, 4, 2))


@dataclass(eq=False)
class Faulty(OnlineHasher):
    fault: str = field(default="", kw_only=True)

    def _start(self):
        super()._start()
        self.kept_ = []

    def _update(self, X, y):
        if self.fault == "unseeded":
            self.W_ += np.random.default_rng().normal(size=self.W_.shape)
        if self.fault == "writes":
            X *= 2
        if self.fault == "aliases":
            self.kept_ = [X]
        if self.fault == "hoards":
            self.kept_.append(X.copy())
        if self.fault == "constant":
            self.W_ *= 0


@pytest.mark.parametrize(
    ("fault", "check"),
    [
        ("unseeded", "same_seed_gives_same_codes"),
        ("writes", "an input was changed"),
        ("aliases", "keeps a view"),
        ("hoards", "memory_does_not_grow"),
        ("constant", "every sample has the same code"),
    ],
)
def test_the_suite_finds_faults(fault, check):
    with pytest.raises(AssertionError, match=check):
        check_method(Faulty(fault=fault))


def test_a_projection_with_too_few_columns_is_not_spread_over_all_bits():
    class OneColumn(HCOH):
        def _project(self, X):
            return X @ self.W_[:, :1]

    with pytest.raises(InputError, match=r"_project must return .* \(9, 32\), not \(9, 1\)"):
        OneColumn().fit(*clusters(9, 4, 2)).transform(np.ones((9, 4)))
    with pytest.raises(AssertionError, match="_project must return"):
        check_method(OneColumn())
