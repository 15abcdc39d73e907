"""The streaming loop: learn each stretch of the stream, and order the codes of its checkpoint."""

from functools import partial
from itertools import pairwise
from typing import Any

from splh_bench import plugins
from splh_bench.data.stored import Dataset
from splh_bench.hashing.global_generators import seeded_generators
from splh_bench.hashing.state import size_in_bytes
from splh_bench.metrics.rankers import Reranked
from splh_bench.metrics.score import Score
from splh_bench.protocol.centring import CENTRINGS, Uncentred
from splh_bench.runs.code_sources import CodeSource, OrderedCodes, RunInputs
from splh_bench.runs.database_codes import Frozen, Own, Rehashed
from splh_bench.runs.encoding import Encoder, Progress, no_progress_bar
from splh_bench.runs.scoring import Scorer
from splh_bench.runs.shared_work import SharedWork
from splh_bench.runs.update_policies import UpdatedByPolicy
from splh_bench.specs import RunSpec


def create_source(spec: RunSpec, shared_work: SharedWork | None = None) -> CodeSource:
    """Return the source that the method's file names, or the protocol's around a hash function."""
    if issubclass(plugins.load(spec.method.target), CodeSource):
        return spec.method.create()
    model = spec.build()
    model._shared_work = shared_work
    if spec.protocol.updates:
        return UpdatedByPolicy(model)
    return {"rehashed": Rehashed, "frozen": Frozen, "own": Own}[spec.protocol.database_codes](model)


class Run:
    """One run. Call `learn`, and then `checkpoints`; other runs may use the encoder in between."""

    def __init__(
        self,
        spec: RunSpec,
        data: Dataset,
        scores: dict[str, Score],
        encoder: Encoder,
        threads: int = 1,
        shared_work: SharedWork | None = None,
    ) -> None:
        self.spec, self.data, self._encoder = spec, data, encoder
        self.split, self.rows = spec.split.create(), spec.rows(data)
        self.stream = spec.stream(data, self.rows)
        with seeded_generators(spec.seed):
            self.source = create_source(spec, shared_work)
        is_raw = self.source.takes_raw_features or spec.protocol.raw_features
        centring = Uncentred if is_raw else CENTRINGS[spec.centre_on]
        self.centring = centring(data, self.stream, keeps_distances=bool(spec.protocol.neighbours))
        clocks = (shared_work or SharedWork()).clocks
        has_history = self.split.has_tasks or any(one.needs_history for one in scores.values())
        has_reports = any(one.needs_reports for one in scores.values())
        inputs = self.rows, self.stream, self.centring, encoder, clocks
        self.source.start(RunInputs(spec, data, *inputs, has_history, has_reports))
        self.scorer = Scorer(spec, data, self.rows, scores, threads)
        self._ordered: dict[int, OrderedCodes] = {}
        self._scored: list[dict[str, Any]] = []

    def learn(self, curve: bool, progress: Progress = no_progress_bar) -> None:
        """Go through the stream. Without `curve`, only its end and those of tasks are scored."""
        length, task_ends = len(self.rows.stream), self.split.task_ends(self.rows)
        checkpoints = task_ends or range(0, length, self.spec.protocol.checkpoint_every)
        borders = sorted(
            {0, *checkpoints, *range(0, length, self.source.interval or length), length}
        )
        with seeded_generators(self.spec.seed, 0):
            for start, n_seen in progress(pairwise(borders), "Streaming", len(borders) - 1):
                part = slice(start, n_seen)
                self.source.learn(part, self.centring.arriving(part))
                is_wanted = n_seen in checkpoints and bool(curve or task_ends)
                if n_seen == length or (is_wanted and self.source.has_codes()):
                    self._order(n_seen)
                if n_seen in checkpoints:
                    self.source.start_stretch()
        # Until it is scored, the run holds its model, that model's finished copy, and its stream.
        self._encoder.hold(2 * size_in_bytes(self.source.hash_function()))
        self._encoder.hold(size_in_bytes([self.stream, self.rows]))

    def checkpoints(self) -> list[dict[str, Any]]:
        """Return the scores at each checkpoint that was wanted."""
        self._score_ordered()
        true, given = self.data.array("labels")[self.stream.rows], self.stream.labels
        if true.ndim == 2 and self.spec.corruptions_in_effect:  # its strength does not say these
            changed, emptied = (true != given).any(axis=1).mean(), self.stream.is_hidden.mean()
            self._scored[-1] |= {"share_relabelled": changed, "share_without_label": emptied}
        return self._scored

    def _order(self, n_seen: int) -> None:
        # What encoding and scoring draw must not change what training draws later.
        with seeded_generators(self.spec.seed, n_seen):
            database = self.spec.database_at(self.rows, n_seen)
            ordered = self._ordered[n_seen] = self.source.order_codes(self.rows.queries, database)
        if count := self.spec.protocol.rerank:
            features = self.source.features()
            ordered.ranker = Reranked(ordered.ranker, count, partial(features.of_view, 0))
        if self.spec.timed or self._encoder.is_full or not self.spec.traits.shares_work:
            self._score_ordered()

    def _score_ordered(self) -> None:
        for n_seen in list(self._ordered):
            with seeded_generators(self.spec.seed, n_seen):
                self._scored.append(self.scorer.score(n_seen, self._ordered.pop(n_seen)))
