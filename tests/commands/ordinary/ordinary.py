"""Methods in plain Python. Each learns as `Steps` does, unless its harness gets in the way."""

import enum
import multiprocessing
import os
from dataclasses import dataclass
from pathlib import Path

import numba
from omegaconf import OmegaConf
from shelf import counts

from splh_bench import OnlineHasher

OmegaConf.register_new_resolver("only_once", str)  # a second import in one process would raise
IMPORTED_IN = os.getpid()


@dataclass(eq=False, kw_only=True)
class Steps(OnlineHasher):
    rate: float = 0.5

    def _start(self):
        super()._start()
        assert os.getpid() == IMPORTED_IN  # a fork would have lost any threads of the import
        self.targets_ = self.rng_.choice([-1.0, 1.0], (10, self.n_bits))

    def _chunk_size(self):
        return 50

    def _update(self, X, y):
        gradient = X.T @ (X @ self.W_ - self.targets_[y]) / len(X)
        self.W_ -= self._step(gradient).astype(self.dtype_)

    def _step(self, gradient):
        return self.rate * gradient


class Mode(enum.Enum):
    LEARN = enum.auto()
    REST = enum.auto()


class Slope(enum.StrEnum):
    DOWN = "down"
    UP = "up"


@dataclass(eq=False, kw_only=True)
class Typed(Steps):
    mode: Mode = Mode.LEARN
    slope: Slope = Slope.DOWN
    notes: Path = Path("notes.txt")
    more: Path | None = None

    def _step(self, gradient):
        assert self.notes.suffix == ".txt"
        assert self.more is None or self.more.name
        return super()._step(gradient) * (self.mode is Mode.LEARN and self.slope is Slope.DOWN)


_kernel = None


@dataclass(eq=False, kw_only=True)
class CompiledLate(Steps):
    def _step(self, gradient):
        global _kernel
        rate = self.rate
        _kernel = _kernel or numba.njit(lambda values: rate * values)
        return _kernel(gradient)


@dataclass(eq=False, kw_only=True)
class Counted(Steps):
    """It learns the 30 chunks of one stream, and no more in its process."""

    def _step(self, gradient):
        counts.CHUNKS += 1
        return super()._step(gradient) * (counts.CHUNKS <= 30)


@dataclass(eq=False, kw_only=True)
class Parallel(Steps):
    def _start(self):
        super()._start()
        with multiprocessing.Pool(1) as pool:
            assert pool.map(abs, [-1]) == [1]


@dataclass(eq=False, kw_only=True)
class Stopping(Steps):
    def _start(self):
        breakpoint()
        super()._start()
