"""The config's schema, and its composition by Hydra. No other module knows Hydra."""

import sys
import textwrap
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, TypeVar

import yaml
from hydra import compose, initialize_config_module
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from splh_bench.data.description import DatasetConfig
from splh_bench.data.reading import SUFFIXES
from splh_bench.errors import InputError, unknown_name

Grid = dict[str, list[Any]]
"""For each key, the values that are to be tried."""

Schema = TypeVar("Schema")

# These are taken as typed: Hydra's grammar refuses many characters that paths and names have.
_VERBATIM = ("data_dir", "results_dir", "cache_dir", "reuse", "dataset.path", "dataset.url",
             "dataset.name", "dataset.label", "dataset.features", "dataset.labels")  # fmt: skip
_GROUPS = ("dataset", "method", "launcher", "experiment")

_checked: dict[tuple[type, str], Any] = {}


@dataclass
class RunConfig:
    """The keys of `config.yaml` that may differ from run to run."""

    bits: int
    seed: int
    anchors: int | None
    split: str
    fold: int
    ties: str
    no_hit: str


@dataclass
class Settings:
    """The keys of `config.yaml` that hold for the whole command."""

    train: bool
    curve: bool | None
    jobs: int | None
    data_dir: str
    results_dir: str
    cache_dir: str | None
    reuse: str | None


@dataclass
class ExperimentConfig:
    """The keys of a file in `conf/experiment/`."""

    title: str
    datasets: list[str]
    draw: str | None = None
    """The kind of output; or `parts`, the experiments to run and to report."""
    parts: list[str] = field(default_factory=list)
    report: list[str] = field(default_factory=list)
    grid: dict[str, Any] = field(default_factory=dict)
    variants: dict[str, Any] = field(default_factory=dict)
    own_methods: bool = True
    """Whether the methods in --config-dir join."""
    curve: bool = False
    timed: bool = False


def parse_overrides(arguments: list[str]) -> Grid:
    """`key=a,b` as {key: [a, b]}, by Hydra's grammar."""
    grid: Grid = {}
    for argument in arguments:
        key, equals, text = argument.lstrip("+").partition("=")
        if not equals:
            raise InputError(f"'{argument}' is not key=value; see splh-bench --help")
        if (
            len(text) > 1
            and text[0] == text[-1]
            and text[0] in "'\""
            and key in (*_VERBATIM, "dataset")
        ):
            text = text[1:-1]
        if key == "dataset":
            grid[key] = [text] if Path(text).is_file() else text.split(",")
        elif key in _VERBATIM:
            grid[key] = [None if text == "null" else text]
        else:
            grid[key] = _values(key, text)
    return grid


def _values(key: str, text: str) -> list[Any]:
    try:
        override = OverridesParser.create().parse_override(f"value={text}")
        return (
            list(override.sweep_iterator()) if override.is_sweep_override() else [override.value()]
        )
    except HydraException as error:
        raise InputError(f"Cannot read the value in {key}={text}") from error


