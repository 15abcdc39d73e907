"""Loading what a config names by its dotted path, and finding a user's own line in an error."""

import pkgutil
import sys
import traceback
from functools import cache
from pathlib import Path
from typing import Any

from splh_bench.compiled import kernel_cache_of
from splh_bench.fingerprint import is_in_a_library


def load(target: str) -> Any:
    if (module := _module_in(target)) in sys.modules:
        return pkgutil.resolve_name(target)
    with kernel_cache_of(module):
        return pkgutil.resolve_name(target)


@cache
def modules_of(target: str) -> tuple[str, ...]:
    """The module that defines the target, and a user's module that only passes it on."""
    named = _module_in(target)
    return load(target).__module__, *[named] * (named != "splh_bench")


def _module_in(target: str) -> str:
    return target.replace(":", ".").rpartition(".")[0]


def place_of(error: BaseException) -> str:
    """The last line of a user's own code on the way to the error; failing that, the last of all."""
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
