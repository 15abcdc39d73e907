"""Which YAML files there are on Hydra's search path: ours, and those in a user's folders."""

import copy
import logging
import re
import warnings
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from hydra.plugins.config_source import ConfigSource
from hydra.types import RunMode
from omegaconf import OmegaConf

from splh_bench.command_text import words_of
from splh_bench.config.hydra_internals import CONFIG_ERRORS, OUR_CONFIGS, ConfigLoader, in_one_line
from splh_bench.config.job_config import Tree, merged
from splh_bench.config.schema import GROUPS, ROOT_KEYS
from splh_bench.errors import InputError
from splh_bench.files import relative

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class GroupFile:
    """A file that sets only keys of its own group, with those of the files that it extends."""

    keys: Tree
    users_keys: Tree
    """Those of them that a user's files set."""


class ConfigFiles:
    """The arguments are --config-dir, --config-path, --config-name and the typed overrides."""

    def __init__(
        self,
        folder: Path | None = None,
        first: Path | None = None,
        primary: str = "config",
        typed: list[str] | None = None,
    ) -> None:
        self.primary = primary.removesuffix(".yaml")
        given = {"--config-dir": folder, "--config-path": first}
        for path in filter(None, given.values()):
            _check_folder(path)
        self.loader = ConfigLoader(first, folder, [])
        self.words = [f"{option}={relative(path)}" for option, path in given.items() if path]
        """The words of a command that put the same files on the search path."""
        if further := self._further_places(typed or [], bool(first)):
            self.loader = ConfigLoader(first, folder, further)
            self.words += words_of({"hydra.searchpath": further})
        sources = self.loader.get_sources()
        self._ours = next(source for source in sources if source.full_path() == OUR_CONFIGS)
        self._users = [source for source in sources if source.provider == "user"]
        self._behind_ours = [s for s in sources[sources.index(self._ours) :] if s in self._users]
        self._sources = sources
        self._names: dict[str, list[str]] = {}
        self._loaded: dict[tuple[str, str], tuple[Any, str | None] | None] = {}
        self._group_files: dict[tuple[str, str], GroupFile | None] = {}
        self._check_hidden_files()
        self._check_corruption_names()

    def _further_places(self, typed: list[str], has_config_path: bool) -> list[str]:
        """Return `hydra.searchpath`, which the command line or a user's primary config may set."""
        words = [word for word in typed if word.startswith("hydra.searchpath=")]
        if not words and self.primary == "config" and not has_config_path:
            return []
        with warnings.catch_warnings(action="ignore"):  # a missing folder is refused later
            config = self.loader.load_configuration(self.primary, words, RunMode.MULTIRUN)
        return list(config.hydra.searchpath)

    def _check_hidden_files(self) -> None:
        """Hydra takes the first file of a name, and would ignore the user's in silence."""
        for source in self._behind_ours:
            if not source.available():
                raise InputError(f"hydra.searchpath: there is no {source.full_path()}")
            for group in filter(source.is_group, {*GROUPS} - {"method"}):
                for name in {*source.list(group, None)} & {*self._ours.list(group, None)}:
                    path = f"{source.path}/{group}/{name}.yaml"
                    raise InputError(f"{path} has the name of a built-in {group}: rename it")
            if source.is_config("config") and self.primary == "config":
                log.warning(
                    f"Warning: {source.path}/config.yaml is not read, as ours has that name."
                    " Rename it, and choose it with --config-name."
                )

    def _check_corruption_names(self) -> None:
        for name in self.own_names("corruption") if self._users else []:
            if name in ROOT_KEYS or self.is_group(name) or not name.isidentifier():
                raise InputError(
                    f"corruption/{name}.yaml: its name must be a new key, in letters, digits and _"
                )

    @cached_property
    def folders(self) -> list[Path]:
        """The user's folders, from which plug-ins are imported."""
        return [Path(source.path).resolve() for source in self._users if source.scheme() == "file"]

    @property
    def has_users_files(self) -> bool:
        return bool(self._users)

    def is_group(self, key: str) -> bool:
        return key in GROUPS or ("." not in key and bool(self.names(key)))

    def names(self, group: str) -> list[str]:
        """Return the names that `group=` can take."""
        if group not in self._names:
            self._names[group] = self.loader.get_group_options(group)
        return self._names[group]

    def own_names(self, group: str) -> list[str]:
        """Return those of the names that only the user's folders have."""
        if not self._users:
            return []
        return [name for name in self.names(group) if not self._ours.is_config(f"{group}/{name}")]

    def built_in_file(self, path: str) -> dict[str, Any]:
        """Return the content of one of our own files, without those that it extends."""
        return self._content(path, [self._ours]) or {}

    @cached_property
    def has_our_primary(self) -> bool:
        """Whether the primary config is the built-in config.yaml."""
        return self.primary == "config" and self.users_file("config") is None

    def group_file(self, group: str, name: str) -> GroupFile | None:
        """Return the file, or None if it reaches beyond its group and so needs Hydra."""
        if (group, name) not in self._group_files:
            self._group_files[group, name] = None  # what it is for a file that extends itself
            self._group_files[group, name] = self._read_group_file(group, name)
        return self._group_files[group, name]

    def _read_group_file(self, group: str, name: str) -> GroupFile | None:
        path = f"{group}/{name}"
        content, package = self._load(path, self._sources) or (None, None)
        if package or not isinstance(content, dict):
            return None
        defaults = content.get("defaults", [])
        if not (isinstance(defaults, list) and all(map(_is_a_plain_name, defaults))):
            return None
        own = {key: value for key, value in content.items() if key != "defaults"}
        itself = GroupFile(own, {} if self.users_file(path) is None else own)
        keys: Tree = {}
        users_keys: Tree = {}
        for entry in defaults if "_self_" in defaults else [*defaults, "_self_"]:
            if not (part := itself if entry == "_self_" else self.group_file(group, entry)):
                return None
            keys, users_keys = merged(keys, part.keys), merged(users_keys, part.users_keys)
        return GroupFile(keys, users_keys)

    def users_file(self, path: str) -> dict[str, Any] | None:
        """Return the content of the file that Hydra reads for `path`, if that is a user's."""
        is_ours = self._users and self._ours.is_config(path)
        visible = [one for one in self._users if not (is_ours and one in self._behind_ours)]
        return self._content(path, visible)

    def overlay(self, method: str) -> dict[str, Any]:
        """Return the content of a user's file that has the name of a built-in method."""
        path = f"method/{method}"
        content = (
            self._users and self._ours.is_config(path) and self._content(path, self._behind_ours)
        )
        if not content:
            return {}
        if any(entry not in (method, "_self_") for entry in content.pop("defaults", [])):
            raise InputError(f"{path}.yaml is laid over the built-in one, and can extend no other")
        return content

    def _content(self, path: str, sources: list[ConfigSource]) -> Any:
        """Return a copy of the file's content in the first source that has it, or else None."""
        return copy.deepcopy(loaded[0]) if (loaded := self._load(path, sources)) else None

    def _load(self, path: str, sources: list[ConfigSource]) -> tuple[Any, str | None] | None:
        """Return the content, and the package that its first line may name. It is read once."""
        for source in sources:
            if (key := (source.full_path(), path)) not in self._loaded:
                self._loaded[key] = _read(source, path) if source.is_config(path) else None
            if loaded := self._loaded[key]:
                return loaded
        return None


def _read(source: ConfigSource, path: str) -> tuple[Any, str | None]:
    try:
        loaded = source.load_config(path)
    except CONFIG_ERRORS as error:
        raise InputError(f"{source.path}/{path}.yaml: {in_one_line(error)}") from error
    return OmegaConf.to_container(loaded.config), loaded.header.get("package")


def _is_a_plain_name(entry: Any) -> bool:
    """Whether an entry of a defaults list is just another file of the same folder."""
    return isinstance(entry, str) and bool(re.fullmatch(r"[\w-]+", entry))


def _check_folder(path: Path) -> None:
    is_empty = path.is_dir() and not any(path.iterdir())  # `tune` is about to fill it
    if not (is_empty or any(path.glob("*.yaml")) or any(path.glob("*/**/*.yaml"))):
        raise InputError(f"{path} has none of the folders {', '.join(GROUPS)}, or YAML")
