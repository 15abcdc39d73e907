"""Carrying out one run, in whatever process it has been sent to."""

import json
import platform
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from threadpoolctl import threadpool_limits

from splh_bench.data.scaling import unit_rows
from splh_bench.data.stored import Dataset
from splh_bench.errors import DivergenceError, InputError
from splh_bench.files import safe_name
from splh_bench.metrics.evaluation import evaluate
from splh_bench.runs import machine, streaming
from splh_bench.runs.outcomes import Problem
from splh_bench.runs.records import Record, write_record
from splh_bench.runs.spec import RunSpec

_WARM_UP_SAMPLES = 2100
_warmed_up: set[str] = set()


@dataclass(frozen=True)
class Job:
    """A run, with all that another process needs to do it."""

    spec: RunSpec
    code: str
    curve: bool
    data: Dataset
    results_dir: Path
    config_dir: Path | None


def carry_out(
    job: Job, threads: int = 1, progress: Callable[[int], object] = int
) -> Problem | None:
    """Do the run and store its record. `threads` encode and score; training always has one."""
    try:
        return _run(job, threads, progress)
    except (InputError, DivergenceError) as error:
        return Problem("failed", str(error))
    except Exception as error:  # a method may raise anything, and the other runs must go on
        return Problem("failed", f"{type(error).__name__}: {error}{_place_of(error)}")


def _place_of(error: Exception) -> str:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f" ({Path(frame.filename).name}, line {frame.lineno})"


def _run(job: Job, threads: int, progress: Callable[[int], object]) -> Problem | None:
    if job.config_dir and str(job.config_dir) not in sys.path:
        sys.path.append(str(job.config_dir))
    if job.spec.code() != job.code:
        return Problem("failed", "the source code changed after the command started")
    # One BLAS thread: workers cannot crowd each other, and sums do not depend on the core count.
    with threadpool_limits(1):
        _warm_up(job)
        load = machine.LoadWatch()
        threads = 1 if job.spec.timed else threads
        found = list(streaming.checkpoints(job.spec, job.data, job.curve, threads, progress))
    if job.spec.timed and load.was_busy():
        return Problem("busy", "other work kept the machine busy, so the time was discarded")
    provenance = {**machine.provenance(), "threads": threads}
    created = datetime.now(UTC).isoformat(timespec="milliseconds")
    write_record(
        Record(job.spec, job.code, job.curve, _rounded(found), provenance, created), job.results_dir
    )
    return None


def _rounded(values: Any) -> Any:
    return json.loads(json.dumps(values), parse_float=lambda text: round(float(text), 6))


def _warm_up(job: Job) -> None:
    """Compile or load the kernels before any timer starts; one worker compiles for all."""
    method = job.spec.method
    if repr(method) in _warmed_up:
        return
    locks = job.data.folder.parents[2] / "locks"
    locks.mkdir(exist_ok=True)
    with FileLock(locks / safe_name(f"{platform.node()}-metrics")):
        codes, labels = np.arange(4096)[:, None] % [2, 3] > 0, np.arange(4096) % 2
        for options in ({}, {"top_k": 1}, {"ties": "average"}):
            evaluate(codes[:1], codes, labels[:1], labels, threads=1, **options)
    # Whether the method diverges is for the real stream to say.
    with FileLock(locks / safe_name(f"{platform.node()}-{method.name}")), suppress(DivergenceError):
        features, labels = job.data.array("features"), job.data.array("labels")
        model = job.spec.build()
        first = unit_rows(features, np.arange(1), job.data.array("mean"))
        model.partial_fit(first, labels[:1])
        n = min(max(_WARM_UP_SAMPLES, 2 * model._chunk_size()), job.spec.protocol.stream)
        rows = np.random.default_rng(0).integers(len(labels), size=n)
        model.partial_fit(
            unit_rows(features, rows, job.data.array("mean")), labels[rows]
        ).transform(first)
    _warmed_up.add(repr(method))
