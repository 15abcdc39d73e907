"""An array in a file: its shape at once, its values on demand."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import h5py
import numpy as np

from splh_bench.data.readers.table import Table
from splh_bench.errors import InputError, UnparsableFileError


@contextmanager
def parsing() -> Iterator[None]:
    """Mark a block that hands a file's bytes to a library, which may raise any error at damage."""
    try:
        yield
    except (InputError, MemoryError, OSError):
        raise
    except Exception as error:
        raise UnparsableFileError(str(error)) from error


@dataclass(frozen=True)
class Variable:
    """`load` gives something with `shape`, `dtype` and row slices; it may still be on disk."""

    shape: tuple[int, ...]
    load: Callable[[], Any]
    note: str = ""
    """What its user should know about how it is read."""
    table: Table | None = None
    """If it is a whole table, whose columns can be checked."""

    @classmethod
    def unreadable(cls, cause: str) -> "Variable":
        """Its fault counts only if it is asked for."""

        def load() -> None:
            raise InputError(cause)

        return cls((), load)

    def last_axis_first(self) -> "Variable":
        *others, last = range(len(self.shape))
        return self.with_axes((last, *others))

    def with_axes(self, axes: tuple[int, ...]) -> "Variable":
        def load() -> Any:
            match self.load():
                case _Turned(stored, earlier):
                    return _Turned(stored, tuple(earlier[axis] for axis in axes))
                case h5py.Dataset() as stored:
                    return _Turned(stored, axes)
                case matrix:
                    return matrix.transpose(axes)

        return Variable(tuple(self.shape[axis] for axis in axes), load)


@dataclass(frozen=True)
class _Turned:
    """An array on disk, with its axes in another order."""

    stored: h5py.Dataset
    axes: tuple[int, ...]

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.stored.shape[axis] for axis in self.axes)

    @property
    def dtype(self) -> np.dtype:
        return self.stored.dtype

    def __getitem__(self, rows: slice) -> np.ndarray:
        return self.stored[(*[slice(None)] * self.axes[0], rows)].transpose(self.axes)
