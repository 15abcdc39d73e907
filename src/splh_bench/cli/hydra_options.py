"""Hydra's options that show something and run nothing: --help, --cfg, --info and completion."""

import argparse
from typing import Any

import yaml
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from omegaconf import OmegaConf, open_dict

from splh_bench.cli.command import Command
from splh_bench.cli.reply import Reply
from splh_bench.config.config_files import ConfigFiles
from splh_bench.config.hydra_internals import Hydra, any_help_text, argument_parser
from splh_bench.config.overrides import parse
from splh_bench.errors import InputError


def complete(files: ConfigFiles, options: argparse.Namespace) -> Reply:
    with any_help_text():
        _hydra(files).shell_completion(files.primary, options.overrides)
    return Reply()


def show(command: Command, options: argparse.Namespace) -> Reply:
    if options.cfg:
        return Reply([_config_as_yaml(command, options)])
    files, parser = command.composer.files, argument_parser()
    of_hydra = [word for word in command.words if parse(word).is_hydra_override()]
    options.overrides = [*of_hydra, *command.composer.plain_words(command.typed)]
    if options.help:
        _hydra(files).app_help(files.primary, parser, options)
    elif options.hydra_help:
        _hydra(files).hydra_help(files.primary, parser, options)
    else:
        _hydra(files).show_info(options.info, files.primary, options.overrides)
    return Reply()


def _hydra(files: ConfigFiles) -> Hydra:
    hydra = Hydra("splh-bench", files.loader)
    GlobalHydra.instance().initialize(hydra)
    return hydra


def _config_as_yaml(command: Command, options: argparse.Namespace) -> str:
    """Return the config that would run, with the method's values for the dataset in place."""
    from splh_bench.planning.effective_config import effective_config  # slow to import

    if command.swept:
        raise InputError(f"--cfg shows one job, and {command.swept[0]} gives several")
    HydraConfig.instance().set_config(command.cfg)
    config: Any = OmegaConf.create({"hydra": command.cfg.hydra})
    with open_dict(config):
        config.merge_with(effective_config(command.composer, command.typed))
        if experiment := command.cfg.get("experiment"):
            config.experiment = experiment
    keys = [key for key in config if options.cfg in ("all", "hydra" if key == "hydra" else "job")]
    if options.package not in (None, "_global_"):
        if (shown := OmegaConf.select(config, options.package)) is None:
            raise InputError(f"--package {options.package}: the config has no such key")
    else:
        shown = (
            {key: config[key] for key in keys}
            if options.resolve
            else OmegaConf.masked_copy(config, keys)
        )
    return _as_yaml(shown, options.resolve)


def _as_yaml(shown: Any, resolve: bool) -> str:
    def plain(value: Any) -> Any:
        if OmegaConf.is_config(value):
            return OmegaConf.to_container(value, resolve=resolve, enum_to_str=True)
        if isinstance(value, dict):
            return {key: plain(item) for key, item in value.items()}
        return value

    return yaml.safe_dump(plain(shown), sort_keys=False, allow_unicode=True).strip()
