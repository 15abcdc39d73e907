"""The keys of the configs, and their types."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import platformdirs

from splh_bench.data.options import DatasetConfig, Folders
from splh_bench.errors import InputError, unknown_name
from splh_bench.hashing.parameters import MAX_BITS

MAX_RUNS = 100_000
"""In one command."""

GROUPS = ("dataset", "method", "split", "corruption", "score", "launcher", "experiment")

_CHECKED_LATER = ("method.", "split.", "launcher.", "dataset.build.", "hydra")

DELETED: Any = ...
"""The value of a key after `~key`."""

Choices = dict[str, Any]
"""A job's overrides: for a group the name of its file, and for any other key its value."""

Grid = dict[str, list[Any]]
"""For each key, the values that are to be tried."""


@dataclass
class RunConfig:
    """The keys of `config.yaml` that may differ from run to run."""

    bits: int
    seed: int
    anchors: int | None
    fold: int
    ties: str
    no_hit: str
    database_codes: str
    updates: Any
    ranking: str
    rerank: int | None
    raw_features: bool
    validation: int | None
    tuning: str

    def __post_init__(self) -> None:
        if not 1 <= self.bits <= MAX_BITS:
            raise InputError(f"bits must be from 1 to {MAX_BITS}, not {self.bits}")
        for name in ("seed", "anchors", "fold"):
            if (getattr(self, name) or 0) < 0:
                raise InputError(f"{name} must be 0 or more, not {getattr(self, name)}")
        for name in ("validation", "rerank"):
            if (value := getattr(self, name)) is not None and value < 1:
                raise InputError(f"{name} must be 1 or more, or null; not {value}")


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
    save: list[str]
    focus: str | None
    streams: list[str] | None
    budget: int
    verbose: bool

    def __post_init__(self) -> None:
        for name in ("jobs", "budget"):
            if (value := getattr(self, name)) is not None and value < 1:
                raise InputError(f"{name} must be 1 or more, not {value}")
        if self.save and not self.train:
            raise InputError("save needs the run itself, and train=false")

    @property
    def folders(self) -> Folders:
        cache = self.cache_dir or platformdirs.user_cache_dir("splh-bench")
        return Folders(Path(self.data_dir).expanduser(), Path(cache).expanduser().resolve())


ROOT_KEYS = (*GROUPS, *(key.name for schema in (RunConfig, Settings) for key in fields(schema)))


def check_keys(keys: Iterable[str], added: Iterable[str] = ()) -> None:
    """Refuse a misspelt key. A plug-in's own keys are checked once its class is known."""
    known = [*ROOT_KEYS, *(f"dataset.{key.name}" for key in fields(DatasetConfig)), *added]
    for key in keys:
        if key.startswith("score."):
            raise InputError(f"{key}: a score's parameters are set in its YAML file")
        if key not in known and not key.startswith(_CHECKED_LATER):
            raise unknown_name("key", key, known)


def is_common(key: str) -> bool:
    """Whether a key holds for the whole command, and not for each run."""
    names = ("experiment", "launcher", "score", *(key.name for key in fields(Settings)))
    return key.partition(".")[0] in names


def chosen_scores(choices: Choices) -> list[str]:
    names = choices.get("score") or []
    if names is DELETED:
        return []
    return list(dict.fromkeys(map(str, names if isinstance(names, list) else [names])))


def check_size(n_runs: int) -> None:
    if n_runs > MAX_RUNS:
        raise InputError(f"That makes {n_runs:,} runs, and one command takes at most {MAX_RUNS:,}")
