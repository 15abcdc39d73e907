"""The keys of the configs, and their types."""

from dataclasses import dataclass, field
from typing import Any

from splh_bench.data.description import DatasetConfig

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
    if_missing: dict[str, str] = field(default_factory=dict)
    """What takes the place of one of `datasets` that cannot be had."""

    draw: str | None = None
    """The function that makes the tables and figures, by its dotted path."""
    scores: list[str] = field(default_factory=list)
    """Those that it draws, unless the user chooses others. They are recorded in any case."""
    grid: dict[str, Any] = field(default_factory=dict)
    variants: dict[str, Any] = field(default_factory=dict)
    own_methods: bool = True
    """Whether the methods in --config-dir join."""
    alternatives: dict[str, str] = field(default_factory=dict)
    """Without `own_methods`: a method that may be chosen in the place of a listed one."""
    curve: bool = False
    timed: bool = False
    partial: bool = False
    """Whether a report shows it although some of its runs have not been done."""

    parts: list[str] = field(default_factory=list)
    """In place of `draw`: the experiments to run, and to put in a report."""
    report: list[str] = field(default_factory=list)
    """The report's sections in order, with any that are shown only if they have been run."""
    heading: str = ""
    intro: list[str] = field(default_factory=list)


@dataclass
class ChosenDataset(DatasetConfig):
    """A dataset's config, with what the user's keys cannot change."""

    yaml_name: str = ""
    named_after_file: bool = False
