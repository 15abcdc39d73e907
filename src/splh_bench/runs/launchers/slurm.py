"""Runs as SLURM job arrays, through submitit. Workers store their own records.

One array is in the queue at a time, so that the limits on its size and on parallel jobs hold for
the whole command. `submitit/queued/` names the job of each run, for commands that ask for it too.
"""

import logging
import pickle
import signal
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from splh_bench.command_text import install_command
from splh_bench.errors import InputError
from splh_bench.files import safe_name, write_text
from splh_bench.fingerprint import digest
from splh_bench.hashing.parameters import (
    Count,
    NonNegative,
    ParameterError,
    Positive,
    checked_fields,
)
from splh_bench.interrupts import ctrl_c_held, ending_with
from splh_bench.records.record import Problem
from splh_bench.records.store import record_files
from splh_bench.runs.launchers.local import Finished
from splh_bench.runs.launchers.slurm_queue import (
    ENDINGS,
    START_OF_RUN,
    NoAnswerError,
    Queue,
    cause_of,
    guess_at_ending,
    queue_for,
    without_own_job,
)
from splh_bench.runs.worker import Job, carry_out

_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 1, 30
_RESULT_WAIT_SECONDS = 90

logger = logging.getLogger(__name__)


@dataclass
class _Numbers:
    """The launcher's settings that are numbers, with the values that they may take."""

    max_array_size: Count
    result_wait_s: NonNegative
    timeout_min: Count
    mem_gb: Positive
    cpus_per_task: Count
    slurm_array_parallelism: Count


@dataclass(frozen=True)
class NodeResult:
    """What a job sends back: its run's problem, and the records that appeared while it ran."""

    problem: Problem | None
    records: list[Path]


