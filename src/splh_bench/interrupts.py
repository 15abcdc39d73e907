"""Ctrl-C on the command line: one handler, which ends the process at once.

Records and outputs are written whole or not at all, and workers end with their parent, so next to
nothing has to be cleaned up. An exception would have to pass through libraries, which may drop it,
or fail in their own clean-up. A program that calls `splh_bench.run` gets the usual exception.
"""

import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

MESSAGE, STATUS = "\nInterrupted. Finished work is kept; the same command resumes.", 130


class CtrlC:
    """The handler of SIGINT."""

    def __init__(self) -> None:
        self.last_steps: list[Callable[[], None]] = []
        self.is_held = self.has_come = False

    def __call__(self, *_: object) -> None:
        self.has_come = True
        if self.is_held:
            return
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a second Ctrl-C cuts these steps short
        for step in reversed(self.last_steps):
            with suppress(Exception):
                step()
        os.write(2, f"{MESSAGE}\n".encode())
        os._exit(STATUS)


@contextmanager
def ending_with(step: Callable[[], None]) -> Iterator[None]:
    """Take the step when the block ends, in whatever way: also if Ctrl-C ends the process."""
    steps = _handler().last_steps
    steps.append(step)
    try:
        yield
    finally:
        step()
        steps.remove(step)


@contextmanager
def ctrl_c_held() -> Iterator[None]:
    """Answer a Ctrl-C that comes during the block only at its end."""
    handler = _handler()
    handler.is_held = True
    try:
        yield
    finally:
        handler.is_held = False
        if handler.has_come:
            handler()


def _handler() -> CtrlC:
    """Return the handler in use, or else one that no signal reaches."""
    handler = signal.getsignal(signal.SIGINT)
    return handler if isinstance(handler, CtrlC) else CtrlC()
