"""Asking SLURM about jobs, and cancelling them. sacct is not used, since it needs accounting."""

import getpass
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from splh_bench.errors import InputError

_OF_A_JOB = ("SLURM_", "SLURMD_", "SRUN_", "SUBMITIT_")
_OF_THE_CLUSTER = ("SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_CLUSTERS", "SLURM_JWT")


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
