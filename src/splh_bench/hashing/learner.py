"""What methods for one view and for two have in common: learning from a stream in chunks."""

import copy
import itertools
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, ClassVar, Self, cast

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import NotFittedError

from splh_bench.errors import DivergenceError, InputError
from splh_bench.hashing.copying import independent_copy
from splh_bench.hashing.global_generators import seeded_generators
from splh_bench.hashing.linear_form import LinearForm
from splh_bench.hashing.parameters import Bits, checked_parameters
from splh_bench.labels import UNLABELLED, is_multi_hot
from splh_bench.round_numbers import round_tenth

Views = list[np.ndarray]
"""The features of some items: one matrix, or one for their images and one for their texts."""

HashFunction = LinearForm | Callable[[np.ndarray], np.ndarray]
"""A linear form, or else a function from features to boolean codes."""

_ENCODING_BLOCK = 2048
_USUAL_CHUNK = 2000
_LARGEST_WEIGHT = 1e12


@dataclass(eq=False)
class StreamLearner(BaseEstimator):
    """The base of `OnlineHasher` and `CrossModalHasher`, and all that the harness sees of them.

    The stream is cut into chunks of the method's own size, however it is split over calls to
    `partial_fit`. Samples short of a chunk wait. `transform` learns from them on a copy, so the
    codes depend on the samples seen and on nothing else. The first call fixes the precision:
    float32 for float32 features, otherwise float64.
    """

    n_bits: Bits = 32
    _: KW_ONLY
    random_state: int | None = None

    version: ClassVar[int] = 1
    """A built-in subclass raises this when its results change, which outdates reused records."""
    n_views: ClassVar[int] = 1
    supervised: ClassVar[bool] = True
    learns_multi_hot: ClassVar[bool] = False
    learns_unlabelled: ClassVar[bool] = False
    """Whether a supervised method also takes samples without a label: class −1, or a zero row."""
    takes_raw_features: ClassVar[bool] = False
    """Whether the harness should skip its centring and scaling of the features."""
    learns: ClassVar[bool] = True
    """If not, it is no fault that the stream leaves its codes as they began."""
    offline: ClassVar[bool] = False
    """Whether it keeps the whole stream, and learns from all of it at once."""
    depends_on_chunks: ClassVar[bool] = True
    """If not, it learns sample by sample or keeps sums, and a chunk is only a unit of work."""
    own_codes: ClassVar[str] = ""
    """What the database's codes come from under `database_codes=own`: "features" or "labels"."""
    is_extended_here: ClassVar[bool] = False
    """Whether its `_update_multi_hot` goes beyond what its authors published."""
    may_collapse: ClassVar[bool] = False
    """Whether its scores are shown although nearly all items get the same code."""
    shares_work: ClassVar[bool] = False
    """Whether it calls `_shared`, so that its code lengths are best run in one process."""
    output_parameters: ClassVar[tuple[str, ...]] = ()
    """The parameters that name a file or folder which it writes, so that those are no inputs."""
    state_dicts: ClassVar[tuple[str, ...]] = ()
    """The attributes that `_start` creates and that are saved by their `state_dict()`, such as a
    PyTorch network and its optimiser. The global generators then follow `rng_` as it learns."""

    _has_seen_multi_hot = False
    _shared_work = cast(Any, None)  # the harness sets a SharedWork here
    _reports = cast(Any, None)  # and Reports here, if they are asked for
    _stream_length = 0  # the harness says here how many samples the method will get
    _largest_chunk = 0
    n_samples_seen_ = 0

    # What a method writes.

    def _start(self) -> None:
        """Create the state, given `n_features_in_`, `dtype_` and `rng_`."""

    def _chunk_size(self) -> int:
        """Return how many samples the next `_update` takes."""
        return 1000

    def _update(self, X: Any, y: np.ndarray) -> None:
        """Learn from one chunk, which must be neither changed nor kept without a copy.

        Classes are numbered in order of appearance. `y` holds these numbers, or is a boolean
        matrix (n, classes so far) if the method `learns_multi_hot`.
        """
        raise NotImplementedError(f"{type(self).__name__} must define _update")

    def _update_multi_hot(self, X: Any, y: np.ndarray) -> None:
        """Learn in the place of `_update` once labels are multi-hot. `y` is a boolean matrix."""
        raise NotImplementedError

    def _finish(self) -> None:
        """Do what only encoding needs. This runs on a copy, which learns no further."""

    def _max_bits(self, n_features: int) -> float:
        """Return the longest code that the method can make."""
        return np.inf

    # What a method may call.

    def _report(self, **values: Any) -> None:
        """Note named numbers, such as a loss and its terms, for the figure of convergence.

        A dictionary of numbers gives several lines in one panel. Unless `_is_reporting`, nothing
        is noted, so costly values need only be computed then.
        """
        if self._is_reporting:
            self._reports.add(values)

    def _chunk_for(self, n_t: int | str) -> int:
        """Return `n_t`. With "auto", that is 2,000, or about a third of a shorter stream."""
        if isinstance(n_t, str):
            third = 3 * round_tenth(self._stream_length) if self._stream_length else _USUAL_CHUNK
            return min(third, _USUAL_CHUNK)
        return n_t

    @property
    def _is_reporting(self) -> bool:
        return self._reports is not None

    # What the harness calls, and each of the two kinds of method writes. A view is a number.

    def _learn_views(self, views: Views, y: np.ndarray) -> None:
        raise NotImplementedError

    def _codes_of_view(self, X: np.ndarray, view: int, as_queries: bool = False) -> np.ndarray:
        raise NotImplementedError

    def _stored_codes_of_view(self, view: int) -> np.ndarray | None:
        raise NotImplementedError

    def _values_of_view(self, X: np.ndarray, view: int, as_queries: bool = False) -> np.ndarray:
        """Return the real values whose signs are the codes."""
        raise NotImplementedError

    def _has_values(self, as_queries: bool = False) -> bool:
        """Return whether the codes are those signs, which they need not be if it writes its own."""
        raise NotImplementedError

    def _is_linear(self, as_queries: bool = False) -> bool:
        """Return whether the codes are the signs of `_form_of_view`."""
        raise NotImplementedError

    def _form_of_view(self, view: int) -> LinearForm:
        raise NotImplementedError

    def _hash_function(self, view: int, as_queries: bool = False) -> HashFunction:
        """Return today's hash function. Only a linear form of ours outlasts further learning."""
        finished = self._finished()
        if finished._is_linear(as_queries):
            form = finished._form_of_view(view)
            if form.is_plain and form.weights.shape[1:] == (self.n_bits,):
                self._check_size(form.weights)
                return copy.deepcopy(form)
        return partial(self._codes_of_view, view=view, as_queries=as_queries)

    def _overrides(self, base: type, *names: str) -> bool:
        """Return whether the method has written its own form of any of these of `base`."""
        return any(
            name in vars(self) or getattr(type(self), name) is not getattr(base, name)
            for name in names
        )

    def _learned_state(self) -> dict[str, Any]:
        """Return the attributes that learning has set, without the samples that wait."""
        return {name: value for name, value in vars(self).items() if name.endswith("_")}

    def _why_not(self, n_features: int, y: np.ndarray) -> str | None:
        """Return why the method cannot learn from such data, or None if it can."""
        checked_parameters(self)
        if self.n_bits > (limit := self._max_bits(n_features)):
            return f"makes at most {limit} bits with these parameters and {n_features} features"
        if self.supervised and not (self.learns_multi_hot or self._extends()) and is_multi_hot(y):
            return "needs one class a sample and cannot learn from multi-hot labels"
        return None

    def _untrained(self, X: np.ndarray | Views, y: np.ndarray) -> Self | None:
        """Return the hash function before any sample, or None if the method has none then.

        Only the shapes and types of `X` and `y` are used.
        """
        views = [part[:1] for part in (X if isinstance(X, list) else [X])]
        start = clone(self)
        start._begin_views(views, y)
        start.n_samples_seen_, start._finished_copy = 1, [start]
        try:
            start._values_of_views(views)
        except Exception:  # any method's state may be incomplete in its own way
            return None
        return start

    def _values_of_views(self, views: Views) -> np.ndarray:
        """Return the real values of every view, side by side."""
        return np.hstack([self._values_of_view(X, view) for view, X in enumerate(views)])

    # The stream. A sample's views stand side by side in X.

    def _begin_views(self, views: Views, y: np.ndarray) -> None:
        self._begin(views[0], y)

    def _chunk_as_given(self, X: np.ndarray) -> Any:
        """Return a chunk in the form that `_update` takes."""
        return X

    def _forget(self) -> None:
        for name in vars(self).keys() - set(self._get_param_names()):
            if name.endswith("_"):
                delattr(self, name)

    def _begin(self, X: np.ndarray, y: np.ndarray) -> None:
        self.n_features_in_ = X.shape[1]
        self.dtype_ = X.dtype
        self.rng_ = np.random.default_rng(self.random_state)
        self.classes_: list[Any] = []
        self._waiting_X, self._waiting_y = X[:0].copy(), y[:0].copy()
        self._finished_copy: list[Self] | None = []  # `transform` fills it, and sets no attribute
        self._has_seen_multi_hot, self._largest_chunk = False, 0
        with self._own_draws():
            self._start()

    def _consume(self, X: np.ndarray, y: np.ndarray) -> None:
        """Learn from every full chunk, and let the rest wait."""
        self._finished_copy = []
        self.n_samples_seen_ += len(X)
        learned = False
        while (missing := max(self._chunk_size() - len(self._waiting_X), 0)) <= len(X):
            self._learn(*self._with_waiting(X[:missing], y[:missing]))
            X, y, learned = X[missing:], y[missing:], True
        self._waiting_X = np.concatenate([self._waiting_X, X])
        self._waiting_y = np.concatenate([self._waiting_y, y])
        if learned:
            self._check_weights()

    def _end_chunk(self) -> None:
        """Learn for good from the samples that wait, as must happen at the end of a task."""
        if not self.__sklearn_is_fitted__():
            return
        self._finished_copy = []
        if len(self._waiting_X):
            self._learn(*self._with_waiting(self._waiting_X[:0], self._waiting_y[:0]))
            self._check_weights()
        for inner in self._inner_methods():
            inner._end_chunk()

    def _inner_methods(self) -> list["StreamLearner"]:
        """Return the methods that it feeds, as a wrapper does."""
        return [one for one in self._learned_state().values() if isinstance(one, StreamLearner)]

    def _most_learned_at_once(self) -> int:
        """Return the number of samples in the largest chunk, if chunks make a difference to it."""
        own = self._largest_chunk if self.depends_on_chunks else 0
        return max([own, *(inner._most_learned_at_once() for inner in self._inner_methods())])

    def _with_waiting(self, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if len(self._waiting_X):
            X, y = np.concatenate([self._waiting_X, X]), np.concatenate([self._waiting_y, y])
            self._waiting_X, self._waiting_y = X[:0], y[:0]
        return X, y

    def _learn(self, X: np.ndarray, y: np.ndarray) -> None:
        if y.ndim == 2 and not self.learns_multi_hot and is_multi_hot(y):
            self._has_seen_multi_hot = True
        update = self._update_multi_hot if self._has_seen_multi_hot else self._update
        y, self._largest_chunk = self._numbered(y), max(self._largest_chunk, len(X))
        if self._is_reporting:
            self._reports.start_chunk(len(X))
        try:
            # `_check_weights` reports an overflow, once.
            with np.errstate(all="ignore"), self._own_draws():
                update(self._chunk_as_given(X), y)
        except np.linalg.LinAlgError as error:
            raise self._divergence() from error

    def _numbered(self, y: np.ndarray) -> np.ndarray:
        """Note the new classes, and return the labels in the form that `_update` takes."""
        rows, labels = np.nonzero(y) if y.ndim == 2 else (np.arange(len(y)), y)
        if self.learns_unlabelled and y.ndim == 1 and y.dtype.kind == "i":
            rows, labels = rows[y != UNLABELLED], y[y != UNLABELLED]
        names = labels.tolist()
        self.classes_ = list(dict.fromkeys(self.classes_ + names))
        number_of = dict(zip(self.classes_, itertools.count(), strict=False))
        numbers = np.fromiter(map(number_of.get, names), int, len(names))
        if self.learns_multi_hot or self._has_seen_multi_hot:
            indicators = np.zeros((len(y), len(number_of)), dtype=bool)
            indicators[rows, numbers] = True
            return indicators
        classes = np.full(len(y), UNLABELLED)
        classes[rows] = numbers
        return classes

    def _own_draws(self) -> AbstractContextManager[None]:
        """Make a library's initial weights and dropout depend on `random_state` alone."""
        if not self.state_dicts:
            return nullcontext()
        return seeded_generators(int(self.rng_.integers(2**63)))

    def _extends(self) -> bool:
        """Whether `_update_multi_hot` applies. A subclass with its own `_update` loses it."""
        owner = next(c for c in type(self).__mro__ if {"_update", "_update_multi_hot"} & {*vars(c)})
        return "_update_multi_hot" in vars(owner) and owner is not StreamLearner

    def _shared(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Return `function(*arguments)`, which a run at another length may have computed."""
        if self._shared_work is None:
            return function(*arguments)
        return self._shared_work.call(function, *arguments)

    # Encoding.

    def _finished(self) -> Self:
        """Return a copy that has also learned the waiting samples, and is ready to encode."""
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"{type(self).__name__} has seen no data: call partial_fit first")
        if self._finished_copy is None:  # as in a copy
            self._finished_copy = []
        if not self._finished_copy:
            finished = independent_copy(self)
            finished._shared_work = self._shared_work
            if len(finished._waiting_X):
                finished._learn(finished._waiting_X, finished._waiting_y)
            try:
                with finished._own_draws():
                    finished._finish()
            except np.linalg.LinAlgError as error:
                raise self._divergence() from error
            finished._check_weights()
            self._finished_copy.append(finished)
        return self._finished_copy[0]

    def _as_finished(self) -> Self:
        """Return a finished copy in a form that encodes without being finished once more."""
        ready = copy.copy(self)
        ready._finished_copy = [self]
        return ready

    def _signs(self, project: Callable[..., np.ndarray], X: np.ndarray, *more: Any) -> np.ndarray:
        """Return where `project(X, *more)` is positive."""
        return np.concatenate([values > 0 for values in self._in_blocks(project, X, *more)])

    def _values(self, project: Callable[..., np.ndarray], X: np.ndarray, *more: Any) -> np.ndarray:
        return np.concatenate(list(self._in_blocks(project, X, *more)))

    def _in_blocks(
        self, project: Callable[..., np.ndarray], X: np.ndarray, *more: Any
    ) -> Iterator[np.ndarray]:
        """Yield `project(X, *more)`, checked, for a block of rows at a time."""
        yield np.empty((0, self.n_bits), self.dtype_)
        for start in range(0, len(X), _ENCODING_BLOCK):
            block = X[start : start + _ENCODING_BLOCK].copy()  # `project` may work in place
            unit = max(float(np.abs(block).max(initial=0)), 1.0)  # raw features may be large
            values = np.asarray(project(block, *more)).copy()  # and may use its own array again
            if values.shape != (shape := (len(block), self.n_bits)):
                raise InputError(
                    f"{type(self).__name__}.{project.__name__} must return a value for each sample"
                    f" and bit, of shape {shape}, not {values.shape}"
                )
            self._check_size(values, unit)
            yield values

    def _checked_stored_codes(self, codes: np.ndarray | None) -> np.ndarray | None:
        expected = (self.n_samples_seen_, self.n_bits), bool
        if codes is not None and (codes.shape, codes.dtype) != expected:
            raise InputError(
                f"{type(self).__name__} must store booleans of shape {expected[0]}, a row for each"
                f" sample so far, but it gave {codes.dtype} of shape {codes.shape}"
            )
        return codes

    def _check_weights(self) -> None:
        """Stop early if the usual weights `W_` have grown too large. Encoding checks any others."""
        weights = getattr(self, "W_", None)
        for part in weights if isinstance(weights, list) else [weights]:
            if isinstance(part, np.ndarray):
                self._check_size(part)

    def _check_size(self, values: np.ndarray, unit: float = 1.0) -> None:
        """Raise a DivergenceError if weights or outputs are NaN, or too large to mean anything."""
        if not np.abs(values).max(initial=0) < _LARGEST_WEIGHT * unit:
            raise self._divergence()

    def _divergence(self) -> DivergenceError:
        return DivergenceError(
            f"{type(self).__name__} diverged within {self.n_samples_seen_} samples:"
            " lower its step size, or scale the features to unit length"
        )

    def _random_projection(self, n_inputs: int) -> np.ndarray:
        """Return a Gaussian matrix (n_inputs, n_bits) with columns of unit length."""
        W = self.rng_.standard_normal((n_inputs, self.n_bits))
        return (W / np.linalg.norm(W, axis=0)).astype(self.dtype_)

    def __sklearn_is_fitted__(self) -> bool:
        return self.n_samples_seen_ > 0

    def __getstate__(self) -> dict[str, Any]:
        state = {name: value for name, value in vars(self).items() if name != "_shared_work"}
        return state | {"_finished_copy": None}
