"""The codes of many rows, and one pass over them for all checkpoints and code lengths.

A linear form that consists of the harness's own arrays waits until the first of the codes is
needed. Each block of rows is then read and centred once. Forms with equal feature maps share that
map, and their weights are joined into one product. Any other hash function is applied at once,
since it may read state that further learning changes.
"""

import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from splh_bench.errors import DivergenceError, InputError
from splh_bench.fingerprint import content_of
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


def no_progress_bar(steps: Iterable[Any], name: str, total: int) -> Iterable[Any]:
    return steps


@dataclass(eq=False)
class _PendingCodes:
    """The codes of one linear form, in the file's order."""

    form: LinearForm
    codes: np.ndarray
    seconds: np.ndarray
    """Its share of the time, on the clock and of the CPU, is added to this."""
    has_diverged: bool = False


@dataclass(eq=False)
class _JoinedForms:
    """Linear forms with one feature map."""

    members: list[_PendingCodes] = field(default_factory=list)

    def join(self) -> None:
        forms = [member.form for member in self.members]
        self.form = replace(forms[0], weights=np.hstack([form.weights for form in forms]))

    def encode(self, X: np.ndarray, block: slice) -> tuple[float, float]:
        """Write a block's codes, and return the seconds of the map and those of the product."""
        start = time.perf_counter()
        features = self.form.features(X)
        mapped = time.perf_counter()
        values, first = features @ self.form.weights, 0
        for member in self.members:
            n_bits, offset = member.form.weights.shape[1], member.form.offset
            own, first = values[:, first : first + n_bits], first + n_bits
            own = own if offset is None else own + offset
            member.has_diverged |= not np.isfinite(own).all()
            member.codes[block] = pack(own > 0)
        return mapped - start, time.perf_counter() - mapped


class _FormsOnRows:
    """The linear forms that wait for the same rows of one view."""

    def __init__(self, features: Features, view: int, rows: np.ndarray) -> None:
        self._features, self._view, self._in_order = features, view, np.sort(rows)
        self.places = np.empty(len(rows), dtype=np.int32)
        """Where each of the rows stands in the file's order, in which they are read."""
        self.places[np.argsort(rows)] = np.arange(len(rows))
        self._by_map: dict[Any, _JoinedForms] = {}
        self.n_bytes = self.places.nbytes + self._in_order.nbytes

    def add(self, form: LinearForm, seconds: np.ndarray) -> _PendingCodes:
        key = form.feature_map, form.weights.dtype, *map(content_of, form.arguments)
        if not (members := self._by_map.setdefault(key, _JoinedForms()).members):
            self.n_bytes += size_in_bytes(form.arguments)
        else:
            form = replace(form, arguments=())  # the first member's serve
        codes = np.empty((len(self.places), -(-form.weights.shape[1] // 32)), np.uint32)
        members.append(_PendingCodes(form, codes, seconds))
        self.n_bytes += codes.nbytes + 2 * form.weights.nbytes  # joining them makes a copy
        return members[-1]

    def run(self, threads: int, progress: Progress) -> None:
        """Make the codes. Each form gets the time that it would take to read and map them alone."""
        start, groups = clocks(), list(self._by_map.values())
        for group in groups:
            group.join()
        columns = self._features.views[self._view]
        size = max(_BLOCK_VALUES // (columns.stop - columns.start), 256)
        if any(group.form.weights.shape[1] > _WIDE for group in groups):
            size = _ROWS_IF_WIDE
        blocks = [slice(first, first + size) for first in range(0, len(self._in_order), size)]
        with ThreadPoolExecutor(threads) as pool:
            done = (pool.map if threads > 1 else map)(self._encode, blocks)
            seconds = sum(progress(done, "Encoding", len(blocks)), np.zeros((len(groups) + 1, 2)))
        scale = (clocks() - start) / (seconds.sum() or 1)
        for group, (of_map, of_product) in zip(groups, seconds[1:], strict=True):
            for member in group.members:
                share = member.form.weights.shape[1] / group.form.weights.shape[1]
                member.seconds += scale * (seconds[0, 0] + of_map + share * of_product)
        self._by_map = {}

    def _encode(self, block: slice) -> np.ndarray:
        """Return the seconds of reading the block, and then those of each group of forms."""
        start = time.perf_counter()
        X = self._features.of_view(self._view, self._in_order[block])
        reading = time.perf_counter() - start, 0.0
        return np.array([reading, *(group.encode(X, block) for group in self._by_map.values())])


class Encoder:
    """Encodes the rows of one dataset."""

    def __init__(self, threads: int = 1, progress: Progress = no_progress_bar) -> None:
        self._threads, self._progress = threads, progress
        self._waiting: dict[Any, _FormsOnRows] = {}
        self._other_bytes = 0
        self.n_flushes = 0

    def order(
        self,
        function: HashFunction,
        n_bits: int,
        source: tuple[Features, int, np.ndarray],
        seconds: np.ndarray,
    ) -> Callable[[], np.ndarray]:
        """Return a function that gives the packed codes of `source`: features, a view and rows.

        The time that they take, on the clock and of the CPU, is added to `seconds`.
        """
        features, view, rows = source
        if not isinstance(function, LinearForm):
            start, made = clocks(), self._encode_now(function, n_bits, *source)
            seconds += clocks() - start
            self.hold(made.nbytes)
            return lambda: made
        key = content_of(features.mean), view, content_of(rows)
        waiting = self._waiting[key] = self._waiting.get(key) or _FormsOnRows(*source)
        pending = waiting.add(function, seconds)

        def codes() -> np.ndarray:
            if waiting in self._waiting.values():
                self.flush()
            if pending.has_diverged:
                raise DivergenceError("its hash function gives NaN or infinity")
            return pending.codes[waiting.places]

        return codes

    def _encode_now(
        self, function: HashFunction, n_bits: int, features: Features, view: int, rows: np.ndarray
    ) -> np.ndarray:
        """One thread does it, as nothing says that a method's code can run in several."""
        codes, order = np.empty((len(rows), -(-n_bits // 32)), np.uint32), np.argsort(rows)
        starts = range(0, len(rows), _ROWS_IF_WIDE)
        for start in self._progress(starts, "Encoding", len(starts)):
            block = order[start : start + _ROWS_IF_WIDE]
            bits = np.asarray(function(features.of_view(view, rows[block])))
            if bits.shape != (len(block), n_bits):
                raise InputError(
                    f"its transform must return a bit for each sample and each of {n_bits} bits,"
                    f" and not an array of shape {bits.shape}"
                )
            codes[block] = pack(bits > 0)
        return codes

    def hold(self, n_bytes: int) -> None:
        """Count memory that is freed only once the waiting codes have been made."""
        self._other_bytes += n_bytes

    @property
    def is_full(self) -> bool:
        return self._other_bytes + sum(one.n_bytes for one in self._waiting.values()) > _MOST_BYTES

    def flush(self) -> None:
        """Make all codes that wait."""
        for key in list(self._waiting):
            self._waiting[key].run(self._threads, self._progress)
            del self._waiting[key]
        self._other_bytes, self.n_flushes = 0, self.n_flushes + 1
