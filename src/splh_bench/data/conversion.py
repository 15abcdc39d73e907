"""From a source's samples to plain arrays, checked on the way."""

from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from splh_bench.data.advice import RefusalError, Remedy, as_cell, showing
from splh_bench.data.checks import Rounding, cautions_about
from splh_bench.data.description import DATABASE, QUERY, TRAINING
from splh_bench.data.options import DatasetConfig
from splh_bench.data.outliers import Outliers, find_outliers
from splh_bench.data.samples import Samples
from splh_bench.data.stored import mean_of
from splh_bench.errors import InputError, unknown_name
from splh_bench.labels import UNLABELLED, has_label, is_multi_hot, number_classes

_ELSEWHERE = Remedy({"labels": "NAME"}, "if the labels are elsewhere")
_PLACES_NAMED = 5


def convert(samples: Samples, folder: Path, config: DatasetConfig) -> dict[str, Any]:
    """Write the arrays into `folder`, and return the facts about them."""
    if config.outliers not in (None, "keep", "drop"):
        raise unknown_name("dataset.outliers", str(config.outliers), ("keep", "drop"))
    preview = samples.preview()
    with showing(lambda: preview):
        sides, kept = _sides_without_copies(samples)
        is_users = config.kind == "own" or bool(config.path)
        is_checked = is_users or config.kind == "public"
        facts = _write(samples, sides, kept, folder, is_checked, is_last=config.outliers != "drop")
        if not (is_users or config.outliers):
            return facts
        outliers = find_outliers(np.load(folder / "features.npy", mmap_mode="r"))
        if outliers is None:
            return facts
        rows = np.flatnonzero(kept)[outliers.rows]
        if config.outliers == "keep":
            caution = f"The mean is skewed by rows far from all others: {_places(samples, rows)}."
            return facts | {"cautions": f"{facts['cautions']}\n{caution}".strip()}
        if config.outliers == "drop":
            kept[rows] = False
            samples.notes.append(f"Left out as far from all others: {_places(samples, rows)}.")
            return _write(samples, sides, kept, folder, is_checked, is_last=True)
        raise _refusal(samples, rows, outliers, folder)


def _write(
    samples: Samples,
    sides: np.ndarray,
    kept: np.ndarray,
    folder: Path,
    is_checked: bool,
    is_last: bool,
) -> dict[str, Any]:
    sides, labels = sides[kept], _checked_labels(samples, kept)
    shape = len(labels), samples.shape[1]
    content = xxhash.xxh3_64(repr((shape, labels.shape)).encode() + labels.tobytes())
    rounding = _write_features(samples, kept, folder / "features.npy", content)
    if is_last:
        samples.forget_values()
    features = np.load(folder / "features.npy", mmap_mode="r")
    asking, stored = (np.flatnonzero(sides & side) for side in (QUERY, DATABASE))
    pairs = zip(asking, stored, strict=True)
    if len(asking) == len(stored) and all(
        np.array_equal(features[i], features[j]) for i, j in pairs
    ):
        raise InputError(
            "its queries are its database, row for row, so each would find itself first. Save the"
            " items once; split=within searches a set among itself"
        )
    mean = mean_of(features, np.arange(len(labels)))
    for name, array in {"labels": labels, "mean": mean, "sides": sides}.items():
        np.save(folder / f"{name}.npy", array)
    content.update(np.flatnonzero(sides & QUERY).astype("<i8").tobytes())
    n_training = np.count_nonzero(sides & TRAINING)
    content.update(sides.tobytes() if n_training or not sides.all() else b"")
    content.update(f"{samples.n_image_features or ''}".encode())
    class_sizes = labels.sum(axis=0) if labels.ndim == 2 else np.bincount(labels[labels >= 0])
    n_unlabelled = np.count_nonzero(~has_label(labels))
    notes = list(samples.notes)
    if (
        n_unlabelled
        and labels.ndim == 1
        and (samples.labels[samples.lacks_label].astype(str) == "-1").any()
    ):
        notes.append(
            "A label of -1 means no label. If it is a class, add dataset.unlabelled=empty."
        )
    return {
        "digest": content.hexdigest(),
        "n_items": shape[0],
        "n_features": shape[1],
        "n_classes": len(class_sizes),
        "smallest_class": int(class_sizes.min()),
        "multi_hot": labels.ndim == 2,
        "n_own_queries": int(np.count_nonzero(sides & QUERY)),
        "n_own_training": int(n_training),
        "n_unlabelled": int(n_unlabelled),
        "n_image_features": samples.n_image_features,
        "cautions": "\n".join(
            cautions_about(features, labels, sides, rounding) if is_checked else []
        ),
        "labels_from": samples.labels_from,
        "class_names": _class_names(samples.labels[kept], labels),
        "notes": notes,
        "item_shape": list(samples.parts[0].shape[1:]),
    }


