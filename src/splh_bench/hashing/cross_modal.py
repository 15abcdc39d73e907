"""The estimator that every method for pairs of an image and a text extends."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from splh_bench.errors import InputError
from splh_bench.hashing.inputs import as_features, as_stream_labels
from splh_bench.hashing.learner import StreamLearner, Views
from splh_bench.hashing.linear_form import LinearForm
from splh_bench.hashing.parameters import Auto, Count
from splh_bench.views import VIEWS, view_number


@dataclass(eq=False, kw_only=True)
class CrossModalHasher(StreamLearner):
    """A hash function for images and one for texts, learned in one pass over a stream of pairs.

    A subclass is a dataclass of its parameters and writes `_update(views, y)`, where `views` holds
    the chunk's image features and its text features, and `y` is a boolean matrix (pairs, classes
    so far). In the hooks, view 0 is the image and view 1 the text.

    Parameters
    ----------
    n_t : pairs in a chunk; in a run, "auto" is about a third of a short stream.

    Attributes
    ----------
    view_sizes_ : the number of features of each view.
    """

    n_t: Count | Auto = 2000

    n_views: ClassVar[int] = len(VIEWS)
    learns_multi_hot: ClassVar[bool] = True

    def _start(self) -> None:
        """Create the state, given `view_sizes_`, `dtype_` and `rng_`."""
        self.W_ = [self._random_projection(size) for size in self.view_sizes_]

    def _chunk_size(self) -> int:
        return self._chunk_for(self.n_t)

    def _linear_form(self, view: int) -> LinearForm:
        """Return a view's hash function, if it is a fixed feature map followed by weights."""
        return LinearForm(self.W_[view])

    def _project(self, X: np.ndarray, view: int) -> np.ndarray:
        """Return real values (n, n_bits) for one view, which are positive where a bit is set."""
        return self._linear_form(view)(X)

    def _stored_codes(self, view: int) -> np.ndarray | None:
        """Return the codes of the pairs seen, as booleans in the stream's order, or None."""
        return None

    def fit(self, views: Sequence[ArrayLike], y: ArrayLike | None = None) -> Self:
        """Forget everything, then stream the pairs in order."""
        self._forget()
        return self.partial_fit(views, y)

    def partial_fit(self, views: Sequence[ArrayLike], y: ArrayLike | None = None) -> Self:
        """Continue the stream with `views`, which is [images, texts], and their labels `y`."""
        started = self.__sklearn_is_fitted__()
        if not isinstance(views, list | tuple) or len(views) != self.n_views:
            raise InputError("views must be a list of two matrices: [images, texts]")
        arrays = [
            self._as_known_features(X, view) if started else as_features(X)
            for view, X in enumerate(views)
        ]
        n_images, n_texts = map(len, arrays)
        if n_images != n_texts or not n_images:
            raise InputError(f"views must hold pairs, and have {n_images} and {n_texts} rows")
        X = np.hstack(arrays)
        y = as_stream_labels(y, len(X), self._waiting_y if started else None, self.supervised)
        if reason := self._why_not(X.shape[1], y):
            raise InputError(f"{type(self).__name__} {reason}")
        if not started:
            self._begin_views(arrays, y)
        self._consume(X, y)
        return self

    def transform(self, X: ArrayLike, view: str) -> np.ndarray:
        """Encode the features `X` of the view "image" or "text", as booleans (n, n_bits)."""
        number, finished = view_number(view), self._finished()
        return self._signs(finished._project, self._as_known_features(X, number), number)

    def decision_function(self, X: ArrayLike, view: str) -> np.ndarray:
        """Return the real values (n, n_bits) whose signs are the codes of `X`."""
        number, finished = view_number(view), self._finished()
        return self._values(finished._project, self._as_known_features(X, number), number)

    def stored_codes(self, view: str) -> np.ndarray | None:
        """Return the codes that the method has learned for one view of its pairs, or None."""
        return self._checked_stored_codes(self._finished()._stored_codes(view_number(view)))

    def _begin_views(self, views: Views, y: np.ndarray) -> None:
        self.view_sizes_ = [X.shape[1] for X in views]
        self._begin(np.hstack([X[:1] for X in views]), y)

    def _chunk_as_given(self, X: np.ndarray) -> Views:
        return [np.ascontiguousarray(part) for part in np.hsplit(X, self.view_sizes_[:1])]

    def _learn_views(self, views: Views, y: np.ndarray) -> None:
        self.partial_fit(views, y)

    def _codes_of_view(self, X: np.ndarray, view: int, as_queries: bool = False) -> np.ndarray:
        return self.transform(X, VIEWS[view])

    def _stored_codes_of_view(self, view: int) -> np.ndarray | None:
        return self.stored_codes(VIEWS[view])

    def _values_of_view(self, X: np.ndarray, view: int, as_queries: bool = False) -> np.ndarray:
        return self.decision_function(X, VIEWS[view])

    def _has_values(self, as_queries: bool = False) -> bool:
        writes = partial(self._overrides, CrossModalHasher)
        return writes("decision_function") or not writes("transform")

    def _is_linear(self, as_queries: bool = False) -> bool:
        return not self._overrides(CrossModalHasher, "_project", "transform")

    def _form_of_view(self, view: int) -> LinearForm:
        return self._linear_form(view)

    def _as_known_features(self, X: ArrayLike, view: int) -> np.ndarray:
        array = as_features(X, self.dtype_)
        if array.shape[1] != self.view_sizes_[view]:
            raise InputError(
                f"The {VIEWS[view]} view has {array.shape[1]} features, but the stream began with"
                f" {self.view_sizes_[view]}"
            )
        return array
