"""The model that `save=model` writes: a method, with what its run did to features and labels."""

import itertools
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from splh_bench.errors import InputError
from splh_bench.hashing.inputs import as_features
from splh_bench.labels import UNLABELLED, as_labels, has_label, is_multi_hot
from splh_bench.unit_length import centred_rows, less_the_past
from splh_bench.views import view_number


@dataclass(eq=False)
class TrainedModel:
    """It takes features and labels as the dataset's file has them. Other names are its method's.

    Attributes
    ----------
    method : the method itself, which takes centred rows of unit length and numbered classes.
    means : for each view, the mean that is subtracted. It is empty if the run took raw features.
    n_averaged : the samples behind means that follow the stream, or 0 if they are fixed.
    class_names : the file's label for each number of a class. It is empty for multi-hot labels.
    scales : for each view, the number by which its rows are divided. It is empty if each row is
        scaled to unit length.
    """

    method: Any
    means: list[np.ndarray]
    n_averaged: int
    class_names: list[str]
    scales: list[float] = field(default_factory=list)

    def transform(self, X: ArrayLike, view: str | None = None) -> np.ndarray:
        """Encode `X`. A cross-modal method needs the `view`, "image" or "text"."""
        return self.method.transform(*self._arguments(X, view))

    def transform_queries(self, X: ArrayLike) -> np.ndarray:
        """Encode queries for a database of the method's own codes."""
        return self.method.transform_queries(*self._arguments(X, None))

    def decision_function(self, X: ArrayLike, view: str | None = None) -> np.ndarray:
        """Return the real values whose signs are the codes of `X`."""
        return self.method.decision_function(*self._arguments(X, view))

    def partial_fit(self, X: Any, y: ArrayLike | None = None) -> Self:
        """Continue the run's stream. A cross-modal method takes [images, texts] as `X`."""
        views, means = list(X) if self.method.n_views > 1 else [X], list(self.means)
        for number, mean in enumerate(self.means[: len(views)]):
            rows = self._checked(views[number], mean)
            if self.n_averaged and len(rows):
                rows, total = less_the_past(rows, mean * self.n_averaged, self.n_averaged)
                means[number], mean = total / (self.n_averaged + len(rows)), 0 * mean
            views[number] = self._centred(rows, mean, number)
        labels, names = self._numbered(y)
        self.method.partial_fit(views if self.method.n_views > 1 else views[0], labels)
        self.means, self.class_names = means, names
        self.n_averaged += len(views[0]) if self.n_averaged else 0
        return self

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name in ("fit", "fit_transform"):  # they would skip the centring
            raise AttributeError(f"A run's model has no {name}, but its .method may have")
        return getattr(self.method, name)

    def _arguments(self, X: ArrayLike, view: str | None) -> list[Any]:
        if self.means:
            number = view_number(str(view)) if self.means[1:] else 0
            X = self._centred(self._checked(X, self.means[number]), self.means[number], number)
        return [X] if view is None else [X, view]

    def _centred(self, X: np.ndarray, mean: np.ndarray, view: int) -> np.ndarray:
        return centred_rows(X, np.arange(len(X)), mean, self.scales[view] if self.scales else None)

    def _checked(self, X: ArrayLike, mean: np.ndarray) -> np.ndarray:
        array = as_features(X, np.dtype(np.float32))
        if array.shape[1] != len(mean):
            raise InputError(f"X has {array.shape[1]} features, but the run had {len(mean)}")
        return array

    def _numbered(self, y: ArrayLike | None) -> tuple[Any, list[str]]:
        """Return the labels as the run numbered them, and the names with any new ones."""
        if y is None or not self.class_names:
            return y, self.class_names
        labels = as_labels(y, "y")
        if labels.ndim == 2:
            if is_multi_hot(labels[has_label(labels)]):
                raise InputError("y is multi-hot, but the run's items had one class each")
            labels = np.where(has_label(labels), labels.argmax(axis=1), UNLABELLED)
        given, lacking = labels.astype(str).tolist(), {"", str(UNLABELLED)} - {*self.class_names}
        if lacking & {*given} and self.method.supervised and not self.method.learns_unlabelled:
            raise InputError("Some samples have no label, and this method cannot learn from them")
        names = [name for name in dict.fromkeys(self.class_names + given) if name not in lacking]
        numbers = dict(zip(names, itertools.count(), strict=False))
        return np.array([numbers.get(name, UNLABELLED) for name in given]), names
