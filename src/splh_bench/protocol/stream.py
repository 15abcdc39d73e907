"""The stream as methods get it, and what a corruption of it is."""

import zlib
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from splh_bench.data.description import DatasetInfo
from splh_bench.data.stored import Dataset
from splh_bench.errors import InputError
from splh_bench.labels import UNLABELLED, has_label

_CORRUPTION_SEED = 4  # keeps these draws apart from those of a split or a method


@dataclass(kw_only=True)
class Corruption:
    """A subclass is a dataclass of its parameters, and writes `labels`, `features` or both.

    The name of its YAML file is a key of every command, whose value is the `strength`; 0 turns it
    off. Only the stream changes. Queries, database and relevance keep the true data.
    """

    strength: float

    version: ClassVar[int] = 1
    """A built-in subclass raises this when its results change, which outdates reused records."""
    is_ordered = False
    """The harness sets this if classes may arrive late, as under tasks."""

    def labels(self, labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Return the labels that methods get, given a copy of those of the whole stream.

        They are class numbers, where −1 means no label, or a boolean matrix if they are multi-hot.
        """
        return labels

    def features(self, features: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Return the features that methods get, given a copy of the whole stream's, uncentred."""
        return features

    def why_not(self, dataset: DatasetInfo) -> str | None:
        """Return why it cannot be applied to the dataset at this strength, or None if it can."""
        return None


@dataclass(frozen=True)
class Stream:
    """Each array has an entry for each sample, in order of arrival."""

    rows: np.ndarray
    """The samples' rows in the dataset."""
    labels: np.ndarray
    is_hidden: np.ndarray
    """Whether a sample has a label in the dataset, and none here."""
    features: np.ndarray | None = None
    """None unless they differ from the dataset's."""


def draw_stream(
    data: Dataset,
    rows: np.ndarray,
    corruptions: dict[str, Corruption],
    seed: int,
    is_ordered: bool = False,
) -> Stream:
    """Apply the corruptions in order. Each has draws of its own, the same for every method."""
    labels = true_labels = data.array("labels")[rows]
    features = None
    for name, corruption in corruptions.items():
        rng = np.random.default_rng([_CORRUPTION_SEED, seed, zlib.crc32(name.encode())])
        corruption.is_ordered = is_ordered
        changed = np.asarray(corruption.labels(labels.copy(), rng))
        labels = _checked_labels(name, changed, true_labels, data.info.n_classes)
        if type(corruption).features is not Corruption.features:
            given = data.array("features")[rows] if features is None else features
            shape = given.shape
            features = np.ascontiguousarray(corruption.features(given, rng), dtype=np.float32)
            if features.shape != shape or not np.isfinite(features).all():
                raise InputError(f"{name} must return finite features of shape {shape}")
    return Stream(rows, labels, has_label(true_labels) & ~has_label(labels), features)


def _checked_labels(name: str, labels: np.ndarray, true: np.ndarray, n_classes: int) -> np.ndarray:
    allowed = (0, 1) if true.ndim == 2 else range(UNLABELLED, n_classes)
    if labels.shape != true.shape or not np.isin(labels, allowed).all():
        raise InputError(
            f"{name} must return labels of shape {true.shape}, with values from {allowed[0]} to"
            f" {allowed[-1]}"
        )
    return labels.astype(true.dtype)
