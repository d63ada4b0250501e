"""The colours and the typeface of every figure, and the measuring of text, so that boxes fit it without a browser.

Colours are Okabe and Ito's, and always come with a second cue.
"""

import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from PIL import ImageFont

from bnexplore.core.arrays import Floats
from bnexplore.core.paths import ASSETS

FONTS = ASSETS / "fonts"
FONT_FAMILY = "Arial, 'Liberation Sans', Helvetica, sans-serif"  # The three have the same widths.

SERIES = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#8C8C8C")
GREY_SERIES = ("#3A3A3A", "#9E9E9E", "#5E5E5E", "#747474", "#202020", "#8C8C8C", "#ADADAD")
# For amounts. Both end while black text is still easy to read: on middling shades, neither black nor white is.
RAMP = ("#FAFCFE", "#B5D6EC", "#4A9FD4")
GREY_RAMP = ("#FAFAFA", "#999999")
DASHES = ((), (4, 2), (1, 1.5), (5, 1.5, 1, 1.5), (9, 2), (9, 1.5, 1, 1.5, 1, 1.5), (2, 4))
BAND_OPACITY = 0.22
_EM = 1000
_UNASSIGNED = "\U0010fffd"
# A glyph that our font lacks can move its whole line into a system font, and those are wider.
_OTHER_FONTS = 1.16


class Palette(NamedTuple):
    paper: str
    ink: str
    node: str
    faint: str
    outcome: str
    on_outcome: str
    blue: str
    orange: str
    green: str


PAPER = Palette("#FFFFFF", "#1F2A37", "#F1F4F8", "#8A94A0", "#0B4F79", "#FFFFFF", "#2E93CF", "#D55E00", "#009E73")
GREY = Palette("#FFFFFF", "#000000", "#F2F2F2", "#999999", "#3A3A3A", "#FFFFFF", "#888888", "#333333", "#666666")
SCREEN = PAPER._replace(
    paper="var(--st-background-color)",
    ink="var(--st-text-color)",
    node="var(--st-secondary-background-color)",
    outcome="var(--st-primary-color)",
    orange="#E0690B",
)


def colour_and_cue(style: int) -> tuple[int, int]:
    """A style's places among the colours and among the patterns. When the colours run out, the pairing shifts."""
    turn, colour = divmod(style, len(SERIES))
    return colour, (colour + turn) % len(SERIES)


def rule_cue(number: int) -> int:
    """The place among the dashes of a chart's reference lines, none of which is solid."""
    return 1 + number % (len(DASHES) - 1)


def shades(values: Floats, limits: tuple[float, float], ramp: Sequence[str] = RAMP) -> Floats:
    """[..., channel]: each value's red, green and blue, from 0 to 1."""
    stops = np.array([list(bytes.fromhex(colour[1:])) for colour in ramp]) / 255
    return np.stack([np.interp(values, np.linspace(*limits, len(ramp)), channel) for channel in stops.T], axis=-1)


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
