"""From a source's samples to plain arrays, checked on the way."""

from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from splh_bench.data.layouts import Samples
from splh_bench.data.stored import mean_of
from splh_bench.errors import InputError
from splh_bench.labels import is_multi_hot, number_classes


def convert(samples: Samples, folder: Path) -> dict[str, Any]:
    """Write the arrays into `folder`, and return the facts about them."""
    labels = _checked_labels(samples.labels, samples.labels_from)
    is_query = np.zeros(len(labels), bool) if samples.is_query is None else samples.is_query
    content = xxhash.xxh3_64(repr((samples.shape, labels.shape)).encode() + labels.tobytes())
    row_digests = _write_features(samples, folder / "features.npy", content)
    mean = mean_of(np.load(folder / "features.npy", mmap_mode="r"), np.arange(len(labels)))
    for name, array in {"labels": labels, "mean": mean, "is_query": is_query}.items():
        np.save(folder / f"{name}.npy", array)
    content.update(np.flatnonzero(is_query).astype("<i8").tobytes())
    class_sizes = labels.sum(axis=0) if labels.ndim == 2 else np.bincount(labels)
    n_shared = np.isin(row_digests[is_query], row_digests[~is_query]).sum() if is_query.any() else 0
    return {
        "digest": content.hexdigest(),
        "n_items": samples.shape[0],
        "n_features": samples.shape[1],
        "n_classes": len(class_sizes),
        "smallest_class": int(class_sizes.min()),
        "multi_hot": labels.ndim == 2,
        "n_own_queries": int(is_query.sum()),
        "n_shared_rows": int(n_shared),
        "labels_from": samples.labels_from,
    }


def _checked_labels(labels: np.ndarray, origin: str) -> np.ndarray:
    """Classes numbered by first appearance, so that their names cannot change a result."""
    if is_multi_hot(labels):
        return np.ascontiguousarray(labels)
    numbers = number_classes(labels)
    _, first_rows, sizes = np.unique(numbers, return_index=True, return_counts=True)
    advice = f"The labels came from {origin}; dataset.labels=NAME takes others"
    if len(sizes) < 2:
        raise InputError(f"all its items have one label. {advice}")
    if sizes.min() < 2:
        label = labels[first_rows[sizes.argmin()]]
        raise InputError(
            f"class '{label.argmax() if label.ndim else label}' has only one item;"
            f" a class needs at least two, a query and one to find. {advice}"
        )
    return first_rows.argsort().argsort().astype(np.int32)[numbers]


def _write_features(samples: Samples, path: Path, content: Any) -> np.ndarray:
    """Return a digest of each row if the file has a split to check."""
    n_written = 0
    row_digests: list[int] = []
    # Written, not mapped: on a full disk a write fails, while a mapped page kills the process.
    with path.open("wb") as file, np.errstate(over="ignore"):
        header = {"descr": "<f4", "fortran_order": False, "shape": samples.shape}
        np.lib.format.write_array_header_1_0(file, header)
        for rows in samples.blocks():
            block = np.ascontiguousarray(rows, dtype="<f4")
            if (wrong := np.flatnonzero(~np.isfinite(block).all(axis=1))).size:
                raise InputError(f"{_place(samples, n_written + wrong[0])} holds NaN or infinity")
            file.write(block.data)
            content.update(block)
            n_written += len(block)
            if samples.is_query is not None:
                row_digests += map(xxhash.xxh3_64_intdigest, block)
    return np.array(row_digests, dtype=np.uint64)


def _place(samples: Samples, row: int) -> str:
    n_first = samples.parts[0].shape[0]
    if row < n_first:
        return f"row {row} of the features (counting from 0)"
    return f"row {row - n_first} of the queries' features (counting from 0)"
