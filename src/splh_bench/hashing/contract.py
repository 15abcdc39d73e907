"""What every method must do, as checks that can be run on any."""

import io
import pickle
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import clone

from splh_bench.errors import InputError
from splh_bench.hashing.base import OnlineHasher
from splh_bench.hashing.cross_modal import CrossModalHasher
from splh_bench.hashing.saving.model_files import load_model, save_model
from splh_bench.hashing.state import is_tensor, tensor_as_array
from splh_bench.labels import UNLABELLED
from splh_bench.views import VIEWS

_N_FEATURES, _N_IMAGE_FEATURES, _N_CLASSES = 64, 40, 5


@dataclass
class OneViewAtATime:
    """It takes a pair's two views as one row, and gives the codes of `view`."""

    model: Any
    view: str

    def fit(self, X: np.ndarray, y: Any) -> Self:
        self.model.fit(np.hsplit(X, [_N_IMAGE_FEATURES]), y)
        return self

    def partial_fit(self, X: np.ndarray, y: Any) -> Self:
        self.model.partial_fit(np.hsplit(X, [_N_IMAGE_FEATURES]), y)
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        parts = zip(np.hsplit(X, [_N_IMAGE_FEATURES]), VIEWS, strict=True)
        return {view: self.model.transform(part, view) for part, view in parts}[self.view]

    transform_queries = transform

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        own = np.hsplit(X, [_N_IMAGE_FEATURES])[VIEWS.index(self.view)]
        return self.model.decision_function(own, self.view)

    def stored_codes(self) -> np.ndarray | None:
        return self.model.stored_codes(self.view)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # as pickle asks, before there is a model
            raise AttributeError(name)
        return getattr(self.model, name)


Subject = OnlineHasher | OneViewAtATime


def check_method(method: OnlineHasher | CrossModalHasher) -> None:
    """Run every check on copies of `method`; raise an AssertionError that names what fails.

    A cross-modal method is checked on each of its views.
    """
    subjects: dict[str, Subject]
    if isinstance(method, CrossModalHasher):
        subjects = {f" ({view})": OneViewAtATime(method, view) for view in VIEWS}
    else:
        subjects = {"": method}
    failures = []
    for check in CHECKS:
        for view, subject in subjects.items():
            try:
                check(subject)
            except Exception as error:
                failures.append(f"{check.__name__}{view}: {error}")
    if failures:
        raise AssertionError(
            "\n".join([f"{type(method).__name__} breaks the contract:", *failures])
        )


def _fresh(method: Subject, n_bits: int = 16, seed: int = 0) -> Subject:
    if isinstance(method, OneViewAtATime):
        return OneViewAtATime(_fresh(method.model, n_bits, seed), method.view)
    return clone(method).set_params(n_bits=n_bits, random_state=seed)


def _through_a_file(method: Subject) -> Subject:
    if isinstance(method, OneViewAtATime):
        return OneViewAtATime(_through_a_file(method.model), method.view)
    with tempfile.TemporaryDirectory() as folder:
        save_model(method, Path(folder, "model.npz"))
        return load_model(Path(folder, "model.npz"))


class _PicklerByValue(pickle.Pickler):
    """A tensor's own pickle holds its address in memory."""

    def reducer_override(self, value: Any) -> Any:
        return (np.array, (tensor_as_array(value),)) if is_tensor(value) else NotImplemented


def _state_of(model: Subject) -> bytes:
    file = io.BytesIO()
    _PicklerByValue(file).dump(model)
    return file.getvalue()


