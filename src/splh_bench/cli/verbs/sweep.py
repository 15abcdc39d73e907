"""Run every combination of some values, and write the means over seeds as a CSV and a plot.

  splh-bench -m dataset=mnist method.r=20,60,100 seed=0,1,2
  splh-bench -m hydra/sweeper=optuna split=validation 'method.eta=interval(0.1,10)'

`splh-bench sweep` is the same as `splh-bench -m`. `splh-bench --help` lists the keys.
"""

import logging
import math
from collections.abc import Sequence
from typing import Any

from hydra.core.plugins import Plugins
from hydra.core.utils import JobReturn, configure_log, env_override
from hydra.types import RunMode
from omegaconf import OmegaConf

from hydra_plugins.splh_bench_plugins import ResumingLauncher
from splh_bench.cli.command import Command
from splh_bench.cli.hydra_jobs import OUR_LAUNCHER, open_workspace
from splh_bench.cli.reply import Reply
from splh_bench.config.hydra_internals import BasicLauncher, completed_job
from splh_bench.config.overrides import key_of, last_of_each_key, parse
from splh_bench.config.schema import Choices, Settings, is_common
from splh_bench.errors import InputError
from splh_bench.planning.grid import check_any_is_possible, combinations, final_scores, requests_of
from splh_bench.planning.results import sweep_results
from splh_bench.planning.workspace import Workspace
from splh_bench.records.record import Request
from splh_bench.report.formats.writing import write_all
from splh_bench.report.helpers.swept_keys import with_changes
from splh_bench.report.sweeps.files import draw_sweep
from splh_bench.report.sweeps.plots import curve_figures
from splh_bench.report.sweeps.tables import best_parameters

log = logging.getLogger(__name__)

# Where Optuna's, Nevergrad's and Ax's sweepers are told, and the values for lower and for higher.
_DIRECTIONS: dict[str, tuple[Any, Any]] = {
    "direction": ("minimize", "maximize"),
    "optim.maximize": (False, True),
    "ax_config.experiment.minimize": (True, False),
}


def execute(command: Command, names_the_best: bool = False) -> Reply:
    command.refuse_experiments("sweep")
    command.refuse("budget")
    is_grid = command.cfg.hydra.sweeper._target_.endswith("BasicSweeper")
    with open_workspace(command, RunMode.MULTIRUN) as workspace:
        sweep, cfg = _Sweep(command, workspace), command.cfg
        callbacks, name = command.hydra_context.callbacks, cfg.hydra.job.config_name
        callbacks.on_multirun_start(config=cfg, config_name=name)
        with env_override(cfg.hydra.job.env_set):
            if is_grid:
                sweep.run_grid()
            else:
                sweep.run_search()
        callbacks.on_multirun_end(config=cfg, config_name=name)
        results = sweep_results(workspace, "sweep", list(sweep.requests.values()))
        results = with_changes(results, command.choices)
        reply = Reply(status=int(workspace.has_failures))
        reply.add(draw_sweep(results, workspace.results_dir / "sweeps", not is_grid))
        reply.add(write_all(curve_figures(results), workspace.results_dir))
        if names_the_best:
            reply.text.append("\n".join(best_parameters(results, is_grid)))
    return reply


