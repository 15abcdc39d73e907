"""Product quantisation (Jégou, Douze and Schmid, TPAMI 2011), as faiss does it.

The features are cut into one part for each byte of the code, and each part is replaced by the
nearest of 256 centres. The query stays real-valued. A rotation first can even out the parts: a
random one, or that of optimised PQ (Ge, He, Ke and Sun, CVPR 2013).
"""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal

import faiss
import numpy as np

from splh_bench.errors import InputError
from splh_bench.hashing.learner import Views
from splh_bench.metrics.search_set import SearchSet
from splh_bench.metrics.vector_rankers import VectorRanker
from splh_bench.runs.code_sources import OrderedCodes, RunInputs, on_both_clocks
from splh_bench.specs import RunSpec, Traits

from .float_search import Reference

_CENTRES, _BLOCK = 256, 8192
_OPQ_ITERATIONS, _OPQ_MOST_FEATURES = 15, 256


@dataclass(frozen=True)
class Quantised(VectorRanker):
    """The database holds the quantiser's bytes, filled up to whole words."""

    quantiser: Any

    def vectors(self, stored: np.ndarray, search_set: SearchSet) -> np.ndarray:
        return self.quantiser.decode(self._bytes(stored))

    def search(self, search_set: SearchSet, k: int) -> np.ndarray:
        """faiss's own search by tables is what a user of PQ would time."""
        if search_set.own_places is not None:
            return super().search(search_set, k)
        index = faiss.IndexPQ(self.quantiser.d, self.quantiser.M, 8)
        index.pq, index.is_trained = self.quantiser, True
        index.add_sa_codes(self._bytes(search_set.database))
        return index.search(search_set.queries, k)[1]

    def _bytes(self, stored: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(stored.view(np.uint8)[:, : self.quantiser.M])


@dataclass(kw_only=True)
class ProductQuantisation(Reference):
    """It keeps the stream, and finds its centres anew at each checkpoint that is scored.

    Parameters
    ----------
    rotation : what turns the features first. OPQ also reduces wide features to about 256.
    """

    rotation: Literal["none", "random", "opq"] = "random"

    version: ClassVar[int] = 2

    def traits(self, spec: RunSpec) -> Traits:
        return replace(super().traits(spec), reads_old_codes=False)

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
        self._stream.append(spread(views[0], self._n_parts))

    def has_codes(self) -> bool:
        return super().has_codes() and sum(map(len, self._stream)) >= _CENTRES

    def order_codes(self, queries: np.ndarray, database: np.ndarray) -> OrderedCodes:
        start, X = self.inputs.clocks(), np.concatenate(self._stream)
        if len(X) < _CENTRES:
            raise InputError(f"it needs {_CENTRES} samples, and this stream has {len(X)}")
        self._turn = self._fitted_rotation(X)
        turned = self._turn.apply(X) if self._turn else X
        quantiser = self._quantiser(turned.shape[1])
        quantiser.train(turned)
        trained = self.inputs.clocks()
        codes = np.zeros((len(database), -(-self._n_parts // 4) * 4), np.uint8)
        for first in range(0, len(database), _BLOCK):
            block = self._vectors(database[first : first + _BLOCK])
            codes[first : first + _BLOCK, : self._n_parts] = quantiser.compute_codes(block)
        sides = self._vectors(queries), codes.view(np.uint32)
        costs = on_both_clocks("train", trained - start)
        n_weights = (_CENTRES + (X.shape[1] if self._turn else 0)) * quantiser.d
        costs["state_mb"] = (X.nbytes + 4 * n_weights) / 1e6
        encoding = self.inputs.clocks() - trained
        return OrderedCodes([lambda: sides], costs, encoding, Quantised(quantiser))

    @property
    def _seed(self) -> int:
        return self.inputs.spec.seed % 2**31  # faiss takes a signed 32-bit number

    def _quantiser(self, n_features: int) -> Any:
        quantiser = faiss.ProductQuantizer(n_features, self._n_parts, 8)
        quantiser.cp.seed, quantiser.cp.min_points_per_centroid = self._seed, 1
        return quantiser

    def _fitted_rotation(self, X: np.ndarray) -> Any:
        n_features = X.shape[1]
        if self.rotation == "none":
            return None
        if self.rotation == "random":
            turn: Any = faiss.RandomRotationMatrix(n_features, n_features)
            turn.init(self._seed)
            return turn
        n_kept = min(n_features, -(-_OPQ_MOST_FEATURES // self._n_parts) * self._n_parts)
        turn, quantiser = (
            faiss.OPQMatrix(n_features, self._n_parts, n_kept),
            self._quantiser(n_kept),
        )
        turn.niter, turn.pq = _OPQ_ITERATIONS, quantiser
        turn.train(X)
        turn.pq = None  # faiss keeps a bare pointer
        return turn

    def _vectors(self, rows: np.ndarray) -> np.ndarray:
        X = spread(self.features().of_view(0, rows), self._n_parts)
        return self._turn.apply(X) if self._turn else X


def spread(X: np.ndarray, n_parts: int) -> np.ndarray:
    """Return the features in parts of equal length, as faiss needs. A short part ends in a zero."""
    length, parts = -(-X.shape[1] // n_parts), np.array_split(X, n_parts, axis=1)
    return np.hstack([np.pad(part, ((0, 0), (0, length - part.shape[1]))) for part in parts])
