"""Spreading runs over this machine's cores, or handing them to another launcher."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, wait
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cache
from multiprocessing import resource_tracker
from typing import Any

import pebble
from tqdm import tqdm

from splh_bench.fingerprint import is_ours
from splh_bench.interrupts import ctrl_c_held
from splh_bench.records.code_version import CodeVersions
from splh_bench.records.record import Problem
from splh_bench.runs.worker import Job, Worker
from splh_bench.specs import RunSpec

Finished = Generator[tuple[int, Problem | None], None, None]
"""Each job's place in the list, with what went wrong, as it ends."""
Launcher = Callable[[list[Job]], Finished]

_DIED = "its worker died, perhaps for lack of memory"
_WAKE_SECONDS = 0.5  # on Windows, Ctrl-C cannot interrupt a wait that has no end
_MOST_TINY_RUNS, _MOST_TINY_VALUES = 8, 200_000


def run_jobs(
    jobs: list[Job], local: "Processes", elsewhere: Launcher | None
) -> list[Problem | None]:
    """Do every job, whatever becomes of the others. Timed ones come last, alone and here."""
    if len(jobs) == 1 and (jobs[0].spec.timed or not elsewhere):
        return [local.in_this_process(jobs[0])]
    problems: list[Problem | None] = [None] * len(jobs)
    shown = tqdm(
        desc="Running", total=len(jobs), unit="run", smoothing=0, disable=None if jobs else True
    )
    with shown as bar:
        for timed in (False, True):
            chosen = [i for i, job in enumerate(jobs) if job.spec.timed == timed]
            chosen.sort(key=lambda i: _turn(jobs[i].spec))
            if not chosen:
                continue
            launch = elsewhere or (local.without_workers if _are_tiny(jobs) else local)
            launch = local.one_at_a_time if timed else launch
            with closing(launch([jobs[i] for i in chosen])) as finished:
                for position, problem in finished:
                    problems[chosen[position]] = problem
                    bar.update()
    return problems


def _are_tiny(jobs: list[Job]) -> bool:
    """Whether these are a few runs on small data. A user's code, which may crash, never counts."""
    return len(jobs) <= _MOST_TINY_RUNS and all(
        job.spec.dataset.n_items * job.spec.dataset.n_features <= _MOST_TINY_VALUES
        and all(is_ours(plugin.target) for plugin in job.request.parts.values())
        for job in jobs
    )


def _progress_bar(steps: Iterable[Any], name: str, total: int) -> Iterable[Any]:
    return tqdm(steps, name, total, leave=name == "Streaming", unit="step", disable=None)


def _turn(spec: RunSpec) -> tuple[int, int, int]:
    """Return a key that sorts runs seed by seed, with long codes first.

    Slow and fast runs then mix, so that the remaining time is a fair guess, and no worker waits
    long for the others at the end.
    """
    return spec.seed, spec.protocol.fold, -spec.bits


class Processes:
    """Workers that last from batch to batch. One that dies is replaced, and fails only its run."""

    def __init__(self, n_workers: int, versions: CodeVersions) -> None:
        self.n_workers, self._size = n_workers, 0
        self._pool: Any = None
        self._own_worker = Worker(versions)

    def in_this_process(self, job: Job) -> Problem | None:
        """Do a lone job without starting a process, on all of the threads."""
        return self._own_worker.carry_out([job], self.n_workers, _progress_bar)[0].problem

    def without_workers(self, jobs: list[Job]) -> Finished:
        """Do jobs that would all be over before a worker had imported its libraries."""
        for places in _batches(jobs, 1):
            outcomes = self._own_worker.carry_out([jobs[place] for place in places])
            yield from zip(places, (outcome.problem for outcome in outcomes), strict=True)

    def __call__(self, jobs: list[Job]) -> Finished:
        if self._size < min(self.n_workers, len(jobs)):
            self._start(min(self.n_workers, len(jobs)))
        threads = max(self.n_workers // len(jobs), 1)
        waiting: dict[Any, list[int]] = {}

        def start(places: list[int], threads: int = threads) -> None:
            together = [jobs[place] for place in places]
            waiting[self._pool.schedule(_carry_out_together, [together, threads])] = places

        try:
            batches = _batches(jobs, self.n_workers)
            for number, places in enumerate(batches):
                # Workers fall idle at the end, and a second thread lets the last runs use a core.
                is_last = self.n_workers > 1 and number >= len(batches) - self.n_workers
                start(places, max(threads, 2) if is_last else threads)
            while waiting:
                for future in wait(waiting, _WAKE_SECONDS, FIRST_COMPLETED).done:
                    places, error = waiting.pop(future), future.exception()
                    if not error:
                        yield from zip(places, future.result(), strict=True)
                    elif len(places) == 1:
                        yield places[0], Problem("failed", f"{_DIED}: {error}")
                    else:
                        for place in places:
                            start([place])
        except BaseException:
            self.close()
            raise

    def one_at_a_time(self, jobs: list[Job]) -> Finished:
        for place, job in enumerate(jobs):
            yield from ((place, problem) for _, problem in self([job]))

    def _start(self, size: int) -> None:
        self.close()
        context: Any = multiprocessing.get_context("spawn")
        with ctrl_c_held(), _deaf_to_ctrl_c():  # a worker that is half started would complain
            self._pool = pebble.ProcessPool(size, initializer=_end_with_parent, context=context)
            self._size = size if self._pool.active else 0  # asking starts the workers

    def close(self) -> None:
        if self._pool:
            self._pool.stop()
            self._pool.join()
        self._pool, self._size = None, 0


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """Have the processes that start in the block say nothing when Ctrl-C ends their parent."""
    if os.name != "posix":
        yield
        return
    sys.warnoptions.append("ignore")  # the tracker would report the locks that it removes
    resource_tracker.ensure_running()  # first, since its start would lift the mask
    sys.warnoptions.pop()
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _batches(jobs: list[Job], n_workers: int) -> list[list[int]]:
    """Group the runs that differ only in length and share work, unless workers would idle."""
    batches: dict[str | int, list[int]] = {}
    for place, job in enumerate(jobs):
        shares = not job.spec.timed and job.spec.traits.shares_work
        key = replace(job.spec, bits=0).identity() if shares else place
        batches.setdefault(key, []).append(place)
    return list(batches.values()) if len(batches) >= n_workers else [[i] for i in range(len(jobs))]


def _carry_out_together(jobs: list[Job], threads: int) -> list[Problem | None]:
    return [outcome.problem for outcome in _worker_of_this_process().carry_out(jobs, threads)]


@cache
def _worker_of_this_process() -> Worker:
    """Return this process's Worker. Only a pool's processes call this."""
    return Worker()


def _end_with_parent() -> None:
    """End this worker when the command does, even if the command is killed outright."""

    def watch(parent: Any) -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=watch, args=[multiprocessing.parent_process()], daemon=True).start()
