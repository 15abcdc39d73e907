"""Text for every format. Users' text stays text in each."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import Any

import pandas as pd

_WITH_MATHS = re.compile("\ue000(.*?)\ue001(.*?)\ue002")  # characters for private use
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


def with_maths(text: str, source: str) -> str:
    """Return text that LaTeX and figures show as `source`, in which $…$ is maths."""
    return f"\ue000{text}\ue001{source}\ue002" if source else text


def plain(text: str) -> str:
    """Return the text for a format that has no maths."""
    return _WITH_MATHS.sub(r"\1", text)


def with_dollars(text: str, escape: Callable[[str], str]) -> str:
    """Return the text with its declared maths between dollar signs, and all the rest escaped."""
    outside, *others = _WITH_MATHS.split(text)
    pieces = [escape(outside)]
    for source, after in zip(others[1::3], others[2::3], strict=True):
        parts = enumerate(source.split("$"))
        pieces += [*(f"${part}$" if i % 2 else escape(part) for i, part in parts), escape(after)]
    return "".join(pieces)


def latex(text: str) -> str:
    """Return the text on one line, with LaTeX's special characters escaped."""

    def escape(part: str) -> str:
        # LaTeX would join hyphens into a dash. A null marks each gap until the braces are escaped.
        marked = re.sub(r"(?<=-)(?=-)", "\0", part)
        return marked.translate(str.maketrans({**_LATEX, "\0": "{}"}))

    return with_dollars(" ".join(text.split()), escape)


def beyond_pdflatex(source: str) -> str:
    """Return the characters of the source that pdfLaTeX's default fonts lack."""

    def is_known(character: str) -> bool:
        parts = unicodedata.normalize("NFD", character)
        is_latin = parts[0].isascii() and ord(character) < 0x180 and "\u0328" not in parts
        return is_latin or character in "ßæÆøØœŒłŁı¡¿£§©°·—‘’“”…†‡"

    return "".join(dict.fromkeys(c for c in source if not is_known(c)))


def markdown(text: str) -> str:
    return re.sub(
        r"([\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])|^#)", r"\\\1", " ".join(plain(text).split())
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
    if not rows:
        return pd.DataFrame()
    return pd.read_csv(io.StringIO(plain(pd.DataFrame(rows).to_csv(index=False))))


def rounded(value: float | None) -> float | None:
    """Return a value with the six decimals that CSV files keep."""
    return None if value is None else round(value, 6)


def csv_cell(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    text = plain(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def distinct(texts: Iterable[str]) -> list[str]:
    """Return each text once, in order, without the empty ones."""
    return list(dict.fromkeys(text for text in texts if text))


def with_and(names: list[str]) -> str:
    """Return a phrase such as "HCOH, OSH and SPLH"."""
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def lower_first(text: str, names: list[str] | None = None) -> str:
    """Return a sentence as the second part of another. A name keeps its capital."""
    is_a_word = re.match(r"[A-Z][a-z]*\b(?!@)", text) and not text.startswith(tuple(names or ()))
    return text[0].lower() + text[1:] if is_a_word else text
