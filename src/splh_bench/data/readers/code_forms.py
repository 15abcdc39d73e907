"""Binary codes as files hold them: as bits, signs, real values, packed words or text."""

import numpy as np

from splh_bench.data.advice import ROWS_SHOWN, RefusalError, Remedy, as_cell
from splh_bench.data.readers import cells
from splh_bench.errors import InputError
from splh_bench.labels import is_whole

NOT_PACKED = "none"

BIT_ORDERS = {
    "numpy": "if numpy.packbits packed them, with the first bit in a byte's highest place",
    "faiss": "if faiss or MATLAB's compactbit did, with the first bit in the lowest place",
    "sentence-transformers": "if its quantize_embeddings did, as binary or ubinary",
}
"""By what has packed some bytes. Nothing in the bytes shows it."""

_WORD_SIZES = (8, 16, 32, 64)
_FEW_ZEROS = 0.05  # of the signs


def read_bits(
    parts: list[np.ndarray], threshold: float | None, packed: int | str | None, notes: list[str]
) -> np.ndarray:
    """The parts' codes, one after another, as booleans (items, bits).

    `packed` is the length of codes that are packed into whole numbers, or `NOT_PACKED`. Their bits
    come in an order that is the same for all parts, but need not be the true one.
    """
    if not all(np.isfinite(part).all() for part in parts):
        raise InputError("the codes hold NaN or infinity")
    if isinstance(packed, int):
        if threshold is not None:
            raise InputError("packed codes take no threshold")
        return _unpacked(parts, packed)
    if threshold is None and all(map(_holds_bits, parts)):
        return np.concatenate([part > 0 for part in parts])
    values = np.concatenate(parts)
    are_signs = bool(np.isin(values, (-1, 0, 1)).all())
    if are_signs and threshold is None and np.mean(values == 0) <= _FEW_ZEROS:
        n_zeros = np.count_nonzero(values == 0)
        notes.append(f"The codes are signs with {n_zeros:,} zeros, which count as −1.")
        return values > 0
    could_be_packed = packed is None and not are_signs and _could_be_packed(values)
    if could_be_packed or threshold is None:
        raise _refusal(values, could_be_packed, are_signs, threshold)
    bits = values > threshold
    if bits.all() or not bits.any():
        raise RefusalError(
            f"the threshold {threshold:g} gives every bit one value, as the codes run from"
            f" {values.min():g} to {values.max():g}",
            _cut(values),
        )
    return bits


def bits_of_length(
    parts: list[np.ndarray], n_bits: int, order: str | None, needs_order: bool, notes: list[str]
) -> list[np.ndarray]:
    """Return each part's codes of a known length as booleans. In fewer columns, they are packed.

    Hamming distances do not depend on the `order` while all parts are packed alike. It is needed
    if they are not, or if the codes will meet real values, which `needs_order` says.
    """
    if not all(np.isfinite(part).all() for part in parts):
        raise InputError("the codes hold NaN or infinity")
    is_packed = [part.shape[1] < n_bits and not _holds_bits(part) for part in parts]
    if order and not any(is_packed):
        raise InputError("the codes are not packed, so an order of bits has no effect")
    are_alike = all(is_packed) and len({part.shape[1] for part in parts}) == 1
    if are_alike and not (order or needs_order):
        ends = np.cumsum([len(part) for part in parts])
        return np.split(read_bits(parts, None, n_bits, notes), ends[:-1])
    found = []
    for part, packed in zip(parts, is_packed, strict=True):
        bits = (
            _in_order(part, n_bits, order) if packed else read_bits([part], None, NOT_PACKED, notes)
        )
        if bits.shape[1] != n_bits:
            raise InputError(f"the codes have {bits.shape[1]} bits, not {n_bits}")
        found.append(bits)
    return found


