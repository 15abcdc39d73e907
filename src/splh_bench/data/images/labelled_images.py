"""Labelled images, from a folder with a subfolder for each class, a list, or a CIFAR archive."""

import logging
import pickle
import tarfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from splh_bench.data.download import checksum_of, fetch
from splh_bench.data.images.decoding import Decoder
from splh_bench.data.options import TEXT_SUFFIXES, DatasetConfig, Folders
from splh_bench.data.readers.label_forms import in_one_form
from splh_bench.data.readers.open_any_format import naming
from splh_bench.data.readers.table import Table
from splh_bench.data.readers.table_samples import values_of
from splh_bench.data.readers.text_files import read_text_table
from splh_bench.data.samples import listed
from splh_bench.errors import InputError

_CIFAR_URL = "https://www.cs.toronto.edu/~kriz/"
ARCHIVES = {
    "cifar10": ("cifar-10-python.tar.gz", "md5:c58f30108f718f92721af3b95e74349a"),
    "cifar100": ("cifar-100-python.tar.gz", "md5:eb9058c3a382ffc7106e4002c42a8d85"),
}
"""Each file's name and checksum. They hold pickles, which can run code, so no other is opened."""
_NOT_PICTURES = ("BUFR", "EPS", "GRIB", "HDF5", "MPEG", "WMF")  # Pillow only recognises these


@dataclass(frozen=True)
class Images:
    names: list[str]
    labels: list[str] | np.ndarray
    """Names of classes, or a multi-hot matrix."""
    stamps: list[Any]
    """One for each image, which changes when the image does."""
    read: Callable[[int], Image.Image]
    preprocessing: dict[str, Any] = field(default_factory=dict)
    """What is to replace the model's own settings."""
    decoder: Decoder | None = None
    """If the images are files."""


def open_images(
    source: str, folders: Folders, white: float | None = None, mirror: str | None = None
) -> Images:
    """`source` is a folder, a list of images, an archive's path, or one of `ARCHIVES` to fetch."""
    path = Path(source).expanduser()
    if path.is_dir():
        return _from_folder(path, white)
    if path.is_file() and path.suffix.lower() in TEXT_SUFFIXES:
        with naming(path):
            names, files, labels = read_image_list(path)
        return _from_files(names, files, labels, white)
    if white:
        raise InputError("--white has no effect: CIFAR's images have 8 bits")
    if source in ARCHIVES:
        name, checksum = ARCHIVES[source]
        path = folders.find(name, checksum) or fetch(name, mirror or _CIFAR_URL, checksum, folders)
    if not path.is_file():
        raise InputError(f"{path}: there is no such file or folder")
    return _from_archive(path)


def _from_folder(root: Path, white: float | None) -> Images:
    found = [path for top in root.iterdir() for path in (top, *top.glob("**/*")) if path.is_file()]
    found = sorted(path.relative_to(root) for path in found)
    found = [path for path in found if not any(part.startswith(".") for part in path.parts)]
    suffixes = {
        suffix
        for suffix, form in Image.registered_extensions().items()
        if form in Image.OPEN and form not in _NOT_PICTURES
    }
    files = [path for path in found if path.suffix.lower() in suffixes and path.parts[1:]]
    if others := sorted({*found} - {*files}):
        logging.getLogger(__name__).warning(
            "Left out, as no image in a class's folder: %s", listed(others)
        )
    if not files:
        raise InputError(f"{root} has no images in subfolders; it needs a subfolder for each class")
    names, labels = [path.as_posix() for path in files], [path.parts[0] for path in files]
    return _from_files(names, [root / path for path in files], labels, white)


def _from_files(
    names: list[str], files: list[Path], labels: list[str] | np.ndarray, white: float | None
) -> Images:
    stamps = [(stat.st_size, stat.st_mtime_ns) for stat in map(Path.stat, files)]
    decoder = Decoder(files, white)
    return Images(names, labels, stamps, decoder.read, decoder=decoder)


def _from_archive(path: Path) -> Images:
    checksum = checksum_of(path, "md5")
    if checksum not in dict(ARCHIVES.values()).values():
        raise InputError(
            f"{path}: its checksum is not that of an archive at {_CIFAR_URL}, so it stays unopened"
        )
    with tarfile.open(path) as archive:
        contents = {
            name: pickle.load(file, encoding="bytes")
            for member in archive
            if "_batch" in (name := Path(member.name).name) or name in ("train", "test")
            if (file := archive.extractfile(member))
        }
    batches = dict(sorted(contents.items()))
    pixels = np.concatenate([batch[b"data"] for batch in batches.values()]).reshape(-1, 3, 32, 32)
    classes = {
        name: batch.get(b"fine_labels") or batch[b"labels"] for name, batch in batches.items()
    }
    return Images(
        names=[f"{name}/{i}" for name, labels in classes.items() for i in range(len(labels))],
        labels=[str(label) for labels in classes.values() for label in labels],
        stamps=[checksum] * len(pixels),
        read=lambda index: Image.fromarray(pixels[index].transpose(1, 2, 0)),
        preprocessing={"crop_pct": 1.0, "interpolation": "bilinear"},  # no pixel is to spare
    )


def read_image_list(path: Path) -> tuple[list[str], list[Path], list[str] | np.ndarray]:
    """The paths as they are written, the files, and the labels.

    Relative paths start at the list's folder if the first is there, and else at the current one.
    """
    table = read_text_table(path)
    first, *others = table.columns
    if first.texts is None or not others:
        raise InputError("each of its lines must hold an image's path, and then its labels")
    names = list(first.texts)
    root = path.parent if (path.parent / names[0]).is_file() else Path()
    for row, name in enumerate(names):
        if not (root / name).is_file():
            raise InputError(f"{table.place(row)} names {name}, and there is no such file")
    files = [root / name for name in names]
    values = values_of(Table(others, table.lines))
    if values.dtype.kind == "U":  # whether they are lists of tags is decided when they are used
        return names, files, values.tolist()
    labels = in_one_form([values], DatasetConfig(), [])
    if labels.unlabelled is None:
        return names, files, labels.values
    return names, files, np.where(labels.unlabelled, "", labels.values.astype(str)).tolist()
