"""Checks on the arrays that are passed to a method."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from splh_bench.errors import InputError
from splh_bench.labels import as_labels


def as_features(X: ArrayLike, dtype: np.dtype | None = None) -> np.ndarray:
    """A finite, contiguous float matrix: of `dtype`, or float32 if it is so, or float64."""
    array = X.toarray() if sparse.issparse(X) else np.asarray(X)  # type: ignore[union-attr]
    if array.ndim != 2 or not array.shape[1] or array.dtype.kind not in "biuf":
        raise InputError(
            f"X must be a real matrix (samples, features), not {array.dtype} of shape {array.shape}"
        )
    if dtype is None:
        dtype = np.dtype(np.float32 if array.dtype == np.float32 else np.float64)
    with np.errstate(over="ignore", invalid="ignore"):
        array = np.ascontiguousarray(array, dtype=dtype)
        # One BLAS pass, and no mask as large as X: NaN and infinity carry into the sum.
        if not np.isfinite(np.vdot(array, array)):
            wrong = np.flatnonzero(~np.isfinite(array).all(axis=1))
            if wrong.size:
                raise InputError(f"X holds NaN or infinity in row {wrong[0]} (rows count from 0)")
    return array


def as_stream_labels(
    y: ArrayLike | None, n_samples: int, earlier: np.ndarray | None, supervised: bool
) -> np.ndarray:
    """Labels for `n_samples` rows, in the same form as the stream's `earlier` ones."""
    if not supervised:
        return np.zeros(n_samples, dtype=np.int64)
    if y is None:
        raise InputError("This method is supervised: pass the labels as y")
    labels = as_labels(y, "y")
    if len(labels) != n_samples:
        raise InputError(f"X has {n_samples} rows, but y has {len(labels)}")
    if earlier is not None and _form(labels) != _form(earlier):
        raise InputError(f"y holds {_form(labels)}, but the stream began with {_form(earlier)}")
    return labels


def _form(labels: np.ndarray) -> str:
    if labels.ndim == 2:
        return f"{labels.shape[1]} indicator columns"
    return "strings" if labels.dtype.kind == "U" else "integers"
