"""Opening a file of features or codes, whatever its format."""

import csv
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scipy.io.matlab import MatReadError

from splh_bench.data.containers import open_variables
from splh_bench.data.delimited import read_delimited
from splh_bench.data.description import SUFFIXES, TEXT_SUFFIXES, DatasetConfig
from splh_bench.data.layouts import Samples, find_samples
from splh_bench.errors import InputError

_DAMAGE = (
    ValueError,
    TypeError,
    LookupError,
    EOFError,
    OSError,
    NotImplementedError,  # SciPy's word for a v7.3 file that ends before its HDF5 part
    MatReadError,
    csv.Error,
    zipfile.BadZipFile,
    zlib.error,
)


@contextmanager
def open_samples(path: Path, config: DatasetConfig) -> Iterator[Samples]:
    """The file's samples. Whatever is found wrong with them inside the block names the file."""
    with naming(path):
        _check_start(path)
        if path.suffix.lower() in TEXT_SUFFIXES:
            yield read_delimited(path, config.features, config.labels)
        else:
            with open_variables(path) as variables:
                yield find_samples(variables, config.features, config.labels, config.samples_in)


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Turn a reader's complaint into one that names the file."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except _DAMAGE as error:
        if isinstance(error, OSError) and error.errno:  # the system's fault, not the file's
            raise
        detail = " ".join(str(error).split())[:120]
        raise InputError(
            f"{path}: it is cut off, damaged, or not a {path.suffix} file ({detail})."
            " Fetch or save it again"
        ) from error


def _check_start(path: Path) -> None:
    if not path.is_file():
        raise InputError("there is no such file")
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"its type is not one of {', '.join(SUFFIXES)}")
    with path.open("rb") as file:
        start = file.read(256)
    if not start:
        raise InputError("it is empty")
    if start.lstrip().lower().startswith((b"<!doctype", b"<html")):
        raise InputError(
            "it is a web page, not data. Download it again in a browser, confirming any warning"
        )
