"""Loading what a config names by its dotted path, and finding a user's own line in an error."""

import importlib
import importlib.util
import pkgutil
import sys
import time
import traceback
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any, Self

import splh_bench
from splh_bench.compiled import kernel_cache_of
from splh_bench.fingerprint import (
    ImportedCode,
    imported_code,
    is_in_a_library,
    is_ours,
    modules_behind,
    source_file,
)
from splh_bench.hashing.global_generators import seeded_generators


def load(target: str) -> Any:
    # Resolving the dotted path alone would hide a failed import inside a package's module.
    if (module := module_in(target)) not in sys.modules and source_file(module):
        with kernel_cache_of(module), seeded_generators():  # it may draw as it is imported
            importlib.import_module(module)
    return pkgutil.resolve_name(target)


def module_in(target: str) -> str:
    return target.replace(":", ".").rpartition(".")[0]


def code_behind(target: str) -> ImportedCode:
    """Return the files and libraries that define the target, apart from splh-bench's core."""
    module, _, member = target.replace(":", ".").rpartition(".")
    return imported_code(*modules_behind(module, member), with_core=False)


class FreshImports:
    """Makes the code that runs within a `with` block the code that is on disk.

    A notebook may hold a module that has been edited since it was imported. A result would then be
    stored under the digest of code that did not make it. So `renew` sets such modules aside, and
    leaving the block puts them back.
    """

    def __init__(self, folders: list[Path]) -> None:
        self._folders = [str(folder) for folder in folders]
        self._set_aside: dict[str, ModuleType | None] = {}
        self._renewed: set[str] = set()

    def __enter__(self) -> Self:
        self._added = [folder for folder in self._folders if folder not in sys.path]
        sys.path += self._added
        importlib.invalidate_caches()
        return self

    def __exit__(self, *_: object) -> None:
        sys.path[:] = [folder for folder in sys.path if folder not in self._added]
        for name, module in self._set_aside.items():
            sys.modules.pop(name, None)
            if module:
                sys.modules[name] = module

    def renew(self, target: str) -> None:
        """Have the next import of the target read its files. Call this before loading it."""
        if target in self._renewed:
            return
        loaded = set(sys.modules)
        files = code_behind(target).files
        has_edited_baseline = any(
            is_ours(name) and name in loaded and was_edited(file) for name, file in files.items()
        )
        for name, file in files.items():
            is_renewable = has_edited_baseline or not is_ours(name)
            if is_renewable and file.suffix == ".py" and name not in self._set_aside:
                module = sys.modules.pop(name, None)
                self._set_aside[name] = module if name in loaded else None
                # Python trusts its bytecode after an edit that keeps the size and the second.
                with suppress(OSError):
                    Path(importlib.util.cache_from_source(str(file))).unlink()
        self._renewed.add(target)


def was_edited(file: Path) -> bool:
    """Whether the file has been written since this process imported splh-bench."""
    return splh_bench._IMPORTED_AT < file.stat().st_mtime <= time.time()


def location_of(error: BaseException) -> str:
    """Return the last line of a user's code in the traceback, or else its last line of all."""
    frames = traceback.extract_tb(error.__traceback__)
    frame = next(filter(_is_users, reversed(frames)), frames[-1])
    return f"{Path(frame.filename).name}, line {frame.lineno}"


def is_in_users_code(error: BaseException) -> bool:
    return any(map(_is_users, traceback.extract_tb(error.__traceback__)))


def _is_users(frame: traceback.FrameSummary) -> bool:
    module = Path(frame.filename)
    ours = [
        Path(__file__).parent,
        *getattr(sys.modules.get("splh_bench.baselines"), "__path__", []),
    ]
    return (
        module.is_file()
        and not is_in_a_library(frame.filename)
        and not any(map(module.is_relative_to, ours))
    )
