from functools import partial

import numpy as np
from numpy.testing import assert_allclose
from sklearn.base import clone

from splh_bench import SPLH, evaluate
from tests.oracles.pairs import METHODS, oracle_codes, oracle_for
from tests.speed.measure import fastest, mnist, mnist_task, show

_TARGETS = {"MIHash": 10}
_SHORT_STREAM = 4000  # for 8 and 128 bits, where the plain MIHash alone would take minutes
# These amplify rounding errors, in the oracle too, so their codes part ways on a long stream.
_CHAOTIC = {"AdaptHash": 0.06, "MIHash": 0.03}


def all_methods():
    """Training on MNIST's stream, one thread"""
    X, y = mnist()[0]
    print("  SPLH: its two products a chunk, all of training, how many times as long")
    for bits in (8, 32, 128):
        model = SPLH(bits, random_state=0).fit(X[:300], y[:300])
        products = fastest(partial(_two_products, X, model.W_, model.n_t))[0]
        seconds = fastest(partial(model.fit, X, y))[0]
        show(f"SPLH, {bits} bits", products, seconds, at_most=3 if bits == 32 else None)
    print("  Baselines: ours, the plain NumPy oracle, speed-up")
    for name, method in METHODS.items():
        for bits, n in ((8, _SHORT_STREAM), (32, len(X)), (128, _SHORT_STREAM)):
            _against_oracle(name, method(bits, random_state=0), X[:n], y[:n])


def _two_products(X, W, chunk):
    for start in range(0, len(X), chunk):
        rows = X[start : start + chunk]
        _ = rows.T @ (rows @ W)


def _against_oracle(name, model, X, y):
    clone(model).fit(X[:4000], y[:4000])  # compiles
    seconds = fastest(lambda: model.fit(X, y).transform(X[:1]))[0]
    plain, W = fastest(oracle_for(model, X, y))
    ours = mnist_task(model.transform)
    theirs = mnist_task(lambda rows: oracle_codes(model, W, rows.astype(float), X.astype(float)))
    assert_allclose(evaluate(*ours).map, evaluate(*theirs).map, atol=_CHAOTIC.get(name, 0.005))
    assert name in _CHAOTIC or np.mean(ours[0] == theirs[0]) > 0.99
    target = _TARGETS.get(name, 5) if model.n_bits == 32 else None
    show(f"{name}, {model.n_bits} bits, {len(X):,} samples", seconds, plain, at_least=target)
