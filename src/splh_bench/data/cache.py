"""A source, converted once into arrays that every worker maps and shares."""

import hashlib
import json
import shutil
import uuid
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import xxhash
from filelock import FileLock, Timeout

from splh_bench.data import sources
from splh_bench.data.conversion import convert
from splh_bench.data.description import describe
from splh_bench.data.options import READING, DatasetConfig, Folders
from splh_bench.data.readers.open_any_format import files_in
from splh_bench.data.stored import ARRAYS, Dataset, stamps_of
from splh_bench.files import safe_name, write_text
from splh_bench.fingerprint import code_digest, digest, digest_of_files, imported_code


def load_dataset(config: DatasetConfig, folders: Folders, in_use: ExitStack) -> Dataset:
    """Fetch and convert the dataset, unless its files, our readers and the arrays are as they were.

    No other command removes the arrays until `in_use` is closed.
    """
    files = sources.fetch_files(config, folders)
    options = [getattr(config, key) for key in ("generator", "shape", "kind", *READING)]
    origin = digest([[str(path.resolve()) for path in files], options, config.n_classes])
    each = {file.name: file.stat() for path in files for file in files_in(path)}
    stats = [(name, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for name, s in each.items()]
    home = folders.cache / "datasets" / f"{safe_name(str(config.name))}-{origin}"
    version = digest([stats, _code_of_readers(config)])
    home.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{home}.lock"):
        for folder in home.glob(f"{version}-*"):
            if facts := _facts_if_whole(folder):
                break
        else:
            _remove_unused(home)
            folder = home / f"{version}-{uuid.uuid4().hex[:8]}"
            facts = _build(folder, config, files)
        mark = folder / f"{uuid.uuid4().hex}.in-use"
        in_use.callback(mark.unlink, missing_ok=True)
        in_use.enter_context(FileLock(mark))
    info = describe(config, facts)
    as_read = facts["notes"], facts["labels_from"], tuple(facts["item_shape"])
    return Dataset(info, folder, stamps_of(folder), *as_read, facts["class_names"])


def _code_of_readers(config: DatasetConfig) -> list[str]:
    ours = digest_of_files(sorted(Path(__file__).parent.rglob("*.py")))
    generator = imported_code(str(config.generator).rpartition(".")[0], with_core=False)
    return [ours, code_digest("splh_bench.labels"), generator.digest()]


def _checksum(folder: Path, facts: dict[str, Any]) -> str:
    digests = []
    for name in ARRAYS:
        with (folder / f"{name}.npy").open("rb") as file:
            digests.append(hashlib.file_digest(file, xxhash.xxh3_64).hexdigest())
    return digest([digests, facts])


def _facts_if_whole(folder: Path) -> dict[str, Any] | None:
    """A crash can zero a file without a trace in its size or time, so every byte is read."""
    try:
        checksum, facts = json.loads((folder / "facts.json").read_bytes())
        return facts if checksum == _checksum(folder, facts) else None
    except (OSError, ValueError, TypeError):
        return None


def _remove_unused(home: Path) -> None:
    for folder in home.iterdir():
        try:
            for mark in folder.glob("*.in-use"):
                with FileLock(mark, timeout=0):
                    pass  # its command has ended
        except Timeout:
            continue
        shutil.rmtree(folder, ignore_errors=True)


def _build(folder: Path, config: DatasetConfig, files: list[Path]) -> dict[str, Any]:
    folder.mkdir()
    try:
        with sources.open_source(config, files) as samples:
            facts = convert(samples, folder, config)
        write_text(folder / "facts.json", json.dumps([_checksum(folder, facts), facts]))
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    return facts
