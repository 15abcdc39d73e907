"""A report's tables and figures as one LaTeX file to `\\input`, with their bibliography."""

from pathlib import Path

from splh_bench.files import write_text
from splh_bench.report.captions import in_a_caption, protocol_paragraphs
from splh_bench.report.formats.writing import Output
from splh_bench.report.model.figure import Figure
from splh_bench.report.model.results import Results
from splh_bench.report.model.table import Table
from splh_bench.report.text import distinct, latex

_START = r"""% Needs booktabs and graphicx.
% From another folder, first \newcommand{\resultsdir}{THIS/FOLDER}.
\providecommand{\resultsdir}{.}
"""


def write_section(drawn: list[tuple[Results, list[Output]]], folder: Path) -> Output:
    """Write results.tex, which inputs the protocol and every table and figure, and results.bib."""
    write_protocol(drawn, folder / "protocol.tex")
    inputs = [r"\input{\resultsdir/protocol}"]
    for output in (output for _, outputs in drawn for output in outputs):
        content = output.content
        if isinstance(content, Figure):
            write_float(content, output.paths[0].parent)
        inputs.append(rf"\input{{\resultsdir/{output.paths[0].parent.name}/{content.stem}}}")
    entries = distinct(entry for results, _ in drawn for entry in results.references.values())
    paths = [folder / "results.tex", folder / "results.bib"]
    write_text(paths[0], _START + "\n".join(inputs) + "\n")
    write_text(paths[1], "\n\n".join(entries) + "\n")
    return Output(Table("For LaTeX", [], [], is_detail=True), paths)


def write_protocol(drawn: list[tuple[Results, list[Output]]], path: Path) -> None:
    """Write what holds for all of the outputs, which their captions then leave out."""
    notes = [note for _, outputs in drawn for one in outputs for note in one.content.notes]
    results = next(results for results, _ in drawn if results.outcomes)
    paragraphs = protocol_paragraphs(results, [*results.caveats(), *notes])
    write_text(path, "\n\n".join("\n".join(map(latex, one)) for one in paragraphs if one) + "\n")


def write_float(figure: Figure, folder: Path) -> Path:
    """Write the figure's float, with its caption, beside its PDF in the folder."""
    kind = "figure" if len(figure.panels) == 1 else "figure*"
    size = (
        r"width=\linewidth"
        if kind == "figure*"
        else r"width=\ifdim\linewidth<3.5in\linewidth\else3.5in\fi"
    )
    lines = [
        r"\providecommand{\resultsdir}{.}",
        rf"\begin{{{kind}}}[tp]",
        rf"\centering\includegraphics[{size}]{{\resultsdir/{folder.name}/{figure.stem}.pdf}}",
        rf"\caption{{{latex(' '.join([f'{figure.title}.', *in_a_caption(figure.notes)]))}}}",
        rf"\label{{fig:{figure.stem}}}",
        rf"\end{{{kind}}}",
    ]
    write_text(path := folder / f"{figure.stem}.tex", "\n".join(lines) + "\n")
    return path
