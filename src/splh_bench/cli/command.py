"""A command that takes Hydra's options and overrides."""

import argparse
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from hydra.types import HydraContext, RunMode
from omegaconf import DictConfig

from splh_bench.command_text import install_command
from splh_bench.config import hydra_internals, overrides
from splh_bench.config.composer import Composer
from splh_bench.config.config_files import ConfigFiles
from splh_bench.config.overrides import key_of, parse
from splh_bench.config.schema import ROOT_KEYS, Choices, Grid, check_keys, is_common
from splh_bench.data.options import is_a_path
from splh_bench.errors import InputError, unknown_name

SWEEPER, LAUNCHER = ("hydra/sweeper", "hydra.sweeper"), ("hydra/launcher", "hydra.launcher")
"""The starts of the keys that choose and set up each."""

_EXTRAS = {
    "joblib": "hydra-joblib-launcher",
    "optuna": "hydra-optuna-sweeper",
    "submitit_slurm": "hydra-submitit-launcher",
    "submitit_local": "hydra-submitit-launcher",
}


@dataclass
class Command:
    """A command's overrides, with the configs that they apply to."""

    composer: Composer
    words: list[str]
    """The overrides, in Hydra's grammar."""
    multirun: bool
    arguments: list[str]
    """All that was typed."""

    @cached_property
    def swept(self) -> list[str]:
        return [word for word in self.words if parse(word).is_sweep_override()]

    @cached_property
    def typed(self) -> Choices:
        """What the overrides that do not sweep choose."""
        return self.composer.choices([word for word in self.words if word not in self.swept])

    @cached_property
    def choices(self) -> Choices:
        """The same, with what the user's own configs set."""
        return self.composer.with_presets(self.typed)

    @cached_property
    def cfg(self) -> DictConfig:
        """The whole command's config, with Hydra's own."""
        fixed = [word for word in self.words if word not in self.swept]
        cfg = self.composer.command_config(self.typed, fixed)
        cfg.hydra.overrides.task = [w for w in self.words if not parse(w).is_hydra_override()]
        return cfg

    @cached_property
    def hydra_context(self) -> HydraContext:
        return HydraContext(self.composer.files.loader, hydra_internals.Callbacks(self.cfg))

    def sweep(self, words: list[str]) -> Grid:
        """Return the values of those words that sweep."""
        values = overrides.sweep_of(words, self.composer.files.loader)
        return {self.composer.key_of(word): some for word, some in values.items()}

    @cached_property
    def grid(self) -> Grid:
        """The values of each key that is chosen for the runs, and not for the whole command."""
        grid = {key: [value] for key, value in self.choices.items()} | self.sweep(self.swept)
        if "dataset.path" in grid:
            grid.setdefault("dataset", ["file"])
        return {key: values for key, values in grid.items() if not is_common(key)}

    @cached_property
    def experiments(self) -> list[str]:
        """The chosen experiments that draw. One that only sets keys is like any other group."""
        swept = self.sweep([word for word in self.swept if key_of(word) == "experiment"])
        names = swept.get("experiment", [self.choices.get("experiment")])
        drawing = [n for n in names if isinstance(n, str) and self.composer.experiment_keys(n)]
        if drawing and drawing != names:
            raise InputError(f"experiment={drawing[0]} draws a table or figure: run it on its own")
        return drawing

    def implied_verb(self) -> str:
        if self.experiments:
            return "experiment"
        return "sweep" if self.multirun or self.cfg.hydra.mode == RunMode.MULTIRUN else "run"

    def refuse(self, *starts: str, reason: str = "on this command") -> None:
        """Refuse any of these keys, since they would have no effect."""
        for key in [*map(key_of, self.words), *self.choices]:
            if any(key == start or key.startswith(f"{start}.") for start in starts):
                raise InputError(f"{key} has no effect {reason}")

    def refuse_runs(self, verb: str) -> None:
        """Refuse the keys that only a verb which does runs can follow."""
        self.refuse_experiments(verb)
        self.refuse("budget", *SWEEPER, *LAUNCHER)

    def refuse_experiments(self, verb: str) -> None:
        if self.experiments:
            raise InputError(f"{verb} takes no experiment")
        self.refuse("focus", "verbose", "streams")


def config_files(options: argparse.Namespace) -> ConfigFiles:
    folder, first = (
        Path(path).expanduser() if path else None
        for path in (options.config_dir, options.config_path)
    )
    return ConfigFiles(folder, first, options.config_name or "config", options.overrides)


def check_options(options: argparse.Namespace) -> None:
    modes = ("run", "multirun", "cfg", "info", "shell_completion")
    given = [name for name in modes if getattr(options, name)]
    if len(given) > 1:
        raise InputError(f"--{given[0]} and --{given[1]} cannot be combined")
    if (options.resolve or options.package) and not (options.cfg or options.help):
        raise InputError("--resolve and --package go with --cfg")
    if getattr(options, "experimental_rerun", None):
        raise InputError("To rerun, repeat the command: it is in results_dir/commands")


def read_command(options: argparse.Namespace, arguments: list[str]) -> Command:
    """Put the overrides in Hydra's grammar. Misspelt keys and files get their nearest match."""
    files, typed = config_files(options), options.overrides
    added = {re.split(r"[.=]", word.lstrip("+"))[0] for word in typed if word.startswith("+")}
    of_presets = {key.partition(".")[0] for key in Composer(files).with_presets({})}
    variables = {*ROOT_KEYS, *files.names("corruption"), *added, *of_presets}
    words = overrides.last_of_each_key([overrides.for_hydra(word, variables) for word in typed])
    for word in words:
        _check_word(files, word)
    of_hydra = [word for word in words if parse(word).is_hydra_override()]
    command = Command(Composer(files, of_hydra), words, options.multirun, arguments)
    _check_keys(command)
    return command


def _check_word(files: ConfigFiles, word: str) -> None:
    override = parse(word)
    key, value = override.key_or_group, override.value()
    if override.is_sweep_override():
        if override.is_hydra_override() or (is_common(key) and key != "experiment"):
            raise InputError(f"{key} takes one value")
        if override.is_add() and key in ROOT_KEYS:
            raise InputError(f"Could not append to config. An item is already at '{key}'")
    elif files.is_group(key) and key not in ("hydra", "score"):
        for name in value if isinstance(value, list) else filter(None, [value]):
            if name not in files.names(key) and not (key == "dataset" and is_a_path(str(name))):
                if key.startswith("hydra/") and name in _EXTRAS:
                    install = install_command(_EXTRAS[str(name)])
                    raise InputError(f"{word} needs a plug-in: {install}")
                raise unknown_name(key, str(name), files.names(key))


def _check_keys(command: Command) -> None:
    composer = command.composer
    plain = [key_of(word) for word in command.words if word[0] not in "+~"]
    groups = {key: name for key, name in command.typed.items() if composer.is_group(key)}
    added = [key_of(word) for word in command.words if word.startswith("+")]
    check_keys(
        [key for key in plain if not composer.is_group(key)],
        [*added, *composer.files.names("corruption"), *composer.with_presets(groups)],
    )
    if of_launcher := [key for key in plain if key.startswith("launcher.")]:
        known = [f"launcher.{key}" for key in composer.job(groups).section("launcher")]
        for key in of_launcher:
            if ".".join(key.split(".")[:2]) not in known:
                raise unknown_name("key", key, ["launcher", *known])
