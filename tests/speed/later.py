"""The methods after SPLH against their oracles. The tests compare their results, on vectors."""

from functools import partial

import numpy as np

from splh_bench.baselines.foh import FOH
from splh_bench.baselines.ohweu import OHWEU
from splh_bench.baselines.oselh import OSelH
from splh_bench.baselines.sdh import SDH
from splh_bench.baselines.sdoh import SDOH
from tests.oracles import later as oracle
from tests.speed.measure import fastest, mnist, show

BITS = 32


def against_oracles():
    """Training on MNIST at 32 bits, one thread: ours, the plain NumPy oracle, speed-up"""
    (X, y), rng = mnist()[0], np.random.default_rng(0)
    exact, L = X.astype(float), np.eye(10)[y]
    W, G = rng.normal(size=(784, BITS)) / 28, rng.normal(size=(10, BITS))
    B = np.sign(rng.normal(size=(len(X), BITS)))
    plain = {
        FOH: (len(X), partial(oracle.foh, W, G, exact, y, 2000)),
        OHWEU: (len(X), partial(oracle.ohweu, W[:BITS], W, exact, L, G, W)),
        OSelH: (len(X), partial(oracle.oselh, W, exact, L, np.sign(G))),
        SDH: (len(X), partial(oracle.sdh, exact, L, exact[:1000], B)),
    }
    for method, (n, work) in plain.items():
        _compare(method(BITS, random_state=0), X[:n], y[:n], work)
    # Its number of steps depends on where it starts, so the oracle starts there too.
    model = SDOH(BITS, unit=1.0, random_state=0)
    start = model._untrained(X, y).W_.astype(float)
    _compare(model, X[:2000], y[:2000], partial(oracle.sdoh, start, exact[:2000], y, 2000))


def _compare(model, X, y, work):
    model.fit(X[:500], y[:500]).transform(X[:1])  # compiles
    seconds = fastest(lambda: model.fit(X, y).transform(X[:1]))[0]
    show(f"{type(model).__name__}, {len(X):,} samples", seconds, fastest(work)[0], at_least=3)
