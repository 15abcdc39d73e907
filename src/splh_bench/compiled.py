"""The one way in which this package compiles a kernel, and where compiled code is kept."""

import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.misc.appdirs import user_cache_dir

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
    """Compile a kernel into its callers, without reference counts. It must create no array."""
    return kernel(function, _nrt=False, forceinline=True)


@contextmanager
def kernel_cache_of(module: str) -> Iterator[None]:
    """Cache the kernels that are defined in this block under a digest of the module's code.

    Numba itself watches a kernel's own file only, and would go on running the old form of a
    function or constant from another.
    """
    before = numba.config.CACHE_DIR
    if file := source_file(module):
        numba.config.CACHE_DIR = str(_cache_folder(file, f"kernels-{code_digest(module)}"))
    try:
        yield
    finally:
        numba.config.CACHE_DIR = before


def _cache_folder(source: Path, name: str) -> Path:
    """Return the folder `name` in the first of numba's three places that can be written to.

    Given a folder that cannot, numba would go on to the next place itself, without `name`.
    """
    # Numba adds up to 150 characters, and Windows allows 260 in all: too few for site-packages.
    beside_the_source = None if sys.platform == "win32" else source.parent / "__pycache__"
    homes = _USERS_CACHE, beside_the_source, user_cache_dir("numba", appauthor=False)
    folders = [Path(home, name).absolute() for home in homes if home]
    return next(filter(_is_writable, folders), folders[-1])


def _is_writable(folder: Path) -> bool:
    """Whether files could be put in the folder, which need not exist and is not made."""
    try:
        nearest = next(path for path in (folder, *folder.parents) if path.exists())
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError:
        return False
    return True
