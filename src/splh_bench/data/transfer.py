"""Bringing a file's bytes from an address, through the faults of servers and of Google Drive.

A transfer resumes only if the server confirms that the file is still the one that was begun. gdown
reads Drive's links and confirmation pages. Its own resuming would join two versions of a file.
"""

import html
import logging
import re
import textwrap
from collections.abc import Iterable
from http import HTTPStatus
from itertools import chain
from pathlib import Path
from time import sleep

import requests
from gdown.download import get_url_from_gdrive_confirmation
from gdown.exceptions import FileURLRetrievalError
from gdown.parse_url import parse_url
from tqdm import tqdm

TIMEOUT_SECONDS, RETRIES, CHUNK_BYTES = 60.0, 3, 1 << 16
_FIRST_PAUSE_SECONDS = 2
_PAGE_CHARACTERS = 600
_MOST_PAGES_OF_DRIVE = 3
_PASSING_STATUSES = HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS

logger = logging.getLogger(__name__)


class TransferError(Exception):
    """Why the file did not arrive, and whether trying again soon might help."""

    def __init__(self, reason: str, may_pass: bool = False) -> None:
        super().__init__(reason)
        self.may_pass = may_pass


def download(url: str, target: Path, has_checksum: bool) -> None:
    """Write the file to `target`. After a failure, what has arrived stays for the next call."""
    target.parent.mkdir(parents=True, exist_ok=True)
    for attempt in range(RETRIES + 1):
        try:
            _attempt(url, target, has_checksum)
        except TransferError as error:
            if attempt == RETRIES or not error.may_pass:
                raise
            pause = _FIRST_PAUSE_SECONDS * 2**attempt
            logger.info("The download stopped, and is tried again in %d seconds.", pause)
            sleep(pause)
        else:
            return


def bytes_received(target: Path) -> int:
    """Return the size of the unfinished download of `target`, if that can be resumed."""
    return target.stat().st_size if target.exists() and _begun_version(target) else 0


def _attempt(url: str, target: Path, has_checksum: bool) -> None:
    headers = {"Accept-Encoding": "identity"}
    if start := bytes_received(target):
        headers |= {"Range": f"bytes={start}-", "If-Range": _begun_version(target)}
    try:
        with requests.Session() as session, _request(session, url, headers) as response:
            _check_status(response, target)
            chunks = response.iter_content(CHUNK_BYTES)
            first = next(chunks, b"")
            _check_content(response, first, has_checksum)
            _receive(response, chain([first], chunks), target)
    except (requests.ConnectionError, requests.Timeout) as error:
        raise TransferError(str(error), may_pass=True) from error
    except requests.exceptions.ChunkedEncodingError as error:
        raise TransferError("it was cut off", may_pass=True) from error
    except OSError as error:  # of the address or of the disk
        raise TransferError(str(error)) from error


def _request(session: requests.Session, url: str, headers: dict[str, str]) -> requests.Response:
    """Return the server's answer, after any pages on which Drive asks for a confirmation."""
    drive_id = parse_url(url)[0]
    if drive_id:
        url = f"https://drive.google.com/uc?id={drive_id}"
    for _ in range(_MOST_PAGES_OF_DRIVE):
        response = session.get(url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS)
        if not (drive_id and response.ok) or "Content-Disposition" in response.headers:
            return response
        try:
            url = get_url_from_gdrive_confirmation(response.text)
        except FileURLRetrievalError as error:
            raise TransferError(str(error), may_pass=True) from error
    raise TransferError("Google Drive keeps asking for a confirmation")


def _check_status(response: requests.Response, target: Path) -> None:
    """Refuse an answer that is neither the whole file nor the rest of the one that was begun."""
    status, headers = response.status_code, response.headers
    is_the_rest = headers.get("Content-Range", "").startswith(f"bytes {bytes_received(target)}-")
    is_the_same_file = _version(response) in ("", _begun_version(target))
    if status == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE or (
        status == HTTPStatus.PARTIAL_CONTENT and not (is_the_rest and is_the_same_file)
    ):
        target.unlink(missing_ok=True)
        raise TransferError("it was cut off, and the server cannot resume it", may_pass=True)
    if not response.ok:
        may_pass = status >= HTTPStatus.INTERNAL_SERVER_ERROR or status in _PASSING_STATUSES
        raise TransferError(f"the server answered {status} ({response.reason})", may_pass)


def _check_content(response: requests.Response, first: bytes, has_checksum: bool) -> None:
    """Refuse a web page by its `first` bytes, and a file whose end could not be told from a cut."""
    if not first:
        raise TransferError("the server sent an empty file")
    if _is_a_page(first):
        raise TransferError(_about_page(first), may_pass=True)
    headers = response.headers
    is_chunked = "chunked" in headers.get("Transfer-Encoding", "").lower()  # its end is marked
    if not (has_checksum or is_chunked or "Content-Length" in headers):
        raise TransferError(
            "the server does not give the file's length, and the dataset has no checksum under"
            " `files`, so a cut file would pass for a whole one"
        )


def _receive(response: requests.Response, chunks: Iterable[bytes], target: Path) -> None:
    """Write the answer's bytes. urllib3 raises an error if fewer come than were announced."""
    start = bytes_received(target) if response.status_code == HTTPStatus.PARTIAL_CONTENT else 0
    length = response.headers.get("Content-Length", "")
    total = start + int(length) if length.isdecimal() else None
    with (
        target.open("ab" if start else "wb") as file,
        tqdm(initial=start, total=total, unit="B", unit_scale=True, disable=None) as bar,
    ):
        if not start:
            _version_file(target).write_text(_version(response), "utf-8")
        for chunk in chunks:
            bar.update(file.write(chunk))


def _version(response: requests.Response) -> str:
    """Return the server's name for this version of the file, or "" if it gives none."""
    headers = response.headers
    if headers.get("Content-Encoding", "identity") != "identity":
        return ""  # a range would count other bytes than we have written
    tag = headers.get("ETag", "")
    return tag if tag and not tag.startswith("W/") else headers.get("Last-Modified", "")


def _version_file(target: Path) -> Path:
    return target.with_name("version")


def _begun_version(target: Path) -> str:
    file = _version_file(target)
    return file.read_text("utf-8") if file.exists() else ""


def _is_a_page(start: bytes) -> bool:
    return start.lstrip(b"\xef\xbb\xbf \t\r\n").lower().startswith((b"<!doctype", b"<html"))


def _about_page(page: bytes) -> str:
    markup = r"(?is)<(script|style)\b.*?(</\1>|$)|<[^>]*>"
    text = html.unescape(re.sub(markup, " ", page.decode(errors="replace")))
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    return f'the server sent a web page, which says "{textwrap.shorten(text, _PAGE_CHARACTERS)}"'
