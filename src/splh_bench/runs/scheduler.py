"""Spreading runs over this machine's cores, or over a SLURM cluster."""

import multiprocessing
import os
import threading
from collections.abc import Iterator
from concurrent.futures import as_completed
from pathlib import Path
from typing import Any

import pebble
from tqdm import tqdm

from splh_bench.errors import InputError
from splh_bench.runs.outcomes import Problem
from splh_bench.runs.worker import Job, carry_out

Finished = Iterator[tuple[int, Problem | None]]


def run_jobs(
    jobs: list[Job], n_workers: int, cluster: dict[str, Any] | None
) -> list[Problem | None]:
    """Do every job, whatever becomes of the others. Timed ones come last, alone and here."""
    problems: list[Problem | None] = [None] * len(jobs)
    for timed in (False, True):
        # Seed by seed, so that slow and fast runs mix and the remaining time is a fair guess.
        chosen = [i for i, job in enumerate(jobs) if job.spec.timed == timed]
        chosen.sort(
            key=lambda i: (jobs[i].spec.seed, jobs[i].spec.protocol.fold, jobs[i].spec.bits)
        )
        batch = [jobs[i] for i in chosen]
        if not batch:
            continue
        if cluster and not timed:
            finished = _on_cluster(batch, cluster)
        elif len(jobs) == 1:
            return [_here(batch[0], n_workers)]
        else:
            finished = _in_processes(batch, 1 if timed else n_workers)
        bar = tqdm(
            finished,
            "Timing" if timed else "Running",
            len(batch),
            unit="run",
            smoothing=0,
            disable=None,
        )
        for position, problem in bar:
            problems[chosen[position]] = problem
    return problems


def _here(job: Job, threads: int) -> Problem | None:
    with tqdm(desc="Streaming", total=job.spec.protocol.stream, unit="sample", disable=None) as bar:
        return carry_out(job, threads, bar.update)


def _in_processes(jobs: list[Job], n_workers: int) -> Finished:
    """Pebble replaces a worker that dies, and fails only the run that it had."""
    context: Any = multiprocessing.get_context("spawn")
    pool = pebble.ProcessPool(
        min(n_workers, len(jobs)), initializer=_end_with_parent, context=context
    )
    try:
        threads = max(n_workers // len(jobs), 1)
        futures: dict[Any, int] = {
            pool.schedule(carry_out, [job, threads]): i for i, job in enumerate(jobs)
        }
        for future in as_completed(futures):
            error = future.exception()
            died = Problem("failed", f"its worker died, perhaps for lack of memory: {error}")
            yield futures[future], died if error else future.result()
    finally:
        pool.stop()
        pool.join()


def _end_with_parent() -> None:
    """A command that is killed outright must not leave its workers running."""

    def watch(parent: Any) -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=watch, args=[multiprocessing.parent_process()], daemon=True).start()


def _on_cluster(jobs: list[Job], settings: dict[str, Any]) -> Finished:
    """Submit job arrays through submitit. Workers store their own records."""
    try:
        import submitit
    except ImportError as error:
        raise InputError("launcher=slurm needs the slurm extra: pip install submitit") from error
    options = {name: value for name, value in settings.items() if value is not None}
    cluster, array_size = options.pop("cluster"), options.pop("max_array_size")
    try:
        executor = submitit.AutoExecutor(Path(jobs[0].results_dir, "submitit"), cluster=cluster)
    except RuntimeError as error:
        raise InputError(f"launcher.cluster={cluster} cannot be used here: {error}") from error
    executor.update_parameters(**options)
    submitted: list[Any] = []
    try:
        for start in range(0, len(jobs), array_size):
            submitted += executor.map_array(carry_out, jobs[start : start + array_size])
    except submitit.core.utils.FailedJobError as error:
        raise InputError(f"The cluster refused the jobs: {str(error).strip()}") from error
    for job in submitit.helpers.as_completed(submitted, poll_frequency=1):
        lost = Problem("failed", f"job {job.job_id} ended without a result; see {job.paths.stderr}")
        yield submitted.index(job), lost if job.exception() else job.result()
