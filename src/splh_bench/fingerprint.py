"""Digests of settings and of source code, equal on every machine and Python version."""

import ast
import importlib
import importlib.util
import io
import json
import sys
import tokenize
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import xxhash


def digest(value: Any) -> str:
    """A short digest of anything that JSON can hold."""
    return xxhash.xxh3_64_hexdigest(json.dumps(value, sort_keys=True).encode())


@cache
def code_digest(*modules: str) -> str:
    """A digest of these modules and of all that they import from their own packages or folders.

    Comments, docstrings and blank lines do not count.
    """
    sources: dict[str, str] = {}
    waiting = list(modules)
    while waiting:
        name = waiting.pop()
        if name not in sources:
            sources[name], imported = _read(name)
            waiting += [other for other in imported if _is_own(other, name)]
    return digest(sources)


@cache
def _read(name: str) -> tuple[str, list[str]]:
    module = importlib.import_module(name)
    text = importlib.util.decode_source(Path(str(module.__file__)).read_bytes())
    tree = ast.parse(text)
    return _without_prose(text, tree), list(_imports(tree, module.__package__))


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


def _imports(tree: ast.Module, package: str | None) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (_home_of(source, alias.name) for alias in node.names)


def _home_of(source: str, name: str) -> str:
    """The module that defines `name`, so that using a package does not depend on all of it."""
    module = sys.modules.get(source)
    if f"{source}.{name}" in sys.modules:
        return f"{source}.{name}"
    if hasattr(module, "__path__"):
        return getattr(getattr(module, name, None), "__module__", source)
    return source


def _is_own(name: str, importer: str) -> bool:
    """Whether a module is ours, in the importer's package, or loose in the importer's folder."""
    file = str(getattr(sys.modules.get(name), "__file__", ""))
    if not file.endswith(".py"):
        return False
    folder = Path(str(sys.modules[importer].__file__)).parent
    same_package = name.partition(".")[0] in ("splh_bench", importer.partition(".")[0])
    return same_package or (Path(file).is_relative_to(folder) and "site-packages" not in file)