def _in_order(words: np.ndarray, n_bits: int, order: str | None) -> np.ndarray:
    """Return packed bytes as their bits, first to last."""
    if not (_are_whole(words) and _fits(words, 8) and words.shape[1] == -(-n_bits // 8)):
        raise InputError(
            f"the order of the bits matters here, and can be followed only for codes in bytes:"
            f" {-(-n_bits // 8)} for {n_bits} bits. Save them so, or unpack them"
        )
    is_signed = words.dtype == np.int8 or words.min() < 0
    if not order:
        raise RefusalError(
            "the order of the bits in its packed codes matters here, and bytes do not show it",
            *(Remedy({"bit_order": name}, when) for name, when in BIT_ORDERS.items()),
        )
    if is_signed and order != "sentence-transformers":
        raise InputError(
            f"its packed codes are signed bytes, which {order} does not write. Save them as uint8,"
            " or give the bit order sentence-transformers if that has subtracted 128"
        )
    unsigned = (words.astype(int) + (128 if is_signed else 0)).astype(np.uint8)
    bits = np.unpackbits(unsigned, axis=1, bitorder="little" if order == "faiss" else "big")
    if (bits[:, n_bits:] != bits[0, n_bits:]).any():
        raise InputError(f"in the bit order {order}, the codes vary in more than {n_bits} bits")
    return bits[:, :n_bits].view(bool)


def check_real_valued(queries: np.ndarray, n_bits: int) -> None:
    """Refuse queries that cannot be ranked asymmetrically, as packed ones cannot."""
    if queries.shape[1] != n_bits:
        raise InputError(
            f"an asymmetric ranking needs real-valued queries, with a value for each of {n_bits}"
            f" bits, and these have {queries.shape[1]} columns"
        )


def bits_in_text(texts: np.ndarray, name: str) -> np.ndarray:
    """From words of 0 and 1, or hexadecimal ones."""
    distinct, index = np.unique(np.char.strip(texts.astype(str)), return_inverse=True)
    words = distinct.tolist()
    if cells.are_hex_words(words):
        words = cells.hex_as_bit_words(words)
    if len({*map(len, words)}) > 1 or not {*"".join(words)} <= {"0", "1"}:
        raise InputError(
            f"{name} holds text such as '{as_cell(words[0])}', and not words of one length in"
            " binary or hexadecimal"
        )
    return cells.bits_of_words(words)[index]


def _holds_bits(values: np.ndarray) -> bool:
    is_set = values == 1
    return bool((is_set | (values == 0)).all() or (is_set | (values == -1)).all())


def _are_whole(values: np.ndarray) -> bool:
    return values.dtype.kind != "f" or bool((is_whole(values) | (values >= 2**63)).all())


def _could_be_packed(values: np.ndarray) -> bool:
    """Any whole numbers could, unless they have just two values."""
    is_extreme = (values == values.min()) | (values == values.max())
    return _are_whole(values) and not is_extreme.all()


def _fits(values: np.ndarray, size: int) -> bool:
    low, high = int(values.min()), int(values.max())
    return high < 2**size if low >= 0 else -(2 ** (size - 1)) <= low and high < 2 ** (size - 1)


def _cut(values: np.ndarray) -> Remedy:
    """At 0 if there are values on both sides of it; else midway."""
    low, high = float(values.min()), float(values.max())
    middle = 0 if low < 0 < high else 0.5 if 0 <= low <= high <= 1 else (low + high) / 2
    return Remedy({"threshold": f"{middle:g}"}, "to set a bit where a value is above that")


def _refusal(
    values: np.ndarray,
    could_be_packed: bool,
    are_signs: bool,
    threshold: float | None,
) -> RefusalError:
    preview = "\n".join(map(as_cell, values[:ROWS_SHOWN]))
    span, cut = f"from {as_cell(values.min())} to {as_cell(values.max())}", _cut(values)
    if are_signs:
        cause = f"the codes hold three values, −1, 0 and 1, and {np.mean(values == 0):.0%} zeros"
        return RefusalError(cause, Remedy(cut.options, "to count a zero as −1"), preview=preview)
    if not could_be_packed:
        cause = f"the codes hold values {span}, and not booleans, 0/1 or ±1"
        return RefusalError(cause, cut, preview=preview)
    _check_exact(values)
    size = next((size for size in _WORD_SIZES if _fits(values, size)), 64)
    instead = "" if threshold is None else "in place of the threshold, "
    return RefusalError(
        f"the codes hold whole numbers {span}, which may be packed bits",
        Remedy(
            {"packed": str(size * values.shape[1])},
            f"{instead}if each number holds {size} bits; for shorter codes, give their length",
        ),
        Remedy({"packed": NOT_PACKED, **cut.options}, "if each number is one quantised output"),
        preview=preview,
    )


def _check_exact(words: np.ndarray) -> None:
    if words.dtype.kind == "f" and np.abs(words).max() > 2.0 ** (np.finfo(words.dtype).nmant + 1):
        raise InputError(
            f"the codes are too large for {words.dtype}, which has lost their last bits."
            " Save them as bytes, as an array of integers, or as hexadecimal words"
        )


def _unpacked(parts: list[np.ndarray], n_bits: int) -> np.ndarray:
    """Hamming distances depend neither on the order of the bits nor on an offset of 128."""
    n_words = parts[0].shape[1]
    size = next((size for size in _WORD_SIZES if size * n_words >= n_bits), 0)
    n_spare = size * n_words - n_bits
    if not size or n_spare >= size or all(map(_holds_bits, parts)):
        raise InputError(f"codes of {n_bits} bits are not packed into these {n_words} columns")
    for part in parts:
        _check_exact(part)
        if not (_are_whole(part) and _fits(part, size)):
            raise InputError(f"the codes are not whole numbers of {size} bits each")
    fills_its_words = n_words > 1 or not n_spare
    if size > 8 and fills_its_words and all(_fits(part, size // 2) for part in parts):
        raise InputError(
            f"the codes' numbers hold at most {n_words * size // 2} bits an item, not {n_bits}"
        )
    is_signed = any(part.min() < 0 for part in parts)
    if is_signed and any(int(part.max()) >= 2 ** (size - 1) for part in parts):
        raise InputError("one part's numbers are signed, and another's are not")
    words = np.concatenate([part.astype(np.int64) for part in parts]).astype(f"<u{size // 8}")
    bits = np.unpackbits(np.ascontiguousarray(words).view(np.uint8), axis=1, bitorder="little")
    last = size * (n_words - 1)
    for start in (n_bits, last):  # the last word is padded at its high end, or at its low one
        spare = slice(start, start + n_spare)
        if (bits[:, spare] == bits[0, spare]).all():
            return np.delete(bits, spare, axis=1).view(bool)
    raise InputError(f"the codes vary in more than {n_bits} bits")