class Cluster:
    """Sends runs to SLURM. `settings` are the keys of a file in `conf/launcher/`."""

    def __init__(self, settings: dict[str, Any]) -> None:
        self._options = {name: value for name, value in settings.items() if value is not None}
        try:
            checked_fields(_Numbers, {"max_array_size": None} | self._options)
        except ParameterError as error:
            raise InputError(
                f"launcher.{error.name} must be {error.expected}, not {error.value!r}"
            ) from error
        self._kind = self._options.pop("cluster", "slurm")
        self._array_size = self._options.pop("max_array_size")
        self._result_wait = self._options.pop("result_wait_s", _RESULT_WAIT_SECONDS)
        sbatch_options = self._options.get("slurm_additional_parameters", {})
        if not isinstance(sbatch_options, dict):
            raise InputError("launcher.slurm_additional_parameters must be like {option: value}")
        self._queue = queue_for(sbatch_options) if self._kind == "slurm" else Queue()
        self._submitted: dict[str, Any] = {}

    def __call__(self, jobs: list[Job]) -> Finished:
        self._folder = jobs[0].results_dir / "submitit"
        if self._queue.cluster:  # each cluster numbers its jobs, and so their files, from 1
            self._folder /= safe_name(self._queue.cluster)
        executor, waiting = self._executor(), dict(enumerate(jobs))
        past = {self._job_id(job) for job in jobs}
        past -= {job_id for job_id, state in self._states().items() if state not in ENDINGS}
        with ending_with(self._cancel):
            while waiting:
                with FileLock(self._folder / ".lock"):
                    queued = {i: self._job_id(job) for i, job in waiting.items()}
                    queued = {
                        i: job_id for i, job_id in queued.items() if job_id not in {*past, ""}
                    }
                    if queued:
                        logger.warning("Waiting for %d runs that are queued.", len(queued))
                    else:
                        queued = self._submit(executor, [*waiting.items()][: self._array_size])
                waiting = {i: job for i, job in waiting.items() if i not in queued}
                yield from self._wait(queued)

    def _executor(self) -> Any:
        try:
            import submitit
        except ImportError as error:
            advice = f"launcher=slurm needs the slurm extra: {install_command('submitit')}"
            raise InputError(advice) from error
        try:
            executor = submitit.AutoExecutor(self._folder, cluster=self._kind)
            executor.update_parameters(**self._options)
        except (RuntimeError, ValueError, NameError, AssertionError) as error:
            cause = str(error).splitlines()[0:2]
            raise InputError(f"The launcher cannot be used: {' '.join(cause)}") from error
        return executor

    def _note_of(self, job: Job) -> Path:
        return (
            self._folder
            / "queued"
            / digest([job.spec.identity(), job.code, job.request.curve, job.save])
        )

    def _job_id(self, job: Job) -> str:
        note = self._note_of(job)
        return note.read_text("utf-8") if self._kind == "slurm" and note.exists() else ""

    def _submit(self, executor: Any, jobs: list[tuple[int, Job]]) -> dict[int, str]:
        from submitit.core.utils import FailedJobError

        try:
            with without_own_job(), ctrl_c_held():  # until the jobs' numbers are known
                array = executor.map_array(_carry_out_on_a_node, [job for _, job in jobs])
                self._submitted = {task.job_id: task for task in array}
                for (_, job), task in zip(jobs, array, strict=True):
                    write_text(self._note_of(job), task.job_id)
        except (FailedJobError, TypeError, ValueError) as error:
            raise InputError(f"The cluster refused the jobs: {str(error).strip()}") from error
        return {i: task.job_id for (i, _), task in zip(jobs, array, strict=True)}

    def _wait(self, queued: dict[int, str]) -> Finished:
        """Yield each job as it ends. One that SLURM puts back in the queue has not ended."""
        pause: float = _FIRST_PAUSE_SECONDS
        ended_at: dict[str, float] = {}
        last_seen: dict[str, str] = {}
        while queued:
            time.sleep(pause)
            pause = min(pause * 1.1, _LONGEST_PAUSE_SECONDS)
            states, now = self._states(), time.monotonic()
            last_seen |= states
            for i, job_id in list(queued.items()):
                if (state := states.get(job_id)) and state not in ENDINGS:
                    ended_at.pop(job_id, None)
                    continue
                problem, is_final = self._outcome(job_id, state, last_seen)
                if is_final or now - ended_at.setdefault(job_id, now) >= self._result_wait:
                    self._submitted.pop(queued.pop(i), None)
                    yield i, problem

    def _states(self) -> dict[str, str]:
        """The states of the jobs that the queue remembers."""
        if self._kind != "slurm":
            return {
                job_id: "FAILED" if task.done() else "RUNNING"  # a result outweighs FAILED
                for job_id, task in self._submitted.items()
            }
        while True:
            try:
                return self._queue.states()
            except NoAnswerError as error:
                if not self._submitted:
                    raise
                logger.warning("%s. Asking again in %d seconds.", error, _LONGEST_PAUSE_SECONDS)
                time.sleep(_LONGEST_PAUSE_SECONDS)

    def _outcome(
        self, job_id: str, state: str | None, last_seen: dict[str, str]
    ) -> tuple[Problem | None, bool]:
        """Return the problem of a job that has ended, and whether a late file cannot change it.

        A shared file system such as NFS can show a node's files a minute after they were written.
        """
        from submitit.core.utils import JobPaths

        paths = JobPaths(self._folder, job_id, 0)
        if paths.result_pickle.exists():
            status, result = pickle.loads(paths.result_pickle.read_bytes())
            if status == "success":
                return result.problem, all(path.exists() for path in result.records)
            state = state or "FAILED"
        log = paths.stderr.read_text("utf-8", errors="replace") if paths.stderr.exists() else None
        cause = cause_of(state, log)
        is_final = cause not in (None, "COMPLETED") and (cause != "FAILED" or log is not None)
        if cause is None and log is None:
            return Problem(
                "failed", f"its job {job_id} {guess_at_ending(job_id, last_seen)}"
            ), False
        where = "it left no log" if log is None else f"see {paths.stderr}"
        ending = ENDINGS[cause or "FAILED"]
        return Problem("failed", f"its job {job_id} {ending}; {where}"), is_final

    def _cancel(self) -> None:
        """Cancel what this command has submitted and is still waiting for."""
        if self._kind != "slurm":
            for task in self._submitted.values():
                task.cancel(check=False)
        elif arrays := sorted({job_id.partition("_")[0] for job_id in self._submitted}):
            if self._queue.cancel(arrays):
                logger.warning("Cancelled job %s.", ", ".join(arrays))
            else:
                logger.warning("Job %s could not be cancelled: try scancel.", ", ".join(arrays))


def _carry_out_on_a_node(job: Job) -> NodeResult:
    """Do the job, with submitit's signal handlers removed.

    They would ignore scancel, and end or requeue the job ahead of its time limit.
    """
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.signal(signal.SIGUSR2, signal.SIG_IGN)
    sys.stderr.write(f"{START_OF_RUN}\n")
    earlier = set(record_files(job.results_dir))
    problem = carry_out(job).problem
    written = set(record_files(job.results_dir)) - earlier
    return NodeResult(problem, [job.results_dir / "records" / name for name in written])
