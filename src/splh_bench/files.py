"""Naming files, and writing them so that nobody ever reads half of one."""

import os
import platform
import re
import tempfile
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from splh_bench.errors import InputError
from splh_bench.fingerprint import digest

_LONGEST_WRITE_SECONDS = 24 * 3600  # for files of other machines, whose processes cannot be seen
_LONGEST_STEM_BYTES = 200  # of the 255 that file systems allow


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path, which takes the place of `path` once the block has succeeded."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{_this_machine()}-{os.getpid()}-{uuid.uuid4().hex}.partial")
    try:
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def remove_abandoned_files(folder: Path, subfolders: Iterable[str]) -> None:
    """Delete what `replacing` had begun to write in these folders when its process was killed."""
    patterns = [".*.partial", *(f"{name}/**/.*.partial" for name in subfolders)]
    for path in (path for pattern in patterns for path in folder.glob(pattern)):
        writer = re.fullmatch(rf"\.{_this_machine()}-(\d+)-\w+\.partial", path.name)
        with suppress(OSError):  # its writer may finish at any moment
            has_ended = writer and not psutil.pid_exists(int(writer[1]))
            if has_ended or time.time() - path.stat().st_mtime > _LONGEST_WRITE_SECONDS:
                path.unlink()


def _this_machine() -> str:
    return digest(platform.node())[:8]


def write_text(path: Path, text: str) -> None:
    """Replace `path` with `text`, in UTF-8."""
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")


def check_writable(folder: Path) -> None:
    """Refuse a folder that cannot be written to, before any work is done."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"Cannot write to the folder {folder}: {error.strerror}") from error


def stamp(path: str | Path) -> str:
    """Return a value that changes whenever the file is written. It is empty for a missing file."""
    try:
        stat = os.stat(path)  # noqa: PTH116 - a Path for each of many records costs too much
    except OSError:
        return ""
    return f"{stat.st_size} {stat.st_mtime_ns}"


def relative(path: str | Path, start: str | Path = ".") -> str:
    """Return the path relative to `start`, or whole if Windows has the two on different drives."""
    try:
        return os.path.relpath(path, start)
    except ValueError:
        return str(Path(path).resolve())


def printable(name: str) -> str:
    """Return a file's name with any bytes that are not UTF-8 spelled out."""
    return name.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")


def safe_name(text: str) -> str:
    """Return `text` in a form that can name a file. Stored records are found by this form."""
    return file_stem(re.sub(r"[^\w-]+", "_", text)[:80])


def file_stem(*parts: str) -> str:
    """Join the parts into a file's name. One that would be too long ends in a digest."""
    stem = "_".join(re.sub(r"[^\w-]+", "_", part) for part in parts if part)
    if len(stem.encode()) <= _LONGEST_STEM_BYTES:
        return stem
    start = stem.encode()[: _LONGEST_STEM_BYTES - 17].decode(errors="ignore")
    return f"{start}_{digest(parts)}"
