"""A database that is encoded anew only when the protocol's `updates` says so."""

import numpy as np

from splh_bench.errors import InputError
from splh_bench.hashing.copying import independent_copy
from splh_bench.hashing.global_generators import seeded_generators
from splh_bench.hashing.learner import StreamLearner, Views
from splh_bench.metrics.mutual_information import mutual_information, neighbours_of
from splh_bench.protocol.centring import Features
from splh_bench.runs.code_sources import OrderedCodes, RunInputs
from splh_bench.runs.database_codes import Rehashed

_TRIGGER_INTERVAL, _RESERVOIR, _LEAST_CHANGE = 100, 1000, 1e-6
_RESERVOIR_SEED, _N_PROBED = 2, 20


class UpdatedByPolicy(Rehashed):
    """A checkpoint scores the hash function that was published last, and counts the updates."""

    def start(self, inputs: RunInputs) -> None:
        super().start(inputs)
        self._policy = inputs.spec.protocol.updates
        self.interval: int = self._policy if isinstance(self._policy, int) else _TRIGGER_INTERVAL
        self._published: StreamLearner | None = None
        self._features = inputs.centring.features
        """They are published with the function, since their mean may move."""
        self._as_published: np.ndarray | None = None
        self._reservoir = np.empty(0, dtype=int)
        """Positions in the stream."""
        self._rng = np.random.default_rng([_RESERVOIR_SEED, inputs.spec.seed])
        self._n_offered = self._n_updates = self._n_bits = 0

    def learn(self, part: slice, views: Views) -> None:
        if not self.n_seen:
            self._published = self.model._untrained(views, self.inputs.stream.labels[part])
            self._features = self.inputs.centring.features
        self._add_to_reservoir(part.start + np.flatnonzero(self.is_learned[part]))
        super().learn(part, views)
        if self.n_seen % self.interval == 0 and self.has_codes():
            self._publish_if_due()

    def _add_to_reservoir(self, new: np.ndarray) -> None:
        room = _RESERVOIR - len(self._reservoir)
        self._reservoir = np.concatenate([self._reservoir, new[:room]])
        slots = self._rng.integers(self._n_offered + np.arange(len(new)) + 1)[room:]
        self._reservoir[slots[slots < _RESERVOIR]] = new[room:][slots < _RESERVOIR]
        self._n_offered += len(new)

    def _publish_if_due(self) -> None:
        if not self._published:  # a method with nothing to start from: its first encoding is free
            self._publish()
        elif self._policy != "never" and self._is_better():
            self._publish()
            spec = self.inputs.spec
            database = spec.split.create().database_at(self.inputs.rows, self.n_seen)
            self._n_updates += 1
            self._n_bits += len(database) * spec.bits * self.model.n_views

    def _publish(self) -> None:
        self._published = independent_copy(self.model)
        self._published._finished_copy = [self.model._finished()]  # spares finishing it again
        self._features = self.inputs.centring.features
        probed = self._probe()  # a function that draws random numbers cannot be checked
        self._as_published = probed if np.array_equal(probed, self._probe()) else None

    def _probe(self) -> np.ndarray:
        """Return the published function's values for a few rows, which must never change."""
        with seeded_generators():
            views = self._features.of(self.inputs.stream.rows[: min(self.interval, _N_PROBED)])
            return self.hash_function()._values_of_views(views)

    def _is_better(self) -> bool:
        """The trigger is part of the learner, so it goes by the labels that the stream gave."""
        stream, rows = self.inputs.stream, self.inputs.stream.rows[self._reservoir]
        new = self.model, self.inputs.centring.features.of(rows)
        old = self.hash_function(), self._features.of(rows)
        after, before = (model._values_of_views(views) for model, views in (new, old))
        if np.abs(after - before).sum() <= _LEAST_CHANGE * len(after):
            return False
        if self._policy != "trigger":
            return True
        is_known = ~stream.is_hidden[self._reservoir]
        if not len(y := stream.labels[self._reservoir[is_known]]):
            return False
        near = neighbours_of(y if y.ndim == 2 else y[:, None] == np.unique(y))
        gained, had = (mutual_information(v[is_known] > 0, near) for v in (after, before))
        return gained > had

    def features(self) -> Features:
        return self._features

    def hash_function(self) -> StreamLearner:
        if not self._published:
            raise InputError(
                f"with updates={self._policy}, no hash function exists by a checkpoint"
            )
        return self._published

    def order_codes(self, queries: np.ndarray, database: np.ndarray) -> OrderedCodes:
        then = self._as_published
        if then is not None and not np.allclose(self._probe(), then):
            raise InputError(
                "a copy of it changes as it goes on learning, so updates cannot keep an old hash"
                " function. Keep its state in attributes, where copy.deepcopy reaches it"
            )
        ordered = super().order_codes(queries, database)
        ordered.costs |= {"table_updates": self._n_updates, "reencoded_bits": self._n_bits}
        return ordered
