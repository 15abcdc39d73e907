"""The fast methods against plain loops, and what defines those that have no vectors."""

from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist, pdist
from sklearn.linear_model import Ridge
from sklearn.metrics import mutual_info_score

from splh_bench import SPLH, Anchored, evaluate
from splh_bench.baselines import open_ridge
from splh_bench.baselines.anchor_ridge import AnchorRidge
from splh_bench.baselines.classifier import Classifier
from splh_bench.baselines.hcoh import HCOH
from splh_bench.baselines.hmoh import HMOH
from splh_bench.baselines.lsh import LSH
from splh_bench.baselines.okh import OKH
from splh_bench.baselines.open_ridge import OpenRidge
from splh_bench.baselines.sketchhash import ReleasedSketchHash, SketchHash
from splh_bench.hashing.maths.codewords import separated_codewords
from splh_bench.metrics.mutual_information import mutual_information, neighbours_of
from tests.helpers import clusters, started
from tests.oracles.pairs import METHODS, oracle_codes, oracle_for

# AdaptHash and MIHash amplify rounding exponentially, in the oracle too. Hence a short stream, and
# a gentle sigmoid.
SMALL = {
    "MIHash": {"reservoir_size": 200, "A": 2.0},
    "BSODH": {"n_t": 100},
    "OKH": {"n_anchors": 40},
}


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize("bits", [8, 12, 32])
def test_float64_equals_the_oracle_and_float32_is_close(name, bits):
    X, y = clusters(400 if name in ("AdaptHash", "MIHash") else 1200, 24, 6, seed=bits)
    model = METHODS[name](bits, random_state=1, **SMALL.get(name, {})).fit(X, y)
    W = oracle_for(model, X, y)()
    assert_allclose(model._finished().W_, W, atol=1e-7)
    single = model.fit(X.astype(np.float32), y)
    assert single._finished().W_.dtype == np.float32
    assert np.mean(single.transform(X) == oracle_codes(model, W, X, X)) > 0.99


@pytest.mark.parametrize("method", [SPLH, SketchHash, HMOH, Classifier, AnchorRidge])
def test_float32_ranks_as_float64_does(method):
    X, y = clusters(1500, 24, 6, spread=2)
    codes = [method(16, random_state=0).fit(X.astype(t), y).transform(X) for t in ("f4", "f8")]
    single, double = (evaluate(c[:200], c, y[:200], y).map for c in codes)
    assert single == pytest.approx(double, abs=0.005)


@pytest.mark.parametrize("bits", [1, 3, 32, 48, 130])
@pytest.mark.parametrize("density", [0.05, 0.4])
def test_mihash_trigger_is_the_mutual_information_for_multi_hot_labels(bits, density):
    rng = np.random.default_rng(bits)
    y = rng.random((70, 9)) < density
    codes = (y - 0.2) @ rng.normal(size=(9, bits)) + 0.2 * rng.normal(size=(70, bits)) > 0
    distances = np.minimum((codes[:, None] != codes).sum(axis=2), bits - 1)
    nats = [mutual_info_score(row, near) for row, near in zip(distances, y @ y.T, strict=True)]
    found = mutual_information(codes, neighbours_of(y))
    assert found == pytest.approx(np.mean(nats) / np.log(2), abs=1e-12)


def test_mihash_trigger_ties_codes_that_both_separate_the_classes():
    rng = np.random.default_rng(0)
    y = rng.integers(4, size=300)
    neighbours, words = neighbours_of(np.eye(4, dtype=bool)[y]), np.eye(4).repeat(16, axis=1) > 0
    noisy = [words[y] ^ (rng.random((300, 64)) < 0.02) for _ in range(5)]
    assert len({mutual_information(codes, neighbours) for codes in noisy}) == 1


def okh_step(seed, similar, C):
    """The features of one pair, and W before and after it."""
    rng = np.random.default_rng(seed)
    X, W = rng.normal(size=(2, 10)), rng.normal(size=(11, 16))
    model = OKH(16, C=C, alpha=0.5, n_anchors=0)
    started(model, X, W_=W, anchors_=X[:0], scale_=1.0).partial_fit(X, [0, 0 if similar else 1])
    return np.c_[X, np.ones(2)], W, model._finished().W_


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("similar", [True, False])
def test_okh_is_passive_without_a_loss_and_aggressive_with_one(seed, similar):
    X, W, after = okh_step(seed, similar, C=1e9)
    scores = X @ W
    differ = (scores[0] > 0) != (scores[1] > 0)
    R = differ.sum() if similar else 8 - differ.sum()
    changed = np.flatnonzero((after != W).any(axis=0))
    assert len(changed) == max(R, 0)
    if R > 0:
        offending = np.flatnonzero(differ == similar)
        cost = np.abs(scores).min(axis=0)
        assert tuple(changed) == min(combinations(offending, R), key=lambda c: cost[[*c]].sum())
        # The step is just large enough for the flipped codes to win by a margin of √R.
        rows = np.abs(scores).argmin(axis=0)[changed]
        margin = -2 * np.sign(scores[rows, changed]) @ (X @ after)[rows, changed]
        assert margin == pytest.approx(np.sqrt(R))


def test_okh_never_steps_further_than_c():
    X, W, after = okh_step(0, similar=True, C=1e-3)
    lengths = np.linalg.norm(after - W, axis=0)
    assert lengths.any()
    assert all(np.isclose(n, 2e-3 * np.linalg.norm(X, axis=1)).any() for n in lengths[lengths > 0])


def test_lsh_distances_follow_angles():
    X, _ = clusters(20, 8, 4)
    codes = LSH(4096, random_state=0).fit(X).transform(X)
    assert_allclose(pdist(codes, "hamming"), np.arccos(1 - pdist(X, "cosine")) / np.pi, atol=0.03)


