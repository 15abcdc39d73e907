"""The composition of the configs by Hydra. No other module knows Hydra."""

import sys
import textwrap
from dataclasses import fields, replace
from importlib.resources import files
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

from splh_bench.commands.schema import ChosenDataset, ExperimentConfig, Grid, RunConfig, Settings
from splh_bench.data.description import KINDS, SOURCES, DatasetConfig
from splh_bench.data.reading import SUFFIXES
from splh_bench.errors import InputError, unknown_name
from splh_bench.files import printable

Schema = TypeVar("Schema")

# These are taken as typed: Hydra's grammar refuses many characters that paths and names have.
_VERBATIM = ("data_dir", "results_dir", "cache_dir", "reuse", "dataset.path", "dataset.url",
             "dataset.name", "dataset.label", "dataset.features", "dataset.labels")  # fmt: skip
_GROUPS = ("dataset", "method", "split", "score", "launcher", "experiment")

_checked: dict[tuple[type, str], Any] = {}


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
        """A file whose name starts with `_` is only for others to extend."""
        return [name for name in self._options[group] if not name.startswith(("_", "."))]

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
        """Refuse a misspelt key. A plug-in's own are checked once it is known."""
        known = [*_GROUPS, *self._root, *(f"dataset.{key.name}" for key in fields(DatasetConfig))]
        for key in grid:
            if key.startswith("score."):
                raise InputError(f"{key}: a score's parameters are set in its YAML file")
            if key not in known and not key.startswith(("method.", "split.", "launcher.")):
                raise unknown_name("key", key, known)

    def settings(self, choices: dict[str, Any]) -> Settings:
        return self._from_root(Settings, choices)

    def run(self, choices: dict[str, Any]) -> RunConfig:
        return self._from_root(RunConfig, choices)

    def experiment(self, name: str) -> ExperimentConfig:
        try:
            experiment = _typed(ExperimentConfig, self.keys("experiment", name), "")
            self._check_experiment(experiment)
        except InputError as error:
            if name not in self.names("experiment"):
                raise
            raise InputError(f"experiment/{name}.yaml: {error}") from error
        return experiment

    def _check_experiment(self, experiment: ExperimentConfig) -> None:
        if bool(experiment.draw) == bool(experiment.parts):
            raise InputError("it needs either draw or parts")
        of_the_other_kind = (
            (
                "scores",
                "grid",
                "variants",
                "curve",
                "timed",
                "if_missing",
                "alternatives",
                "partial",
            )
            if experiment.parts
            else ("report", "heading", "intro")
        )
        if unused := [key for key in of_the_other_kind if getattr(experiment, key)]:
            raise InputError(
                f"{unused[0]} has no effect beside {'parts' if experiment.parts else 'draw'}"
            )
        for grid in (experiment.grid, *experiment.variants.values()):
            if not isinstance(grid, dict):
                raise InputError("each variant must be a mapping of keys to values")
            self.check_keys({key: [] for key in grid if key != "timed"})
            if "score" in grid:
                raise InputError("name its scores under scores")
            if ignored := [key for key in grid if is_common(key) and key != "curve"]:
                raise InputError(f"{ignored[0]} holds for a whole command: type it there")
            if "dataset" in grid:
                raise InputError("name its datasets under datasets")

    def dataset(self, name: str, choices: dict[str, Any]) -> ChosenDataset:
        """The dataset of this name, or the file at this path."""
        chosen = under("dataset", choices)
        if Path(name).suffix.lower() in SUFFIXES or Path(name).is_file():
            if chosen.get("path", name) != name:
                raise InputError(f"dataset={name} and dataset.path={chosen['path']} name two files")
            name, chosen["path"] = "file", name
        text = {key: chosen.pop(key) for key in list(chosen) if f"dataset.{key}" in _VERBATIM}
        typed = _typed(DatasetConfig, self.keys("dataset", name) | chosen, "dataset.")
        config = ChosenDataset(**vars(typed) | text, yaml_name=name)
        self._check_dataset(config)
        config.path = config.path and str(Path(config.path).expanduser())
        config.named_after_file = name == "file" and not config.name and bool(config.path)
        own_name = Path(str(config.path)).name if config.named_after_file else name
        config.name = printable(config.name or own_name)
        if "label" in text:
            config.qualifier = ""
        config.label = printable(config.label or config.name)
        return config

    def _check_dataset(self, config: ChosenDataset) -> None:
        names, name = self.names("dataset"), config.yaml_name
        for key, known in {"kind": KINDS, "source": SOURCES, "parameters_of": names}.items():
            if getattr(config, key) not in (*known, None):
                raise unknown_name(f"dataset.{key}", getattr(config, key), known)
        for key in ("role", "place_of", "numbers_of"):
            if (value := getattr(config, key)) not in (*names, None):
                raise unknown_name(f"dataset.{key}", value, names)
        reads_a_file = config.path or config.file
        if config.source == "file" and not reads_a_file:
            raise InputError("dataset=file needs dataset.path=YOUR_FILE")
        if config.path and config.source in ("digits", "synthetic"):
            raise InputError(f"dataset={name} reads no file: use dataset=file with dataset.path")
        applies = {
            **dict.fromkeys(("features", "labels", "samples_in"), reads_a_file),
            "n_classes": config.source == "synthetic",
            "shape": config.source == "synthetic" or config.kind != "own" or config.url,
            "url": reads_a_file or config.source == "mnist",
            "numbers_of": config.kind in ("paper", "rebuilt", "own"),
        }
        for key, has_effect in applies.items():
            if getattr(config, key) is not None and not has_effect:
                raise InputError(f"dataset.{key} has no effect on dataset={name}")

    def method(self, name: str, dataset: ChosenDataset) -> dict[str, Any]:
        """The method's keys, with those tuned for the dataset in place of the plain ones."""
        keys = self.keys("method", name)
        tuned = keys.pop("tuned", None) or {}
        for entry in tuned:
            if entry not in self.names("dataset"):
                raise unknown_name(
                    f"dataset under 'tuned' in method/{name}.yaml,", entry, self.names("dataset")
                )
        is_a_file = dataset.kind in ("own", "look-alike")
        own = dataset.yaml_name if dataset.kind != "look-alike" else None
        for entry in (  # later entries win
            dataset.parameters_of or dataset.role,
            "file" if is_a_file else None,
            own,
        ):
            keys |= tuned.get(entry) or {}
        scope = {"method": keys, "dataset": {"checkpoint_every": dataset.checkpoint_every}}
        return _plain(OmegaConf.create(scope).method, resolve=True)

    def styles(self) -> dict[str, dict[str, Any]]:
        return yaml.safe_load((files("splh_bench.conf") / "styles.yaml").read_text("utf-8"))

    def cluster(self, choices: dict[str, Any]) -> dict[str, Any]:
        """The launcher's settings for submitit; none for this machine's own processes."""
        keys = self.keys("launcher", choices.get("launcher", self.defaults["launcher"]))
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

    def keys(self, group: str, name: str) -> dict[str, Any]:
        """The content of `group/name.yaml`, with all that it extends."""
        if (group, name) not in self._composed:
            if name not in self.names(group):
                raise unknown_name(group, str(name), self.names(group))
            try:
                self._composed[group, name] = _plain(self._load(group, name))
            except (HydraException, OmegaConfBaseException, yaml.YAMLError) as error:
                raise InputError(f"{group}/{name}.yaml: {' '.join(str(error).split())}") from error
        return dict(self._composed[group, name])

    def _load(self, group: str, name: str) -> Any:
        """Composing takes a tenth of a second, which a file that extends no other can be spared."""
        found = self._loader.repository.load_config(f"{group}/{name}.yaml")  # type: ignore[attr-defined]
        if found.defaults_list or found.header.get("package"):
            return compose(f"{group}/{name}").get(group, {})
        return found.config


def is_common(key: str) -> bool:
    """Whether a key holds for the whole command, and not for each run."""
    names = ("experiment", "launcher", "score", *(key.name for key in fields(Settings)))
    return key.partition(".")[0] in names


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
