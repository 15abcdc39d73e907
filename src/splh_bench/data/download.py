"""Fetching a file into the cache. Only a whole, checked file ever gets its name there.

A file arrives in `partial/`, waits in `unchecked/` until it passes its check, and is then moved to
`downloads/`. It is kept under its checksum or its address, as two files may have one name.
"""

import gzip
import hashlib
import logging
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from filelock import FileLock

from splh_bench.data.options import Folders
from splh_bench.data.readers.open_any_format import naming
from splh_bench.errors import InputError, MissingDataError
from splh_bench.fingerprint import digest

logger = logging.getLogger(__name__)


def is_offline() -> bool:
    return os.environ.get("SPLH_OFFLINE", "") not in ("", "0")


def checksum_of(path: Path, algorithm: str) -> str:
    """Return ALGORITHM:DIGEST. An algorithm such as md5-unpacked takes off gzip first."""
    name = algorithm.removesuffix("-unpacked")
    opened: Any = gzip.open if name != algorithm and path.suffix == ".gz" else open
    with naming(path), opened(path, "rb") as file:
        return f"{algorithm}:{hashlib.file_digest(file, name).hexdigest()}"


def check_checksum(checksum: str, path: Path) -> None:
    if checksum_of(path, checksum.partition(":")[0]) != checksum:
        raise InputError(
            f"{path}: its checksum is not that of the published file. Delete it and fetch it again"
        )


def address_of(name: str, url: str) -> str:
    """Return the file's address. `url` is that address, or its folder's if it ends in /."""
    return url + Path(name).name if url.endswith("/") else url


def fetch(
    name: str,
    url: str,
    checksum: str | None,
    folders: Folders,
    check: Callable[[Path], object] | None = None,
    cost: str = "",
) -> Path:
    """Download the file `name`, and return its place in the cache.

    A download that fails its `checksum`, or for which `check` raises, is kept apart. The next call
    checks it again instead of downloading it.
    """
    url = address_of(name, url)

    def missing(cause: str, *remedies: str) -> MissingDataError:
        size = f" ({cost})" if cost else ""
        by_hand = f"Supply the file{size}: download {url} and save it as {folders.data / name}"
        return MissingDataError(f"{name} is missing{cause}.", *filter(None, remedies), by_hand)

    target = folders.obtained_from(checksum or url) / name
    partial = folders.cache / "partial" / digest(url)
    unchecked = folders.cache / "unchecked" / digest(url) / target.name
    if is_offline() and not unchecked.is_file():
        raise missing(", and SPLH_OFFLINE forbids downloads")
    partial.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{partial}.lock"):
        if target.is_file():  # another command was fetching it
            return target
        if not unchecked.is_file():
            from splh_bench.data import transfer  # slow to import, and rarely needed

            logger.info("Downloading %s from %s", name, url)
            arriving = partial / "arriving"
            try:
                transfer.download(url, arriving, has_checksum=bool(checksum))
            except transfer.TransferError as error:
                kept = ""
                if n_bytes := transfer.bytes_received(arriving):
                    kept = (
                        f"Repeat the command, which resumes from the {n_bytes:,} bytes in {partial}"
                    )
                raise missing(f", and its download failed: {_sentence(error)}", kept) from error
            _move(arriving, unchecked)
            shutil.rmtree(partial)
        try:
            if checksum:
                check_checksum(checksum, unchecked)
            if check:
                check(unchecked)
        except Exception as error:  # the file is worth keeping whatever went wrong, memory too
            reason = _sentence(error).replace(f"{unchecked}: ", "")
            kept = f"Download it again, after deleting the copy that is kept at {unchecked}"
            raise missing(f", and its download failed its check: {reason}", kept) from error
        _move(unchecked, target)
        shutil.rmtree(unchecked.parent)
    return target


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)


def _sentence(error: Exception) -> str:
    """The error's message on one line, without its full stop."""
    return " ".join(str(error).split()).rstrip(".") or type(error).__name__
