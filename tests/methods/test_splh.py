"""SPLH against the paper's objective, written out here term by term."""

import copy
from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import approx_fprime

from splh_bench import SPLH, evaluate
from splh_bench.hashing import splh
from splh_bench.hashing.reports import Reports
from tests.helpers import clusters

SIGMA = 0.1
BALANCED = {"rounds": 1, "gradient": "sum", "length_power": 0, "pairs": "balanced",
            "linkage_start": "labels"}  # fmt: skip


def linkage_objective(L, F, B, C, U, V):
    """Eq. 6."""
    terms = L @ C - B @ U, L @ C - V, B @ U - V, F - B
    return sum((term**2).sum() for term in terms) + SIGMA * ((C**2).sum() + (U**2).sum())


def pair_objective(F, y, similar_weight, dissimilar_weight):
    """Eq. 7, in expectation over one partner of each kind for each sample."""
    k, total = F.shape[1], 0.0
    for f, label in zip(F, y, strict=True):
        total += similar_weight * np.mean((F[y == label] @ f - k) ** 2)
        total += dissimilar_weight * np.mean((F[y != label] @ f + k) ** 2)
    return total * 32 / k


def problem(seed):
    rng = np.random.default_rng(seed)
    n, c, k, r = rng.integers([10, 2, 3, 2], [40, 8, 20, 30])
    L, F = 2 * np.eye(c)[rng.integers(c, size=n)] - 1, np.tanh(rng.normal(size=(n, k)))
    B, scale = rng.choice([-1.0, 1.0], (n, k)), 10 ** rng.uniform(-1.5, 0)
    return L, F, B, *(scale * rng.normal(size=(rows, r)) for rows in (c, k, n))


@pytest.mark.parametrize("seed", range(20))
def test_no_step_raises_the_objective(seed):
    L, F, B, C, U, V = problem(seed)
    values = [linkage_objective(L, F, B, C, U, V)]
    for _ in range(3):
        B = splh.update_codes(B, L @ C, U, V, F)
        values.append(linkage_objective(L, F, B, C, U, V))
        C = splh.update_map(L, B @ U, V, SIGMA)
        values.append(linkage_objective(L, F, B, C, U, V))
        U = splh.update_map(B, L @ C, V, SIGMA)
        values.append(linkage_objective(L, F, B, C, U, V))
        V = splh.update_linkage(L @ C, B @ U)
        values.append(linkage_objective(L, F, B, C, U, V))
    assert (np.diff(values) <= 1e-9).all()
    assert values[-1] < values[0]


@pytest.mark.parametrize("seed", range(5))
def test_the_code_step_takes_the_better_value_of_each_bit_in_turn(seed):
    L, F, B, C, U, V = problem(seed)
    expected = B.copy()
    for row, bit in np.ndindex(B.shape):
        before = linkage_objective(L, F, expected, C, U, V)
        expected[row, bit] *= -1
        if linkage_objective(L, F, expected, C, U, V) > before:
            expected[row, bit] *= -1
    assert_array_equal(splh.update_codes(B, L @ C, U, V, F), expected)


@pytest.mark.parametrize(("bits", "weights"), [(4, (1, 1)), (12, (0.5, 2))])
def test_the_step_on_w_matches_finite_differences(bits, weights):
    X, y = clusters(60, 6, 3)
    model = SPLH(bits, n_t=30, r=5, random_state=0, **BALANCED)
    model.set_params(similar_weight=weights[0], dissimilar_weight=weights[1])
    before = copy.deepcopy(model.fit(X[:30], y[:30]))
    X, y = X[30:], y[30:]
    L = 2.0 * (y[:, None] == model.classes_) - 1
    LC, U = L @ before.C_, before.U_
    B = splh.update_codes(np.sign(LC @ U.T), LC, U, LC, np.tanh(X @ before.W_))

    def objective(W):
        F = np.tanh(X @ W)
        return model.lambda1 * ((F - B) ** 2).sum() + model.lambda2 * pair_objective(F, y, *weights)

    gradient = np.zeros_like(before.W_)
    for index in np.ndindex(gradient.shape):
        nudge = np.zeros_like(gradient)
        nudge[index] = 1e-6
        gradient[index] = (objective(before.W_ + nudge) - objective(before.W_ - nudge)) / 2e-6
    step = before.W_ - model.partial_fit(X, y).W_
    assert_allclose(step, model.eta * gradient / 2, atol=1e-6)