def _class_names(given: np.ndarray, numbers: np.ndarray) -> list[str]:
    """Return the file's label for each number. That of a one-hot row is its column."""
    if numbers.ndim == 2:
        return []
    classes, rows = np.unique(numbers, return_index=True)
    firsts = given[rows[classes != UNLABELLED]]
    return (firsts.argmax(axis=1) if firsts.ndim == 2 else firsts).astype(str).tolist()


def _sides_without_copies(samples: Samples) -> tuple[np.ndarray, np.ndarray]:
    """A training row that repeats one of the database is that row. Also return which are kept."""
    n = len(samples.labels)
    sides = np.full(n, DATABASE, np.uint8) if samples.sides is None else samples.sides.copy()
    kept = np.ones(n, dtype=bool)
    if (sides == TRAINING).any():
        rows = (row for block in samples.blocks() for row in np.ascontiguousarray(block, "<f4"))
        digests = [
            xxhash.xxh3_64_intdigest(row.tobytes() + label.tobytes())
            for row, label in zip(rows, samples.labels, strict=True)
        ]
        in_database = {digests[row]: row for row in np.flatnonzero(sides == DATABASE)[::-1]}
        for row in np.flatnonzero(sides == TRAINING):
            if digests[row] in in_database:
                sides[in_database[digests[row]]] |= TRAINING
                kept[row] = False
    return sides, kept


def _checked_labels(samples: Samples, kept: np.ndarray) -> np.ndarray:
    """Classes numbered by first appearance, so that their names cannot change a result."""
    if not samples.labels_from:
        return samples.labels[kept].astype(np.int32)
    if is_multi_hot(samples.labels[kept]):
        return np.ascontiguousarray(samples.labels[kept])
    rows = np.flatnonzero(kept & ~samples.lacks_label)
    numbers = number_classes(samples.labels[rows])
    _, firsts, sizes = np.unique(numbers, return_index=True, return_counts=True)
    origin = f"The labels came from {samples.labels_from}"
    if len(sizes) < 2:
        is_a_class = Remedy({"unlabelled": "empty"}, "if -1 is a class")
        remedies = [is_a_class, _ELSEWHERE] if samples.lacks_label.any() else [_ELSEWHERE]
        raise RefusalError(f"all its items have one label. {origin}", *remedies)
    if sizes.min() < 2:
        row = rows[firsts[sizes.argmin()]]
        raise RefusalError(
            f"class '{samples.label_of(row)}' has only one item, at {samples.place(row)};"
            f" a class needs at least two, a query and one to find. {origin}",
            _ELSEWHERE,
        )
    labels = np.full(len(kept), UNLABELLED, dtype=np.int32)
    labels[rows] = firsts.argsort().argsort()[numbers]
    return labels[kept]


def _write_features(samples: Samples, kept: np.ndarray, path: Path, content: Any) -> Rounding:
    n_read, rounding = 0, Rounding()
    # Written, not mapped: on a full disk a write fails, while a mapped page kills the process.
    with path.open("wb") as file, np.errstate(over="ignore"):
        shape = int(kept.sum()), samples.shape[1]
        header = {"descr": "<f4", "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
        for rows in samples.blocks():
            block = np.ascontiguousarray(rows, dtype="<f4")
            if (wrong := np.flatnonzero(~np.isfinite(block).all(axis=1))).size:
                raise InputError(f"{samples.place(n_read + wrong[0])} holds NaN or infinity")
            rounding.add(rows, block)
            chosen, n_read = kept[n_read : n_read + len(block)], n_read + len(block)
            block = block if chosen.all() else block[chosen]
            file.write(block.data)
            content.update(block)
    return rounding


def _places(samples: Samples, rows: np.ndarray) -> str:
    more = f" and {len(rows) - _PLACES_NAMED:,} more" if len(rows) > _PLACES_NAMED else ""
    places = ", ".join(map(samples.place, rows[:_PLACES_NAMED]))
    return places.replace(" (counting from 0),", ",") + more


def _refusal(samples: Samples, rows: np.ndarray, outliers: Outliers, folder: Path) -> RefusalError:
    value = np.load(folder / "features.npy", mmap_mode="r")[outliers.rows[0], outliers.feature]
    feature = f"feature {outliers.feature}"
    if samples.columns:
        feature = f"column '{samples.columns[outliers.feature]}'"
    lie, first, them = ("lie", "The first", "them") if rows[1:].size else ("lies", "It", "it")
    return RefusalError(
        f"{_places(samples, rows)} {lie} far from all other rows. {first} has {as_cell(value)} in"
        f" {feature}, which may stand for a missing value. Runs subtract the mean of all rows, so"
        " such rows can ruin every score",
        Remedy({"outliers": "drop"}, f"to leave {them} out"),
        Remedy({"outliers": "keep"}, f"to accept {them}"),
    )
