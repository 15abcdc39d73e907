"""Saved models: an `.npz` archive of arrays with a JSON header, and no pickle.

A model encodes with a finished copy of itself, which has also learned the samples that wait for a
full chunk. That copy is saved too, since another CPU might finish it to other codes.
"""

import copy
import importlib
import itertools
import json
import os
import sys
import warnings
import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from splh_bench.errors import InputError
from splh_bench.files import replacing
from splh_bench.fingerprint import content_of
from splh_bench.hashing.global_generators import seeded_generators
from splh_bench.hashing.learner import StreamLearner
from splh_bench.hashing.plain_parameters import as_declared, plain_value, rich_types
from splh_bench.hashing.saving.migrations import SPLH_TARGET, former_parameters, former_splh_choices
from splh_bench.hashing.saving.trained_model import TrainedModel
from splh_bench.hashing.splh import SPLH
from splh_bench.hashing.state import is_tensor, tensor_as_array

FORMAT_VERSION = 5
_FINISHED = "_encoder"  # the key of the finished copy in a file
_OF_A_MALFORMED_FILE = (ValueError, LookupError, TypeError, AttributeError, EOFError, RuntimeError,
                        zipfile.BadZipFile, zlib.error)  # fmt: skip


class _Arrays:
    """The arrays to write. The finished copy repeats much of its model, which is written once."""

    def __init__(self) -> None:
        self.by_name: dict[str, Any] = {}
        self._names: dict[Any, str] = {}
        self._objects: dict[int, tuple[int, Any]] = {}

    def add(self, value: np.ndarray | np.generic) -> str:
        """Return the name under which the value is written."""
        name = f"array_{len(self.by_name)}"
        if isinstance(value, np.ndarray) and value.dtype.kind == "f":
            name = self._names.setdefault((content_of(value), value.strides), name)
        self.by_name[name] = value
        return name

    def number_of(self, value: Any) -> int:
        """Return a number for the object itself, so that two names for it stay one on loading."""
        return self._objects.setdefault(id(value), (len(self._objects), value))[0]


def save_model(model: StreamLearner | TrainedModel, path: str | os.PathLike[str]) -> None:
    """Write the model's parameters and whole state, so that training can go on after loading."""
    try:
        _finish(model.method if isinstance(model, TrainedModel) else model)
    except Exception as error:
        reason = f"{type(error).__name__}: {error}"
        warnings.warn(f"The model is saved, but cannot encode as it is. {reason}", stacklevel=2)
    arrays = _Arrays()
    header = {"format_version": FORMAT_VERSION, "model": _encode(model, arrays)}
    with replacing(Path(path)) as temporary, temporary.open("wb") as file:
        np.savez_compressed(file, header=json.dumps(header), **arrays.by_name)


def load_model(path: str | os.PathLike[str]) -> Any:
    """Read a model that `save_model` wrote. Import a method of your own before loading it."""
    damaged = InputError(f"{path} is damaged, or is not a saved model")
    try:
        with Path(path).open("rb") as file, np.load(file, allow_pickle=False) as archive:
            header = json.loads(archive["header"].item())
            if header["format_version"] > FORMAT_VERSION:
                raise InputError(f"{path} was saved by a newer release of splh-bench")
            model = _decode(header["model"], archive, {})
    except InputError:
        raise
    except _OF_A_MALFORMED_FILE as error:
        raise damaged from error
    if not isinstance(model.method if isinstance(model, TrainedModel) else model, StreamLearner):
        raise damaged
    return model


def _finish(model: StreamLearner) -> None:
    """Have the model make its finished copy, and likewise any method inside that copy."""
    if model.__sklearn_is_fitted__() and not model.state_dicts:
        for value in vars(model._finished()).values():
            if isinstance(value, StreamLearner):
                _finish(value)


def _finished_copy(model: StreamLearner) -> list[StreamLearner] | None:
    """Return the list that holds the finished copy, or None if loading has to make that anew."""
    if model.state_dicts:  # they lack what `_finish` may set, such as PyTorch's evaluation mode
        return None
    finished = getattr(model, "_finished_copy", None)
    try:
        _encode(finished, _Arrays())
    except InputError:  # `_finish` is free to make objects that cannot be saved
        return None
    return finished or None


def _encode(value: Any, arrays: _Arrays) -> Any:
    """Plain JSON values stand for themselves; anything else becomes {kind: content}."""
    match value:
        case np.ndarray() if value.dtype != object:
            return {"array": arrays.add(value), "id": arrays.number_of(value)}
        case np.generic():
            return {"scalar": arrays.add(value)}
        case np.ndarray() if value.ndim == 1 and all(isinstance(item, str) for item in value):
            return _encode(value.astype(str), arrays)  # a DataFrame's column names
        case None | bool() | int() | float() | str():
            return value
        case list():
            return [_encode(item, arrays) for item in value]
        case tuple():
            return {"tuple": _encode(list(value), arrays)}
        case dict():
            return {"dict": _encode([list(pair) for pair in value.items()], arrays)}
        case np.dtype():
            return {"dtype": value.name}
        case np.random.Generator() if isinstance(value.bit_generator, np.random.PCG64):
            return {"generator": value.bit_generator.state}
        case StreamLearner():
            cls: Any = type(value)
            state = value.__getstate__()
            state = {k: v for k, v in state.items() if k not in ("_finished_copy", "_reports")}
            state |= {name: plain_value(state[name]) for name in rich_types(cls) if name in state}
            state[_FINISHED] = _finished_copy(value)
            state |= {name: state[name].state_dict() for name in cls.state_dicts if name in state}
            return {"method": [cls.__module__, cls.__name__, _encode(state, arrays)]}
        case TrainedModel():
            return {"trained": _encode(vars(value), arrays)}
        case _ if is_tensor(value):
            return {
                "tensor": [_encode(tensor_as_array(value), arrays), _torch_name(value.dtype)],
                "id": arrays.number_of(value),
                "requires_grad": value.requires_grad and value.is_leaf,
                "is_parameter": isinstance(value, sys.modules["torch"].nn.Parameter),
            }
        case _ if type(value).__module__ == "torch" and type(value).__name__ in ("device", "dtype"):
            return {f"torch_{type(value).__name__}": _torch_name(value)}
    advice = "keep a method's state in arrays, tensors, numbers, strings, lists and dictionaries"
    if hasattr(value, "load_state_dict"):
        advice = "create it in _start, and list its attribute in the class's state_dicts"
    elif callable(value):
        advice = "write it as a method of the class, and not as an attribute"
    raise InputError(f"A {type(value).__name__} cannot be saved: {advice}")


