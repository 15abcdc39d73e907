"""`make docs`: build the manual as a site with MkDocs, and fail on any broken link.

The pages link to files all over the repository, so that they can be read as plain files too. MkDocs
takes one folder, into which this script copies the pages and all that they link to.
"""

import logging
import re
import shutil
import sys
import tempfile
from pathlib import Path

from mkdocs.commands.build import build
from mkdocs.config import load_config
from mkdocs.exceptions import Abort

ROOT = Path(__file__).resolve().parents[1]
_NOT_SEARCHED = "---\nsearch:\n  exclude: true\n---\n\n"


def linked_files(root: Path) -> set[Path]:
    """Return the manual's files, and every existing file that they lead to."""
    found: set[Path] = set()
    waiting = [root / "README.md", *(root / "docs").rglob("*.*")]
    while waiting:
        if (file := waiting.pop()) in found or not file.is_file():
            continue
        found.add(file)
        if file.suffix == ".md":
            links = re.findall(r"\]\((?!https?:)([^)#]+)", _page(root, file))
            waiting += [(file.parent / link).resolve() for link in links]
    return found


def _page(root: Path, file: Path) -> str:
    """Return a page's text for the site, which has one report and finds no raw table."""
    text = re.sub(r"\breport\.md(?=\))", "report.html", file.read_text("utf-8"))
    return _NOT_SEARCHED + text if file.is_relative_to(root / "results" / "tables") else text


def build_site(root: Path, site: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for file in linked_files(root):
            copy = Path(folder, file.relative_to(root))
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
            if file.suffix == ".md":
                copy.write_text(_page(root, file), "utf-8")
        file = root / "mkdocs.yml"
        build(load_config(str(file), docs_dir=folder, site_dir=str(site.resolve()), strict=True))


if __name__ == "__main__":
    logging.basicConfig(format="%(message)s")
    try:
        build_site(ROOT, Path(sys.argv[1]))
    except Abort as error:
        sys.exit(error.message)
    print(f"To read and search it: python -m http.server --directory {sys.argv[1]}")
