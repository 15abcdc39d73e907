"""What one cell of text can hold: a number, a vector, or a word of bits."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from enum import Enum, auto

import numpy as np

MISSING = frozenset(["", "?", "na", "n/a", "#n/a", "<na>", "nan", "none", "null"])
"""In lower case, how an empty cell is spelled among numbers."""

NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)(e[-+−]?\d+)?|[-+]?inf", re.IGNORECASE)

_PREFIXES = ("0x", "0X", "0b")
_TRUTH = {"true": "1", "false": "0"}
_BITS, _LONG_INTEGER = re.compile(r"[01]+"), re.compile(r"-?\d{16,}")
_INTEGER = re.compile(r"-?\d{1,20}")
HEX = re.compile(r"0x[0-9a-f]+|[0-9a-f]{2,}", re.IGNORECASE)
# What NumPy and PyTorch print around the numbers.
_WRAPPING = re.compile(r"(np\.\w+|tensor|array)\(|np\.|(dtype|device|grad_fn)=[^,)]*")
_TO_SPACES = str.maketrans("[](){},;|−_", "         - ")
_LEAST_UNBRACKETED = 4  # fewer numbers may be a date, or one number with its digits in groups


class Form(Enum):
    """How a column's cells are to be parsed."""

    NUMBER = auto()
    TRUTH = auto()
    VECTOR = auto()
    TEXT = auto()


def form_of(cells: Sequence[str], could_be_tags: bool = True) -> Form:
    """From a sample of a column. Words of bits and long integers are text, to keep each digit."""
    cells = [cell for cell in cells if cell.lower() not in MISSING]
    if cells and all(cell.lower() in _TRUTH for cell in cells):
        return Form.TRUTH
    if all(map(_BITS.fullmatch, cells)):
        return Form.TEXT if any(len(cell) > 2 for cell in cells) else Form.NUMBER
    if any(map(_LONG_INTEGER.fullmatch, cells)) or are_hex_words(cells):
        return Form.TEXT
    if all(map(NUMBER.fullmatch, cells)):
        return Form.NUMBER
    if are_vectors(cells, could_be_tags):
        return Form.VECTOR
    n_measures = sum(1 for cell in cells if NUMBER.fullmatch(cell) and "." in cell)
    return Form.NUMBER if 2 * n_measures > len(cells) else Form.TEXT


def is_value(cell: str) -> bool:
    """Whether it is a number, a truth value or a vector, and so no column's name."""
    return bool(NUMBER.fullmatch(cell)) or cell.lower() in _TRUTH or vector_in(cell) is not None


def as_numbers(cells: np.ndarray, decimal: str = ".") -> np.ndarray:
    """An array of objects as floats, with NaN where a cell is no number."""
    if decimal == ".":
        with suppress(ValueError, TypeError):
            return cells.astype(float)
    numbers = (_number_in(cell, decimal) for cell in cells.flat)
    return np.fromiter(numbers, float, cells.size).reshape(cells.shape)


def as_exact_numbers(cells: list[str], decimal: str) -> np.ndarray:
    """As `as_numbers`, but as integers of 64 bits if that is what all cells are."""
    if all(map(_INTEGER.fullmatch, cells)):
        for kind in (np.int64, np.uint64):
            with suppress(OverflowError):
                return np.array(list(map(int, cells)), dtype=kind)
    numbers = as_numbers(np.array(cells, dtype=object), decimal)
    return np.where(["_" in cell for cell in cells], np.nan, numbers)  # Python reads 1_2 as 12


def _number_in(cell: object, decimal: str) -> float:
    text = str(cell).strip().lower().replace("−", "-")
    if decimal == ",":
        text = "" if "." in text else text.replace(",", ".")
    try:
        return float(_TRUTH.get(text, text))
    except ValueError:
        return np.nan


def vector_in(cell: str) -> np.ndarray | None:
    """The numbers of a cell such as "[0.1, -0.4]", "[0.1 -0.4]" or "0 1 0 0", if it is one."""
    if NUMBER.fullmatch(cell):
        return None
    bare = _WRAPPING.sub(" ", cell) if "(" in cell or "np." in cell else cell
    words = bare.replace("True", "1").replace("False", "0").translate(_TO_SPACES).split()
    is_bracketed = cell.endswith(("]", ")", "}"))
    if not is_bracketed and ("_" in cell or len(words) < 2):
        return None
    is_short = not is_bracketed and len(words) < _LEAST_UNBRACKETED
    if is_short and not ({*words} <= {"0", "1"} or all("." in word for word in words)):
        return None
    try:
        return np.array(words, dtype=float)
    except ValueError:
        return None


def is_shortened_vector(cell: str) -> bool:
    """Whether it is a long vector as NumPy prints it, such as "[0.1 0.2 ... 0.9]"."""
    return (
        "..." in cell
        and cell.endswith(("]", ")"))
        and vector_in(cell.replace("...", "")) is not None
    )


def are_vectors(cells: Sequence[str], could_be_tags: bool = True) -> bool:
    """Whether most of them are vectors of one length, and not lists of numbered tags.

    Lists of tags differ in length, or else hold no repeat, no fraction and no negative number.
    """
    vectors = [vector for vector in map(vector_in, cells) if vector is not None]
    if 2 * len(vectors) <= len(cells):
        return False
    values, lengths = np.concatenate(vectors), Counter(map(len, vectors))
    length, count = lengths.most_common(1)[0]
    if not could_be_tags and length > 1 and count == len(cells):
        return True
    repeats = any(len(np.unique(vector)) < len(vector) for vector in vectors)
    if np.isin(values, (0, 1)).all():
        return repeats or (length == 2 and count == len(cells))
    are_no_tags = repeats or bool(((values < 0) | (values != np.floor(values))).any())
    return length > 1 and count >= 0.9 * len(vectors) and are_no_tags


def are_bit_words(cells: Sequence[str]) -> bool:
    """Whether these distinct cells are words such as 01101001, and not numbers such as 10."""
    if not (len(cells) and all(map(_BITS.fullmatch, cells))):
        return False
    longest = max(map(len, cells))
    has_leading_zero = any(cell.startswith("0") and len(cell) >= 3 for cell in cells)
    return has_leading_zero or len(cells) >= 8 or (longest >= 8 and "0" not in cells)


def are_hex_words(cells: Sequence[str]) -> bool:
    """Whether they are hexadecimal numbers: of one length, or long and without leading zeros."""
    if not all(map(HEX.fullmatch, cells)) or all(map(NUMBER.fullmatch, cells)):
        return False
    lengths = {*map(len, cells)}
    is_unpadded = max(lengths) >= 8 and not any(cell.startswith("0") for cell in cells)
    return len(lengths) == 1 or is_unpadded or all(cell[:2] in _PREFIXES for cell in cells)


def bits_of_words(words: Sequence[str]) -> np.ndarray:
    """A row of 0 and 1 for each of these words of bits, which have one length."""
    return np.frombuffer("".join(words).encode(), np.uint8).reshape(len(words), -1) - ord("0")


def hex_as_bit_words(words: Sequence[str]) -> list[str]:
    """Python's words of bits, such as 0b101, pass for hexadecimal, and keep their own bits."""
    if all(re.fullmatch("0b[01]+", word) for word in words):
        longest = max(map(len, words))
        return [word[2:].zfill(longest - 2) for word in words]
    n_bits = 4 * max(len(word.lower().removeprefix("0x")) for word in words)
    return [f"{int(word, 16):0{n_bits}b}" for word in words]
