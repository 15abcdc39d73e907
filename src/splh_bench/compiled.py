"""The one way in which this package compiles a kernel, and where compiled code is kept."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

from splh_bench.fingerprint import code_digest, source_file

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered, so that they vectorise; NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract"},
}
_USERS_CACHE = numba.config.CACHE_DIR


def kernel(function: Function, **options: Any) -> Function:
    """Compile `function` on its first call, for this CPU, and keep the result on disk."""
    try:
        with kernel_cache_of(function.__module__):
            return cast(Function, numba.njit(cache=True, **_OPTIONS, **options)(function))
    except RuntimeError:  # neither the installation nor the home folder is writable
        return cast(Function, numba.njit(**_OPTIONS, **options)(function))


def inlined(function: Function) -> Function:
    """A kernel that creates no array. It is compiled into its callers, and counts no references."""
    return kernel(function, _nrt=False, forceinline=True)


@contextmanager
def kernel_cache_of(module: str) -> Iterator[None]:
    """Kernels that are defined in this block are cached under a digest of the module's code.

    Numba itself watches a kernel's own file only, and would go on running the old form of a
    function or constant from another.
    """
    before = numba.config.CACHE_DIR
    if file := source_file(module):
        home = Path(_USERS_CACHE or file.parent / "__pycache__")
        numba.config.CACHE_DIR = str(home / f"kernels-{code_digest(module)}")
    try:
        yield
    finally:
        numba.config.CACHE_DIR = before
