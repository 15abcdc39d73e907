"""The formats of vector search: .fvecs and its kin, .safetensors, and ann-benchmarks' distances."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from splh_bench.data.readers.variable import Variable
from splh_bench.errors import InputError

_VECS_TYPES = {".fvecs": "<f4", ".bvecs": "u1", ".ivecs": "<i4"}
_ROWS_LOOKED_AT = 1000


def vecs_variable(path: Path) -> Variable:
    """Each row is its length, as a 32-bit integer, and then its values."""
    width = int(np.fromfile(path, "<i4", count=1)[0])
    row = np.dtype([("width", "<i4"), ("values", _VECS_TYPES[path.suffix.lower()], (width,))])
    rows = np.memmap(path, row, mode="r")

    def load() -> np.ndarray:
        if (rows["width"] != width).any():
            raise ValueError("its rows differ in length")
        return rows["values"]

    return Variable((len(rows), width), load)


@contextmanager
def open_safetensors(path: Path) -> Iterator[dict[str, Variable]]:
    import ml_dtypes  # teaches NumPy bfloat16
    from safetensors import SafetensorError, safe_open

    def load(name: str) -> np.ndarray:
        if (kind := file.get_slice(name).get_dtype()).startswith(("F4", "F6", "F8")):
            raise InputError(f"'{name}' is of type {kind}; save it as float16 or float32")
        tensor = file.get_tensor(name)
        return tensor.astype(np.float32) if tensor.dtype == ml_dtypes.bfloat16 else tensor

    try:
        with safe_open(path, "numpy") as file:
            shapes = {name: tuple(file.get_slice(name).get_shape()) for name in file.keys()}  # noqa: SIM118
            yield {name: Variable(shape, partial(load, name)) for name, shape in shapes.items()}
    except SafetensorError as error:
        raise ValueError(str(error)) from error


def for_distance(variable: Variable, distance: str) -> Variable:
    """An ann-benchmarks matrix, such that Euclidean neighbours are those by the file's distance."""
    if distance == "euclidean":
        return variable
    if distance == "hamming":
        return _as_bits(variable)
    if distance in ("angular", "cosine", "normalized"):
        note = f"Its distance is {distance}, so each row is scaled to unit length."
        return Variable(variable.shape, lambda: _UnitRows(variable.load()), note)
    return Variable.unreadable(
        f"its neighbours go by the distance '{distance}', and only Euclidean, angular and Hamming"
        " distances can be followed"
    )


def _as_bits(variable: Variable) -> Variable:
    """Bytes are no coordinates, so packed rows are unpacked."""
    first = variable.load()[:_ROWS_LOOKED_AT]
    if len(np.unique(first)) <= 2:
        return variable
    if first.dtype != np.uint8 or first.ndim != 2:
        return Variable.unreadable(
            "its distance is Hamming, and its rows are neither bits nor bytes of packed bits"
        )
    shape = variable.shape[0], 8 * variable.shape[1]
    note = "Its distance is Hamming, so its bytes are unpacked into bits."
    return Variable(shape, lambda: np.unpackbits(variable.load()[:], axis=1), note)


@dataclass(frozen=True)
class _UnitRows:
    stored: Any

    dtype = np.dtype(np.float32)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.stored.shape

    def __getitem__(self, rows: slice) -> np.ndarray:
        block = np.asarray(self.stored[rows], dtype=float)
        lengths = np.linalg.norm(block, axis=1, keepdims=True)
        return (block / np.where(lengths > 0, lengths, 1)).astype(np.float32)
