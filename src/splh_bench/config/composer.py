"""From choices to a job's config.

Most files set only keys of their own group. Each of those is read once, and a job puts them side by
side. Where a user's file reaches further, Hydra composes that job's choice of files as a whole.
"""

import copy
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from splh_bench.command_text import words_of
from splh_bench.config.config_files import ConfigFiles
from splh_bench.config.hydra_internals import CONFIG_ERRORS, in_one_line
from splh_bench.config.job_config import Converter, JobConfig, Tree, merged, needs_resolving
from splh_bench.config.overrides import parse
from splh_bench.config.schema import DELETED, GROUPS, Choices
from splh_bench.data.options import is_a_path
from splh_bench.errors import InputError, unknown_name

_NEEDED_GROUPS = ("dataset", "method", "split", "launcher")


@dataclass
class _Composition:
    """The keys of one choice of files, and which of them the user's own files set."""

    tree: Tree
    """All that a run needs, which leaves out the keys under `hydra` and `experiment`."""
    experiment: Tree
    names: dict[str, str]
    """The name of each group's file."""
    presets: Choices = field(default_factory=dict)
    """What a user's primary config, or a file with `# @package _global_`, sets."""
    hydra_presets: list[str] = field(default_factory=list)
    """The keys of Hydra's own config that those files set."""
    users_method_keys: dict[str, Any] = field(default_factory=dict)
    """What a user's files in `method/` set."""


