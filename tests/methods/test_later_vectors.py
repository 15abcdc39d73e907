"""The methods after SPLH, and their oracles, against the output of their authors' code."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from splh_bench import evaluate
from splh_bench.baselines.bsodh import BSODH
from splh_bench.baselines.foh import FOH
from splh_bench.baselines.hcoh import HCOH
from splh_bench.baselines.itq import ITQ
from splh_bench.baselines.ohweu import OHWEU
from splh_bench.baselines.oselh import OSelH, select_bits
from splh_bench.baselines.osh import OSH
from splh_bench.baselines.sdh import SDH
from splh_bench.baselines.sdoh import SDOH
from splh_bench.baselines.sdoh_hc import SDOHHC
from splh_bench.errors import InputError
from splh_bench.hashing.maths import rotation
from tests.helpers import clusters, started, vector
from tests.methods.test_vectors import assert_close
from tests.oracles import baselines as earlier
from tests.oracles import later as oracle


def labels_of(v):
    return v["L"] if "L" in v else np.eye(5, dtype=int)[v["y"]]


def appearance(L):
    return list(dict.fromkeys(np.nonzero(L)[1].tolist()))


def begun(model, X, L, **state):
    model = started(model, X, **state)
    model._waiting_y = L[:0] > 0
    return model


def settings(v, *names):
    return {name: v[name] for name in names if name in v}


@pytest.mark.parametrize("name", ["sdoh", "sdoh_scaled", "sdoh_multihot"])
@pytest.mark.parametrize("block", [64, 7])
def test_sdoh(name, block, monkeypatch):
    monkeypatch.setattr("splh_bench.baselines.sdoh._BLOCK", block)
    v = vector(name)
    X, L, chunk = v["X"], labels_of(v), v["chunk"]
    given = settings(v, "eta", "sigma", "tol", "scale_similar", "scale_dissimilar")
    model = begun(SDOH(16, n_t=chunk, unit=1, **given), X, L, W_=v["W0"])
    for i, W in enumerate(v["W"]):
        model.partial_fit(X[i * chunk :][:chunk], L[i * chunk :][:chunk])
        assert model.n_steps_ == v["steps"][: i + 1].sum()
        assert_close(model.W_, W)
    if name == "sdoh":
        assert_close(oracle.sdoh(v["W0"], X, v["y"], chunk, v["eta"], v["sigma"], v["tol"]), W)


@pytest.mark.parametrize("name", ["foh", "foh_multihot"])
def test_foh(name):
    v = vector(name)
    X, L, chunk = v["X"], labels_of(v), v["chunk"]
    given = settings(v, "lam", "sigma", "eta_s", "eta_d", "theta", "mu", "tau")
    state = {"W_": v["W0"], "W_last_": v["W0"], "P_": v["P0"].T[appearance(L)]}
    model = begun(FOH(16, n_t=chunk, **given), X, L, **state).partial_fit(X[:chunk], L[:chunk])
    for i, (W, P) in enumerate(zip(v["W"], v["P"], strict=True), start=1):
        model.partial_fit(X[i * chunk :][:chunk], L[i * chunk :][:chunk])
        assert_close(model.W_last_, W)
        assert_close(model.P_, P.T[model.classes_], 1e-6)
    assert_close(model.W_, v["W_sum"])
    assert_array_equal(model.group_sizes_ @ model.group_codes_, v["B_all"].sum(axis=0))
    if name == "foh":
        assert_close(oracle.foh(v["W0"], v["P0"].T, X, v["y"], chunk, **given), v["W_sum"])


def test_itq():
    v, rng = vector("itq"), np.random.default_rng(0)
    X, U = v["X"], v["components"]
    ours = rotation.principal_directions(X, 8, rng)[0]
    assert_close(ours @ ours.T, U @ U.T)
    for find in (rotation.itq_rotation, oracle.itq):
        assert_close(find((X - X.mean(axis=0)) @ U, v["R0"]), v["R"])
    model = ITQ(8, random_state=0).fit(X + 5)._finished()
    assert_close(model.W_ @ model.W_.T, U @ U.T)
    assert_close(model._project(X + 5).mean(axis=0), 0)


def test_the_directions_of_wide_data_are_close_to_the_exact_ones(monkeypatch):
    X, rng = clusters(300, 80, 9, spread=0.5)[0], np.random.default_rng(0)
    exact, shares = rotation.principal_directions(X, 8, rng)
    monkeypatch.setattr(rotation, "_EXACT_UP_TO", 0)
    quick, quick_shares = rotation.principal_directions(X, 8, rng)
    assert_close(quick @ quick.T, exact @ exact.T, 1e-4)
    assert_close(quick_shares, shares, 1e-6)


def test_ohweu():
    v = vector("ohweu")
    X, L, U, G = v["X"], v["L"], v["components"], v["label_projection"]
    assert_close(rotation.itq_rotation(X[: v["warmup"]] @ U, v["R0"]), v["R"])
    fitted = OHWEU(8, warmup=v["warmup"], random_state=0).fit(X, L)._finished().itq_
    assert_close(fitted @ fitted.T, U @ U.T)
    state = {"W_codes_": v["P0"], "W_queries_": v["Q0"], "itq_": U @ v["R"]}
    for seen, P, Q in zip(v["seen"], v["P"], v["Q"], strict=True):
        model = begun(OHWEU(8, C=v["C"]), X, L, **state, label_projection_=G[appearance(L)])
        done = model.partial_fit(X[:seen], L[:seen])._finished()
        plain = oracle.ohweu(v["P0"], v["Q0"], X[:seen], L[:seen], G, U @ v["R"], v["C"])
        for found in ((done.W_codes_, done.W_queries_), plain):
            assert_close(np.vstack(found), np.vstack([P, Q]))
    assert_array_equal(model.transform_queries(X), X @ Q > 0)
    assert_array_equal(model.transform(X), np.sign(X @ U @ v["R"]) @ P > 0)


@pytest.mark.parametrize("name", ["oselh", "oselh_multihot"])
def test_oselh(name):
    v = vector(name)
    X, L, words = v["X"], v["L"], oracle.sgn(v["codebook"] - 0.1)
    for i, seen in enumerate(v["seen"]):
        model = begun(OSelH(8, C=v["C"]), X, L, W_all_=v["W0"], codewords_=words)
        done = model.partial_fit(X[:seen], L[:seen])._finished()
        plain = oracle.oselh(v["W0"], X[:seen], L[:seen], words[np.argsort(appearance(L))], v["C"])
        assert_close(done.W_all_, v["W"][i])
        assert_close(plain[0], v["W"][i])
        if "count" in v:
            assert_array_equal(done.counts_, v["count"][i])
            assert select_bits(done.W_all_, done.counts_, 8, v["alpha"]) == [*v["selected"][i]]
            assert_close(done.W_, v["W"][i][:, v["selected"][i]])


def test_sdh():
    v = vector("sdh")
    given, L = settings(v, "sigma", "lam", "delta", "nu"), labels_of(v).astype(float)
    model = started(SDH(16, **given), v["X"], anchors_=v["anchors"])
    found = model._alternate(model._features(v["X"]), L, v["B0"].astype(float))
    for ours, name in zip(found, "WGB", strict=True):
        assert_close(ours, v[name])
    assert_close(oracle.sdh(v["X"], L, v["anchors"], v["B0"].astype(float), **given), v["W"])


@pytest.mark.parametrize("name", ["sdoh_hc_8bit", "sdoh_hc_16bit"])
def test_sdoh_hc(name):
    v = vector(name)
    X, L, chunk = v["X"], v["L"], v["chunk"]
    given = settings(v, "memory", "alpha", "beta", "gamma", "delta", "theta", "epsilon", "eta")
    starts, kept = iter(np.split(v["B0"].astype(float), 4)), iter(v["keep"])

    class Scripted(SDOHHC):
        def _random_codes(self, n):
            return next(starts)

        def _rows_to_keep(self):
            return next(kept)

        def _noise(self, n):
            return v["noise"]

    model = Scripted(v["B"].shape[1], n_t=chunk, kept=5, **given)
    begun(model, X, L, anchors_=v["anchors"], H_=v["codebook"].astype(float))
    model.classes_, model.n_samples_seen_ = [0, 1, 2, 3, 4], 0
    for i, (W, Y) in enumerate(zip(v["W"], v["Y"], strict=True)):
        model.n_samples_seen_ += chunk
        model._finished_copy = []
        model._learn(X[i * chunk :][:chunk], L[i * chunk :][:chunk] > 0)
        assert_array_equal(model.Y_, Y)
        assert_close(model._finished().W_, W)
    assert_array_equal(model.stored_codes(), v["B"] > 0)
    assert_close(model.sum_, v["V"].sum(axis=0), 1e-5)
    assert_close(model._finished()._project(X[:chunk]), v["features"] @ W)


def tagged(n=600):
    rng = np.random.default_rng(0)
    L = np.eye(5, dtype=int)[rng.integers(5, size=n)] | (rng.random((n, 5)) < 0.15)
    L[:5] = np.eye(5)  # so that classes are numbered as their columns are
    X = L @ rng.normal(size=(5, 20)) + rng.normal(size=(n, 20))
    return X / np.linalg.norm(X, axis=1, keepdims=True), L


def test_the_extensions_to_multi_hot_labels_equal_plain_loops():
    X, L = tagged()
    W = HCOH(8, random_state=0)._untrained(X, L).W_
    done = HCOH(8, random_state=0).fit(X, L)._finished()
    targets = L @ done.codewords_[:5] / L.sum(axis=1, keepdims=True)
    assert_allclose(done.W_, earlier.hcoh(W, X, targets, 0.2, 1), atol=1e-9)
    done = OSH(8, random_state=0).fit(X, L)._finished()
    assert_allclose(done.W_, earlier.osh_hinge(W, X, np.sign(L @ done.codewords_), 0.1), atol=1e-9)
    for chunk in (5, 100):  # the first is of single labels alone
        done = BSODH(8, n_t=chunk, eta_d=0.2, random_state=0).fit(X[: 6 * chunk], L[: 6 * chunk])
        plain = oracle.bsodh_on_label_sets(W, X[: 6 * chunk], L[: 6 * chunk], chunk)
        assert_allclose(done.W_, plain, atol=1e-9)


def test_a_subclass_with_its_own_update_is_not_bypassed():
    class Mine(HCOH):
        def _update(self, X, y):
            super()._update(X, y)

    with pytest.raises(InputError, match="needs one class"):
        Mine().fit(*tagged())


@pytest.mark.parametrize(
    "model",
    [FOH(n_t=100), SDOHHC(n_t=200, n_anchors=80), OHWEU(16)],
    ids=lambda m: type(m).__name__,
)
def test_mended_methods_learn_and_differ(model):
    X, y = clusters(800, 24, 5)
    codes = [
        model.set_params(mended=m, random_state=0).fit(X, y).transform(X) for m in (False, True)
    ]
    assert all(evaluate(c[:100], c, y[:100], y).map > 0.7 for c in codes)
    assert isinstance(model, FOH) or not np.array_equal(*codes)
