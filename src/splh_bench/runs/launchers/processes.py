"""Starting this machine's processes, so that they are quiet at Ctrl-C and end with the command."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker
from typing import Any

import pebble

from splh_bench.interrupts import ctrl_c_held


def start_pool(size: int) -> Any:
    """Return a pebble pool, which replaces a worker that dies."""
    context: Any = multiprocessing.get_context("spawn")
    with _starting_processes():
        pool = pebble.ProcessPool(size, initializer=_end_with_parent, context=context)
        _ = pool.active  # asking starts the workers
    return pool


def in_a_new_process(function: Callable[..., Any], *arguments: Any) -> Future[Any]:
    """Call the function in a process of its own, which may start others as a script can.

    On Linux that is a fork of a server which has imported splh-bench. Elsewhere a fork is unsafe
    or impossible, and Python starts anew.
    """
    context: Any = multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")
    if sys.platform == "linux":
        context.set_forkserver_preload([f"{__package__}.fork_server"])
    options = {"daemon": False, "context": context}
    start = pebble.concurrent.process(**options)(_as_in_a_script)
    with _starting_processes():
        return start(function, *arguments)


def _as_in_a_script(function: Callable[..., Any], *arguments: Any) -> Any:
    _end_with_parent()
    multiprocessing.set_start_method(None, force=True)  # the system's usual one
    with suppress(OSError):  # multiprocessing has replaced it, and breakpoint() needs it
        sys.stdin = open(0, closefd=False)  # noqa: SIM115
    try:
        return function(*arguments)
    finally:
        sys.stdout.flush()  # the process is stopped as soon as it has answered


@contextmanager
def _starting_processes() -> Iterator[None]:
    """Have the processes that start in the block say nothing when Ctrl-C ends their parent."""
    with ctrl_c_held():  # a process that is half started would complain
        if os.name != "posix":
            yield
            return
        sys.warnoptions.append("ignore")  # the tracker would report the locks that it removes
        resource_tracker.ensure_running()  # first, since its start would lift the mask
        sys.warnoptions.pop()
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            yield
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _end_with_parent() -> None:
    """End this process when the command does, even if the command is killed outright."""

    def watch(parent: Any) -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=watch, args=[multiprocessing.parent_process()], daemon=True).start()
