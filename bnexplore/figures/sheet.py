"""What the sheets of networks and charts share: text, the legend, the choice of arrangement and the document.

Lengths are points on the printed page. A place is a complex number, y downward.
"""

import re
import threading
from collections.abc import Iterable, Sequence
from html import escape
from string import ascii_uppercase
from typing import NamedTuple, Protocol, TypeVar

from bnexplore.figures.style import FONT_FAMILY, GREY, PAPER, text_width, wrap
from bnexplore.study.export_settings import SMALLEST_TEXT, Page

LEADING = 1.18
_ANCHORS = {0: "", 0.5: ' text-anchor="middle"', 1: ' text-anchor="end"'}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# Matplotlib's look is global state. It also reads IPython's version, and fails if another thread is importing that.
matplotlib_lock = threading.Lock()


class Paragraph(NamedTuple):
    lines: tuple[str, ...]
    size: float
    bold: bool = False

    @property
    def width(self) -> float:
        return max((text_width(line, self.size, self.bold) for line in self.lines), default=0)

    @property
    def height(self) -> float:
        return len(self.lines) * LEADING * self.size

    def svg(self, at: complex, across: float = 0, down: float = 0, turned: bool = False, ink: str = "") -> str:
        """`at` is the point `across` (0, 0.5 or 1) of its width and `down` of its height. Turned, it reads upward."""
        look = f'font-size="{self.size:g}"' + ' font-weight="bold"' * self.bold + _ANCHORS[across]
        look += f' fill="{ink}"' if ink else ""
        look += f' transform="rotate(-90 {at.real:.2f} {at.imag:.2f})"' if turned else ""
        first = at.imag - down * self.height + (LEADING / 2 + 0.35) * self.size
        return "".join(
            f'<text x="{at.real:.2f}" y="{first + i * LEADING * self.size:.2f}" {look}>{xml_text(line)}</text>'
            for i, line in enumerate(self.lines)
        )


def paragraph(text: str, width: float, size: float, bold: bool = False) -> Paragraph:
    return Paragraph(wrap(text, width, size, bold) if text.strip() else (), size, bold)


def stacked(paragraphs: Iterable[Paragraph], corner: complex) -> str:
    parts = []
    for each in paragraphs:
        parts.append(each.svg(corner))
        corner += 1j * each.height
    return "".join(parts)


def lettered(title: str, place: int, count: int) -> str:
    if count == 1:
        return title
    letter = ascii_uppercase[place] if count <= len(ascii_uppercase) else str(place + 1)
    return f"{letter}. {title}" if title else letter


class Footer(NamedTuple):
    """The legend, flowed into lines, and the caption. Places count from the footer's top."""

    samples: list[complex]  # the middle of each sample's left edge
    svg: str
    height: float


def footer(entries: Sequence[str], caption: str, sample_width: float, page: Page, size: float) -> Footer:
    indent, right = sample_width + 0.5 * size, page.width - page.margin
    left, top, bottom, samples, parts = page.margin, 0.0, 0.0, [], []
    for entry in entries:
        text = paragraph(entry, right - page.margin - indent, size)
        if left + indent + text.width > right:
            left, top = page.margin, bottom
        samples.append(complex(left, top + LEADING * size / 2))
        parts.append(text.svg(complex(left + indent, top)))
        left, bottom = left + indent + text.width + 1.4 * size, max(bottom, top + text.height + 0.4 * size)
    text = paragraph(caption, right - page.margin, size)
    return Footer(samples, "".join(parts) + text.svg(complex(page.margin, bottom)), bottom + text.height + page.margin)


class Arrangement(Protocol):
    @property
    def text_size(self) -> float: ...
    @property
    def height(self) -> float: ...


Chosen = TypeVar("Chosen", bound=Arrangement)


def text_sizes(page: Page) -> list[float]:
    """The sizes to try: those that suit the page, then any smaller ones that are still legible."""
    return [*page.text_sizes, *(size for size in (10, 8, SMALLEST_TEXT) if size < page.text_sizes[-1])]


def best_arrangement(candidates: Iterable[Chosen], page: Page) -> Chosen | None:
    """The first that suits the page. Failing that, legible text matters most, and then the page's height."""

    def merit(each: Arrangement) -> tuple[bool, float, float, float]:
        legible = each.text_size >= SMALLEST_TEXT
        return legible, -round(max(each.height, page.height)) * legible, round(each.text_size, 1), -each.height

    tried = []
    for candidate in candidates:
        if candidate.text_size >= page.text_sizes[-1] and round(candidate.height) <= round(page.height):
            return candidate
        tried.append(candidate)
    return max(tried, key=merit, default=None)


def moved(content: str, by: complex, scale: float = 1) -> str:
    return f'<g transform="translate({by.real:.2f} {by.imag:.2f}) scale({scale:.4f})">{content}</g>'


def document(title: str, content: str, page: Page, height: float) -> str:
    palette = GREY if page.grey else PAPER
    size = complex(round(page.width, 1), round(height, 1))
    attributes = f'width="{size.real}pt" height="{size.imag}pt" xmlns:xlink="http://www.w3.org/1999/xlink"'
    paper = f'<rect x="-1" y="-1" width="{size.real + 2:.1f}" height="{size.imag + 2:.1f}" fill="{palette.paper}"/>'
    return svg_element(
        size, f'<title>{xml_text(title)}</title>{paper}<g fill="{palette.ink}">{content}</g>', attributes
    )


def svg_element(size: complex, content: str, attributes: str = "") -> str:
    view = f'viewBox="0 0 {size.real:.1f} {size.imag:.1f}" font-family="{FONT_FAMILY}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {view} {attributes}>{content}</svg>'


def xml_text(text: str) -> str:
    return escape(_NOT_IN_XML.sub(" ", text))
