"""Gaussian features on anchors from the start of the stream, for any method."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from splh_bench.hashing.base import OnlineHasher
from splh_bench.hashing.cross_modal import CrossModalHasher
from splh_bench.hashing.learner import StreamLearner, Views
from splh_bench.hashing.linear_form import LinearForm
from splh_bench.hashing.parameters import Count, checked_parameters
from splh_bench.views import VIEWS, view_number

WIDTH_SAMPLES = 2000
"""How many samples a kernel's width is estimated from."""

_RELATIVE_SCALE = 0.5  # exp(−‖x − a‖²) on centred rows of unit length

Kernel = tuple[np.ndarray, float, np.ndarray]
"""The anchors, the scale, and the mean of the features."""


def mean_squared_distance(X: np.ndarray, anchors: np.ndarray) -> float:
    """The mean of ‖x − a‖² over all pairs, or 1 if there is none or all points coincide."""
    if not len(anchors):
        return 1.0
    spread = X.var(axis=0, dtype=float).sum() + anchors.var(axis=0, dtype=float).sum()
    shift = X.mean(axis=0, dtype=float) - anchors.mean(axis=0, dtype=float)
    return float(spread + shift @ shift) or 1.0


def gaussian_features(X: np.ndarray, anchors: np.ndarray, scale: float) -> np.ndarray:
    """exp(−‖x − a‖² / scale), (samples, anchors). Without anchors, the features as they are."""
    if not len(anchors):
        return X
    exponent = X @ anchors.T
    exponent -= np.vecdot(X, X)[:, None] / 2
    exponent -= np.vecdot(anchors, anchors) / 2
    exponent *= 2 / scale
    return np.exp(exponent, out=exponent)


def _kernel_on(X: np.ndarray, n_anchors: int) -> Kernel:
    # A stream shorter than `n_anchors` repeats its samples, so the width stays as promised.
    anchors = np.resize(X, (n_anchors, X.shape[1]))
    scale = _RELATIVE_SCALE * mean_squared_distance(X, X)
    return anchors, scale, gaussian_features(X, anchors, scale).mean(axis=0)


def _unit_features(
    X: np.ndarray, anchors: np.ndarray, scale: float, centre: np.ndarray
) -> np.ndarray:
    features = gaussian_features(X, anchors, scale)
    features -= centre
    lengths = np.sqrt(np.vecdot(features, features))[:, None]
    features /= np.where(lengths > 0, lengths, 1)
    return features


def _both_maps(
    X: np.ndarray,
    anchors: np.ndarray,
    scale: float,
    centre: np.ndarray,
    inner: Callable[..., np.ndarray] | None,
    *arguments: Any,
) -> np.ndarray:
    features = _unit_features(X, anchors, scale, centre)
    return inner(features, *arguments) if inner else features


def _behind(kernel: Kernel, form: LinearForm) -> LinearForm:
    """Return the form with the anchor features before its own feature map."""
    arguments = (*kernel, form.feature_map, *form.arguments)
    return replace(form, feature_map=_both_maps, arguments=arguments)


class _Wrapper:
    """What a wrapper takes over from its `method`."""

    method: Any
    method_: Any
    n_anchors: int
    n_bits: int
    random_state: int | None
    _stream_length: int
    _reports: Any

    @property
    def supervised(self) -> bool:
        return self.method.supervised

    @property
    def learns_unlabelled(self) -> bool:
        return self.method.learns_unlabelled

    @property
    def offline(self) -> bool:
        return self.method.offline

    @property
    def learns(self) -> bool:
        return self.method.learns

    def _fresh_method(self) -> Any:
        method = clone(self.method).set_params(n_bits=self.n_bits, random_state=self.random_state)
        method._stream_length, method._reports = self._stream_length, self._reports
        return method

    def _why_not(self, n_features: int, y: np.ndarray) -> str | None:
        checked_parameters(self)
        return self._fresh_method()._why_not(self.n_anchors, y)

    def _chunk_size(self) -> int:
        return self.n_anchors

    def _finish(self) -> None:
        self.method_ = self.method_._finished()

    def _is_linear(self, as_queries: bool = False) -> bool:
        return self.method_._is_linear() if "method_" in vars(self) else self.method._is_linear()

    def _has_values(self, as_queries: bool = False) -> bool:
        return self.method._has_values()