def test_a_round_descends_on_every_pair_once():
    X, y = clusters(40, 6, 3)
    model = SPLH(8, n_t=20, r=5, rounds=1, lambda1=0, dissimilar_weight=2, random_state=0)
    W, X, y = model.fit(X[:20], y[:20]).W_.copy(), X[20:], y[20:]

    def objective(W):
        F, pairs = np.tanh(X @ W), combinations(range(20), 2)
        return sum(
            (F[i] @ F[j] - 8) ** 2 if y[i] == y[j] else 2 * (F[i] @ F[j] + 8) ** 2 for i, j in pairs
        )

    gradient = approx_fprime(W.ravel(), lambda w: objective(w.reshape(W.shape))).reshape(W.shape)
    step = W - model.partial_fit(X, y).W_
    assert_allclose(
        step, model.eta * (32 / 8) ** 0.5 * model.lambda2 * gradient / 2 / 20, atol=1e-4
    )


def test_the_first_chunk_only_initialises():
    X, y = clusters(200, 6, 3)
    first, other = (SPLH(random_state=0).fit(rows, y[:100]) for rows in (X[:100], X[100:]))
    assert_array_equal(first.W_, other.W_)


@pytest.mark.parametrize("n_features", [6, 50], ids=["few features", "more features than samples"])
def test_the_rounds_equal_algorithm_1_repeated_with_a_step_on_w_in_each(n_features):
    X, y = clusters(40, n_features, 3)
    model = SPLH(8, n_t=20, r=5, rounds=4, random_state=0).fit(X[:20], y[:20])
    W, C, U, V = (getattr(model, name).copy() for name in ("W_", "C_", "U_", "V_"))
    X, y = X[20:], y[20:]
    L, S = 2.0 * (y[:, None] == model.classes_) - 1, np.where(y[:, None] == y, 1, -1)
    for _ in range(4):
        F = np.tanh(X @ W)
        B = splh.update_codes(np.sign(F), L @ C, U, V, F)
        C = np.linalg.solve(2 * L.T @ L + SIGMA * np.eye(3), L.T @ (B @ U + V))
        U = np.linalg.solve(2 * B.T @ B + SIGMA * np.eye(8), B.T @ (L @ C + V))
        V = (L @ C + B @ U) / 2
        residuals = (F @ F.T - 8 * S) * (1 - np.eye(20))
        by_scores = (model.lambda1 * (F - B) + model.lambda2 * residuals @ F) * (1 - F**2)
        W = W - model.eta * 2 * X.T @ by_scores / 20
    model.partial_fit(X, y)
    assert_allclose(model.W_, W, atol=1e-9)
    assert_allclose(model.V_, V, atol=1e-9)


@pytest.mark.parametrize("bits", [8, 128])
@pytest.mark.parametrize("n_t", [100, 1500])
def test_one_step_size_serves_every_length_and_chunk(bits, n_t):
    X, y = clusters(4700, 32, 10)
    codes = SPLH(bits, n_t=n_t, random_state=0).fit(X[200:], y[200:]).transform(X)
    assert evaluate(codes[:200], codes[200:], y[:200], y[200:]).map > 0.8


def test_reporting_changes_no_weight_and_shows_the_rounds_lowering_the_objective():
    X, y = clusters(30_000, 8, 4)
    quiet, reporting = SPLH(8, n_t=50, random_state=0), SPLH(8, n_t=50, random_state=0)
    reporting._reports = Reports()
    assert_array_equal(reporting.fit(X, y).W_, quiet.fit(X, y).W_)
    curves = {
        name: {k: np.array(v) for k, v in one.items()}
        for name, one in reporting._reports.curves().items()
    }
    first, last = curves["objective"]["round 1"], curves["objective"]["round 10"]
    assert first.shape == (200, 2)
    assert (last[:, 1] < first[:, 1]).all()
    assert_allclose(
        first[:, 1], curves["linkage_term"]["round 1"][:, 1] + curves["pair_term"]["round 1"][:, 1]
    )
