"""From a dataset's config to its files and its samples."""

import pkgutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from splh_bench.command_text import CHECKOUT, data_command
from splh_bench.data.description import about_row_count, has_expected_shape
from splh_bench.data.download import address_of, check_checksum, fetch
from splh_bench.data.options import DatasetConfig, Folders
from splh_bench.data.readers.open_any_format import open_samples, open_together
from splh_bench.data.samples import Samples
from splh_bench.errors import InputError, MissingDataError

_IF_PRESENT = " if present"
"""After a variable's name in a dataset's config: a file without it is read as any other is."""

SHIPPED = CHECKOUT / "results" / "data"
"""The files that a clone holds. An installed package has no such folder."""

_FROM_A_CLONE = (
    "Read the copy that a clone of splh-bench holds: add data_dir=CLONE/results/data, where CLONE"
    " is the clone's folder"
)
_DECIDE_NO_FEATURES = ("device", "precision", "batch_size")


def present_files(config: DatasetConfig, folders: Folders) -> list[Path]:
    """Return the dataset's files, or none unless all are here. A clone's own come last."""
    found = _files_in(config, folders)
    if not found and config.shipped:
        return _files_in(config, replace(folders, data=SHIPPED))
    return found


def _files_in(config: DatasetConfig, folders: Folders) -> list[Path]:
    found = [_find(name, config, folders) for name in config.files]
    if not all(found) and config.copy:
        found = [folders.find(config.copy, "", config.subfolder)]
    return list(filter(None, found)) if all(found) else []


def _origin_of(name: str, config: DatasetConfig) -> str:
    """Return what tells the file from others of its name: how it is built, or else what it is."""
    if config.build:
        keys = asdict(config.build)
        return repr({key: keys[key] for key in keys if key not in _DECIDE_NO_FEATURES})
    return config.files[name] or address_of(name, config.url or "")


def is_present(config: DatasetConfig, folders: Folders) -> bool:
    """Whether the dataset can be used without downloading or building it."""
    return bool(config.path or config.generator or present_files(config, folders))


def how_it_is_obtained(config: DatasetConfig) -> str:
    """Return a phrase such as "downloaded from ADDRESS", with what that takes."""
    way = f"downloaded from {config.url}" if config.url else "supplied by you"
    if config.build:
        way = f"built from the images of {config.build.source} with {config.build.model}"
    return f"{way} ({config.cost})" if config.cost else way


def fetch_files(config: DatasetConfig, folders: Folders) -> list[Path]:
    """Return the files that the dataset is read from, downloaded where they are missing."""
    if config.path:
        if not Path(config.path).exists():
            raise InputError(f"{config.path}: there is no such file")
        return [Path(config.path)]
    try:
        return present_files(config, folders) or [
            _find(name, config, folders) or _download(name, config, folders)
            for name in config.files
        ]
    except MissingDataError as error:
        remedies = [*error.remedies, config.if_missing]
        if config.shipped:
            remedies.insert(0, _FROM_A_CLONE)
        raise MissingDataError(error.cause, *filter(None, remedies)) from error


def build_file(config: DatasetConfig, folders: Folders) -> None:
    """Compute the dataset's file from images. No run does this unasked, since it takes long."""
    from splh_bench.data.images.extraction import extract  # slow to import

    assert config.build
    (name,) = config.files
    output = folders.obtained_from(_origin_of(name, config)) / name
    extract(config.build, output, folders, config.url)


def _find(name: str, config: DatasetConfig, folders: Folders) -> Path | None:
    """A gzipped file may have been unpacked."""
    origin, names = _origin_of(name, config), (name, name.removesuffix(".gz"))
    return next(filter(None, (folders.find(one, origin, config.subfolder) for one in names)), None)


def _download(name: str, config: DatasetConfig, folders: Folders) -> Path:
    def check(path: Path) -> None:
        if config.shape and not config.files[name]:  # the authors' files have no checksums
            with _open_files([path], config) as samples:
                if not has_expected_shape(config, *samples.shape):
                    raise InputError(
                        f"its features have shape {samples.shape}, not {tuple(config.shape)}"
                    )

    if config.url and not config.build:
        return fetch(name, config.url, config.files[name], folders, check, config.cost)
    way_on = f"Put it at {folders.data / name}"
    if config.build:
        way_on = f"Have the features {how_it_is_obtained(config)}."
        way_on += f"\n    {data_command(str(config.name))}"
    raise MissingDataError(f"{name} is missing.", way_on)


@contextmanager
def open_source(config: DatasetConfig, files: list[Path]) -> Iterator[Samples]:
    """Yield the samples of the files that `fetch_files` gave, or else of the generator."""
    if config.generator:
        samples = pkgutil.resolve_name(config.generator)(config)
        if config.view and not samples.view:
            raise InputError(f"dataset.view has no effect on dataset={config.name}, which has one")
        yield samples
        return
    for checksum, path in zip(config.files.values(), files, strict=False):
        if checksum and not (config.path or path.name == config.copy):
            check_checksum(checksum, path)
    with _open_files(files, config) as samples:
        if note := about_row_count(config, *samples.shape):
            samples.notes.append(note)
        yield samples


@contextmanager
def _open_files(files: list[Path], config: DatasetConfig) -> Iterator[Samples]:
    """The samples under the config's names, or failing that, without its optional names."""
    open_with = partial(open_samples, files[0])
    if files[1:]:
        open_with = partial(open_together, files, place=files[0].parent)
    named, unnamed = replace(config), replace(config)
    for key in ("features", "labels"):
        if (name := getattr(config, key) or "").endswith(_IF_PRESENT):
            setattr(named, key, name.removesuffix(_IF_PRESENT))
            setattr(unnamed, key, None)
    with ExitStack() as opened:
        try:
            samples = opened.enter_context(open_with(named))
        except InputError as first:
            if named == unnamed:
                raise
            try:
                samples = opened.enter_context(open_with(unnamed))
            except InputError as second:
                if str(second) == str(first):
                    raise
                raise InputError(f"{first}\n{second}") from second
        yield samples
