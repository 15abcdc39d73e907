"""The streaming loop: train on the next stretch of the stream, then encode and score."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any, cast

import numpy as np

from splh_bench.data.protocol import Protocol
from splh_bench.data.scaling import RunningMean, mean_of, unit_rows
from splh_bench.data.splits import Split, make_split
from splh_bench.data.stored import Dataset
from splh_bench.hashing.base import OnlineHasher
from splh_bench.metrics.codes import pack
from splh_bench.metrics.evaluation import NoHit, Ties, score
from splh_bench.metrics.task import Task
from splh_bench.runs.spec import RunSpec

_BLOCK_VALUES = 1 << 19  # a block of features stays in cache between scaling and encoding


class _Features:
    """The dataset's rows as the method is to see them."""

    def __init__(self, data: Dataset, split: Split, split_name: str, raw: bool) -> None:
        self._stored, self._raw = data.array("features"), raw
        self._running = RunningMean(data.info.n_features) if split_name == "by_class" else None
        self._mean = data.array("mean")  # of all rows, as the authors have it
        if split_name in ("validation", "unseen"):
            self._mean = mean_of(self._stored, split.stream)

    def arriving(self, rows: np.ndarray) -> np.ndarray:
        """The next rows of the stream."""
        if self._running is None or self._raw:
            return self.of(rows)
        X = self._running.unit_rows(self._stored[rows])
        self._mean = self._running.mean
        return X

    def of(self, rows: np.ndarray) -> np.ndarray:
        return self._stored[rows] if self._raw else unit_rows(self._stored, rows, self._mean)


def checkpoints(
    spec: RunSpec, data: Dataset, curve: bool, threads: int, progress: Callable[[int], object]
) -> Iterator[dict[str, Any]]:
    """The scores at every checkpoint if `curve`, otherwise at the last one."""
    labels, protocol, model = data.array("labels"), spec.protocol, spec.build()
    split = make_split(labels, data.array("is_query"), protocol, spec.seed)
    features = _Features(data, split, protocol.split, model.takes_raw_features)
    learning_seconds = 0.0
    for start in range(0, len(split.stream), protocol.checkpoint_every):
        rows = split.stream[start : start + protocol.checkpoint_every]
        X = features.arriving(rows)
        learning_seconds += _timed(model.partial_fit, X, labels[rows])[0]
        n_seen = start + len(rows)
        is_last = n_seen == len(split.stream)
        if curve or is_last:
            # Some methods solve for their weights only when asked to encode. That is training.
            solving_seconds = _timed(model.transform, X[:1])[0]
            encode_seconds, (queries, database) = _timed(_encode, model, features, split, threads)
            of_queries, of_database = labels[split.queries], labels[split.database]
            task = Task(queries, database, of_queries, of_database, protocol.top_k, threads)
            checkpoint = {
                "n_seen": n_seen,
                **_scores(task, protocol, is_last),
                "train_seconds": learning_seconds + solving_seconds,
                "encode_seconds": encode_seconds,
            }
            if protocol.split == "by_class":
                earliest = _queries_of_class(task, labels[split.stream[0]])
                checkpoint["map_first_class"] = _scores(earliest, protocol, False)["map"]
            yield checkpoint
        progress(len(rows))


def _scores(task: Task, protocol: Protocol, in_full: bool) -> dict[str, Any]:
    no_hit = cast(NoHit, protocol.no_hit)
    scores = score(task, cast(Ties, protocol.ties), no_hit)
    found: dict[str, Any] = {
        "map": scores.map,
        "precision_h2": scores.precision_h2,
        "empty_h2": scores.empty_h2,
    }
    if in_full:
        found["precision_at_k"] = list(scores.precision_at_k.values())
        found["map_tie_aware"] = score(task, "average", no_hit).map
        found["distinct_codes"] = task.n_distinct_codes()
    return found


def _queries_of_class(task: Task, label: int) -> Task:
    chosen = task.query_labels == label
    return replace(task, queries=task.queries[chosen], query_labels=task.query_labels[chosen])


def _timed(function: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    start = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - start, result


def _encode(
    model: OnlineHasher, features: _Features, split: Split, threads: int
) -> tuple[np.ndarray, np.ndarray]:
    """Packed codes of queries and database. Rows are read in file order, a block at a time."""
    wanted = np.concatenate([split.queries, split.database])
    position = np.full(wanted.max() + 1, -1)
    position[wanted] = np.arange(len(wanted))
    rows = np.flatnonzero(position >= 0)
    codes = np.empty((len(rows), -(-model.n_bits // 32)), dtype=np.uint32)
    step = max(_BLOCK_VALUES // model.n_features_in_, 256)

    def encode_block(start: int) -> None:
        block = rows[start : start + step]
        codes[position[block]] = pack(model.transform(features.of(block)))

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(encode_block, range(0, len(rows), step)))
    return codes[: len(split.queries)], codes[len(split.queries) :]
