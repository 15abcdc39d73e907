"""What SLURM says of its jobs: their states, and why one ended without a result.

sacct is not used, since it needs accounting.
"""

import getpass
import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from splh_bench.errors import InputError

_OF_A_JOB = ("SLURM_", "SLURMD_", "SRUN_", "SUBMITIT_")
_OF_THE_CLUSTER = ("SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_CLUSTERS", "SLURM_JWT")
ENDINGS = {
    "CANCELLED": "was cancelled",
    "TIMEOUT": "ran out of time; raise launcher.timeout_min",
    "OUT_OF_MEMORY": "ran out of memory; raise launcher.mem_gb",
    "PREEMPTED": "was preempted; repeat the command to run it again",
    "NODE_FAIL": "was on a node that failed; repeat the command to run it again",
    "BOOT_FAIL": "was on a node that failed to start; repeat the command to run it again",
    "DEADLINE": "could not be run before its deadline",
    "FAILED": "ended without a result",
    "COMPLETED": "ended, but its result did not appear here; check that the nodes share"
    " results_dir, or raise launcher.result_wait_s",
}
"""By the states from which a job does not go on."""

# SLURM logs every job that it stops as "CANCELLED AT", so the first pattern that fits is the cause.
_IN_THE_LOG = {
    "OUT_OF_MEMORY": r"Exceeded job memory limit|exceeded (virtual )?memory limit|oom[-_]kill",
    "TIMEOUT": r"DUE TO TIME LIMIT",
    "PREEMPTED": r"DUE TO PREEMPTION",
    "NODE_FAIL": r"DUE TO NODE FAILURE|srun: error: Node failure on",
    "CANCELLED": r"CANCELLED AT(?!.*DUE TO JOB REQUEUE)",
}
START_OF_RUN = "splh-bench: the run starts."
"""A job logs this. One that SLURM has requeued appends to its log, and so logs it again."""


class NoAnswerError(InputError):
    """squeue failed, as it does while the controller restarts."""


@dataclass(frozen=True)
class Queue:
    """The queue of the named cluster, or of this machine's own if the name is empty."""

    cluster: str = ""

    def states(self) -> dict[str, str]:
        """The state of each of the user's jobs that the queue remembers, by its number."""
        options = "--noheader", "--all", "--array", "--states=all", "--format=%i %T"
        scope = [] if self.cluster else ["--federation"]  # a sibling cluster may take a job over
        answer = self._run("squeue", *options, *scope, f"--user={getpass.getuser()}")
        if answer.returncode:
            raise NoAnswerError(f"The cluster does not answer: {answer.stderr.strip()}")
        rows = [line.split() for line in answer.stdout.splitlines() if line[:1].isdigit()]
        return {job_id: state for job_id, state in rows if state != "REVOKED"}

    def cancel(self, job_ids: list[str]) -> bool:
        """Return whether SLURM took the request."""
        return self._run("scancel", *job_ids).returncode == 0

    def _run(self, program: str, *words: str) -> subprocess.CompletedProcess[str]:
        # A user's own defaults, such as SQUEUE_PARTITION, could hide jobs that are running.
        environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("SQUEUE_", "SCANCEL_"))
        }
        where = [f"--clusters={self.cluster}"] if self.cluster else []
        command = [program, *where, *words]
        return subprocess.run(command, capture_output=True, text=True, env=environment)


def queue_for(sbatch_options: dict[str, Any]) -> Queue:
    """The queue that sbatch submits to. Its environment variables win over a script's options."""
    names = [os.environ.get(name) for name in ("SLURM_CLUSTERS", "SBATCH_CLUSTERS")]
    names += [sbatch_options.get(name) for name in ("clusters", "cluster")]
    cluster = str(next(filter(None, names), ""))
    if cluster == "all" or "," in cluster:
        raise InputError(
            f"The jobs would go to any of the clusters '{cluster}', whose job numbers can coincide."
            " Name one cluster"
        )
    return Queue(cluster)


@contextmanager
def without_own_job() -> Iterator[None]:
    """Hide what SLURM has told this process about its own job, if it runs in one.

    Submitted jobs inherit the environment, and would take such variables as SLURM_MEM_PER_CPU for
    requests of their own. Those that say how to reach the cluster stay, as do SBATCH_*.
    """
    hidden = {
        name: os.environ.pop(name)
        for name in list(os.environ)
        if name.startswith(_OF_A_JOB) and name not in _OF_THE_CLUSTER
    }
    try:
        yield
    finally:
        os.environ.update(hidden)


def cause_of(state: str | None, log: str | None) -> str | None:
    """The state that best tells why the job ended, or None if nothing does.

    Without accounting, SLURM forgets a job within minutes. `state` is then None, and only the log
    tells. The log also refines FAILED and CANCELLED, which stand for several causes.
    """
    if state not in (None, "FAILED", "CANCELLED"):
        return state
    last_run = (log or "").rpartition(START_OF_RUN)[2]
    logged = [name for name, pattern in _IN_THE_LOG.items() if re.search(pattern, last_run)]
    if state == "CANCELLED" and "OUT_OF_MEMORY" not in logged:
        return state  # perhaps while it waited to run again, after what the log tells of
    return logged[0] if logged else state


def guess_at_ending(job_id: str, last_seen: dict[str, str]) -> str:
    """What became of a job that left no trace, given the states that the queue once showed."""
    array = job_id.partition("_")[0]
    if not any(other.partition("_")[0] == array for other in last_seen):
        return (
            "was never seen in the queue, and left no log. If it went to another cluster, name"
            " that under launcher.slurm_additional_parameters, as {clusters: NAME}"
        )
    if last_seen.get(job_id, "PENDING") == "PENDING":  # SLURM keeps no trace of such a task
        return "was cancelled before it started"
    return "left the queue without a result or a log; check that the nodes share results_dir"
