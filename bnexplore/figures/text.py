"""Measuring and wrapping text, so that boxes fit it without a browser."""

import unicodedata
from functools import cache, lru_cache

from PIL import ImageFont

from bnexplore.figures.style import FONTS

_EM = 1000
_UNASSIGNED = "\U0010fffd"
# A glyph that our font lacks can move its whole line into a system font, and those are wider.
_OTHER_FONTS = 1.16


@cache
def _font(bold: bool) -> ImageFont.FreeTypeFont:
    path = FONTS / f"LiberationSans-{'Bold' if bold else 'Regular'}.ttf"
    return ImageFont.truetype(path, _EM, layout_engine=ImageFont.Layout.BASIC)


@cache
def in_own_font(character: str) -> bool:
    return character.isascii() or _outline(character) != _outline(_UNASSIGNED)


def _outline(character: str) -> tuple[float, ...]:
    return (*_font(False).getbbox(character), _font(False).getlength(character))


@cache
def _advance(character: str, bold: bool, own_font: bool) -> float:
    if in_own_font(character):
        return _font(bold).getlength(character) / _EM * (1 if own_font else _OTHER_FONTS)
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0.0
    if unicodedata.category(character).startswith("S"):
        return 1.25  # an emoji's
    return 1.0 if unicodedata.east_asian_width(character) in "WFA" else 0.85


def text_width(text: str, size: float, bold: bool = False) -> float:
    own_font = text.isascii() or all(map(in_own_font, text))
    return size * sum(_advance(character, bold, own_font) for character in text)


@lru_cache(maxsize=4096)
def wrap(text: str, width: float, size: float, bold: bool = False) -> tuple[str, ...]:
    """Lines that break at spaces. A word is broken only if it is far wider than `width`."""
    lines: list[str] = []
    longest = max(width, 12 * size)
    for word in text.split():
        if lines and text_width(f"{lines[-1]} {word}", size, bold) <= width:
            lines[-1] += f" {word}"
        elif text_width(word, size, bold) <= longest:
            lines.append(word)
        else:
            lines += _pieces(word, longest, size, bold)
    return tuple(lines) or ("",)


def _pieces(word: str, width: float, size: float, bold: bool) -> list[str]:
    """A long word's lines, which end after an underscore or the like where one is near."""
    pieces = [""]
    for character in word:
        if text_width(pieces[-1] + character, size, bold) > width:
            full = pieces.pop()
            end = max(map(full.rfind, "_-/.")) + 1
            pieces += [full[:end], full[end:]] if end > len(full) / 2 else [full, ""]
        pieces[-1] += character
    return pieces
