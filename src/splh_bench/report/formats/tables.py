"""A table as plain text, CSV and Markdown."""

import textwrap
from collections.abc import Callable
from dataclasses import dataclass

from splh_bench.report.model.table import Cell, Table
from splh_bench.report.notes import Medium, in_own_file
from splh_bench.report.text import markdown, plain


@dataclass(frozen=True)
class Markup:
    """How a format escapes text, and its templates for emphasis."""

    escape: Callable[[str], str]
    bold: str
    underlined: str
    superscript: str

    def cell(self, cell: Cell, letters: dict[str, str]) -> str:
        emphasis = {1: self.bold, 2: self.underlined}.get(cell.rank, "{}")
        text = emphasis.format(self.escape(cell.text)) + self.escape(cell.mark)
        if marks := _letters_of(cell, letters):
            text += self.superscript.format(marks)
        return text


_MARKDOWN = Markup(markdown, "**{}**", "<ins>{}</ins>", "<sup>{}</sup>")


def _letters_of(cell: Cell, letters: dict[str, str]) -> str:
    return ",".join(letters[text] for text in cell.footnotes if text in letters)


def as_text(table: Table) -> str:
    """Return the table in aligned columns, for a terminal."""
    letters, numeric = table.footnote_letters(), table.numeric()
    rows = [[plain(name) for _, name in table.columns]]
    rows += [[_plain_cell(cell, letters) for cell in row] for row in table.rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    headings, start = [], 0
    for name, size in table.groups():
        span = sum(widths[start : start + size]) + 2 * (size - 1)
        widths[start] += max(len(name) - span, 0)
        headings.append(name.center(span, "-" if name else " "))
        start += size
    lines = [plain(table.title)]
    if headings:
        lines.append("  ".join(headings))
    for row in rows:
        padded = [
            text.rjust(width) if is_number else text.ljust(width)
            for text, width, is_number in zip(row, widths, numeric, strict=True)
        ]
        lines.append("  ".join(padded))
    notes = [*table.notes, *(f"({letter}) {text}" for text, letter in letters.items())]
    lines += [textwrap.fill(plain(note), 100) for note in notes]
    return "\n".join(line.rstrip() for line in lines)


def _plain_cell(cell: Cell, letters: dict[str, str]) -> str:
    text = plain(cell.text) + cell.mark
    if cell.is_tested and not cell.mark:
        text += " "  # keeps its digits in line with those of marked cells
    if cell.footnotes:
        text += f"({_letters_of(cell, letters)})"
    return text


def as_markdown(table: Table, medium: Medium = in_own_file) -> str:
    return markdown_of(table.shown_in(medium))


def markdown_of(table: Table) -> str:
    """Return the table with just the notes and footnotes that it holds."""
    letters = table.footnote_letters()
    rows = [
        [markdown(f"{group} {name}") for group, name in table.columns],
        ["--:" if is_number else ":--" for is_number in table.numeric()],
        *([_MARKDOWN.cell(cell, letters) for cell in row] for row in table.rows),
    ]
    notes = [" ".join(map(markdown, table.notes))]
    notes += [f"<sup>{letter}</sup> {markdown(text)}" for text, letter in letters.items()]
    body = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return "\n\n".join(filter(None, [f"**{markdown(table.title)}**", body, *notes])) + "\n"