class Composer:
    """`hydra_words` are the command's overrides of Hydra's own config, which all jobs share."""

    def __init__(
        self, files: ConfigFiles | None = None, hydra_words: list[str] | None = None
    ) -> None:
        self.files, self._hydra_words = files or ConfigFiles(), hydra_words or []
        self._compositions: dict[tuple[str, ...], _Composition] = {}
        self._by_hydra: dict[tuple[str, ...], DictConfig] = {}
        self._converter = Converter()

    def key_of(self, word: str) -> str:
        """Return an override's key in `Choices`. A user's own group keeps its `+` or `~`."""
        override = parse(word)
        key = override.get_key_element()
        is_own_group = self.files.is_group(override.key_or_group) and key.lstrip("+~") not in GROUPS
        return key if is_own_group else key.lstrip("+~")

    def choices(self, words: list[str]) -> Choices:
        """Return what these overrides choose. None of them may sweep."""
        return {
            self.key_of(word): DELETED if parse(word).is_delete() else parse(word).value()
            for word in words
            if not parse(word).is_hydra_override()
        }

    def with_presets(self, typed: Choices) -> Choices:
        """Return all that the user sets for a job: in their own configs, then by typing."""
        choices = typed
        if self.files.has_users_files:
            choices = self._composition(typed).presets | typed
        if choices.get("dataset.path") and "dataset" not in choices:
            return choices | {"dataset": "file"}
        return choices

    def hydra_presets(self, typed: Choices) -> list[str]:
        """Return the keys of Hydra's own config that the user's files set."""
        return self._composition(typed).hydra_presets

    def job(self, typed: Choices) -> JobConfig:
        """Return a copy of the composed config, with the chosen values set in it."""
        choices = self._with_dataset_path(self.with_presets(typed))
        composed = self._composition(choices)
        values = {key: value for key, value in choices.items() if not self.is_group(key)}
        tree, users_method_keys = copy.deepcopy(composed.tree), composed.users_method_keys
        with_hydra = partial(self._composed_by_hydra, tuple(self._group_words(choices)))
        job = JobConfig(
            tree, composed.names, values, users_method_keys, self._converter, with_hydra
        )
        if overlay := self.files.overlay(job.name("method")):
            job.set({"method": overlay})
        job.set(values)
        return job

    def command_config(self, choices: Choices, words: list[str]) -> DictConfig:
        """Return the whole command's config. Hydra checks the `+` and `~` of its `words`."""
        checked = [
            word for word in words if word[0] in "+~" and not self.is_group(self.key_of(word))
        ]
        checked_keys = {*map(self.key_of, checked)}
        plain = {key: value for key, value in choices.items() if key not in checked_keys}
        return self._compose([*self.plain_words(plain), *checked])

    def plain_words(self, choices: Choices) -> list[str]:
        """Return the choices in Hydra's own grammar, for those parts of it that compose a job."""
        choices = self._with_dataset_path(choices)
        values = {key: value for key, value in choices.items() if not self.is_group(key)}
        kept = {f"++{key}": value for key, value in values.items() if value is not DELETED}
        return [*self._group_words(choices), *words_of(kept, interpolate=True)]

    def experiment_keys(self, name: str) -> dict[str, Any]:
        """Return an experiment's keys, unresolved. A file that only sets other keys has none."""
        return copy.deepcopy(self._composition({"experiment": name}).experiment)

    @cached_property
    def scores(self) -> dict[str, Any]:
        """The keys of every file in `score/`, by its name."""
        return self._keys_of_all("score")

    @cached_property
    def corruptions(self) -> dict[str, Any]:
        """The keys of every file in `corruption/`, by its name."""
        return self._keys_of_all("corruption")

    def _keys_of_all(self, group: str) -> dict[str, Any]:
        names = self.files.names(group)
        plain = {name: file.keys for name in names if (file := self.files.group_file(group, name))}
        if len(plain) == len(names) and not needs_resolving(plain):
            return plain
        words = [f"+{group}@all_files.n{i}={name}" for i, name in enumerate(names)]
        files: Any = OmegaConf.to_container(self._compose(words).all_files, resolve=True)
        return dict(zip(names, files.values(), strict=True))

    def is_group(self, key: str) -> bool:
        return self.files.is_group(key.lstrip("+~").partition("@")[0])

    def _with_dataset_path(self, choices: Choices) -> Choices:
        """`dataset=PATH` is short for `dataset=file dataset.path=PATH`."""
        name = choices.get("dataset")
        if not isinstance(name, str) or name in self.files.names("dataset") or not is_a_path(name):
            return choices
        if (path := choices.get("dataset.path", name)) != name:
            raise InputError(f"dataset={name} and dataset.path={path} name two files")
        return choices | {"dataset": "file", "dataset.path": name}

    def _group_words(self, choices: Choices) -> list[str]:
        words = []
        for key, name in self._with_dataset_path(choices).items():
            if key == "score" or not self.is_group(key):
                continue
            if key == "corruption":
                raise InputError(f"A corruption is a key of its own: write {name}=STRENGTH")
            if key in _NEEDED_GROUPS and not isinstance(name, str):
                raise InputError(
                    f"A run needs one {key}: one of {', '.join(self.files.names(key))}"
                )
            if key in GROUPS and name in (None, DELETED):
                continue
            if key in GROUPS and name not in self.files.names(key):
                raise unknown_name(key, str(name), self.files.names(key))
            words += [key] if name is DELETED else words_of({key: name})
        return words

    def _composition(self, choices: Choices) -> _Composition:
        words = tuple(self._group_words(choices))
        if words not in self._compositions:
            composed = self._composed_without_hydra(choices) or self._composed_as_a_whole(words)
            overlay = self.files.overlay(composed.names["method"])
            composed.users_method_keys = merged(composed.users_method_keys, overlay)
            self._compositions[words] = composed
        return self._compositions[words]

    def _composed_without_hydra(self, choices: Choices) -> _Composition | None:
        """Return the chosen files' keys, each under its group. None if Hydra must compose them."""
        chosen = {
            key: name
            for key, name in self._with_dataset_path(choices).items()
            if self.is_group(key)
        }
        if not (self.files.has_our_primary and chosen.keys() <= {*GROUPS}):
            return None
        tree = self.files.built_in_file("config")
        defaults = (entry for entry in tree.pop("defaults") if entry != "_self_")
        usual = {group: name for entry in defaults for group, name in entry.items()}
        names = {group: chosen.get(group, usual[group]) for group in _NEEDED_GROUPS}
        if isinstance(chosen.get("experiment"), str):
            names["experiment"] = chosen["experiment"]
        files = {group: self.files.group_file(group, name) for group, name in names.items()}
        if None in files.values():
            return None
        del tree["hydra"]
        tree |= {group: file.keys for group, file in files.items() if file}
        users_method_keys = files["method"].users_keys if files["method"] else {}
        return _Composition(
            tree, tree.pop("experiment", {}), names, users_method_keys=users_method_keys
        )

    def _composed_as_a_whole(self, words: tuple[str, ...]) -> _Composition:
        tree: Any = OmegaConf.to_container(self._composed_by_hydra(words))
        names, experiment = tree.pop("hydra")["runtime"]["choices"], tree.pop("experiment", None)
        composed = _Composition(tree, experiment or {}, names)
        if self.files.has_users_files:
            self._note_users_keys(composed, list(words))
        return composed

    def _composed_by_hydra(self, words: tuple[str, ...]) -> DictConfig:
        if words not in self._by_hydra:
            self._by_hydra[words] = self._compose(list(words))
        return self._by_hydra[words]

    def _compose(self, words: list[str]) -> DictConfig:
        try:
            return self.files.loader.load_configuration(
                self.files.primary, [*self._hydra_words, *words], RunMode.MULTIRUN
            )
        except CONFIG_ERRORS as error:
            raise InputError(in_one_line(error)) from error

    def _note_users_keys(self, composed: _Composition, words: list[str]) -> None:
        """Find which keys the user's files name, since the composed config no longer shows that.

        Such a key wins over an experiment's grid, and over a method's values for a dataset.
        """
        chosen, in_effect = composed.names, _flat(composed.tree)
        parts = self.files.loader.compute_defaults_list(self.files.primary, words, RunMode.MULTIRUN)
        for part in parts.defaults:
            path, package = str(part.config_path), str(part.package)
            if (content := self.files.users_file(path)) is None:
                continue
            entries = [entry for entry in content.pop("defaults", []) if isinstance(entry, dict)]
            groups = {key.split()[-1].lstrip("/") for entry in entries for key in entry}
            named = _flat(content, f"{package}." if package else "")
            composed.hydra_presets += [key for key in named if key.startswith("hydra.")]
            if path.startswith("method/"):
                keys = content if package else content.get("method", {})
                composed.users_method_keys = merged(composed.users_method_keys, keys)
            own_group = path.partition("/")[0] if path.startswith(GROUPS) else None
            composed.presets |= {group: chosen[group] for group in groups & {*GROUPS} - {own_group}}
            composed.presets |= {
                key: in_effect[key]
                for key in named
                if key in in_effect and key.partition(".")[0] not in (own_group, "score")
            }


def _flat(config: Any, prefix: str = "") -> Choices:
    flat: Choices = {}
    for key, value in config.items():
        is_branch = isinstance(value, dict) and value
        flat |= _flat(value, f"{prefix}{key}.") if is_branch else {f"{prefix}{key}": value}
    return flat