class _Sweep:
    """Does each batch of jobs, and collects their requests."""

    def __init__(self, command: Command, workspace: Workspace) -> None:
        self._command, self._workspace, self._cfg = command, workspace, command.cfg
        self.requests: dict[tuple[str, Any], Request] = {}
        """By the run and its `tuning`, of which several may give the same run."""

    def run_grid(self) -> None:
        """Run every combination, as Hydra's basic sweeper would, without composing each job."""
        command, sweeper = self._command, self._cfg.hydra.sweeper
        listed = [f"{key}={values}" for key, values in (sweeper.params or {}).items()]
        words = last_of_each_key([*listed, *command.words])
        fixed = command.composer.choices([w for w in words if not parse(w).is_sweep_override()])
        jobs = [fixed | swept for swept in combinations(command.sweep(words))]
        requests = self._plan(jobs)
        check_any_is_possible(requests)
        size = sweeper.max_batch_size if (sweeper.max_batch_size or 0) > 0 else len(jobs)
        for first in range(0, len(jobs), size):
            self._complete(requests[first : first + size], first)

    def run_search(self) -> None:
        """Let a sweeper of Hydra's choose the jobs. It hands them to our launcher in batches."""
        command, cfg = self._command, self._cfg
        if command.choices.get("split") != "validation" and not command.choices.get("validation"):
            log.warning(
                "Warning: this search sees the test queries, so its best score is too high."
                " Add split=validation."
            )
        configure_log(cfg.hydra.hydra_logging, cfg.hydra.verbose)
        self._set_direction()
        plugins, chosen = Plugins.instance(), cfg.hydra.launcher._target_
        plugins.register(ResumingLauncher)  # Hydra's search for plug-ins misses an editable install
        cfg.hydra.launcher._target_ = OUR_LAUNCHER
        try:
            sweeper = plugins.instantiate_sweeper(
                hydra_context=self._command.hydra_context,
                task_function=self._launch,  # type: ignore[arg-type]  # only our launcher calls it
                config=cfg,
            )
        finally:
            cfg.hydra.launcher._target_ = chosen
        listed = {key.lstrip("+") for key in cfg.hydra.sweeper.get("params") or {}}
        # A sweeper may compose its jobs to check them, and needs the plug-ins to know their keys.
        fixed = [word for word in command.words if key_of(word) in (*listed, "method", "split")]
        try:
            sweeper.sweep(list(dict.fromkeys([*fixed, *command.swept])))
        except InputError:
            raise
        except ValueError:  # which Optuna raises when it is asked for the best of no trials
            scores = (final_scores(self._workspace, one)[0] for one in self.requests.values())
            lacks_a_best_trial = self._workspace.has_failures and all(map(math.isnan, scores))
            if not lacks_a_best_trial:
                raise

    def _launch(self, batch: Sequence[Sequence[str]], first: int) -> Sequence[JobReturn]:
        command = self._command
        jobs = [command.typed | command.composer.choices(list(words)) for words in batch]
        values = self._complete(self._plan(jobs), first)
        return [completed_job(list(w), value) for w, value in zip(batch, values, strict=True)]

    def _plan(self, jobs: list[Choices]) -> list[Request]:
        self._check_settings(jobs)
        return requests_of(self._workspace, jobs, curve_by_default=False)

    def _check_settings(self, jobs: list[Choices]) -> None:
        """Refuse a key of the whole command that differs between the jobs."""
        composer, usual = self._command.composer, self._command.choices
        interpolates = "${" in repr({key: usual[key] for key in usual if is_common(key)})
        for job in jobs:
            chosen = composer.with_presets(job)
            common = [key for key in chosen if is_common(key) and key != "experiment"]
            differing = [key for key in common if chosen[key] != usual.get(key)]
            if interpolates:
                own, shared = vars(composer.job(job).root(Settings)), vars(self._workspace.settings)
                differing += [key for key in own if own[key] != shared[key]]
            if differing:
                raise InputError(f"{differing[0]} takes one value for all of a sweep's jobs")

    def _complete(self, requests: list[Request], first: int) -> list[Any]:
        """Do the runs, and return what each job gives its sweeper."""
        cfg, workspace = self._cfg, self._workspace
        workspace.complete(requests)
        self.requests |= {(r.spec.identity(), r.spec.choices.get("tuning")): r for r in requests}
        values: list[Any] = [final_scores(workspace, request) for request in requests]
        if not OmegaConf.is_list(OmegaConf.select(cfg.hydra.sweeper, "direction")):
            values = [scores[0] for scores in values]
        if cfg.hydra.callbacks and cfg.hydra.launcher._target_ == OUR_LAUNCHER:
            self._tell_callbacks(requests, values, first)
        return values

    def _tell_callbacks(self, requests: list[Request], values: list[Any], first: int) -> None:
        """Have Hydra go through the finished jobs, since callbacks need each job's whole config."""
        remaining, launcher = iter(values), BasicLauncher()
        launcher.setup(
            hydra_context=self._command.hydra_context,
            task_function=lambda _: next(remaining),
            config=self._cfg,
        )
        launcher.launch(
            [self._command.composer.plain_words(r.spec.choices) for r in requests], first
        )

    def _set_direction(self) -> None:
        workspace, sweeper = self._workspace, self._cfg.hydra.sweeper
        composer = self._command.composer
        given = {*map(key_of, self._command.words), *composer.hydra_presets(self._command.typed)}
        for key, values in _DIRECTIONS.items():
            if OmegaConf.select(sweeper, key) is not None and f"hydra.sweeper.{key}" not in given:
                OmegaConf.update(sweeper, key, values[workspace.is_higher_better])
