"""Work that is the same at every code length, and is done once for the runs that need it.

A run that finds a result here is still charged the time that it took, so its seconds mean the same
as if it had run alone.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np
import xxhash

Function = TypeVar("Function", bound=Callable[..., Any])

_MOST_BYTES = 256 << 20


@dataclass
class _Store:
    results: dict[tuple[Any, ...], tuple[Any, np.ndarray]] = field(default_factory=dict)
    n_bytes: int = 0
    spared: np.ndarray = field(default_factory=lambda: np.zeros(2))


_stores: list[_Store] = []


@contextmanager
def sharing() -> Iterator[None]:
    """Outside this block, `shared` functions are plain ones."""
    _stores.append(_Store())
    try:
        yield
    finally:
        _stores.pop()


def clocks() -> np.ndarray:
    """The seconds on the clock and of the CPU, with all that sharing has spared."""
    now = np.array([time.perf_counter(), time.process_time()])
    return now + _stores[-1].spared if _stores else now


def shared(function: Function) -> Function:
    """For a function of arrays and numbers that changes none, and returns one or a tuple."""

    @wraps(function)
    def once(*arguments: Any) -> Any:
        if not _stores:
            return function(*arguments)
        store, key = _stores[-1], (function, *map(_content, arguments))
        if key in store.results:
            result, seconds = store.results[key]
            store.spared += seconds
            return result
        start, result = clocks(), function(*arguments)
        parts = result if isinstance(result, tuple) else [result]
        arrays = [part for part in parts if isinstance(part, np.ndarray)]
        if store.n_bytes + (size := sum(array.nbytes for array in arrays)) <= _MOST_BYTES:
            for array in arrays:
                array.flags.writeable = False
            store.results[key] = result, clocks() - start
            store.n_bytes += size
        return result

    return cast(Function, once)


def _content(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.shape, value.dtype, xxhash.xxh3_128_digest(np.ascontiguousarray(value).data)
    return value
