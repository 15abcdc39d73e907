"""Where records are stored.

records/DATASET/METHOD-32bit-seed0-KEY-TAG.json   one run; TAG stands for its split and scores
records/DATASET/METHOD.jsonl                      a pack: a header, then a record on each line
"""

import json
import logging
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock

from splh_bench.files import printable, safe_name, stamp, write_text
from splh_bench.fingerprint import digest
from splh_bench.records.record import Record
from splh_bench.records.record_format import NewerFormatError, from_line, to_line
from splh_bench.specs import RunSpec

PACK_VERSION = 1

log = logging.getLogger(__name__)


def results_lock(results_dir: Path) -> FileLock:
    return FileLock((results_dir / ".lock").absolute(), is_singleton=True)


def folder_of(results_dir: Path, dataset: str) -> Path:
    return results_dir / "records" / safe_name(dataset)


def _start_of_name(spec: RunSpec) -> str:
    return safe_name(f"{spec.method.name}-{spec.bits}bit-seed{spec.seed}")


def pack_of(results_dir: Path, spec: RunSpec) -> Path:
    return folder_of(results_dir, spec.dataset.name) / f"{safe_name(spec.method.name)}.jsonl"


def write_record(record: Record, results_dir: Path) -> None:
    """Store the record, unless another command has just stored more of the same run."""
    name = f"{_start_of_name(record.spec)}-{record.key}-{digest(record.code)[:6]}.json"
    path = folder_of(results_dir, record.spec.dataset.name) / name
    path.parent.mkdir(parents=True, exist_ok=True)
    with results_lock(results_dir):
        while path.is_file():
            try:
                if from_line(path.read_bytes()).curve and not record.curve:
                    return
            except NewerFormatError:
                path = path.with_stem(f"{path.stem}+")
                continue
            except ValueError:
                pass  # damaged, and so replaced
            break
        write_text(path, to_line(record))


def write_pack(path: Path, lines: Iterable[bytes]) -> None:
    header = json.dumps({"pack_version": PACK_VERSION})
    write_text(path, "\n".join([header, *map(bytes.decode, lines), ""]))


def lines_of(path: Path) -> list[bytes]:
    """Return the records in a run's file or in a pack, still as text."""
    if not path.is_file():
        raise ValueError("it is a broken link, or no file")
    if path.suffix != ".jsonl":
        return [path.read_bytes().strip()]
    header, *lines = path.read_bytes().splitlines() or [b""]
    match json.loads(header):
        case {"pack_version": int(version)} if version > PACK_VERSION:
            raise NewerFormatError
        case {"pack_version": _}:
            return lines
    raise ValueError("it lacks a pack's header")


def record_files(results_dir: Path) -> list[str]:
    """Return the paths from `records/` on, as strings because there may be very many."""
    root = results_dir / "records"
    return [f"{name}/{file}" for name in _listed(root) for file in _files_in(root / name)]


def _listed(folder: Path) -> list[str]:
    with suppress(OSError):
        return sorted(os.listdir(folder))  # noqa: PTH208
    return []


def _files_in(folder: Path) -> list[str]:
    return [
        name for name in _listed(folder) if name.endswith((".json", ".jsonl")) and name[0] != "."
    ]


@dataclass(frozen=True)
class StoredRecord:
    """A record, with its file and its text there."""

    record: Record
    path: Path
    line: bytes


class RecordStore:
    """The records in `results_dir`, and those in another results folder that is only read."""

    def __init__(self, results_dir: Path, reuse: Path | None = None) -> None:
        self.results_dir = results_dir
        self._reuse = reuse.resolve() if reuse else None
        self._roots = [results_dir]
        if reuse and self._reuse != results_dir.resolve():
            self._roots.insert(0, reuse)
        self._by_file: dict[tuple[Path, str], list[StoredRecord]] = {}
        self._by_identity: dict[Path, dict[str, list[Record]]] = {}
        self._last_timed: str | None = None

    def refresh(self) -> None:
        """Look at the folders anew, after runs have been done."""
        self._by_identity = {}

    def of_run(self, spec: RunSpec) -> list[Record]:
        """Return the run's records by any code, oldest first."""
        identity, found = spec.identity(), []
        for root in self._roots:
            found += self._indexed(folder_of(root, spec.dataset.name)).get(identity, [])
        return sorted(found, key=lambda record: record.created)

    def of_dataset(self, name: str) -> list[Record]:
        """Return the records under a dataset's name, newest first."""
        folders = [folder_of(root, name) for root in self._roots]
        found = [stored.record for folder in folders for stored in self._read_folder(folder)]
        return sorted(found, key=lambda record: record.created, reverse=True)

    def last_timed_machine(self) -> str:
        """Return the machine of the newest timed run."""
        if self._last_timed is None:
            records = [one.record for root in self._roots for one in self._read_all(root)]
            timed = [(r.created, r.provenance["machine"]) for r in records if r.spec.timed]
            self._last_timed = max(timed, default=("", ""))[1]
        return self._last_timed

    def stored(self) -> list[StoredRecord]:
        """Return all the records in `results_dir`."""
        return self._read_all(self.results_dir)

    def delete(self, unwanted: list[StoredRecord]) -> None:
        """Take these records out of their files. A pack keeps its other lines as they are."""
        by_path = defaultdict(set)
        for stored in unwanted:
            by_path[stored.path].add(stored.line)
        with results_lock(self.results_dir):
            for path, lines in by_path.items():
                if kept := [line for line in lines_of(path) if line not in lines]:
                    write_pack(path, kept)
                else:
                    path.unlink()
        self.refresh()

    def _read_all(self, results_dir: Path) -> list[StoredRecord]:
        root = results_dir / "records"
        return [stored for name in _listed(root) for stored in self._read_folder(root / name)]

    def _indexed(self, folder: Path) -> dict[str, list[Record]]:
        if folder not in self._by_identity:
            records = self._by_identity[folder] = defaultdict(list)
            for stored in self._read_folder(folder):
                records[stored.record.spec.identity()].append(stored.record)
        return self._by_identity[folder]

    def _read_folder(self, folder: Path) -> Iterator[StoredRecord]:
        for name in _files_in(folder):
            path = folder / name
            if (version := (path, stamp(path))) not in self._by_file:
                self._by_file[version] = list(
                    _read(path, folder.parents[1].resolve() == self._reuse)
                )
            yield from self._by_file[version]


def _read(path: Path, is_reused: bool) -> Iterator[StoredRecord]:
    """Yield a file's records. One that cannot be read gets a warning, and counts as missing."""
    try:
        lines = lines_of(path)
    except (OSError, ValueError) as error:
        _complain(str(path), error)
        return
    for number, line in enumerate(lines, start=2):
        try:
            yield StoredRecord(replace(from_line(line), is_reused=is_reused), path, line)
        except ValueError as error:
            _complain(f"{path}:{number}" if lines[1:] else str(path), error)


def _complain(place: str, error: Exception) -> None:
    if isinstance(error, NewerFormatError):
        log.warning(f"Leaving {printable(place)} alone: a newer release of splh-bench wrote it")
    else:
        log.warning(f"Ignoring the damaged record {printable(place)}: {error}")
