"""Where the codes of queries and database come from: the protocol's `database_codes`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from splh_bench.data.stored import Dataset
from splh_bench.errors import InputError
from splh_bench.hashing.learner import StreamLearner, Views
from splh_bench.hashing.state import size_in_bytes
from splh_bench.metrics.codes import pack
from splh_bench.protocol.centring import Uncentred
from splh_bench.protocol.split import Rows
from splh_bench.protocol.stream import Stream
from splh_bench.runs.encoding import Encoder
from splh_bench.specs import RunSpec, Traits

Codes = tuple[np.ndarray, np.ndarray]
"""Those of one view of the queries and of the database, packed."""


@dataclass
class RunInputs:
    """What a source of codes is given."""

    spec: RunSpec
    data: Dataset
    rows: Rows
    stream: Stream
    centring: Uncentred
    encoder: Encoder
    clocks: Callable[[], np.ndarray]
    """Returns the seconds on the clock and of the CPU."""


@dataclass
class OrderedCodes:
    """A checkpoint's codes, which may still have to be made."""

    of_views: list[Callable[[], Codes]]
    costs: dict[str, Any] = field(default_factory=dict)
    """By column of `runs.csv`."""
    encoding_seconds: np.ndarray | None = None
    """On the clock and of the CPU. They are known once the codes have been made."""

    def collect(self) -> tuple[list[Codes], dict[str, Any]]:
        """Return the codes of each view, and all that they have cost."""
        codes = [of_view() for of_view in self.of_views]
        if self.encoding_seconds is None:
            return codes, self.costs
        return codes, self.costs | _on_both_clocks("encode", self.encoding_seconds)


def _on_both_clocks(work: str, seconds: np.ndarray) -> dict[str, float]:
    return {f"{work}_seconds": seconds[0], f"{work}_cpu_seconds": seconds[1]}


class CodeSource:
    """Gives the codes at a checkpoint. Queries and database may be encoded in different ways.

    A method's YAML file may name a subclass in place of a hash function. It then writes `traits`.
    """

    version: ClassVar[int] = 1
    """A built-in subclass raises this when its results change, which outdates reused records."""
    takes_raw_features = False
    interval: int | None = None
    """If set, a part of the stream ends at every multiple of this many samples."""

    def traits(self, spec: RunSpec) -> Traits:
        raise NotImplementedError

    def start(self, inputs: RunInputs) -> None:
        self.inputs = inputs

    def learn(self, part: slice, views: Views) -> None:
        """Take the next part of the stream: its positions, and its features."""

    def start_stretch(self) -> None:
        """Note that a checkpoint has passed, whether or not it was scored."""

    def has_codes(self) -> bool:
        """Return whether a checkpoint before the end of the stream can be scored now."""
        return False

    def order_codes(self, queries: np.ndarray, database: np.ndarray) -> OrderedCodes:
        raise NotImplementedError

    def hash_function(self) -> StreamLearner | None:
        """Return the model that encodes the queries, if there is one."""
        return None

    def cautions(self) -> list[str]:
        """Return what a reader must know before trusting the codes."""
        return []


