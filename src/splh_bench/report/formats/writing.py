"""Writing a table as CSV, Markdown and LaTeX, and a figure as PDF, PNG and CSV."""

import io
import logging
import warnings
from collections.abc import Container, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from splh_bench.errors import InputError
from splh_bench.files import file_stem, replacing, write_text
from splh_bench.report.drawing import with_maths_set
from splh_bench.report.figure import Figure
from splh_bench.report.formats.latex_table import as_latex
from splh_bench.report.formats.tables import as_markdown, as_text
from splh_bench.report.model.table import Table
from splh_bench.report.notes import Medium, Scope, as_note, in_own_file
from splh_bench.report.style import RC_PARAMS
from splh_bench.report.text import beyond_pdflatex, csv_text, plain

log = logging.getLogger(__name__)
_DPI = 250


@dataclass(frozen=True)
class Output:
    """A table or figure that has been written."""

    content: Table | Figure
    paths: list[Path]

    @property
    def name(self) -> str:
        """Such as `tables/table6_mnist`. A report's pages have none."""
        folder = "tables" if isinstance(self.content, Table) else "figures"
        return self.content.stem and f"{folder}/{self.content.stem}"

    @property
    def is_shown(self) -> bool:
        return isinstance(self.content, Table) and not self.content.is_detail

    def summary(self, already_shown: Container[str] = ()) -> str:
        """Return what the terminal shows of it, without general notes that it has already shown."""
        suffixes = ",".join(path.suffix[1:] for path in self.paths)
        where = (
            f"{self.paths[0].with_suffix('')}.{{{suffixes}}}" if self.paths[1:] else self.paths[0]
        )
        if isinstance(self.content, Table) and not self.content.is_detail:
            notes = map(as_note, self.content.notes)
            new: list[str] = [n for n in notes if n.scope == Scope.OUTPUT or n not in already_shown]
            text = as_text(replace(self.content, notes=new))
            return f"{text}\nWritten to {where}\n{self.content.closing}".strip()
        return f"{plain(self.content.title)}\nWritten to {where}"


def write_all(
    contents: Iterable[Table | Figure] | Table | Figure,
    results_dir: Path,
    medium: Medium = in_own_file,
) -> list[Output]:
    contents = [contents] if isinstance(contents, Table | Figure) else list(contents)
    for content in contents:
        content.stem = file_stem(content.stem)
    places = [(isinstance(content, Table), content.stem) for content in contents]
    if len(set(places)) < len(places) or not all(stem for _, stem in places):
        raise InputError("Each table and figure needs a stem of its own, such as results.stem(…)")
    return [_write(content, results_dir, medium) for content in contents]


def _as_csv(content: Table | Figure) -> str:
    return csv_text(content.data_rows())


def _write(content: Table | Figure, results_dir: Path, medium: Medium) -> Output:
    if isinstance(content, Figure):
        return Output(content, write_figure(content, results_dir / "figures"))
    folder = results_dir / "tables"
    texts = {"csv": _as_csv(content), "md": as_markdown(content), "tex": as_latex(content, medium)}
    paths = [folder / f"{content.stem}.{suffix}" for suffix in texts]
    for path, text in zip(paths, texts.values(), strict=True):
        write_text(path, text)
    if lacking := beyond_pdflatex(texts["tex"]):
        log.warning(
            f"Warning: {paths[-1]} holds {lacking}, which pdfLaTeX cannot set. Use XeLaTeX"
            " with a font that has it (ctex, for Chinese), or choose another label."
        )
    return Output(content, paths)


def write_figure(figure: Figure, folder: Path) -> list[Path]:
    """Write the figure's PDF, PNG and CSV, and return their paths in that order."""
    import matplotlib  # slow to import, and many commands draw nothing

    pdf, png, csv = (folder / f"{figure.stem}.{suffix}" for suffix in ("pdf", "png", "csv"))
    # matplotlib warns of each missing letter each time that it is drawn. One message follows.
    with matplotlib.rc_context(RC_PARAMS), warnings.catch_warnings(action="ignore"):
        drawing, pixels = with_maths_set(figure.lay_out()), io.BytesIO()
        drawing.savefig(pixels, format="tiff", dpi=_DPI)
        drawing.set_layout_engine("none")  # keeps the layout that was just worked out
        with replacing(pdf) as temporary:
            metadata = {"CreationDate": None, "Title": plain(figure.title)}
            drawing.savefig(temporary, format="pdf", metadata=metadata)
    if letters := _letters_without_a_font(drawing):
        log.warning(f"The fonts of {pdf} lack {letters}: choose another label.")
    _write_png(pixels, png)
    write_text(csv, _as_csv(figure))
    return [pdf, png, csv]


def _letters_without_a_font(drawing: Any) -> str:
    from matplotlib.font_manager import FontProperties, findfont, get_font
    from matplotlib.text import Text

    known = {ord("\n")}
    for family in RC_PARAMS["font.family"]:
        known.update(get_font(findfont(FontProperties(family=[family]))).get_charmap())
    text = "".join(part.get_text() for part in drawing.findobj(Text))
    return "".join(letter for letter in dict.fromkeys(text) if ord(letter) not in known)


def _write_png(pixels: io.BytesIO, path: Path) -> None:
    """Write the image with a palette, which makes the file a third of the size."""
    from PIL import Image

    image = Image.open(pixels).convert("RGB")
    image = image.quantize(method=Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)
    with replacing(path) as temporary:
        image.save(temporary, format="png", dpi=(_DPI, _DPI))
