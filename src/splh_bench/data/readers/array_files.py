"""The variables of a file of arrays, such as .npz, .npy, .h5, .mat or IDX."""

import gzip
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import scipy.io
from scipy import sparse

from splh_bench.data.options import VECS_SUFFIXES
from splh_bench.data.readers.variable import Variable, parsing
from splh_bench.data.readers.vector_files import for_distance, open_safetensors, vecs_variable
from splh_bench.errors import InputError

IDX_ENDING = re.compile(r"[-._]idx\d[-.]\w+(\.gz)?$")

_IDX_TYPES = {8: "u1", 9: "i1", 11: ">i2", 12: ">i4", 13: ">f4", 14: ">f8"}
_NO_PICKLE = (
    "'{name}' holds Python objects, which are never unpickled. Save numbers, or convert text"
    " first, as in np.asarray(values, dtype=str)"
)
_NO_OBJECTS = "MATLAB's objects cannot be read: convert it with cellstr or table2array"


@contextmanager
def open_variables(path: Path) -> Iterator[dict[str, Variable]]:
    """The file's variables by name, with MATLAB's axes as MATLAB shows them."""
    with ExitStack() as opened:
        with parsing():
            variables = opened.enter_context(_opened(path))
        yield {name: replace(one, load=parsing()(one.load)) for name, one in variables.items()}


@contextmanager
def _opened(path: Path) -> Iterator[dict[str, Variable]]:
    suffix = path.suffix.lower()
    if IDX_ENDING.search(path.name):
        yield {IDX_ENDING.sub("", path.name): _idx(path)}
    elif suffix == ".npz":
        with zipfile.ZipFile(path) as archive:
            members = [name for name in archive.namelist() if name.endswith(".npy")]
            yield {name[:-4]: _npy(name[:-4], partial(archive.open, name)) for name in members}
    elif suffix == ".npy":
        yield {path.stem: _npy(path.stem, partial(path.open, "rb"))}
    elif suffix in VECS_SUFFIXES:
        yield {path.stem: vecs_variable(path)}
    elif suffix == ".safetensors":
        with open_safetensors(path) as variables:
            yield variables
    elif suffix == ".mat" and not h5py.is_hdf5(path):
        yield _mat_v5(path)
    else:
        with h5py.File(path, "r") as file:
            yield _mat_v73(file) if suffix == ".mat" else _hdf5(file)


def _idx(path: Path) -> Variable:
    """MNIST's format: a type, the number of axes and their sizes, then big-endian values."""
    opened: Any = gzip.open if path.suffix == ".gz" else open
    with opened(path, "rb") as file:
        _, _, kind, n_axes = file.read(4)
        shape = tuple(np.frombuffer(file.read(4 * n_axes), ">u4").tolist())

    def load() -> np.ndarray:
        with opened(path, "rb") as file:
            return np.frombuffer(file.read(), _IDX_TYPES[kind], offset=4 + 4 * n_axes).reshape(
                shape
            )

    return Variable(shape, load)


def _npy(name: str, opened: Callable[[], Any]) -> Variable:
    npy = np.lib.format
    with opened() as file:
        is_first_version = npy.read_magic(file) == (1, 0)
        read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
        shape, _, dtype = read_header(file)

    def load() -> np.ndarray:
        if dtype.hasobject:
            raise InputError(_NO_PICKLE.format(name=name))
        with opened() as file:
            return npy.read_array(file, allow_pickle=False)

    return Variable(shape, load)


def _mat_v5(path: Path) -> dict[str, Variable]:
    """The copies by which variables are listed are not kept, or they would double the memory."""

    def read(name: str) -> Any:
        return scipy.io.loadmat(path, variable_names=[name])[name]

    def load(name: str) -> Any:
        return _matrix_v5(read(name))

    with path.open("rb") as file:
        is_version_4 = scipy.io.matlab.matfile_version(file)[0] == 0
        contents = [("all", path)] if is_version_4 else scipy.io.matlab.varmats_from_mat(file)
    variables: dict[str, Variable] = {}
    for number, (name, content) in enumerate(contents, start=1):
        if name == "None":  # SciPy's name for a string, table or other object, which it cannot list
            variables[f"MATLAB object {number}"] = Variable.unreadable(_NO_OBJECTS)
        elif name:
            for field, shape, kind in scipy.io.whosmat(content):
                if kind == "struct" and shape == (1, 1):
                    variables |= _fields_v5(field, read(field))
                else:
                    variables[field] = Variable(shape, partial(load, field))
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
    return _from_cells(list(value.flat), value.shape) if value.dtype == object else value


