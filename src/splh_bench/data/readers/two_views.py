"""Items with an image and a text. Each view is read as a file with one view would be."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from splh_bench.data.description import DATABASE, QUERY
from splh_bench.data.options import DatasetConfig
from splh_bench.data.readers.variable_names import Variables, refusal, variable_named
from splh_bench.data.readers.variable_samples import LEFT_OUT, find_samples
from splh_bench.data.samples import Samples, check_size, dense, listed
from splh_bench.errors import InputError, unknown_name
from splh_bench.views import VIEWS

_LAYOUTS = [
    ("I_db+I_te+I_tr", "T_db+T_te+T_tr", "L_db+L_te+L_tr"),
    ("I_db+I_te", "T_db+T_te", "L_db+L_te"),
    ("I_tr+I_te", "T_tr+T_te", "L_tr+L_te"),
    ("XDatabase+XTest", "YDatabase+YTest", "databaseL+testL"),
    ("XAll", "YAll", "LAll"),
    *(("image", "text", labels) for labels in ("y", "L", "labels")),
]
"""The images, the texts and the labels: of the database, then of any queries and training part."""


@dataclass(frozen=True)
class _BothViews:
    """Two matrices, which may still be on disk, as one."""

    image: Any
    text: Any

    @property
    def shape(self) -> tuple[int, int]:
        widths = [int(np.prod(part.shape[1:])) for part in (self.image, self.text)]
        return self.image.shape[0], sum(widths)

    def __getitem__(self, rows: slice) -> np.ndarray:
        parts = [dense(part[rows]) for part in (self.image, self.text)]
        return np.hstack([part.reshape(len(part), -1) for part in parts])


def read_views(read: Callable[[DatasetConfig], Samples], config: DatasetConfig) -> Samples:
    """Return the two views that the config names, or what `read` finds if it names none."""
    names = config.image_features, config.text_features
    if not any(names):
        return read(config)
    if not all(names) or config.features:
        raise InputError(
            "dataset.image_features and dataset.text_features go together, in the place of"
            " dataset.features"
        )
    if names[0] == names[1]:
        raise InputError("dataset.image_features and dataset.text_features name the same features")
    single = replace(config, image_features=None, text_features=None, view=None)
    image, text = (read(replace(single, features=name)) for name in names)
    return joined(image, text, config.view)


def find_views(variables: Variables, config: DatasetConfig) -> Samples:
    """Return the two views of a known layout, or else the samples of a file with one view."""
    layout = None if config.features or config.holds == "codes" else _layout_of(variables, config)
    if not layout:
        return find_samples(variables, config)
    images, texts, labels = layout
    named = replace(config, image_features=images, text_features=texts)
    named.labels = config.labels or labels
    samples = read_views(lambda single: find_samples(variables, single), named)
    used = "+".join([images, texts, named.labels]).split("+")
    if samples.sides is None and (flag := variable_named("is_query", variables)):
        samples.sides = _sides(dense(variables[flag].load()).ravel(), len(samples.labels), flag)
        used.append(flag)
    samples.notes = [note for note in samples.notes if not note.startswith(LEFT_OUT)]
    if unread := [name for name in variables if name not in used]:
        samples.notes.append(f"{LEFT_OUT} {listed(unread)}.")
    return samples


def joined(image: Samples, text: Samples, view: str | None) -> Samples:
    """Return both views side by side, or only the one that is chosen."""
    if view not in (None, *VIEWS):
        raise unknown_name("dataset.view", str(view), VIEWS)
    sizes = [[part.shape[0] for part in one.parts] for one in (image, text)]
    if sizes[0] != sizes[1]:
        raise InputError(f"its images and texts are no pairs: it has {sizes[0]} and {sizes[1]}")
    if not np.array_equal(image.labels, text.labels):
        raise InputError("its images and texts were given different labels: add dataset.labels")
    if view:
        return replace(image if view == "image" else text, view=view)
    parts = [_BothViews(*pair) for pair in zip(image.parts, text.parts, strict=True)]
    check_size("both views", (len(image.labels), parts[0].shape[1]))
    return replace(
        image,
        parts=parts,
        n_image_features=image.shape[1],
        columns=image.columns and text.columns and image.columns + text.columns,
        notes=[note for note in image.notes if note in text.notes],  # each calls the other unread
    )


def _layout_of(variables: Variables, config: DatasetConfig) -> tuple[str, ...] | None:
    found: list[tuple[set[str], tuple[str, ...]]] = []
    for layout in _LAYOUTS:
        names = [[variable_named(n, variables) for n in part.split("+")] for part in layout]
        flat = {name for part in names for name in part}
        if "" not in flat and not any(flat < taken for taken, _ in found):
            found.append((flat, tuple("+".join(part) for part in names)))
    if found[1:]:
        raise refusal("it fits several layouts", variables, config)
    return found[0][1] if found else None


def _sides(is_query: np.ndarray, n_items: int, name: str) -> np.ndarray:
    if len(is_query) != n_items or not np.isin(is_query, (0, 1)).all():
        raise InputError(f"'{name}' must hold 0 or 1 for each of its {n_items:,} items")
    return np.where(is_query, QUERY, DATABASE).astype(np.uint8)
