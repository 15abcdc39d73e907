"""Carrying out one run, in whatever process it has been sent to."""

import json
import platform
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from threadpoolctl import threadpool_limits

from splh_bench import plugins
from splh_bench.compiled import kernel_cache_of
from splh_bench.data.stored import Dataset
from splh_bench.errors import DivergenceError, InputError
from splh_bench.files import safe_name
from splh_bench.fingerprint import is_ours
from splh_bench.hashing.global_generators import seeded_generators
from splh_bench.metrics.evaluation import evaluate
from splh_bench.records.code_version import CodeVersions
from splh_bench.records.named_files import Snapshot
from splh_bench.records.provenance import LoadWatch, provenance
from splh_bench.records.record import TIMES, Code, Outcome, Problem, Record, Request
from splh_bench.records.store import write_record
from splh_bench.runs import saving
from splh_bench.runs.database_codes import Rehashed
from splh_bench.runs.encoding import Encoder, Progress, no_progress_bar
from splh_bench.runs.run_warnings import cautions_about, learned_nothing
from splh_bench.runs.shared_work import SharedWork
from splh_bench.runs.streaming import Run
from splh_bench.specs import RunSpec

_WARM_UP_SAMPLES = 2100
_EDITED = "its source code changed after the command started"


@dataclass(frozen=True)
class Job:
    """A run, with all that another process needs to do it."""

    request: Request
    code: Code
    """The digests of the code as the command found it."""
    files: Snapshot
    """The files that its parameters name, as the command found them."""
    data: Dataset
    results_dir: Path
    folders: list[Path]
    """The user's folders, in which plug-ins are found."""
    source: list[str]
    """The words of a command that choose those folders, the data and the scores."""
    save: list[str]
    main_score: str
    """What a launcher of Hydra's returns."""

    @property
    def spec(self) -> RunSpec:
        return self.request.spec


@dataclass
class _TrainedRun:
    """A run that has learned its stream, and waits for its codes."""

    job: Job
    run: Run
    threads: int
    load: LoadWatch


class Worker:
    """Does runs one after another. It maps each dataset and compiles each method only once.

    A user's plug-in may keep anything in its globals, so its run must be the first in its process.
    """

    def __init__(self, versions: CodeVersions | None = None) -> None:
        self._versions = versions or CodeVersions()
        self._datasets: dict[Path, Dataset] = {}
        self._warmed_up: set[str] = set()

    def carry_out(
        self, jobs: list[Job], threads: int = 1, progress: Progress = no_progress_bar
    ) -> list[Outcome]:
        """Do runs that differ only in their code length, and store their records.

        They share their passes over the database. `threads` encode and score; training has one.
        """
        threads = 1 if jobs[0].spec.timed else threads
        encoder, shared_work = Encoder(threads, progress), SharedWork() if jobs[1:] else None
        outcomes: dict[int, Outcome] = {}
        waiting: dict[int, _TrainedRun] = {}
        for place, job in enumerate(jobs):
            n_flushes = encoder.n_flushes
            with _noting_failure(job, outcomes, place):
                waiting[place] = self._learn(job, encoder, threads, shared_work, progress)
            if place == len(jobs) - 1 or encoder.is_full or encoder.n_flushes > n_flushes:
                for earlier in list(waiting):
                    with _noting_failure(jobs[earlier], outcomes, earlier):
                        outcomes[earlier] = self._finish(waiting.pop(earlier))
                encoder = Encoder(threads, progress)
        return [outcomes[place] for place in range(len(jobs))]

    def _learn(
        self,
        job: Job,
        encoder: Encoder,
        threads: int,
        shared_work: SharedWork | None,
        progress: Progress,
    ) -> _TrainedRun:
        for plugin in job.request.parts.values():
            plugins.load(plugin.target)  # first, so that no edit comes between the check and this
        self._check_inputs(job)
        if job.data.folder not in self._datasets:
            self._datasets = {job.data.folder: job.data}  # the last dataset's maps are let go
        data = self._datasets[job.data.folder]
        scores = {score.name: score.create() for score in job.request.scores}
        with _method_loaded(job.spec):
            self._warm_up(job, data)
            load = LoadWatch()
            run = Run(job.spec, data, scores, encoder, threads, shared_work)
            run.learn(job.request.curve, progress)
        return _TrainedRun(job, run, threads, load)

    def _finish(self, trained: _TrainedRun) -> Outcome:
        job, run, spec = trained.job, trained.run, trained.job.spec
        with _method_loaded(spec):
            checkpoints = run.checkpoints()
            made_by = {**provenance(), "threads": trained.threads, "source": job.source}
            if spec.timed and trained.load.was_busy():
                made_by["busy"] = True
            with seeded_generators(spec.seed):
                if cautions := list(dict.fromkeys(cautions_about(run))):
                    made_by["cautions"] = cautions
                if learned_nothing(run):
                    checkpoints[-1]["learned_nothing"] = 1
        job.data.check_unchanged()
        record = Record(
            spec,
            job.code,
            job.request.curve or run.split.has_tasks,
            _rounded(checkpoints),
            made_by,
            datetime.now(UTC).isoformat(timespec="milliseconds"),
            self._versions.versions(job.request),
            job.files.after_the_run(),
        )
        with _method_loaded(spec):
            saving.save(run, job.save, saving.folder_of(record, job.results_dir))
            if spec.timed and job.request.has_users_code:
                record = _timed_again(record, job, run.data)
        write_record(record, job.results_dir)
        return Outcome(job.request, record)

    def _check_inputs(self, job: Job) -> None:
        if self._versions.digests(job.request) != job.code:
            raise InputError(_EDITED)
        job.data.check_unchanged()

    def _warm_up(self, job: Job, data: Dataset) -> None:
        """Compile or load the kernels before any timer starts. One process compiles for all.

        No code of a user's learns here, as that would leave samples in its globals.
        """
        spec = job.spec
        method, top_k = spec.method, 1 if spec.protocol.top_k else None
        locks = data.folder.parents[2] / "locks"
        locks.mkdir(exist_ok=True)
        if (key := f"scores {top_k}") not in self._warmed_up:
            with FileLock(locks / safe_name(f"{platform.node()}-metrics")):
                load_scoring_kernels(top_k)
            self._warmed_up.add(key)
        if not all(is_ours(one.target) for one in (method, spec.split, *spec.corruptions)):
            return
        # A switch may choose another kernel, and the size of a number does not.
        switches = [
            bool(v) if isinstance(v, int | float) else v for v in method.parameters.values()
        ]
        if (key := repr([method.target, bool(method.anchors), switches])) not in self._warmed_up:
            lock = FileLock(locks / safe_name(f"{platform.node()}-{method.name}"))
            # Whether the method fails is for the whole stream to say.
            with lock, suppress(Exception), seeded_generators(spec.seed):
                _learn_the_start_of_the_stream(spec, data)
            self._warmed_up.add(key)


