"""Product quantisation (Jégou, Douze and Schmid, TPAMI 2011), as faiss does it.

The features are cut into one part for each byte of the code, and each part is replaced by the
nearest of 256 centres. The query stays real-valued.
"""

from dataclasses import dataclass
from typing import Any

import faiss
import numpy as np

from splh_bench.errors import InputError
from splh_bench.hashing.learner import Views
from splh_bench.metrics.task import Task
from splh_bench.metrics.vector_rankers import VectorRanker
from splh_bench.runs.code_sources import OrderedCodes, RunInputs, on_both_clocks
from splh_bench.specs import RunSpec

from .float_search import Reference

_CENTRES, _BLOCK = 256, 8192


@dataclass(frozen=True)
class Quantised(VectorRanker):
    """The database holds the quantiser's bytes, filled up to whole words."""

    quantiser: Any

    def vectors(self, stored: np.ndarray, task: Task) -> np.ndarray:
        return self.quantiser.decode(self._bytes(stored))

    def search(self, task: Task, k: int) -> np.ndarray:
        """faiss's own search by tables is what a user of PQ would time."""
        if task.own_places is not None:
            return super().search(task, k)
        index = faiss.IndexPQ(self.quantiser.d, self.quantiser.M, 8)
        index.pq, index.is_trained = self.quantiser, True
        index.add_sa_codes(self._bytes(task.database))
        return index.search(task.queries, k)[1]

    def _bytes(self, stored: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(stored.view(np.uint8)[:, : self.quantiser.M])


@dataclass(kw_only=True)
class ProductQuantisation(Reference):
    """It keeps the stream, and finds its centres anew at each checkpoint that is scored."""

    def _obstacle(self, spec: RunSpec) -> str | None:
        if spec.bits % 8 or spec.bits // 8 > spec.dataset.n_features:
            return "needs a whole number of bytes, and no more of them than features"
        if spec.protocol.stream < _CENTRES:
            return f"needs a stream of {_CENTRES} samples or more"
        if spec.protocol.database_codes == "frozen":
            return "cannot read old codes with new centres"
        return super()._obstacle(spec)

    def start(self, inputs: RunInputs) -> None:
        super().start(inputs)
        self._n_parts = inputs.spec.bits // 8
        self._stream: list[np.ndarray] = []

    def learn(self, part: slice, views: Views) -> None:
        self._stream.append(self._padded(views[0]))

    def has_codes(self) -> bool:
        return super().has_codes() and sum(map(len, self._stream)) >= _CENTRES

    def order_codes(self, queries: np.ndarray, database: np.ndarray) -> OrderedCodes:
        start, X = self.inputs.clocks(), np.concatenate(self._stream)
        if len(X) < _CENTRES:
            raise InputError(f"it needs {_CENTRES} samples, and this stream has {len(X)}")
        quantiser = faiss.ProductQuantizer(X.shape[1], self._n_parts, 8)
        quantiser.cp.seed, quantiser.cp.min_points_per_centroid = self.inputs.spec.seed, 1
        quantiser.train(X)
        trained = self.inputs.clocks()
        codes = np.zeros((len(database), -(-self._n_parts // 4) * 4), np.uint8)
        for first in range(0, len(database), _BLOCK):
            block = self._padded(self.features().of_view(0, database[first : first + _BLOCK]))
            codes[first : first + _BLOCK, : self._n_parts] = quantiser.compute_codes(block)
        sides = self._padded(self.features().of_view(0, queries)), codes.view(np.uint32)
        costs = on_both_clocks("train", trained - start)
        costs["state_mb"] = (X.nbytes + 4 * _CENTRES * X.shape[1]) / 1e6
        encoding = self.inputs.clocks() - trained
        return OrderedCodes([lambda: sides], costs, encoding, Quantised(quantiser))

    def _padded(self, X: np.ndarray) -> np.ndarray:
        """faiss needs parts of equal length."""
        return np.pad(X, ((0, 0), (0, -X.shape[1] % self._n_parts)))
