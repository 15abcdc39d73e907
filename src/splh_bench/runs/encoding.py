"""One pass over the database for many hash functions: those of all checkpoints and code lengths.

Codes are ordered as the stream goes by, and made when the first of them is needed. Each block of
rows is then read and centred once. Linear forms with equal feature maps share that map, and their
weights are joined into one product.
"""

import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from splh_bench.errors import DivergenceError
from splh_bench.fingerprint import content_of
from splh_bench.hashing.global_generators import generator_states
from splh_bench.hashing.learner import HashFunction
from splh_bench.hashing.linear_form import LinearForm
from splh_bench.hashing.state import size_in_bytes
from splh_bench.metrics.codes import pack
from splh_bench.protocol.centring import Features
from splh_bench.runs.shared_work import clocks

Progress = Callable[[Iterable[Any], str, int], Iterable[Any]]
"""Passes on some steps, given what they are called and how many there are, and may show them."""

_MOST_BYTES = 256 << 20  # of the hash functions and codes that wait
_BLOCK_VALUES = 1 << 19  # a block of features stays in cache between scaling and encoding
# BLAS rearranges the weights for each block, so wide ones need many rows.
_WIDE, _ROWS_IF_WIDE = 256, 2048


def unseen_progress(steps: Iterable[Any], name: str, total: int) -> Iterable[Any]:
    return steps


@dataclass(eq=False)
class _Order:
    """The codes of one hash function, in the file's order."""

    codes: np.ndarray
    n_bits: int
    bill: np.ndarray
    """Its seconds on the clock and of the CPU are added to this."""
    error: BaseException | None = None


@dataclass(eq=False)
class _Opaque:
    """A hash function of which nothing is known."""

    function: Callable[[np.ndarray], np.ndarray]
    orders: list[_Order]

    def encode(self, X: np.ndarray, block: slice) -> tuple[float, float]:
        """Write a block's codes, and return the seconds that are shared and that are not."""
        start = time.perf_counter()
        self.orders[0].codes[block] = pack(self.function(X))
        return 0.0, time.perf_counter() - start


@dataclass(eq=False)
class _Product:
    """Linear forms with one feature map."""

    form: LinearForm
    orders: list[_Order] = field(default_factory=list)
    weights: list[np.ndarray] = field(default_factory=list)
    offsets: list[np.ndarray | None] = field(default_factory=list)

    def join(self) -> None:
        self.form, self.weights = replace(self.form, weights=np.hstack(self.weights)), []

    def encode(self, X: np.ndarray, block: slice) -> tuple[float, float]:
        start = time.perf_counter()
        features = self.form.features(X)
        mapped = time.perf_counter()
        values, first = features @ self.form.weights, 0
        for order, offset in zip(self.orders, self.offsets, strict=True):
            own, first = values[:, first : first + order.n_bits], first + order.n_bits
            own = own if offset is None else own + offset
            if not np.isfinite(own).all():
                order.error = DivergenceError("its hash function gives NaN or infinity")
            order.codes[block] = pack(own > 0)
        return mapped - start, time.perf_counter() - mapped


