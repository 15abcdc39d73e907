"""The estimator that every method for items with one view extends."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags

from splh_bench.errors import InputError
from splh_bench.hashing.inputs import as_features, as_stream_labels, check_columns
from splh_bench.hashing.learner import StreamLearner, Views
from splh_bench.hashing.linear_form import LinearForm


@dataclass(eq=False)
class OnlineHasher(ClassNamePrefixFeaturesOutMixin, TransformerMixin, StreamLearner):
    """A hash function learned in one pass over a stream; rows are samples.

    A subclass is a dataclass of its parameters and writes `_update`. It may also replace `_start`,
    `_chunk_size`, `_finish`, `_max_bits`, and one of `_linear_form` and `_project`. The codes
    depend on the seed and the samples, and not on how the stream is split over calls.

    Attributes
    ----------
    n_features_in_, n_samples_seen_ : int
    feature_names_in_ : array of strings
        If the stream began with a DataFrame. Later ones must have these columns, in this order.
    classes_ : list
        The labels of the chunks learned so far, in order of appearance.
    """

    def _start(self) -> None:
        """Create the state, given `n_features_in_`, `dtype_` and `rng_`."""
        self.W_ = self._random_projection(self.n_features_in_)

    def _linear_form(self) -> LinearForm:
        """Return the hash function, if it is a fixed feature map followed by weights."""
        return LinearForm(self.W_)

    def _project(self, X: np.ndarray) -> np.ndarray:
        """Return real values (n, n_bits), which are positive where a bit is set."""
        return self._linear_form()(X)

    def _project_queries(self, X: np.ndarray) -> np.ndarray:
        """Project the queries, if the method supplies the database's codes."""
        return self._project(X)

    def _stored_codes(self) -> np.ndarray | None:
        """Return the codes of the samples seen, as booleans in the stream's order, or None."""
        return None

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Forget everything, then stream the rows of `X` in order."""
        self._forget()
        return self.partial_fit(X, y)

    def partial_fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Continue the stream with `X` (n, features) and `y`: (n,), one-hot or multi-hot."""
        started = self.__sklearn_is_fitted__()
        given, X = X, self._as_known_features(X) if started else as_features(X)
        if not len(X):
            raise InputError("X holds no samples")
        y = as_stream_labels(y, len(X), self._waiting_y if started else None, self.supervised)
        if reason := self._why_not(X.shape[1], y):
            raise InputError(f"{type(self).__name__} {reason}")
        if not started:
            check_columns(self, given, reset=True)
            self._begin(X, y)
        self._consume(X, y)
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Encode `X` (n, features) as a boolean array (n, n_bits)."""
        return self._signs(self._finished()._project, self._as_known_features(X))

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Return the real values (n, n_bits) whose signs are the codes of `X`."""
        return self._values(self._finished()._project, self._as_known_features(X))

    def transform_queries(self, X: ArrayLike) -> np.ndarray:
        """Encode queries for a database of the method's own codes."""
        if not self._overrides(OnlineHasher, "_project_queries"):
            return self.transform(X)
        return self._signs(self._finished()._project_queries, self._as_known_features(X))

    def stored_codes(self) -> np.ndarray | None:
        """Return the codes that the method has learned for its samples, or None."""
        return self._checked_stored_codes(self._finished()._stored_codes())

    def _learn_views(self, views: Views, y: np.ndarray) -> None:
        self.partial_fit(views[0], y)

    def _codes_of_view(self, X: np.ndarray, view: int, as_queries: bool = False) -> np.ndarray:
        return self.transform_queries(X) if as_queries else self.transform(X)

    def _stored_codes_of_view(self, view: int) -> np.ndarray | None:
        return self.stored_codes()

    def _values_of_view(self, X: np.ndarray, view: int, as_queries: bool = False) -> np.ndarray:
        if as_queries and self._overrides(OnlineHasher, "_project_queries"):
            return self._values(self._finished()._project_queries, self._as_known_features(X))
        return self.decision_function(X)

    def _has_values(self, as_queries: bool = False) -> bool:
        if as_queries and self._overrides(OnlineHasher, "transform_queries"):
            return False
        writes = partial(self._overrides, OnlineHasher)
        return writes("decision_function") or not writes("transform")

    def _is_linear(self, as_queries: bool = False) -> bool:
        steps = ["_project_queries", "transform_queries"] if as_queries else []
        return not self._overrides(OnlineHasher, "_project", "transform", *steps)

    def _form_of_view(self, view: int) -> LinearForm:
        return self._linear_form()

    def _as_known_features(self, X: ArrayLike) -> np.ndarray:
        array = as_features(X, self.dtype_)
        check_columns(self, X, reset=False)
        return array

    @property
    def _n_features_out(self) -> int:
        return self.n_bits

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.target_tags.required = self.supervised
        tags.transformer_tags.preserves_dtype = []  # codes are booleans
        return tags
