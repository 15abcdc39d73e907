"""The files and folders that a plug-in's parameters name.

Each counts by its content, or by its absence, as the command plans its runs. A method declares the
parameters that name its outputs, which do not count.
"""

import os
import uuid
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from splh_bench import plugins
from splh_bench.fingerprint import digest, file_digest, is_ours, source_file
from splh_bench.records.record import Request

Digests = dict[str, str | None]
"""By a parameter's text: the digest of what it names, or None for an output.

A text that names nothing is left out.
"""


@dataclass(frozen=True)
class NamedPath:
    """The places that a text may mean, and the outputs inside them, which are passed over."""

    places: tuple[Path, ...]
    outputs: tuple[Path, ...]

    def files(self) -> dict[str, Path]:
        """Return the files there, by their paths from the place on."""
        found = {}
        for number, place in enumerate(filter(os.path.exists, self.places)):
            for file in sorted(_files_at(place)):
                if not any(map(file.is_relative_to, self.outputs)):
                    found[f"{number}/{file.relative_to(place).as_posix()}"] = file
        return found

    def stamp(self) -> str:
        """Return a value that changes whenever a file there is written, added or deleted."""
        if self.holds_the_results:
            return ""
        try:
            stats = {name: file.stat() for name, file in self.files().items()}
        except OSError:
            return uuid.uuid4().hex
        return digest(
            {name: [s.st_size, s.st_mtime_ns, s.st_ctime_ns] for name, s in stats.items()}
        )

    def content(self) -> str | None:
        """Return a digest of the files, "" if nothing is there, and None if that is in doubt."""
        if not any(map(os.path.exists, self.places)):
            return ""
        if self.holds_the_results:
            return None
        try:
            digests = {name: file_digest(file) for name, file in self.files().items()}
        except OSError:
            return None
        is_a_folder = any(map(os.path.isdir, self.places))
        return digest(digests if is_a_folder else list(digests.values()))

    @property
    def holds_the_results(self) -> bool:
        """Whether it is the working folder or one above it, which every command changes."""
        return Path.cwd().is_relative_to(self.places[0])


@dataclass(frozen=True)
class Snapshot:
    """A run's named files as the command found them."""

    digests: Digests
    stamps: dict[str, tuple[NamedPath, str]]
    in_doubt: str

    def after_the_run(self) -> Digests:
        """Return what the record keeps. After a change, it counts for this command alone."""
        changed = [text for text, (path, stamp) in self.stamps.items() if path.stamp() != stamp]
        return self.digests | dict.fromkeys(changed, self.in_doubt)


class NamedFiles:
    """Takes the digests for one command. Each file is read when it is first asked for."""

    def __init__(self) -> None:
        self.in_doubt = f"in doubt {uuid.uuid4().hex}"
        """It stands for a digest that is not known, and equals none of another command."""
        self._found: dict[NamedPath, tuple[str, str]] = {}

    def snapshot(self, request: Request) -> Snapshot:
        outputs = _declared_outputs(request)
        digests = self.digests(request, outputs)
        stamps = {
            text: (path, self._look_at(path)[0])
            for text, path in _named_paths(request, outputs).items()
        }
        return Snapshot(digests, stamps, self.in_doubt)

    def digests(self, request: Request, outputs: Collection[str]) -> Digests:
        named = _named_paths(request, outputs)
        found = {text: self._look_at(path)[1] for text, path in named.items()}
        return {text: found[text] for text in found if found[text]} | dict.fromkeys(outputs)

    def are_as(self, stored: Digests, request: Request) -> bool:
        """Return whether the files are as a record has them."""
        todays = self.digests(request, [text for text in stored if stored[text] is None])
        return all(
            stored.get(text) in (todays.get(text), self.in_doubt) for text in {*stored, *todays}
        )

    def _look_at(self, path: NamedPath) -> tuple[str, str]:
        """Return the stamp and the digest."""
        if path not in self._found:
            stamp, content = path.stamp(), path.content()
            self._found[path] = stamp, self.in_doubt if content is None else content
        return self._found[path]


def _declared_outputs(request: Request) -> list[str]:
    """Return the texts of the parameters that each plug-in lists in `output_parameters`."""
    return [
        request.spec.filled_in(text)
        for plugin in request.parts.values()
        for name in getattr(plugins.load(plugin.target), "output_parameters", ())
        for text in _texts(plugin.parameters.get(name))
    ]


def _named_paths(request: Request, outputs: Collection[str]) -> dict[str, NamedPath]:
    """Return where each input may lie: from here, or beside the module of its plug-in."""
    places = {}
    for plugin in request.parts.values():
        values = plugin.parameters.get("path") if is_ours(plugin.target) else plugin.parameters
        for text in map(request.spec.filled_in, _texts(values)):
            module = source_file(plugins.module_in(plugin.target)) or Path()
            expanded = os.path.expanduser(text.replace("\0", ""))  # noqa: PTH111 - it never raises
            paths = (Path(os.path.realpath(start / expanded)) for start in (Path(), module.parent))
            places[text] = tuple(dict.fromkeys(paths))
    written = [path for text in outputs for path in places.pop(text, ())]
    return {text: NamedPath(paths, _inside(paths, written)) for text, paths in places.items()}


def _inside(folders: tuple[Path, ...], paths: list[Path]) -> tuple[Path, ...]:
    return tuple(path for path in paths if {*folders} & {*path.parents})


def _texts(value: Any) -> Iterator[str]:
    """Yield every string in a parameter's value that is not empty, however deeply it is nested."""
    if isinstance(value, str) and value:
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def _files_at(place: Path) -> Iterator[Path]:
    if place.is_file():
        yield place
    for folder, _, names in os.walk(place, followlinks=True):
        if Path(folder).name != "__pycache__":
            yield from filter(Path.is_file, (Path(folder, name) for name in names))