def carry_out(job: Job, threads: int = 1, versions: CodeVersions | None = None) -> Outcome:
    """Do one job in a process that has been started for it."""
    with plugins.importing_from(job.folders):
        return Worker(versions).carry_out([job], threads)[0]


def _timed_again(record: Record, job: Job, data: Dataset) -> Record:
    """Return the record with the times of a second run, which finds its kernels compiled.

    The scores stay those of the first, as the second may meet what that left in a global.
    """
    scores = {score.name: score.create() for score in job.request.scores}
    load = LoadWatch()
    try:
        run = Run(job.spec, data, scores, Encoder())
        run.learn(job.request.curve)
        pairs = list(zip(record.checkpoints, _rounded(run.checkpoints()), strict=True))
    except Exception as error:
        caution = (
            f"The times of {job.spec.method.label} include any compiling, since it cannot run twice"
            f" in one process ({type(error).__name__})."
        )
        made_by = record.provenance | {"cautions": [*record.cautions, caution]}
        return replace(record, provenance=made_by)
    timed = tuple(name for name, score in scores.items() if score.needs_timing)
    checkpoints = [
        first | {key: second[key] for key in second if key in TIMES or key.startswith(timed)}
        for first, second in pairs
    ]
    made_by = record.provenance | {"busy": load.was_busy()}
    return replace(record, checkpoints=checkpoints, provenance=made_by)


@contextmanager
def _method_loaded(spec: RunSpec) -> Iterator[None]:
    """Hold BLAS to one thread, so that workers do not crowd each other and sums repeat."""
    with kernel_cache_of(plugins.load(spec.method.target).__module__), threadpool_limits(1):
        yield


@contextmanager
def _noting_failure(job: Job, outcomes: dict[int, Outcome], place: int) -> Iterator[None]:
    """Turn an error in the block into the job's outcome, since the other runs must go on."""
    try:
        yield
    except (InputError, DivergenceError) as error:
        outcomes[place] = Outcome(job.request, None, Problem("failed", str(error)))
    except (Exception, SystemExit) as error:
        reason = f"{type(error).__name__}: {error} ({plugins.location_of(error)})"
        is_the_systems = isinstance(error, OSError | MemoryError)
        is_a_bug = plugins.is_in_users_code(error) or not is_the_systems
        problem = Problem("failed", reason, traceback.format_exc() if is_a_bug else "")
        outcomes[place] = Outcome(job.request, None, problem)


def load_scoring_kernels(top_k: int | None) -> None:
    """Score a small example, which compiles the kernels or loads them from the disk."""
    codes, labels = np.arange(4096)[:, None] % [2, 3] > 0, np.arange(4096) % 2
    evaluate(codes[:1], codes, labels[:1], labels, threads=1, top_k=top_k)
    evaluate(codes[:1], codes, labels[:1], labels, threads=1, top_k=top_k, ties="average")


def _learn_the_start_of_the_stream(spec: RunSpec, data: Dataset) -> None:
    """The method sees only what its run will show it: the stream's own samples and labels."""
    run = Run(spec, data, {}, Encoder())
    if not isinstance(run.source, Rehashed):
        return
    model, labels, is_learned = run.source.model, run.stream.labels, run.source.is_learned
    rows = np.flatnonzero(is_learned)[:_WARM_UP_SAMPLES]
    views = [X[rows] for X in run.centring.arriving(slice(0, rows[-1] + 1))]
    model._stream_length = len(rows)
    model._learn_views(views, labels[rows])
    model._codes_of_view(views[0][:1], 0)


def _rounded(values: Any) -> Any:
    return json.loads(json.dumps(values), parse_float=lambda text: round(float(text), 6))
