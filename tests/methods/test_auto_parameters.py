"""Parameters that follow the data, and the datasets on which they must not."""

from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.preprocessing import normalize

from splh_bench import check_method, evaluate, load_model, save_model
from splh_bench.baselines.bsodh import BSODH
from splh_bench.baselines.foh import FOH
from splh_bench.baselines.hmoh import HMOH
from splh_bench.baselines.lsh import LSH
from splh_bench.baselines.sdoh import SDOH
from splh_bench.errors import InputError
from tests.helpers import built_in_method, clusters

AUTHORS_WEIGHTS = {BSODH: {"eta_d": 0.2}, FOH: {"eta_s": 1.6, "eta_d": 0.2}}


def score(model, X, y):
    """The mAP of 200 rows that were held out of the stream."""
    codes = model.set_params(random_state=0).fit(X[200:], y[200:]).transform(X)
    return evaluate(codes[:200], codes[200:], y[:200], y[200:]).map


@pytest.mark.parametrize(
    ("dataset", "bsodh", "unit"),
    [
        ("mnist", (1.2, 0.2, 2000), 0.0),
        ("digits", (1.2, 0.2, 250), 0.0),
        ("cifar10", (1.2, 0.2, 2000), 1.0),
        ("cifar10_vgg16", (1.2, 0.2, 2000), 16.0),
        ("cifar10_resnet18", (1.2, 0.2, 2000), 1.0),
        ("places205", (1.0, 0.0, 10000), 1.0),
        ("cifar100_resnet18", (1.0, 0.0, 10000), 1.0),
    ],
)
def test_the_papers_datasets_and_their_stand_ins_keep_the_authors_values(dataset, bsodh, unit):
    def parameters(method):
        return built_in_method(method, dataset).parameters

    assert tuple(parameters("bsodh")[key] for key in ("eta_s", "eta_d", "longest_chunk")) == bsodh
    assert (parameters("sdoh")["unit"], parameters("okh")["n_anchors"]) == (unit, 300)


@pytest.mark.parametrize("method", [BSODH, FOH])
def test_on_ten_equal_classes_auto_gives_the_authors_weights(method):
    X, y = clusters(1000, 24, 10)
    in_turn = np.argsort(y, kind="stable").reshape(10, -1).T.ravel()
    auto, authors = (
        method(n_t=200, random_state=0, **weights).fit(X[in_turn], y[in_turn])
        for weights in ({}, AUTHORS_WEIGHTS[method])
    )
    assert_allclose(auto.W_, authors.W_, atol=1e-9)


@pytest.mark.parametrize("method", [BSODH, FOH])
def test_auto_weights_keep_a_hundred_classes_apart(method):
    X, y = clusters(4200, 48, 100, spread=0.6)
    assert score(method(n_t=500, **AUTHORS_WEIGHTS[method]), X, y) < 0.25
    assert score(method(n_t=500), X, y) > 0.4


@pytest.mark.parametrize(
    ("method", "n_samples", "chunk"),
    [
        (BSODH, 301, 151),
        (BSODH, 4000, 2000),
        (BSODH, 6500, 2000),
        (FOH, 301, 101),
        (FOH, 8500, 2000),
    ],
)
def test_auto_chunks_follow_the_stream_and_not_the_calls(method, n_samples, chunk):
    X, y = clusters(n_samples, 8, 5)
    auto = method(8, random_state=0)
    for rows in np.array_split(np.arange(n_samples), 7):
        codes = auto.partial_fit(X[rows], y[rows]).transform(X)
    assert_array_equal(codes, method(8, n_t=chunk, random_state=0).fit(X, y).transform(X))


@pytest.mark.parametrize("method", ["bsodh", "foh"])
def test_on_a_users_file_checkpoints_change_no_score(cli, own_file, method):
    runs = cli(f"-m dataset={own_file} method={method} dataset.checkpoint_every=3,40 jobs=1").runs
    assert len(runs) == 2
    assert runs[0]["map"] == runs[1]["map"]


