"""The streaming loop: train on the next stretch of the stream, then encode and score."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, cast

import numpy as np

from splh_bench.data.stored import Dataset
from splh_bench.errors import InputError
from splh_bench.hashing.base import OnlineHasher
from splh_bench.metrics.codes import pack
from splh_bench.metrics.evaluation import NoHit, Ties
from splh_bench.metrics.score import Retrieval, Score
from splh_bench.metrics.task import Task
from splh_bench.protocol.centring import CENTRINGS, RawFeatures
from splh_bench.protocol.split import Rows
from splh_bench.runs.spec import RunSpec

_BLOCK_VALUES = 1 << 19  # a block of features stays in cache between scaling and encoding


def checkpoints(
    spec: RunSpec,
    scores: dict[str, Score],
    data: Dataset,
    curve: bool,
    threads: int,
    progress: Callable[[int], object],
) -> Iterator[dict[str, Any]]:
    """The scores at every checkpoint if `curve`, otherwise at the last one."""
    labels, protocol = data.array("labels"), spec.protocol
    model, split, rows = spec.build(), spec.split.create(), spec.rows(data)
    view = RawFeatures if model.takes_raw_features else CENTRINGS[split.centre_on]
    features, groups = view(data, rows.stream), split.query_groups(rows, labels)
    learning = np.zeros(2)
    for start in range(0, len(rows.stream), protocol.checkpoint_every):
        arrived = rows.stream[start : start + protocol.checkpoint_every]
        X = features.arriving(arrived)
        learning += _timed(model.partial_fit, X, labels[arrived])[0]
        n_seen = start + len(arrived)
        is_last = n_seen == len(rows.stream)
        if curve or is_last:
            # Some methods solve for their weights only when asked to encode. That is training.
            training = learning + _timed(model.transform, X[:1])[0]
            encoding, (queries, database) = _timed(_encode, model, features, rows, threads)
            of_queries, of_database = labels[rows.queries], labels[rows.database]
            task = Task(queries, database, of_queries, of_database, protocol.top_k, threads)
            retrieval = Retrieval(task, cast(Ties, protocol.ties), cast(NoHit, protocol.no_hit))
            yield {
                "n_seen": n_seen,
                **_measure(scores, retrieval, groups, is_last),
                "train_seconds": training[0],
                "train_cpu_seconds": training[1],
                "encode_seconds": encoding[0],
            }
        progress(len(arrived))


def _measure(
    scores: dict[str, Score], retrieval: Retrieval, groups: dict[str, np.ndarray], is_last: bool
) -> dict[str, Any]:
    running = {name: score for name, score in scores.items() if score.at_every_checkpoint}
    values = {name: score(retrieval) for name, score in (scores if is_last else running).items()}
    for group, chosen in groups.items():
        part = retrieval.of_queries(chosen)
        values |= {f"{name}_{group}": score(part) for name, score in running.items()}
    for name, value in values.items():
        if np.asarray(value).dtype.kind not in "iuf" or not np.isfinite(value).all():
            raise InputError(f"the score {name} must be a finite number, not {value!r:.60}")
    return {name: np.asarray(value).tolist() for name, value in values.items()}


def _timed(function: Callable[..., Any], *arguments: Any) -> tuple[np.ndarray, Any]:
    """The seconds on the clock and of the CPU, and the result."""
    start = time.perf_counter(), time.process_time()
    result = function(*arguments)
    return np.subtract((time.perf_counter(), time.process_time()), start), result


def _encode(
    model: OnlineHasher, features: RawFeatures, rows: Rows, threads: int
) -> tuple[np.ndarray, np.ndarray]:
    """Packed codes of queries and database. Rows are read in file order, a block at a time."""
    wanted = np.concatenate([rows.queries, rows.database])
    position = np.full(wanted.max() + 1, -1)
    position[wanted] = np.arange(len(wanted))
    in_order = np.flatnonzero(position >= 0)
    codes = np.empty((len(in_order), -(-model.n_bits // 32)), dtype=np.uint32)
    step = max(_BLOCK_VALUES // model.n_features_in_, 256)

    def encode_block(start: int) -> None:
        block = in_order[start : start + step]
        codes[position[block]] = pack(model.transform(features.of(block)))

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(encode_block, range(0, len(in_order), step)))
    return codes[: len(rows.queries)], codes[len(rows.queries) :]
