"""Commands for messages to advise, spelled so that they work where the user is."""

import shlex
import shutil
import sys
from pathlib import Path

from splh_bench.files import relative

_CHECKOUT = Path(__file__).resolve().parents[2]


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
    if Path.cwd() != _CHECKOUT or not (_CHECKOUT / "Makefile").exists():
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
