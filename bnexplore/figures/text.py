"""Measuring and wrapping text, so that boxes fit it without a browser."""

import unicodedata
from functools import cache

from PIL import ImageFont

from bnexplore.figures.style import FONTS

_EM = 1000


@cache
def _advance(character: str, bold: bool) -> float:
    if unicodedata.east_asian_width(character) in "WF":
        return 1.0
    return _font(bold).getlength(character) / _EM


@cache
def _font(bold: bool) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(FONTS / f"LiberationSans-{'Bold' if bold else 'Regular'}.ttf", _EM)


def text_width(text: str, size: float, bold: bool = False) -> float:
    return size * sum(_advance(character, bold) for character in text)


def wrap(text: str, width: float, size: float, bold: bool = False) -> tuple[str, ...]:
    """Lines that break at spaces. A word is broken only if it is far wider than `width`."""
    lines: list[str] = []
    for word in text.split():
        if lines and text_width(f"{lines[-1]} {word}", size, bold) <= width:
            lines[-1] += f" {word}"
            continue
        lines.append("")
        for character in word:
            if text_width(lines[-1] + character, size, bold) > max(width, 12 * size):
                lines.append("")
            lines[-1] += character
    return tuple(lines) or ("",)
