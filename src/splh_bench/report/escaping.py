"""Users' text, made to stay text in each format."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

_LATEX = {
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    **{mark: f"{{{mark}}}" for mark in "[]*"},  # at the start of a row, \\ would take these
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "±": r"$\pm$",
    "×": r"$\times$",
    "−": "$-$",
    "–": "--",
    "λ": r"$\lambda$",  # Unicode spells it "lamda"
    **{
        letter: f"$\\{unicodedata.name(letter).split()[-1].lower()}$"
        for letter in "αβγδεζηθικμνξπρστυφχψω"
    },
}


def latex(text: str) -> str:
    return re.sub(r"(?<=-)(?=-)", "\0", " ".join(text.split())).translate(
        str.maketrans({**_LATEX, "\0": "{}"})
    )


def markdown(text: str) -> str:
    return re.sub(
        r"([\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])|^#)", r"\\\1", " ".join(text.split())
    )


def csv_text(header: list[str], rows: Iterable[Iterable[Any]]) -> str:
    """CSV in which no text can be taken for a spreadsheet's formula."""
    file = io.StringIO()
    csv.writer(file, lineterminator="\n").writerows(map(csv_cell, row) for row in [header, *rows])
    return file.getvalue()


def csv_cell(value: Any) -> Any:
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return value