@dataclass(eq=False)
class Anchored(_Wrapper, OnlineHasher):  # type: ignore[override]
    """Any `method`, fed Gaussian features on the first `n_anchors` samples.

    The features are centred on the anchors' own and scaled to unit length, as the protocol does
    with plain features, so that the method's step size still suits. The code length and the seed
    given here replace the method's own.
    """

    method: OnlineHasher = field(kw_only=True)
    n_anchors: Count = field(default=1000, kw_only=True)

    def _start(self) -> None:
        self.method_ = self._fresh_method()
        self.anchors_ = np.empty((0, self.n_features_in_), dtype=self.dtype_)

    def _learn(self, X: np.ndarray, y: np.ndarray) -> None:
        if not len(self.anchors_):
            self.anchors_, self.scale_, self.centre_ = _kernel_on(X, self.n_anchors)
            self._largest_chunk = len(X)
        self.method_.partial_fit(_unit_features(X, *self._kernel()), y)

    def _kernel(self) -> Kernel:
        return self.anchors_, self.scale_, self.centre_

    def _linear_form(self) -> LinearForm:
        return _behind(self._kernel(), self.method_._linear_form())

    def _project(self, X: np.ndarray) -> np.ndarray:
        return self.method_._as_finished().decision_function(_unit_features(X, *self._kernel()))

    def _codes(self, X: np.ndarray) -> np.ndarray:
        return self.method_._as_finished().transform(_unit_features(X, *self._kernel()))

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Encode `X` with the method's own `transform`."""
        return self._signs(self._finished()._codes, self._as_known_features(X))


@dataclass(eq=False, kw_only=True)
class AnchoredViews(_Wrapper, CrossModalHasher):  # type: ignore[override]
    """A cross-modal `method`, fed such features for each view. The method keeps its own `n_t`."""

    method: CrossModalHasher = field(kw_only=True)
    n_anchors: Count = 1000

    @property
    def own_codes(self) -> str:  # type: ignore[override]
        return self.method.own_codes

    def _start(self) -> None:
        self.method_ = self._fresh_method()
        self.kernels_: list[Kernel] = []

    def _learn(self, X: np.ndarray, y: np.ndarray) -> None:
        views: Views = self._chunk_as_given(X)
        if not self.kernels_:
            self.kernels_ = [_kernel_on(part, self.n_anchors) for part in views]
            self._largest_chunk = len(X)
        pairs = zip(views, self.kernels_, strict=True)
        self.method_.partial_fit([_unit_features(part, *kernel) for part, kernel in pairs], y)

    def _linear_form(self, view: int) -> LinearForm:
        return _behind(self.kernels_[view], self.method_._linear_form(view))

    def _project(self, X: np.ndarray, view: int) -> np.ndarray:
        features = _unit_features(X, *self.kernels_[view])
        return self.method_._as_finished().decision_function(features, VIEWS[view])

    def _codes(self, X: np.ndarray, view: int) -> np.ndarray:
        features = _unit_features(X, *self.kernels_[view])
        return self.method_._as_finished().transform(features, VIEWS[view])

    def transform(self, X: ArrayLike, view: str) -> np.ndarray:
        """Encode `X` with the method's own `transform`."""
        number = view_number(view)
        return self._signs(self._finished()._codes, self._as_known_features(X, number), number)

    def _stored_codes(self, view: int) -> np.ndarray | None:
        return self.method_._as_finished().stored_codes(VIEWS[view])


def with_anchors(method: StreamLearner, n_anchors: int) -> StreamLearner:
    """Return the method behind anchor features."""
    wrapper = AnchoredViews if isinstance(method, CrossModalHasher) else Anchored
    settings: dict[str, Any] = {"random_state": method.random_state, "method": method}
    return wrapper(method.n_bits, n_anchors=n_anchors, **settings)


def without_anchors(model: StreamLearner) -> StreamLearner:
    """Return the method that a wrapper holds, or else the model itself."""
    return model.method if isinstance(model, _Wrapper) else model
