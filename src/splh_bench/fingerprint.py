"""Digests of settings and of source code, equal on every machine and Python version."""

import ast
import hashlib
import importlib
import importlib.util
import io
import json
import re
import site
import sys
import sysconfig
import tokenize
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

_OURS = "splh_bench"
_BASELINES = f"{_OURS}.baselines."


def digest(value: Any) -> str:
    """A short digest of anything that JSON can hold."""
    return xxhash.xxh3_64_hexdigest(json.dumps(value, sort_keys=True).encode())


def file_digest(path: Path) -> str:
    """A short digest of a file's bytes."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()


def content_of(value: Any) -> Any:
    """Return a key that is equal for equal arrays, numbers or functions."""
    if isinstance(value, np.ndarray):
        return value.shape, value.dtype, xxhash.xxh3_128_digest(np.ascontiguousarray(value).data)
    return value


def package_files(without: Container[str]) -> list[Path]:
    """Return the package's source files, but for those in some of its folders."""
    tops = [top for top in sorted(Path(__file__).parent.iterdir()) if top.name not in without]
    files = [file for top in tops for file in ([top] if top.is_file() else top.rglob("*"))]
    return sorted(file for file in files if file.suffix == ".py")


def digest_of_files(files: list[Path]) -> str:
    return digest([(file.name, file_digest(file)) for file in files])


@dataclass
class ImportedCode:
    """A module's code, and all the code that it imports."""

    files: dict[str, Path] = field(default_factory=dict)
    """By module, for ours and a user's."""
    libraries: set[str] = field(default_factory=set)
    """The installed packages that a user's modules import."""

    def digest(self) -> str:
        """A digest of the files. Comments, docstrings and blank lines do not count."""
        return digest(
            {
                name: _read(file, name)[0] if file.suffix == ".py" else file_digest(file)
                for name, file in self.files.items()
            }
        )


def code_digest(*modules: str) -> str:
    """A digest of these modules and of all that they import, but for installed libraries."""
    return imported_code(*modules).digest()


def imported_code(*modules: str, with_core: bool = True) -> ImportedCode:
    """Follow the imports in the modules' source, so that those inside functions count too.

    The core is all of splh-bench but its baselines.
    """
    packages = {_OURS, *(module.partition(".")[0] for module in modules)}
    found, waiting = ImportedCode(), list(modules)
    while waiting:
        name = waiting.pop()
        is_left_out = is_ours(name) and not (with_core or is_a_baseline(name))
        if is_left_out or name in found.files or not (file := _file_of(name)):
            continue
        found.files[name] = file
        for module, member in _read(file, name)[1] if file.suffix == ".py" else []:
            package = module.partition(".")[0]
            if package in packages:
                waiting += modules_behind(module, member)
            elif is_ours(name):
                continue  # whatever else our own modules import is a library
            elif not _is_library(package):
                waiting += modules_behind(module, member)
            elif package not in sys.stdlib_module_names:
                found.libraries.add(package)
    return found


def is_ours(module: str) -> bool:
    return module.partition(".")[0] == _OURS


def is_a_baseline(module: str) -> bool:
    return module.startswith(_BASELINES)


def _file_of(module: str) -> Path | None:
    spec = _find(module)
    return Path(spec.origin) if spec and spec.origin and spec.has_location else None


def source_file(module: str) -> Path | None:
    file = _file_of(module)
    return file if file and file.suffix == ".py" else None


def is_in_a_library(file: str) -> bool:
    folders = sysconfig.get_path("stdlib"), site.getusersitepackages()
    return file.startswith(folders) or bool(
        {"site-packages", "dist-packages"} & {*Path(file).parts}
    )


def _find(module: str) -> ModuleSpec | None:
    try:
        return importlib.util.find_spec(module)
    except (ImportError, ValueError):
        return None


def _is_library(package: str) -> bool:
    spec = _find(package)
    places = [spec.origin, *(spec.submodule_search_locations or [])] if spec else []
    return all(is_in_a_library(one) or _is_installed_at(one, package) for one in places if one)


def _is_installed_at(place: str, package: str) -> bool:
    """Whether pip has put the package there, as `pip install --target` does in any folder."""
    path = Path(place)
    folder = path.parents[1] if path.stem == "__init__" else path.parent
    return package in _installed_in(folder, folder.stat().st_mtime_ns if folder.exists() else 0)


@cache
def _installed_in(folder: Path, changed: int) -> set[str]:
    """Return the top-level names in pip's lists of files. `changed` renews the answer."""
    lists = (file.read_text("utf-8") for file in folder.glob("*.dist-info/RECORD"))
    return {re.split(r"[/.,]", line)[0] for text in lists for line in text.splitlines()}


def modules_behind(module: str, member: str) -> list[str]:
    """Return the modules that `from module import member` depends on.

    For one of our packages, that is only the member's own file.
    """
    parts = module.split(".")
    spec = _find(module)
    submodule = (
        [f"{module}.{member}"] if spec and spec.submodule_search_locations and member else []
    )
    if parts[0] != _OURS:
        return [".".join(parts[: n + 1]) for n in range(len(parts))] + submodule
    if submodule and not _find(submodule[0]):
        return [getattr(getattr(importlib.import_module(module), member), "__module__", module)]
    return submodule or [module]


def _read(file: Path, name: str) -> tuple[str, list[tuple[str, str]]]:
    """Return the module's text without its prose, and its imports."""
    return _parse(file.read_bytes(), file, name)


@cache
def _parse(content: bytes, file: Path, name: str) -> tuple[str, list[tuple[str, str]]]:
    text = importlib.util.decode_source(content)
    tree = ast.parse(text, file)
    package = name if file.stem == "__init__" else name.rpartition(".")[0]
    return _without_prose(text, tree), list(_imports(tree, package))


def _without_prose(text: str, tree: ast.Module) -> str:
    lines = text.split("\n")
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        if token.type == tokenize.COMMENT:
            row, column = token.start
            lines[row - 1] = lines[row - 1][:column]
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):  # a docstring
            first, last = node.lineno - 1, node.end_lineno or 0
            if not lines[first][: node.col_offset].strip():
                lines[first:last] = [""] * (last - first)
    return "\n".join(line.rstrip() for line in lines if line.strip())


def _imports(tree: ast.Module, package: str) -> Iterator[tuple[str, str]]:
    """Yield each imported module, with the member that is taken from it, if any."""
    for node in ast.walk(tree):
        match node:
            case ast.Import(names):
                yield from ((alias.name, "") for alias in names)
            case ast.ImportFrom(module, names, level) if package or not level:
                source = importlib.util.resolve_name("." * level + (module or ""), package)
                yield from ((source, alias.name.strip("*")) for alias in names)
            case ast.Call(function, [ast.Constant(str(module)), *_]):
                if ast.unparse(function).endswith(("import_module", "__import__")):
                    yield (package + module if module.startswith(".") else module), ""
