"""Features from images, in shards that outlast an interruption."""

import json
import logging
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from sklearn.metrics.pairwise import paired_cosine_distances
from tqdm import tqdm

from splh_bench.data.images.labelled_images import Images, open_images
from splh_bench.data.images.network import Network
from splh_bench.data.options import Extraction, Folders
from splh_bench.errors import InputError
from splh_bench.files import check_writable, printable, relative, replacing
from splh_bench.fingerprint import digest

FORMAT_VERSION = 1
SHARD_IMAGES = 256
_COMPARED_IMAGES = 16

_log = logging.getLogger(__name__)


def extract(
    settings: Extraction, output: Path, folders: Folders, mirror: str | None = None
) -> tuple[int, int]:
    """Write the features to `output`, and return their shape. `mirror` is for an archive."""
    _check(settings, output)
    images = open_images(settings.source, folders, settings.white, mirror)
    whites = images.decoder.whites if images.decoder else {}
    preprocessing = images.preprocessing | settings.preprocessing
    network = Network(settings.model, settings.device, settings.precision, preprocessing)
    n_images, n_features = len(images.names), network.features(images.read, range(1)).shape[1]
    if settings.pca is not None and not 1 <= settings.pca <= min(n_features, n_images):
        raise InputError(
            f"--pca must be from 1 to {min(n_features, n_images)} here, not {settings.pca}"
        )
    made_by = {
        "model": settings.model,
        "preprocessing": json.dumps(network.preprocessing),
        "whites": json.dumps(whites),
        "precision": network.precision,
        **network.versions,
    }
    drift = _drift(images, network)
    place = Path(settings.source).expanduser()
    origin = printable(relative(place, output.parent)) if place.exists() else settings.source
    parts, shape = output.with_name(f"{output.name}.parts"), (n_images, settings.pca or n_features)
    shards = _fill_shards(images, network, settings.batch_size, parts, made_by)
    with replacing(output) as temporary, h5py.File(temporary, "w") as file:
        file.attrs.update(made_by, **drift, source=origin, format_version=FORMAT_VERSION)
        file["labels"], file["files"] = images.labels, images.names
        _write_features(file, shards, shape, settings)
    shutil.rmtree(parts)
    return shape


def _check(settings: Extraction, output: Path) -> None:
    if output.suffix != ".h5":
        raise InputError(f"{output}: the output's name must end in .h5")
    if output.exists():
        raise InputError(f"{output} exists already; remove it, or choose another name")
    if settings.batch_size < 1:
        raise InputError(f"--batch-size must be 1 or more, not {settings.batch_size}")
    if settings.white is not None and not 0 < settings.white < np.inf:
        raise InputError(f"--white must be above 0, not {settings.white:g}")
    check_writable(output.parent)


def _drift(images: Images, network: Network) -> dict[str, float]:
    """How far a reduced precision moves the features of a few images from across the source."""
    if network.precision == "float32":
        if network.fastest != "float32":
            _log.info("This hardware is faster with --precision %s", network.fastest)
        return {}
    rows = range(0, len(images.names), -(-len(images.names) // _COMPARED_IMAGES))
    reduced, exact = (network.features(images.read, rows, exact) for exact in (False, True))
    cosines = 1 - paired_cosine_distances(reduced.astype(float), exact.astype(float))
    _log.info(
        "In %s, the cosine to float32's features is %.5f on average and at least %.5f,"
        " on %d images.",
        network.precision,
        cosines.mean(),
        cosines.min(),
        len(rows),
    )
    return {"mean_cosine_to_float32": cosines.mean(), "least_cosine_to_float32": cosines.min()}


def _fill_shards(
    images: Images, network: Network, batch_size: int, folder: Path, made_by: dict[str, Any]
) -> list[Path]:
    """A shard is named after its images and the model, so one that exists is still right."""
    shards, n_images = [], len(images.names)
    with tqdm(desc="Extracting", total=n_images, unit="image", disable=None) as bar:
        for start in range(0, n_images, SHARD_IMAGES):
            rows = range(start, min(start + SHARD_IMAGES, n_images))
            contents = [(images.names[row], images.stamps[row]) for row in rows]
            shards.append(path := folder / f"{digest([made_by, contents])}.npy")
            if path.exists():
                bar.update(len(rows))
                continue
            batches = []
            for first in range(0, len(rows), batch_size):
                batches.append(network.features(images.read, rows[first : first + batch_size]))
                bar.update(len(batches[-1]))
            with replacing(path) as temporary, temporary.open("wb") as file:
                np.save(file, np.concatenate(batches))
    return shards


def _write_features(
    file: h5py.File, shards: list[Path], shape: tuple[int, int], settings: Extraction
) -> None:
    features = file.create_dataset("features", shape, np.float32)
    if settings.pca:
        mean, directions = fit_pca(map(np.load, shards), settings.pca)
        file["pca_mean"], file["pca_directions"] = mean, directions
    for index, block in enumerate(map(np.load, shards)):
        start = index * SHARD_IMAGES
        values = (block - mean) @ directions.T if settings.pca else block
        features[start : start + len(block)] = settings.scale * values


def fit_pca(blocks: Iterable[np.ndarray], n_components: int) -> tuple[np.ndarray, np.ndarray]:
    """The mean, and the directions (n_components, features) by falling variance."""
    n, total, gram = 0, np.zeros(1), np.zeros(1)
    for block in blocks:
        rows = block.astype(float)
        n, total, gram = n + len(rows), total + rows.sum(axis=0), gram + rows.T @ rows
    mean = total / n
    directions = np.linalg.eigh(gram - n * np.outer(mean, mean))[1].T[::-1][:n_components]
    largest = np.take_along_axis(directions, np.abs(directions).argmax(axis=1)[:, None], axis=1)
    return mean, directions * np.sign(largest)  # signs that do not depend on the LAPACK build
