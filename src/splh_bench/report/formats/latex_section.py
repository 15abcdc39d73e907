"""A results section as LaTeX files to `\\input`: the section, its appendix and its references."""

from collections.abc import Container
from dataclasses import replace
from pathlib import Path

from splh_bench.files import write_text
from splh_bench.report.figure import Figure
from splh_bench.report.formats.protocol_text import (
    Content,
    Paragraphs,
    Sentence,
    about_outputs,
    protocol_of,
)
from splh_bench.report.formats.writing import Output
from splh_bench.report.model.table import Table
from splh_bench.report.notes import Medium, in_own_file, in_results_section, shown_in
from splh_bench.report.results import Results
from splh_bench.report.text import distinct, latex, with_and

_START = r"""% Needs booktabs and graphicx.
% From another folder, first \newcommand{\resultsdir}{THIS/FOLDER}.
\providecommand{\resultsdir}{.}
"""
_MOST_FLOATS = 16


Drawn = list[tuple[Results, list[Output]]]
"""Each experiment's results and outputs."""


def write_section(drawn: Drawn, folder: Path, in_appendix: Container[str] = ()) -> Output:
    """Write results.tex with what a paper prints, appendix.tex with the rest, and results.bib.

    All outputs of the experiments `in_appendix` go to the appendix.
    """
    main: list[Content] = []
    appendix: list[Content] = []
    for results, outputs in drawn:
        for content in (output.content for output in outputs):
            is_left_over = content.is_for_appendix or results.name in in_appendix
            (appendix if is_left_over else main).append(content)
            if isinstance(content, Figure):
                write_float(content, folder / "figures", in_results_section)
    write_text(folder / "protocol.tex", _as_latex(section_protocol(drawn, main)))
    entries = distinct(entry for results, _ in drawn for entry in results.references.values())
    paths = [folder / "results.tex", folder / "results.bib"]
    write_text(paths[0], _START + "\\input{\\resultsdir/protocol}\n" + _inputs(main))
    write_text(paths[1], "\n\n".join(entries) + "\n")
    opening = _as_latex(about_outputs(appendix, explained=main))
    write_text(folder / "appendix.tex", _START + opening + _inputs(appendix))
    return Output(Table("For LaTeX, with more in appendix.tex", [], [], is_detail=True), paths)


def write_protocol(drawn: Drawn, path: Path) -> None:
    """Write what holds for all of the outputs, which their captions leave out."""
    tables = [
        one.content for _, outputs in drawn for one in outputs if isinstance(one.content, Table)
    ]
    write_text(path, _as_latex(section_protocol(drawn, [*tables])))


def section_protocol(drawn: Drawn, outputs: list[Content]) -> Paragraphs:
    first = next(results for results, _ in drawn if results.outcomes)
    outcomes = [outcome for results, _ in drawn for outcome in results.outcomes]
    return protocol_of(first, outputs, replace(first, outcomes=outcomes))


def _inputs(outputs: list[Content]) -> str:
    """Return the lines that input the outputs. LaTeX holds only so many floats that wait."""
    lines = []
    for number, content in enumerate(outputs, start=1):
        folder = "tables" if isinstance(content, Table) else "figures"
        lines.append(rf"\input{{\resultsdir/{folder}/{content.stem}}}")
        if number % _MOST_FLOATS == 0:
            lines.append(r"\clearpage")
    return "".join(f"{line}\n" for line in lines)


def _as_latex(paragraphs: Paragraphs) -> str:
    return "".join(
        "\n".join([rf"\paragraph{{{heading}.}}", *map(_sentence, sentences), "\n"])
        for heading, sentences in paragraphs.items()
    )


def _sentence(sentence: Sentence) -> str:
    references = []
    for kind, word, prefix in ((Table, "Table", "tab"), (Figure, "Figure", "fig")):
        refs = [rf"\ref{{{prefix}:{o.stem}}}" for o in sentence.outputs if isinstance(o, kind)]
        if refs:
            references.append(f"{word}{'s' if refs[1:] else ''}~{with_and(refs)}")
    space = " " if sentence.text.startswith(" ") else ""
    return f"{sentence.before}{' and '.join(references)}{space}{latex(sentence.text)}"


def write_float(figure: Figure, folder: Path, medium: Medium = in_own_file) -> Path:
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
        rf"\caption{{{latex(' '.join([f'{figure.title}.', *shown_in(medium, figure.notes)]))}}}",
        rf"\label{{fig:{figure.stem}}}",
        rf"\end{{{kind}}}",
    ]
    write_text(path := folder / f"{figure.stem}.tex", "\n".join(lines) + "\n")
    return path