class Rehashed(CodeSource):
    """At a checkpoint, today's hash function encodes queries and database from their features."""

    def __init__(self, model: StreamLearner) -> None:
        self.model, self.takes_raw_features = model, model.takes_raw_features
        self.n_seen = 0
        self._training_seconds, self._before_the_stretch = np.zeros(2), np.zeros(2)

    def start(self, inputs: RunInputs) -> None:
        super().start(inputs)
        takes_all = not self.model.supervised or self.model.learns_unlabelled
        self.is_learned = ~inputs.stream.is_hidden | takes_all
        """Which of the stream's samples the method gets."""
        if not self.is_learned.any():
            raise InputError("the method needs labels, and no sample of the stream has one")

    def learn(self, part: slice, views: Views) -> None:
        labels, is_learned = self.inputs.stream.labels[part], self.is_learned[part]
        if not is_learned.all():
            views, labels = [X[is_learned] for X in views], labels[is_learned]
        if len(labels):
            start = self.inputs.clocks()
            self.model._learn_views(views, labels)
            self._training_seconds += self.inputs.clocks() - start
        self.n_seen = part.stop

    def start_stretch(self) -> None:
        self._before_the_stretch = self._training_seconds.copy()

    def has_codes(self) -> bool:
        return self.model.n_samples_seen_ > 0

    def order_codes(self, queries: np.ndarray, database: np.ndarray) -> OrderedCodes:
        start = self.inputs.clocks()
        finished = self.model._finished()  # some methods solve for their weights only now
        training = self._training_seconds + self.inputs.clocks() - start
        costs = {
            **_on_both_clocks("train", training),
            **_on_both_clocks("stretch", training - self._before_the_stretch),
            # Only the finished copy has learned the samples that wait for a full chunk.
            "state_mb": max(size_in_bytes(self.model), size_in_bytes(finished)) / 1e6,
        }
        self._bill = np.zeros(2)
        of_views = [self._order_view(view, queries, database) for view in self._views()]
        return OrderedCodes(of_views, costs, self._bill)

    def hash_function(self) -> StreamLearner:
        return self.model

    def _views(self) -> range:
        return range(self.model.n_views)

    def _order_view(
        self, view: int, queries: np.ndarray, database: np.ndarray
    ) -> Callable[[], Codes]:
        of_both = self._order_rows(view, np.concatenate([queries, database]))

        def codes() -> Codes:
            both = of_both()
            return both[: len(queries)], both[len(queries) :]

        return codes

    def _order_rows(
        self, view: int, rows: np.ndarray, as_queries: bool = False
    ) -> Callable[[], np.ndarray]:
        inputs, function = self.inputs, self.hash_function()._hash_function(view, as_queries)
        source = inputs.centring.features, view, rows
        return inputs.encoder.order(function, inputs.spec.bits, source, self._bill)

    def _order_with_stored(
        self, view: int, database: np.ndarray, stored_rows: np.ndarray, stored: np.ndarray
    ) -> Callable[[], np.ndarray]:
        """The database gets the `stored` codes of the `stored_rows`, and new ones for the rest."""
        n_items = self.inputs.spec.dataset.n_items
        of_the_rest = self._order_rows(view, database[~np.isin(database, stored_rows)])

        def codes() -> np.ndarray:
            position = np.full(n_items, -1)
            position[stored_rows] = np.arange(len(stored_rows))
            is_stored = position[database] >= 0
            merged = np.empty((len(database), stored.shape[1]), dtype=stored.dtype)
            merged[is_stored] = stored[position[database[is_stored]]]
            merged[~is_stored] = of_the_rest()
            return merged

        return codes


class Frozen(Rehashed):
    """An item keeps the code that it got once its batch had been learned.

    A batch ends after every `freeze_every` samples, and with each task. Items that arrive before
    the method has seen a label wait for its first hash function.
    """

    def start(self, inputs: RunInputs) -> None:
        super().start(inputs)
        protocol = inputs.spec.protocol
        self.interval: int = protocol.freeze_every or protocol.checkpoint_every
        self._ends = {*inputs.spec.split.create().task_ends(inputs.rows), len(inputs.rows.stream)}
        self._batch: list[Views] = []
        no_codes = np.empty((0, -(-inputs.spec.bits // 32)), dtype=np.uint32)
        self._stored = [no_codes for _ in self._views()]

    def learn(self, part: slice, views: Views) -> None:
        super().learn(part, views)
        self._batch.append(views)
        if (self.n_seen % self.interval == 0 or self.n_seen in self._ends) and self.has_codes():
            for view, parts in enumerate(zip(*self._batch, strict=True)):
                codes = pack(self.model._codes_of_view(np.concatenate(parts), view))
                self._stored[view] = np.concatenate([self._stored[view], codes])
            self._batch = []

    def _order_view(
        self, view: int, queries: np.ndarray, database: np.ndarray
    ) -> Callable[[], Codes]:
        stored, of_queries = self._stored[view], self._order_rows(view, queries)
        rows = self.inputs.stream.rows[: len(stored)]
        of_database = self._order_with_stored(view, database, rows, stored)
        return lambda: (of_queries(), of_database())


class Own(Rehashed):
    """The method supplies the codes that it has stored, and encodes queries in its own way."""

    def _order_view(
        self, view: int, queries: np.ndarray, database: np.ndarray
    ) -> Callable[[], Codes]:
        of_queries = self._order_rows(view, queries, as_queries=True)
        if (stored := self.model._stored_codes_of_view(view)) is None:
            of_database = self._order_rows(view, database)
        else:
            rows = self.inputs.stream.rows[self.is_learned][: len(stored)]
            of_database = self._order_with_stored(view, database, rows, pack(stored))
        return lambda: (of_queries(), of_database())
