"""Prints each method's seconds with 200 and with 2,000 classes. Any release can run it."""

import time

import numpy as np
from threadpoolctl import threadpool_limits

from splh_bench import SPLH
from splh_bench.baselines.classifier import Classifier


def seconds(method, n_classes):
    rng = np.random.default_rng(0)
    y = rng.integers(n_classes, size=20_000)
    X = rng.normal(rng.normal(size=(n_classes, 128))[y]).astype(np.float32) / 16
    start = time.perf_counter()
    method(32, random_state=0).fit(X, y).transform(X[:1])
    return time.perf_counter() - start


if __name__ == "__main__":
    with threadpool_limits(1):
        for method in (SPLH, Classifier):
            few = min(seconds(method, 200) for _ in range(3))  # the first compiles
            print(method.__name__, few, seconds(method, 2000))
