"""What Hydra does around a command's work: its output folder, callbacks and launcher."""

import logging
import re
import shlex
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from dataclasses import replace
from pathlib import Path

from hydra.core.hydra_config import HydraConfig
from hydra.core.utils import run_job
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from splh_bench.cli.command import Command
from splh_bench.cli.hydra_launchers import HydraLauncher
from splh_bench.cli.reply import Reply
from splh_bench.command_text import escaped
from splh_bench.config.hydra_internals import value_of
from splh_bench.config.overrides import key_of
from splh_bench.config.schema import GROUPS, ROOT_KEYS, Settings
from splh_bench.files import check_writable, write_text
from splh_bench.planning.workspace import Workspace

OUR_LAUNCHER = "hydra_plugins.splh_bench_plugins.ResumingLauncher"

log = logging.getLogger(__name__)


def run_as_hydra_job(command: Command, work: Callable[[Workspace], Reply]) -> Reply:
    """Return `work(workspace)`, called as Hydra calls an application: between its callbacks."""
    cfg, replies = command.cfg, []

    def work_in_original_folder(_: DictConfig) -> float | None:
        with chdir(cfg.hydra.runtime.cwd):  # paths keep their meaning under job.chdir
            replies.append(work(workspace))
        return replies[0].score

    with open_workspace(command, RunMode.RUN) as workspace:
        name, callbacks = cfg.hydra.job.config_name, command.hydra_context.callbacks
        callbacks.on_run_start(config=cfg, config_name=name)
        ended = run_job(work_in_original_folder, cfg, "hydra.run.dir", None, command.hydra_context)
        callbacks.on_run_end(config=cfg, config_name=name, job_return=ended)
        if isinstance(error := value_of(ended), Exception):
            raise error
        return replace(replies[0], status=int(workspace.has_failures))


@contextmanager
def open_workspace(command: Command, mode: RunMode) -> Iterator[Workspace]:
    """Open the workspace with the command's launcher, and leave the command's config in it."""
    cfg = command.cfg
    cfg.hydra.mode = mode
    HydraConfig.instance().set_config(cfg)
    OmegaConf.set_readonly(cfg.hydra, False)
    _warn_of_unused_keys(command)
    settings = command.composer.job(command.typed).root(Settings)
    cfg.results_dir = escaped(str(Path(settings.results_dir).expanduser()))
    folder = Path(cfg.hydra.sweep.dir if mode == RunMode.MULTIRUN else cfg.hydra.run.dir)
    launcher = None
    if cfg.hydra.launcher._target_ != OUR_LAUNCHER:
        launcher = HydraLauncher(command, folder.resolve(), settings.jobs or 1)
    with Workspace(command.composer, command.typed, launcher) as workspace:
        workspace.check_folders()
        _write_config(command, folder)
        yield workspace


def _warn_of_unused_keys(command: Command) -> None:
    """Hydra takes some keys that do less than they seem to, such as one that nothing refers to."""
    composer = command.composer
    typed = {*map(key_of, command.words), *command.choices}
    if "results_dir" not in typed and (moved := typed & {"hydra.run.dir", "hydra.sweep.dir"}):
        log.warning(
            f"Warning: {min(moved)} moves only the copy of this command's config. For its records"
            " and outputs, set results_dir."
        )
    keys = [key for key in typed if not composer.is_group(key)]
    known = {*ROOT_KEYS, *composer.files.names("corruption"), "hydra"}
    if added := {key.partition(".")[0] for key in keys} - known:
        files = composer.files
        own = [files.users_file(f"{g}/{name}") for g in GROUPS for name in files.own_names(g)]
        text = repr([OmegaConf.to_container(command.cfg), own])
        for key in sorted(added - {*re.findall(r"\$\{([\w-]+)", text)}):
            log.warning(f"Warning: {key} has no effect, since nothing refers to it.")


def _write_config(command: Command, folder: Path) -> None:
    check_writable(folder)
    cfg = command.cfg
    job = OmegaConf.masked_copy(cfg, [str(key) for key in cfg if key != "hydra"])
    try:
        resolved = OmegaConf.to_yaml(job, resolve=True)
    except OmegaConfBaseException:  # it refers to a key that only the sweep's jobs have
        resolved = OmegaConf.to_yaml(job)
    write_text(folder / "config.yaml", resolved)
    write_text(folder / "overrides.yaml", OmegaConf.to_yaml(command.words))
    write_text(folder / "command.txt", f"{shlex.join(['splh-bench', *command.arguments])}\n")