@pytest.mark.parametrize(("n_features", "has_linear"), [(12, False), (400, True)])
@pytest.mark.parametrize("temperature", [0, 0.5])
def test_open_ridge_is_the_batch_ridge_with_a_typical_vote_of_one(
    n_features, has_linear, temperature
):
    X, y = clusters(2600, n_features, 5, spread=4)
    Y = np.c_[np.eye(5)[y], y < 2]
    model = OpenRidge(
        16, warmup=500, n_anchors=60, ridge=0.1, temperature=temperature, random_state=0
    )
    model = model.fit(X, Y)._finished()
    Z = (X - X[:500].mean(axis=0)) @ model.directions_
    features = np.exp(-cdist(Z, model.anchors_, "sqeuclidean") / model.scale_)
    features = np.c_[features, X * model.linear_scale_]
    expected = Ridge(0.1).fit(features, Y).predict(features)[:, model.classes_]
    is_own = Y[:, model.classes_] > 0
    if temperature:
        expected -= expected.mean(axis=0)
    expected /= expected.mean(axis=0 if temperature else None, where=is_own)
    assert bool(model.linear_scale_) == has_linear
    assert_allclose(model._class_scores(X, Z), expected, atol=1e-8)


def test_open_ridges_choice_of_ridge_is_that_of_generalised_cross_validation():
    X, y = clusters(300, 40, 4, spread=3)
    X, Y = X - X.mean(axis=0), np.eye(4)[y] - 1 / 4
    found = {}
    for ridge in open_ridge._RIDGES:
        hat = X @ np.linalg.solve(X.T @ X + ridge * np.eye(40), X.T)
        errors = ((Y - hat @ Y) ** 2).sum()
        found[errors / (1 - hat.trace() / 300) ** 2] = ridge / 2 * errors / (Y**2).sum()
    chosen = open_ridge.cross_validated_ridge(X.T @ X, X.T @ Y, (Y**2).sum(), 300)
    assert chosen == pytest.approx(found[min(found)])
    assert chosen > 10 * open_ridge._RIDGES[0]


def test_open_ridge_tells_apart_classes_that_get_the_same_votes():
    X, y = clusters(1200, 24, 6, spread=0.7)
    seen, new = y < 2, y >= 2

    def on_new_classes(alpha):
        model = OpenRidge(16, n_anchors=100, alpha=alpha, random_state=0).fit(X[seen], y[seen])
        codes = model.transform(X[new])
        return evaluate(codes, codes, y[new], y[new]).map

    assert on_new_classes(0.5) > on_new_classes(0) + 0.1


def test_the_streamed_classifier_is_the_batch_ridge():
    X, y = clusters(2500, 12, 5, spread=2)
    X, y = X[np.argsort(y)] + 3, np.sort(y)
    model = Classifier(16, ridge=0.7, random_state=0).fit(X, y)
    expected = Ridge(0.7).fit(X, np.eye(5)[y]).predict(X)
    assert_allclose(model._finished()._class_scores(X), expected, atol=1e-9)
    assert_array_equal(model.transform(X), model._finished().codewords_[expected.argmax(1)] > 0)


def test_anchor_ridge_is_the_batch_kernel_ridge():
    X, y = clusters(2500, 12, 5, spread=2)
    model = AnchorRidge(16, n_anchors=50, width=0.7, ridge=0.1, random_state=0).fit(X, y)
    distances = cdist(X, X[:50], "sqeuclidean")
    features = np.exp(-distances / (0.7 * distances[:2000].mean()))
    expected = Ridge(0.1).fit(features, np.eye(5)[y][:, model.classes_]).predict(features)
    assert_allclose(model._finished()._class_scores(features), expected, atol=1e-8)


@pytest.mark.parametrize(
    ("n_classes", "bits", "distance"),
    [
        (10, 8, 4),
        (10, 16, 8),
        (10, 48, 24),
        (100, 8, 1),
        (100, 16, 5),
        (205, 32, 11),
        (205, 128, 64),
    ],
)
def test_codewords_lie_far_apart(n_classes, bits, distance):
    for seed in range(3):
        codewords = separated_codewords(n_classes, bits, np.random.default_rng(seed))
        assert round(bits * pdist(codewords, "hamming").min()) >= distance


def test_anchors_let_a_linear_method_separate_rings():
    rng = np.random.default_rng(0)
    y, angle = rng.integers(2, size=2000), rng.uniform(0, 2 * np.pi, 2000)
    X = (1 + 2 * y)[:, None] * np.c_[np.cos(angle), np.sin(angle)]
    methods = HCOH(8, random_state=0), Anchored(8, method=HCOH(), n_anchors=100, random_state=0)
    codes = [method.fit(X, y).transform(X) for method in methods]
    plain, anchored = (evaluate(c[:100], c, y[:100], y).map for c in codes)
    assert plain < 0.6 < 0.95 < anchored


def test_anchor_ridge_solves_a_kernel_that_is_singular_to_rounding():
    X, y = clusters(3000, 3, 2, seed=1, spread=0.1)
    model = AnchorRidge(8, n_anchors=600, ridge=1e-9).fit(X.astype(np.float32), y)
    codes = model.transform(X)
    assert evaluate(codes[:50], codes[50:], y[:50], y[50:]).map > 0.95


@pytest.mark.parametrize("method", [SketchHash, ReleasedSketchHash])
def test_sketchhash_does_not_take_its_signs_from_lapack(method):
    X, _ = clusters(50, 20, 4)
    forwards, backwards = (method(12, random_state=0).fit(rows) for rows in (X, X[::-1]))
    assert np.array_equal(forwards.transform(X), backwards.transform(X))
