"""A table as booktabs LaTeX, in type of 7 points or more."""

from dataclasses import replace

from splh_bench.report.formats.tables import Markup
from splh_bench.report.model.table import Cell, Table
from splh_bench.report.notes import Medium, in_own_file
from splh_bench.report.text import latex, plain

_LATEX = Markup(latex, r"\textbf{{{}}}", r"\underline{{{}}}", r"\textsuperscript{{{}}}")

_LONGEST_UNWRAPPED = 36  # letters; longer text must wrap
_LONGEST_NAME = 24  # letters; a column of shorter texts never wraps
_LETTER_POINTS, _GAP_POINTS = 4.35, 8  # in type of 8 points
_WIDEST_POINTS = 469 * 8 / 7  # a page of two columns, once the type has shrunk to 7 points

# With graphicx, a box that is wider than the page shrinks to fit, but to no less than 7/8.
_FITTED_BOX = (
    r"\dimen0=\ifdim\wd0>\linewidth\linewidth\else\wd0\fi"
    "\n"
    r"\ifdim\dimen0<0.88\wd0 \dimen0=0.88\wd0\fi"
    "\n"
    r"\makebox[\linewidth]{\ifdefined\resizebox\resizebox{\dimen0}{!}{\usebox0}\else\usebox0\fi}\par"
)


def as_latex(table: Table, medium: Medium = in_own_file) -> str:
    """Return a float for the full width of the page. It needs the booktabs package and no other."""
    table = table.shown_in(medium)
    letters, notes = table.footnote_letters(), list(map(latex, table.notes))
    caption = latex(table.caption or table.title)
    if table.has_notes_in_caption:
        notes, caption = [], " ".join([f"{caption}.", *notes])
    notes += [_LATEX.superscript.format(letter) + latex(text) for text, letter in letters.items()]
    label = [rf"\label{{tab:{table.stem}}}"] if table.stem else []
    lines = [
        r"\begin{table*}[tp]",
        r"\centering\footnotesize\setlength{\tabcolsep}{4pt}",
        rf"\caption{{{caption}}}",
        *label,
        r"\smallskip\sbox0{\begin{tabular}{@{}c@{}}%",  # one box, so that all parts shrink alike
        "\\\\\\noalign{\\smallskip}\n".join(
            _tabular(part, letters) for part in _parts_that_fit(table)
        ),
        r"\end{tabular}}%",
        _FITTED_BOX,
        r"\smallskip\parbox{\linewidth}{\scriptsize",
        *notes,
        "}",
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"


def _parts_that_fit(table: Table) -> list[Table]:
    """Cut a wide table into parts that stand one below the other. Each repeats the rows' names."""
    widths = _widths(table)
    n_names = next((i for i, (group, _) in enumerate(table.columns) if group), None)
    if n_names is None:
        n_names = next((i for i, is_number in enumerate(table.numeric()) if is_number), 1)
    if _wraps(table) or sum(widths) <= _WIDEST_POINTS:
        return [table]
    room = _WIDEST_POINTS - sum(widths[:n_names])
    parts: list[list[int]] = [[]]
    for i in range(n_names, len(widths)):
        group = table.columns[i][0]
        is_first = not group or group != table.columns[i - 1][0]
        together = [j for j in range(i, len(widths)) if is_first and table.columns[j][0] == group]
        needed = sum(widths[j] for j in {*parts[-1], i, *(together if group else [])})
        if parts[-1] and needed > room:
            parts.append([])
        parts[-1].append(i)
    return [_with_columns(table, [*range(n_names), *part]) for part in parts]


def _with_columns(table: Table, kept: list[int]) -> Table:
    rows = [[row[i] for i in kept] for row in table.rows]
    return replace(table, columns=[table.columns[i] for i in kept], rows=rows)


def _widths(table: Table) -> list[float]:
    """Estimate each column's width in points, with its share of its group's heading."""
    groups, widths = [group for group, _ in table.columns], []
    for i, (group, name) in enumerate(table.columns):
        cells = [row[i] for row in table.rows]
        lengths = [len(plain(c.text) + c.mark) + len(c.footnotes) + 4 * bool(c.cite) for c in cells]
        longest = max(len(name), len(group) / groups.count(group), *lengths)
        widths.append(longest * _LETTER_POINTS + _GAP_POINTS)
    return widths


def _wraps(table: Table) -> bool:
    return any(len(plain(cell.text)) > _LONGEST_UNWRAPPED for row in table.rows for cell in row)


def _tabular(table: Table, letters: dict[str, str]) -> str:
    body = []
    for number, row in enumerate(table.rows):
        if number in table.block_starts:
            body.append(r"\midrule")
        body.append(" & ".join(_cell(cell, letters) for cell in row) + r" \\")
    lines = [
        rf"\begin{{tabular}}{{{_column_types(table)}}}",
        r"\toprule",
        *_groups(table),
        " & ".join(latex(name) for _, name in table.columns) + r" \\",
        r"\midrule",
        *body,
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join(lines)


def _cell(cell: Cell, letters: dict[str, str]) -> str:
    text = _LATEX.cell(cell, letters)
    return rf"{text}~\cite{{{cell.cite}}}" if cell.cite else text


def _column_types(table: Table) -> str:
    """Return the column types. If any text is long, the columns of long texts share the width."""
    numeric, widths = table.numeric(), _widths(table)
    if not _wraps(table):
        return "".join("c" if is_number else "l" for is_number in numeric)
    columns = zip(*table.rows, strict=True)
    longest = [max(len(plain(cell.text)) for cell in column) for column in columns]
    shares = {i: min(n, 2 * _LONGEST_UNWRAPPED) for i, n in enumerate(longest) if n > _LONGEST_NAME}
    taken = sum(width for i, width in enumerate(widths) if i not in shares)
    gaps = len(shares) * _GAP_POINTS
    room = max(1 - (taken + gaps) / _WIDEST_POINTS, 0.15)
    return "".join(
        rf"p{{{room * shares[i] / sum(shares.values()):.2f}\linewidth}}"
        if i in shares
        else ("c" if is_number else "l")
        for i, is_number in enumerate(numeric)
    )


def _groups(table: Table) -> list[str]:
    """Return the row of the groups' headings and the rules below it, if there are groups."""
    headings, rules, start = [], "", 1
    for name, size in table.groups():
        headings.append(rf"\multicolumn{{{size}}}{{c}}{{{latex(name)}}}")
        if name:
            rules += rf"\cmidrule(lr){{{start}-{start + size - 1}}}"
        start += size
    return [" & ".join(headings) + r" \\", rules] if headings else []
