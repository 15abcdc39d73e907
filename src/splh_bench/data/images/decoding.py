"""Image files as upright RGB pictures, whatever their depth and transparency."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image, ImageFile, ImageOps

from splh_bench.errors import InputError

_DEPTHS = (1, 8, 10, 12, 14, 16)  # in bits
_NEARLY_BLACK, _NEARLY_WHITE = 1 / 16, 0.8
_NEVER_DEEP = (".jpg", ".jpeg", ".jfif", ".gif", ".bmp", ".webp")

_log = logging.getLogger(__name__)


@dataclass
class Decoder:
    """`white` is the value of white in deep images, those of more than 8 bits."""

    paths: list[Path]
    white: float | None = None

    def read(self, index: int) -> Image.Image:
        path = self.paths[index]
        with _opened(path) as image:
            is_cut_to_8_bits = any(re.search(";16[BLN]", str(tile.args)) for tile in image.tile)
            _turn_upright(image, path)
            if _is_deep(image):
                return _as_8_bits(image, self.white or self.whites[_sort_of(image)], path)
            picture = _on_a_background(image)
        if is_cut_to_8_bits:
            self._check_16_bit_colour(picture, path)
        return picture

    @cached_property
    def whites(self) -> dict[str, float]:
        """One for each sort of deep image, so that a dark picture stays darker than others."""
        if self.white:
            return {"all": self.white}
        peaks: dict[str, dict[Path, float]] = {}
        for path in self.paths:
            if path.suffix.lower() not in _NEVER_DEEP:
                with _opened(path) as image:
                    if _is_deep(image):
                        peaks.setdefault(_sort_of(image), {})[path] = float(np.asarray(image).max())
        return {sort: _white_of(sort, of_sort) for sort, of_sort in peaks.items()}

    def _check_16_bit_colour(self, picture: Image.Image, path: Path) -> None:
        """Pillow keeps only the upper 8 bits, in which a 12-bit picture has next to nothing."""
        is_dark = 0 < np.asarray(picture).max() < 256 * _NEARLY_BLACK
        if self.white not in (None, 65535) or (is_dark and not self.white):
            raise InputError(
                f"{path} is in colour with 16 bits a channel, of which only the upper 8 are read."
                " If it fills fewer than 16, save it with 8; if it is just dark, add --white 65535"
            )


@contextmanager
def _opened(path: Path) -> Iterator[ImageFile.ImageFile]:
    try:
        with Image.open(path) as image:
            yield image
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each of Pillow's decoders has its own
        raise InputError(
            f"{path} cannot be read as an image ({error}); mend or remove it"
        ) from error


def _turn_upright(image: Image.Image, path: Path) -> None:
    """In place, so that the turn is kept even if the rest of the EXIF data is malformed."""
    image.load()
    try:
        ImageOps.exif_transpose(image, in_place=True)
    except Exception as error:  # Pillow lets through whatever the malformed field causes
        _log.warning("%s has malformed EXIF data (%s), so it may not be upright.", path, error)


def _on_a_background(image: Image.Image) -> Image.Image:
    """What is transparent becomes white; or black, if all that is visible is nearly white."""
    if not image.has_transparency_data:
        return image.convert("RGB")
    layer = image.convert("RGBA")
    visible = np.asarray(layer.convert("L"))[np.asarray(layer.getchannel("A")) > 127]
    is_light = visible.size > 0 and visible.min() > 255 * _NEARLY_WHITE
    background = Image.new("RGBA", layer.size, "black" if is_light else "white")
    return Image.alpha_composite(background, layer).convert("RGB")


def _is_deep(image: Image.Image) -> bool:
    return image.mode[0] in "IF"


def _sort_of(image: Image.Image) -> str:
    depth = {"F": "real-valued", "I": "32-bit"}.get(image.mode, "16-bit")
    return f"{depth} {image.format}"


def _white_of(sort: str, peaks: dict[Path, float]) -> float:
    """That of the least usual depth that holds the brightest pixel of them all."""
    brightest = max(peaks, key=peaks.__getitem__)
    depths = _DEPTHS[:2] if sort.startswith("real") else _DEPTHS
    white = next((2**depth - 1 for depth in depths if peaks[brightest] <= 2**depth - 1), None)
    if white is None:
        raise InputError(
            f"{brightest} has values up to {peaks[brightest]:g}, and nothing says which is white."
            " Add --white VALUE"
        )
    for path, peak in peaks.items():
        if 0 < peak < (white + 1) * _NEARLY_BLACK and white > 1:
            raise InputError(
                f"{path} has values up to {peak:g}, and would be nearly black if {white} is white."
                f" If that is right, add --white {white}; if not, save all images at one depth"
            )
    _log.info("In the %s images, %d is taken for white; --white changes that.", sort, white)
    return white


def _as_8_bits(image: Image.Image, white: float, path: Path) -> Image.Image:
    """Pillow would clip deep greys, not scale them."""
    values = np.asarray(image, dtype=float)
    if not 0 <= values.min() <= values.max() <= white:
        raise InputError(
            f"{path} has values from {values.min():g} to {values.max():g}:"
            f" scale them to lie between 0, for black, and {white:g}, for white"
        )
    if image.mode != "F" and white >= 255:
        greys = np.floor(values * 256 / (white + 1))
    else:
        greys = np.round(values * 255 / white)
    return Image.fromarray(greys.astype(np.uint8)).convert("RGB")
