from dataclasses import replace
from functools import partial

import faiss
import numpy as np
from numpy.testing import assert_allclose
from sklearn.preprocessing import normalize

from splh_bench import evaluate
from splh_bench.metrics.codes import pack
from splh_bench.metrics.evaluation import score
from splh_bench.metrics.search_set import SearchSet
from splh_bench.metrics.vector_rankers import Asymmetric, Euclidean
from splh_bench.unit_length import unit_rows
from tests.oracles import metrics as oracle
from tests.speed.measure import fastest, mnist_task, show, splh_task

_TARGETS = {32: 20, 128: 15}
PLACES = 4_100, 2_444_772


def random_task(bits, n_queries, n_items, n_classes=205):
    rng = np.random.default_rng(0)
    codes = rng.integers(2, size=(n_queries + n_items, bits), dtype=bool)
    labels = rng.integers(n_classes, size=len(codes))
    return codes[:n_queries], codes[n_queries:], labels[:n_queries], labels[n_queries:]


def warm_up():
    for options in ({}, {"ties": "average"}, {"top_k": 10}):
        evaluate(*random_task(8, 10, 5000), **options)


def full_map():
    """All scores on MNIST, one thread: ours, the fastest plain NumPy (mAP alone), speed-up"""
    warm_up()
    rng = np.random.default_rng(0)
    for bits in (8, 32, 128):
        random = mnist_task(lambda X, bits=bits: rng.integers(2, size=(len(X), bits), dtype=bool))
        for kind, search_set in (("SPLH", splh_task(bits)), ("random", random)):
            plain, expected = fastest(partial(oracle.map_by_radix_sort, *search_set))
            # The database is shuffled, so its order of ties is close to the mean over all orders.
            for ties, tolerance, target in (
                ("stable", 1e-9, _TARGETS.get(bits)),
                ("average", 2e-3, None),
            ):
                seconds, scores = fastest(partial(evaluate, *search_set, ties=ties, threads=1))
                assert_allclose(scores.map, expected, atol=tolerance)
                target = target if kind == "SPLH" else None
                show(f"{bits}-bit {kind} codes, ties={ties}", seconds, plain, at_least=target)


def top_1000():
    """mAP@1,000 at Places205's size, one thread: ours, faiss's search alone, speed-up"""
    warm_up()
    faiss.omp_set_num_threads(1)
    for bits in (8, 64, 128):
        _against_faiss(f"{bits}-bit random codes", random_task(bits, *PLACES), 3 * (bits == 64))
    # Learned codes repeat: MNIST's are drawn again and again, up to the size of Places205.
    queries, database, query_labels, database_labels = splh_task(64)
    rng = np.random.default_rng(0)
    few, many = (
        rng.integers(len(queries), size=PLACES[0]),
        rng.integers(len(database), size=PLACES[1]),
    )
    search_set = queries[few], database[many], query_labels[few], database_labels[many]
    _against_faiss("64-bit SPLH codes, resampled", search_set, None)


def _against_faiss(work, search_set, target):
    queries, database, query_labels, database_labels = search_set
    seconds, scores = fastest(partial(evaluate, *search_set, top_k=1000, threads=1))
    index = faiss.IndexBinaryFlat(queries.shape[1])
    index.add(np.packbits(database, axis=1))
    times = []
    for index.use_heap in (True, False):
        plain, (distances, items) = fastest(
            partial(index.search, np.packbits(queries, axis=1), 1000)
        )
        times.append(plain)
    in_order = np.take_along_axis(items, np.lexsort((items, distances)), axis=1)
    relevant = database_labels[in_order] == query_labels[:, None]
    assert_allclose(scores.map, np.nanmean([*map(oracle.average_precision, relevant)]), atol=1e-9)
    show(work, seconds, min(times), at_least=target)


def real_valued():
    """mAP@1,000 of 1,000 queries at Places205's size, one thread: faiss's search, ours, ratio"""
    faiss.omp_set_num_threads(1)
    rng, n_queries = np.random.default_rng(0), 1000
    labels = rng.integers(205, size=n_queries), rng.integers(205, size=PLACES[1])
    cases = ("float search, 128 features", 128), *((f"asymmetric, {n} bits", n) for n in (32, 64))
    for work, width in cases:
        drawn = (rng.standard_normal((len(y), width), np.float32) for y in labels)
        queries, database = (normalize(X, copy=False) for X in drawn)
        ranker = Euclidean(partial(unit_rows, database, mean=np.zeros(width)))  # as a run has it
        search_set = SearchSet(queries, Euclidean.numbered(database), *labels, 1000, ranker=ranker)
        index = faiss.IndexFlatL2
        if work.startswith("asymmetric"):
            search_set = replace(
                search_set, database=pack(database > 0), n_bits=width, ranker=Asymmetric()
            )
            database, index = np.sign(database), faiss.IndexFlatIP
        index = index(width)
        index.add(database)
        score(
            replace(search_set.in_part(slice(99_999)).of_queries(slice(2)))
        )  # compiles the kernels
        plain, (_, items) = fastest(partial(index.search, queries, 1000), at_least=2)
        seconds, scores = fastest(
            lambda search_set=search_set: score(replace(search_set)), at_least=2
        )
        relevant = labels[1][items] == labels[0][:, None]
        assert_allclose(
            scores.map, np.nanmean([*map(oracle.average_precision, relevant)]), atol=1e-5
        )
        show(work, plain, seconds, at_most=1.3)
