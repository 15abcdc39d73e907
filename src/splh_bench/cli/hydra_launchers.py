"""Runs through a launcher of Hydra's, such as joblib's or submitit's."""

import math
import pickle
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.core.utils import configure_log
from omegaconf import DictConfig

from splh_bench.cli.command import Command
from splh_bench.cli.new_python import call_in_new_python
from splh_bench.config.hydra_internals import value_of
from splh_bench.records.record import Problem
from splh_bench.runs.launchers.local import Finished
from splh_bench.runs.launchers.slurm_queue import without_own_job
from splh_bench.runs.worker import Job, carry_out


class RunFailedError(Exception):
    """It holds the run's `Problem`."""

    def __str__(self) -> str:
        return self.args[0].reason


@dataclass
class JobFunction:
    """What Hydra's launcher calls for each job, in whatever process. It returns the run's score.

    The config that Hydra composes for the job decides nothing: the job is read from its file.
    """

    folder: Path
    cwd: Path
    """Where the command was typed. A launcher may reuse a process that began elsewhere."""
    threads: int

    def file_of(self, number: int) -> Path:
        return self.folder / f"job-{number}.pickle"

    def __call__(self, _: DictConfig) -> float:
        with chdir(self.cwd):
            job = pickle.loads(self.file_of(HydraConfig.get().job.num).read_bytes())
            if job.request.has_users_code:  # the launcher may have used this process before
                outcome = call_in_new_python(carry_out, job, self.threads)
            else:
                outcome = carry_out(job, self.threads)
        if not outcome.record:
            raise RunFailedError(outcome.problem)
        return outcome.record.checkpoints[-1].get(job.main_score, math.nan)


class HydraLauncher:
    """Hydra gets each job's overrides, by which it names the job's folder and calls callbacks."""

    def __init__(self, command: Command, folder: Path, threads: int) -> None:
        cfg, context = command.cfg, command.hydra_context
        configure_log(cfg.hydra.hydra_logging, cfg.hydra.verbose)
        self._name = f"hydra/launcher={cfg.hydra.runtime.choices['hydra/launcher']}"
        self._function, self._composer = JobFunction(folder, Path.cwd(), threads), command.composer
        self._launcher = Plugins.instance().instantiate_launcher(context, self._function, cfg)
        self._n_launched = 0

    def __call__(self, jobs: list[Job]) -> Finished:
        first, self._n_launched = self._n_launched, self._n_launched + len(jobs)
        files = [self._function.file_of(number) for number in range(first, self._n_launched)]
        for file, job in zip(files, jobs, strict=True):
            file.write_bytes(pickle.dumps(job))
        try:
            words = [self._composer.plain_words(job.spec.choices) for job in jobs]
            with without_own_job():
                returns = self._launcher.launch(words, first)
            problems = list(map(_problem_of, returns))
        except Exception as error:  # each launcher has its own for a job that it lost
            cause = " ".join(str(error).split())[:300]
            problems = [Problem("failed", f"{self._name} stopped: {cause}")] * len(jobs)
        else:
            for file in files:
                file.unlink()
        yield from enumerate(problems)


def _problem_of(ended: Any) -> Problem | None:
    error = value_of(ended)
    if isinstance(error, RunFailedError):
        return error.args[0]
    return Problem("failed", str(error)) if isinstance(error, Exception) else None
