"""How a hash function comes to the database's codes: the protocol's `database_codes`."""

from collections.abc import Callable

import numpy as np

from splh_bench.errors import InputError
from splh_bench.hashing.global_generators import seeded_generators
from splh_bench.hashing.learner import StreamLearner, Views
from splh_bench.hashing.reports import Reports
from splh_bench.hashing.state import size_in_bytes
from splh_bench.metrics.codes import pack
from splh_bench.metrics.evaluation import RANKERS
from splh_bench.protocol.split import arrival_times
from splh_bench.runs.code_sources import Codes, CodeSource, OrderedCodes, RunInputs, on_both_clocks

LaterCodes = Callable[[], np.ndarray]
"""Returns some rows' codes, which may only then be made."""


class Rehashed(CodeSource):
    """At a checkpoint, today's hash function encodes queries and database from their features."""

    def __init__(self, model: StreamLearner) -> None:
        self.model, self.takes_raw_features = model, model.takes_raw_features
        self.n_seen = 0
        self._training_seconds, self._before_the_stretch = np.zeros(2), np.zeros(2)
        self._finishing_seconds, self._encoding_seconds = np.zeros(2), np.zeros(2)

    def start(self, inputs: RunInputs) -> None:
        super().start(inputs)
        takes_all = not self.model.supervised or self.model.learns_unlabelled
        self.is_learned = ~inputs.stream.is_hidden | takes_all
        """Which of the stream's samples the method gets."""
        if not self.is_learned.any():
            raise InputError("the method needs labels, and no sample of the stream has one")
        self._task_ends = inputs.spec.split.create().task_ends(inputs.rows)
        self.model._stream_length = int(self.is_learned.sum())
        if inputs.needs_reports:
            self.model._reports = Reports()

    def learn(self, part: slice, views: Views) -> None:
        labels, is_learned = self.inputs.stream.labels[part].copy(), self.is_learned[part]
        if not is_learned.all():
            views, labels = [X[is_learned] for X in views], labels[is_learned]
        ends_a_task = part.stop in self._task_ends
        if len(labels) or ends_a_task:
            start = self.inputs.clocks()
            if len(labels):
                self.model._learn_views(views, labels)
            if ends_a_task:  # so that no update holds two tasks
                self.model._end_chunk()
            self._training_seconds += self.inputs.clocks() - start
            self._finishing_seconds = np.zeros(2)
        self.n_seen = part.stop

    def start_stretch(self) -> None:
        self._before_the_stretch = self._training_seconds.copy()

    def has_codes(self) -> bool:
        return self.model.n_samples_seen_ > 0

    def order_codes(self, queries: np.ndarray, database: np.ndarray) -> OrderedCodes:
        finished = self._finish()
        training = self._training_seconds + self._finishing_seconds
        costs = {
            **on_both_clocks("train", training),
            **on_both_clocks("stretch", training - self._before_the_stretch),
            # Only the finished copy has learned the samples that wait for a full chunk.
            "state_mb": max(size_in_bytes(self.model), size_in_bytes(finished)) / 1e6,
        }
        of_views = [self._order_view(view, queries, database) for view in self._views()]
        seconds, self._encoding_seconds = self._encoding_seconds, np.zeros(2)
        reports = finished._reports.curves() if finished._is_reporting else {}
        ranker = RANKERS[self.inputs.spec.protocol.ranking]
        return OrderedCodes(of_views, costs, seconds, ranker, reports)

    def hash_function(self) -> StreamLearner:
        return self.model

    def _finish(self) -> StreamLearner:
        """Return the finished model. Some methods solve for their weights only now."""
        start, finished = self.inputs.clocks(), self.model._finished()
        self._finishing_seconds += self.inputs.clocks() - start
        return finished

    def _views(self) -> range:
        return range(self.model.n_views)

    def _order_view(
        self, view: int, queries: np.ndarray, database: np.ndarray
    ) -> Callable[[], Codes]:
        of_queries = self._order_queries(view, queries)
        of_database = self._order_database(view, database)
        return lambda: (of_queries(), of_database())

    def _order_queries(self, view: int, queries: np.ndarray) -> LaterCodes:
        protocol = self.inputs.spec.protocol
        as_queries = protocol.database_codes == "own"
        if protocol.ranking == "hamming":
            return self._order_rows(view, queries, as_queries)
        start, X = self.inputs.clocks(), self.features().of_view(view, queries)
        values = np.asarray(self.hash_function()._values_of_view(X, view, as_queries))
        self._encoding_seconds += self.inputs.clocks() - start
        if values.shape != (len(X), self.model.n_bits) or not np.isfinite(values).all():
            raise InputError("its decision_function must return a finite value for each bit")
        return lambda: values

    def _order_database(self, view: int, database: np.ndarray) -> LaterCodes:
        return self._order_rows(view, database)

    def _order_rows(self, view: int, rows: np.ndarray, as_queries: bool = False) -> LaterCodes:
        function = self.hash_function()._hash_function(view, as_queries)
        source, seconds = (self.features(), view, rows), self._encoding_seconds
        return self.inputs.encoder.order(function, self.model.n_bits, source, seconds)

    def _assembled(
        self, database: np.ndarray, parts: list[tuple[np.ndarray, LaterCodes]]
    ) -> LaterCodes:
        """Return the database's codes from those of some sets of rows, which cover it."""
        n_items = self.inputs.spec.dataset.n_items

        def codes() -> np.ndarray:
            rows = np.concatenate([some for some, _ in parts])
            position = np.empty(n_items, dtype=int)
            position[rows] = np.arange(len(rows))
            return np.concatenate([of_some() for _, of_some in parts])[position[database]]

        return codes


