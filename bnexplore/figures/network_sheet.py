"""A network figure as one SVG document: lettered panels above the legend."""

from string import ascii_uppercase

from bnexplore.figures.layout import FONT_SIZE, LINE_HEIGHT
from bnexplore.figures.network import NetworkFigure, Panel
from bnexplore.figures.network_svg import KEY_SIZE, Painter, svg_element, text_element
from bnexplore.figures.style import PAPER, Palette
from bnexplore.figures.text import text_width, wrap

_GAP = 14.0
_NARROWEST_PANEL = 230.0


def network_sheet(figure: NetworkFigure, palette: Palette = PAPER) -> str:
    painter = Painter(figure, palette)
    cell = max(figure.layout.size.real, _NARROWEST_PANEL)
    columns = min(figure.columns, len(figure.panels))
    width, top, parts = columns * (cell + _GAP) + _GAP, _GAP, []
    for first in range(0, len(figure.panels), columns):
        row = list(enumerate(figure.panels[first : first + columns], first))
        headings = [_heading(panel, _letter(i, len(figure.panels)), cell) for i, panel in row]
        heading_height = LINE_HEIGHT * max(map(len, headings))
        for (i, panel), heading in zip(row, headings, strict=True):
            corner = complex(_GAP + (i - first) * (cell + _GAP), top)
            parts.append(_paragraph(heading, corner, palette))
            if panel.applicable:
                inset = complex((cell - figure.layout.size.real) / 2, heading_height + 4)
                parts.append(_moved(painter.panel(panel), corner + inset))
        top += heading_height + 4 + figure.layout.size.imag + _GAP
    legend, top = _legend(painter, top, width)
    size = complex(width, top + _GAP)
    background = f'<rect width="100%" height="100%" fill="{palette.paper}"/>'
    return svg_element(size, background + "".join(parts) + legend, f'width="{width:.1f}pt" height="{size.imag:.1f}pt"')


def _letter(place: int, n_panels: int) -> str:
    if n_panels == 1:
        return ""
    return f"{ascii_uppercase[place]}. " if n_panels <= len(ascii_uppercase) else f"{place + 1}. "


def _heading(panel: Panel, letter: str, width: float) -> list[tuple[str, bool]]:
    texts = [(letter + panel.title, True), (panel.subtitle, False), (panel.note, False)]
    return [(line, bold) for text, bold in texts if text for line in wrap(text, width, FONT_SIZE, bold)]


def _paragraph(lines: list[tuple[str, bool]], corner: complex, palette: Palette) -> str:
    return "".join(
        text_element(line, corner + 1j * (i * LINE_HEIGHT + 0.85 * FONT_SIZE), FONT_SIZE, palette.ink, bold)
        for i, (line, bold) in enumerate(lines)
    )


def _legend(painter: Painter, top: float, width: float) -> tuple[str, float]:
    """The legend, flowed into lines, and where it ends."""
    left, bottom, parts = _GAP, top, []
    for sample, text in painter.legend():
        lines = wrap(text, width - KEY_SIZE.real - 3 * _GAP, FONT_SIZE)
        needed = KEY_SIZE.real + 6 + max(text_width(line, FONT_SIZE) for line in lines) + _GAP
        if left + needed > width:
            left, top = _GAP, bottom
        parts.append(_moved(sample, complex(left, top)))
        corner = complex(left + KEY_SIZE.real + 6, top)
        parts.append(_paragraph([(line, False) for line in lines], corner, painter.palette))
        left, bottom = left + needed, max(bottom, top + len(lines) * LINE_HEIGHT + 4)
    caption = wrap(painter.figure.caption, width - 2 * _GAP, FONT_SIZE) if painter.figure.caption else ()
    parts.append(_paragraph([(line, False) for line in caption], complex(_GAP, bottom), painter.palette))
    return "".join(parts), bottom + len(caption) * LINE_HEIGHT


def _moved(content: str, by: complex) -> str:
    return f'<g transform="translate({by.real:.1f} {by.imag:.1f})">{content}</g>'
