"""Commands and their values as text that works when it is typed, for messages and records."""

import json
import re
import shlex
import shutil
import sys
from pathlib import Path
from typing import Any

from splh_bench.files import relative

CHECKOUT = Path(__file__).resolve().parents[2]
"""The folder of the clone, if the package runs from one."""


def words_of(choices: dict[str, Any], *, interpolate: bool = False) -> list[str]:
    """Return `KEY=VALUE` for each. A `${…}` in a value stays text, unless it is to interpolate."""
    return [f"{key}={_as_text(value, interpolate)}" for key, value in choices.items()]


def _as_text(value: Any, interpolate: bool) -> str:
    match value:
        case str():
            return quoted(value if interpolate else escaped(value))
        case list() | tuple():
            return f"[{','.join(_as_text(item, interpolate) for item in value)}]"
        case dict():
            pairs = (f"{key}:{_as_text(item, interpolate)}" for key, item in value.items())
            return f"{{{','.join(pairs)}}}"
    return json.dumps(value)


def escaped(text: str) -> str:
    """Return the text with each `${` escaped, so that none starts an interpolation."""
    return re.sub(r"(\\*)\$\{", r"\1\1\\${", text)


def quoted(text: str) -> str:
    """Return the text, in quotes if Hydra would read it as anything else."""
    is_plain = re.fullmatch(r"[A-Za-z_/][\w./-]*", text, re.ASCII)
    if is_plain and text.lower() not in ("null", "true", "false", "inf", "nan"):
        return text
    return "'" + re.sub(r"(\\*)('|\Z)", lambda m: m[1] * 2 + m[2].replace("'", r"\'"), text) + "'"


def install_command(*packages: str) -> str:
    """Return a command that installs the packages into the environment that is running."""
    return shlex.join([_python(), "-m", "pip", "install", *packages])


def data_command(dataset: str) -> str:
    """Return the command that obtains a dataset. In a checkout, make installs what that needs."""
    return _make("data", f"DATASET={dataset}") or shlex.join(
        [*_program(), "data", f"dataset={dataset}"]
    )


def redraw_command(experiment: str) -> str:
    """Return the command that draws an experiment from the published records."""
    return _make(f"reproduce-{experiment}", "REUSE=results", "train=false") or shlex.join(
        [*_program(), f"experiment={experiment}", "reuse=CLONE/results", "train=false"]
    )


def _make(*words: str) -> str:
    """Return the call of make, or "" outside a checkout."""
    if Path.cwd() != CHECKOUT or not (CHECKOUT / "Makefile").exists():
        return ""
    is_usual = relative(sys.prefix) == ".venv" or sys.prefix == sys.base_prefix
    return shlex.join(["make", *words, *([] if is_usual else [f"VENV={relative(sys.prefix)}"])])


def _program() -> list[str]:
    found = shutil.which("splh-bench")
    if found and Path(found).parent == Path(sys.executable).parent:
        return ["splh-bench"]
    return [_python(), "-m", "splh_bench"]


def _python() -> str:
    python = Path(sys.executable)
    return str(python.relative_to(Path.cwd()) if python.is_relative_to(Path.cwd()) else python)