@pytest.mark.parametrize("model", [SDOH(), HMOH(), HMOH(n_anchors=0)], ids=repr)
@pytest.mark.parametrize(("offset", "scale"), [(1000, 1), (-1, 1e-3), (1e7, 1e4)])
def test_methods_on_raw_features_bear_an_offset_and_a_scale(model, offset, scale):
    X, y = clusters(600, 16, 5)
    X -= X.mean(axis=0)
    moved = (X * scale + offset).astype(np.float32)
    assert score(model, moved, y) == pytest.approx(score(model, X, y), abs=0.05)


@pytest.mark.parametrize("model", [BSODH(), FOH(), SDOH(n_t=100), HMOH(n_anchors=20)], ids=repr)
def test_a_saved_model_goes_on_with_what_it_worked_out(model):
    X, y = clusters(7000 if isinstance(model, BSODH | FOH | HMOH) else 300, 8, 5)
    X += 100
    save_model(model.fit(X[:-50], y[:-50]), "model.npz")
    loaded = load_model("model.npz").partial_fit(X[-50:], y[-50:])
    assert_array_equal(loaded.transform(X), model.partial_fit(X[-50:], y[-50:]).transform(X))


@pytest.mark.slow
@pytest.mark.parametrize("model", [BSODH(), FOH(), SDOH(n_t=100, tol=0.02)], ids=repr)
def test_auto_keeps_the_contract(model):
    check_method(model)


@pytest.mark.parametrize("value", [-1, "Auto", None])
def test_only_a_number_or_auto_is_taken(value):
    with pytest.raises(InputError, match="BSODH: eta_d must be a number, 0 or more, or auto, not"):
        BSODH(eta_d=value).fit(*clusters(20, 4, 2))


SUPERVISED = ["okh", "adapthash", "osh", "mihash", "hcoh", "bsodh", "splh", "hmoh", "sdoh", "ohweu",
              "oselh", "foh", "sdoh_hc", "classifier", "anchor_ridge", "open_ridge"]  # fmt: skip
FROM_CONSECUTIVE_PAIRS = ("okh", "adapthash")


@cache
def task_with(n_classes):
    """Classes differ in a third of the features, and tags hold for half of all pairs."""
    rng = np.random.default_rng(0)
    if n_classes == "tags":
        y = rng.random((6200, 10)) < 0.27
        y[~y.any(axis=1), 0] = True
        signal = y @ rng.normal(size=(10, 32))
    else:
        y = rng.permutation(6200) % n_classes
        signal = rng.normal(size=(n_classes, 32))[y]
    X = np.c_[signal, np.zeros((6200, 64))] + rng.normal(size=(6200, 96))
    return normalize(X - X.mean(axis=0)).astype(np.float32), y


@pytest.mark.slow
@pytest.mark.parametrize("n_classes", [10, 100, 200, "tags"])
@pytest.mark.parametrize("name", SUPERVISED)
def test_defaults_for_other_data_beat_random_projections(name, n_classes):
    X, y = task_with(n_classes)
    model = built_in_method(name, "mirflickr_tags").build(32, 0)
    if reason := model._why_not(X.shape[1], y):
        pytest.skip(reason)
    found, random = score(model, X, y), score(LSH(), X, y)
    if name in FROM_CONSECUTIVE_PAIRS and n_classes != 10:
        assert found > 0.85 * random
    else:
        assert found > 1.02 * random


@pytest.mark.slow
@pytest.mark.parametrize("name", FROM_CONSECUTIVE_PAIRS)
def test_methods_of_consecutive_pairs_only_lack_similar_pairs(name):
    X, y = task_with(100)
    pairs = (200 + np.argsort(y[200:], kind="stable")).reshape(-1, 2)
    pairs[::2, 1] = np.random.default_rng(0).permutation(pairs[::2, 1])
    order = np.r_[:200, np.random.default_rng(0).permutation(pairs).ravel()]
    model = built_in_method(name, "mirflickr_tags").build(32, 0)
    assert score(model, X[order], y[order]) > 1.2 * score(LSH(), X, y)
