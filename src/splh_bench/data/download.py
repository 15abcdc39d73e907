"""Fetching a file into the cache. Only a whole, checked file ever gets its name there."""

import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from splh_bench.data.description import Folders
from splh_bench.errors import MissingDataError


def is_offline() -> bool:
    return os.environ.get("SPLH_OFFLINE", "") not in ("", "0")


def with_pooch(url: str, target: Path) -> None:
    import pooch  # here, as below: slow to import and rarely needed

    pooch.HTTPDownloader(progressbar=True, timeout=60)(url, str(target), None)


def with_gdown(url: str, target: Path) -> None:
    """Google Drive puts a confirmation page before large files, which gdown gets past."""
    import gdown

    gdown.download(url, str(target), use_cookies=False)


def fetch(
    name: str,
    url: str | None,
    folders: Folders,
    transfer: Callable[[str, Path], None],
    check: Callable[[Path], object],
    alternatives: str = "",
) -> Path:
    """The file `name`, downloaded if need be. `check` raises if a download is not that file."""
    if found := folders.find(name):
        return found

    def missing(cause: str) -> MissingDataError:
        steps = f"Download {url} and save it as" if url else "Put it at"
        lines = f"{name} is missing{cause}.", f"{steps} {folders.data / name}", alternatives
        return MissingDataError("\n".join(filter(None, lines)))

    if url is None:
        raise missing("")
    if is_offline():
        raise missing(", and SPLH_OFFLINE forbids downloads")
    target = folders.downloads / name
    target.parent.mkdir(parents=True, exist_ok=True)
    print(f"Downloading {name} from {url}", file=sys.stderr)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".partial") as folder:
        arriving = Path(folder, target.name)
        try:
            transfer(url, arriving)
            check(arriving)
        except Exception as error:  # each library has its own for a dead link or a quota
            detail = " ".join(str(error).replace(f"{arriving}: ", "").split())[:200]
            raise missing(f", and its download failed: {detail.rstrip('.')}") from error
        arriving.replace(target)
    return target
