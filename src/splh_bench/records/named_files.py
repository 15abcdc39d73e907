"""The files that a plug-in's parameters name. One that the run does not write is an input."""

import os
import sys
from collections.abc import Container, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import psutil

from splh_bench import plugins
from splh_bench.fingerprint import digest, file_digest, is_ours, source_file
from splh_bench.records.record import Request


class NamedFiles:
    """Takes their digests. A file is read again only once it has changed."""

    def __init__(self) -> None:
        self._digests: dict[tuple[Path, int, int], str] = {}
        self._opened: set[tuple[Path, bool]] = set()
        """Each file that a run has opened, and whether it was for writing."""

    def digests(self, request: Request, folders: Container[str] = ()) -> dict[str, str]:
        """Return a digest for each text among the parameters that names a file or a folder.

        A plain word names a folder only if it is among `folders`, the ones that the run read from.
        So `init: data` does not depend on the folder `data/`.
        """
        found = {}
        for text, paths in _named_paths(request).items():
            if "/" not in text and text not in folders:
                paths = [path for path in paths if not os.path.isdir(path)]  # noqa: PTH112
            if any(map(os.path.exists, paths)):
                found[text] = digest([self._digest(file) for file in _files_at(paths)])
        return found

    @contextmanager
    def watching(self, request: Request) -> Iterator[None]:
        """Note which files this process opens during the block."""
        if not _named_paths(request):
            yield
            return
        _listeners().append(self._opened)
        try:
            yield
        finally:
            _listeners().pop()
            still_open = psutil.Process().open_files()  # as a log may be, since an earlier run
            self._opened |= {(Path(f.path), getattr(f, "mode", "r") != "r") for f in still_open}

    def opened(self, request: Request, for_writing: bool) -> list[str]:
        """Return the texts that name a file which was opened so, or a folder that holds one."""
        files = [file for file, was_written in self._opened if was_written == for_writing]
        return [
            text
            for text, paths in _named_paths(request).items()
            if any(file.is_relative_to(path) for path in paths for file in files)
        ]

    def _digest(self, file: Path) -> str:
        stat = file.stat()
        if (version := (file, stat.st_size, stat.st_ctime_ns)) not in self._digests:
            self._digests[version] = file_digest(file)
        return self._digests[version]


def _named_paths(request: Request) -> dict[str, list[Path]]:
    """Return where each text may lie: from here, or beside the module of its plug-in."""
    named = {}
    for plugin in request.parts.values():
        values = plugin.parameters.get("path") if is_ours(plugin.target) else plugin.parameters
        for text in map(request.spec.filled_in, filter(None, _texts(values))):
            module = source_file(plugins.module_in(plugin.target)) or Path()
            expanded = os.path.expanduser(text.replace("\0", ""))  # noqa: PTH111 - it never raises
            paths = [Path(os.path.realpath(start / expanded)) for start in (Path(), module.parent)]
            if not Path.cwd().is_relative_to(paths[0]):  # which holds the results, too
                named[text] = paths
    return named


def _texts(value: Any) -> Iterator[str]:
    """Yield every string in a parameter's value, however deeply it is nested."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def _files_at(paths: list[Path]) -> list[Path]:
    existing = dict.fromkeys(filter(os.path.exists, paths))
    found = (file for path in existing for file in (path, *sorted(path.glob("**/*"))))
    return [file for file in found if file.is_file() and file.parent.name != "__pycache__"]


@cache
def _listeners() -> list[set[tuple[Path, bool]]]:
    """Return the sets that get each file which Python opens. Its hook cannot be removed."""
    listeners: list[set[tuple[Path, bool]]] = []

    def hear(event: str, arguments: tuple[Any, ...]) -> None:
        if listeners and event == "open":
            path, is_written = arguments[0], bool(arguments[2] & (os.O_WRONLY | os.O_RDWR))
        elif listeners and event == "os.rename":
            path, is_written = arguments[1], True
        else:
            return
        if not isinstance(path, int):
            listeners[-1].add((Path(os.path.realpath(os.fsdecode(path))), is_written))

    sys.addaudithook(hear)
    return listeners
