"""The streaming loop: train on the next stretch of the stream, then encode and score."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any, cast

import numpy as np

from splh_bench.data.cache import Dataset
from splh_bench.data.scaling import RunningMean, mean_of, unit_rows
from splh_bench.data.splits import Split, make_split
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
    rules = cast(Ties, protocol.ties), cast(NoHit, protocol.no_hit)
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
            task = Task(
                queries,
                database,
                labels[split.queries],
                labels[split.database],
                protocol.top_k,
                threads,
            )
            scores = score(task, *rules)
            checkpoint: dict[str, Any] = {
                "n_seen": n_seen,
                "map": scores.map,
                "precision_h2": scores.precision_h2,
                "empty_h2": scores.empty_h2,
                "train_seconds": learning_seconds + solving_seconds,
                "encode_seconds": encode_seconds,
            }
            if is_last:
                checkpoint["precision_at_k"] = list(scores.precision_at_k.values())
                checkpoint["map_tie_aware"] = score(task, "average", rules[1]).map
                checkpoint["distinct_codes"] = task.n_distinct_codes()
            if protocol.split == "by_class":
                first = task.query_labels == labels[split.stream[0]]
                earliest = replace(
                    task, queries=queries[first], query_labels=task.query_labels[first]
                )
                checkpoint["map_first_class"] = score(earliest, *rules).map
            yield checkpoint
        progress(len(rows))


def _timed(function: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    start = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - start, result


def _encode(
    model: OnlineHasher, features: _Features, split: Split, threads: int
) -> tuple[np.ndarray, np.ndarray]:
    """Packed codes of queries and database. Rows are read in file order, a block at a time."""
    position = np.full(max(split.queries.max(), split.database.max()) + 1, -1)
    position[np.concatenate([split.queries, split.database])] = np.arange(
        len(split.queries) + len(split.database)
    )
    rows = np.flatnonzero(position >= 0)
    codes = np.empty((len(rows), -(-model.n_bits // 32)), dtype=np.uint32)
    step = max(_BLOCK_VALUES // model.n_features_in_, 256)

    def encode_block(start: int) -> None:
        block = rows[start : start + step]
        codes[position[block]] = pack(model.transform(features.of(block)))

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(encode_block, range(0, len(rows), step)))
    return codes[: len(split.queries)], codes[len(split.queries) :]