def _stream(method: Subject, at_least: int = 500) -> tuple[np.ndarray, np.ndarray]:
    """Clustered samples for a few of the method's chunks, and a short last one."""
    chunk = _fresh(method).fit(np.ones((1, _N_FEATURES)), [0])._chunk_size()
    rng = np.random.default_rng(0)
    y = rng.integers(_N_CLASSES, size=chunk * max(2, -(-at_least // chunk)) + 7)
    X = rng.normal(size=(_N_CLASSES, _N_FEATURES))[y] + rng.normal(size=(len(y), _N_FEATURES))
    return (X / np.linalg.norm(X, axis=1, keepdims=True)).astype(np.float32), y


def _require(condition: object, message: str) -> None:
    if not condition:
        raise AssertionError(message)


def _require_same_codes(first: Subject, second: Subject, X: np.ndarray) -> None:
    _require(
        np.array_equal(first.transform(X[:300]), second.transform(X[:300])), "the codes differ"
    )


def _require_usable_codes(model: Subject, X: np.ndarray) -> None:
    codes = model.transform(X[:300])
    _require(codes.dtype == bool and codes.shape == (300, model.n_bits), "wrong type or shape")
    _require((codes != codes[0]).any(), "every sample has the same code")


def same_seed_gives_same_codes(method: Subject) -> None:
    X, y = _stream(method)
    _require_same_codes(_fresh(method).fit(X, y), _fresh(method).fit(X, y), X)


def transform_changes_nothing(method: Subject) -> None:
    X, y = _stream(method)
    half = len(X) // 2
    model = _fresh(method).fit(X[:half], y[:half])
    state, codes = _state_of(model), model.transform(X[:300])
    _require(np.array_equal(codes, model.transform(X[:300])), "a second call gave other codes")
    _require(_state_of(model) == state, "the state changed")
    _require_same_codes(model.partial_fit(X[half:], y[half:]), _fresh(method).fit(X, y), X)


def inputs_are_neither_changed_nor_kept(method: Subject) -> None:
    X, y = _stream(method)
    lent_X, lent_y = X.copy(), y.copy()
    model = _fresh(method).fit(lent_X, lent_y)
    state = _state_of(model)
    model.transform(lent_X[:300])
    _require(np.array_equal(lent_X, X) and np.array_equal(lent_y, y), "an input was changed")
    lent_X[:], lent_y[:] = 0, 0
    _require(_state_of(model) == state, "the model keeps a view of its input")


def training_resumes_from_a_pickle_or_a_file(method: Subject) -> None:
    X, y = _stream(method)
    half = len(X) // 2
    model, unbroken = _fresh(method).fit(X[:half], y[:half]), _fresh(method).fit(X, y)
    for resumed in (pickle.loads(pickle.dumps(model)), _through_a_file(model)):
        _require_same_codes(resumed.partial_fit(X[half:], y[half:]), unbroken, X)


def calls_of_any_size_give_same_codes(method: Subject) -> None:
    X, y = _stream(method)
    model = _fresh(method)
    for start, stop in pairwise([*range(120), 333, len(X) - 1, len(X)]):
        model.partial_fit(X[start:stop], y[start:stop])
    _require_same_codes(model, _fresh(method).fit(X, y), X)


def one_sample_is_enough_to_encode(method: Subject) -> None:
    X, y = _stream(method)
    _require(_fresh(method).fit(X[:1], y[:1]).transform(X[:3]).shape == (3, 16), "wrong shape")


def classes_may_come_alone_and_late(method: Subject) -> None:
    X, y = _stream(method)
    by_class = np.argsort(y, kind="stable")
    # A long run of one class may leave one code for all, but the method must recover.
    model = _fresh(method).fit(X[by_class], y[by_class])
    _require(model.transform(X[:3]).shape == (3, 16), "wrong shape")
    _require_usable_codes(model.partial_fit(X, y), X)
    first = np.resize(np.flatnonzero(y == 0), len(y))
    _require_usable_codes(_fresh(method).fit(X[first], y[first]).partial_fit(X, y), X)


def names_of_classes_do_not_matter(method: Subject) -> None:
    X, y = _stream(method)
    numbered = _fresh(method).fit(X, y)
    for labels in (np.array(list("ebcda"))[y], np.eye(_N_CLASSES)[y]):
        _require_same_codes(_fresh(method).fit(X, labels), numbered, X)


def several_labels_are_learned_or_refused(method: Subject) -> None:
    """A method that takes multi-hot labels gets rows with one, with two, and with none."""
    X, y = _stream(method)
    labels = np.eye(_N_CLASSES, dtype=bool)[y]
    labels[::3] |= np.roll(labels[::3], 1, axis=1)
    labels[1::50] = False
    if not _fresh(method)._why_not(_N_FEATURES, labels):
        _require_usable_codes(_fresh(method).fit(X, labels), X)


def missing_labels_are_learned_if_declared(method: Subject) -> None:
    if method.learns_unlabelled:
        X, y = _stream(method)
        y[::3] = UNLABELLED
        _require_usable_codes(_fresh(method).fit(X, y), X)


def codes_are_the_signs_of_the_decision_function(method: Subject) -> None:
    X, y = _stream(method)
    if (model := _fresh(method).fit(X, y))._has_values():
        agree = (model.decision_function(X[:300]) > 0) == model.transform(X[:300])
        _require(agree.all(), "they differ")


def any_length_and_precision_works(method: Subject) -> None:
    X, y = _stream(method)
    _require_usable_codes(_fresh(method, n_bits=12).fit(X.astype(float), y), X)
    _require_usable_codes(_fresh(method, n_bits=48).fit(X, y), X)


def bad_input_is_refused_and_harms_nothing(method: Subject) -> None:
    X, y = _stream(method)
    model = _fresh(method).fit(X[:300], y[:300])
    state, with_nan = _state_of(model), X.copy()
    with_nan[-1, 0] = np.nan
    for bad in (with_nan, X[:, 1:]):
        for call in (lambda X: model.partial_fit(X, y), model.transform):
            try:
                call(bad)
            except InputError:
                continue
            raise AssertionError("NaN or a changed feature count was accepted")
    _require(_state_of(model) == state, "refused input changed the state")


def memory_does_not_grow_with_the_stream(method: Subject) -> None:
    """The state may grow only by the codes that a method declares it stores, at a byte a bit.

    Cross-modal methods may store real values for their bits, and each pair's labels.
    """
    if method.offline:
        return
    X, y = _stream(method, at_least=6000)
    model = _fresh(method).fit(X, y)
    size = len(pickle.dumps(model))
    later_size = len(pickle.dumps(model.partial_fit(X, y)))
    each = 8 * model.n_bits + _N_CLASSES if isinstance(model, OneViewAtATime) else model.n_bits
    codes = len(X) * each if method.own_codes else 0
    _require(
        later_size < 1.1 * size + 20_000 + codes,
        f"the state grew from {size} to {later_size} bytes",
    )


def a_code_depends_on_its_sample_alone(method: Subject) -> None:
    X, y = _stream(method)
    model, rows = _fresh(method).fit(X.astype(float), y), np.flatnonzero(y[:300] == 0)
    for transform in (model.transform, model.transform_queries):
        agreement = (transform(X[rows]) == transform(X[:300])[rows]).mean()
        _require(agreement > 0.995, "other samples in the batch change a code")


def stored_codes_are_declared(method: Subject) -> None:
    stored = _fresh(method).fit(*_stream(method)).stored_codes()
    _require(method.own_codes in ("", "features", "labels"), "own_codes is not features or labels")
    _require(stored is None or method.own_codes, "it stores codes, but sets no own_codes")


def stored_codes_are_in_the_order_of_the_stream(method: Subject) -> None:
    """In any other order, codes would be as far apart within a class as between classes."""
    X, y = _stream(method)
    if (stored := _fresh(method).fit(X, y).stored_codes()) is None:
        return
    distances, is_same = (stored[1:] != stored[:-1]).sum(axis=1), y[1:] == y[:-1]
    _require(
        distances[is_same].mean() < 0.8 * distances[~is_same].mean(),
        "they do not tell the classes apart; row i must be the code of the stream's sample i",
    )


CHECKS: list[Callable[[Subject], None]] = [
    same_seed_gives_same_codes,
    transform_changes_nothing,
    inputs_are_neither_changed_nor_kept,
    training_resumes_from_a_pickle_or_a_file,
    calls_of_any_size_give_same_codes,
    one_sample_is_enough_to_encode,
    classes_may_come_alone_and_late,
    names_of_classes_do_not_matter,
    several_labels_are_learned_or_refused,
    missing_labels_are_learned_if_declared,
    codes_are_the_signs_of_the_decision_function,
    any_length_and_precision_works,
    bad_input_is_refused_and_harms_nothing,
    memory_does_not_grow_with_the_stream,
    a_code_depends_on_its_sample_alone,
    stored_codes_are_declared,
    stored_codes_are_in_the_order_of_the_stream,
]
