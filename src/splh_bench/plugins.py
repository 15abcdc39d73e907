"""Loading what a config names by its dotted path, and finding a user's own line in an error."""

import importlib
import importlib.util
import pkgutil
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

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
    """Return the class or function that a dotted path names."""
    module, _, member = target.replace(":", ".").rpartition(".")
    if found := getattr(sys.modules.get(module), member, None):
        return found
    # Resolving the dotted path alone would hide a failed import inside a package's module.
    if module not in sys.modules and source_file(module):
        if not is_ours(module):
            _delete_stale_bytecode(target)
        with kernel_cache_of(module), seeded_generators():  # it may draw as it is imported
            importlib.import_module(module)
    return pkgutil.resolve_name(target)


def module_in(target: str) -> str:
    return target.replace(":", ".").rpartition(".")[0]


def code_behind(target: str) -> ImportedCode:
    """Return the files and libraries that define the target, apart from splh-bench's core."""
    module, _, member = target.replace(":", ".").rpartition(".")
    return imported_code(*modules_behind(module, member), with_core=False)


def _delete_stale_bytecode(target: str) -> None:
    """Python would trust its bytecode after an edit that keeps the file's size and second."""
    for file in code_behind(target).files.values():
        with suppress(OSError):
            bytecode = Path(importlib.util.cache_from_source(str(file)))
            if bytecode.stat().st_mtime_ns <= file.stat().st_ctime_ns:
                bytecode.unlink()


@contextmanager
def importing_from(folders: list[Path]) -> Iterator[None]:
    """Put the user's folders on Python's path for the block."""
    added = [str(folder) for folder in folders if str(folder) not in sys.path]
    sys.path += added
    importlib.invalidate_caches()
    try:
        yield
    finally:
        sys.path[:] = [folder for folder in sys.path if folder not in added]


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