def _torch_name(value: Any) -> str:
    return str(value).removeprefix("torch.")


def _decode(value: Any, arrays: Any, objects: dict[int, Any]) -> Any:
    """`objects` holds the arrays and tensors that have been decoded, by their number."""
    decode = partial(_decode, arrays=arrays, objects=objects)
    match value:
        case list():
            return list(map(decode, value))
        case {"id": number, **rest}:
            return (
                objects[number] if number in objects else objects.setdefault(number, decode(rest))
            )
        case {"array": name}:
            return arrays[name]
        case {"scalar": name}:
            return arrays[name][()]
        case {"tuple": items}:
            return tuple(decode(items))
        case {"dict": pairs}:
            return dict(decode(pairs))
        case {"dtype": name}:
            return np.dtype(name)
        case {"generator": state}:
            generator = np.random.Generator(np.random.PCG64())
            generator.bit_generator.state = state
            return generator
        case {"method": [module, name, state]}:
            return _method(module, name, decode(state))
        case {"trained": state}:
            return TrainedModel(**decode(state))
        case {"tensor": _} | {"torch_device": _} | {"torch_dtype": _}:
            return _decode_for_torch(value, decode)
        case dict():
            raise ValueError(f"unknown kind of value: {value}")
    return value


def _decode_for_torch(value: dict[str, Any], decode: Callable[[Any], Any]) -> Any:
    import torch  # only a method that uses PyTorch saves these

    if "torch_device" in value:
        return torch.device(value["torch_device"])
    if "torch_dtype" in value:
        return getattr(torch, value["torch_dtype"])
    array, dtype = value["tensor"]
    tensor = torch.from_numpy(decode(array)).to(getattr(torch, dtype))
    learns = value.get("requires_grad", False)
    if value.get("is_parameter"):
        return torch.nn.Parameter(tensor, learns)
    return tensor.requires_grad_(learns)


def _method(module: str, name: str, state: dict[str, Any]) -> StreamLearner:
    choices = former_splh_choices(f"{module}.{name}", state)
    cls = SPLH if choices else _method_class(module, name)
    if issubclass(cls, SPLH) and not choices:  # a user's subclass of the former SPLH
        choices = former_splh_choices(SPLH_TARGET, state)
    if state.get("n_samples_seen_") and not {"n_bits", "dtype_", "_waiting_X"} <= state.keys():
        raise ValueError("it lacks a part of every method's state")
    state["_finished_copy"] = state.pop(_FINISHED, None)
    model = object.__new__(cls)
    model.__dict__ = former_parameters(cls) | as_declared(cls, state) | choices
    if saved := {name: state[name] for name in cls.state_dicts if name in state}:
        _restore_objects(model, saved)
    return model


def _restore_objects(model: StreamLearner, saved: dict[str, Any]) -> None:
    """Have `_start` create the objects on a copy of the model, and load their saved state."""
    scratch = copy.deepcopy(model)
    with seeded_generators():
        scratch._start()
    for name, state_dict in saved.items():
        if not hasattr(created := getattr(scratch, name), "load_state_dict"):
            raise InputError(f"{type(model).__name__}._start must create {name}, to load its state")
        created.load_state_dict(state_dict)
        setattr(model, name, created)
    for name, created in vars(scratch).items():
        if name not in saved and name in vars(model):
            setattr(model, name, _in_the_tensors_of(created, getattr(model, name)))


def _in_the_tensors_of(created: Any, loaded: Any) -> Any:
    """Return `loaded` in the tensors that `_start` has made, since an optimiser steps those."""
    if is_tensor(created) and is_tensor(loaded) and created.requires_grad:
        created.data = loaded.data.to(created.device)
        return created
    if type(created) is type(loaded) and type(loaded) in (list, tuple):
        pairs = itertools.zip_longest(created[: len(loaded)], loaded)
        return type(loaded)(itertools.starmap(_in_the_tensors_of, pairs))
    if type(created) is type(loaded) is dict:
        return {key: _in_the_tensors_of(created.get(key), item) for key, item in loaded.items()}
    return loaded


def _method_class(module: str, name: str) -> type[StreamLearner]:
    # Importing runs code, so a file may only ask for this package's methods.
    if module.startswith(("splh_bench.hashing.", "splh_bench.baselines.")):
        importlib.import_module(module)
    cls = getattr(sys.modules.get(module), name, None)
    if not (isinstance(cls, type) and issubclass(cls, StreamLearner)):
        raise InputError(f"The saved model is a {module}.{name}: import that class, then load it")
    return cls
