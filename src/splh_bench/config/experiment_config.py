"""The keys of a file in `experiment/`, checked, and the variants that `streams=` stands for."""

from dataclasses import dataclass, field, replace
from typing import Any

from splh_bench.config.composer import Composer
from splh_bench.config.plugin_specs import split_spec
from splh_bench.config.schema import Choices, check_keys, is_common
from splh_bench.errors import InputError, unknown_name
from splh_bench.report.formats.page_layout import Chapter

_ONLY_WITH_DRAW = ("scores", "grid", "variants", "curve", "timed", "if_missing", "partial", "vary")
_ONLY_WITH_PARTS = ("report", "contents", "appendix", "leaderboard", "unfolded", "heading", "intro")
_VARIED = ("search", "heat_map", "ablations", "nothing")
_NO_PARAMETERS = ("_target_", "about", "heading")


@dataclass
class ExperimentConfig:
    """An experiment either draws tables and figures, or has other experiments as its parts."""

    title: str
    datasets: list[str]
    if_missing: dict[str, str] = field(default_factory=dict)
    """What takes the place of one of `datasets` that cannot be had."""

    draw: str | None = None
    """The function that makes the tables and figures, by its dotted path."""
    scores: list[str] = field(default_factory=list)
    """The scores that it draws, unless the user chooses others. They are recorded in any case."""
    grid: dict[str, Any] = field(default_factory=dict)
    variants: dict[str, Any] = field(default_factory=dict)
    streams: list[str] | None = None
    """In place of `variants`: streams to set beside the usual one, unless the user names any."""
    own_methods: bool = True
    """Whether the methods in --config-dir join."""
    focus: str | None = None
    """The method that it is about, unless the user names one."""
    vary: str | None = None
    """Variants from this key of the focus method's file, if that method is not one of `grid`'s."""
    standalone: bool = False
    """Whether it is about the user's method on any dataset, and not about a paper."""
    curve: bool = False
    timed: bool = False
    partial: bool = False
    """Whether a report shows it although some of its runs have not been done."""
    see_also: dict[str, str] = field(default_factory=dict)
    """By experiment: the text of a link to it, which ends this one's section of a report."""

    parts: list[str] = field(default_factory=list)
    """In place of `draw`: the experiments to run, and to put in a report."""
    report: list[str] = field(default_factory=list)
    """The report's sections in order, with any that are shown only if they have been run."""
    contents: list[Chapter] = field(default_factory=list)
    """In place of `report`: the same, arranged in parts and under titles."""
    appendix: list[str] = field(default_factory=list)
    """The parts that a results section leaves to its appendix."""
    main: list[str] = field(default_factory=list)
    """The parts whose first table the command ends on; the first part's by default."""
    leaderboard: list[str] = field(default_factory=list)
    """The sections whose runs make up the report's leaderboard."""
    unfolded: list[str] = field(default_factory=list)
    """The sections on which the report opens; its first by default."""
    heading: str = ""
    intro: list[str] = field(default_factory=list)

    def shown(self) -> list[str]:
        """Return all the experiments of its report, in their order."""
        sections = (names for chapter in self.contents for names in chapter.sections.values())
        listed = self.report or [name for names in sections for name in names]
        return list(dict.fromkeys(listed + self.parts))


def experiment_config(composer: Composer, name: str) -> ExperimentConfig:
    keys = composer.experiment_keys(name)
    # Interpolations in these are resolved for each run.
    grid, variants = keys.pop("grid", None) or {}, keys.pop("variants", None) or {}
    try:
        job = composer.job({"experiment": name})
        job.set({"experiment": keys})
        experiment = job.converter.typed(ExperimentConfig, job.section("experiment"))
        experiment = replace(experiment, grid=grid, variants=variants)
        _check(experiment, composer.files.names("corruption"))
    except InputError as error:
        raise InputError(f"experiment/{name}.yaml: {error}") from error
    return experiment


def _check(experiment: ExperimentConfig, corruptions: list[str]) -> None:
    if bool(experiment.draw) == bool(experiment.parts):
        raise InputError("it needs either draw or parts")
    kind, others = ("parts", _ONLY_WITH_DRAW) if experiment.parts else ("draw", _ONLY_WITH_PARTS)
    if unused := [key for key in others if getattr(experiment, key)]:
        raise InputError(f"{unused[0]} has no effect beside {kind}")
    if experiment.vary not in (None, *_VARIED):
        raise unknown_name("vary", str(experiment.vary), _VARIED)
    if not isinstance(experiment.variants, dict):
        raise InputError("variants must be a mapping of names to their keys")
    if experiment.variants and experiment.streams is not None:
        raise InputError("streams takes the place of variants: keep one")
    for grid in (experiment.grid, *experiment.variants.values()):
        if not isinstance(grid, dict):
            raise InputError("each variant must be a mapping of keys to values")
        check_keys(grid, ["timed", "only", *corruptions])
        if "score" in grid:
            raise InputError("name its scores under scores")
        if ignored := [key for key in grid if is_common(key) and key != "curve"]:
            raise InputError(f"{ignored[0]} holds for a whole command: type it there")
        if "dataset" in grid:
            raise InputError("name its datasets under datasets")


def stream_variants(composer: Composer, names: list[str]) -> dict[str, Choices]:
    """Return a variant for the usual stream, and for each name one with its control before it."""
    variants: dict[str, Choices] = {"usual": {}} if names else {}
    for name in names:
        keys = {k: v for part in name.split("+") for k, v in _keys_of(composer, part).items()}
        control = split_spec(composer.job(keys)).create().control
        if control != "test" and keys != {"split": control}:
            variants.setdefault(control, {"split": control})
        variants[name] = keys
    return variants


def _keys_of(composer: Composer, name: str) -> Choices:
    """A name is frozen, a split or a corruption. A number after @ is its first parameter."""
    file, at, text = name.partition("@")
    splits, corruptions = (composer.files.names(group) for group in ("split", "corruption"))
    if file not in (known := [*splits, *corruptions, "frozen"]):
        raise unknown_name("stream", file, known)
    value = _number(name, text) if at else None
    if file == "frozen":
        return {"database_codes": file} | ({"dataset.freeze_every": value} if at else {})
    if file in corruptions:
        strength = composer.corruptions[file].get("usual_strength") if value is None else value
        if strength is None:
            raise InputError(f"streams={name} needs a strength, as in {name}@0.2")
        return {file: strength}
    keys: Choices = {"split": file}
    if value is not None:
        parameters = composer.job(keys).section("split", without=_NO_PARAMETERS)
        if not parameters:
            raise InputError(f"streams={name}: {file} takes no number after @")
        keys[f"split.{next(iter(parameters))}"] = value
    return keys


def _number(name: str, text: str) -> float:
    try:
        return int(text) if text.isdecimal() else float(text)
    except ValueError as error:
        raise InputError(f"streams={name}: what follows @ must be a number") from error
