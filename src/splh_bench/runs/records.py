"""Run records: one JSON file a run, with a format version and a checksum."""

import json
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from splh_bench.files import safe_name, write_text
from splh_bench.fingerprint import digest
from splh_bench.runs.spec import RunSpec

FORMAT_VERSION = 1

PRECISION_KS = (1, 5, 10, 20, 30, 40, 50, 60, 70, 80, 90, 100)
"""What the places in a record's `precision_at_k` stand for. It is part of the format."""


@dataclass(frozen=True)
class Record:
    """A finished run."""

    spec: RunSpec
    code: str
    curve: bool
    """Whether it holds every checkpoint, or only the last."""
    checkpoints: list[dict[str, Any]]
    provenance: dict[str, Any]
    created: str

    @property
    def key(self) -> str:
        """Times are comparable on one machine only, so each keeps its own timed runs."""
        machine = self.provenance["machine"] if self.spec.timed else None
        return digest([self.spec.identity(), self.code, machine])


def read_record(path: Path) -> Record:
    """Raise a ValueError if the file is not a whole record that this release can read."""
    try:
        fields = json.loads(path.read_bytes())
        if fields["format_version"] > FORMAT_VERSION:
            raise ValueError("it was written by a newer release")
        if fields.pop("checksum") != digest(fields):
            raise ValueError("its checksum does not match")
        del fields["format_version"]
        return Record(**{**fields, "spec": RunSpec.from_json(fields["spec"])})
    except (KeyError, TypeError) as error:
        raise ValueError(f"it lacks a part: {error}") from error


def write_record(record: Record, results_dir: Path) -> None:
    """Store the record, unless another command has just stored more of the same run."""
    spec = record.spec
    name = safe_name(f"{spec.method.name}-{spec.bits}bit-seed{spec.seed}")
    path = results_dir / "records" / safe_name(spec.dataset.name) / f"{name}-{record.key}.json"
    fields = {"format_version": FORMAT_VERSION, **vars(record), "spec": spec.to_json()}
    text = json.dumps(
        {**fields, "checksum": digest(fields)}, separators=(",", ":"), allow_nan=False
    )
    with results_lock(results_dir):
        if record.curve or not _holds_a_curve(path):
            write_text(path, text + "\n")


def _holds_a_curve(path: Path) -> bool:
    try:
        return read_record(path).curve
    except (FileNotFoundError, ValueError):
        return False


def results_lock(results_dir: Path) -> FileLock:
    results_dir.mkdir(parents=True, exist_ok=True)
    return FileLock(results_dir / ".lock")


class RecordStore:
    """The records in `results_dir`, and those in another results folder that is only read."""

    def __init__(self, results_dir: Path, reuse: Path | None = None) -> None:
        self._folders = [folder for folder in (reuse, results_dir) if folder]
        self._named_as_damaged: set[Path] = set()
        self.refresh()

    def refresh(self) -> None:
        """Read the folders again. A damaged record is named, and counts as missing."""
        self.records: list[Record] = []
        for folder in self._folders:
            for path in sorted(folder.glob("records/*/*.json")):
                try:
                    self.records.append(read_record(path))
                except ValueError as error:
                    if path not in self._named_as_damaged:
                        self._named_as_damaged.add(path)
                        print(f"Ignoring the damaged record {path}: {error}", file=sys.stderr)
        self.records.sort(key=lambda record: record.created)
        self._by_identity = defaultdict(list)
        for record in self.records:
            self._by_identity[record.spec.identity()].append(record)

    def versions(self, spec: RunSpec, curve: bool) -> list[Record]:
        """The run's records that hold the wanted checkpoints, by any code, oldest first."""
        return [
            record for record in self._by_identity[spec.identity()] if record.curve or not curve
        ]