class _Pass:
    """The hash functions that wait for the same rows of one view."""

    def __init__(self, features: Features, view: int, rows: np.ndarray) -> None:
        self._features, self._view = features, view
        is_wanted = np.bincount(rows) > 0
        self._in_order, self.places = np.flatnonzero(is_wanted), is_wanted.cumsum()[rows] - 1
        self._steps: dict[Any, _Opaque | _Product] = {}
        self.n_bytes = 2 * rows.nbytes

    def add(self, function: HashFunction, n_bits: int, bill: np.ndarray) -> _Order:
        order = _Order(np.empty((len(self._in_order), -(-n_bits // 32)), np.uint32), n_bits, bill)
        self.n_bytes += order.codes.nbytes
        if not isinstance(function, LinearForm):
            self._steps[order] = _Opaque(function, [order])
            self.n_bytes += size_in_bytes(function.func.__self__)  # type: ignore[attr-defined]
            return order
        key = function.feature_map, function.weights.dtype, *map(content_of, function.arguments)
        if key not in self._steps:
            self._steps[key] = _Product(function)
            self.n_bytes += size_in_bytes(function.arguments)
        product: Any = self._steps[key]
        product.orders.append(order)
        product.weights.append(function.weights)
        product.offsets.append(function.offset)
        self.n_bytes += 2 * function.weights.nbytes  # joining them makes a copy
        return order

    def run(self, threads: int, progress: Progress) -> None:
        """Make the codes. Each order is billed as if it had read and mapped the rows alone."""
        start, steps = clocks(), list(self._steps.values())
        for step in steps:
            if isinstance(step, _Product):
                step.join()
        columns = self._features.views[self._view]
        size = max(_BLOCK_VALUES // (columns.stop - columns.start), 256)
        if any(sum(order.n_bits for order in step.orders) > _WIDE for step in steps):
            size = _ROWS_IF_WIDE
        blocks = [slice(first, first + size) for first in range(0, len(self._in_order), size)]
        with ThreadPoolExecutor(threads) as pool:
            done = (pool.map if threads > 1 else map)(self._encode, blocks)
            seconds = sum(progress(done, "Encoding", len(blocks)), np.zeros((len(steps) + 1, 2)))
        scale = (clocks() - start) / (seconds.sum() or 1)
        for step, (shared, own) in zip(steps, seconds[1:], strict=True):
            n_bits = sum(order.n_bits for order in step.orders)
            for order in step.orders:
                order.bill += scale * (seconds[0, 0] + shared + own * order.n_bits / n_bits)
        self._steps = {}

    def _encode(self, block: slice) -> np.ndarray:
        """Return the seconds of reading the block, and then those of each step."""
        start, seconds = time.perf_counter(), np.zeros((len(self._steps) + 1, 2))
        X = self._features.of_view(self._view, self._in_order[block])
        seconds[0, 0] = time.perf_counter() - start
        for number, step in enumerate(self._steps.values(), start=1):
            if all(order.error for order in step.orders):
                continue
            try:  # a copy, as nothing says that a user's function leaves its input alone
                is_shared = len(self._steps) > 1 and isinstance(step, _Opaque)
                seconds[number] = step.encode(X.copy() if is_shared else X, block)
            except (Exception, SystemExit) as error:  # it fails only the runs that it serves
                for order in step.orders:
                    order.error = error
        return seconds


class Encoder:
    """Takes orders for the codes of one dataset's rows."""

    def __init__(self, threads: int = 1, progress: Progress = unseen_progress) -> None:
        self._threads, self._progress = threads, progress
        self._passes: dict[Any, _Pass] = {}
        self._other_bytes = 0
        self.n_flushes = 0

    def order(
        self,
        function: HashFunction,
        n_bits: int,
        source: tuple[Features, int, np.ndarray],
        bill: np.ndarray,
    ) -> Callable[[], np.ndarray]:
        """Return a function that gives the packed codes of `source`: features, a view and rows."""
        features, view, rows = source
        if _draws_random_numbers(function, features.of_view(view, rows[:1])):
            # Its codes would depend on the threads, and on what else is encoded.
            waiting = _Pass(*source)
            order = waiting.add(function, n_bits, bill)
            waiting.run(1, self._progress)
        else:
            key = content_of(features.mean), view, content_of(rows)
            waiting = self._passes[key] = self._passes.get(key) or _Pass(*source)
            order = waiting.add(function, n_bits, bill)

        def codes() -> np.ndarray:
            if waiting in self._passes.values():
                self.flush()
            if order.error:
                raise order.error
            return order.codes[waiting.places]

        return codes

    def hold(self, n_bytes: int) -> None:
        """Count memory that is freed only once the waiting codes have been made."""
        self._other_bytes += n_bytes

    @property
    def is_full(self) -> bool:
        return self._other_bytes + sum(one.n_bytes for one in self._passes.values()) > _MOST_BYTES

    def flush(self) -> None:
        """Make all codes that wait."""
        for key in list(self._passes):
            self._passes[key].run(self._threads, self._progress)
            del self._passes[key]
        self._other_bytes, self.n_flushes = 0, self.n_flushes + 1


def _draws_random_numbers(function: HashFunction, X: np.ndarray) -> bool:
    if isinstance(function, LinearForm) or not len(X):
        return False
    states = generator_states()
    function(X)
    return generator_states() != states
