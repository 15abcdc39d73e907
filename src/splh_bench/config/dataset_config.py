"""A job's `dataset.*` keys, checked, and with their defaults resolved."""

from dataclasses import dataclass, field
from pathlib import Path

from splh_bench.command_text import words_of
from splh_bench.config.config_files import ConfigFiles
from splh_bench.config.job_config import JobConfig
from splh_bench.data.options import KINDS, READING, SIZES, DatasetConfig
from splh_bench.errors import InputError, unknown_name
from splh_bench.files import printable, relative

_FEWEST_CHECKPOINTS = 5
_USUAL_ROLE = "mnist"


@dataclass
class ChosenDataset(DatasetConfig):
    """A dataset's config, with how it was chosen."""

    yaml_name: str = ""
    named_after_file: bool = False
    names_its_parameters: bool = False
    """Whether `role` or `parameters_of` was given, and is not just the default."""
    words: list[str] = field(default_factory=list, compare=False)
    """The overrides that choose this data."""


def dataset_for_parameters(job: JobConfig) -> ChosenDataset:
    """Return those keys of the job's dataset that decide a method's values. None is checked."""
    keys = job.section("dataset")
    deciding = {key: keys[key] for key in keys.keys() & {"kind", "role", "parameters_of"}}
    config = ChosenDataset(**deciding, yaml_name=job.name("dataset"))
    _resolve_role(config)
    return config


def dataset_config(job: JobConfig, files: ConfigFiles) -> ChosenDataset:
    name, keys, chosen = job.name("dataset"), job.section("dataset"), job.chosen_under("dataset")
    config = ChosenDataset(
        **vars(job.converter.typed(DatasetConfig, keys, "dataset.")), yaml_name=name
    )
    _check_names(config, files.names("dataset"))
    _check_effects(config)
    _resolve_role(config)
    if config.shipped:
        shipped = files.built_in_file(f"dataset/{config.shipped}")
        if any(keys.get(key) != shipped.get(key) for key in ("files", "build")):
            config.shipped = None  # it extends that dataset, but with other content
    for key in {"checkpoint_every", "freeze_every"} - chosen.keys():
        if "stream" in chosen and _FEWEST_CHECKPOINTS * (keys.get(key) or 0) > (config.stream or 0):
            setattr(config, key, None)  # it then follows the shortened stream
    if config.path:
        config.path = _located(config.path, name, [] if "path" in chosen else files.folders)
        config.named_after_file = name == "file" and not config.name
        keys["path"] = relative(config.path)  # records name no home folder
    if config.named_after_file:
        path = Path(str(config.path))
        config.name = path.resolve().name if path.is_dir() else path.name
    config.name = printable(config.name or name)
    config.label = printable(config.label or config.name)
    if "label" in chosen:
        config.qualifier = ""
    elif config.view:
        config.label = f"{config.label}, {config.view} view"
    of_the_data = [key for key in chosen if key in keys and key not in (*SIZES, "own_split")]
    shown = {f"dataset.{key}": keys[key] for key in of_the_data}
    config.words = words_of({"dataset": name} | shown)
    return config


def _resolve_role(config: ChosenDataset) -> None:
    """Fill in the keys whose default is the dataset's role."""
    config.names_its_parameters = bool(config.role or config.parameters_of)
    config.role = config.role or _USUAL_ROLE
    config.parameters_of = config.parameters_of or config.role
    config.place_of = config.place_of or config.role
    if config.kind in ("paper", "rebuilt"):
        config.numbers_of = config.numbers_of or config.role


def _located(path: str, dataset: str, folders: list[Path]) -> str:
    """A relative path in a dataset's YAML file may also start from that file's folder."""
    here = Path(path).expanduser()
    files = [folder / "dataset" / f"{dataset}.yaml" for folder in folders]
    beside = [file.parent / here for file in files if file.exists()]
    return str(next((place for place in (here, *beside) if place.exists()), here))


def _check_names(config: ChosenDataset, datasets: list[str]) -> None:
    roles = dict.fromkeys(("role", "parameters_of", "place_of", "numbers_of", "shipped"), datasets)
    for key, known in {"kind": KINDS, **roles}.items():
        if (value := getattr(config, key)) not in (*known, None):
            raise unknown_name(f"dataset.{key}", value, known)


def _check_effects(config: ChosenDataset) -> None:
    name, reads_a_file = config.yaml_name, not config.generator
    if reads_a_file and not (config.path or config.files):
        raise InputError(f"dataset={name} needs dataset.path=YOUR_FILE")
    if config.path and config.generator:
        raise InputError(f"dataset={name} reads no file: use dataset=file with dataset.path")
    if config.path and Path(config.path).is_dir() and any(config.files.values()):
        raise InputError(
            f"dataset={name} is {config.label} itself: for a folder like it, use dataset=file"
        )
    if config.build and not (config.build.source and len(config.files) == 1):
        raise InputError(f"dataset/{name}.yaml: build needs a source, and one name under files")
    has_effect = {
        **dict.fromkeys({*READING, "images", "url", "files"} - {"view"}, reads_a_file),
        "n_classes": config.kind == "synthetic",
        "shape": config.kind != "own" or config.url,
        "numbers_of": config.kind in ("paper", "rebuilt", "own"),
    }
    for key, applies in has_effect.items():
        if getattr(config, key) != getattr(DatasetConfig(), key) and not applies:
            raise InputError(f"dataset.{key} has no effect on dataset={name}")
