"""Text for every format. Users' text stays text in each."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

import pandas as pd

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
        sign: f"$\\{name}$"
        for sign, name in zip(
            "≥≤≠≈∞→←↑↓•◦∈∘√∑∂∇ℓ⊙⊕⊗′ΓΔΘΛΞΠΣΥΦΨΩµς",
            "geq leq neq approx infty rightarrow leftarrow uparrow downarrow bullet circ in circ"  # noqa: SIM905
            " surd sum partial nabla ell odot oplus otimes prime Gamma Delta Theta Lambda Xi Pi"
            " Sigma Upsilon Phi Psi Omega mu varsigma".split(),
            strict=True,
        )
    },
    **dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True)),
    **{sign: f"$_{plain}$" for sign, plain in zip("₀₁₂₃₄₅₆₇₈₉ₜ", "0123456789t", strict=True)},
    **{sign: f"$^{plain}$" for sign, plain in zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", "0123456789-+", strict=True)},
    **{
        letter: f"$\\{unicodedata.name(letter).split()[-1].lower()}$"
        for letter in "αβγδεζηθικμνξπρστυφχψω"
    },
}


def latex(text: str) -> str:
    """Return the text on one line, with LaTeX's special characters escaped."""
    # LaTeX would join hyphens into a dash. A null marks each gap until the braces are escaped.
    marked = re.sub(r"(?<=-)(?=-)", "\0", " ".join(text.split()))
    return marked.translate(str.maketrans({**_LATEX, "\0": "{}"}))


def beyond_pdflatex(source: str) -> str:
    """Return the characters of the source that pdfLaTeX's default fonts lack."""

    def is_known(character: str) -> bool:
        parts = unicodedata.normalize("NFD", character)
        is_latin = parts[0].isascii() and ord(character) < 0x180 and "\u0328" not in parts
        return is_latin or character in "ßæÆøØœŒłŁı¡¿£§©°·—‘’“”…†‡"

    return "".join(dict.fromkeys(c for c in source if not is_known(c)))


def markdown(text: str) -> str:
    return re.sub(
        r"([\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])|^#)", r"\\\1", " ".join(text.split())
    )


def csv_text(rows: list[dict[str, Any]], header: Iterable[str] = ()) -> str:
    """Return CSV in which no text can be taken for a spreadsheet's formula."""
    names = list(dict.fromkeys([*header, *(name for row in rows for name in row)]))
    lines: list[list[Any]] = [names, *([row.get(name) for name in names] for row in rows)]
    file = io.StringIO()
    csv.writer(file, lineterminator="\n").writerows(map(csv_cell, line) for line in lines)
    return file.getvalue()


def as_frame(rows: list[dict[str, Any]]) -> pd.DataFrame:
    """Return the rows with the column types that reading their CSV would give."""
    return (
        pd.read_csv(io.StringIO(pd.DataFrame(rows).to_csv(index=False))) if rows else pd.DataFrame()
    )


def rounded(value: float | None) -> float | None:
    """Return a value with the six decimals that CSV files keep."""
    return None if value is None else round(value, 6)


def csv_cell(value: Any) -> Any:
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return value


def distinct(texts: Iterable[str]) -> list[str]:
    """Return each text once, in order, without the empty ones."""
    return list(dict.fromkeys(text for text in texts if text))


def with_and(names: list[str]) -> str:
    """Return a phrase such as "HCOH, OSH and SPLH"."""
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last
