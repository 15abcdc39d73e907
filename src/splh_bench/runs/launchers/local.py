"""Spreading runs over this machine's cores, or handing them to another launcher."""

import itertools
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, wait
from contextlib import closing
from dataclasses import replace
from functools import cache
from typing import Any

from tqdm import tqdm

from splh_bench.records.code_version import CodeVersions
from splh_bench.records.record import Problem
from splh_bench.runs.launchers.processes import in_a_new_process, start_pool
from splh_bench.runs.worker import Job, Worker, carry_out
from splh_bench.specs import RunSpec

Finished = Generator[tuple[int, Problem | None], None, None]
"""Each job's place in the list, with what went wrong, as it ends."""
Launcher = Callable[[list[Job]], Finished]

_DIED = "its worker died, perhaps for lack of memory"
_WAKE_SECONDS = 0.5  # on Windows, Ctrl-C cannot interrupt a wait that has no end
_MOST_TINY_RUNS, _MOST_TINY_VALUES = 8, 200_000


def run_jobs(
    jobs: list[Job], local: "Processes", elsewhere: Launcher | None, is_the_only_run: bool
) -> list[Problem | None]:
    """Do every job, whatever becomes of the others. Timed ones come last, alone and here.

    A user's code runs in this process only if it `is_the_only_run` that the command has planned.
    """
    may_run_here = len(jobs) == 1 and (is_the_only_run or not jobs[0].request.has_users_code)
    if may_run_here and (jobs[0].spec.timed or not elsewhere):
        return [local.in_this_process(jobs[0])]
    problems: list[Problem | None] = [None] * len(jobs)
    shown = tqdm(
        desc="Running", total=len(jobs), unit="run", smoothing=0, disable=None if jobs else True
    )
    with shown as bar:
        for timed in (False, True):
            chosen = [i for i, job in enumerate(jobs) if job.spec.timed == timed]
            chosen.sort(key=lambda i: _launch_order(jobs[i].spec))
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
    """Whether these are a few runs of built-in parts on small data."""
    return len(jobs) <= _MOST_TINY_RUNS and all(
        job.spec.dataset.n_items * job.spec.dataset.n_features <= _MOST_TINY_VALUES
        and not job.request.has_users_code
        for job in jobs
    )


def _progress_bar(steps: Iterable[Any], name: str, total: int) -> Iterable[Any]:
    return tqdm(steps, name, total, leave=name == "Streaming", unit="step", disable=None)


def _launch_order(spec: RunSpec) -> tuple[int, int, int]:
    """Return a key that sorts runs seed by seed, with long codes first.

    Slow and fast runs then mix, so that the remaining time is a fair guess, and no worker waits
    long for the others at the end.
    """
    return spec.seed, spec.protocol.fold, -spec.bits


class Processes:
    """This machine's processes. One that dies fails only its run.

    Built-in parts run in workers that last from batch to batch. A run with a user's plug-in gets a
    process in which no other run has been, so that nothing reaches it through a global.
    """

    def __init__(self, n_workers: int, versions: CodeVersions) -> None:
        self.n_workers, self._size = n_workers, 0
        self._pool: Any = None
        self._versions, self._own_worker = versions, Worker(versions)

    def in_this_process(self, job: Job) -> Problem | None:
        """Do a lone job without starting a process, on all of the threads."""
        return self._own_worker.carry_out([job], self.n_workers, _progress_bar)[0].problem

    def without_workers(self, jobs: list[Job]) -> Finished:
        """Do jobs that would all be over before a worker had imported its libraries."""
        for places in _batches(jobs, 1):
            outcomes = self._own_worker.carry_out([jobs[place] for place in places])
            yield from zip(places, (outcome.problem for outcome in outcomes), strict=True)

    def __call__(self, jobs: list[Job]) -> Finished:
        for is_users, launch in ((True, self._each_in_a_new_process), (False, self._in_workers)):
            if places := [
                i for i, job in enumerate(jobs) if job.request.has_users_code == is_users
            ]:
                with closing(launch([jobs[place] for place in places])) as finished:
                    yield from ((places[position], problem) for position, problem in finished)

    def _each_in_a_new_process(self, jobs: list[Job]) -> Finished:
        threads, libraries = max(self.n_workers // len(jobs), 1), self._versions.libraries
        to_start, running = enumerate(jobs), dict[Any, int]()
        try:
            while True:
                for place, job in itertools.islice(to_start, self.n_workers - len(running)):
                    running[in_a_new_process(_carry_out_alone, job, threads, libraries)] = place
                if not running:
                    return
                for future in wait(running, _WAKE_SECONDS, FIRST_COMPLETED).done:
                    place, error = running.pop(future), future.exception()
                    yield (
                        place,
                        Problem("failed", f"{_DIED}: {error}") if error else future.result(),
                    )
        finally:
            for future in running:
                future.cancel()

    def _in_workers(self, jobs: list[Job]) -> Finished:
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
        self._pool, self._size = start_pool(size), size

    def close(self) -> None:
        if self._pool:
            self._pool.stop()
            self._pool.join()
        self._pool, self._size = None, 0


def _batches(jobs: list[Job], n_workers: int) -> list[list[int]]:
    """Group the runs that differ only in length and share work, unless workers would idle."""
    batches: dict[str | int, list[int]] = {}
    for place, job in enumerate(jobs):
        shares = not job.spec.timed and job.spec.traits.shares_work
        key = replace(job.spec, bits=0).identity() if shares else place
        batches.setdefault(key, []).append(place)
    return list(batches.values()) if len(batches) >= n_workers else [[i] for i in range(len(jobs))]


def _carry_out_alone(job: Job, threads: int, libraries: dict[str, list[str]]) -> Problem | None:
    return carry_out(job, threads, CodeVersions(libraries)).problem


def _carry_out_together(jobs: list[Job], threads: int) -> list[Problem | None]:
    return [outcome.problem for outcome in _worker_of_this_process().carry_out(jobs, threads)]


@cache
def _worker_of_this_process() -> Worker:
    """Return this process's Worker. Only a pool's processes call this."""
    return Worker()
