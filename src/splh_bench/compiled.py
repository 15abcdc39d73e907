"""The one way in which this package compiles a kernel.

Numba's cache does not notice edits to another file, so a kernel calls only kernels beside it.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered, so that they vectorise; NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract"},
}


def kernel(function: Function) -> Function:
    """Compile `function` on its first call, for this CPU, and keep the result on disk."""
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # neither the installation nor the home folder is writable
        return cast(Function, numba.njit(**_OPTIONS)(function))