def _from_cells(cells: list[np.ndarray], shape: tuple[int, ...]) -> np.ndarray:
    """A cell array of numbers, of names, or of lists of either, which become tag lists."""
    if any(cell.ndim > 1 and min(cell.shape) > 1 for cell in cells):
        raise InputError(
            "a cell array holds several matrices. Save each as a variable of its own, and name two"
            " views with dataset.image_features and dataset.text_features"
        )
    if all(cell.size == 1 and cell.dtype.kind in "biuf" for cell in cells):
        return np.array([cell.item() for cell in cells]).reshape(shape)
    if all(cell.size == 0 or (cell.size == 1 and cell.dtype != object) for cell in cells):
        return np.array([_spelled(cell) for cell in cells]).reshape(shape)
    return np.array([f"[{_spelled(cell)}]" for cell in cells]).reshape(shape)


def _spelled(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return ",".join(map(_spelled, value.flat))
    return value if isinstance(value, str) else f"{value:.15g}"


def _hdf5(file: h5py.File) -> dict[str, Variable]:
    variables: dict[str, Variable] = {}

    def add(name: str, item: Any) -> None:
        if isinstance(item, h5py.Dataset) and item.shape:
            is_text = h5py.check_string_dtype(item.dtype)
            variables[name] = Variable(
                item.shape, lambda: item.asstr("utf-8")[()] if is_text else item
            )

    file.visititems(add)
    if isinstance(distance := file.attrs.get("distance"), str):  # as ann-benchmarks has it
        for name in variables.keys() & {"train", "test"}:
            variables[name] = for_distance(variables[name], distance)
    return variables


def _mat_v73(group: h5py.Group, prefix: str = "") -> dict[str, Variable]:
    """A v7.3 file is HDF5 with the axes reversed."""
    variables: dict[str, Variable] = {}
    for field, item in group.items():
        name = prefix + field
        if "MATLAB_object_decode" in item.attrs:
            variables[name] = Variable.unreadable(_NO_OBJECTS)
        elif isinstance(item, h5py.Group) and item.attrs.get("MATLAB_class") == b"struct":
            variables |= _mat_v73(item, f"{name}.")
        elif "MATLAB_sparse" in item.attrs:
            shape = (int(item.attrs["MATLAB_sparse"]), len(item["jc"]) - 1)
            variables[name] = Variable(shape, partial(_sparse_v73, item, shape))
        elif isinstance(item, h5py.Dataset) and item.attrs.get("MATLAB_class") == b"char":
            variables[name] = Variable(item.shape[-1:], partial(_text_v73, item))
        elif isinstance(item, h5py.Dataset):
            variables[name] = Variable(item.shape, partial(_dense_v73, item)).with_axes(
                tuple(range(item.ndim))[::-1]
            )
    return variables


def _sparse_v73(group: h5py.Group, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csc_array(tuple(group[part][:] for part in ("data", "ir", "jc")), shape).tocsr()


def _text_v73(item: h5py.Dataset) -> np.ndarray:
    return np.array([row.astype("<u2").tobytes().decode("utf-16-le") for row in item[()].T])


def _dense_v73(item: h5py.Dataset) -> Any:
    if item.dtype != object:
        return item
    return _from_cells([_cell_v73(item.file[place]) for place in item[()].flat], item.shape)


def _cell_v73(item: h5py.Dataset) -> np.ndarray:
    if item.attrs.get("MATLAB_empty"):
        return np.empty(0)
    if item.dtype == object:
        return np.array([_spelled(_cell_v73(item.file[place])) for place in item[()].flat], object)
    return _text_v73(item) if item.attrs.get("MATLAB_class") == b"char" else item[()]
