"""Carrying out one run, in whatever process it has been sent to."""

import json
import platform
import traceback
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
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
from splh_bench.records.named_files import NamedFiles
from splh_bench.records.provenance import LoadWatch, provenance
from splh_bench.records.record import Code, Outcome, Problem, Record, Request
from splh_bench.records.store import write_record
from splh_bench.runs import saving
from splh_bench.runs.database_codes import Rehashed
from splh_bench.runs.encoding import Encoder, Progress, unseen_progress
from splh_bench.runs.fresh_modules import FreshModules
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
class _UnderWay:
    """A run that has learned its stream, and waits for its codes."""

    job: Job
    run: Run
    threads: int
    load: LoadWatch
    files: dict[str, str]
    """The digests of the files that its parameters name, as it started."""


class Worker:
    """Does runs one after another. It maps each dataset and compiles each method only once."""

    def __init__(self, versions: CodeVersions | None = None) -> None:
        self._versions = versions or CodeVersions()
        self._files = NamedFiles()
        self._datasets: dict[Path, Dataset] = {}
        self._warmed_up: set[str] = set()
        self._modules: dict[str, FreshModules] = {}

    def carry_out(
        self, jobs: list[Job], threads: int = 1, progress: Progress = unseen_progress
    ) -> list[Outcome]:
        """Do runs that differ only in their code length, and store their records.

        They share their passes over the database. `threads` encode and score; training has one.
        """
        threads = 1 if jobs[0].spec.timed else threads
        encoder, shared_work = Encoder(threads, progress), SharedWork() if jobs[1:] else None
        outcomes: dict[int, Outcome] = {}
        waiting: dict[int, _UnderWay] = {}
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
    ) -> _UnderWay:
        self._check_inputs(job)
        if job.data.folder not in self._datasets:
            self._datasets = {job.data.folder: job.data}  # the last dataset's maps are let go
        data = self._datasets[job.data.folder]
        scores = {score.name: score.create() for score in job.request.scores}
        files = self._files.digests(job.request)
        with _method_loaded(job.spec), self._files.watching(job.request):
            self._warm_up(job, data)
            with self._imported_anew(job):
                load = LoadWatch()
                run = Run(job.spec, data, scores, encoder, threads, shared_work)
                run.learn(job.request.curve, progress)
        return _UnderWay(job, run, threads, load, files)

    def _finish(self, under_way: _UnderWay) -> Outcome:
        job, run, spec = under_way.job, under_way.run, under_way.job.spec
        with _method_loaded(spec), self._files.watching(job.request):
            checkpoints = run.checkpoints()
            made_by = {**provenance(), "threads": under_way.threads, "source": job.source}
            if spec.timed and under_way.load.was_busy():
                made_by["busy"] = True
            with seeded_generators(spec.seed):
                if cautions := list(dict.fromkeys(cautions_about(run))):
                    made_by["cautions"] = cautions
                if learned_nothing(run):
                    checkpoints[-1]["learned_nothing"] = 1
        self._check_inputs(job)
        record = Record(
            spec,
            job.code,
            job.request.curve or run.split.has_tasks,
            _rounded(checkpoints),
            made_by,
            datetime.now(UTC).isoformat(timespec="milliseconds"),
            self._versions.versions(job.request),
            self._files_of(under_way),
        )
        with _method_loaded(spec):
            saving.save(run, job.save, saving.folder_of(record, job.results_dir))
        write_record(record, job.results_dir)
        return Outcome(job.request, record)

    def _imported_anew(self, job: Job) -> AbstractContextManager[None]:
        method = job.spec.method
        if is_ours(method.target):
            return nullcontext()
        if method.target not in self._modules:
            if CodeVersions().digest_of(method) != self._versions.digest_of(method):
                raise InputError(_EDITED)
            self._modules[method.target] = FreshModules(method.target)
        return self._modules[method.target].imported_anew()

    def _check_inputs(self, job: Job) -> None:
        if self._versions.digests(job.request) != job.code:
            raise InputError(_EDITED)
        job.data.check_unchanged()

    def _files_of(self, under_way: _UnderWay) -> dict[str, str | None]:
        """Return what a record keeps of the named files. Refuse an input that has changed."""
        request = under_way.job.request
        read, outputs = (self._files.opened(request, writing) for writing in (False, True))
        now = self._files.digests(request, {*read} - {*outputs})
        for text, before in under_way.files.items():
            if text not in outputs and now.get(text) != before:
                raise InputError(f"{text}, which its parameters name, changed during the run")
        appeared = now.keys() - under_way.files.keys() - {*read}
        return {**now, **dict.fromkeys([*outputs, *sorted(appeared)])}

    def _warm_up(self, job: Job, data: Dataset) -> None:
        """Compile or load the kernels before any timer starts. One process compiles for all."""
        spec = job.spec
        method, top_k = spec.method, 1 if spec.protocol.top_k else None
        locks = data.folder.parents[2] / "locks"
        locks.mkdir(exist_ok=True)
        if (key := f"scores {top_k}") not in self._warmed_up:
            with FileLock(locks / safe_name(f"{platform.node()}-metrics")):
                _score_a_small_task(top_k)
            self._warmed_up.add(key)
        # A switch may choose another kernel, and the size of a number does not.
        switches = [
            bool(v) if isinstance(v, int | float) else v for v in method.parameters.values()
        ]
        if (key := repr([method.target, bool(method.anchors), switches])) not in self._warmed_up:
            lock = FileLock(locks / safe_name(f"{platform.node()}-{method.name}"))
            # Whether the method fails is for the whole stream to say.
            with lock, self._imported_anew(job), suppress(Exception), seeded_generators(spec.seed):
                _learn_the_start_of_the_stream(spec, data)
            self._warmed_up.add(key)


def carry_out(job: Job, threads: int = 1) -> Outcome:
    """Do one job in a process that a launcher has started, or has used before."""
    with plugins.FreshImports(job.folders) as imports:
        for plugin in job.request.parts.values():
            imports.renew(plugin.target)
        return Worker().carry_out([job], threads)[0]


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


def _score_a_small_task(top_k: int | None) -> None:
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
