"""The images behind a dataset's rows, where there are any."""

from collections.abc import Callable
from pathlib import Path

import h5py
import numpy as np

from splh_bench.config.dataset_config import ChosenDataset
from splh_bench.data.images.labelled_images import ARCHIVES, open_images
from splh_bench.data.options import Folders
from splh_bench.data.sources import present_files
from splh_bench.data.stored import Dataset
from splh_bench.errors import InputError

Picture = Callable[[int], np.ndarray]
"""From a row's number to its pixels, as bytes."""


def pictures_of(config: ChosenDataset, data: Dataset, folders: Folders) -> Picture | None:
    shape = data.item_shape
    if len(shape) == 2 or (len(shape) == 3 and {1, 3} & {shape[0], shape[2]}):
        return lambda row: _as_pixels(data.array("features")[row].reshape(shape))
    file = config.path or next(iter(present_files(config, folders)), None)
    if not (file and h5py.is_hdf5(file)):
        return None
    with h5py.File(file) as stored:
        source = config.images or stored.attrs.get("source")
        if not (source and "files" in stored):
            return None
        names = stored["files"].asstr()[:].tolist()
    place = Path(source) if config.images else Path(file).parent / source
    if source in ARCHIVES and (archive := folders.find(ARCHIVES[source][0])):
        place = archive
    if not (place.exists() or config.images):
        return None
    images = open_images(str(place), folders)
    numbers = {name: number for number, name in enumerate(images.names)}
    if lost := [name for name in names if name not in numbers]:
        raise InputError(
            f"{place} lacks {lost[0]}; dataset.images=FOLDER says where the images are"
        )
    return lambda row: np.asarray(images.read(numbers[names[row]]))


def _as_pixels(values: np.ndarray) -> np.ndarray:
    if values.ndim == 3 and values.shape[2] not in (1, 3):
        values = np.moveaxis(values, 0, 2)
    values = values[..., 0] if values.shape[2:] == (1,) else values
    return (255 * (values - values.min()) / (np.ptp(values) or 1)).astype(np.uint8)
