"""Calling a function in a new Python, which has imported none of the caller's modules."""

import io
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, TypeVar

from splh_bench import interrupts
from splh_bench.errors import InputError

Result = TypeVar("Result")

_SAFE_MODULES = "builtins", InputError.__module__


def call_in_new_python(function: Callable[..., Result], *arguments: Any) -> Result:
    """Return `function(*arguments)`, or raise what it raises. It prints where the caller would."""
    with tempfile.TemporaryDirectory() as folder:
        call, answer = Path(folder, "call"), Path(folder, "answer")
        call.write_bytes(pickle.dumps((function, arguments)))
        status = _run_python(f"import {__name__} as m; m._answer({str(call)!r}, {str(answer)!r})")
        if status == interrupts.STATUS:
            raise KeyboardInterrupt
        if not answer.exists():
            raise ChildProcessError(f"its process died with status {status}")
        result, error = pickle.loads(answer.read_bytes())
    if error:
        raise error
    return result


def _run_python(code: str) -> int:
    """A notebook replaces `sys.stdout` and `sys.stderr`, so the output is then copied to those."""
    path = os.pathsep.join(str(folder) or "." for folder in sys.path)
    process = subprocess.Popen(
        [sys.executable, "-c", code],
        env=os.environ | {"PYTHONPATH": path, "PYTHONIOENCODING": "utf-8", "PYTHONUNBUFFERED": "1"},
        stdout=None if sys.stdout is sys.__stdout__ else subprocess.PIPE,
        stderr=None if sys.stderr is sys.__stderr__ else subprocess.PIPE,
    )
    pipes = (process.stdout, sys.stdout), (process.stderr, sys.stderr)
    copiers = [threading.Thread(target=_copy, args=pair, daemon=True) for pair in pipes if pair[0]]
    for copier in copiers:
        copier.start()
    try:
        return process.wait()
    except KeyboardInterrupt:  # a notebook may have interrupted this process alone
        process.send_signal(signal.SIGINT if os.name == "posix" else signal.SIGTERM)
        process.wait()
        raise
    finally:
        for copier in copiers:
            copier.join(timeout=5)  # a process that it has left behind may keep the pipe open


def _copy(source: IO[bytes], target: IO[str]) -> None:
    with io.TextIOWrapper(source, "utf-8", "replace") as lines:
        for line in lines:
            target.write(line)


def _answer(call: str, answer: str) -> None:
    try:
        function, arguments = pickle.loads(Path(call).read_bytes())
        ended: tuple[Any, Exception | None] = function(*arguments), None
    except KeyboardInterrupt:
        sys.exit(interrupts.STATUS)
    except Exception as error:
        ended = None, _for_the_caller(error)
    Path(answer).write_bytes(pickle.dumps(ended))


def _for_the_caller(error: Exception) -> Exception:
    """Return the error as one of a class that the caller can import, with its traceback."""
    known = next(cls for cls in type(error).__mro__ if cls.__module__ in _SAFE_MODULES)
    try:
        copy = pickle.loads(pickle.dumps(error)) if type(error) is known else known(str(error))
    except Exception:  # it holds something that cannot be pickled
        copy = RuntimeError(str(error))
    if not isinstance(error, InputError):
        copy.add_note("".join(traceback.format_exception(error)))
    return copy
