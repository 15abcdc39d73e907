"""All that this package takes from Hydra beyond its public API."""

import argparse
import os
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import yaml
from hydra import version
from hydra._internal.callbacks import Callbacks
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.core_plugins.basic_launcher import BasicLauncher
from hydra._internal.hydra import Hydra
from hydra._internal.utils import create_config_search_path, get_args_parser
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.singleton import Singleton
from hydra.core.utils import JobReturn, JobRuntime, JobStatus, setup_globals
from hydra.errors import HydraException
from omegaconf.errors import OmegaConfBaseException

from splh_bench.errors import InputError

__all__ = ["BasicLauncher", "Callbacks", "Hydra"]

CONFIG_ERRORS = HydraException, OmegaConfBaseException, yaml.YAMLError
OUR_CONFIGS = "pkg://splh_bench.conf"


class ConfigLoader(ConfigLoaderImpl):
    """Hydra's loader, on our configs, `--config-path`, `--config-dir` and `hydra.searchpath`."""

    def __init__(self, first: Path | None, folder: Path | None, further: list[str]) -> None:
        path = create_config_search_path(OUR_CONFIGS)
        if first:
            path.prepend("user", f"file://{first.resolve()}", SearchPathQuery(provider="main"))
        for place in [*([f"file://{folder.resolve()}"] if folder else []), *further]:
            path.prepend("user", place, SearchPathQuery(provider="schema"))
        super().__init__(path)

    def get_group_options(self, *arguments: Any, **options: Any) -> list[str]:
        """A file whose name starts with `_` is only for others to extend."""
        names = super().get_group_options(*arguments, **options)
        return [name for name in names if not name.startswith(("_", "."))]


@contextmanager
def own_hydra_state() -> Iterator[None]:
    """Give the block its own copy of Hydra's global state, and put Hydra's errors in one line."""
    kinds = GlobalHydra, HydraConfig, JobRuntime, version.VersionBase
    callers = {kind: Singleton._instances.pop(kind, None) for kind in kinds}
    try:
        version.setbase("1.3")
        setup_globals()
        JobRuntime().set("name", "splh-bench")
        yield
    except CONFIG_ERRORS as error:
        if os.environ.get("HYDRA_FULL_ERROR") == "1":
            raise
        raise InputError(in_one_line(error)) from error
    finally:
        for kind, instance in callers.items():
            Singleton._instances.pop(kind, None)
            if instance:
                Singleton._instances[kind] = instance


def argument_parser() -> argparse.ArgumentParser:
    with any_help_text():
        parser = get_args_parser()
    parser.prog = "splh-bench"
    return parser


def any_help_text() -> AbstractContextManager[Any]:
    """From Python 3.14 on, argparse refuses a help text that Hydra only makes when it is shown."""
    if sys.version_info < (3, 14):
        return nullcontext()
    from unittest import mock  # slow to import

    return mock.patch.object(argparse.ArgumentParser, "_check_help")


def value_of(ended: JobReturn) -> Any:
    """Return what a job returned or raised. Hydra's own property would print a line and raise."""
    return ended._return_value


def completed_job(words: list[str], value: Any) -> JobReturn:
    return JobReturn(words, status=JobStatus.COMPLETED, _return_value=value)


def in_one_line(error: BaseException) -> str:
    """Return Hydra's message, without the search path and the types that it lists."""
    text = str(error) if str(error).strip() else str(error.__cause__)
    for rest in ("Config search path:", "full_key:", "Available options in"):
        text = text.partition(rest)[0]
    if "while scanning a double-quoted scalar" in text:
        text += ". In double quotes a backslash starts an escape: put a path in single quotes"
    return " ".join(text.split())