class Frozen(Rehashed):
    """An item keeps the code of the hash function that exists when its batch arrives.

    A batch ends after every `freeze_every` samples, and with each task. The items that arrive
    before there is a hash function get the first one.
    """

    def start(self, inputs: RunInputs) -> None:
        super().start(inputs)
        protocol, rows = inputs.spec.protocol, inputs.rows
        self.interval: int = protocol.freeze_every or protocol.checkpoint_every
        length, task_ends = len(rows.stream), self._task_ends
        self._ends = sorted({*range(self.interval, length, self.interval), *task_ends, length})
        self._arrivals, self._encoded_until = arrival_times(rows), 0
        self._stored: list[list[tuple[np.ndarray, LaterCodes]]] = [[] for _ in self._views()]

    def learn(self, part: slice, views: Views) -> None:
        super().learn(part, views)
        if self.n_seen in self._ends and super().has_codes():
            until = next((end for end in self._ends if end > self.n_seen), self.n_seen)
            is_due = (self._encoded_until < self._arrivals) & (self._arrivals <= until)
            rows, self._encoded_until = self.inputs.rows.database[is_due], until
            with seeded_generators(self.inputs.spec.seed, self.n_seen):
                self._finish()
                for view, stored in enumerate(self._stored):
                    stored.append((rows, self._order_rows(view, rows)))

    def has_codes(self) -> bool:
        return self._encoded_until > 0

    def _order_database(self, view: int, database: np.ndarray) -> LaterCodes:
        return self._assembled(database, list(self._stored[view]))


class Own(Rehashed):
    """The method supplies the codes that it has stored, and encodes queries in its own way."""

    def _order_database(self, view: int, database: np.ndarray) -> LaterCodes:
        if (stored := self.model._stored_codes_of_view(view)) is None:
            return self._order_rows(view, database)
        rows, packed = self.inputs.stream.rows[self.is_learned][: len(stored)], pack(stored)
        rest = database[~np.isin(database, rows)]
        return self._assembled(
            database, [(rows, lambda: packed), (rest, self._order_rows(view, rest))]
        )
