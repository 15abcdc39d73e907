"""Opening a file of features or codes, whatever its format."""

import csv
import re
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from splh_bench.data.advice import RefusalError
from splh_bench.data.options import (
    NO_LABELS,
    SUFFIXES,
    TABLE_SUFFIXES,
    TEXT_SUFFIXES,
    VECS_SUFFIXES,
    DatasetConfig,
)
from splh_bench.data.readers.array_files import IDX_ENDING, open_variables
from splh_bench.data.readers.libsvm_files import is_libsvm, read_libsvm
from splh_bench.data.readers.parquet_files import read_parquet_table
from splh_bench.data.readers.table import Table
from splh_bench.data.readers.table_samples import samples_of, values_of
from splh_bench.data.readers.text_files import read_text_table
from splh_bench.data.readers.two_views import find_views, read_views
from splh_bench.data.readers.variable import Variable
from splh_bench.data.samples import Samples, listed
from splh_bench.errors import InputError, UnparsableFileError

_OUT_OF_MEMORY = re.compile("out of memory|memory allocation failed", re.IGNORECASE)
_DAMAGE = (UnparsableFileError, EOFError, OSError, UnicodeError, csv.Error, zlib.error)


@contextmanager
def open_samples(path: Path, config: DatasetConfig) -> Iterator[Samples]:
    """The samples of a file or folder. Whatever is found wrong inside the block names it."""
    with ExitStack() as opened:
        if path.is_dir():
            samples = opened.enter_context(open_together(files_in(path), config, path))
            if others := sorted({*path.glob("[!.]*")} - {*files_in(path)}):
                samples.notes.append(f"Files left out: {listed(p.name for p in others)}.")
        else:
            opened.enter_context(naming(path))
            samples = _read_file(path, config, opened)
        if not samples.labels_from and (config.tags or config.unlabelled):
            raise InputError("it is read without labels, so options about them have no effect")
        if config.thousands and not any(f.suffix.lower() in TEXT_SUFFIXES for f in files_in(path)):
            raise InputError("it is not text, so a separator of thousands has no effect")
        if config.view and not samples.view:
            raise InputError("its items have one view, so dataset.view has no effect")
        yield samples


def _read_file(path: Path, config: DatasetConfig, opened: ExitStack) -> Samples:
    _check_start(path)
    if path.suffix.lower() in VECS_SUFFIXES:
        config = replace(config, labels=config.labels or NO_LABELS)
    if _holds_arrays(path):
        return _from_variables(opened.enter_context(open_variables(path)), config)
    if config.samples_in == "columns":
        raise InputError("its items cannot be columns: in a table, a row is an item")
    if path.suffix.lower() != ".parquet" and is_libsvm(path):
        return read_views(partial(read_libsvm, path), config)
    return read_views(partial(samples_of, _read_table(path, config.thousands)), config)


def _from_variables(variables: dict[str, Variable], config: DatasetConfig) -> Samples:
    return read_views(partial(find_views, variables), config)


def _read_table(path: Path, thousands: str | None) -> Table:
    is_parquet = path.suffix.lower() == ".parquet"
    return read_parquet_table(path) if is_parquet else read_text_table(path, thousands)


def files_in(path: Path) -> list[Path]:
    """The file itself, or a folder's readable ones, less any packed copy of another."""
    if not path.is_dir():
        return [path]
    files = sorted(file for file in path.glob("[!.]*") if file.is_file() and _is_readable(file))
    return [file for file in files if not (file.suffix == ".gz" and file.with_suffix("") in files)]


@contextmanager
def open_together(files: list[Path], config: DatasetConfig, place: Path) -> Iterator[Samples]:
    """Files as the variables of one. A file with one array gives it its own name."""
    with ExitStack() as opened:
        variables: dict[str, Variable] = {}
        for file in files:
            with naming(file):
                found = opened.enter_context(open_as_variables(file, config.thousands))
            stem = IDX_ENDING.sub("", file.name) if IDX_ENDING.search(file.name) else file.stem
            for name, variable in found.items():
                name = f"{stem}/{name}" if len(found) > 1 else stem
                if variables.setdefault(name, variable) is not variable:
                    raise InputError(f"{place}: two files are named {stem}; keep one")
        with naming(place):
            yield _from_variables(variables, config)


def holds_one_array(path: Path) -> bool:
    if not path.is_file():
        return False
    with naming(path), open_as_variables(path) as variables:
        return len(variables) == 1 and all(variable.shape for variable in variables.values())


@contextmanager
def open_as_variables(path: Path, thousands: str | None = None) -> Iterator[dict[str, Variable]]:
    """The arrays of a file by name. A table is one array, which is named after the file."""
    _check_start(path)
    if _holds_arrays(path):
        with open_variables(path) as variables:
            yield variables
    else:
        yield {path.stem: _as_variable(path, thousands)}


def _as_variable(file: Path, thousands: str | None) -> Variable:
    """Text beside the data may be anything, so its faults count only if it is asked for."""
    try:
        with naming(file):
            values = values_of(table := _read_table(file, thousands))
    except InputError as error:
        return Variable.unreadable(str(error))
    return Variable(values.shape, lambda: values, table=table)


def _holds_arrays(path: Path) -> bool:
    return _is_readable(path) and path.suffix.lower() not in TABLE_SUFFIXES


def _is_readable(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES or bool(IDX_ENDING.search(path.name))


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Turn a reader's complaint into one that names the file."""
    try:
        yield
    except RefusalError as error:
        error.cause = f"{path}: {error.cause}"
        raise
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except Exception as error:
        if isinstance(error, MemoryError) or _OUT_OF_MEMORY.search(str(error)):
            raise InputError(
                f"{path}: there is not enough memory to read it. Free some, or save it as .h5,"
                " which is read a block at a time"
            ) from error
        if isinstance(error, OSError) and error.errno:  # the system's fault, not the file's
            raise
        if not isinstance(error, _DAMAGE):
            raise  # a fault of ours
        detail = " ".join(str(error).split())[:120]
        raise InputError(
            f"{path}: it is cut off, damaged, or not a {path.suffix or 'readable'} file ({detail})."
            " Fetch or save it again"
        ) from error


def _check_start(path: Path) -> None:
    if not path.is_file():
        raise InputError("there is no such file")
    if path.suffix.lower() in (".pth", ".pt", ".pkl"):
        raise InputError("it is a pickle, which can run code. Save its arrays with numpy.savez")
    if not (_is_readable(path) or is_libsvm(path)):  # LIBSVM's files go by any name
        raise InputError(f"its type is not one of {', '.join(SUFFIXES)}, or a folder of such files")
    with path.open("rb") as file:
        start = file.read(256)
    if not start:
        raise InputError("it is empty")
    if start.startswith(b"version https://git-lfs"):
        raise InputError("it is only a Git LFS pointer to the data. Fetch that with `git lfs pull`")
    if start.lstrip().lower().startswith((b"<!doctype", b"<html")):
        raise InputError(
            "it is a web page, not data. Download it again in a browser, confirming any warning"
        )