class Config:
    """The packaged configs, and those in a folder of the user's."""

    def __init__(self, config_dir: Path | None = None) -> None:
        self.config_dir = config_dir and config_dir.resolve()
        self._composed: dict[tuple[str, str], dict[str, Any]] = {}
        GlobalHydra.instance().clear()
        initialize_config_module("splh_bench.conf", version_base="1.3")
        self._loader = GlobalHydra.instance().config_loader()
        if self.config_dir:
            self._add_folder(self.config_dir)
        self._options = {group: self._loader.get_group_options(group) for group in _GROUPS}
        root = compose("config", return_hydra_config=True)
        self.defaults = {group: root.hydra.runtime.choices[group] for group in _GROUPS}
        self._root = {key: root[key] for key in map(str, root) if key not in (*_GROUPS, "hydra")}

    def _add_folder(self, folder: Path) -> None:
        if not any((folder / group).is_dir() for group in _GROUPS):
            raise InputError(f"--config-dir {folder} has none of the folders {', '.join(_GROUPS)}")
        for group in _GROUPS:
            for name in self._loader.get_group_options(group):
                if (path := folder / group / f"{name}.yaml").exists():
                    raise InputError(f"{path} has the name of a built-in {group}: rename it")
        search_path = self._loader.get_search_path()
        search_path.prepend("user", f"file://{folder}", SearchPathQuery(provider="schema"))
        self._loader.repository.initialize_sources(search_path)  # type: ignore[attr-defined]
        sys.path.append(str(folder))

    def names(self, group: str) -> list[str]:
        return [name for name in self._options[group] if not name.startswith("_")]

    def help(self) -> str:
        """The choices in each group, and the other keys with their defaults."""
        groups = [f"{group}: {', '.join(self.names(group))}" for group in _GROUPS]
        keys = " ".join(
            f"{key}={'null' if value is None else value}" for key, value in self._root.items()
        )
        lines = [*groups, f"other keys: {keys}"]
        return "\n\n".join(textwrap.fill(line, 100, subsequent_indent="  ") for line in lines)

    def own_methods(self) -> list[str]:
        files = self.config_dir.glob("method/*.yaml") if self.config_dir else []
        return sorted(path.stem for path in files if not path.stem.startswith(("_", ".")))

    def check_keys(self, grid: Grid) -> None:
        """Refuse a misspelt key. Those of a method or a launcher are checked once it is known."""
        known = [*_GROUPS, *self._root, *(f"dataset.{key.name}" for key in fields(DatasetConfig))]
        for key in grid:
            if key not in known and not key.startswith(("method.", "launcher.")):
                raise unknown_name("key", key, known)

    def settings(self, choices: dict[str, Any]) -> Settings:
        return self._from_root(Settings, choices)

    def run(self, choices: dict[str, Any]) -> RunConfig:
        return self._from_root(RunConfig, choices)

    def experiment(self, name: str) -> ExperimentConfig:
        return _typed(ExperimentConfig, self._compose("experiment", name), f"experiment {name}: ")

    def dataset(self, name: str, choices: dict[str, Any]) -> DatasetConfig:
        """The dataset of this name, or the file at this path."""
        chosen = under("dataset", choices)
        if Path(name).suffix.lower() in SUFFIXES or Path(name).is_file():
            name, chosen["path"] = "file", name
        text = {key: chosen.pop(key) for key in list(chosen) if f"dataset.{key}" in _VERBATIM}
        config = replace(
            _typed(DatasetConfig, self._compose("dataset", name) | chosen, "dataset."), **text
        )
        if config.source == "file" and not (config.path or config.file):
            raise InputError("dataset=file needs dataset.path=YOUR_FILE")
        if config.path and config.source in ("digits", "synthetic"):
            raise InputError(f"dataset={name} reads no file: use dataset=file with dataset.path")
        path = config.path and str(Path(config.path).expanduser())
        name = config.name or (Path(path).name if name == "file" and path else name)
        return replace(config, name=name, label=config.label or name, path=path)

    def method(self, name: str, dataset: DatasetConfig) -> dict[str, Any]:
        """The method's keys, with those tuned for the dataset in place of the plain ones."""
        keys = dict(self._compose("method", name))
        tuned = keys.pop("tuned", {})
        for entry in tuned:
            if entry not in self.names("dataset"):
                raise unknown_name(
                    f"dataset under 'tuned' in method/{name}.yaml,", entry, self.names("dataset")
                )
        for entry in (
            dataset.role,
            "file" if dataset.kind in ("own", "look-alike") else dataset.name,
        ):
            keys |= tuned.get(entry, {})
        scope = {"method": keys, "dataset": {"checkpoint_every": dataset.checkpoint_every}}
        return _plain(OmegaConf.create(scope).method, resolve=True)

    def cluster(self, choices: dict[str, Any]) -> dict[str, Any]:
        """The launcher's settings for submitit; none for this machine's own processes."""
        keys = self._compose("launcher", choices.get("launcher", self.defaults["launcher"]))
        for key in (chosen := under("launcher", choices)):
            if key not in keys:
                raise unknown_name(
                    "key", f"launcher.{key}", ["launcher", *(f"launcher.{name}" for name in keys)]
                )
        return keys | chosen

    def _from_root(self, schema: type[Schema], choices: dict[str, Any]) -> Schema:
        values = {key.name: choices.get(key.name, self._root[key.name]) for key in fields(schema)}  # type: ignore[arg-type]
        paths = {key: value for key, value in values.items() if key in _VERBATIM}
        return replace(_typed(schema, values | dict.fromkeys(paths, ""), ""), **paths)  # type: ignore[type-var]

    def _compose(self, group: str, name: str) -> dict[str, Any]:
        if (group, name) not in self._composed:
            if name not in self.names(group):
                raise unknown_name(group, str(name), self.names(group))
            try:
                self._composed[group, name] = _plain(compose(f"{group}/{name}").get(group, {}))
            except (HydraException, OmegaConfBaseException, yaml.YAMLError) as error:
                raise InputError(f"{group}/{name}.yaml: {' '.join(str(error).split())}") from error
        return self._composed[group, name]


def under(prefix: str, choices: dict[str, Any]) -> dict[str, Any]:
    """The choices `prefix.key`, by key."""
    start = f"{prefix}."
    return {
        key.removeprefix(start): value for key, value in choices.items() if key.startswith(start)
    }


def _plain(node: Any, resolve: bool = False) -> Any:
    return OmegaConf.to_container(node, resolve=resolve) if node else {}


def _typed(schema: type[Schema], values: dict[str, Any], prefix: str) -> Schema:
    """OmegaConf takes milliseconds to check, and an experiment asks the same many times."""
    key = schema, repr(values)
    if key not in _checked:
        _checked[key] = _check(schema, values, prefix)
    return _checked[key]


def _check(schema: type[Schema], values: dict[str, Any], prefix: str) -> Schema:
    known = [key.name for key in fields(schema)]  # type: ignore[arg-type]
    for key in values:
        if key not in known:
            raise unknown_name("key", prefix + key, [prefix + name for name in known])
    try:
        return OmegaConf.to_object(OmegaConf.merge(OmegaConf.structured(schema), values))  # type: ignore[return-value]
    except OmegaConfBaseException as error:
        raise InputError(f"{prefix}{error.full_key}: {str(error).splitlines()[0]}") from error
