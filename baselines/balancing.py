"""What `auto` means for the chunks and the pair weights of BSODH and FOH.

Their authors set both for a long stream of ten equal classes. On such a stream, `auto` gives the
authors' chunks, and their weights to within the chance differences between the classes' counts.
"""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from splh_bench.hashing.base import OnlineHasher
from splh_bench.hashing.parameters import Auto, Count

_AUTHORS_SHARE = 0.1


def relative_shares(n_similar: np.ndarray, n_stored: float) -> np.ndarray:
    """For each class, the share of stored items that are similar to it, over the authors' tenth.

    The result is a column. A class without any counts as having one.
    """
    return np.maximum(n_similar, 1)[:, None] / max(n_stored, 1) / _AUTHORS_SHARE


@dataclass(eq=False, kw_only=True)
class ChunkedHasher(OnlineHasher):
    """A method that only stores its first chunk of `n_t` samples, and so needs several.

    With `n_t="auto"` a chunk has `longest_chunk` samples, unless the stream is too short for
    `fewest_chunks` of them: it is then cut into that many. The start of the stream waits until
    that is known. In a run, the harness says how many labelled samples will come.
    """

    n_t: Count | Auto = "auto"
    longest_chunk: Count = 2000

    fewest_chunks: ClassVar[int] = 2

    def _chunk_size(self) -> int:
        if self.n_t != "auto":
            return self.n_t
        return self.longest_chunk * (self.fewest_chunks if self._may_be_short() else 1)

    def _may_be_short(self) -> bool:
        is_long = self._stream_length >= self.fewest_chunks * self.longest_chunk
        return self.n_t == "auto" and not (self.classes_ or is_long)

    def _learn(self, X: np.ndarray, y: np.ndarray) -> None:
        size = math.ceil(len(X) / self.fewest_chunks) if self._may_be_short() else len(X)
        for start in range(0, len(X), size):
            super()._learn(X[start : start + size], y[start : start + size])
