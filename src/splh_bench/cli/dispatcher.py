"""From the words of a command to its verb, and from the verb's reply to the terminal.

This module imports little, so that Ctrl-C is answered from the start.
"""

import atexit
import gc
import io
import logging
import os
import pkgutil
import re
import signal
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from splh_bench import interrupts
from splh_bench.cli.reply import Reply
from splh_bench.errors import InputError

VERBS = tuple(verb.name for verb in pkgutil.iter_modules([str(Path(__file__).with_name("verbs"))]))
"""Each is a module with a function that returns a `Reply`.

A verb that takes Hydra's overrides has `execute(command)`, and may have `prepare(arguments)`,
which changes what was typed. Any other verb has `main(arguments)`.
"""

_TAKE_A_FOLDER_OR_NAME = ("--config-dir", "-cd", "--config-path", "-cp", "--config-name", "-cn",
                          "--package", "-p", "--results-dir")  # fmt: skip
_NAMES_USERS_CODE = re.compile(r"--config-[dp]|-c[dp]|[^=]*(searchpath|_target_|generator|draw)=")
_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # Python's own is 700


def main(arguments: list[str] | None = None) -> int:
    """Return the exit status: 1 if a run failed, 2 for bad input, 130 if interrupted."""
    if arguments is None:
        arguments = sys.argv[1:]
        _set_up_the_process()
    try:
        status = _shown(_dispatch(arguments)).status
        sys.stdout.flush()
        return status
    except BrokenPipeError:  # its reader has had enough, as `head` does
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except InputError as error:
        from splh_bench.files import printable  # not above, where it would delay Ctrl-C

        print(printable(f"Error: {error}"), file=sys.stderr)
        return 2
    except OSError as error:
        print(f"Error: {error}. Finished runs are kept.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print(interrupts.MESSAGE, file=sys.stderr)
        return interrupts.STATUS


def _set_up_the_process() -> None:
    signal.signal(signal.SIGINT, interrupts.CtrlC())
    # Most objects belong to the libraries and live to the end, so searching them is wasted.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a pipe on Windows has no σ or −


def run(*words: str) -> dict[str, Any]:
    """Do what `splh-bench` does with these words, and return its tables and figures by name.

    A table is named `tables/STEM` and a figure `figures/STEM`. A single run's scores are
    `tables/run`. Bad input raises a ValueError.

    A command with plug-ins of your own runs in a new Python. It therefore runs the code that is on
    disk, whatever your script or notebook has imported.
    """
    if any(_NAMES_USERS_CODE.match(word) for word in words):
        from splh_bench.cli.new_python import call_in_new_python

        return _shown(call_in_new_python(_as_own_process, list(words))).outputs
    with _callers_script_hidden():
        return _shown(_dispatch(list(words))).outputs


def _as_own_process(arguments: list[str]) -> Reply:
    _set_up_the_process()
    return _dispatch(arguments)


def _shown(reply: Reply) -> Reply:
    if reply.text:
        print(*reply.text, sep="\n\n")
    return reply


@contextmanager
def _callers_script_hidden() -> Iterator[None]:
    """Keep each new worker process from running the caller's script again as it starts."""
    script, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = script


def _dispatch(arguments: list[str]) -> Reply:
    name, rest = _find_verb(arguments or ["--help"])
    with _messages_on_stderr():
        try:
            verb = _load(name) if name else None
            return verb.main(rest) if verb and hasattr(verb, "main") else _with_hydra(verb, rest)
        except SystemExit as error:
            return _after_exit(error)


def _with_hydra(verb: ModuleType | None, arguments: list[str]) -> Reply:
    """Do what `@hydra.main` does. Without a verb, the command's keys say which it is."""
    from splh_bench.cli import hydra_options  # these are slow to import
    from splh_bench.cli.command import check_options, config_files, read_command
    from splh_bench.config import hydra_internals

    arguments = getattr(verb, "prepare", list)(arguments)
    options = hydra_internals.argument_parser().parse_intermixed_args(arguments)
    check_options(options)
    if options.help and verb:
        return Reply([str(verb.__doc__).strip()])
    with hydra_internals.own_hydra_state():
        if options.shell_completion:
            return hydra_options.complete(config_files(options), options)
        command = read_command(options, arguments)
        if options.help or options.hydra_help or options.cfg or options.info:
            return hydra_options.show(command, options)
        return (verb or _load(command.implied_verb())).execute(command)


def _find_verb(arguments: list[str]) -> tuple[str | None, list[str]]:
    """Return the verb, if there is one, and the other words. Options may stand before it."""
    for i, word in enumerate(arguments):
        if word in VERBS and not (i and arguments[i - 1] in _TAKE_A_FOLDER_OR_NAME):
            return word, [*arguments[:i], *arguments[i + 1 :]]
    return None, arguments


def _after_exit(error: SystemExit) -> Reply:
    """argparse exits after a help text or a complaint. Any other exit is a plug-in's fault."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    if Path(frame.filename).name != "argparse.py":
        place = f"{Path(frame.filename).name}, line {frame.lineno}"
        raise InputError(f"A plug-in called sys.exit({error.code!r}) in {place}") from error
    if error.code:
        raise InputError("The command was not understood; --help lists what it takes") from None
    return Reply()


@contextmanager
def _messages_on_stderr() -> Iterator[None]:
    logger, handler = logging.getLogger("splh_bench"), logging.StreamHandler(sys.stderr)
    level, propagates = logger.level, logger.propagate
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    logger.propagate = False
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
        logger.propagate = propagates


def _load(verb: str) -> ModuleType:
    return import_module(f"splh_bench.cli.verbs.{verb}")
