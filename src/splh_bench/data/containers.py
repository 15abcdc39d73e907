"""The variables of an `.npz`, `.npy`, `.h5` or `.mat` file: shapes at once, values on demand."""

import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import scipy.io
from scipy import sparse

from splh_bench.errors import InputError

_NO_PICKLE = "it holds Python objects, which are never unpickled; save numbers or strings"


@dataclass(frozen=True)
class Variable:
    """`load` gives something with `shape`, `dtype` and row slices; it may still be on disk."""

    shape: tuple[int, ...]
    load: Callable[[], Any]

    def transposed(self) -> "Variable":
        return Variable(self.shape[::-1], lambda: _transpose(self.load()))


@dataclass(frozen=True)
class _TransposedOnDisk:
    T: h5py.Dataset

    @property
    def shape(self) -> tuple[int, ...]:
        return self.T.shape[::-1]

    @property
    def dtype(self) -> np.dtype:
        return self.T.dtype

    def __getitem__(self, rows: slice) -> np.ndarray:
        return self.T[..., rows].T


def _transpose(matrix: Any) -> Any:
    return _TransposedOnDisk(matrix) if isinstance(matrix, h5py.Dataset) else matrix.T


@contextmanager
def open_variables(path: Path) -> Iterator[dict[str, Variable]]:
    """The file's variables by name, with MATLAB's axes as MATLAB shows them."""
    suffix = path.suffix.lower()
    if suffix == ".npz":
        with zipfile.ZipFile(path) as archive:
            members = [name for name in archive.namelist() if name.endswith(".npy")]
            yield {name[:-4]: _npy(partial(archive.open, name)) for name in members}
    elif suffix == ".npy":
        yield {path.stem: _npy(partial(path.open, "rb"))}
    elif suffix == ".mat" and not h5py.is_hdf5(path):
        yield _mat_v5(path)
    else:
        with h5py.File(path, "r") as file:
            yield _mat_v73(file) if suffix == ".mat" else _hdf5(file)


def _npy(opened: Callable[[], Any]) -> Variable:
    npy = np.lib.format
    with opened() as file:
        is_first_version = npy.read_magic(file) == (1, 0)
        read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
        shape, _, dtype = read_header(file)

    def load() -> np.ndarray:
        if dtype.hasobject:
            raise InputError(_NO_PICKLE)
        with opened() as file:
            return npy.read_array(file, allow_pickle=False)

    return Variable(shape, load)


def _mat_v5(path: Path) -> dict[str, Variable]:
    def read(name: str) -> Any:
        return scipy.io.loadmat(path, variable_names=[name])[name]

    def load(name: str) -> Any:
        return _matrix_v5(read(name))

    variables: dict[str, Variable] = {}
    for name, shape, kind in scipy.io.whosmat(path):
        if kind == "struct" and shape == (1, 1):
            variables |= _fields_v5(name, read(name))
        else:
            variables[name] = Variable(shape, partial(load, name))
    return variables


def _fields_v5(name: str, value: Any) -> dict[str, Variable]:
    if not (value.dtype.names and value.shape == (1, 1)):
        return {name: Variable(value.shape, partial(_matrix_v5, value))}
    variables: dict[str, Variable] = {}
    for field in value.dtype.names:
        variables |= _fields_v5(f"{name}.{field}", value[0, 0][field])
    return variables


def _matrix_v5(value: Any) -> Any:
    if sparse.issparse(value):
        return sparse.csr_array(value)
    if value.dtype == object:  # a cell array of names
        return np.array([cell.item() for cell in value.flat]).reshape(value.shape)
    return value


def _hdf5(file: h5py.File) -> dict[str, Variable]:
    variables: dict[str, Variable] = {}

    def add(name: str, item: Any) -> None:
        if isinstance(item, h5py.Dataset) and item.shape:
            is_text = h5py.check_string_dtype(item.dtype)
            variables[name] = Variable(
                item.shape, lambda: item.asstr("utf-8")[()] if is_text else item
            )

    file.visititems(add)
    return variables


def _mat_v73(group: h5py.Group, prefix: str = "") -> dict[str, Variable]:
    """A v7.3 file is HDF5 with the axes reversed."""
    variables: dict[str, Variable] = {}
    for field, item in group.items():
        name = prefix + field
        if isinstance(item, h5py.Group) and item.attrs.get("MATLAB_class") == b"struct":
            variables |= _mat_v73(item, f"{name}.")
        elif "MATLAB_sparse" in item.attrs:
            shape = (int(item.attrs["MATLAB_sparse"]), len(item["jc"]) - 1)
            variables[name] = Variable(shape, partial(_sparse_v73, item, shape))
        elif isinstance(item, h5py.Dataset) and item.attrs.get("MATLAB_class") == b"char":
            variables[name] = Variable(item.shape[-1:], partial(_text_v73, item))
        elif isinstance(item, h5py.Dataset):
            variables[name] = Variable(item.shape, partial(_dense_v73, item)).transposed()
    return variables


def _sparse_v73(group: h5py.Group, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csc_array(tuple(group[part][:] for part in ("data", "ir", "jc")), shape).tocsr()


def _text_v73(item: h5py.Dataset) -> np.ndarray:
    return np.array([row.astype("<u2").tobytes().decode("utf-16-le") for row in item[()].T])


def _dense_v73(item: h5py.Dataset) -> Any:
    if item.dtype != object:
        return item
    names = [_text_v73(item.file[reference]).item() for reference in item[()].flat]
    return np.array(names).reshape(item.shape)
